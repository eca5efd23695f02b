"""Backward induction for two players. A value is seat 0's expected payoff."""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.dream_poker.last_round import MIX, WASH, Notes, last_round
from bluffsolve.solver.dream_poker.tables import Tables, rank_of
from bluffsolve.solver.normal_form.zero_sum import Workspace, matrix_value
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel, kernel
from bluffsolve.solver.runtime.simd import count_of, lowest_bit

ANY_CARD = -1
OUTCOMES = WASH + 1
ENTRY = 4  # a memo entry: three words of key, each XORed with the fourth, the value


class Shared(NamedTuple):
    """What all threads share.

    The memo needs no lock: an entry that two threads write at once matches neither key (Hyatt and
    Mann, 2002, "A lockless transposition-table implementation for parallel search").

    Before the last round, only the first card left in each group is turned, and it stands for its
    whole group. With one card a group, and `forget` false, the induction is exact.
    """

    memo: Ints  # its length is a power of two
    groups: Ints  # (groups, 1 + the largest): a group as a set, then its cards in order
    forget: bool  # whether a vetoed card goes back into the deck
    halt: Flags  # (1,): once it is set, values mean nothing, and none is stored


class Stack(NamedTuple):
    """One thread's room for the bids at each depth of the search."""

    worth: Floats  # by outcome
    ways: Ints  # by outcome, the card that is given up, or -1 if no bids lead to it; then by bids


def make_stack(depth: int) -> Stack:
    return Stack(np.zeros((depth + 1, OUTCOMES)), np.zeros((depth + 1, OUTCOMES + 25), np.int64))


@kernel(_nrt=False)
def _lay_out(tables: Tables, first: int, second: int, ways: Ints) -> None:
    for outcome in range(OUTCOMES):
        ways[outcome] = -1
    size, rows = count_of(first), first
    for bid in range(size):
        columns = second
        for other in range(size):
            result = tables.chart[lowest_bit(rows), lowest_bit(columns)]
            outcome = bid if result > 0 else 5 + other if result < 0 else WASH
            ways[outcome] = rows & -rows if result > 0 else columns & -columns
            ways[OUTCOMES + 5 * bid + other] = outcome
            columns &= columns - 1
        rows &= rows - 1


@bare_kernel(forceinline=True)
def value_at_once(
    tables: Tables,
    notes: Notes,
    workspace: Workspace,
    first: int,
    second: int,
    deck: int,
    rounds: int,
    vetoes: int,
    rival_vetoes: int,
) -> float:
    """Return the value if it needs no search, or else NaN."""
    if max(vetoes, rival_vetoes) >= rounds:  # one seat can bury every card that is left
        lead = rank_of(tables.draws, first) - rank_of(tables.draws, second)
        if (lead >= 0 and vetoes >= rounds) and (lead > 0 or rival_vetoes >= rounds):
            return 1.0 if lead > 0 else 0.0
        if lead < 0 and rival_vetoes >= rounds:
            return -1.0
    if rounds == 1 and vetoes + rival_vetoes <= 1:
        return last_round(tables, notes, workspace, first, second, deck, vetoes - rival_vetoes)
    return np.nan


@bare_kernel
def position_value(
    tables: Tables,
    shared: Shared,
    notes: Notes,
    workspace: Workspace,
    stack: Stack,
    first: int,
    second: int,
    deck: int,
    rounds: int,
    vetoes: int,
    rival_vetoes: int,
    only: int,
) -> float:
    """Return a position's value, or, unless `only` is `ANY_CARD`, the part that one group adds."""
    value = value_at_once(
        tables, notes, workspace, first, second, deck, rounds, vetoes, rival_vetoes
    )
    if not np.isnan(value):
        return value if only <= 0 else 0.0
    memo, groups = shared.memo, shared.groups
    key = (first | rounds << 52, second | vetoes << 52 | rival_vetoes << 58, deck)
    mixed = ((key[0] * MIX + key[1]) * MIX + key[2]) * MIX
    at = ((mixed ^ mixed >> 32) * MIX >> 24) * ENTRY & len(memo) - 1
    if only == ANY_CARD:
        bits = memo[at + 3]
        if (memo[at] ^ bits, memo[at + 1] ^ bits, memo[at + 2] ^ bits) == key:
            return float(np.int64(bits).view(np.float64))

    depth, size, total = rounds + vetoes + rival_vetoes, count_of(first), 0.0
    worth, ways = stack.worth[depth], stack.ways[depth]
    _lay_out(tables, first, second, ways)
    for group in range(len(groups)) if only == ANY_CARD else range(only, only + 1):
        if not groups[group, 0] & deck:
            continue
        place = 1
        while not deck >> groups[group, place] & 1:
            place += 1
        turned = 1 << groups[group, place]

        floor, ceiling = -1.0, 1.0  # what each seat's veto secures
        for veto in range(4):
            seat, bury = veto >> 1, veto & 1
            if (rival_vetoes if seat else vetoes) > 0:
                left = deck if shared.forget else deck ^ turned
                value = position_value(
                    tables, shared, notes, workspace, stack, first, second, left,
                    rounds - bury, vetoes - 1 + seat, rival_vetoes - seat, np.int64(ANY_CARD),
                )  # fmt: skip
                if seat:
                    ceiling = min(ceiling, value)
                else:
                    floor = max(floor, value)

        value = floor if rounds & 1 else ceiling  # if the vetoes cross, the first to be asked acts
        if floor < ceiling:
            for outcome in range(OUTCOMES):
                if ways[outcome] >= 0:
                    own = first ^ ways[outcome] ^ turned if outcome < 5 else first
                    rival = second ^ ways[outcome] ^ turned if 5 <= outcome < WASH else second
                    left = deck ^ turned
                    value = value_at_once(
                        tables, notes, workspace, own, rival, left, rounds - 1, vetoes, rival_vetoes
                    )
                    if np.isnan(value):
                        value = position_value(
                            tables, shared, notes, workspace, stack, own, rival, left,
                            rounds - 1, vetoes, rival_vetoes, np.int64(ANY_CARD),
                        )  # fmt: skip
                    worth[outcome] = value
            for bid in range(size):
                for other in range(size):
                    workspace.payoffs[bid, other] = worth[ways[OUTCOMES + 5 * bid + other]]
            value = min(max(matrix_value(workspace), floor), ceiling)
        if shared.halt[0]:
            return 0.0
        total += count_of(groups[group, 0] & deck) * value

    total /= count_of(deck)
    if only == ANY_CARD:
        bits = np.float64(total).view(np.int64)
        memo[at], memo[at + 1], memo[at + 2] = key[0] ^ bits, key[1] ^ bits, key[2] ^ bits
        memo[at + 3] = bits
    return total
