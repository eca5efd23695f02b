"""What a war's bids say about the other hand, and how the other side will go on.

The first of these that explains the bids is used:

1. the other side's own strategy;
2. the rival that the asker's strategy was trained against, which makes every bid;
3. after both sides have left their strategies, the most similar bids that a strategy does make.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.arrays import Floats, Ints
from bluffsolve.solver.battle.lookahead import COMMON, common_chances, raise_values
from bluffsolve.solver.battle.plan import WarPlan
from bluffsolve.solver.battle.war import War

RARE = 1e-3  # a bid that is less likely than this says too little to go by
_RECALL = np.array([4.0, 1.0, 0.5])  # how much the last three bids count in similarity


class Reading(NamedTuple):
    beliefs: Floats  # (hands,). Sums to 1.
    values: Floats  # (bids,). What each raise wins, with best play after it.
    source: int  # 1, 2 or 3, as listed above


class Path(NamedTuple):
    node: int
    own: list[int]  # the nodes of the plan owner's bids on the way
    rival: list[int]


def follow(plan: WarPlan, owner: int, bids: list[int]) -> Path | None:
    """Follow bids through a tree, if it has all of the owner's."""
    tree, node = plan.tree, 0
    moves: tuple[list[int], list[int]] = ([], [])
    for depth, bid in enumerate(bids):
        begin, stop = int(tree.first[node]) + (depth > 0), int(tree.first[node + 1])
        node = begin + int(tree.bids[begin:stop].searchsorted(bid, "right")) - 1
        if node < begin or (depth % 2 == owner and tree.bids[node] != bid):
            return None
        moves[depth % 2 != owner].append(node)
    return Path(node, *moves)


def chances_of(plan: WarPlan, node: int) -> Floats:
    """Return the probability with which each hand makes the move into a node."""
    parent = plan.tree.parents[node]
    siblings = plan.weights[plan.tree.first[parent] : plan.tree.first[parent + 1]]
    return np.asarray(plan.weights[node] / siblings.sum(axis=0, dtype=np.float64))


class Reader:
    def __init__(self, war: War, plans: tuple[WarPlan, WarPlan]) -> None:
        self.war, self.plans = war, plans

    def read(self, hand: int, bids: list[int]) -> Reading:
        seat, prior = len(bids) % 2, self.war.joint[hand]
        theirs, mine = self.plans[1 - seat], self.plans[seat]
        if path := follow(theirs, 1 - seat, bids):
            beliefs = _after(theirs, path.own, prior, RARE)
            if beliefs is not None:
                return Reading(beliefs, self._values(theirs, path.node, hand, beliefs, True), 1)
        if path := follow(mine, seat, bids):
            beliefs = _after(mine, path.rival, prior, 0.0)
            if beliefs is not None:
                return Reading(beliefs, self._values(mine, path.node, hand, beliefs, False), 2)
        if similar := self._similar(bids):
            plan, node = similar
            beliefs = _after(plan, _ancestry(plan, node)[::2], prior, 0.0)
            if beliefs is not None:
                return Reading(beliefs, self._values(plan, node, hand, beliefs, True), 3)
        # No strategy bids this high. The bidder more likely holds a hand that could make it true.
        war = self.war
        beliefs = prior * (1e-9 + (war.sums[:, None] + war.sums >= bids[-1]) @ war.prior)
        beliefs /= beliefs.sum()
        return Reading(beliefs, self._values(mine, len(mine.tree) - 1, hand, beliefs, True), 3)

    def _values(self, plan: WarPlan, node: int, hand: int, beliefs: Floats, free: bool) -> Floats:
        tree, values = plan.tree, np.empty(self.war.bids)
        sums = self.war.sums + self.war.sums[hand]
        raise_values(node, free, tree.first, tree.bids, plan.weights, sums, beliefs, values)
        return values

    def _similar(self, bids: list[int]) -> tuple[WarPlan, int] | None:
        """Find a node at which a plan's owner has just made a similar bid, and no lower."""
        owners, nodes, depths, recent, rarity = self.index
        lowest = recent[:, 0].min(initial=self.war.bids)
        wanted = np.maximum([*bids[::-1], -1, -1, -1][:3], lowest)
        fits = recent[:, 0] >= wanted[0]
        if self.war.max_bids < self.war.bids:
            left = self.war.bids - wanted[0]  # a cap that cannot bind any more may differ
            fits &= (depths == len(bids)) | (
                np.maximum(depths, len(bids)) + left <= self.war.max_bids
            )
        found = np.flatnonzero(fits)
        distance = np.abs(recent[found] - wanted) @ _RECALL + rarity[found]
        if not len(found):
            return None
        best = found[distance.argmin()]
        return self.plans[owners[best]], int(nodes[best])

    @cached_property
    def index(self) -> tuple[Ints, Ints, Ints, Ints, Floats]:
        """The owners' common bids: owner, node, depth, last three bids, and a cost for rarity."""
        columns, lowest = [], self.war.bids
        for owner, plan in enumerate(self.plans):
            tree, parents = plan.tree, plan.tree.parents
            chances = np.zeros(len(tree))
            common_chances(tree.first, tree.parents, plan.weights, self.war.prior, chances)
            nodes = np.flatnonzero((tree.bidders == owner) & ~tree.is_call & (chances > COMMON))
            recent = tree.bids[np.column_stack([nodes, parents[nodes], parents[parents[nodes]]])]
            lowest = recent[nodes > 0, 0].min(initial=lowest)
            rarity = -0.3 * np.log(chances[nodes])
            columns.append((np.full(len(nodes), owner), nodes, tree.depths[nodes], recent, rarity))
        owners, nodes, depths, recent, rarity = map(np.concatenate, zip(*columns, strict=True))
        # Bids below all that the strategies make are alike: they only hand the opening over.
        return owners, nodes, depths, np.maximum(recent, lowest - 1), rarity


def _ancestry(plan: WarPlan, node: int) -> list[int]:
    nodes = []
    while node:
        nodes.append(node)
        node = int(plan.tree.parents[node])
    return nodes


def _after(plan: WarPlan, moves: list[int], prior: Floats, least: float) -> Floats | None:
    """Update beliefs by Bayes's rule, unless a move was no likelier than `least`."""
    beliefs = prior / prior.sum()
    for node in moves:
        beliefs = beliefs * chances_of(plan, node)
        if (chance := beliefs.sum()) <= least:
            return None
        beliefs /= chance
    return beliefs
