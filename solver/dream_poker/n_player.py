"""Backward induction for any number of players, with every best response carried along."""

import numpy as np

from bluffsolve.games.dream_poker.cards import cards_in
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.ending import MAX_VETOES, Classes, Ending
from bluffsolve.solver.dream_poker.stage import Bids, Worth, solve_vetoes
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError

MAX_BYTES = 2e9
_MAX_POSITIONS = MAX_BYTES / 700  # that are remembered at once


class NPlayerSolver:
    """Values positions exactly, and remembers them."""

    def __init__(self, rules: Rules, budget: Budget) -> None:
        self._rules, self._budget, self._ending = rules, budget, Ending(rules)
        self._known: dict[Position, Worth] = {}

    def worth(self, position: Position) -> Worth:
        """Raise `OutOfTimeError` if the budget ends first."""
        if not position.rounds_left:
            return 2 * self._rules.payoffs(position.hands)
        if position.rounds_left == 1 and sum(position.vetoes) <= MAX_VETOES:
            return self._ending.last_round(position)
        if position not in self._known:
            if position.rounds_left > 1 or len(self._known) % 64 == 0:
                self._budget.report("induction")
            if self._budget.spent:
                raise OutOfTimeError
            if len(self._known) > _MAX_POSITIONS:
                self._known = {}
            self._known[position] = self._search(position)
        return self._known[position]

    def _search(self, position: Position) -> Worth:
        rules, askers, total = self._rules, position.askers(), [0.0] * 2 * self._rules.players
        for cards, worth in self._bids(position):
            # Always taking a class's lowest card merges the decks that differ within classes.
            if left := cards & position.deck:
                if askers:
                    after = position.without((left & -left).bit_length() - 1)
                    worth = solve_vetoes(rules, after, askers, worth, self.worth).worth
                share = left.bit_count() / position.deck.bit_count()
                total = [so_far + share * part for so_far, part in zip(total, worth, strict=True)]
        return total

    def _bids(self, position: Position) -> Classes:
        if position.rounds_left == 1:
            return self._ending.last_bids(position.hands)
        if position.rounds_left == 2 and sum(position.vetoes) <= MAX_VETOES:
            worths = self._ending.second_last_bids(position, position.deck)
            return list(zip((1 << card for card in cards_in(position.deck)), worths, strict=True))
        bids, classes = Bids(self._rules, position.hands), []
        for card in cards_in(position.deck):
            following = bids.successors(position.without(card), card)
            classes.append((1 << card, bids.solve(np.array([*map(self.worth, following)])).worth))
        return classes
