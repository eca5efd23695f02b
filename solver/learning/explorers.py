"""Exploiters that lead self-play to where its policy is weak. None of them is ever the result."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from bluffsolve.solver.learning.lessons import Lesson
from bluffsolve.solver.learning.network import Network
from bluffsolve.solver.learning.response import Exploiter
from bluffsolve.solver.learning.schedules import MATURE, age_of
from bluffsolve.solver.learning.simulator import Simulator, actor_of
from bluffsolve.solver.learning.sources import Source
from bluffsolve.solver.learning.training import Training

_RECRUIT_LIFE = 400  # batches. A weakness of several moves can take so long to find.
_RECRUITS_KEPT = 4
_WARM_UP = 25  # batches in which a veteran's critic learns alone, since it starts as the policy's
_VETERAN_PROGRESS = 0.6  # where on an exploiter's schedule it stays
_PAST_EVERY, _PAST_SHARE = 200, 0.3  # batches between two past selves; how often those explore


class Explorers(Protocol):
    """Some exploiters, which take their turns to learn between the batches of self-play."""

    def lesson(self, count: int, now: Training, rng: np.random.Generator) -> Lesson | None:
        """Return an exploiter's lesson, or None if the batch of this number is self-play's."""

    def policy(self, rng: np.random.Generator) -> Network | None:
        """Choose who explores in a batch of self-play."""


class Recruits:
    """In a mature training, every second batch trains an exploiter, and soon another."""

    def __init__(self, simulator: Simulator, source: Source) -> None:
        self._simulator, self._source, self._taught = simulator, source, 0
        self._exploiters = deque[Exploiter](maxlen=_RECRUITS_KEPT)

    def lesson(self, count: int, now: Training, rng: np.random.Generator) -> Lesson | None:
        if age_of(now, self._source.worth) < MATURE or count % 2 == 0:
            return None
        if not (lived := self._taught % _RECRUIT_LIFE):
            self._exploiters.append(Exploiter(self._simulator, now, self._source))
        self._taught += 1
        return self._exploiters[-1].lesson(actor_of(now.policy), lived / _RECRUIT_LIFE / 2, rng)

    def policy(self, rng: np.random.Generator) -> Network | None:
        if not self._exploiters:
            return None
        return self._exploiters[rng.integers(len(self._exploiters))].learner.policy


class Veterans:
    """Exploiters that were trained at length beforehand. Every fourth batch trains one further.

    So they follow a weakness as it shifts. Their past selves also explore, so that it stays mended.
    """

    def __init__(
        self, simulator: Simulator, start: Training, source: Source, policies: Sequence[Network]
    ) -> None:
        starts = (replace(start, policy=policy) for policy in policies)
        self._exploiters = [Exploiter(simulator, own, source) for own in starts]
        self._past, self._taught = [own.learner.result for own in self._exploiters], 0

    def lesson(self, count: int, now: Training, rng: np.random.Generator) -> Lesson | None:
        is_warm = count >= _WARM_UP * len(self._exploiters)
        if is_warm and count % 4:
            return None
        exploiter = self._exploiters[self._taught % len(self._exploiters)]
        self._taught += 1
        if is_warm and not count % _PAST_EVERY:
            self._past += [own.learner.result for own in self._exploiters]
        lesson = exploiter.lesson(actor_of(now.policy), _VETERAN_PROGRESS, rng)
        return lesson if is_warm else lesson._replace(rates=lesson.rates._replace(policy=0.0))

    def policy(self, rng: np.random.Generator) -> Network | None:
        present = [exploiter.learner.policy for exploiter in self._exploiters]
        policies = self._past if rng.random() < _PAST_SHARE else present
        return policies[rng.integers(len(policies))]
