"""Keeps the solutions that questions needed in the user's cache folder, as ordinary saved files.

A file is written whole or not at all, so any number of processes may share the folder without a
lock. Whatever goes wrong here costs only a solve.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from bluffsolve import analysis, games, solver
from bluffsolve.analysis.families.registry import GAMES
from bluffsolve.analysis.method import Task
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.solving.loading import load
from bluffsolve.games.errors import FileError
from bluffsolve.games.values import integer, read
from bluffsolve.solver.runtime.budget import Budget

LIMIT_VARIABLE, _DEFAULT_MEGABYTES = "BLUFFSOLVE_CACHE_MB", 1000
_WORTH_KEEPING = 1.0  # seconds of solving


class Entry(NamedTuple):
    """A file in the cache."""

    used: float  # when it was last written or read
    bytes: int
    path: Path


def folder() -> Path:
    return user_cache_path("bluffsolve", appauthor=False) / "solutions"


def byte_limit() -> int:
    typed = os.environ.get(LIMIT_VARIABLE) or _DEFAULT_MEGABYTES
    return read(LIMIT_VARIABLE, typed, integer(0)) * 10**6


def entries() -> list[Entry]:
    """Return the files, the last used first. One that a killed process left half-written counts."""
    found = []
    for path in (*folder().glob("*.bluff"), *folder().glob(".bluffsolve-*.part")):
        with suppress(FileNotFoundError):  # another process has just removed it
            found.append(Entry((facts := path.stat()).st_mtime, facts.st_size, path))
    return sorted(found, reverse=True)


def shrink(limit: int) -> None:
    """Remove the files that were used longest ago, until the rest have fewer bytes than `limit`."""
    for entry in entries():
        if (limit := limit - entry.bytes) <= 0:
            entry.path.unlink(missing_ok=True)


def kept_or_solved(task: Task, budget: Budget, solve: Callable[[], Solution]) -> Solution:
    """A game of one's own is never kept, since nothing would show that its rules have changed."""
    is_ours = type(task.game) in GAMES.values() and task.game.__module__.startswith(games.__name__)
    if not (task.request.cached and is_ours and (limit := byte_limit())):
        return solve()
    path = folder() / f"{task.game.name}-{_key(task)}.bluff"
    with suppress(OSError, FileError):
        solution = load(path, task.game, budget.watcher)
        with suppress(OSError):  # a read-only cache still answers
            os.utime(path)
        return solution
    solution = solve()
    if budget.seconds >= _WORTH_KEEPING and not budget.interrupted:
        with suppress(OSError, FileError):
            path.parent.mkdir(parents=True, exist_ok=True)
            solution.save(path)
            if path.stat().st_size >= limit:  # it would push out all the others, and then go too
                path.unlink()
            shrink(limit)
    return solution


def _key(task: Task) -> str:
    game, asked = task.game, task.request
    limits = asked.tol, asked.max_seconds, asked.max_iterations, asked.for_one_question
    facts = _code_hash(), game.rules_version, game.params, asked.method, asked.seed, limits
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:24]


@cache
def _code_hash() -> str:
    """Hash the code and the shipped strategies, so that an upgrade never gives old answers."""
    digest = hashlib.sha256()
    for package in (games, solver, analysis):
        root = Path(package.__path__[0])
        for path in sorted((*root.rglob("*.py"), *root.rglob("*.bluff"))):
            digest.update(path.read_bytes())
    return digest.hexdigest()
