"""One war as numbers: what each side may hold, and who wins a call.

The battle cards are shown before a war, so it is a proper subgame. Side 0 opens. A win is worth 1
and a loss -1. Bids are counted from the lowest, which is 0.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.errors import SituationError
from bluffsolve.solver.runtime.arrays import Floats, Ints

WarKey = tuple[int, ...]  # the cards that are out of the deck, lowest first


@dataclass(frozen=True, eq=False)
class War:
    """A war's bids and deals.

    Both sides have the same *hands*: pairs of values, or sums where no card is removed.
    """

    bids: int  # how many there are
    max_bids: int  # no more than `bids`
    hands: dict[tuple[int, ...], int]  # two cards, lowest first, or a side and its cards as drawn
    sums: Ints  # (hands,). Counted from the lowest sum, so that two of them compare with a bid.
    joint: Floats  # (hands, hands). The chance of a deal; symmetric.

    @cached_property
    def prior(self) -> Floats:
        return np.asarray(self.joint.sum(axis=1))

    @cached_property
    def truth(self) -> Floats:
        """The chance that each bid is true."""
        totals = np.bincount(self._totals.ravel(), self.joint.ravel(), minlength=self.bids)
        return np.cumsum(totals[::-1], dtype=np.float64)[::-1]

    @property
    def is_mirrored(self) -> bool:
        """Whether the sides draw from different cards, so that a hand names its side."""
        return len(next(iter(self.hands))) > 2

    @property
    def _totals(self) -> Ints:
        return self.sums[:, None] + self.sums

    def hand_of(self, side: int, cards: tuple[int, ...]) -> int:
        for key in (cards, (side, *cards), cards[::-1], (side, *cards[::-1])):
            if key in self.hands:
                return self.hands[key]
        raise SituationError(
            f"The war cards cannot be {cards[0]} and {cards[1]} here. Check the earlier battles."
        )

    def calls(self) -> Floats:
        """Return (bids, hands, hands): the chance of a deal times what a called bidder wins."""
        true = self._totals >= np.arange(self.bids)[:, None, None]
        return np.where(true, self.joint, -self.joint)


def war_key(rules: Rules, *shown: int) -> WarKey:
    return tuple(sorted(shown)) if rules.draws == "deck" else ()


def make_war(rules: Rules, key: WarKey) -> War:
    values, lowest = list(rules.counts), 2 * rules.deck[0]
    left = np.array([rules.counts[value] - key.count(value) for value in values], dtype=float)
    pairs = sorted(combinations_with_replacement(values, 2), key=sum)
    if rules.draws == "deck":
        same = np.eye(len(values))
        a, b, c, d = np.ix_(*[range(len(values))] * 4)
        ways = left[a] * np.maximum(left[b] - same[a, b], 0)
        ways = ways * np.maximum(left[c] - same[a, c] - same[b, c], 0)
        ways = ways * np.maximum(left[d] - same[a, d] - same[b, d] - same[c, d], 0)
        sums = [sum(pair) for pair in pairs]
        hands: dict[tuple[int, ...], int] = {pair: hand for hand, pair in enumerate(pairs)}
    else:
        ways = np.einsum("a,b,c,d", left, left, left, left)
        sums = sorted({sum(pair) for pair in pairs})
        hands = {pair: sums.index(sum(pair)) for pair in pairs}
    ordered = np.array([hands[min(x, y), max(x, y)] for x in values for y in values])
    deals = (ordered[:, None] * len(sums) + ordered).ravel()
    joint = np.bincount(deals, ways.ravel()).reshape(len(sums), len(sums)) / ways.sum()
    bids = len(rules.bids)
    return War(bids, min(rules.max_bids or bids, bids), hands, np.array(sums) - lowest, joint)
