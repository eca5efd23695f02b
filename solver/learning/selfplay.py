"""Regularised self-play, with one schedule for every game.

The schedule follows the decisions that were learned from, and never the clock. So a training may
stop and go on at any point, and a seed repeats it.
"""

import itertools
import math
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
from bluffsolve.solver.learning.training import Training, blank_training
from bluffsolve.solver.runtime.budget import Budget

_LOOK_EVERY = 8  # iterations
_MIN_GAMES, _MIN_DECISIONS = 200, 2048  # in an iteration
_AGE_UNIT = 100_000  # decisions
# From this age on, every fifth iteration trains an exploiter, which starts afresh after 50 of them.
_EXPLOITERS_FROM, _EXPLOITER_EVERY, _EXPLOITER_LIFE = 100, 5, 50


class SelfPlay:
    """A training in progress."""

    def __init__(self, simulator: Simulator, start: Training) -> None:
        from bluffsolve.solver.learning.updates import Learner  # slow to import

        self._simulator, self._done = simulator, start
        self._learner = Learner(start.policy, start.critic)
        self._games = max(_MIN_GAMES, round(_MIN_DECISIONS / start.length))

    @property
    def training(self) -> Training:
        return replace(self._done, policy=self._learner.result, critic=self._learner.critic)

    def run(self, goes_on: Callable[[int], bool]) -> None:
        """Iterate while a function of the iterations done allows it."""
        counts = itertools.takewhile(goes_on, itertools.count())
        for decisions in teach(self._lessons(counts)):
            done = self._done
            self._done = replace(
                done,
                iterations=done.iterations + 1,
                games=done.games + self._games,
                decisions=done.decisions + decisions,
            )

    def _lessons(self, counts: Iterator[int]) -> Iterator[Lesson]:
        """An exploiter leads self-play to where the policy is weak. It is never the result."""
        exploiter, taught = None, 0
        for count in counts:
            done = self._done
            rng = np.random.default_rng([done.seed, 1, done.iterations])
            age = 1 + (done.head_start + done.decisions) / _AGE_UNIT
            if age < _EXPLOITERS_FROM or (count + 1) % _EXPLOITER_EVERY:
                explorer = actor_of(exploiter.learner.policy) if exploiter else None
                yield self._lesson(age, explorer, rng)
                continue
            if not (exploiter and taught % _EXPLOITER_LIFE):
                exploiter = Exploiter(self._simulator, self.training)
            taught += 1
            yield exploiter.lesson(actor_of(self._learner.result), self._games, 0.3, rng)

    def _lesson(self, age: float, explorer: Actor | None, rng: np.random.Generator) -> Lesson:
        learner, done = self._learner, self._done
        stake = done.stake
        rate, size = 0.006 * age**-0.3, 512 if done.is_short else 1024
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
        rates = Rates(
            critic=rate,
            policy=1.2 * rate,
            heat=0.04 * age**-0.45,
            magnet=(0.9 + stake) * math.sqrt(stake),
            slack=stake**2,
            revival=0.05 + stake**2,
            floor=0.05 * stake**2,
            mean=0.008,
            result=min(5 * size / (done.decisions + 1), 0.2),
        )
        return Lesson(partial(play.batch, self._games, rng), learner, size, rates, rng)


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
    selfplay, gap = SelfPlay(simulator, start), None

    def goes_on(done: int) -> bool:
        nonlocal gap
        if done % _LOOK_EVERY == _LOOK_EVERY - 1:
            gap = look(selfplay.training)
            budget.report("training", gap)
        return not done or (budget.allows(done) and (gap is None or gap > budget.tol))

    selfplay.run(goes_on)
    done = selfplay.training  # is rounded as a file holds it, so that saving changes no answer
    return replace(done, policy=halved(done.policy), critic=halved(done.critic))


def train_alone(simulator: Simulator, seed: int, seconds: float, iterations: Any) -> Training:
    """Train from scratch, as a job for an executor."""
    with (budget := Budget(max_seconds=seconds, max_iterations=iterations)).running():
        return train(simulator, blank_training(simulator, seed), budget)
