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
from bluffsolve.solver.dream_poker.ending import Ending
from bluffsolve.solver.dream_poker.lookahead import WORTH_A_VETO, Look, Lookahead
from bluffsolve.solver.learning.network import Network
from bluffsolve.solver.normal_form.n_player import TIE
from bluffsolve.solver.runtime.arrays import Floats, Singles

Luck = Sequence[tuple[int, float]]  # the cards in order, each with a number that draws its outcome


def luck_for(deck: int, rng: np.random.Generator) -> Luck:
    cards = rng.permutation(cards_in(deck)).tolist()
    return list(zip(cards, rng.random(len(cards)).tolist(), strict=True))


def drawn(chances: Floats | Singles, uniform: float) -> int:
    bounds = chances.cumsum(dtype=np.float64)
    return int(bounds.searchsorted(uniform * bounds[-1], side="right"))


class GuidedPlay:
    """One network's play, up to the last round. Threads may share it.

    With three seats or more, a seat without hope often decides who wins, by differences that no
    network can tell. So the last round, and the bids before it, are left to the exact solver.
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

    @property
    def _ending(self) -> Ending:
        if not hasattr(self._own, "ending"):
            self._own.ending = Ending(self._rules)
        found: Ending = self._own.ending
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
            if seats > 2 and position.rounds_left == 2:
                expected = look.chances[:, card] @ look.after[:, :, card]
                corrections += (look.value - expected) * seats / (seats - 1)
                payoffs, replaced = self._second_last(position, card, look)
                if not replaced:
                    return corrections + payoffs
                position = replaced
                continue
            outcome = drawn(look.chances[:, card], uniform)
            corrections += (look.value - look.after[outcome, :, card]) * seats / (seats - 1)
            position = lookahead.follow(position, card, outcome)
        return corrections + self._solved(position)

    def _second_last(
        self, position: Position, card: int, look: Look
    ) -> tuple[Floats, Position | None]:
        """Play a card of that round. Return the payoffs, and the position if it is replaced."""
        [bidding] = self._ending.second_last_bids(position, 1 << card)
        payoffs, replaced = np.array(bidding[: self._rules.players]), None
        for seat in reversed(position.askers()):
            for outcome in self.lookahead.vetoes_of(seat):
                after = self.lookahead.follow(position, card, outcome)
                if self.is_solved(after):
                    vetoed, least_gain, later = self._solved(after), TIE, None
                else:
                    shares = look.after[outcome, :, card].astype(np.float64)
                    vetoed, least_gain, later = self._payoffs(shares), WORTH_A_VETO, after
                if vetoed[seat] > payoffs[seat] + least_gain:
                    payoffs, replaced = vetoed, later
        return payoffs, replaced

    def _solved(self, position: Position) -> Floats:
        if not position.rounds_left:
            return np.array(self._rules.payoffs(position.hands))
        return np.array(self._ending.last_round(position)[: self._rules.players])

    def _payoffs(self, shares: Floats) -> Floats:
        return np.asarray((len(shares) * shares / shares.sum() - 1) / (len(shares) - 1))
