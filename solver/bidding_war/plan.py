"""One side's strategy for one war, and the exact best response that certifies it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.bidding_war.bid_tree import BidTree
from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import lean_kernel


@dataclass(frozen=True, eq=False, kw_only=True)
class WarPlan:
    """The owner's strategy, and on the rival's nodes the rival that it was trained against."""

    tree: BidTree
    weights: NDArray[Any]  # (nodes, hands). A hand picks among siblings in these proportions.
    security_level: float  # what the owner wins at least, whatever the rival does
    level: int = 0  # how much work it has had
    widened: int = 0  # how often its choice of bids was widened


def security_level(
    war: War, owner: int, tree: BidTree, weights: NDArray[Any], rivals: list[int] | None = None
) -> float:
    """Return what a strategy wins against a best response that may make any legal bid.

    Args:
        rivals: count only the deals in which the rival has one of these hands.
    """
    values = rival_values(war, owner, tree, weights, np.sign(war.prior))
    return -float(values[0, rivals or slice(None)].sum())


def rival_values(
    war: War, owner: int, tree: BidTree, weights: NDArray[Any], reach: Floats
) -> Floats:
    """Return the counterfactual value of the rival's best response, by node and hand.

    Args:
        reach: the probability with which each of the owner's hands comes to the tree's start.
    """
    if not tree.covers(war, owner, int(tree.bids[0])):
        raise AssertionError("The tree does not leave the rival free, so it bounds nothing.")
    rows = weights.astype(np.float64)
    rows[0] = reach
    game = tree.first, tree.depths, tree.bids, tree.bidders, war.calls()
    _respond(owner, *game, rows, np.empty(rows.shape[1]))
    return rows


@lean_kernel(fastmath={"contract"})
def _respond(
    owner: int,
    first: Ints,
    depths: Ints,
    bids: Ints,
    bidders: Ints,
    calls: Floats,
    rows: Floats,
    line: Floats,
) -> None:
    """Send the owner's reach down the tree, then the rival's best values up.

    Args:
        first, depths, bids, bidders: as in `BidTree`.
        calls: from `War.calls`.
        rows: (nodes, hands). The reach of the start, and then the weights. Overwritten by what
            each rival hand wins at each node.
        line: (hands,). Scratch.
    """
    hands = len(line)
    for node in range(len(bids)):
        begin, stop = first[node], first[node + 1]
        if begin < stop and depths[node] % 2 == owner:
            for hand in range(hands):
                line[hand] = 0.0
            for child in range(begin, stop):
                for hand in range(hands):
                    line[hand] += rows[child, hand]
            for child in range(begin, stop):
                for hand in range(hands):
                    rows[child, hand] *= rows[node, hand] / line[hand]
        else:
            for child in range(begin, stop):
                for hand in range(hands):
                    rows[child, hand] = rows[node, hand]
    for node in range(len(bids) - 1, -1, -1):
        begin, stop = first[node], first[node + 1]
        chooses = begin < stop and depths[node] % 2 != owner
        for hand in range(hands):
            line[hand] = -np.inf if chooses else 0.0
        for child in range(begin, stop):
            for hand in range(hands):
                old, value = line[hand], rows[child, hand]
                line[hand] = (value if value > old else old) if chooses else old + value
        if begin == stop:
            for own in range(hands):
                if rows[node, own] != 0:
                    reach = -rows[node, own] if bidders[node] == owner else rows[node, own]
                    for hand in range(hands):
                        line[hand] += reach * calls[bids[node], own, hand]
        for hand in range(hands):
            rows[node, hand] = line[hand]
