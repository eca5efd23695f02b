"""Hardens a mature policy of a zero-sum game against a growing league of exploiters.

In each round the policy hosts the league, and then a new exploiter is trained to beat it. Hosts who
punish one plan too hard can be tricked into punishing each other. So they stay near the policy that
they began as, and mostly meet the exploiters that still win.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from bluffsolve.solver.learning.episodes import Play
from bluffsolve.solver.learning.hosting import Hosting
from bluffsolve.solver.learning.lessons import Lesson, teach
from bluffsolve.solver.learning.matches import greedy
from bluffsolve.solver.learning.network import Network, as_numpy, halved, mean_of, resized
from bluffsolve.solver.learning.schedules import age_of, for_selfplay
from bluffsolve.solver.learning.simulator import Simulator, actor_of
from bluffsolve.solver.learning.training import Training

_GAMES = 300  # in a batch
_WARM_UP = 50  # batches in which the hosts' critic learns alone
_SPITE, _ROUND_MEAN = 0.5, 0.002  # see `Hosting.spite` and `Rates.result`
_FOCUS = 0.04  # an exploiter that wins so much more is met e times as often
_OWN_ODDS, _EVEN_SHARE = 4.0, 0.1  # of the hosts' own greedy play; of batches that go by lot
_NEWS = 0.3  # the share of a gain's estimate that is the last batch's
_SHARES = 0.75, 0.2, 0.05  # of the result so far, a round's hosts and the anchor, in the result


class League:
    """The hosts, their exploiters, and a running mean of the hosts, which is the result."""

    def __init__(self, simulator: Simulator, start: Training) -> None:
        self._simulator, self._start = simulator, replace(start, is_anchored=True)
        self._hosts = self._result = start.policy
        inputs = simulator.critic_inputs + simulator.players
        self._critic = as_numpy(resized(start.critic, inputs, simulator.players))
        self._exploiters: list[Network] = []
        self._gains = [0.0]  # of the hosts' own greedy play, and then of each exploiter
        self.rounds = self._games = 0

    @property
    def training(self) -> Training:
        """The result, with the critic of the start. See `finished`."""
        games = self._start.games + self._games
        return replace(self._start, policy=halved(self._result), games=games)

    def admit(self, exploiter: Network) -> None:
        """Add an exploiter, which does without the options that the simulator lacks."""
        sizes = self._simulator.inputs, self._simulator.options
        self._exploiters.append(as_numpy(resized(exploiter, *sizes)))
        self._gains.append(max(self._gains))  # so that it is soon met

    def defend(self, batches: int) -> None:
        """Play one round as the hosts."""
        from bluffsolve.solver.learning.updates import Learner  # slow to import

        start, learner = self._start, Learner(self._hosts, self._critic, self._start.policy)
        sampling, size, rates = for_selfplay(start, age_of(start, 1.0), 1)
        rates, warm_up = rates._replace(result=_ROUND_MEAN), 0 if self.rounds else _WARM_UP

        def lessons() -> Iterator[Lesson]:
            for count in range(warm_up + batches):
                member = self._draw(rng := self._rng(6, self.rounds, count))
                play = Hosting(
                    simulator=self._simulator,
                    policy=learner.policy,
                    critic=learner.critic,
                    rivals=greedy(actor_of([learner.result, *self._exploiters][member])),
                    sampling=sampling._replace(hint=0.0),
                    scale=start.scale,
                    spite=_SPITE,
                    report=partial(self._note, member),
                )
                now = rates._replace(policy=0.0) if count < warm_up else rates
                yield Lesson(partial(play.batch, _GAMES, rng), learner, size, now, rng)

        teach(lessons())
        self._games += (warm_up + batches) * _GAMES
        self._hosts, self._critic, self.rounds = learner.result, learner.critic, self.rounds + 1
        self._result = mean_of([self._result, self._hosts, start.policy], _SHARES)

    def finished(self, batches: int) -> Training:
        """Return the result with a critic that has learned to value its self-play."""
        from bluffsolve.solver.learning.updates import Learner  # slow to import

        done = self.training
        learner = Learner(done.policy, done.critic)
        sampling, size, rates = for_selfplay(done, age_of(done, 1.0), 1)

        def lesson(count: int) -> Lesson:
            play = Play(
                simulator=self._simulator,
                policy=done.policy,
                critic=learner.critic,
                sampling=sampling,
                scale=done.scale,
            )
            rng = self._rng(7, count)
            now = rates._replace(policy=0.0, critic=rates.critic * (1 - count / batches))
            return Lesson(partial(play.batch, _GAMES, rng), learner, size, now, rng)

        teach(map(lesson, range(batches)))
        return replace(done, critic=halved(learner.critic))

    def _draw(self, rng: np.random.Generator) -> int:
        odds = np.exp((np.array(self._gains) - max(self._gains)) / _FOCUS)
        odds[0] *= _OWN_ODDS
        chances = (1 - _EVEN_SHARE) * odds / odds.sum() + _EVEN_SHARE / len(odds)
        return int(rng.choice(len(odds), p=chances))

    def _note(self, member: int, payoff: float) -> None:
        self._gains[member] += _NEWS * (payoff - self._gains[member])

    def _rng(self, *uses: int) -> np.random.Generator:
        return np.random.default_rng([self._start.seed, *uses])
