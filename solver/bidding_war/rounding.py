"""Prunes and rounds a battle's strategy, and certifies what is left."""

from dataclasses import replace
from typing import Any

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.solver.bidding_war import growth, tree_edits
from bluffsolve.solver.bidding_war.guesses import Guesses, Guessing
from bluffsolve.solver.bidding_war.plan import WarPlan, security_level
from bluffsolve.solver.bidding_war.solve import BattleAnswer
from bluffsolve.solver.bidding_war.vector_cfr import VectorCfr
from bluffsolve.solver.bidding_war.war import War, make_war
from bluffsolve.solver.bidding_war.wars import Plans, Side, war_bounds
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.bounds import ordered_bounds
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.mixes import rounded
from bluffsolve.solver.runtime.workers import working

_MAX_BRANCHES = 200
_KEPT_NODES, _ITERATIONS = 0.7, 150


def rounded_plan(war: War, owner: int, plan: WarPlan, parts: int, prune: float) -> WarPlan:
    """Drop a move if the chance that its hand makes all its bids up to it is under `prune`."""
    tree, weights = plan.tree, plan.weights.astype(np.float64)
    reach, counts = np.ones(weights.shape), np.diff(tree.first)
    for depth, (level, below) in enumerate(zip(tree.levels, tree.levels[1:], strict=False)):
        reach[below] = reach[tree.parents[below]]
        if depth % 2 != owner:
            continue
        for count in np.unique(counts[level][counts[level] > 0]):
            nodes = level.start + np.flatnonzero(counts[level] == count)
            at, hands = np.nonzero(reach[nodes])
            moves = tree.first[nodes[at], None] + np.arange(count), hands[:, None]
            mixes = weights[moves] / weights[moves].sum(axis=1, keepdims=True)
            weights[moves] = rounded(mixes, parts, prune / reach[moves])
        reach[below] *= weights[below]
    return replace(plan, weights=weights, security_level=security_level(war, owner, tree, weights))


def rounded_battle(rules: Rules, answer: BattleAnswer, parts: int, prune: float) -> BattleAnswer:
    """Round the wars, and then guesses that are solved for what the rounded wars are worth."""
    guesses = Guesses(rules)
    wars = {key: make_war(rules, key) for key in guesses.wars}
    plans = {
        (key, owner): rounded_plan(wars[key], owner, plan, parts, prune)
        for (key, owner), plan in answer.plans.items()
    }
    values = war_bounds(plans, guesses.wars)
    first, second = (_rounded_guesses(guesses, s, values[s], parts, prune) for s in range(2))
    return certified(rules, replace(answer, guessing=(first, second), plans=plans))


def with_smaller_trees(rules: Rules, plans: Plans, budget: Budget) -> Plans | None:
    """Drop the raises that are played least, and solve again. None if no tree gets smaller."""

    def job(side: Side) -> WarPlan:
        (key, owner), plan = side, plans[side]
        cfr = VectorCfr(war := make_war(rules, key), owner, growth.TREMBLE)
        nodes = max(int(len(plan.tree) * _KEPT_NODES), 1)
        pruned = tree_edits.prune(cfr, cfr.start(plan.tree, plan.weights), nodes)
        tree, weights = pruned.tree, cfr.weights(cfr.solve(pruned, _ITERATIONS, lambda: False))
        level = security_level(war, owner, tree, weights)
        return WarPlan(tree=tree, weights=weights, security_level=level)

    with working(budget, "smaller wars") as workers:
        smaller = dict(zip(plans, workers.map(job, plans), strict=True))
    return (
        smaller if any(len(smaller[side].tree) < len(plans[side].tree) for side in plans) else None
    )


def certified(rules: Rules, answer: BattleAnswer) -> BattleAnswer:
    """Set the bounds by best responses to the guesses, given the plans' security levels."""
    guesses = Guesses(rules)
    values = war_bounds(answer.plans, guesses.wars)
    low, high = (rules.stake * guesses.bound(s, answer.guessing[s], values[s]) for s in range(2))
    return replace(answer, bounds=ordered_bounds(low, high, rules.stake * guesses.scale))


def _rounded_guesses(
    guesses: Guesses, seat: int, wars: Floats, parts: int, prune: float
) -> Guessing:
    """Round each probability up or down, whichever way leaves a best response the least.

    Every battle has guesses and few have a war, so rounding to the nearest would cost most here.
    """
    solved, name = guesses.solve(seat, wars), ("first", "second")[seat]
    mixes = rounded(getattr(solved, name), 0, prune)
    found = [rounded(mixes, parts, 0.0)]
    if parts and (searched := _best_rounding(guesses, seat, wars, mixes * parts)) is not None:
        found.append(searched / parts)
    candidates = [replace(solved, **{name: each}) for each in found]
    return max(candidates, key=lambda each: (1 - 2 * seat) * guesses.bound(seat, each, wars))


def _best_rounding(guesses: Guesses, seat: int, wars: Floats, shares: Floats) -> Floats | None:
    """Solve the sequence-form LP as an integer program, within one of `shares`."""
    from scipy import optimize, sparse

    a, b, g, h = np.nonzero((guesses.deals > 0)[:, :, None, None] & guesses.legal)
    paid = (1 - 2 * seat) * guesses.payoffs(wars)[a, b, g, h] * guesses.deals[a, b] / guesses.scale
    count = len(guesses.legal)
    sequences = a * count + g, (b * count + g) * count + h
    replies, rows = np.unique(sequences[1 - seat], return_inverse=True)
    used = np.flatnonzero(shares)
    payoffs = sparse.csc_array((paid, (rows, sequences[seat])), (len(replies), shares.size))
    # The variables are the used shares, and then what the seat wins at each infoset of the rival.
    own, rivals = (
        sparse.csr_array((np.ones(len(s)), (np.arange(len(s)), s // count)))
        for s in (used, replies)
    )
    free = np.full(rivals.shape[1], np.inf)
    totals = shares.sum(axis=-1).ravel().round()
    blocks: list[list[Any]] = [[payoffs[:, used], -rivals], [own.T, None]]
    result = optimize.milp(
        np.concatenate([np.zeros(len(used)), -(rivals.sum(axis=0) > 0).astype(float)]),
        integrality=np.concatenate([np.ones(len(used)), np.zeros(len(free))]),
        bounds=optimize.Bounds(
            np.concatenate([np.floor(shares.flat[used]), -free]),
            np.concatenate([np.ceil(shares.flat[used]), free]),
        ),
        constraints=optimize.LinearConstraint(
            sparse.block_array(blocks),
            np.concatenate([np.zeros(len(replies)), totals]),
            np.concatenate([np.full(len(replies), np.inf), totals]),
        ),
        options={"node_limit": _MAX_BRANCHES},
    )
    if result.x is None:
        return None
    whole = np.zeros(shares.shape)
    whole.flat[used] = result.x[: len(used)].round()
    return whole
