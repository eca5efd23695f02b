"""Plays the tables that earlier releases trained. Saved files depend on all of this.

An infoset falls into three classes, or buckets, each finer than the last. A table has a row for
each: the number of visits, and then a weight for each option. The finest class with enough visits
decides, and a plain bidder stands in where none has.
"""

import numpy as np

from bluffsolve.games.auction.rules import MAX_CARDS
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.rules import claimable, is_face_up, lot_guess, lot_slot
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.simulator import Turns
from bluffsolve.solver.runtime.arrays import Floats, Ints, Singles
from bluffsolve.solver.runtime.kernels import bare_kernel, kernel
from bluffsolve.solver.runtime.simd import count_of, lowest_bit

VERSION = 1
ROW = 8
NO_MOVE = -(1 << 30)
BID_OPTIONS, MAX_OPTIONS = 7, MAX_CARDS
_RAISES = (1, 2, 3, 6)  # in units of a fifteenth of the starting money
_SHUT_OUT, _OPEN = 5, 6
_TOP_CLASS = np.searchsorted([1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 25], np.arange(26), "right")
_FEW_VISITS, _ENOUGH_VISITS = 10, 50
_PLAIN_PERCENT = 70
_HANDS = 1031
# Where each kind of class starts, in rows. An offer's class takes four rows.
_BIDS = np.cumsum([0, 14 * 5 * 6 * 2, 14 * 12 * 5 * 6 * 4 * 4, 14 * 12 * 5 * 6 * 4 * 4 * 12])
_OFFERS = _BIDS[3] + 4 * np.cumsum([0, MAX_CARDS, MAX_CARDS * 15, _HANDS * 15])
ROWS = int(_OFFERS[3])


@bare_kernel
def options(spec: Ints, state: Ints, moves: Ints) -> int:
    """Fill `moves` with each option's move, or NO_MOVE, and return the number of options."""
    seat = state[at.TURN]
    if not state[at.BIDDING]:
        for kind in range(spec[at.KINDS]):
            moves[kind] = NO_MOVE
        left = state[at.HAND + seat]
        while left:
            kind = spec[at.KIND + lowest_bit(left)]
            moves[kind], left = kind, left & left - 1
        return spec[at.KINDS]
    top, money, unit = state[at.TOP], state[at.MONEY + seat], spec[at.UNIT]
    shut_out = max(_richest_rival(spec, state, state[at.ACTIVE]), top + 1)  # nobody can top it
    if state[at.ACTIVE] == 1 << seat:
        shut_out = 1
    moves[0], moves[_OPEN] = 0, NO_MOVE
    moves[_SHUT_OUT] = shut_out if shut_out <= money else NO_MOVE
    for option in range(len(_RAISES)):
        bid = top + (_RAISES[option] * unit if option else 1)
        useful = bid < shut_out or (bid > shut_out and spec[at.OPENING])
        moves[1 + option] = bid if useful and bid <= money else NO_MOVE
    if spec[at.OPENING] and money <= top + 3 * unit:
        richest = -1
        for slot in range(state[at.ROUND] * spec[at.SOURCES]):
            card = state[at.SLOT + 2 * slot]
            if state[at.SLOT + 2 * slot + 1] == seat and spec[at.BACK_MEAN + card] > richest:
                richest, moves[_OPEN] = spec[at.BACK_MEAN + card], -1 - slot
    return BID_OPTIONS


@bare_kernel
def _richest_rival(spec: Ints, state: Ints, seats: int) -> int:
    richest = 0
    for other in range(spec[at.PLAYERS]):
        if other != state[at.TURN] and seats >> other & 1:
            richest = max(richest, state[at.MONEY + other])
    return richest


@bare_kernel
def _bucket(value: int, thresholds: tuple[int, ...]) -> int:
    """Count the thresholds that a value exceeds."""
    count = 0
    for threshold in thresholds:
        count += value > threshold
    return count


@bare_kernel
def classes(spec: Ints, state: Ints) -> tuple[int, int, int]:
    """Return where the acting seat's three rows start. They depend on nothing hidden from it."""
    seat, seats, unit = state[at.TURN], spec[at.PLAYERS], spec[at.UNIT]
    money, rounds_after = state[at.MONEY + seat], spec[at.ROUNDS] - 1 - state[at.ROUND]
    if not state[at.BIDDING]:
        lead = money - _richest_rival(spec, state, np.int64(-1))
        seated = 3 * ((seat - state[at.START]) % seats) + _bucket(lead, (-6 * unit - 1, -1))
        return (
            ROW * (_OFFERS[0] + 4 * rounds_after),
            ROW * (_OFFERS[1] + 4 * (15 * rounds_after + seated)),
            ROW * (_OFFERS[2] + 4 * (15 * (state[at.HAND + seat] % _HANDS) + seated)),
        )
    top, lot = state[at.TOP], lot_guess(spec, state, seat)
    if spec[at.IS_FELIX]:  # whether a pass pays, and what the seat alone knows of the row
        own = spec[at.VALUE + state[lot_slot(spec, state, seat)]]
        terms = 3 if state[at.REWARDED] else 0
        if not is_face_up(spec, state, seat):
            terms += 2 if own * state[at.UNSEEN_COUNT + seat] > state[at.UNSEEN_SUM + seat] else 1
    else:  # whether the seat's pile is lost already, and what a pass would claim
        pile = claimable(spec, state)
        terms = 3 if state[at.CLAIMANT + seat] >= 0 else 0
        if pile >= 0 and pile != seat:
            terms += 2 if state[at.PILE + pile] == top else 1
    table = 6 * (count_of(state[at.ACTIVE]) - 1) + terms

    step, room = spec[at.LOT_STEP], money - top
    surplus = min(max(int((lot - at.FINE * top) / step + 5), 0), 13)
    middle = min(max(int((lot - spec[at.LOT_LOW]) / step), 0), 13)
    middle = 30 * (12 * middle + _TOP_CLASS[min(int(top / unit + 0.99), 25)]) + table
    middle = 4 * middle + _bucket(room, (0, 3 * unit, 9 * unit))
    middle = 4 * middle + _bucket(rounds_after, (0, 2, 5))

    rival, lead = _richest_rival(spec, state, state[at.ACTIVE]), 1 << 30
    for other in range(seats):
        if other != seat:
            ahead = at.FINE * (money - state[at.MONEY + other])
            lead = min(lead, ahead + state[at.GUESS + seat] - state[at.GUESS + other])
    fine = 4 * middle + _bucket(rival, (top + 3 * unit, money - 4 * unit, money))
    fine = 3 * fine + _bucket(lead, (-5 * step, 0))
    coarse = 2 * (30 * surplus + table) + min(rounds_after, 1)
    return ROW * coarse, ROW * (_BIDS[1] + middle), ROW * (_BIDS[2] + fine)


@bare_kernel
def strategy(spec: Ints, table: Floats, state: Ints, moves: Ints, chances: Floats) -> int:
    """Fill `moves` and `chances` for the acting seat, in proportion to positive weights."""
    count, (coarse, middle, fine) = options(spec, state, moves), classes(spec, state)
    if table[coarse] < _FEW_VISITS:
        _bid_plainly(spec, state, moves, count, chances)
        return count
    row = coarse if table[middle] < _ENOUGH_VISITS else middle
    row = fine if row == middle and table[fine] >= _ENOUGH_VISITS else row
    total = 0.0
    for option in range(count):
        weight = max(table[row + 1 + option], 0.0) + 1e-30
        chances[option] = weight if moves[option] != NO_MOVE else 0.0
        total += chances[option]
    for option in range(count):
        chances[option] /= total
    return count


@bare_kernel
def _bid_plainly(spec: Ints, state: Ints, moves: Ints, count: int, chances: Floats) -> None:
    """Offer any card, and make the minimum raise up to a share of the lot's worth."""
    seat, choice, held = state[at.TURN], 0, 0
    if state[at.BIDDING]:
        limit = _PLAIN_PERCENT * lot_guess(spec, state, seat)
        if 100 * at.FINE * (state[at.TOP] + 1) <= limit:
            for option in (_OPEN, _SHUT_OUT, 1):
                choice = option if moves[option] != NO_MOVE else choice
    for option in range(count):
        chances[option] = option == choice if state[at.BIDDING] else moves[option] != NO_MOVE
        held += int(chances[option])
    for option in range(count):
        chances[option] /= held


def play_table(simulator: AuctionSimulator, table: Floats, turns: Turns) -> Singles:
    """Act by a table, in a simulator that has an option for every legal move."""
    moves = np.where(turns.prior > 0, simulator.moves(turns.states), NO_MOVE)
    return _as_options(simulator.spec, table, turns.states, moves)


@kernel(error_model="numpy")
def _as_options(spec: Ints, table: Floats, states: Ints, by_option: Ints) -> Singles:
    mix = np.zeros(by_option.shape, np.float32)
    moves, chances = np.zeros(MAX_OPTIONS, np.int64), np.zeros(MAX_OPTIONS)
    for row in range(len(states)):
        for place in range(strategy(spec, table, states[row], moves, chances)):
            for option in range(by_option.shape[1] if chances[place] else 0):
                if by_option[row, option] == moves[place]:
                    mix[row, option] += chances[place]
                    break
    return mix
