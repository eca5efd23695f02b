"""The value function: a seat's total at the start of a round, and a fitted gain still to come.

Rollouts in training stop at the end of the round, where this linear value function scores the
remaining money and cards. It is fitted to self-play by least squares.
"""

import numpy as np

from bluffsolve.games.auction.rules import MAX_CARDS
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.rules import payoff, total_of
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel
from bluffsolve.solver.runtime.simd import lowest_bit

_PLAIN = 5  # features that are not a card
MAX_FEATURES = _PLAIN + MAX_CARDS + 2
_TIE_BREAK = 0.01  # keeps play sensible in a game that is as good as decided


def blank_moments(spec: Ints) -> Floats:
    """Return, by round, room for sums of products of the features, the gain and a constant 1."""
    size = _PLAIN + spec[at.KINDS] + 2
    return np.zeros((spec[at.ROUNDS], size, size))


def fit(moments: Floats) -> Floats:
    """Return by round each feature's weight, and then the noise in the totals from there on."""
    squares, crossed, count = moments[:, :-2, :-2], moments[:, :-2, -2], moments[:, -1, -1] + 1
    ridge = (1 + 1e-4 * count)[:, None, None] * np.eye(squares.shape[1])
    weights = np.linalg.solve(squares + ridge, crossed[..., None])[..., 0]
    variance = np.maximum(moments[:, -2, -2] - (weights * crossed).sum(1), 0.0) / count
    return np.column_stack([weights, np.sqrt(np.cumsum(variance[::-1])[::-1] + 0.1)])


@bare_kernel
def describe(spec: Ints, state: Ints, features: Floats) -> int:
    """Fill each seat's row of `features`, less the mean of all seats'. Return their number."""
    seats, count, scale = spec[at.PLAYERS], _PLAIN + spec[at.KINDS], 1 / (spec[at.FIRST_MONEY] + 1)
    for seat in range(seats):
        money, rival, row = state[at.MONEY + seat], 0, features[seat]
        for other in range(seats):
            if other != seat:
                rival = max(rival, state[at.MONEY + other])
        lead, cellar = (money - rival) / (4 * spec[at.UNIT]), state[at.GUESS + seat] / at.FINE
        row[0], row[1], row[2] = money * scale, np.sqrt(money * scale), lead / (1 + abs(lead))
        row[3] = np.sqrt((money + cellar) * scale) if spec[at.OPENING] else 0.0
        row[4] = seat == state[at.START]
        for place in range(_PLAIN, count):
            row[place] = 0.0
        left = state[at.HAND + seat]
        while left:
            row[_PLAIN + spec[at.KIND + lowest_bit(left)]] += 1.0
            left &= left - 1
    for place in range(count):
        mean = 0.0
        for seat in range(seats):
            mean += features[seat, place]
        for seat in range(seats):
            features[seat, place] -= mean / seats
    return count


@bare_kernel
def expected_totals(
    spec: Ints, model: Floats, state: Ints, features: Floats, totals: Floats
) -> None:
    count = describe(spec, state, features) if state[at.ROUND] < spec[at.ROUNDS] else 0
    for seat in range(spec[at.PLAYERS]):
        total = float(total_of(state, seat))
        for place in range(count):
            total += model[state[at.ROUND], place] * features[seat, place]
        totals[seat] = total


@bare_kernel
def value_function(
    spec: Ints, model: Floats, state: Ints, seat: int, features: Floats, totals: Floats
) -> float:
    """Return a seat's expected payoff at the start of a round, or its payoff at the end."""
    expected_totals(spec, model, state, features, totals)
    seats, margin, weight = spec[at.PLAYERS], 0.0, 0.0
    for other in range(seats):
        margin += (totals[seat] - totals[other]) / (seats - 1)
    if not spec[at.FOR_THE_WIN]:
        return margin
    margin *= _TIE_BREAK / model[0, model.shape[1] - 1]
    if state[at.ROUND] == spec[at.ROUNDS]:
        return payoff(spec, state, seat) + margin
    noise = model[state[at.ROUND], model.shape[1] - 1]
    for other in range(seats):
        weight += np.exp(min((totals[other] - totals[seat]) / noise, 30.0))
    return (seats / weight - 1) / (seats - 1) + margin
