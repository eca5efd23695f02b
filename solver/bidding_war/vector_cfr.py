"""CFR+ on a war's public tree, with all hands side by side in float32 SIMD vectors.

Every array of rows has one row a node and one column a hand, padded to the SIMD width. A
*strategy* holds at each node the probability of the move into it, for both sides at once.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.bidding_war.bid_tree import BidTree
from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.runtime.arrays import Ints, Singles
from bluffsolve.solver.runtime.kernels import lean_inner_kernel, lean_kernel
from bluffsolve.solver.runtime.simd import (
    SINGLES,
    above,
    aligned_zeros,
    if_positive,
    load,
    lowest_bit,
    spread,
    store,
)

# A warm start's regrets are the strategy times these: a small step where the other side goes
# often, and some inertia even where it never does.
INERTIA = 3.0
MIN_REACH = 1e-5
_TREMBLE_EVERY = 4  # iterations. A tremble reaches the whole tree, so it is rare and counts more.
_UNREACHED = np.float32(1e-7)  # a subtree that the other side reaches less often is skipped
_TINY = np.float32(1e-20)  # makes a hand with no regrets play evenly
_ZERO = np.float32(0.0)
_NODES_PER_STEP = 500_000  # between two looks at the clock


class VectorCfr:
    """CFR+ and best responses for one war, on any tree of one owner.

    Attributes:
        roots: (2, width). How each side's hands reach the tree's start.
        gadget: (4, width). For the rest of a war: by the rival's hand, its least reach, the value
            that it must not exceed, a step size, and the reach that it adds while it does exceed
            that value. The last is a Lagrange multiplier, which `solve` adjusts.
    """

    def __init__(self, war: War, owner: int, tremble: float) -> None:
        """The rival makes each move with at least the chance `tremble`, so replies are learnt."""
        self.war, self.owner, self.tremble, self.hands = war, owner, tremble, len(war.sums)
        self.width = -(-self.hands // SINGLES) * SINGLES
        self.prior = self.rows(1)[0]
        self.prior[: self.hands] = war.prior
        self.calls = self.rows(war.bids * self.width).reshape(war.bids, self.width, self.width)
        self.calls[:, : self.hands, : self.hands] = war.calls()
        self.roots, self.gadget = self.rows(2), self.rows(4)
        self.roots[:] = self.gadget[0] = self.prior > 0

    def rows(self, count: int) -> Singles:
        return aligned_zeros(count * self.width, np.float32).reshape(count, self.width)

    def normalise(self, tree: BidTree, weights: Singles) -> Singles:
        """Turn weights into a strategy, in place."""
        _normalise(tree.first, self.width, weights.ravel())
        return weights

    def strategy(self, tree: BidTree, weights: NDArray[Any]) -> Singles:
        """Return the strategy that a plan's weights describe."""
        rows = self.rows(len(tree))
        rows[:, : self.hands] = weights
        return self.normalise(tree, rows)

    def reach(self, tree: BidTree, strategy: Singles, side: int) -> Singles:
        """Return the product of one side's probabilities on the way to each node."""
        reach = self.rows(len(tree))
        reach[0] = self.roots[side]
        _reach(side, tree.first, tree.depths, self.width, strategy.ravel(), reach.ravel())
        return reach

    def best_values(self, tree: BidTree, side: int, other_reach: Singles) -> Singles:
        """Return the most that each hand of a side can win at each node, weighted by chance."""
        values = self.rows(len(tree))
        game = tree.first, tree.depths, tree.bids, tree.bidders, self.width, self.calls.ravel()
        _best_values(side, *game, other_reach.ravel(), values.ravel())
        return values

    def solve(
        self, tree: BidTree, start: Singles | None, iterations: int, stopped: Callable[[], bool]
    ) -> Singles:
        """Return the average strategy of some iterations, or of fewer once `stopped`."""
        regrets, average, reach, values = (self.rows(len(tree)) for _ in range(4))
        if start is not None:
            visits = np.array([self.reach(tree, start, side) @ self.prior for side in range(2)])
            inertia = INERTIA * (visits[tree.depths % 2, tree.parents] + MIN_REACH)
            np.multiply(start, inertia[:, None], out=regrets)
            regrets *= self.prior
        game = tree.first, tree.depths, tree.bids, tree.bidders, self.width, self.calls.ravel()
        rows = [each.ravel() for each in (self.roots, self.gadget, regrets, average, reach, values)]
        queue, sources = np.zeros((2, len(tree)), dtype=np.int64)
        step = max(_NODES_PER_STEP // len(tree), 1)
        for first in range(1, iterations + 1, step):
            last = min(first + step - 1, iterations)
            _iterate(first, last, self.owner, self.tremble, *game, *rows, queue, sources)
            if stopped():
                break
        if self.gadget[2].any():
            self.roots[1 - self.owner] = average[0] / (last * (last + 1) * (2 * last + 1) / 6)
        average[0] = 0.0
        self.normalise(tree, regrets)
        regrets *= _UNREACHED  # decides only for a hand that never came to a node
        average += regrets
        return self.normalise(tree, average)


@lean_inner_kernel
def _total(rows: Singles, begin: int, stop: int, width: int, column: int):  # type: ignore[no-untyped-def]
    total = spread(_ZERO)
    for child in range(begin, stop):
        total = total + (load(rows, child * width + column) + spread(_TINY))
    return total


@lean_inner_kernel
def _call_values(
    calls: Singles,
    bid: int,
    wins: bool,
    width: int,
    reach: Singles,
    row: int,
    values: Singles,
    node: int,
) -> None:
    """Value a call for each hand, skipping the many hands with which the other side is not here."""
    for column in range(0, width, SINGLES):
        value = spread(_ZERO)
        for others in range(0, width, SINGLES):
            present = above(load(reach, row * width + others), spread(_UNREACHED))
            while present:
                other = others + lowest_bit(present)
                present &= present - 1
                weight = spread(reach[np.uint64(row * width + other)])
                value = value + weight * load(calls, (bid * width + other) * width + column)
        store(values, node * width + column, value if wins else spread(_ZERO) - value)


@lean_kernel
def _normalise(first: Ints, width: int, rows: Singles) -> None:
    for node in range(len(first) - 1):
        for column in range(0, width, SINGLES):
            total = _total(rows, first[node], first[node + 1], width, column)
            for child in range(first[node], first[node + 1]):
                place = child * width + column
                store(rows, place, (load(rows, place) + spread(_TINY)) / total)


@lean_kernel
def _reach(
    side: int, first: Ints, depths: Ints, width: int, strategy: Singles, reach: Singles
) -> None:
    for node in range(len(depths)):
        for child in range(first[node], first[node + 1]):
            for column in range(0, width, SINGLES):
                share = load(reach, node * width + column)
                if depths[node] % 2 == side:
                    share = share * load(strategy, child * width + column)
                    share = if_positive(share - spread(_TINY), share, spread(_ZERO))
                store(reach, child * width + column, share)


@lean_kernel
def _best_values(
    side: int,
    first: Ints,
    depths: Ints,
    bids: Ints,
    bidders: Ints,
    width: int,
    calls: Singles,
    reach: Singles,
    values: Singles,
) -> None:
    for node in range(len(bids) - 1, -1, -1):
        begin, stop = first[node], first[node + 1]
        if begin == stop:
            _call_values(calls, bids[node], bidders[node] == side, width, reach, node, values, node)
            continue
        for column in range(0, width, SINGLES):
            value = load(values, begin * width + column)
            for child in range(begin + 1, stop):
                other = load(values, child * width + column)
                if depths[node] % 2 == side:
                    value = if_positive(other - value, other, value)
                else:
                    value = value + other
            store(values, node * width + column, value)


@lean_kernel
def _iterate(
    start: int,
    last: int,
    owner: int,
    tremble: float,
    first: Ints,
    depths: Ints,
    bids: Ints,
    bidders: Ints,
    width: int,
    calls: Singles,
    roots: Singles,
    gadget: Singles,
    regrets: Singles,
    average: Singles,
    reach: Singles,
    values: Singles,
    queue: Ints,
    sources: Ints,
) -> None:
    """Run the iterations start to last of CFR+ (Tammelin 2014), with quadratic averaging.

    Args:
        first, depths, bids, bidders: as in `BidTree`.
        calls: (bids * width * width,). `War.calls`, padded.
        roots, gadget: as in `VectorCfr`.
        regrets, average: (nodes * width,). Updated. The average sums each side's reach, and in
            row 0 the rival's.
        reach, values: (nodes * width,). Scratch.
        queue, sources: (nodes,). Scratch: the nodes that the other side reaches, and the row of
            `reach` that holds for each.
    """
    zero, tiny = spread(_ZERO), spread(_TINY)
    for t in range(start, last + 1):
        weight = spread(np.float32(t * t))
        for side in range(2):
            for column in range(0, width, SINGLES):
                here = load(roots, owner * width + column)
                if side == owner:
                    here = load(gadget, column) + load(gadget, 3 * width + column)
                    store(average, column, load(average, column) + weight * here)
                store(reach, column, here)
            done, queued = 0, 1
            epsilon = tremble * _TREMBLE_EVERY if side == owner and t % _TREMBLE_EVERY == 0 else 0.0
            while done < queued:
                node = queue[done]
                done += 1
                begin, stop, row = first[node], first[node + 1], sources[node]
                if begin == stop:
                    wins = bidders[node] == side
                    _call_values(calls, bids[node], wins, width, reach, row, values, node)
                    continue
                own = depths[node] & 1 == side
                for child in range(begin, stop):
                    sources[child] = row if own else -1
                for column in range(0, 0 if own else width, SINGLES):
                    here = load(reach, row * width + column)
                    trembled = here * spread(np.float32(epsilon))
                    unit = here * spread(np.float32(1 - epsilon * (stop - begin)))
                    unit = unit / _total(regrets, begin, stop, width, column)
                    for child in range(begin, stop):
                        place = child * width + column
                        share = (load(regrets, place) + tiny) * unit + trembled
                        share = if_positive(share - spread(_UNREACHED), share, zero)
                        store(reach, place, share)
                        if above(share, zero):
                            sources[child] = child
                            store(average, place, load(average, place) + weight * share)
                for child in range(begin, stop):
                    if sources[child] >= 0:
                        queue[queued] = child
                        queued += 1

            for done in range(queued - 1, -1, -1):
                node = queue[done]
                begin, stop = first[node], first[node + 1]
                for column in range(0, width if begin < stop else 0, SINGLES):
                    value = zero
                    if depths[node] & 1 == side:
                        for child in range(begin, stop):
                            place = child * width + column
                            value = value + (load(regrets, place) + tiny) * load(values, place)
                        value = value / _total(regrets, begin, stop, width, column)
                        for child in range(begin, stop):
                            place = child * width + column
                            regret = load(regrets, place) + (load(values, place) - value)
                            store(regrets, place, if_positive(regret, regret, zero))
                    else:
                        for child in range(begin, stop):
                            if sources[child] >= 0:
                                value = value + load(values, child * width + column)
                    store(values, node * width + column, value)

            for column in range(0, 0 if side == owner else width, SINGLES):
                excess = load(values, column) - load(gadget, width + column)
                added = load(gadget, 3 * width + column) + excess * load(gadget, 2 * width + column)
                store(gadget, 3 * width + column, if_positive(added, added, zero))
