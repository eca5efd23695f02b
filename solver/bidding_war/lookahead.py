"""Kernels that look ahead in a stored plan, fast enough to run for every question."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import lean_kernel

COMMON = 1e-4
_NEGLIGIBLE = 1e-12  # of the beliefs


def raise_values(
    node: int,
    free: bool,
    min_bid: int,
    known: Floats,
    first: Ints,
    bids: Ints,
    weights: NDArray[Any],
    sums: Ints,
    beliefs: Floats,
    values: Floats,
) -> None:
    """Value each raise at a node for one hand, with best play after it.

    Args:
        free: the asker is the tree's rival, so that a child stands for a run of bids. Otherwise
            the asker is its owner, and a raise that the tree lacks is valued as the next higher
            one that it has, or else as the highest. Where it has none, every raise is called.
        min_bid: the lowest bid whose value is wanted.
        known: the values of the first few nodes, if they were worked out before.
        first, bids, weights: as in `BidTree` and `WarPlan`.
        sums: (hands,). The sum of the asker's hand with each other hand.
        beliefs: (hands,). The chance of each other hand.
        values: (bids,). Overwritten.
    """
    begin, stop = first[node] + (bids[node] >= 0), first[node + 1]  # past any call
    shape = len(values) + 4, len(beliefs)
    reach, held = np.empty(shape), np.empty(shape, dtype=np.uint32)
    path, gained = np.empty((3, shape[0]), dtype=np.int64), np.empty(shape[0])
    best, game = np.empty(len(values)), (first, bids, weights, sums, beliefs)
    _best_values(begin, stop, min_bid, known, *game, best, reach, held, *path, gained)
    _fill_values(begin, stop, free, min_bid, *game, best, values)


@lean_kernel
def _fill_values(
    begin: int,
    stop: int,
    free: bool,
    min_bid: int,
    first: Ints,
    bids: Ints,
    weights: NDArray[Any],
    sums: Ints,
    beliefs: Floats,
    best: Floats,
    values: Floats,
) -> None:
    """Value every bid, given the best value of each raise begin:stop that the tree has."""
    for bid in range(len(values)):
        values[bid] = 0.0
        for hand in range(len(beliefs)):
            values[bid] += beliefs[hand] if sums[hand] >= bid else -beliefs[hand]
    for child in range(begin, stop):
        last = child + 1 == stop
        beyond = len(values) if last else bids[child + 1]
        if beyond <= min_bid and not last:
            continue
        low, call, value = bids[child], first[child], best[child - begin]
        lowest = low if child > begin else 0
        if not free:
            for bid in range(bids[child - 1] + 1 if child > begin else 0, low + 1):
                values[bid] = value
            lowest = low
        if call == first[child + 1] or not (free or last):
            continue
        # The bids that this child stands for differ only when they are called.
        for bid in range(lowest, beyond):
            values[bid] = value
        for hand in range(len(beliefs)):
            total = 0.0
            for move in range(call, first[child + 1]):
                total += weights[move, hand]
            swing = 2 * beliefs[hand] * weights[call, hand] / total
            for bid in range(lowest, beyond):
                values[bid] += swing * ((sums[hand] >= bid) - (sums[hand] >= low))


@lean_kernel
def _best_values(
    first_raise: int,
    stop_raise: int,
    min_bid: int,
    known: Floats,
    first: Ints,
    bids: Ints,
    weights: NDArray[Any],
    sums: Ints,
    beliefs: Floats,
    best: Floats,
    reach: Floats,
    held: NDArray[np.uint32],
    nodes: Ints,
    nexts: Ints,
    counts: Ints,
    gained: Floats,
) -> None:
    """Fill `best` with the most that the asker wins after each of some raises, depth first.

    Few hands get deep into the tree, so each depth lists only those that do. The other side acts
    at the even depths. Scratch, by depth: `held` and `reach`, the hands and their weights;
    `nodes`, `nexts` and `counts`, the node, its next child and the number of hands; `gained`, the
    value so far.
    """
    possible = 0
    for hand in range(len(beliefs)):
        if beliefs[hand] > 0:
            held[0, possible], reach[0, possible] = hand, beliefs[hand]
            possible += 1
    for top in range(first_raise, stop_raise):
        if top + 1 < stop_raise and bids[top + 1] <= min_bid:
            continue
        if top < len(known):
            best[top - first_raise] = known[top]
            continue
        depth, node, count = 0, top, possible
        while True:
            begin, stop, row = first[node], first[node + 1], (depth + 1) >> 1
            value = 0.0
            if begin == stop or count == 0:
                for place in range(count):
                    share = reach[row, place]
                    value += share if sums[held[row, place]] >= bids[node] else -share
                called = depth > 0 and bids[node] == bids[nodes[depth - 1]]
                value = -value if (depth + called) & 1 else value
            else:
                nodes[depth], nexts[depth], counts[depth] = node, begin, count
                value = gained[depth] = -np.inf if depth & 1 else 0.0
                # Divide by each hand's total once, in a row that the other side's moves share.
                for place in range(0 if depth & 1 else count):
                    total = 0.0
                    for child in range(begin, stop):
                        total += weights[np.uint64(child), held[row, place]]
                    reach[len(reach) - 1 - row, place] = reach[row, place] / total
                depth += 1
            while depth:
                above = depth - 1
                if not above & 1:
                    gained[above] += value
                elif value > gained[above]:
                    gained[above] = value
                if nexts[above] < first[nodes[above] + 1]:
                    break
                depth, value = above, gained[above]
            if not depth:
                break
            node, count = nexts[above], counts[above]
            nexts[above] += 1
            if not above & 1:
                row, count = above >> 1, 0
                for place in range(counts[above]):
                    other = held[row, place]
                    share = reach[len(reach) - 1 - row, place] * weights[np.uint64(node), other]
                    held[row + 1, count], reach[row + 1, count] = other, share
                    count += share > _NEGLIGIBLE
        best[top - first_raise] = value


def common_chances(
    first: Ints, parents: Ints, weights: NDArray[Any], prior: Floats, chances: Floats
) -> None:
    """Find about how often each node is reached when both sides play by `weights`.

    Args:
        chances: (nodes,), zeros. Stays 0 below a node that is reached less often than `COMMON`.
    """
    reach = np.empty((len(parents), len(prior)))  # of the side that last moved
    reach[0], chances[0] = prior, 1.0
    _common_chances(first, parents, weights, reach, np.empty(len(prior)), chances)


@lean_kernel
def _common_chances(
    first: Ints,
    parents: Ints,
    weights: NDArray[Any],
    reach: Floats,
    totals: Floats,
    chances: Floats,
) -> None:
    hands = len(totals)
    for node in range(len(parents)):
        if chances[node] < COMMON:
            continue
        other = 0.0
        for hand in range(hands):
            other += reach[node, hand]
            totals[hand] = 0.0
            for child in range(first[node], first[node + 1]):
                totals[hand] += weights[child, hand]
        for child in range(first[node], first[node + 1]):
            for hand in range(hands):
                reach[child, hand] = (
                    reach[parents[node], hand] * weights[child, hand] / totals[hand]
                )
                chances[child] += reach[child, hand] * other
