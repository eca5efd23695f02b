"""Plays hands out by a network's lookahead, with the network's values as control variates.

A sample starts from the lookahead's value of a position. At each later position it adds what the
lookahead there thinks, less what the network had said of it. The luck of the cards and of the
mixed bids cancels, as in AIVAT (Burch and others, 2018), so only the network's errors are noise.
The mean is the value of the lookahead's play, however wrong the network is.
"""

import threading
from collections.abc import Sequence

import numpy as np

from bluffsolve.games.dream_poker.cards import cards_in
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.lookahead import Look, Lookahead
from bluffsolve.solver.dream_poker.n_player import NPlayerSolver
from bluffsolve.solver.learning.network import Network
from bluffsolve.solver.runtime.arrays import Floats, Singles
from bluffsolve.solver.runtime.budget import Budget

Luck = Sequence[tuple[int, float]]  # the cards in order, each with a number that draws its outcome


def luck_for(deck: int, rng: np.random.Generator) -> Luck:
    cards = rng.permutation(cards_in(deck)).tolist()
    return list(zip(cards, rng.random(len(cards)).tolist(), strict=True))


def drawn(chances: Floats | Singles, uniform: float) -> int:
    bounds = chances.cumsum(dtype=np.float64)
    return int(bounds.searchsorted(uniform * bounds[-1], side="right"))


class GuidedPlay:
    """One network's play, up to the last round. Threads may share it.

    With three seats or more, a seat without hope often decides who wins the last round. That round
    is left to the exact solver, so that the values are those of the equilibrium that it advises.
    """

    def __init__(self, rules: Rules, network: Network) -> None:
        self._rules, self._network, self._own = rules, network, threading.local()
        self._first_looks: dict[Position, Look] = {}

    @property
    def lookahead(self) -> Lookahead:
        if not hasattr(self._own, "lookahead"):
            self._own.lookahead = Lookahead(self._rules, self._network)
        found: Lookahead = self._own.lookahead
        return found

    def is_solved(self, position: Position) -> bool:
        return position.rounds_left <= (self._rules.players > 2)

    def look(self, position: Position) -> Floats:
        """Return each seat's payoff by one card of lookahead, which its playouts then reuse."""
        if self.is_solved(position):
            return self._solved(position)
        look = self._first_looks[position] = self.lookahead.look(position)
        return self._payoffs(look.value)

    def play_out(self, position: Position, luck: Luck) -> Floats:
        """Return one sample of each seat's payoff."""
        seats, lookahead = self._rules.players, self.lookahead
        corrections = np.zeros(seats)
        for card, uniform in luck:
            if self.is_solved(position):
                break
            look = self._first_looks.get(position) or lookahead.look(position)
            if look.is_exact:
                return corrections + self._payoffs(look.value)
            outcome = drawn(look.chances[:, card], uniform)
            corrections += (look.value - look.after[outcome, :, card]) * seats / (seats - 1)
            position = lookahead.follow(position, card, outcome)
        return corrections + self._solved(position)

    def _solved(self, position: Position) -> Floats:
        return np.array(NPlayerSolver(self._rules, Budget()).worth(position)[: self._rules.players])

    def _payoffs(self, shares: Floats) -> Floats:
        return np.asarray((len(shares) * shares / shares.sum() - 1) / (len(shares) - 1))
