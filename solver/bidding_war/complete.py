"""Solves a war whose whole tree is small, in sequence form, by any generic method."""

import numpy as np

from bluffsolve.solver.bidding_war.bid_tree import BidTree
from bluffsolve.solver.bidding_war.plan import WarPlan, security_level
from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.extensive.engine import solve_form
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget


def solve_complete(war: War, tree: BidTree, method: str, budget: Budget) -> list[WarPlan]:
    """Return both sides' plans."""
    hands, sides = len(war.sums), tree.depths % 2
    inner = np.flatnonzero(~tree.is_leaf)
    inner = inner[np.argsort(sides[inner], kind="stable")]
    counts = np.diff(tree.first)
    starts = np.cumsum(np.concatenate([[2], np.repeat(counts[inner], hands)]))

    # An infoset is a node and a hand. `moves` is the sequence that a hand takes into a node.
    node_starts = np.zeros((len(tree), hands), dtype=np.int64)
    node_starts[inner] = starts[:-1].reshape(-1, hands)
    moves = node_starts[tree.parents] + (np.arange(len(tree)) - tree.first[tree.parents])[:, None]
    moves[0] = 0
    last = np.zeros((2, len(tree), hands), dtype=np.int64)
    last[1] = 1
    for depth, level in enumerate(tree.levels[1:]):
        last[:, level] = last[:, tree.parents[level]]
        last[depth % 2, level] = moves[level]

    ends, (first, second) = np.flatnonzero(tree.is_leaf), np.nonzero(war.joint)
    true = war.sums[first] + war.sums[second] >= tree.bids[ends, None]
    payoffs = np.where(true == (tree.bidders[ends, None] == 0), 1.0, -1.0).ravel()
    leaves = [last[0, ends][:, first].ravel(), last[1, ends][:, second].ravel()]
    form = SequenceForm.build(
        owned=(np.searchsorted(sides[inner], np.arange(3)) * hands).astype(np.uint32),
        starts=starts.astype(np.uint32),
        parents=last[sides[inner], inner].ravel().astype(np.uint32),
        leaves=np.column_stack(leaves).astype(np.uint32),
        chances=np.tile(war.joint[first, second], len(ends)),
        payoffs=np.array([payoffs, -payoffs]),
    )
    answer = solve_form(form, method, budget)

    def plan(owner: int) -> WarPlan:
        own = (sides != owner)[:, None]  # the side to act after the owner's move is the other
        weights: Floats = np.where(own, answer.profile[moves], answer.expected[moves])
        return WarPlan(
            tree=tree, weights=weights, security_level=security_level(war, owner, tree, weights)
        )

    return [plan(0), plan(1)]
