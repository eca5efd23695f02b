"""What the places that have guessed may hold together, as far as it matters to the rest.

A *holding* is the sum of their cards, and which cards they took from a deck that later places draw
from too. Their order is left out. So six players have 2,002 holdings, where they have 10^5 deals.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.bidding_war.guess_round import GuessRound
from bluffsolve.solver.runtime.arrays import Floats, Ints, Singles

LANES = 16  # one for each card value, so that a loop over cards is one SIMD vector
Indices = NDArray[np.uint32]


class Holdings(NamedTuple):
    """The holdings before each place's turn. The arrays go by place, holding and card."""

    sizes: Ints
    sums: Indices
    chances: Singles  # that the place holds the card
    after: Indices  # the holding that the card makes

    def next_reach(self, place: int, reach: Floats, likelihoods: Floats) -> Floats:
        """Add a place's card to the chances of the holdings, weighted by how well each fits."""
        rows, cards = slice(self.sizes[place]), slice(len(likelihoods))
        weights = reach[:, None] * self.chances[place, rows, cards] * likelihoods
        after = self.after[place, rows, cards].ravel()
        return np.bincount(after, weights.ravel(), self.sizes[place + 1]).astype(np.float64)

    def totals(self, guess_round: GuessRound, place: int, reach: Floats, card: int) -> Floats:
        """Return the chance of each sum of all cards, to a place that holds one of them."""
        values, last = guess_round.values, len(self.sizes) - 1
        fits = np.eye(len(values))[card]
        for later in range(place, last):
            reach, fits = self.next_reach(later, reach, fits), np.ones(len(values))
        weights = reach[:, None] * self.chances[last, : len(reach), : len(values)] * fits
        sums = (self.sums[last, : len(reach), None] + values).ravel()
        return np.asarray(np.bincount(sums, weights.ravel(), guess_round.guesses) / weights.sum())


def list_holdings(guess_round: GuessRound, by_sum: bool = False) -> Holdings:
    """With `by_sum`, every place draws as if no card had been taken. That is far quicker."""
    values, players = guess_round.values.tolist(), len(guess_round.counts)
    shared = [not by_sum and pool < 0 for pool in guess_round.shared.tolist()]
    level: dict[tuple[int, tuple[int, ...]], int] = {(0, ()): 0}
    rows = []
    for place in range(players):
        following: dict[tuple[int, tuple[int, ...]], int] = {}
        for (total, taken), number in level.items():
            left = guess_round.counts[place] - shared[place] * np.bincount(taken, None, len(values))
            after = [0] * len(values)
            for card in np.flatnonzero(left).tolist() if place + 1 < players else ():
                kept = tuple(sorted((*taken, card))) if shared[place] else taken
                after[card] = following.setdefault((total + values[card], kept), len(following))
            rows.append((place, number, total, left / left.sum(), after))
        level = following

    places, numbers, totals, chances, afters = map(np.array, zip(*rows, strict=True))
    shape = players, numbers.max() + 1, LANES
    blank = np.zeros(shape[:2], np.uint32), np.zeros(shape, np.float32), np.zeros(shape, np.uint32)
    holdings = Holdings(np.bincount(places), *blank)
    holdings.sums[places, numbers] = totals
    holdings.chances[places, numbers, : len(values)] = chances
    holdings.after[places, numbers, : len(values)] = afters
    return holdings
