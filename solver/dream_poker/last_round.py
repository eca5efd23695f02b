"""The last round between two players, for every turned card at once.

Each payoff is then -1, 0 or 1, so a matrix entry is two sets of turned cards: those with which
seat 0 wins, and those with which it does not lose. Saddle points are found on these sets. The
cards that are left fall into a few classes, each with one matrix.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.dream_poker.tables import (
    ALL_CARDS,
    Tables,
    cards_above,
    rank_of,
    row_of,
)
from bluffsolve.solver.normal_form.zero_sum import Workspace, solve_matrix
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel, kernel
from bluffsolve.solver.runtime.simd import aligned_zeros, count_of, lowest_bit

MIX = 0x2545F4914F6CDD1D  # an odd multiplier that spreads a key's bits
WASH = 10  # outcomes 0 to 4 are seat 0's winning bids, and 5 to 9 are seat 1's
_MATRIX_BITS = 14
# A record: both hands, who leads and the number of mixed classes, the cards that win, those that
# lose, and then a set and a value for each class. One with too many classes is not kept.
_HEAD, _RECORD = 5, 16
_SPARE = _HEAD + 2 * 52


class Notes(NamedTuple):
    """What one thread remembers of last rounds. None of it depends on the deck."""

    records: Ints  # by a hash of the two hands, and then a spare one
    record_values: Floats  # the same memory
    matrices: Ints  # by a hash of a matrix: its entries, two bits each
    matrix_values: Floats
    sets: Ints  # (3, 25): by outcome, where seat 0 wins and where it does not lose; the outcomes


def make_notes(bits: int) -> Notes:
    """Make room for 2^bits records, of 128 bytes each."""
    records = aligned_zeros((_RECORD << bits) + _SPARE, np.int64)
    matrices = np.zeros(1 << _MATRIX_BITS, dtype=np.int64)
    sets = np.zeros((3, 25), dtype=np.int64)
    return Notes(records, records.view(np.float64), matrices, np.zeros(len(matrices)), sets)


@bare_kernel(forceinline=True)
def last_round(
    tables: Tables,
    notes: Notes,
    workspace: Workspace,
    first: int,
    second: int,
    deck: int,
    veto: int,
) -> float:
    """Return seat 0's value. `veto` is 1 if only it holds a veto, -1 if only seat 1 does, or 0."""
    records, values, spare = notes.records, notes.record_values, len(notes.records) - _SPARE
    mixed = first * MIX + second
    at = ((mixed ^ mixed >> 29) * MIX >> 32) * _RECORD & spare - 1
    if records[at] != first or records[at + 1] != second:
        length = _record(tables, notes, workspace, first, second, spare)
        if length <= _RECORD:
            for place in range(length):
                records[at + place] = records[spare + place]
        else:
            at = spare
    lead, end = (records[at + 2] & 3) - 1, at + (records[at + 2] >> 2)
    cards = count_of(deck)
    wins, losses = count_of(records[at + 3] & deck), count_of(records[at + 4] & deck)
    total = float(wins - losses)
    for place in range(at + _HEAD, end, 2):
        total += count_of(records[place] & deck) * values[place + 1]
    if veto == 0:
        return total / cards
    best, ties = 0.0, cards - wins - losses
    for place in range(at + _HEAD, end, 2):
        count = count_of(records[place] & deck)
        best, ties = best + count * _kept(values[place + 1], total, cards, lead, veto), ties - count
    for count, value in ((wins, 1.0), (losses, -1.0), (ties, 0.0)):
        best += count * _kept(value, total, cards, lead, veto)
    return best / cards


@bare_kernel
def _kept(value: float, total: float, cards: int, lead: int, veto: int) -> float:
    """Return the value of a turned card, if one seat may bid on it, replace it or bury it."""
    return veto * max(veto * value, veto * (total - value) / (cards - 1), veto * lead)


@kernel(_nrt=False)
def _record(
    tables: Tables, notes: Notes, workspace: Workspace, first: int, second: int, at: int
) -> int:
    """Write a record, and return its length."""
    draws, sets, records, values = tables.draws, notes.sets, notes.records, notes.record_values
    size, own, rival = count_of(first), rank_of(draws, first), rank_of(draws, second)
    sets[0, WASH], sets[1, WASH] = -int(own > rival), -int(own >= rival)
    rows, columns = first, second
    for bid in range(size):
        row, column = row_of(first ^ rows & -rows), row_of(second ^ columns & -columns)
        sets[0, bid] = cards_above(draws, row, rival)
        sets[1, bid] = cards_above(draws, row, rival - 1)
        sets[0, 5 + bid] = ~cards_above(draws, column, own - 1)
        sets[1, 5 + bid] = ~cards_above(draws, column, own)
        rows, columns = rows & rows - 1, columns & columns - 1

    sure_win = sure_tie = 0  # what seat 0 can force with one bid
    may_win = may_tie = -1  # what seat 1 cannot prevent with one
    rows = first
    for bid in range(size):
        columns, win, tie = second, -1, -1
        for other in range(size):
            result = tables.chart[lowest_bit(rows), lowest_bit(columns)]
            outcome = bid if result > 0 else 5 + other if result < 0 else WASH
            sets[2, 5 * bid + other] = outcome
            win, tie = win & sets[0, outcome], tie & sets[1, outcome]
            columns &= columns - 1
        sure_win, sure_tie, rows = sure_win | win, sure_tie | tie, rows & rows - 1
    for other in range(size):
        win = tie = 0
        for bid in range(size):
            outcome = sets[2, 5 * bid + other]
            win, tie = win | sets[0, outcome], tie | sets[1, outcome]
        may_win, may_tie = may_win & win, may_tie & tie

    records[at + 3], records[at + 4], place = sure_win, ~may_tie, at + _HEAD
    mixed = (sure_win ^ may_win | sure_tie ^ may_tie) & ALL_CARDS & ~(first | second)
    while mixed:
        card, alike, key = lowest_bit(mixed), mixed, 1
        for bid in range(size):
            for other in range(size):
                outcome = sets[2, 5 * bid + other]
                win, tie = sets[0, outcome] >> card & 1, sets[1, outcome] >> card & 1
                alike &= (sets[0, outcome] ^ win - 1) & (sets[1, outcome] ^ tie - 1)
                key = 4 * key + win + tie
        slot = key * MIX >> 64 - _MATRIX_BITS & (1 << _MATRIX_BITS) - 1
        if notes.matrices[slot] != key:
            for entry in range(size * size):
                shift = 2 * (size * size - 1 - entry)
                workspace.payoffs[entry // size, entry % size] = (key >> shift & 3) - 1
            notes.matrices[slot], notes.matrix_values[slot] = key, solve_matrix(workspace)
        records[place], values[place + 1] = alike, notes.matrix_values[slot]
        place, mixed = place + 2, mixed ^ alike
    records[at], records[at + 1] = first, second
    records[at + 2] = 4 * (place - at) + int(own > rival) + int(own >= rival)
    return place - at
