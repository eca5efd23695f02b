"""Trains the guesses of a contest from some point on, and measures the result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.bidding_war.guess_cfr import (
    OFF_TREE,
    GuessTree,
    guess_values,
    learn,
    mix_at,
    step,
)
from bluffsolve.solver.bidding_war.guess_round import GuessRound, weighted_deals
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of

MAX_BYTES = 200e6
_BATCH, _POOL = 1000, 20_000
_MEASURING_SHARE, _MEASURING_DEALS = 0.25, 1000
_MIN_GAMES, _MAX_GAMES = 4, 2000
_SLIP = 1e-6  # the likelihood of a guess that a card never makes


class Spot(NamedTuple):
    """A point in the guessing, and how well each place's cards fit its guess."""

    node: int
    made: tuple[int, ...]
    held: float
    likelihoods: Floats  # (players, cards)
    slipped: bool = False


class NPlayerGuesses:
    """A profile for the guesses from one spot on.

    Attributes:
        nash_conv: each place guesses once, so this is the sum of their mean EV losses. It is
            sampled, and is the upper end of a 95% interval.
    """

    def __init__(
        self, guess_round: GuessRound, spot: Spot | None, budget: Budget, seed: int
    ) -> None:
        self.guess_round, self._rng = guess_round, np.random.default_rng(seed)
        spot = spot or Spot(0, (), 0.0, np.ones_like(guess_round.counts))
        deals, chances = weighted_deals(guess_round, spot.likelihoods, _POOL, self._rng)
        held = float(chances @ guess_round.values[deals[:, : len(spot.made)]].sum(1))
        self.root = spot._replace(node=0, held=held)
        self._tree = _blank(guess_round, self.root, self._padded(spot.made))
        totals, players = np.cumsum(chances)[:-1], len(guess_round.means)

        def dealt(count: int) -> Ints:
            return deals[np.searchsorted(totals, self._rng.random(count))]

        room = self._tree.made.copy(), np.zeros((3, len(guess_round.values), guess_round.guesses))
        training = budget.part(0, 1 - _MEASURING_SHARE, budget.watcher)
        while not (self._tree.counts[1] and training.spent):
            learn(
                guess_round,
                self._tree,
                dealt(_BATCH),
                self._rng.random((_BATCH, players + 2)),
                *room,
            )
            budget.report("guesses")
        losses: list[float] = []
        while len(losses) < (_MIN_GAMES if budget.spent else _MAX_GAMES):
            losses.append(self._losses(dealt(1)[0]))
        self.nash_conv = float(np.mean(losses)) + margin_of(np.array(losses))

    @property
    def deals(self) -> int:
        return int(self._tree.counts[1])

    def visits(self, spot: Spot) -> int:
        return 0 if spot.node == OFF_TREE else int(self._tree.visits[spot.node])

    def mix(self, spot: Spot, card: int) -> Floats:
        chances, at = np.zeros(self.guess_round.guesses), (self._padded(spot.made), len(spot.made))
        mix_at(self.guess_round, self._tree, 1, spot.node, *at, card, spot.held, chances)
        return chances

    def after(self, spot: Spot, guess: int) -> Spot:
        place, likelihoods = len(spot.made), spot.likelihoods.copy()
        fits = np.array([self.mix(spot, card)[guess] for card in range(likelihoods.shape[1])])
        slipped = not fits @ self.guess_round.counts[place]
        likelihoods[place] = fits + _SLIP
        node, held = step(self.guess_round, self._tree, spot.node, place, guess, spot.held)
        return Spot(node, (*spot.made, guess), held, likelihoods, spot.slipped or slipped)

    def evaluate(self, spot: Spot, card: int, most: int) -> tuple[Floats, Ints, Floats]:
        """Return each guess's EV, and the deals and chances that it rests on."""
        place, likelihoods = len(spot.made), spot.likelihoods.copy()
        likelihoods[place] = np.arange(likelihoods.shape[1]) == card
        deals, chances = weighted_deals(self.guess_round, likelihoods, most, self._rng)
        at = spot.node, self._padded(spot.made), place, spot.held
        likely = chances > _SLIP**0.5 / len(chances)
        dealt = deals[likely], chances[likely], self._rng.random(deals[likely].shape)
        values = guess_values(self.guess_round, self._tree, *at, *dealt)
        return values / chances[likely].sum(), deals, chances

    def _losses(self, deal: Ints) -> float:
        spot, lost = self.root, 0.0
        for card in deal[len(spot.made) :].tolist():
            mix, (values, _, _) = self.mix(spot, card), self.evaluate(spot, card, _MEASURING_DEALS)
            free = [g for g in range(len(mix)) if all(abs(g - made) > 1 for made in spot.made)]
            lost += values[free].max() - mix @ values
            spot = self.after(spot, int(self._rng.choice(len(mix), p=mix)))
        return float(lost)

    def _padded(self, made: Sequence[int]) -> Ints:
        return np.array([*made, *[0] * (len(self.guess_round.means) - len(made))], dtype=np.int64)


def _blank(guess_round: GuessRound, root: Spot, made: Ints) -> GuessTree:
    cards, guesses, depth = len(guess_round.values), guess_round.guesses, len(root.made)
    whole = sum(guesses**level for level in range(len(made) - depth))
    nodes = min(whole, int(MAX_BYTES / (16 * (cards + 2) * guesses)))
    return GuessTree(
        depth=depth,
        made=made,
        held=root.held,
        children=np.zeros((nodes, guesses), dtype=np.int64),
        weights=np.zeros((2, nodes, cards, guesses)),
        visits=np.zeros(nodes, dtype=np.int64),
        reads=np.zeros((nodes, guesses, 2)),
        counts=np.array([1, 0]),
    )
