"""Regularised self-play, with one schedule for every game.

The schedule follows the decisions that were learned from, and never the clock. So a training may
stop and go on at any point, and a seed repeats it.
"""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bluffsolve.solver.learning.episodes import Play
from bluffsolve.solver.learning.lessons import Lesson, Rates, teach
from bluffsolve.solver.learning.network import halved
from bluffsolve.solver.learning.response import Exploiter
from bluffsolve.solver.learning.simulator import Actor, Simulator, actor_of
from bluffsolve.solver.learning.sources import source_for
from bluffsolve.solver.learning.training import Training, blank_training
from bluffsolve.solver.runtime.budget import Budget

_LOOK_EVERY = 8  # batches
_MIN_GAMES, _MIN_DECISIONS = 200, 2048  # in an iteration
_AGE_UNIT = 100_000  # decisions
_MATURE = 80  # the age from which every second batch trains an exploiter
_EXPLOITER_LIFE = 400  # batches. A weakness of several moves can take so long to find.
_EXPLOITERS_KEPT = 4


class SelfPlay:
    """A training in progress."""

    def __init__(self, simulator: Simulator, start: Training, budget: Budget) -> None:
        from bluffsolve.solver.learning.updates import Learner  # slow to import

        self._simulator, self._start = simulator, start
        self._learner = Learner(start.policy, start.critic)
        self._games = max(_MIN_GAMES, round(_MIN_DECISIONS / start.length))
        self._source = source_for(simulator, start, budget, self._games)
        # Where rivals never see a move, self-play settles on a habit that they come to trust. To
        # break it pays only over several moves, so those moves are kept hot instead.
        self._keeps_secrets_hot = simulator.has_secrets and not start.is_short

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
        teach(self._lessons(itertools.takewhile(goes_on, itertools.count())))

    def _lessons(self, counts: Iterator[int]) -> Iterator[Lesson]:
        """An exploiter leads self-play to where the policy is weak. It is never the result."""
        exploiters, taught = deque[Exploiter](maxlen=_EXPLOITERS_KEPT), 0
        for count in counts:
            done = self.training
            rng = np.random.default_rng([done.seed, 1, self._start.iterations + count])
            age = 1 + (done.head_start + self._source.worth * done.decisions) / _AGE_UNIT
            if age < _MATURE or count % 2 == 0 or self._keeps_secrets_hot:
                chosen = exploiters[rng.integers(len(exploiters))] if exploiters else None
                yield self._lesson(age, actor_of(chosen.learner.policy) if chosen else None, rng)
                continue
            if not taught % _EXPLOITER_LIFE:
                exploiters.append(Exploiter(self._simulator, done, self._source))
            rivals, progress = actor_of(self._learner.result), taught / _EXPLOITER_LIFE % 1
            yield exploiters[-1].lesson(rivals, progress / 2, rng)
            taught += 1

    def _lesson(self, age: float, explorer: Actor | None, rng: np.random.Generator) -> Lesson:
        learner, done = self._learner, self.training
        stake = done.stake
        rate, size = 0.006 * age**-0.3, 512 if done.is_short else 1024 if age < _MATURE else 2048
        mean, size = 0.008 * max(size / 1024, 1), max(size, self._source.step)
        # In a long game, a policy that cools quickly becomes predictable before it is good.
        cooling, loosening = (0.45, 0.0) if done.is_short else (0.2, 0.25)
        play = Play(
            simulator=self._simulator,
            policy=learner.policy,
            critic=learner.critic,
            explorer=explorer,
            exploration=0.2 * age**-0.25,
            trace=0.97,
            hint=0.5 / age,
            scale=done.scale,
        )
        heat = 0.04 * age**-cooling
        if done.is_short:  # bias is soon the larger error here, so accept more noise
            rate, heat = rate * age**-0.2, 1.25 * heat
            play = replace(
                play,
                exploration=max(play.exploration, 0.38 / self._simulator.players),
                trace=1.0,
                min_chance=0.05,
                min_weight=0.3 * age**-0.7,
            )
        rates = Rates(
            critic=rate,
            policy=1.2 * rate,
            heat=heat,
            secret_heat=0.3 * age**-0.35 if self._keeps_secrets_hot else heat,
            magnet=(0.9 + stake) * math.sqrt(stake) * age**-loosening,
            slack=stake**2,
            revival=0.05 + stake**2,
            floor=0.05 * stake**2,
            mean=mean,
            result=min(5 * size / (done.decisions + 1), 0.2),
        )
        return Lesson(partial(self._source.batch, play, rng), learner, size, rates, rng)


def train(
    simulator: Simulator,
    start: Training,
    budget: Budget,
    look: Callable[[Training], float | None] = lambda _: None,
) -> Training:
    """Add at least one iteration, and go on while the budget allows.

    Args:
        look: is shown the training every few iterations, and returns its NashConv if it can.
    """
    selfplay, gap = SelfPlay(simulator, start, budget), None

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
