"""Kernels that look ahead in a stored plan, fast enough to run for every question."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import kernel

COMMON = 1e-4
_NEGLIGIBLE = 1e-12  # of the beliefs


@kernel(error_model="numpy")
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
    shape = len(values) + 4, len(beliefs)
    reach, held = np.empty(shape), np.empty(shape, dtype=np.uint32)
    path, gained = np.empty((shape[0], 3), dtype=np.int64), np.empty(shape[0])
    for bid in range(len(values)):
        values[bid] = 0.0
        for hand in range(len(beliefs)):
            values[bid] += beliefs[hand] if sums[hand] >= bid else -beliefs[hand]
    begin, stop = first[node], first[node + 1]
    if bids[node] >= 0:
        begin += 1  # past the call
    for child in range(begin, stop):
        if child + 1 < stop and bids[child + 1] <= min_bid:
            continue
        low, call = bids[child], first[child]
        if child < len(known):
            value = known[child]
        else:
            value = _best_value(
                child, first, bids, weights, sums, beliefs, reach, held, path, gained
            )
        last = child + 1 == stop
        lowest, beyond = low if child > begin else 0, len(values) if last else bids[child + 1]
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
                values[bid] += swing * (int(sums[hand] >= bid) - int(sums[hand] >= low))


@kernel(error_model="numpy", inline="always")
def _best_value(
    top: int,
    first: Ints,
    bids: Ints,
    weights: NDArray[Any],
    sums: Ints,
    beliefs: Floats,
    reach: Floats,
    held: NDArray[np.uint32],
    path: Ints,
    gained: Floats,
) -> float:
    """Return the most that the asker wins after raising into `top`, depth first.

    Few hands get deep into the tree, so each depth lists only those that do. The other side acts
    at the even depths. Scratch, by depth: `held` and `reach`, the hands and their weights; `path`,
    the node, its next child and the number of hands; `gained`, the value so far.
    """
    count = 0
    for hand in range(len(beliefs)):
        if beliefs[hand] > 0:
            held[0, count], reach[0, count] = hand, beliefs[hand]
            count += 1
    depth, node = 0, top
    while True:
        begin, stop, row = first[node], first[node + 1], (depth + 1) // 2
        value = 0.0
        if begin == stop or count == 0:
            for place in range(count):
                true = sums[held[row, place]] >= bids[node]
                value += reach[row, place] if true else -reach[row, place]
            called = depth > 0 and bids[node] == bids[path[depth - 1, 0]]
            value = value if (depth + called) % 2 == 0 else -value
        else:
            path[depth, 0], path[depth, 1], path[depth, 2] = node, begin, count
            gained[depth] = -np.inf if depth % 2 else 0.0
            if depth % 2 == 0:
                # Divide by each hand's total once, in a row that the other side's moves share.
                spare = len(reach) - 1 - row
                for place in range(count):
                    total = 0.0
                    for child in range(begin, stop):
                        total += weights[np.uint64(child), held[row, place]]
                    reach[spare, place] = reach[row, place] / total
            depth += 1
            value = -np.inf if depth % 2 == 0 else 0.0
        while True:
            if depth == 0:
                return value
            above = depth - 1
            gained[above] = max(gained[above], value) if above % 2 else gained[above] + value
            if path[above, 1] < first[path[above, 0] + 1]:
                break
            depth, value = above, gained[above]
        node, count = path[above, 1], path[above, 2]
        path[above, 1] += 1
        if above % 2 == 0:
            row, before, count = above // 2, count, 0
            for place in range(before):
                hand = held[row, place]
                share = reach[len(reach) - 1 - row, place] * weights[np.uint64(node), hand]
                held[row + 1, count], reach[row + 1, count] = hand, share
                count += share > _NEGLIGIBLE


@kernel(error_model="numpy")
def common_chances(
    first: Ints, parents: Ints, weights: NDArray[Any], prior: Floats, chances: Floats
) -> None:
    """Find about how often each node is reached when both sides play by `weights`.

    Args:
        chances: (nodes,), zeros. Stays 0 below a node that is reached less often than `COMMON`.
    """
    hands = len(prior)
    reach, totals = np.empty((len(parents), hands)), np.empty(hands)  # of the side that last moved
    for hand in range(hands):
        reach[0, hand] = prior[hand]
    chances[0] = 1.0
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
