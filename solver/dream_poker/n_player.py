"""Backward induction for any number of players, with every best response carried along."""

from collections import defaultdict

import numpy as np

from bluffsolve.games.dream_poker.cards import cards_in
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.stage import Bids, Worth, solve_vetoes
from bluffsolve.solver.dream_poker.tables import make_tables, rank_of, row_of, team_mates
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError

MAX_BYTES = 2e9
_MAX_POSITIONS = MAX_BYTES / 700  # that are remembered at once
Classes = list[tuple[int, Worth]]  # sets of turned cards, and what the bids on them are worth


class NPlayerSolver:
    """Values positions exactly, and remembers them."""

    def __init__(self, rules: Rules, budget: Budget) -> None:
        self._rules, self._budget, self._draws = rules, budget, make_tables(rules).draws
        self._known: dict[Position, Worth] = {}
        self._classes: dict[tuple[int, ...], Classes] = {}
        self._team = team_mates(rules)

    def worth(self, position: Position) -> Worth:
        """Raise `OutOfTimeError` if the budget ends first."""
        if not position.rounds_left:
            return 2 * self._rules.payoffs(position.hands)
        if position not in self._known:
            if len(self._known) % 64 == 0:
                self._budget.report("induction")
            if self._budget.spent:
                raise OutOfTimeError
            if len(self._known) + 4 * len(self._classes) > _MAX_POSITIONS:
                self._known, self._classes = {}, {}
            self._known[position] = self._search(position)
        return self._known[position]

    def _search(self, position: Position) -> Worth:
        rules, askers, total = self._rules, position.askers(), [0.0] * 2 * self._rules.players
        classes = self._last_bids(position) if position.rounds_left == 1 else self._bids(position)
        for cards, worth in classes:
            # Always taking a class's lowest card merges the decks that differ within classes.
            if left := cards & position.deck:
                if askers:
                    after = position.without((left & -left).bit_length() - 1)
                    worth = solve_vetoes(rules, after, askers, worth, self.worth).worth
                share = left.bit_count() / position.deck.bit_count()
                total = [so_far + share * part for so_far, part in zip(total, worth, strict=True)]
        return total

    def _bids(self, position: Position) -> Classes:
        bids, classes = Bids(self._rules, position.hands), []
        for card in cards_in(position.deck):
            following = bids.successors(position.without(card), card)
            classes.append((1 << card, bids.solve(np.array([*map(self.worth, following)])).worth))
        return classes

    def _last_bids(self, position: Position) -> Classes:
        hands, rules = position.hands, self._rules
        if hands not in self._classes:
            bids = Bids(rules, hands)
            ranks = np.empty((52, len(bids.outcomes), rules.players), dtype=np.int16)
            ranks[:] = [rank_of(self._draws, hand) for hand in hands]
            for place, outcome in enumerate(bids.outcomes):
                if outcome:
                    row = row_of(hands[outcome[0]] ^ 1 << outcome[1])
                    ranks[:, place, outcome[0]] = self._draws[row : row + 52]
            leads = ranks == ranks.max(2, keepdims=True)
            alike, by_worth = defaultdict(list), defaultdict[tuple[float, ...], int](int)
            for card in cards_in(rules.deck & ~sum(hands)):
                alike[leads[card].tobytes()].append(card)
            for cards in alike.values():
                shares = leads[cards[0]] / leads[cards[0]].sum(1, keepdims=True)
                shares = shares @ self._team / self._team.sum(0)
                paid = (rules.players * shares - 1) / (rules.players - 1)
                worth = tuple(round(part, 14) for part in bids.solve(np.tile(paid, 2)).worth)
                by_worth[worth] += sum(1 << card for card in cards)
            self._classes[hands] = [(cards, worth) for worth, cards in by_worth.items()]
        return self._classes[hands]
