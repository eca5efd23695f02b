"""The commands that show results: reports, the server and the studies."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from bluffsolve.cli.options import (
    Json,
    MaxIterations,
    NoCache,
    Params,
    Seed,
    Subject,
    Tol,
    open_subject,
    solved,
)
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.values import as_path


def report(
    subject: Subject,
    out: Annotated[Path, typer.Option(help="The .html file to write.")],
    param: Params = None,
    tol: Tol = None,
    max_seconds: Annotated[float, typer.Option(help="For the games to click through.")] = 10.0,
    max_iterations: MaxIterations = None,
    seed: Seed = 0,
) -> None:
    """Write one web page that explains a solution. A game is solved first."""
    from bluffsolve.analysis.report import page
    from bluffsolve.analysis.solution import Solution

    page.check_page(as_path(out))
    opened = open_subject(subject, param)
    work = None if isinstance(opened, Solution) else max_iterations
    solution = solved(opened, seed, tol=tol, max_iterations=work)
    page.report(solution, out, max_seconds=max_seconds, max_iterations=max_iterations, seed=seed)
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
    max_iterations: MaxIterations = None,
    solve_seconds: Annotated[float, typer.Option(help="For a game that is not solved yet.")] = 15.0,
    seed: Annotated[
        int | None, typer.Option(help="Makes the deals repeat, and so lets them be foreseen.")
    ] = None,
    no_cache: NoCache = False,
) -> None:
    """Run a table in the browser, and advice for bots as JSON."""
    from bluffsolve.analysis.request import Request
    from bluffsolve.catalogue import is_game_name
    from bluffsolve.server import running
    from bluffsolve.server.menu import Offer, usual_games

    move = Request.either(max_seconds, max_iterations)
    solving = replace(Request.either(solve_seconds, max_iterations, seed or 0), cached=not no_cache)
    if param and not subjects:
        raise ParameterError("-p needs a game to apply to. Name one.")
    offers = (
        {}
        if subjects
        else {key: Offer(*made, move, solving) for key, made in usual_games().items()}
    )
    for subject in subjects or ():
        if (key := subject if is_game_name(subject) else Path(subject).stem) in offers:
            raise ParameterError(f"Two games would have the id {key!r}. Rename a file.")
        opened = open_subject(subject, param)
        offers[key] = Offer(repr(getattr(opened, "game", opened)), opened, move, solving)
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
    from bluffsolve.analysis.studies.catalogue import all_studies, find_studies
    from bluffsolve.analysis.studies.findings import Lab
    from bluffsolve.analysis.text import table
    from bluffsolve.progress import watching

    if not names:
        listed = {name: one.question for name, one in all_studies().items()}
        print(
            json.dumps(listed, indent=2)
            if as_json
            else table(("name", "question"), listed.items(), (0, 1))
        )
        return
    chosen, done = find_studies(names), []
    if plots:
        check_writable(as_path(plots) / "study.svg")
    with watching(True) as watcher:
        lab = Lab(seed, quick, watcher)
        for one in chosen:
            done.append(answer := one.run(lab))
            if plots:
                answer.plot(as_path(plots) / f"{one.name}.svg")
            if not as_json:
                print(f"\n{answer}" if len(done) > 1 else answer, flush=True)
    if as_json:
        print(json.dumps([answer.to_dict() for answer in done], indent=2))
