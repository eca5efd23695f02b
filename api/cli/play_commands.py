"""The commands that play games, and review them."""

import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bluffsolve.cli.options import (
    Json,
    MaxIterations,
    NoCache,
    Params,
    Seed,
    Subject,
    open_subject,
    show,
)
from bluffsolve.games.errors import FileError
from bluffsolve.games.text_files import bad_row
from bluffsolve.games.values import as_path

if TYPE_CHECKING:
    from bluffsolve.analysis.arena.logs import Row
    from bluffsolve.analysis.request import Request
    from bluffsolve.analysis.solving.adviser import Adviser
    from bluffsolve.solver.runtime.budget import Watcher

_BOTS = "equilibrium, honest, random, adaptive, quantal:N or FILE.py:CLASS. The last fills up."
MoveSeconds = Annotated[float, typer.Option(help="The time for each answer that needs a search.")]
LogFile = Annotated[Path | None, typer.Option(help="Write every move to this CSV or .jsonl file.")]


def match(
    subject: Subject,
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help=_BOTS)],
    param: Params = None,
    deals: Annotated[int, typer.Option(min=2, help="Each is played from every seat.")] = 100,
    max_seconds: MoveSeconds = 0.1,
    max_iterations: MaxIterations = None,
    seed: Seed = 0,
    log: LogFile = None,
    no_cache: NoCache = False,
    as_json: Json = False,
) -> None:
    """Let bots play each other over paired deals. Ctrl-C keeps the deals so far."""
    from bluffsolve.analysis.arena.match import play_match

    _check_log(log)
    request = _request(max_seconds, max_iterations, seed, no_cache)
    with _advising(subject, param, request) as (adviser, watcher):
        standings = play_match(adviser, bots, deals, seed, watcher, log is not None)
    show(standings, as_json)
    _save_log(log, standings.rows)


def play(
    subject: Subject,
    bots: Annotated[list[str] | None, typer.Argument(metavar="[BOT]...", help=_BOTS)] = None,
    param: Params = None,
    seat: Annotated[int, typer.Option(help="Your seat.")] = 0,
    max_seconds: MoveSeconds = 1.0,
    max_iterations: MaxIterations = None,
    seed: Annotated[
        int | None, typer.Option(help="Deals the cards. By default, a new one.")
    ] = None,
    log: LogFile = None,
    no_cache: NoCache = False,
) -> None:
    """Play a game against bots, with hints on request and a review afterwards."""
    from bluffsolve.analysis.arena.review import review_rows
    from bluffsolve.cli.terminal import sit_down

    _check_log(log)
    seed = secrets.randbelow(10**6) if seed is None else seed
    request = _request(max_seconds, max_iterations, seed, no_cache)
    with _advising(subject, param, request) as (adviser, _):
        adviser.prepare()
    rows = sit_down(adviser, seat, bots or ["equilibrium"], seed)
    _save_log(log, rows)
    if own := [row for row in rows if row.seat == seat]:
        print(f"\n{review_rows(adviser, own)}")


def review(
    subject: Subject,
    log: Annotated[Path, typer.Argument(metavar="LOG", help="Moves, as CSV or JSON Lines.")],
    param: Params = None,
    player: Annotated[str | None, typer.Option(help="Review only this player's moves.")] = None,
    top: Annotated[int, typer.Option(min=0, help="How many decisions to show.")] = 10,
    max_seconds: MoveSeconds = 1.0,
    max_iterations: MaxIterations = None,
    seed: Seed = 0,
    no_cache: NoCache = False,
    as_json: Json = False,
) -> None:
    """Rank the decisions in a log by the EV that they lost."""
    from bluffsolve.analysis.arena import review as reviewing
    from bluffsolve.analysis.arena.logs import read_log

    moves = read_log(log := as_path(log), player)
    request = _request(max_seconds, max_iterations, seed, no_cache)
    with _advising(subject, param, request) as (adviser, watcher):
        found = reviewing.review(adviser, moves, top, watcher, partial(bad_row, log))
    show(found, as_json)


def _request(seconds: float, iterations: int | None, seed: int, no_cache: bool) -> "Request":
    from bluffsolve.analysis.request import Request

    return replace(Request.either(seconds, iterations, seed), cached=not no_cache)


@contextmanager
def _advising(
    subject: str, param: list[str] | None, request: "Request"
) -> "Iterator[tuple[Adviser, Watcher]]":
    from bluffsolve.analysis.solving.adviser import Adviser
    from bluffsolve.progress import watching

    opened = open_subject(subject, param)
    with watching(True) as watcher:
        yield Adviser(opened, request, watcher), watcher


def _check_log(log: Path | None) -> None:
    from bluffsolve.analysis.io.archive import check_writable

    if log:
        check_writable(as_path(log))
        if as_path(log).exists():
            raise FileError(f"{log} exists, and a log would replace it. Name a new file.")


def _save_log(log: Path | None, rows: "Sequence[Row]") -> None:
    from bluffsolve.analysis.arena.logs import write_log

    if log:
        write_log(as_path(log), rows)
        print(f"Saved the log to {log}.", file=sys.stderr)
