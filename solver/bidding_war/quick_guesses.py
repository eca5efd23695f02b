"""Solves the two guesses of a battle in about a millisecond, for any deck and stakes.

Learning what decks are worth takes many thousands of battles, for which an LP is too slow. This is
predictive CFR+ (Farina et al., 2021). The second guesser's infosets lie side by side in the lanes
of SIMD vectors. Axes are named as in `Guesses`.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.solver.bidding_war.guesses import Guesses, Guessing
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints, Singles
from bluffsolve.solver.runtime.kernels import kernel
from bluffsolve.solver.runtime.simd import SINGLES, if_positive, load, spread, store

_ITERATIONS = 120
_ZERO, _TINY = np.float32(0.0), np.float32(1e-20)


class QuickAnswer(NamedTuple):
    """Both seats' guesses, and the bounds on the first guesser's value that they certify."""

    guessing: Guessing
    low: float
    high: float

    @property
    def value(self) -> float:
        return (self.low + self.high) / 2


class QuickGuesses:
    """Battles under one set of rules.

    Attributes:
        results: (a, b, g, h). How the guesses end for the first guesser: a plain win or loss, an
            exact win or loss, or a war, as 0 to 4.
    """

    def __init__(self, rules: Rules) -> None:
        guesses = Guesses(rules).for_stakes(np.array([[0.0, 1.0], [2.0, 3.0], [4.0, 4.0]]))
        self.results, self._legal = guesses.payoffs(guesses.each_war(0)).astype(int), guesses.legal

    def solve(self, deals: Floats, stakes: Floats) -> QuickAnswer:
        """`stakes` has the first guesser's payoff by result, a and b."""
        cards, guesses = len(deals), len(self._legal)
        first, second = np.zeros((cards, guesses)), np.zeros((cards, guesses, guesses))
        level = float((deals * stakes.mean(0)).sum())  # is kept out of the sums of 32 bits
        payoffs, held = deals * (stakes - stakes.mean(0)), np.flatnonzero(deals.any(1))
        low, high = _solve(self.results, self._legal, payoffs, held, first, second)
        return QuickAnswer(Guessing(first, second), level + low, level + high)

    def chances(self, first: Floats, second: Floats) -> Floats:
        """Return the chance of each result, given a and b."""
        return np.asarray(_chances(self.results, first, second))


@kernel
def _chances(results: Ints, first: Floats, second: Floats) -> Floats:
    chances = np.zeros((5, len(first), len(first)))
    for a, b, g, h in np.ndindex(results.shape):
        chances[results[a, b, g, h], a, b] += first[a, g] * second[b, g, h]
    return chances


@kernel(error_model="numpy", fastmath={"contract", "reassoc"})
def _solve(
    results: Ints, legal: Flags, payoffs: Floats, held: Ints, first: Floats, second: Floats
) -> tuple[float, float]:
    """Fill in the average strategies for the cards that can be `held`. Return their bounds."""
    cards, guesses = len(held), len(legal)
    lanes = -(-cards * guesses // SINGLES) * SINGLES  # lane g * cards + b
    table = np.zeros((cards, guesses, lanes), np.float32)  # by a, h and lane
    allowed = np.ones((guesses, lanes), np.float32)
    for a in range(cards):
        for g in range(guesses):
            for b in range(cards):
                for h in range(guesses):
                    result = results[held[a], held[b], g, h]
                    table[a, h, g * cards + b] = payoffs[result, held[a], held[b]]
                    allowed[h, g * cards + b] = legal[g, h]

    regrets, opening = np.zeros((cards, guesses)), np.full((cards, guesses), 1 / guesses)
    values, openings = np.zeros((cards, guesses)), np.zeros((cards, guesses))
    reply = (allowed / allowed.sum(0)).ravel()
    reply_regrets, replies = np.zeros_like(reply), np.zeros_like(reply)
    losses, room = np.zeros_like(reply), np.zeros(cards * lanes, np.float32)
    for t in range(1, _ITERATIONS + 1):
        _value_replies(table.ravel(), opening, room, losses)
        _update_replies(lanes, t * t, allowed.ravel(), losses, reply_regrets, reply, replies)
        _value_openings(table.ravel(), reply, room, values)
        for a in range(cards):
            mean = total = 0.0
            for g in range(guesses):
                mean += opening[a, g] * values[a, g]
            for g in range(guesses):
                regrets[a, g] = max(regrets[a, g] + values[a, g] - mean, 0.0)
                opening[a, g] = max(regrets[a, g] + values[a, g] - mean, 0.0) + _TINY
                total += opening[a, g]
            for g in range(guesses):
                opening[a, g] /= total
                openings[a, g] += t * t * opening[a, g]

    weight, low, high = openings[0].sum(), 0.0, 0.0
    _value_replies(table.ravel(), openings / weight, room, losses)
    _value_openings(table.ravel(), replies / np.float32(weight), room, values)
    for card in range(cards):
        high += values[card].max()
        for g in range(guesses):
            first[held[card], g], least = openings[card, g] / weight, np.inf
            for h in range(guesses):
                second[held[card], g, h] = replies[h * lanes + g * cards + card] / weight
                if legal[g, h]:
                    least = min(least, losses[h * lanes + g * cards + card])
            low += least
    return low, high


@kernel(error_model="numpy")
def _value_replies(table: Singles, opening: Floats, room: Singles, losses: Singles) -> None:
    """Find what each reply loses to the first guesser's strategy, by h and lane."""
    cards, guesses = opening.shape
    lanes = len(room) // cards
    for a in range(cards):
        for g in range(guesses):
            for b in range(cards):
                room[np.uint64(a * lanes + g * cards + b)] = opening[a, g]
    for h in range(guesses):
        for lane in range(0, lanes, SINGLES):
            loss = spread(_ZERO)
            for a in range(cards):
                payoff = load(table, (a * guesses + h) * lanes + lane)
                loss = loss + load(room, a * lanes + lane) * payoff
            store(losses, h * lanes + lane, loss)


@kernel(error_model="numpy")
def _value_openings(table: Singles, reply: Singles, room: Singles, values: Floats) -> None:
    """Find what each first guess wins against the replies, by a and g."""
    cards, guesses = values.shape
    lanes = len(room) // cards
    for a in range(cards):
        for lane in range(0, lanes, SINGLES):
            value = spread(_ZERO)
            for h in range(guesses):
                payoff = load(table, (a * guesses + h) * lanes + lane)
                value = value + load(reply, h * lanes + lane) * payoff
            store(room, lane, value)
        for g in range(guesses):
            total = _ZERO
            for b in range(cards):
                total += room[np.uint64(g * cards + b)]
            values[a, g] = total


@kernel(error_model="numpy")
def _update_replies(
    lanes: int,
    weight: int,
    allowed: Singles,
    losses: Singles,
    regrets: Singles,
    reply: Singles,
    average: Singles,
) -> None:
    zero = spread(_ZERO)
    for lane in range(0, lanes, SINGLES):
        mean = total = zero
        for at in range(lane, len(reply), lanes):
            mean = mean + load(reply, at) * load(losses, at)
        for at in range(lane, len(reply), lanes):
            gain = mean - load(losses, at)
            regret = load(regrets, at) + gain
            regret = if_positive(regret, regret, zero)
            share = if_positive(regret + gain, regret + gain, zero) + spread(_TINY)
            store(regrets, at, regret)
            store(reply, at, share * load(allowed, at))
            total = total + load(reply, at)
        for at in range(lane, len(reply), lanes):
            share = load(reply, at) / total
            store(reply, at, share)
            store(average, at, load(average, at) + spread(np.float32(weight)) * share)
