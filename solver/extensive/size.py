"""Counts or samples a game's histories before memory is spent on them."""

import math
import random
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from bluffsolve.games.errors import TooLargeError
from bluffsolve.games.protocol import TERMINAL, Game, span
from bluffsolve.solver.extensive.walk import branches

MAX_HISTORIES = 30_000_000
MAX_MOVES = 2_000  # in one history
BYTES_PER_HISTORY = 400
# The walk cannot stop early and still answer, so it may overrun max_seconds by this much.
WALK_GRACE_SECONDS = 10.0
_SAMPLE = 200
_HOPELESS = 1e13


@dataclass(frozen=True, slots=True)
class Size:
    histories: float
    exact: bool
    seconds: float = 0.0  # a guess at the time that the walk takes
    constant_sum: bool = True  # as far as the sample shows

    @property
    def bytes(self) -> float:
        return self.histories * BYTES_PER_HISTORY

    def __str__(self) -> str:
        if self.histories >= _HOPELESS:
            return f"more than {_HOPELESS:.0e} histories"
        if self.exact:
            return f"{self.histories:,.0f} histories"
        return f"about {float(f'{self.histories:.2g}'):,.0f} histories"


def measure(game: Game) -> Size:
    """Estimate the number of histories level by level, from an even sample of each level.

    A level no larger than the sample is counted whole. The sample's seed is fixed, so that the
    same game always gets the same method.
    """
    rng, states = random.Random(0), [game.new_initial_state()]
    level, total, exact = 1.0, 1.0, True
    paces: list[float] = []
    payoff_sums: list[float] = []
    for _ in range(MAX_MOVES):
        start = time.perf_counter()
        moves = [(state, move) for state in states for move in branches(state)]
        payoff_sums += [sum(s.returns()) for s in states if s.current_player() == TERMINAL]
        if not moves or total >= _HOPELESS:
            spread = max(payoff_sums, default=0.0) - min(payoff_sums, default=0.0)
            seconds = statistics.median(paces or [0.0]) * total
            return Size(total, exact, seconds, constant_sum=spread <= 1e-12 * span(game))
        level *= len(moves) / len(states)
        total += level
        if len(moves) > _SAMPLE:
            moves, exact = rng.sample(moves, _SAMPLE), False
        states = [state.child(move) for state, move in moves]
        paces.append((time.perf_counter() - start) / len(states) / 2)
    raise TooLargeError(
        f"{game!r} has histories of more than {MAX_MOVES:,} moves. {game.how_to_shrink()}"
    )


def check_size(game: Game, size: Size, seconds: float = math.inf) -> None:
    """Refuse a game whose tree would not fit the limit, the memory or the time."""
    if size.histories > MAX_HISTORIES:
        problem = f"and the limit is {MAX_HISTORIES:,}."
    elif size.bytes > 1e8 and size.bytes > (free := free_memory()):
        problem = f"which need {size.bytes / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free."
    elif size.seconds > seconds + WALK_GRACE_SECONDS:
        problem = f"which take about {size.seconds:.0f} s to read. A larger max_seconds allows it."
    else:
        return
    raise TooLargeError(f"{game!r} is too large: it has {size}, {problem} {game.how_to_shrink()}")


def free_memory() -> float:
    """Return the bytes that this process could still take, within its container's limit."""
    free = float(psutil.virtual_memory().available)
    try:
        limit = float(Path("/sys/fs/cgroup/memory.max").read_text())
    except (OSError, ValueError):
        return free
    return min(free, limit - psutil.Process().memory_info().rss)
