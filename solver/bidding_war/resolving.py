"""Solves the rest of a war again, after a bid that its plans did not expect.

This is safe subgame solving (Burch et al., 2014), with the gifts of Brown and Sandholm (2017). Each
of the rival's hands has a *ceiling*: what it could have won against the plan by its best bids. A
new strategy is used only if an exact best response leaves every hand at or under its ceiling. So
the plan's security level still holds, however many of its parts are replaced.

The work is fixed, and depends on nothing that a side holds. So the same bids give the same result.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.bidding_war.bid_tree import BidTree
from bluffsolve.solver.bidding_war.growth import TREMBLE
from bluffsolve.solver.bidding_war.plan import WarPlan, rival_values
from bluffsolve.solver.bidding_war.tree_edits import grow, prune
from bluffsolve.solver.bidding_war.vector_cfr import Learning, VectorCfr
from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.runtime.arrays import Floats

_CARE = 0.2  # a slip that costs a hand this much, where a win is 1, is e times less likely
_GIFT_SPENT = 0.7  # the rest of a gift is room for the error of CFR
_STEP = 2.0  # of the Lagrange multipliers
_NODES, _ROUNDS, _ROUND_ITERATIONS, _ITERATIONS, _TRIES = 2500, 3, 40, 200, 2
_DUST = 2e-3  # a move that is less likely than this is dropped
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, kw_only=True)
class Rest:
    """One side's strategy from some point of a war on. Side 0 of the tree acts there."""

    war: War  # its `max_bids` counts from here
    owner: int
    tree: BidTree
    weights: NDArray[Any]  # as in `WarPlan`
    reach: Floats  # (hands,). The probability that the owner plays to here.
    rival_reach: Floats  # (hands,). The same, in any unit, for the rival that it was trained on.
    ceilings: Floats  # (hands,). Counterfactual values, which the rival's must not exceed.
    is_new: bool = False  # whether it was solved again, here or earlier

    @property
    def may_raise(self) -> bool:
        """Whether the owner is to act, and has a choice."""
        return self.owner == 0 < self.war.max_bids and self.tree.bids[0] + 1 < self.war.bids

    @cached_property
    def values(self) -> Floats:
        """What a best response wins with each hand: here, and after each next move."""
        values = rival_values(self.war, self.owner, self.tree, self.weights, self.reach)
        return values[: self.tree.first[1]].copy()

    @cached_property
    def masses(self) -> Floats:
        """The chance of each of the rival's hands, together with the owner's play to here."""
        return np.asarray(self.reach @ self.war.joint)

    @cached_property
    def gifts(self) -> Floats:
        """How far each of the rival's hands is under its ceiling, where a win is 1."""
        return _share(self.ceilings - self.values[0], self.masses)

    def after(self, bid: int) -> "Rest | None":
        """Go on by one bid. Return None if it is the owner's, and the strategy never makes it."""
        node, own = self.tree.child(0, bid), self.owner == 0
        if node is None or (own and self.tree.bids[node] != bid):
            return None
        siblings = self.weights[self.tree.first[0] : self.tree.first[1]]
        chances = self.weights[node] / siblings.sum(0, dtype=np.float64)
        reach, ceilings = self.reach, self.ceilings
        if own:  # the owner's moves share each gift
            reach = reach * chances
            ceilings = self.values[node] + self.gifts * (reach @ self.war.joint)
        if not reach @ self.war.prior:
            return None
        tree, origins = self.tree.below(node, bid)
        return replace(
            self,
            war=replace(self.war, max_bids=self.war.max_bids - 1),
            owner=1 - self.owner,
            tree=tree,
            weights=self.weights[origins],
            reach=reach,
            rival_reach=self.rival_reach * (1.0 if own else chances),
            ceilings=ceilings,
        )


def whole_war(war: War, owner: int, plan: WarPlan) -> Rest:
    ones = np.sign(war.prior)
    ceilings = rival_values(war, owner, plan.tree, plan.weights, ones)[0].copy()
    return Rest(
        war=war,
        owner=owner,
        tree=plan.tree,
        weights=plan.weights,
        reach=ones,
        rival_reach=ones,
        ceilings=ceilings,
    )


def resolved(rest: Rest) -> Rest | None:
    """Solve a rest in which the owner is to act. Return None if the result is not safe.

    A rival is taken to slip the more often, the less it costs. A hand that would then win more than
    its ceiling is given more weight, until it does not.
    """
    war, hands, unit = rest.war, len(rest.reach), rest.reach @ rest.war.prior
    masses, likelihoods = rest.masses / unit, np.exp(-rest.gifts / _CARE)
    cfr = VectorCfr(war, 0, TREMBLE)
    cfr.roots[:, :hands] = rest.reach / unit, likelihoods / (likelihoods @ masses)
    targets = (rest.ceilings / unit) - (1 - _GIFT_SPENT) * rest.gifts * masses
    cfr.gadget[:3, :hands] = cfr.roots[1, :hands], targets, _share(np.full(hands, _STEP), masses)

    rng = np.random.default_rng(0)
    learning = prune(cfr, _with_every_raise(cfr, rest), _NODES)
    for _ in range(_ROUNDS):
        learning = prune(cfr, cfr.solve(learning, _ROUND_ITERATIONS, bool), _NODES)
        learning = grow(cfr, learning, _NODES // 3, 0, rng)
    for _ in range(_TRIES):
        learning = cfr.solve(learning, _ITERATIONS, bool)
        tree, weights = learning.tree, cfr.weights(learning)
        weights[(tree.depths % 2 == 1)[:, None] & (weights < _DUST)] = 0.0
        rival_reach = cfr.roots[1, :hands].astype(np.float64)
        found = replace(rest, tree=tree, weights=weights, rival_reach=rival_reach, is_new=True)
        if found.gifts.min() >= -_ROUNDING:
            return found
        cfr.gadget[1, :hands] += 2 * np.minimum(found.gifts, 0.0) * masses
    return None


def _with_every_raise(cfr: VectorCfr, rest: Rest) -> Learning:
    """Add the first raises that a tree lacks. The owner calls any answer to them, for now."""
    war, tree = rest.war, rest.tree
    raises = np.setdiff1d(np.arange(tree.bids[0] + 1, war.bids), tree.bids[tree.depths == 1])
    answered = np.flatnonzero((raises + 1 < war.bids) & (war.max_bids > 1))
    return cfr.edited(
        cfr.start(tree, rest.weights),
        np.ones(len(tree), dtype=bool),
        np.concatenate([np.zeros_like(raises), len(tree) + answered]),
        np.concatenate([raises, raises[answered] + 1]),
    )


def _share(amounts: Floats, masses: Floats) -> Floats:
    return np.asarray(np.divide(amounts, masses, out=np.zeros_like(masses), where=masses > 0))
