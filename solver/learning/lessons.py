"""The loop that self-play and the best response share: play a batch, and learn from it."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bluffsolve.solver.learning.episodes import Batch

if TYPE_CHECKING:
    from bluffsolve.solver.learning.updates import Learner


class Rates(NamedTuple):
    """The settings of a gradient step."""

    critic: float  # its learning rate
    policy: float
    heat: float  # the pull towards the prior, or an anchor
    secret_heat: float  # the same, for a move that the rivals may never learn of
    magnet: float  # the pull towards the running mean
    slack: float  # below this probability, that pull lets go
    revival: float  # is added to an option's probability in its step, so a dead one can come back
    floor: float  # below this probability, that addition pushes no further down
    mean: float  # the share of the running mean that is new at each step
    result: float  # the same for the slower mean that is the result


class Lesson(NamedTuple):
    """One iteration: the games to play, and who learns from them, and how."""

    play: Callable[[], Batch | None]
    learner: "Learner"
    size: int  # the decisions in a gradient step
    rates: Rates
    rng: np.random.Generator


def teach(lessons: Iterator[Lesson]) -> None:
    """Go through lessons.

    A second thread learns from one batch while the next is played. That one therefore uses the
    networks of the iteration before, however fast either thread is.
    """
    with ThreadPoolExecutor(1) as pool, threadpool_limits(1, "blas"):  # a core for each
        waiting = None
        for lesson in lessons:
            batch = lesson.play()
            if waiting:
                waiting.result().publish()
            waiting = batch and pool.submit(_learn, lesson, batch)
        if waiting:
            waiting.result().publish()


def _learn(lesson: Lesson, batch: Batch) -> "Learner":
    lesson.learner.learn(batch, lesson.size, lesson.rates, lesson.rng)
    return lesson.learner
