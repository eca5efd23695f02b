"""The commands that show results: reports, the server and the studies."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from bluffsolve.cli.options import Json, Params, Seed, Subject, Tol, open_subject, solved
from bluffsolve.games.errors import ParameterError


def report(
    subject: Subject,
    out: Annotated[Path, typer.Option(help="The .html file to write.")],
    param: Params = None,
    tol: Tol = None,
    max_seconds: Annotated[float, typer.Option(help="For the games to click through.")] = 10.0,
    seed: Seed = 0,
) -> None:
    """Write one web page that explains a solution. A game is solved first."""
    from bluffsolve.analysis.report import page

    page.check_page(out.expanduser())
    page.report(
        solved(open_subject(subject, param), tol, None, seed),
        out,
        max_seconds=max_seconds,
        seed=seed,
    )
    print(f"Saved to {out}.", file=sys.stderr)


def serve(
    subjects: Annotated[
        list[str] | None,
        typer.Argument(metavar="[GAME|FILE]...", help="What to offer. By default, the four games."),
    ] = None,
    param: Params = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    max_seconds: Annotated[float, typer.Option(max=10, help="For a bot's move or a hint.")] = 0.3,
    solve_seconds: Annotated[float, typer.Option(help="For a game that is not solved yet.")] = 15.0,
    seed: Annotated[
        int | None, typer.Option(help="Makes the deals repeat, and so lets them be foreseen.")
    ] = None,
) -> None:
    """Run a table in the browser, and advice for bots as JSON."""
    from bluffsolve.analysis.request import Request
    from bluffsolve.catalogue import is_game_name
    from bluffsolve.server import running
    from bluffsolve.server.menu import Offer, usual_games

    move = Request.read("auto", None, max_seconds, 0)
    Request.read("auto", None, solve_seconds, seed or 0)
    if param and not subjects:
        raise ParameterError("-p needs a game to apply to. Name one.")
    offers = (
        {}
        if subjects
        else {key: Offer(*made, move, solve_seconds) for key, made in usual_games().items()}
    )
    for subject in subjects or ():
        if (key := subject if is_game_name(subject) else Path(subject).stem) in offers:
            raise ParameterError(f"Two games would have the id {key!r}. Rename a file.")
        opened = open_subject(subject, param)
        offers[key] = Offer(repr(getattr(opened, "game", opened)), opened, move, solve_seconds)
    running.serve(offers, host, port, seed)


def study(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Or all. With none, list them.")
    ] = None,
    seed: Seed = 0,
    quick: Annotated[
        bool, typer.Option("--quick", help="Use small reductions and few samples.")
    ] = False,
    plots: Annotated[Path | None, typer.Option(help="Write NAME.svg into this folder.")] = None,
    as_json: Json = False,
) -> None:
    """Answer one of the inventors' questions, from a seed, with intervals."""
    from bluffsolve.analysis.io.archive import check_writable
    from bluffsolve.analysis.studies.catalogue import STUDIES, find_studies
    from bluffsolve.analysis.studies.findings import Lab
    from bluffsolve.analysis.text import table
    from bluffsolve.progress import watching

    if not names:
        listed = {name: one.question for name, one in STUDIES.items()}
        print(
            json.dumps(listed, indent=2)
            if as_json
            else table(("name", "question"), listed.items(), (0, 1))
        )
        return
    chosen, done = find_studies(names), []
    if plots:
        check_writable(plots.expanduser() / "study.svg")
    with watching(True) as watcher:
        lab = Lab(seed, quick, watcher)
        for one in chosen:
            done.append(answer := one.run(lab))
            if plots:
                answer.plot(plots.expanduser() / f"{one.name}.svg")
            if not as_json:
                print("\n" * (len(done) > 1) + str(answer), flush=True)
    if as_json:
        print(json.dumps([answer.to_dict() for answer in done], indent=2))
