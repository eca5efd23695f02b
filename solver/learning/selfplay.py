"""Regularised self-play of any game."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bluffsolve.solver.learning.episodes import Play
from bluffsolve.solver.learning.explorers import Explorers, Recruits, Veterans
from bluffsolve.solver.learning.lessons import Lesson, teach
from bluffsolve.solver.learning.network import Network, halved
from bluffsolve.solver.learning.schedules import age_of, for_selfplay
from bluffsolve.solver.learning.simulator import Simulator, actor_of
from bluffsolve.solver.learning.sources import source_for
from bluffsolve.solver.learning.training import Training, blank_training
from bluffsolve.solver.runtime.budget import Budget

_LOOK_EVERY = 8  # batches
_MIN_GAMES, _MIN_DECISIONS = 200, 2048  # in an iteration


class SelfPlay:
    """A training in progress."""

    def __init__(
        self,
        simulator: Simulator,
        start: Training,
        budget: Budget,
        exploiters: Sequence[Network],
        anchor: Network | None,
    ) -> None:
        from bluffsolve.solver.learning.updates import Learner  # slow to import

        anchor = anchor or (start.policy if start.is_anchored else None)
        self._simulator, self._start = simulator, replace(start, is_anchored=bool(anchor))
        self._learner = Learner(start.policy, start.critic, anchor)
        self._games = max(_MIN_GAMES, round(_MIN_DECISIONS / start.length))
        self._source = source_for(simulator, start, budget, self._games)
        self._explorers: Explorers | None = None
        if exploiters:  # only one seat learns from their games, so a batch has more of them
            source = source_for(simulator, start, budget, 2 * self._games)
            self._explorers = Veterans(simulator, start, source, exploiters)
        elif start.is_short or not simulator.has_secrets:  # else they die too young to help
            self._explorers = Recruits(simulator, self._source)

    @property
    def training(self) -> Training:
        start, source = self._start, self._source
        return replace(
            start,
            policy=self._learner.result,
            critic=self._learner.critic,
            iterations=start.iterations + source.games // self._games,
            games=start.games + source.games,
            decisions=start.decisions + source.decisions,
        )

    def run(self, goes_on: Callable[[int], bool]) -> None:
        """Play batches while a function of their number allows it."""
        teach(map(self._lesson, itertools.takewhile(goes_on, itertools.count())))

    def _lesson(self, count: int) -> Lesson:
        now, source, learner = self.training, self._source, self._learner
        rng = np.random.default_rng([now.seed, 1, self._start.iterations + count])
        if self._explorers and (lesson := self._explorers.lesson(count, now, rng)):
            return lesson
        explorer = self._explorers.policy(rng) if self._explorers else None
        sampling, size, rates = for_selfplay(now, age_of(now, source.worth), source.step)
        play = Play(
            simulator=self._simulator,
            policy=learner.policy,
            critic=learner.critic,
            explorer=actor_of(explorer) if explorer else None,
            sampling=sampling,
            scale=now.scale,
        )
        return Lesson(partial(source.batch, play, rng), learner, size, rates, rng)


def train(
    simulator: Simulator,
    start: Training,
    budget: Budget,
    look: Callable[[Training], float | None] = lambda _: None,
    exploiters: Sequence[Network] = (),
    anchor: Network | None = None,
) -> Training:
    """Add at least one iteration, and go on while the budget allows.

    Args:
        look: is shown the training every few iterations, and returns its NashConv if it can.
        exploiters: policies that beat `start`. They explore, so that it learns to answer them.
        anchor: a policy to stay near, in place of the prior. See `blending`. A training that had
            one, and is given none, stays near where it starts.
    """
    selfplay, gap = SelfPlay(simulator, start, budget, exploiters, anchor), None

    def goes_on(batches: int) -> bool:
        nonlocal gap
        done = budget.trace.iterations = selfplay.training.iterations - start.iterations
        if batches and not batches % _LOOK_EVERY:
            gap = look(selfplay.training)
            budget.report("training", gap)
        return not batches or (budget.allows(done) and (gap is None or gap > budget.tol))

    selfplay.run(goes_on)
    done = selfplay.training  # is rounded as a file holds it, so that saving changes no answer
    return replace(done, policy=halved(done.policy), critic=halved(done.critic))


def train_alone(simulator: Simulator, seed: int, seconds: float, iterations: Any) -> Training:
    """Train from scratch, as a job for an executor."""
    with (budget := Budget(max_seconds=seconds, max_iterations=iterations)).running():
        return train(simulator, blank_training(simulator, seed), budget)
