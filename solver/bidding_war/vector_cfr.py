"""CFR+ on a war's public tree, with all hands side by side in float32 SIMD vectors.

Every array of rows has one row a node and one column a hand, padded to the SIMD width. A
*strategy* holds at each node the probability of the move into it, for both sides at once.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.bidding_war import vector_passes as passes
from bluffsolve.solver.bidding_war.bid_tree import BidTree
from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.runtime.arrays import Ints, Singles
from bluffsolve.solver.runtime.rows import blank_rows, width_for

# A warm start's regrets are the strategy times these: a small step where the other side goes
# often, and some inertia even where it never does.
INERTIA = 1.5
MIN_REACH = 1e-5
_CARRIED = 0.3  # of a group's regrets go to its hands, which must soon part ways
_NODES_PER_STEP = 500_000  # between two looks at the clock


class Learning(NamedTuple):
    """Where CFR stands on a tree."""

    tree: BidTree
    strategy: Singles  # the average of the last iterations
    regrets: Singles


class VectorCfr:
    """CFR+ and best responses for one war, on any tree of one owner.

    Attributes:
        roots: (2, width). How each side's hands reach the tree's start.
        gadget: (4, width). For the rest of a war: by the rival's hand, its least reach, the value
            that it must not exceed, a step size, and the reach that it adds while it does exceed
            that value. The last is a Lagrange multiplier, which `solve` adjusts.
    """

    def __init__(self, war: War, owner: int, tremble: float, groups: Ints | None = None) -> None:
        """Set up a war.

        Args:
            tremble: the rival makes each move with at least this chance, so replies are learnt.
            groups: by hand, its column. Neither side tells the hands of one column apart.
        """
        self.war, self.owner, self.tremble = war, owner, tremble
        self._groups = np.arange(len(war.sums)) if groups is None else groups
        self.hands = hands = int(self._groups.max()) + 1
        self._width, members = width_for(hands), np.eye(hands)[self._groups]
        self.prior = self.rows(1)[0]
        self.prior[:hands] = war.prior @ members
        shares = members * war.prior[:, None] / self.prior[:hands].clip(1e-30)
        self._shares = shares.astype(np.float32)  # of each hand, in its column
        self._calls = self.rows(war.bids * len(self.prior))
        self.calls = self._calls.reshape(war.bids, len(self.prior), -1)
        self.calls[:, :hands, :hands] = members.T @ war.calls() @ members
        self.roots, self.gadget = self.rows(2), self.rows(4)
        self.roots[:] = self.gadget[0] = self.prior > 0

    def rows(self, count: int) -> Singles:
        return blank_rows(self._width, count)

    def normalise(self, tree: BidTree, weights: Singles) -> Singles:
        """Turn weights into a strategy, in place."""
        passes.normalise(tree.first, len(self.prior), weights.ravel())
        return weights

    def strategy(self, tree: BidTree, weights: NDArray[Any]) -> Singles:
        """Return the strategy that a plan's weights describe."""
        rows, is_grouped = self.rows(len(tree)), self.hands < len(self._groups)
        rows[:, : self.hands] = weights @ self._shares if is_grouped else weights
        return self.normalise(tree, rows)

    def weights(self, learning: Learning) -> Singles:
        """Return a strategy as a plan's weights."""
        return learning.strategy.take(self._groups, axis=1)

    def reach(self, tree: BidTree, strategy: Singles, side: int) -> Singles:
        """Return the product of one side's probabilities on the way to each node."""
        reach = self.rows(len(tree))
        reach[0] = self.roots[side]
        rows = strategy.ravel(), reach.ravel()
        passes.send_reach(side, tree.parents, tree.depths, len(self.prior), *rows)
        return reach

    def best_values(self, tree: BidTree, side: int, other_reach: Singles) -> Singles:
        """Return the most that each hand of a side can win at each node, weighted by chance."""
        values, shape = self.rows(len(tree)), (tree.first, tree.depths, tree.bids, tree.bidders)
        rows = self._calls.ravel(), other_reach.ravel(), values.ravel()
        passes.best_values(side, *shape, len(self.prior), *rows)
        return values

    def best_value(self, learning: Learning, side: int) -> float:
        """Return what a side's best response in the tree wins."""
        tree, strategy, _ = learning
        return float(self.best_values(tree, side, self.reach(tree, strategy, 1 - side))[0].sum())

    def refined(self, coarse: "VectorCfr", learning: Learning) -> Learning:
        """Go on with single hands, from where CFR on groups of them stands."""
        if coarse.hands == self.hands:
            return learning
        tree, regrets = learning.tree, self.rows(len(learning.tree))
        regrets[:, : self.hands] = learning.regrets.take(coarse._groups, axis=1)
        regrets[:, : self.hands] *= _CARRIED * coarse._shares.sum(1)
        return Learning(tree, self.strategy(tree, coarse.weights(learning)), regrets)

    def start(self, tree: BidTree, weights: NDArray[Any] | None = None) -> Learning:
        """Start from even play, or from a plan's weights."""
        regrets = self.rows(len(tree))
        if weights is None:
            return Learning(tree, self.normalise(tree, self.rows(len(tree))), regrets)
        strategy = self.strategy(tree, weights)
        visits = np.array([self.reach(tree, strategy, side) @ self.prior for side in range(2)])
        inertia = INERTIA * (visits[tree.depths % 2, tree.parents] + MIN_REACH)
        np.multiply(strategy, inertia[:, None], out=regrets)
        regrets *= self.prior
        return Learning(tree, strategy, regrets)

    def solve(self, start: Learning, iterations: int, stopped: Callable[[], bool]) -> Learning:
        """Do some iterations, or fewer once `stopped`. The regrets change in place."""
        tree, _, regrets = start
        average, depths = self.rows(len(tree)), len(tree.levels)
        game = self.owner, self.tremble, tree.first, tree.bids, tree.bidders, self._calls
        path = np.zeros((depths, passes.FRAME), np.int64)
        scratch = self.rows(depths + 2), self.rows(depths * (self.war.bids + 1)), path
        rows = self.roots, self.gadget, regrets, average
        step = max(_NODES_PER_STEP // len(tree), 1)
        for first in range(1, iterations + 1, step):
            last = min(first + step - 1, iterations)
            passes.iterate(self._width, first, last, *game, *rows, *scratch)
            if stopped():
                break
        if self.gadget[2].any():
            self.roots[1 - self.owner] = average[0] / (last * (last + 1) * (2 * last + 1) / 6)
        average[0] = 0.0
        # The last iteration decides only for a hand that never came to a node.
        average += self.normalise(tree, regrets.copy()) * passes.UNREACHED
        return Learning(tree, self.normalise(tree, average), regrets)

    def edited(self, learning: Learning, keep: NDArray[Any], parents: Ints, bids: Ints) -> Learning:
        """Edit the tree as `BidTree.edited` does. A new raise is not played yet."""
        old, strategy, regrets = learning
        tree, origins = old.edited(keep, parents, bids)
        is_new = (origins < 0) | (origins >= len(old))
        moved = self.rows(len(tree)), self.rows(len(tree))
        for before, after in zip((strategy, regrets), moved, strict=True):
            before.take(origins, axis=0, out=after, mode="clip")
            after[is_new] = 0.0
        moved[0][origins < 0] = 1.0  # a bid that was always called
        return Learning(tree, self.normalise(tree, moved[0]), moved[1])
