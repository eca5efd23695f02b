"""Counts or samples a game's histories before memory is spent on them."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from bluffsolve.games.errors import TooLargeError
from bluffsolve.games.protocol import TERMINAL, Game
from bluffsolve.solver.extensive.sequence_form import has_constant_sum
from bluffsolve.solver.extensive.walk import branches

MAX_HISTORIES = 30_000_000
MAX_MOVES = 2_000  # in one history
BYTES_PER_HISTORY = 400
# The walk cannot stop early and still answer, so it may overrun max_seconds by this much.
WALK_GRACE_SECONDS = 10.0
WALK_PACE = 500_000  # histories a second. It is fixed, so that no refusal depends on the load.
_SAMPLE = 200
_HOPELESS = 1e13


@dataclass(frozen=True, slots=True)
class Size:
    """How many histories a game has, counted or estimated."""

    histories: float
    exact: bool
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
    payoffs: list[Sequence[float]] = []
    for _ in range(MAX_MOVES):
        moves = [(state, move) for state in states for move in branches(state)]
        payoffs += [s.returns() for s in states if s.current_player() == TERMINAL]
        if not moves or total >= _HOPELESS:
            # The compiler reports payoffs of the wrong number, or that are not finite.
            sound = [row for row in payoffs if len(row) == game.players and math.isfinite(sum(row))]
            return Size(total, exact, not sound or has_constant_sum(np.array(sound, dtype=float).T))
        level *= len(moves) / len(states)
        total += level
        if len(moves) > _SAMPLE:
            moves, exact = rng.sample(moves, _SAMPLE), False
        states = [state.child(move) for state, move in moves]
    raise TooLargeError(
        f"{game!r} has histories of more than {MAX_MOVES:,} moves. {game.how_to_shrink()}"
    )


def check_size(game: Game, size: Size, seconds: float = math.inf) -> None:
    """Refuse a game whose tree would not fit the limit, the memory or the time."""
    if size.histories > MAX_HISTORIES:
        problem = f"and the limit is {MAX_HISTORIES:,}."
    elif size.bytes > 1e8 and size.bytes > (free := free_memory()):
        problem = f"which need {size.bytes / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free."
    elif (walk := size.histories / WALK_PACE) > seconds + WALK_GRACE_SECONDS:
        problem = f"which take {walk:.0f} s or more to read. A larger max_seconds allows it."
    else:
        return
    raise TooLargeError(
        f"{game!r} is too large: it has {size}, {problem} {game.how_to_shrink()} "
        "The method 'selfplay' learns a strategy at any size, with no certificate. With "
        "public_key and private_key, the method 'public' may still certify one."
    )


def free_memory() -> float:
    """Return the bytes that this process could still take, within its container's limit."""
    free = float(psutil.virtual_memory().available)
    try:
        limit = float(Path("/sys/fs/cgroup/memory.max").read_text())
    except (OSError, ValueError):
        return free
    return min(free, limit - psutil.Process().memory_info().rss)
