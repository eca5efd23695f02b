"""A battle of a match from a deck, set up for the cards that remain.

The battles that may come next are solved too, and near the end all later ones. `DeckValues` stands
in for the rest.
"""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from bluffsolve.games.bidding_war.standing import PLAIN, WAR, Standing, after
from bluffsolve.solver.bidding_war.deck_learning import rough_war
from bluffsolve.solver.bidding_war.deck_values import (
    SHORT_STACK,
    SMALL_DECK,
    DeckValues,
    by_result,
    deals_of,
)
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError

Deck = tuple[int, ...]  # a count by card value
_BATTLES_AN_ITERATION = 10
_MAX_WARS, _WAR_GAP = 6, 0.01  # wars are solved until they leave this share of their stake in doubt


class Lookahead:
    """Solves later battles, and remembers them. An iteration solves ten.

    Its methods raise `OutOfTimeError` if the budget ends first.

    Attributes:
        to_the_end: whether it solves all later battles, or only those after a plain win.
    """

    def __init__(self, values: DeckValues, to_the_end: bool, budget: Budget) -> None:
        self.values, self.to_the_end, self._budget, self._solved = values, to_the_end, budget, 0
        self._correction = cache(self._correct)

    def stakes(self, now: Standing, deck: Ints) -> Floats:
        """Return `DeckValues.stakes`, with later battles solved."""
        values, stakes = self.values, self.values.stakes(now, deck)
        pairs = combinations_with_replacement(np.flatnonzero(deck).tolist(), 2)
        rests = {(a, b): _without(tuple(deck.tolist()), a, b) for a, b in pairs}
        for outcome, lost in np.ndindex(3 if self.to_the_end else PLAIN + 1, 2):
            later = after(values.rules, now, outcome, not lost)
            alike, taken = values.alike(later), 2 * (now.left - later.left - 1)
            for (a, b), rest in rests.items():
                if not later.is_over and min(rest) >= 0:
                    stakes[outcome, lost, a, b] -= self._correction(alike, rest, taken)
                    stakes[outcome, lost, b, a] = stakes[outcome, lost, a, b]
        return stakes

    def war_stakes(self, now: Standing, deck: Ints) -> Floats:
        """Return `DeckValues.war_stakes`, with the next battle solved."""
        values, stakes = self.values, self.values.war_stakes(now, deck)
        for lost in range(2):
            if not (later := after(values.rules, now, WAR, not lost)).is_over:
                stakes[lost] -= self._correction(values.alike(later), tuple(deck.tolist()), 2)
        return stakes

    def _correct(self, now: Standing, deck: Deck, taken: int) -> float:
        """Return what solving adds to a learned value, after some cards are taken at random."""
        if taken:
            ways = ((card, count) for card, count in enumerate(deck) if count)
            total = sum(n * self._correction(now, _without(deck, c), taken - 1) for c, n in ways)
            return total / sum(deck)
        if not self._budget.allows(self._solved // _BATTLES_AN_ITERATION):
            raise OutOfTimeError
        self._solved += 1
        values, counts = self.values, np.array(deck)
        stakes = (self if self.to_the_end else values).stakes(now, counts)
        return values.solve(now, counts, stakes).value - values.value(now, counts)


def _without(deck: Deck, *cards: int) -> Deck:
    left = list(deck)
    for card in cards:
        left[card] -= 1
    return tuple(left)


def war_ranges(
    values: DeckValues, now: Standing, deck: Ints, stakes: Floats, budget: Budget, seed: int
) -> Floats:
    """Return (2, a, b): the least and the most that each deal's war is taken to be worth.

    In a small deck every card matters to a war. So the wars that add most doubt are solved.
    """
    worths, miss = values.war(now, deck)
    ranges, deals = np.clip([worths - miss, worths + miss], -1.0, 1.0), deals_of(deck)
    at_stake = deals * np.ptp(stakes[WAR], axis=0) / 2
    small = now.left > SHORT_STACK and deck.sum() - 2 <= SMALL_DECK
    unsolved = np.triu(np.ones_like(deals))
    for done in range(_MAX_WARS if small else 0):
        low, high = (values.battles.solve(deals, by_result(stakes, side)) for side in ranges)
        if high.high - low.low <= _WAR_GAP * at_stake.sum() or not budget.allows(done):
            break
        doubts = values.battles.chances(high.guessing.first, low.guessing.second)[-1] * at_stake
        doubts = (doubts + doubts.T) * np.ptp(ranges, axis=0) * unsolved
        if not doubts.any():
            break
        a, b = divmod(int(doubts.argmax()), len(deck))
        rest, unsolved[a, b] = np.array(_without(tuple(deck.tolist()), a, b)), 0.0
        ranges[:, a, b] = ranges[:, b, a] = rough_war(values.rules, rest, seed)
    return np.asarray(ranges)
