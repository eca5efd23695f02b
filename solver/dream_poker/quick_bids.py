"""Solves the bids on every turned card at once, with one SIMD lane for each card.

Which bid wins does not depend on the turned card, so all lanes take the same steps. The method is
predictive regret matching+ (Farina, Kroer and Sandholm, 2021). With three seats or more it need
not reach an equilibrium, so its play is measured by an exploiter.
"""

import numpy as np

from bluffsolve.solver.dream_poker.features import HAND
from bluffsolve.solver.runtime.arrays import Flags, Singles
from bluffsolve.solver.runtime.kernels import bare_kernel, inner_kernel
from bluffsolve.solver.runtime.simd import SINGLES, aligned_zeros, if_positive, load, spread, store

LANES = SINGLES
_STEPS, _EVEN = 40, np.float32(1e-5)  # regrets well below `_EVEN` leave a seat's bids even


def solve_bids(beats: Flags, gains: Singles) -> tuple[Singles, Singles]:
    """Return each bid's probability, and its chance of being made and winning: (bids, LANES).

    Args:
        beats: (bids, bids), with the bids numbered through all seats.
        gains: (bids, seats, LANES). What each seat gains over a wash if that bid wins.
    """
    bids, seats = gains.shape[:2]
    mixes, regrets, mean, values = aligned_zeros(4 * bids * LANES, np.float32).reshape(4, -1)
    under = aligned_zeros(bids * seats * LANES, np.float32)
    _iterate(beats, gains.ravel(), mixes, regrets, mean, values, under)
    mean = mean.reshape(bids, LANES)
    return mean, mean * under.reshape(bids, seats, LANES).prod(1)


@bare_kernel
def _iterate(
    beats: Flags,
    gains: Singles,
    mixes: Singles,
    regrets: Singles,
    mean: Singles,
    values: Singles,
    under: Singles,
) -> None:
    """`under` is, by bid and seat, the chance that the bid beats that seat's. Its own is 1."""
    seats, zero = len(beats) // HAND, spread(np.float32(0))
    mixes[:] = 1 / HAND
    for seat in range(seats):
        _update_under(beats, mixes, seat, under)
    for step in range(_STEPS):
        rate = spread(np.float32(3 / (step + 3)))  # weighs a step by its square
        for seat in range(seats):
            places = range(seat * HAND * LANES, (seat + 1) * HAND * LANES, LANES)
            _value_bids(beats, gains, mixes, under, seat, values)
            expected = total = zero
            for at in places:
                expected = expected + load(mixes, at) * load(values, at)
            for at in places:
                gain = load(values, at) - expected
                regret = load(regrets, at) + gain
                regret = if_positive(regret, regret, zero)
                weight = if_positive(regret + gain, regret + gain, zero) + spread(_EVEN)
                store(regrets, at, regret)
                store(mixes, at, weight)
                total = total + weight
            scale = spread(np.float32(1)) / total
            for at in places:
                store(mixes, at, load(mixes, at) * scale)
                store(mean, at, load(mean, at) + rate * (load(mixes, at) - load(mean, at)))
            _update_under(beats, mixes, seat, under)
    for seat in range(seats):
        _update_under(beats, mean, seat, under)


@inner_kernel
def _update_under(beats: Flags, mixes: Singles, seat: int, under: Singles) -> None:
    seats = len(beats) // HAND
    for bid in range(len(beats)):
        chance = spread(np.float32(bid // HAND == seat))
        for own in range(seat * HAND, (seat + 1) * HAND):
            if beats[bid, own] and bid // HAND != seat:
                chance = chance + load(mixes, own * LANES)
        store(under, (bid * seats + seat) * LANES, chance)


@inner_kernel
def _value_bids(
    beats: Flags, gains: Singles, mixes: Singles, under: Singles, seat: int, values: Singles
) -> None:
    seats, first = len(beats) // HAND, seat * HAND
    values[first * LANES : (first + HAND) * LANES] = 0.0
    for bid in range(len(beats)):
        is_own, part = bid // HAND == seat, load(gains, (bid * seats + seat) * LANES)
        for other in range(seats):
            if other != seat:
                part = part * load(under, (bid * seats + other) * LANES)
        if not is_own:
            part = part * load(mixes, bid * LANES)
        for own in range(first, first + HAND):
            if own == bid if is_own else beats[bid, own]:
                store(values, own * LANES, load(values, own * LANES) + part)
