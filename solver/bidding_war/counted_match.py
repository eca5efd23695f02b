"""Measures a match from a deck, with the learned values as control variates.

This is AIVAT (Burch et al., 2018). A match's payoff is the learned value of its start, plus what
each battle adds to the learned value. That addition is averaged exactly over the battle's cards and
moves. So only the order of the deck is sampled, and all ways through one order are followed.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from bluffsolve.games.bidding_war.standing import WAR, Standing, after, opening
from bluffsolve.solver.bidding_war.counted_war import sampled_gaps
from bluffsolve.solver.bidding_war.deck_values import (
    DeckValues,
    by_result,
    deals_of,
    deck_without,
)
from bluffsolve.solver.bidding_war.guesses import Guessing
from bluffsolve.solver.bidding_war.match import stakes_of
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import gather, margin_of, stacked
from bluffsolve.solver.runtime.workers import working

_MIN_ORDERS, _USUAL_ORDERS, _MAX_ORDERS = 4, 64, 2000
_LIKELY = 0.3  # a standing with less of a chance than this is followed only now and then


class Measured(NamedTuple):
    """What seat 0 wins in a match, without the stake."""

    value: float
    margin: float  # of sampling, at 95%
    orders: int  # of the deck, that were sampled
    doubt: float  # how far the value moves if the wars are worth what they may at most
    gain: tuple[float, float] | None = None  # of a seat, by best responses in wars; its margin


def measure_match(
    values: DeckValues, budget: Budget, seed: int, counts: Sequence[bool] = (True, True)
) -> Measured:
    """Sample until the margin is within the budget's `tol`. An iteration is one order of the deck.

    Then, as the budget allows, solve some wars as advice does, and exploit them.

    Args:
        counts: by seat, whether it counts cards. If not, it plays as with independent draws.
    """
    blind = cache(partial(_without_counting, values))

    def draw(number: int) -> Floats:
        value, *wars[number] = _play(values, counts, blind, np.random.default_rng([seed, number]))
        return np.array([value])

    wars, halt = dict[int, list[float]](), np.zeros(1, dtype=np.bool_)
    with working(budget, "playing matches") as workers:
        found = dict(enumerate(workers.map(draw, range(_MIN_ORDERS))))
        gather(draw, found, workers, budget.part(-1.0, 0.3), halt, limit=_USUAL_ORDERS)
        if margin_of(stacked(found)) > budget.tol:
            gather(draw, found, workers, budget.part(budget.tol, 0.5), halt, limit=_MAX_ORDERS)
    (at_stake, doubt), samples = np.mean([wars[number] for number in found], 0), stacked(found)
    measured = Measured(float(samples.mean()), margin_of(samples), len(found), float(doubt))
    gains = at_stake * sampled_gaps(values.rules, budget, seed) / 2 if all(counts) else np.zeros(0)
    if len(gains) < 2:
        return measured
    return measured._replace(gain=(float(gains.mean()), margin_of(gains)))


def _without_counting(values: DeckValues, now: Standing) -> Guessing:
    rules, deck = values.rules, deck_without(values.rules, ())
    deals, ones = np.outer(deck, deck) / deck.sum() ** 2, np.ones((len(deck), len(deck)))
    stakes = stakes_of(rules, values.answer.bounds, now).mean(0)[:, :, None, None] * ones
    return values.battles.solve(deals, by_result(stakes, values.answer.war.mean() * ones)).guessing


def _play(
    values: DeckValues,
    counts: Sequence[bool],
    blind: Callable[[Standing], Guessing],
    rng: np.random.Generator,
) -> tuple[float, float, float]:
    """For one order of the deck, return seat 0's payoff, the stakes of its wars, and the doubt."""
    rules, full = values.rules, deck_without(values.rules, ())
    order: Ints = rng.permutation(np.repeat(np.arange(len(full)), full))
    waiting = defaultdict[Standing, Floats](lambda: np.zeros(2))  # chances, by who guesses first
    waiting[opening(rules)][0] = 1.0
    total, in_wars, doubts = values.value(opening(rules), full), 0.0, np.zeros(len(order))
    while waiting:
        reach = waiting.pop(now := max(waiting))
        if rng.random() >= (followed := min(reach.sum() / _LIKELY, 1.0)):
            continue
        unseen = order[2 * ((rules.stack or 0) - now.left) :]
        deck, (a, b) = np.bincount(unseen, minlength=len(full)), unseen[:2]
        stakes, deals, (wars, miss) = (
            values.stakes(now, deck),
            deals_of(deck),
            values.war(now, deck),
        )
        counted = values.solve(now, deck, stakes).guessing
        for seat, chance in enumerate((reach / followed).tolist()):
            first, second = (counted if counts[at] else blind(now) for at in (seat, 1 - seat))
            results = values.battles.chances(first.first, second.second)
            added = (deals * results * by_result(stakes, wars)).sum() - values.value(now, deck)
            total += (1 - 2 * seat) * chance * added
            at_stake = chance * (deals * results[-1] * np.ptp(stakes[WAR], axis=0)).sum() / 2
            in_wars += at_stake
            doubts[now.left] += (1 - 2 * seat) * at_stake * miss
            *decided, tie = results[:, a, b].tolist()
            ends = [*decided, tie * (1 + wars[a, b]) / 2, tie * (1 - wars[a, b]) / 2]
            for (outcome, lost), end in zip(np.ndindex(3, 2), ends, strict=True):
                if not (later := after(rules, now, outcome, not lost)).is_over:
                    waiting[values.alike(later)][1 - seat] += chance * end
    return total, in_wars, np.abs(doubts).sum()
