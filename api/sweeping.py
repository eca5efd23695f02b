"""Solves a grid of parameters, or advises in a list of positions, into one table."""

import hashlib
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import nullcontext
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

from bluffsolve import front
from bluffsolve.analysis.io.archive import read_archive
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.sweeps.executors import executing
from bluffsolve.analysis.sweeps.journal import Journal
from bluffsolve.catalogue import is_saved_solution, load_game
from bluffsolve.games.errors import BluffsolveError, ParameterError, short_repr
from bluffsolve.games.protocol import Game
from bluffsolve.progress import watching

MAX_POINTS = 100_000
Row = dict[str, Any]
Maker = str | os.PathLike[str] | Callable[..., Game]


def sweep(
    game: Maker,
    grid: Mapping[str, Iterable[object]] | None = None,
    positions: Iterable[Mapping[str, object]] | None = None,
    *,
    params: Mapping[str, object] | None = None,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    method: str = "auto",
    tol: float | None = None,
    max_seconds: float | None = None,
    seed: int = 0,
    progress: bool | None = None,
) -> list[Row]:
    """Return a row for each point. One that fails has the reason as its `failure`.

    Args:
        game: what `load_game` takes, a saved solution, or a class of your own.
        grid: values by parameter. Each combination is a point, with `params` fixed.
        positions: keywords of `recommend`. Each is asked at each point, in place of a solve.
        executor: by default, a local process for each core.
        checkpoint: a file that keeps finished points. They are not worked out again.
    """
    request = Request.read(method, tol, max_seconds, seed)
    points, jobs = _points(grid, positions, params or {}), dict[str, Sequence[Any]]()
    rows: list[tuple[Row, str, BluffsolveError | None]] = []
    make = game if callable(game) else partial(load_game, game)
    source = _saved(game, bool(grid or params), positions is not None)
    for varied, asked in points:
        stated, refusal = {**(params or {}), **varied}, None
        try:
            subject = source or make(**stated)
        except BluffsolveError as error:
            refusal = error
        for position in asked:
            key = "" if refusal else _key(subject, stated, position, request)
            rows.append((varied | (position or {}), key, refusal))
            jobs |= {key: (subject, position, request)} if key else {}
    if not jobs and (refusal := rows[0][2]):
        raise refusal
    journal = Journal(None if checkpoint is None else Path(checkpoint).expanduser())
    due = {key: job for key, job in jobs.items() if key not in journal.points}
    failures = _work(due, executor, journal, progress) if due else {}
    return [
        _row(given, journal.points.get(key, {}), str(error) if error else failures.get(key))
        for given, key, error in rows
    ]


def _row(given: Row, found: Row, failure: str | None) -> Row:
    """A result's name gets an underscore if a parameter has it already."""
    taken = set(given) - {"seat"}
    return (
        given
        | {name + "_" * (name in taken): v for name, v in found.items()}
        | {"failure": failure}
    )


def _points(
    grid: Any, positions: Any, params: Mapping[str, object]
) -> list[tuple[Row, Sequence[Row | None]]]:
    if not isinstance(grid := grid or {}, Mapping):
        raise ParameterError(
            f"grid is {short_repr(grid)}. Give a dict, such as {{'max_bids': [1, 2]}}."
        )
    for name, values in grid.items():
        if isinstance(values, str) or not isinstance(values, Iterable) or name in params:
            raise ParameterError(f"Give {name} a list of values in the grid, and no other value.")
    axes = [[*map(_plain, values)] for values in grid.values()]
    asked = [None] if positions is None else [*positions]
    if positions is not None and not all(isinstance(position, Mapping) for position in asked):
        raise ParameterError("Give positions as a list of dicts, each with keywords of recommend.")
    if not 0 < (count := math.prod(map(len, axes)) * len(asked)) <= MAX_POINTS:
        raise ParameterError(f"The sweep has {count:,} points. Give it from 1 to {MAX_POINTS:,}.")
    return [(dict(zip(grid, values, strict=True)), asked) for values in product(*axes)]


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _saved(game: Maker, has_params: bool, has_positions: bool) -> tuple[str, int] | None:
    """Return a saved solution's path and age, by which a worker opens it once."""
    if isinstance(game, Game | Solution):
        raise ParameterError("Give the game's name, file or class, from which each point is made.")
    if callable(game) or not is_saved_solution(os.fspath(game)):
        return None
    if has_params or not has_positions:
        raise ParameterError(
            f"{game} holds its own parameters. Give positions alone, or name a game."
        )
    path = Path(game).expanduser().resolve()
    read_archive(path)
    return str(path), path.stat().st_mtime_ns


def _key(subject: Any, stated: Row, position: Row | None, request: Request) -> str:
    game = subject if isinstance(subject, tuple) else (subject.name, subject.params or stated)
    facts = game, position, request.method, request.tol, request.max_seconds, request.seed
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:24]


def _work(
    jobs: Mapping[str, Sequence[Any]],
    executor: Executor | None,
    journal: Journal,
    progress: bool | None,
) -> dict[str, str]:
    failures = {}
    with (
        nullcontext(executor) if executor else executing(None, None) as pool,
        watching(progress) as watcher,
    ):
        futures = {pool.submit(_point, *job): key for key, job in jobs.items()}
        try:
            for done, future in enumerate(as_completed(futures), 1):
                if future.cancelled() or (error := future.exception()):
                    failures[futures[future]] = (
                        "It was cancelled." if future.cancelled() else _reason(error)
                    )
                else:
                    journal.keep(futures[future], future.result())
                watcher.progress("sweeping", done / len(futures), None)
        finally:
            for future in futures:
                future.cancel()
    return failures


def _reason(error: BaseException | None) -> str:
    words = " ".join(str(error).split())
    return words if isinstance(error, BluffsolveError) else f"{type(error).__name__}: {words[:300]}"


@lru_cache(maxsize=1)
def _opened(path: str, age: int) -> Solution:
    return front.load_solution(path, progress=False)


def _point(subject: Any, position: Row | None, request: Request) -> Row:
    limits: Row = {"tol": request.tol, "max_seconds": request.max_seconds, "seed": request.seed}
    if position is None:
        facts = front.solve(subject, request.method, progress=False, **limits)._facts()
        low, high = facts["bounds"] or (None, None)
        kept = ("quality", "nash_conv", "error", "converged", "method", "seconds", "basis")
        values = {f"value_{seat}": value for seat, value in enumerate(facts["value"])}
        return values | {"low": low, "high": high} | {name: facts[name] for name in kept}
    subject = _opened(*subject) if isinstance(subject, tuple) else subject
    subject_game = subject.game if isinstance(subject, Solution) else subject
    subject_game.check_situation(position)
    advice = front.recommend(subject, progress=False, **limits, **position)
    return {
        "seat": advice.seat,
        "action": max(advice.actions, key=lambda entry: entry.probability).action,
        "mix": {str(e.action): e.probability for e in advice.actions if e.probability},
        "ev": sum(entry.probability * entry.ev for entry in advice.actions),
        "quality": advice.quality,
        "error": advice.error,
        "basis": advice.basis,
    }
