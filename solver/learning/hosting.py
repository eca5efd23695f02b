"""Training games in which the learner hosts an exploiter, and plays all seats but the visitor's.

In a zero-sum game the NashConv is the sum of what a best visitor wins in each seat. So hosts who
play against the visitor lower it, as in exploitability descent (Lockhart et al., 2019). With three
or more seats self-play does not, since a host may not care which of its rivals wins.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bluffsolve.solver.learning.episodes import Batch, Play, Step
from bluffsolve.solver.learning.simulator import States
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints, Singles


@dataclass(frozen=True, kw_only=True)
class Hosting(Play):
    """`rivals` plays the visitor. The critic is told which seat that is, and the policy is not.

    Attributes:
        spite: how much of a host's payoff is its part of the visitor's loss. The rest is its own.
        report: is told the visitor's mean payoff in each batch.
    """

    spite: float
    report: Callable[[float], None]

    def _is_rival(self, visiting: Flags) -> Flags:
        return visiting

    def _reveal(self, states: States, games: Ints, movers: Ints) -> Singles:
        return np.hstack([super()._reveal(states, games, movers), self._visitors(games - movers)])

    def _payoffs(self, states: States, games: Ints) -> Floats:
        own, is_visitor = super()._payoffs(states, games), self._visitors(games)
        part = -own[is_visitor][:, None] / (self.simulator.players - 1)
        return np.where(is_visitor, own, own + self.spite * (part - own))

    def _with_returns(self, steps: list[Step], returns: Singles) -> Batch:
        self.report(self.scale * float(returns[self._visitors(np.arange(len(returns)))].mean()))
        return super()._with_returns(steps, returns)

    def _visitors(self, games: Ints) -> Flags:
        """Return a row for each game, which marks the visitor's seat."""
        players = self.simulator.players
        return np.asarray(games[:, None] % players == np.arange(players))
