"""The guesses of one battle, among any number of players, as numbers. A war is a fixed chance.

Players go by their place in the guessing order. Cards and guesses count from the lowest.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bluffsolve.games.bidding_war.state import Battle
from bluffsolve.solver.runtime.arrays import Floats, Ints

_SIGNAL = 0.5  # the share of a card's variance that a guess leaves, for the plain guesser


class GuessRound(NamedTuple):
    """What each place in the guessing order draws from, and what each result pays."""

    values: Ints  # (cards,)
    counts: Floats  # (players, cards). What each place draws from.
    shared: Ints  # (players,). Places with the same number draw from the same cards.
    pay: Floats  # (closest, equally close or the same again, exact, players)
    means: Floats  # (players,). Of a place's card.
    to_come: Floats  # (players + 1,). The sum of these from a place on.
    below: Floats  # (players, half steps). The plain guesser's chance of a sum under a point.
    guesses: int


def make_guess_round(start: Battle, opener_wins: float) -> GuessRound:
    """A payoff is what the battle adds to a lead in cards, or in a one-battle game its own."""
    from scipy.special import ndtr

    rules, table, players = start.rules, start.table, start.rules.players
    seats, values = [*map(start.seat_at, range(players))], np.array(list(rules.counts))
    own = [rules.draws != "deck" or not table.dealt[seat] for seat in seats]
    pools = [
        rules.counts
        if rules.draws != "deck"
        else Counter(table.under[seat][0] if alone else table.unseen)
        for seat, alone in zip(seats, own, strict=True)
    ]
    counts = np.array([[pool[value] for value in rules.counts] for pool in pools], dtype=float)
    values, shares = values - values[0], counts / counts.sum(1, keepdims=True)
    means = shares @ values
    variances = shares @ values**2 - means**2
    doubts = [_SIGNAL * variances[:at].sum() + variances[at + 1 :].sum() for at in range(players)]
    steps = np.arange(-2 * len(rules.guesses), 2 * len(rules.guesses) + 1) / 2
    return GuessRound(
        values=values,
        counts=counts,
        shared=np.where(own, np.arange(players), -1),
        pay=_payoffs(start, seats, opener_wins),
        means=means,
        to_come=np.cumsum([0, *means[::-1]])[::-1].copy(),
        below=ndtr(steps / np.sqrt(np.array(doubts) + 0.1)[:, None]),
        guesses=len(rules.guesses),
    )


def _payoffs(start: Battle, seats: Sequence[int], opener_wins: float) -> Floats:
    rules, players = start.rules, len(seats)
    rules = rules if rules.battles == 1 else replace(rules, payoff="cards")
    spare = np.array([start.table.face_down(seat) - 1 for seat in seats])

    def taking(winner: int, given: Ints) -> Floats:
        scores = -1 - given
        scores[winner] -= scores.sum()
        return np.array(rules.payoffs(scores.tolist()))

    pay, places = np.zeros((players, players, 2, players)), np.arange(players)
    for first in range(players):
        pay[first, first] = taking(first, np.zeros_like(spare)), taking(first, np.minimum(spare, 1))
        for second in range(first + 1, players):
            staked = np.where(np.isin(places, (first, second)), 2, 0)
            won, lost = taking(first, staked), taking(second, staked)
            pay[first, second] = opener_wins * won + (1 - opener_wins) * lost
            for short, rival in ((second, first), (first, second)):
                if rules.continuous and spare[short] < 2:
                    pay[first, second] = taking(rival, np.where(places == short, spare, 0))
    return pay


def weighted_deals(
    guess_round: GuessRound, likelihoods: Floats, max_deals: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """List the deals with their chances: all of them, or an even sample if there are too many.

    Args:
        likelihoods: (players, cards). How well each card of a place fits what is known of it.
    """
    deals, weights = np.zeros((1, len(guess_round.counts)), dtype=np.int64), np.ones(1)
    cards, done = np.arange(len(guess_round.values)), list[int]()
    for place in np.argsort((likelihoods > 0).sum(1), kind="stable").tolist():
        left = np.tile(guess_round.counts[place], (len(deals), 1))
        for other in done:
            if guess_round.shared[other] == guess_round.shared[place]:
                left -= deals[:, [other]] == cards
        grown = (weights[:, None] * left / left.sum(1, keepdims=True) * likelihoods[place]).ravel()
        kept = np.flatnonzero(grown)
        weights = grown[kept] / grown.sum()
        if len(kept) > max_deals:
            order = rng.permutation(len(kept))
            points = (np.arange(max_deals) + rng.random()) / max_deals
            picks = np.searchsorted(np.cumsum(weights[order])[:-1], points)
            picks, times = np.unique(order[picks], return_counts=True)
            kept, weights = kept[picks], times / max_deals
        deals = deals[kept // len(cards)]
        deals[:, place] = kept % len(cards)
        done.append(place)
    return deals, weights
