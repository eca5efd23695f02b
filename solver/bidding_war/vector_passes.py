"""The kernels of `VectorCfr`: passes over a war's tree, with one SIMD lane for each hand.

The arrays of integers are as in `BidTree`. `calls` is `War.calls`, with a row for each bid and
hand. All other float arrays have a row for each node, unless their docstring differs. Only
`iterate` is compiled for each width. The other kernels take flat arrays, and their `columns`.
"""

import numpy as np

from bluffsolve.solver.runtime.arrays import Ints, Singles
from bluffsolve.solver.runtime.kernels import lean_inner_kernel, lean_kernel
from bluffsolve.solver.runtime.rows import (
    WORD,
    Width,
    any_positive,
    load_row,
    positive_bits,
    row_of,
    store_row,
)
from bluffsolve.solver.runtime.simd import (
    SHORT,
    if_positive,
    lowest_bit,
    short_load,
    short_spread,
    store,
)

UNREACHED = np.float32(1e-7)  # a hand that comes to a node less often is left out there
FRAME = 4  # the numbers that `iterate` keeps for each node of its path
_TREMBLE_EVERY = 4  # iterations. A tremble reaches the whole tree, so it is rare and counts more.
_TINY = np.float32(1e-20)  # makes a hand with no regrets play evenly
_KEPT = np.float32(0.5)  # the share of a negative regret that outlives an iteration


@lean_inner_kernel
def _weight(width: Width, regrets: Singles, node: int):  # type: ignore[no-untyped-def]
    regret, tiny = load_row(width, regrets, node), row_of(width, _TINY)
    return if_positive(regret - tiny, regret, tiny)


@lean_inner_kernel
def _total(width: Width, regrets: Singles, begin: int, stop: int):  # type: ignore[no-untyped-def]
    total = row_of(width, 0)
    for child in range(begin, stop):
        total = total + _weight(width, regrets, child)
    return total


@lean_inner_kernel
def _called(width: Width, calls: Singles, bid: int, reach: Singles, row: int):  # type: ignore[no-untyped-def]
    """Value a called bid for its bidder. Skip the many hands that the other side cannot have."""
    value, hands = row_of(width, 0), reach.shape[1]
    for skipped in range(0, hands, WORD):
        present = positive_bits(load_row(width, reach, row), skipped)
        while present:
            other = skipped + lowest_bit(present)
            present &= present - 1
            weight = row_of(width, reach[np.uint64(row), np.uint64(other)])
            value = value + weight * load_row(width, calls, bid * hands + other)
    return value


@lean_kernel
def normalise(first: Ints, columns: int, rows: Singles) -> None:
    """Make the positive parts of siblings sum to 1."""
    tiny = short_spread(rows, _TINY)
    for node in range(len(first) - 1):
        begin, stop = first[node] * columns, first[node + 1] * columns
        for column in range(0, columns, SHORT):
            total = short_spread(rows, 0)
            for place in range(begin + column, stop, columns):
                weight = short_load(rows, place)
                weight = if_positive(weight - tiny, weight, tiny)
                store(rows, place, weight)
                total = total + weight
            for place in range(begin + column, stop, columns):
                store(rows, place, short_load(rows, place) / total)


@lean_kernel
def send_reach(
    side: int, parents: Ints, depths: Ints, columns: int, strategy: Singles, reach: Singles
) -> None:
    zero, least = short_spread(reach, 0), short_spread(reach, UNREACHED)
    for node in range(1, len(depths)):
        for column in range(0, columns, SHORT):
            share = short_load(reach, parents[node] * columns + column)
            if depths[node] % 2 != side:
                share = share * short_load(strategy, node * columns + column)
                share = if_positive(share - least, share, zero)
            store(reach, node * columns + column, share)


@lean_kernel
def best_values(
    side: int,
    first: Ints,
    depths: Ints,
    bids: Ints,
    bidders: Ints,
    columns: int,
    calls: Singles,
    reach: Singles,
    values: Singles,
) -> None:
    """`values` starts at 0."""
    for node in range(len(bids) - 1, -1, -1):
        begin, stop, row = first[node], first[node + 1], node * columns
        for other in range(columns if begin == stop else 0):
            weight = reach[row + other] if bidders[node] == side else -reach[row + other]
            for column in range(0, columns if weight else 0, SHORT):
                called = short_load(calls, (bids[node] * columns + other) * columns + column)
                value = short_load(values, row + column) + short_spread(values, weight) * called
                store(values, row + column, value)
        for child in range(begin, stop):
            for column in range(0, columns, SHORT):
                value = short_load(values, row + column)
                later = short_load(values, child * columns + column)
                if child > begin and depths[node] % 2 == side:
                    store(values, row + column, if_positive(later - value, later, value))
                else:
                    store(values, row + column, value + later)


@lean_kernel
def iterate(
    width: Width,
    start: int,
    last: int,
    owner: int,
    tremble: float,
    first: Ints,
    bids: Ints,
    bidders: Ints,
    calls: Singles,
    roots: Singles,
    gadget: Singles,
    regrets: Singles,
    average: Singles,
    reach: Singles,
    values: Singles,
    path: Ints,
) -> None:
    """Run the iterations start to last of CFR+ (Tammelin 2014), with quadratic averaging.

    A negative regret is halved and not dropped, as in DCFR. The walk is depth-first, so its reach
    and values stay in the processor's nearest cache.

    Args:
        roots, gadget: as in `VectorCfr`.
        regrets, average: updated. The average sums each side's reach, and in row 0 the rival's.
        reach: scratch, with two rows for each of the other side's moves on the path: its reach
            before that move, and the same over its total regret.
        values: scratch, with a row for each move that the walk may have open at once.
        path: scratch, (depths, FRAME).
    """
    zero = row_of(width, 0)
    for t in range(start, last + 1):
        weight = row_of(width, t * t)
        for side in range(2):
            here = load_row(width, roots, owner)
            if side == owner:
                here = load_row(width, gadget, 0) + load_row(width, gadget, 3)
                store_row(average, 0, load_row(width, average, 0) + weight * here)
            store_row(reach, 0, here)
            store_row(values, 0, zero)
            epsilon = tremble * _TREMBLE_EVERY if side == owner and t % _TREMBLE_EVERY == 0 else 0.0
            # A node's value is added to the row `out`. The rows from `free` on are not in use.
            depth, node, child, out, free = 0, 0, first[0], np.int64(0), np.int64(1)
            while depth >= 0:
                begin, stop = first[node], first[node + 1]
                own, row = depth & 1 == side, (depth + side) // 2 * 2
                if child == stop:
                    if own:
                        _update(width, regrets, begin, stop, values, free, out)
                    depth -= 1
                    node, child = path[depth, 0], path[depth, 1]
                    out, free = path[depth, 2], path[depth, 3]
                    continue
                move, to, child = child, out, child + 1
                if own:
                    to = free + move - begin
                    store_row(values, to, zero)
                else:
                    here = load_row(width, reach, row)
                    if move == begin:
                        unit = here * row_of(width, 1 - epsilon * (stop - begin))
                        store_row(reach, row + 1, unit / _total(width, regrets, begin, stop))
                    share = _weight(width, regrets, move) * load_row(width, reach, row + 1)
                    share = share + here * row_of(width, epsilon)
                    share = if_positive(share - row_of(width, UNREACHED), share, zero)
                    if not any_positive(share):
                        continue
                    row += 2
                    store_row(reach, row, share)
                    store_row(average, move, load_row(width, average, move) + weight * share)
                if first[move] == first[move + 1]:
                    value = _called(width, calls, bids[move], reach, row)
                    before = load_row(width, values, to)
                    store_row(
                        values, to, before + value if bidders[move] == side else before - value
                    )
                else:
                    path[depth, 0], path[depth, 1] = node, child
                    path[depth, 2], path[depth, 3] = out, free
                    depth, node, child, out = depth + 1, move, first[move], to
                    free += stop - begin if own else 0

            if side != owner:
                excess = load_row(width, values, 0) - load_row(width, gadget, 1)
                added = load_row(width, gadget, 3) + excess * load_row(width, gadget, 2)
                store_row(gadget, 3, if_positive(added, added, zero))


@lean_inner_kernel
def _update(
    width: Width, regrets: Singles, begin: int, stop: int, values: Singles, row: int, out: int
) -> None:
    """Update the regrets of some moves, whose values start at a row. Add their mean to `out`."""
    value = total = row_of(width, 0)
    for child in range(begin, stop):
        weight = _weight(width, regrets, child)
        value, total = value + weight * load_row(width, values, row + child - begin), total + weight
    value = value / total
    store_row(values, out, load_row(width, values, out) + value)
    for child in range(begin, stop):
        regret = load_row(width, regrets, child)
        regret = regret + (load_row(width, values, row + child - begin) - value)
        # Halving alone would end in denormal numbers, which are slow.
        halved = regret * row_of(width, _KEPT) - row_of(width, _TINY)
        store_row(regrets, child, if_positive(regret, regret, halved))
