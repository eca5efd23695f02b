"""The command line. It imports the solvers only when a command needs them, so help is quick."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from bluffsolve.cli import data_commands, play_commands, show_commands
from bluffsolve.cli.options import (
    Json,
    MaxIterations,
    MaxSeconds,
    Params,
    Scheduler,
    Seed,
    Subject,
    Tol,
    Workers,
    open_subject,
    read_pairs,
    show,
)
from bluffsolve.games.errors import ParameterError, SituationError
from bluffsolve.games.values import as_path

app = typer.Typer(
    help="Solve bidding and bluffing card games. Every answer has a measured distance from "
    "equilibrium.",
    epilog="Start with: bluffsolve games, then bluffsolve solve GAME",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def games() -> None:
    """List the games, their parameters and the defaults."""
    from bluffsolve.analysis.families.registry import GAMES
    from bluffsolve.analysis.text import table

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
    max_iterations: MaxIterations = None,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="Save the solution to this file.")] = None,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Save a training here as it goes, or resume it.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the size, memory and method, and stop.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Solve a game, or continue a saved solution. Ctrl-C keeps the best so far."""
    from bluffsolve import front
    from bluffsolve.analysis.io.archive import check_writable
    from bluffsolve.analysis.request import Request
    from bluffsolve.analysis.solving.planning import choose_plan, task_for

    limits: dict[str, Any] = {
        "tol": tol,
        "max_seconds": max_seconds,
        "max_iterations": max_iterations,
        "seed": seed,
    }
    request = Request.read(method, **limits)
    if out:
        out = as_path(out)
        check_writable(out)
        if out.suffix.lower() == ".toml":
            raise ParameterError(f"{out} would pass for a game file. Save to a .bluff file.")
    opened = open_subject(subject, param)
    if dry_run:
        show(choose_plan(task_for(opened, request)), as_json)
        return
    try:
        solution = front.solve(opened, method, checkpoint=checkpoint, progress=True, **limits)
    except KeyboardInterrupt:
        print("Stopped with no certified strategy. Nothing was saved.", file=sys.stderr)
        raise
    try:
        if out:
            solution.save(out)
            print(f"Saved to {out}.", file=sys.stderr)
    finally:
        show(solution, as_json)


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
    max_iterations: MaxIterations = None,
    seed: Seed = 0,
    bluff_threshold: Annotated[
        float, typer.Option(help="A claim less likely than this is a bluff.")
    ] = 0.05,
    scheduler: Scheduler = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Say what to play in a situation, and what each other action costs."""
    from bluffsolve.analysis.advice import read_threshold
    from bluffsolve.analysis.request import Request
    from bluffsolve.analysis.solving.adviser import recommend
    from bluffsolve.analysis.sweeps.executors import executing
    from bluffsolve.progress import watching

    request = Request.read(
        tol=tol, max_seconds=max_seconds, max_iterations=max_iterations, seed=seed
    )
    keywords, threshold = (
        read_pairs("-s", situation, SituationError),
        read_threshold(bluff_threshold),
    )
    opened = open_subject(subject, param)
    with (
        executing(scheduler, workers) if scheduler or workers else nullcontext() as executor,
        watching(True) as watcher,
    ):
        advice = recommend(
            opened, keywords, replace(request, executor=executor), threshold, watcher
        )
    show(advice, as_json)


for command in (
    play_commands.match,
    play_commands.play,
    play_commands.review,
    data_commands.export,
    data_commands.sweep,
    show_commands.report,
    show_commands.serve,
    show_commands.study,
):
    app.command()(command)
