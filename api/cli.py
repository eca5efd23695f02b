"""The command line. It imports the solvers only when a command needs them, so help is quick."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bluffsolve.games.errors import BluffsolveError, ParameterError, SituationError, shown

if TYPE_CHECKING:
    from bluffsolve import Advice, Game, Solution
    from bluffsolve.analysis.route import Route

app = typer.Typer(
    help="Solve bidding and bluffing card games. Every answer has a measured distance from "
    "equilibrium.",
    epilog="Start with: bluffsolve solve bidding_war -p battles=1",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Subject = Annotated[
    str,
    typer.Argument(
        metavar="GAME|FILE", help="A game, openspiel:NAME, a TOML game file or a saved solution."
    ),
]
Params = Annotated[
    list[str] | None,
    typer.Option("--param", "-p", metavar="KEY=VALUE", help="Set a game parameter."),
]
Tol = Annotated[float | None, typer.Option(help="The NashConv to reach, in payoff units.")]
MaxSeconds = Annotated[float | None, typer.Option(help="Stop after this long.")]
Seed = Annotated[int, typer.Option(help="Seeds all randomness.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def games() -> None:
    """List the games, their parameters and the defaults."""
    from bluffsolve.analysis.text import table
    from bluffsolve.catalogue import GAMES

    for name, game in GAMES.items():
        rows = [(key, p.default, p.meaning) for key, p in game.parameters.items()]
        print(f"{name}: {game.__doc__}\n")
        print(table(("parameter", "default", "meaning"), rows, left=(0, 1, 2)), end="\n\n")
    print("openspiel:NAME: an OpenSpiel game with its parameters, such as openspiel:leduc_poker.")


@app.command()
def solve(
    subject: Subject,
    param: Params = None,
    method: Annotated[
        str, typer.Option(help="auto, lp, cfr, cfr+, dcfr, pcfr+, mccfr, induction or estimate.")
    ] = "auto",
    tol: Tol = None,
    max_seconds: MaxSeconds = None,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="Save the solution to this file.")] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Save an auction's training here as it goes, or resume it.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the size, memory and method, and stop.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Solve a game, or continue a saved solution. Ctrl-C keeps the best so far."""
    from bluffsolve import front
    from bluffsolve.analysis.archive import check_writable
    from bluffsolve.analysis.request import Request
    from bluffsolve.analysis.solving import route_for

    request = Request.read(method, tol, max_seconds, seed)
    if out:
        out = out.expanduser()
        check_writable(out)
        if out.suffix.lower() == ".toml":
            raise ParameterError(f"{out} would pass for a game file. Save to a .bluff file.")
    opened = _open(subject, param)
    if dry_run:
        _show(route_for(opened, request), as_json)
        return
    try:
        solution = front.solve(
            opened,
            method,
            tol=tol,
            max_seconds=max_seconds,
            seed=seed,
            checkpoint=checkpoint,
            progress=True,
        )
    except KeyboardInterrupt:
        print("Stopped with no certified strategy. Nothing was saved.", file=sys.stderr)
        raise
    try:
        if out:
            solution.save(out)
            print(f"Saved to {out}.", file=sys.stderr)
    finally:
        _show(solution, as_json)


@app.command()
def advise(
    subject: Subject,
    param: Params = None,
    situation: Annotated[
        list[str] | None,
        typer.Option(
            "--situation",
            "-s",
            metavar="KEY=VALUE",
            help="Describe the situation, such as -s card=7 -s guesses=13.",
        ),
    ] = None,
    tol: Tol = None,
    max_seconds: MaxSeconds = None,
    seed: Seed = 0,
    bluff_threshold: Annotated[
        float, typer.Option(help="A claim less likely than this is a bluff.")
    ] = 0.05,
    as_json: Json = False,
) -> None:
    """Say what to play in a situation, and what each other action costs."""
    from bluffsolve import Solution, front

    keywords = _pairs("-s", situation, SituationError)
    opened = _open(subject, param)
    (opened.game if isinstance(opened, Solution) else opened).check_situation(keywords)
    advice = front.recommend(
        opened,
        tol=tol,
        max_seconds=max_seconds,
        seed=seed,
        bluff_threshold=bluff_threshold,
        progress=True,
        **keywords,
    )
    _show(advice, as_json)


def _open(subject: str, param: list[str] | None) -> "Game | Solution":
    from bluffsolve.catalogue import is_game_name, load_game
    from bluffsolve.front import load_solution

    params = _pairs("-p", param, ParameterError)
    like_a_path = "." in subject or os.sep in subject or os.path.isfile(subject)  # noqa: PTH113
    if is_game_name(subject) or subject.lower().endswith(".toml") or not like_a_path:
        return load_game(subject, **params)
    if params:
        raise ParameterError(f"{subject} holds its own parameters. Leave out -p, or name a game.")
    return load_solution(subject, progress=True)


def _pairs(flag: str, typed: list[str] | None, error: type[BluffsolveError]) -> dict[str, Any]:
    pairs = {}
    for pair in typed or ():
        key, equals, value = pair.partition("=")
        if not equals or not (key := key.strip()):
            raise error(f"{flag} takes KEY=VALUE, with no spaces around '=', not {shown(pair)}.")
        if key in pairs:
            raise error(f"{key} is given twice. Give it once; a list is written {key}=1,2.")
        pairs[key] = value
    return pairs


def _show(result: "Advice | Route | Solution", as_json: bool) -> None:
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)


def main() -> None:
    try:
        app(prog_name="bluffsolve")
    except BluffsolveError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
