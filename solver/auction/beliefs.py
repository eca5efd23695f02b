"""What a seat should believe of its rivals' cards and styles, given all their moves.

A rival's moves depend on its own cards alone, so each rival's belief is found apart. Its possible
cards are drawn evenly, and weighted by how likely each style would have moved as it did with them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.auction.view import View
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.deals import possible_deals
from bluffsolve.solver.auction.replay import replay_view
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.simulator import Actor
from bluffsolve.solver.runtime.arrays import Floats, Ints

# Of a rival's moves, so many are taken to show only their sort (a raise of some size, say), and so
# many to show nothing. So a move that no style makes still leaves a belief.
LOOSE, STRAY = 0.12, 0.03
_ROWS = 4096  # of states that are weighed at once


class Worlds(NamedTuple):
    """Some deals at a decision."""

    states: Ints
    styles: Ints  # by deal and seat


class Beliefs:
    """Weighted particles: for each seat, pairs of a style and the cards that it was dealt."""

    def __init__(
        self,
        simulator: AuctionSimulator,
        view: View,
        styles: Sequence[Actor],
        prior: Floats,
        particles: int,
        seed: int,
    ) -> None:
        """`prior` has each style's chance before any move. The asker's own style is the first."""
        self._view = view
        self._orders, self._loose = possible_deals(view, particles, seed)
        rivals = [seat for seat in range(simulator.players) if seat != view.seat]
        fits = log_likelihoods(simulator, view, styles, self._orders, self._loose, rivals)
        weights = np.exp(fits - fits.max((1, 2), keepdims=True)) * prior[:, None]
        weights[view.seat, 1:] = 0.0
        self._weights = weights / weights.sum((1, 2), keepdims=True)

    @property
    def styles(self) -> Floats:
        """By seat, each style's chance."""
        return np.asarray(self._weights.sum(2))

    def draw(self, deals: int, rng: np.random.Generator) -> Worlds:
        picks = [rng.choice(own.size, deals, p=own.ravel()) for own in self._weights]
        styles, particles = np.divmod(np.array(picks).T, len(self._orders))
        orders = self._orders[rng.integers(len(self._orders), size=deals)]  # for the extra hand
        seats = np.arange(len(picks))
        orders[:, seats] = self._orders[particles, seats]
        trail = replay_view(self._view, orders, rng.choice(self._loose, deals), whole=False)
        return Worlds(trail.states[-1], styles)


def log_likelihoods(
    simulator: AuctionSimulator,
    view: View,
    styles: Sequence[Actor],
    orders: Ints,
    loose: Ints,
    seats: Sequence[int],
    doubt: float = 1.0,
) -> Floats:
    """Return, by seat, style and deal, how well these explain the moves of some seats.

    `doubt` scales `LOOSE` and `STRAY`.
    """
    fits = np.zeros((simulator.players, len(styles), len(orders)))
    at_once = max(_ROWS * 16 // (len(view.moves) + 64), 1)  # bounds the memory of a long history
    for first in range(0, len(orders), at_once):
        deals = slice(first, first + at_once)
        states, moves = replay_view(view, orders[deals], loose[deals])
        for seat in seats:
            steps = np.flatnonzero(states[:-1, 0, at.TURN] == seat)
            if len(steps):
                made = states[steps].reshape(-1, states.shape[2]), moves[steps].ravel()
                chances = _chances(simulator, styles, *made, doubt)
                chances = chances.reshape(len(styles), len(steps), -1)
                fits[seat, :, deals] = np.log(chances).sum(1)
    return fits


def _chances(
    simulator: AuctionSimulator, styles: Sequence[Actor], states: Ints, made: Ints, doubt: float
) -> Floats:
    """Return, by style, the chance of the move that was made in each state."""
    turns, moves = simulator.observe(states), simulator.moves(states)
    legal, bidding = turns.prior > 0, states[:, at.BIDDING, None] > 0
    exact = legal & (moves == made[:, None])
    alike = legal & (~bidding | (np.sign(moves) == np.sign(made)[:, None]))
    loose, stray = doubt * LOOSE, doubt * STRAY
    shares = (1 - loose - stray) * exact + loose * alike / np.maximum(_count(alike), 1)[:, None]
    chances = np.array([np.einsum("ij,ij->i", style(turns), shares) for style in styles])
    # The deals tell equal cards apart, so each copy has its part of an offer's chance.
    cards = np.arange(simulator.spec[at.CARDS])
    hands = states[np.arange(len(states)), at.HAND + states[:, at.TURN], None]
    copies = _count((hands >> cards & 1) & (simulator.spec[at.KIND + cards] == made[:, None]))
    return np.asarray((chances + stray / _count(legal)) / np.where(bidding[:, 0], 1, copies))


def _count(flags: NDArray[np.generic]) -> Ints:
    return np.asarray(np.count_nonzero(flags, axis=1))
