"""Solves a grid of parameters, or advises in a list of positions, into one table."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, product
from pathlib import Path
from typing import Any

from bluffsolve import front
from bluffsolve.analysis.advice import BLUFF_THRESHOLD
from bluffsolve.analysis.families.registry import GAMES
from bluffsolve.analysis.io.archive import read_archive
from bluffsolve.analysis.request import AUTO, Request
from bluffsolve.analysis.solution import Solution, facts_of
from bluffsolve.analysis.solving.adviser import recommend
from bluffsolve.analysis.solving.planning import check_method
from bluffsolve.analysis.solving.solve import solve
from bluffsolve.analysis.sweeps.executors import executing
from bluffsolve.analysis.sweeps.journal import Journal
from bluffsolve.analysis.sweeps.positions import note_names, read_positions
from bluffsolve.catalogue import is_saved_solution, load_game
from bluffsolve.games.errors import BluffsolveError, FileError, ParameterError, short_repr
from bluffsolve.games.protocol import Game
from bluffsolve.games.values import as_path
from bluffsolve.progress import watching
from bluffsolve.solver.runtime.budget import Watcher

MAX_POINTS = 100_000
_RESULTS = {"seat", "action", "mix", "ev", "quality", "error", "basis", "failure"}
Row = dict[str, Any]
Maker = str | os.PathLike[str] | Callable[..., Game]


def sweep(
    game: Maker,
    grid: Mapping[str, Iterable[object]] | None = None,
    positions: Iterable[Mapping[str, object]] | str | os.PathLike[str] | None = None,
    *,
    params: Mapping[str, object] | None = None,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    method: str = "auto",
    tol: float | None = None,
    max_seconds: float | None = None,
    max_iterations: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
) -> list[Row]:
    """Return a row for each point. One that fails has the reason as its `failure`.

    Args:
        game: what `load_game` takes, a saved solution, or a class of your own.
        grid: values by parameter. Each combination is a point, with `params` fixed.
        positions: keywords of `recommend`, or a file of them. Each is asked at each point, in
            place of a solve. Other names are notes, which are copied into the rows.
        executor: by default, a local process for each core.
        checkpoint: a file that keeps finished points. They are not worked out again.
    """
    request = Request.read(
        method, tol=tol, max_seconds=max_seconds, max_iterations=max_iterations, seed=seed
    )
    check_method(request.method)
    fixed, points = {**(params or {})}, _points(grid or {}, params or {})
    make = game if callable(game) else partial(load_game, game)
    saved = _saved(game, bool(grid or params), positions is not None)
    subjects: list[Any] = [saved or _made(make, fixed | varied) for varied in points]
    if all(isinstance(subject, BluffsolveError) for subject in subjects):
        raise subjects[0]
    asked = [(None, {})] if positions is None else _positions(positions, subjects)
    jobs: dict[str, Sequence[Any]] = {}
    rows: list[tuple[Row, Row, str, BluffsolveError | None]] = []
    for (varied, subject), (position, notes) in product(zip(points, subjects, strict=True), asked):
        given = varied | (position or {})
        if isinstance(subject, BluffsolveError):
            rows.append((given, notes, "", subject))
        else:
            key = _key(subject, fixed | varied, position, request)
            jobs[key] = subject, position, request
            rows.append((given, notes, key, None))
    journal = Journal(None if checkpoint is None else as_path(checkpoint))
    due = {key: job for key, job in jobs.items() if key not in journal.points}
    failures = _work(due, executor, journal, progress) if due else {}
    return [
        _row(given, notes, journal.points.get(key, {}), str(error) if error else failures.get(key))
        for given, notes, key, error in rows
    ]


def _row(given: Row, notes: Row, found: Row, failure: str | None) -> Row:
    """A result's name gets an underscore if a parameter has it, and a note's if either has."""
    taken = set(given) - {"seat"}
    results = {f"{name}_" if name in taken else name: value for name, value in found.items()}
    taken |= _RESULTS
    notes = {f"{name}_" if name in taken else name: value for name, value in notes.items()}
    return given | notes | results | {"failure": failure}


def _points(grid: Any, params: Mapping[str, object]) -> list[Row]:
    if not isinstance(grid, Mapping):
        raise ParameterError(
            f"grid is {short_repr(grid)}. Give a dict of lists, such as {{'players': [2, 3]}}."
        )
    axes, count = [], 1
    for name, values in grid.items():
        if isinstance(values, str) or not isinstance(values, Iterable) or name in params:
            raise ParameterError(f"Give {name} a list of values in the grid, and no other value.")
        axes.append([*map(_plain, _limited(values, count))])
        count *= len(axes[-1])
    return [dict(zip(grid, values, strict=True)) for values in product(*axes)]


def _limited(values: Iterable[Any], times: int) -> list[Any]:
    """List values that each make `times` points, and stop at the first that is one too many."""
    listed = [*islice(values, MAX_POINTS // times + 1)]
    if not 0 < len(listed) * times <= MAX_POINTS:
        count = f"over {MAX_POINTS:,}" if listed else "0"
        raise ParameterError(f"The sweep has {count} points. Give it from 1 to {MAX_POINTS:,}.")
    return listed


def _made(make: Callable[..., Game], params: Row) -> Any:
    try:
        return make(**params)
    except BluffsolveError as error:
        return error


def _positions(positions: Any, subjects: Sequence[Any]) -> Sequence[tuple[Row | None, Row]]:
    """Return each position's keywords, and its notes."""
    keywords = {word for subject in subjects for word in _keywords(subject)}
    if isinstance(positions, str | os.PathLike):
        path = as_path(positions)
        if not (positions := [*islice(read_positions(path, keywords), MAX_POINTS + 1)]):
            raise FileError(f"{path} has no positions. Give each a row, under the keywords.")
    listed = _limited(positions if isinstance(positions, Iterable) else [positions], len(subjects))
    if not all(isinstance(position, Mapping) for position in listed):
        raise ParameterError("Give positions as a list of dicts, each with keywords of recommend.")
    if notes := note_names((name for position in listed for name in position), keywords):
        names = ", ".join(map(short_repr, notes))
        print(f"Copied into the rows as notes, and not read as keywords: {names}.", file=sys.stderr)
    return [
        ({k: v for k, v in given.items() if k not in notes}, {k: given.get(k) for k in notes})
        for given in listed
    ]


def _keywords(subject: Any) -> Iterable[str]:
    if isinstance(subject, tuple):
        header, _ = read_archive(Path(subject[0]))
        name, params = str(header.get("game")), header.get("params")
        subject = GAMES[name](**params) if name in GAMES and isinstance(params, dict) else Game
    return getattr(subject, "keywords", ())


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _saved(game: Maker, has_params: bool, has_positions: bool) -> tuple[str, int] | None:
    """Return a saved solution's path and age, by which a worker opens it once."""
    if isinstance(game, Game | Solution):
        raise ParameterError("Give the game's name, file or class, from which each point is made.")
    if not isinstance(game, str | os.PathLike) or not is_saved_solution(os.fspath(game)):
        return None
    if has_params or not has_positions:
        raise ParameterError(
            f"{game} holds its own parameters. Give positions alone, or name a game."
        )
    path = as_path(game).resolve()
    read_archive(path)
    return str(path), path.stat().st_mtime_ns


def _key(subject: Any, stated: Row, position: Row | None, request: Request) -> str:
    game = subject
    if not isinstance(subject, tuple):  # a newer parameter, at its old value, keeps the old key
        newer = [*subject.saved_defaults.items()]
        game = subject.name, dict(p for p in subject.params.items() if p not in newer) or stated
    facts = [game, position, request.method, request.tol, request.max_seconds, request.seed]
    if request.max_iterations:
        facts.append(request.max_iterations)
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
    if position is None:
        facts = facts_of(solve(subject, request, Watcher()))
        low, high = facts["bounds"] or (None, None)
        kept = ("quality", "nash_conv", "error", "converged", "method", "seconds", "basis")
        values = {f"value_{seat}": value for seat, value in enumerate(facts["value"])}
        return values | {"low": low, "high": high} | {name: facts[name] for name in kept}
    subject = _opened(*subject) if isinstance(subject, tuple) else subject
    advice = recommend(subject, position, replace(request, method=AUTO), BLUFF_THRESHOLD, Watcher())
    return {
        "seat": advice.seat,
        "action": max(advice.actions, key=lambda entry: entry.probability).action,
        "mix": {str(e.action): e.probability for e in advice.actions if e.probability},
        "ev": sum(entry.probability * entry.ev for entry in advice.actions),
        "quality": advice.quality,
        "error": advice.error,
        "basis": advice.basis,
    }
