"""Where a training's games are played: on the CPU, or on a GPU if there is one and that pays."""

from typing import Protocol

import numpy as np

from bluffsolve.solver.learning.episodes import Batch, Play
from bluffsolve.solver.learning.simulator import Simulator
from bluffsolve.solver.learning.training import Training
from bluffsolve.solver.runtime.budget import Budget

# Compiling for a GPU takes some tens of seconds, and its large steps learn less from each game.
_GPU_SECONDS, _GPU_GAMES = 120.0, 2_000_000


class Source(Protocol):
    """Plays batches, and counts what was in them."""

    games: int
    decisions: int
    step: int  # the fewest rows in a gradient step
    worth: float  # what one of its decisions teaches, against one in the CPU's smaller steps

    def batch(self, play: Play, rng: np.random.Generator) -> Batch | None:
        """Return None if the learner had no decision to make."""


class WholeGames:
    """Plays so many games to their ends for each batch."""

    step, worth = 1, 1.0

    def __init__(self, count: int) -> None:
        self._count, self.games, self.decisions = count, 0, 0

    def batch(self, play: Play, rng: np.random.Generator) -> Batch | None:
        batch = play.batch(self._count, rng)
        self.games += self._count
        self.decisions += len(batch.weights) if batch else 0
        return batch


def source_for(simulator: Simulator, start: Training, budget: Budget, games: int) -> Source:
    """Choose by the budget, whose iterations each stand for so many games."""
    is_long = budget.remaining >= _GPU_SECONDS and budget.max_iterations * games >= _GPU_GAMES
    if is_long and not start.is_short:
        from bluffsolve.solver.learning import streams, updates  # slow to import

        if updates.HAS_GPU and (traced := simulator.traced()):
            return streams.Stream(traced)
    return WholeGames(games)
