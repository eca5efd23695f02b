"""The learned best response: the learner in one seat, against a policy that stays as it is."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.learning.episodes import Batch, Play
from bluffsolve.solver.learning.lessons import Lesson, teach
from bluffsolve.solver.learning.matches import greedy, play_alike, visit, visit_by_seat
from bluffsolve.solver.learning.network import Network, resized
from bluffsolve.solver.learning.schedules import for_exploiter
from bluffsolve.solver.learning.simulator import Actor, NetworkActor, Simulator, actor_of
from bluffsolve.solver.learning.sources import Source, WholeGames, source_for
from bluffsolve.solver.learning.training import Training
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of

GAMES_AT_ONCE = 500
_MAX_EPOCHS = 16


class Exploiter:
    """Learns to win from one seat at a time, against rivals who do not learn."""

    def __init__(self, simulator: Simulator, start: Training, source: Source) -> None:
        from bluffsolve.solver.learning.updates import Learner  # slow to import

        self._simulator, self._start, self._source = simulator, start, source
        policy = resized(start.policy, simulator.inputs, simulator.options)
        self.learner, self._batches = Learner(policy, start.critic), 0

    def lesson(self, rivals: Actor, progress: float, rng: np.random.Generator) -> Lesson:
        """`progress` runs from 0 to 1 over a training, and makes the steps smaller."""
        sampling, size, rates = for_exploiter(
            self._start, progress, self._batches, self._source.step
        )
        self._batches += 1
        play = Play(
            simulator=self._simulator,
            policy=self.learner.policy,
            critic=self.learner.critic,
            rivals=rivals,
            sampling=sampling,
            scale=self._start.scale,
        )
        return Lesson(partial(self._source.batch, play, rng), self.learner, size, rates, rng)


class Response(NamedTuple):
    """A policy that was trained to beat another, and the games that this took."""

    policy: Network
    games: int


class Gain(NamedTuple):
    """What a lone exploiter wins on fresh deals, above what the policy wins in its seat."""

    by_seat: tuple[float, ...]
    margin: float  # of each of these, at 95%
    games: int  # that the exploiter was trained on


def respond(
    simulator: Simulator, rivals: Actor, start: Training, budget: Budget, min_steps: int = 0
) -> Response:
    """Train for a budget's iterations or seconds. The steps shrink as its end comes near.

    Args:
        min_steps: of the gradient for each batch, which is gone through again to reach them.
    """
    source: Source = WholeGames(GAMES_AT_ONCE)
    if isinstance(rivals, NetworkActor) and not min_steps:
        source = source_for(simulator, start, budget, GAMES_AT_ONCE)
    exploiter, began = Exploiter(simulator, start, source), budget.seconds

    def lessons() -> Iterator[Lesson]:
        for count in itertools.count():
            done = source.games // GAMES_AT_ONCE
            if count and not budget.allows(done):
                return
            share = (budget.seconds - began) / max(budget.max_seconds - began, 1e-9)
            progress = min(max(done / budget.max_iterations, share), 1.0)
            budget.watcher.progress("training an exploiter", progress, None)
            rng = np.random.default_rng([start.seed, 2, count])
            lesson = exploiter.lesson(rivals, progress, rng)
            yield lesson._replace(play=partial(_repeated, lesson, min_steps))

    teach(lessons())
    games = min(source.games, budget.max_iterations * GAMES_AT_ONCE)  # a GPU overshoots a little
    return Response(exploiter.learner.result, int(games))


def _repeated(lesson: Lesson, min_steps: int) -> Batch | None:
    batch = lesson.play()
    if not batch or (times := round(min_steps * lesson.size / len(batch.weights))) < 2:
        return batch
    return Batch._make(np.concatenate([column] * min(times, _MAX_EPOCHS)) for column in batch)


def largest_gain(
    simulator: Simulator, rivals: Actor, responses: Sequence[Response], deals: int, seed: int
) -> Gain:
    """Choose each seat's best response on some deals, and measure it on others, free of that luck.

    Args:
        deals: for each seat.
    """
    rng, actors = np.random.default_rng([seed, 3]), [greedy(actor_of(r.policy)) for r in responses]
    best = [0] * simulator.players
    if actors[1:]:
        trials = [visit(simulator, actor, rivals, deals // 2, rng).mean(0) for actor in actors]
        best = np.argmax(trials, axis=0).tolist()
    payoffs = visit_by_seat(simulator, [actors[n] for n in best], rivals, deals, rng)
    gains = payoffs - play_alike(simulator, rivals, deals, rng).payoffs
    games = max(responses[n].games for n in best)
    return Gain(tuple(gains.mean(0).tolist()), margin_of(gains), games)
