"""Improves one side's plan for a war: by rounds of growth, and then CFR on the tree that grew.

Each level of work allows a larger tree and more iterations than the one before, and needs only
the plan. So a saved plan can be improved just as a fresh one can.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.bidding_war.bid_tree import BidTree, complete_tree, full_tree
from bluffsolve.solver.bidding_war.plan import WarPlan, security_level
from bluffsolve.solver.bidding_war.tree_edits import grow, prune
from bluffsolve.solver.bidding_war.vector_cfr import Learning, VectorCfr
from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.simd import SHORT

# A bid this likely to be true is about as good for the opener as handing the opening over, and
# lower ones only enlarge the tree. Found on the real deck; a plan that stalls goes lower.
OPENING_TRUTH = 0.61
CLOSING_TRUTH = 0.1
FIRST_BIDS = 10
MAX_NODES = 300_000
THOROUGH, LAST_LEVEL = 2, 24  # the first level is a quick one, and this one starts again
SEED_ROUNDS, ROUNDS, ROUND_ITERATIONS, NEW_SHARE = 12, 6, 35, 0.25
_SEED_ITERATIONS = 60
_GROWTH, _FEW_BIDS_NODES = 1.35, 40_000
TREMBLE = 0.0005
_COARSE_GAP = 0.004  # below this, trees grow for single hands and not for groups of them
_FINE_GAP = 0.002  # below this, weights of 16 bits are too coarse
_STEPS = np.iinfo(np.uint16).max


def nodes_at(war: War, level: int, owner: int) -> int:
    """The responder must answer every opening, so it gets more nodes.

    With few bids, low ones matter too, and each run of them needs its own answer from the start.
    """
    minimum = _FEW_BIDS_NODES if _few_bids(war) else 0
    return min(max(int((2450, 4950)[owner] * _GROWTH**level), minimum), MAX_NODES)


def iterations_at(level: int) -> int:
    return min(80 * level, int(130 * 1.22 ** (level - 1)))


def cost_of(level: int) -> float:
    """Return the cost of the level after this one. Growing on groups takes a quarter as long."""
    rounds = SEED_ROUNDS if level + 1 == THOROUGH else ROUNDS
    return _GROWTH**level * (rounds * ROUND_ITERATIONS / 4 + iterations_at(level + 1))


def lowest_bid(war: War, widened: int) -> int:
    """Return the lowest bid that a plan may take up."""
    if _few_bids(war):
        return 0
    return max(
        int(np.flatnonzero(war.truth >= OPENING_TRUTH)[-1]) - widened * (widened + 1) // 2, 0
    )


def _few_bids(war: War) -> bool:
    return war.max_bids <= 5 and war.bids ** (war.max_bids - 1) <= 8 * MAX_NODES


def groups_of(war: War) -> Ints | None:
    """Group the hands by their sums, and join rare neighbours, until they fit a short vector.

    A tree that suits such groups suits the hands too, and grows four times as fast.
    """
    if len(war.sums) <= SHORT or war.is_mirrored:
        return None
    groups = np.unique(war.sums, return_inverse=True)[1]
    while len(chances := np.bincount(groups, war.prior)) > SHORT:
        harm = chances[1:] * chances[:-1] / (chances[1:] + chances[:-1]).clip(1e-30)
        groups -= groups > harm.argmin()
    return groups


def first_plan(war: War, owner: int, stopped: Callable[[], bool]) -> WarPlan:
    cfr, coarse = (VectorCfr(war, owner, TREMBLE, groups) for groups in (None, groups_of(war)))
    found = prune(coarse, _seeded(coarse, 0, stopped), nodes_at(war, 0, owner))
    found = cfr.solve(cfr.refined(coarse, found), _SEED_ITERATIONS, stopped)
    return _certified(war, owner, found.tree, _packed(cfr.weights(found), False))


def stand_in(war: War, owner: int) -> WarPlan:
    """Return a plan that takes no work, and whose next level is the thorough one."""
    tree = full_tree(war, owner, [lowest_bid(war, 0)], MAX_NODES)
    assert tree
    plan = _certified(war, owner, tree, np.ones((len(tree), len(war.sums)), np.uint16))
    return replace(plan, level=THOROUGH - 1)


def borrowed(plan: WarPlan, war: War, owner: int) -> WarPlan:
    """Play one war's plan in another."""
    return _certified(war, owner, plan.tree, plan.weights)


def improve(
    plan: WarPlan,
    war: War,
    owner: int,
    *,
    max_nodes: int,
    gap: float,
    opener: WarPlan,
    rng: np.random.Generator,
    stopped: Callable[[], bool],
) -> WarPlan:
    """Do a plan's next level of work. The result is never worse than the plan.

    Args:
        gap: the war's present gap. Trembles and rounding are kept well below it.
        opener: that side's plan, whose low bids the responder may have to take up.
    """
    level, tremble = plan.level + 1, min(TREMBLE, 3 * gap**2)
    cfr, nodes = VectorCfr(war, owner, tremble), min(nodes_at(war, level, owner), max_nodes)
    groups = groups_of(war) if gap > _COARSE_GAP else None
    coarse = cfr if groups is None else VectorCfr(war, owner, tremble, groups)
    chance = rng if level > THOROUGH else None

    def grown(found: Learning, widened: int, rounds: int) -> Learning:
        for _ in range(rounds):
            if stopped():
                break
            size = len(found.tree)
            wanted = min(int(max(nodes * NEW_SHARE, (nodes - size) * 0.8)), size // 2 + 1000)
            found = grow(coarse, found, wanted, lowest_bid(war, widened), chance)
            found = prune(coarse, coarse.solve(found, ROUND_ITERATIONS, stopped), nodes)
        return found

    choices = _fresh_starts(cfr, plan, opener, nodes, gap)
    rounds = ROUNDS if level < THOROUGH else SEED_ROUNDS + level - THOROUGH
    tried = {n: grown(_seeded(coarse, n, stopped), n, rounds) for n in choices}
    tried = tried or {
        plan.widened: grown(coarse.start(plan.tree, plan.weights), plan.widened, ROUNDS)
    }
    if stopped():
        return plan
    widened = max(tried, key=lambda n: -coarse.best_value(tried[n], 1 - owner))
    found = cfr.solve(cfr.refined(coarse, tried[widened]), iterations_at(level), stopped)
    better = _certified(war, owner, found.tree, _packed(cfr.weights(found), gap < _FINE_GAP))
    best = better if better.security_level > plan.security_level else plan
    return replace(best, level=level, widened=widened)


def _fresh_starts(
    cfr: VectorCfr, plan: WarPlan, opener: WarPlan, nodes: int, gap: float
) -> list[int]:
    """List the choices of bids, as values of `widened`, from which a plan should grow anew."""
    may_widen = lowest_bid(cfr.war, plan.widened) > 0
    if plan.level < THOROUGH:  # the opener's tree is the smaller, so it has time for a second try
        return [0, 1] if plan.level and cfr.owner == 0 and may_widen else [0]
    if not may_widen:
        return []
    if plan.level == THOROUGH and opener.widened > plan.widened:
        return [opener.widened]
    # If neither more nodes nor more iterations would help, its choice of bids is what limits it.
    is_stalled = len(plan.tree) < nodes / 4
    if not is_stalled and plan.level > THOROUGH + 1:
        ceiling = cfr.best_value(cfr.start(plan.tree, plan.weights), cfr.owner)
        is_stalled = ceiling - plan.security_level < gap / 12
    return [plan.widened + 1] if is_stalled else []


def _seeded(cfr: VectorCfr, widened: int, stopped: Callable[[], bool]) -> Learning:
    return cfr.solve(cfr.start(_seed(cfr.war, cfr.owner, widened)), _SEED_ITERATIONS, stopped)


def _certified(war: War, owner: int, tree: BidTree, weights: NDArray[Any]) -> WarPlan:
    return WarPlan(
        tree=tree, weights=weights, security_level=security_level(war, owner, tree, weights)
    )


def _packed(weights: NDArray[Any], precise: bool) -> NDArray[Any]:
    return weights if precise else np.rint(weights * _STEPS).astype(np.uint16)


def _seed(war: War, owner: int, widened: int) -> BidTree:
    """Build a tree with every sequence of the bids that matter most."""
    if _few_bids(war) and (tree := complete_tree(war, MAX_NODES)):
        return tree
    low = lowest_bid(war, widened)
    high = int(np.flatnonzero(war.truth >= CLOSING_TRUTH)[-1])
    # Under a cap on the bids, it can pay to use one up cheaply.
    cheap = {0, 1} if war.max_bids < war.bids - low else set()
    count = FIRST_BIDS + widened
    while True:
        step = 1 if high - low < 1.5 * count else (high - low) / count
        allowed = cheap | {min(round(low + step * i), war.bids - 1) for i in range(count)}
        if tree := full_tree(war, owner, sorted(allowed), MAX_NODES):
            return tree
        count -= 1
