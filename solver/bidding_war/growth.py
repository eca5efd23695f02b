"""Improves one side's plan for a war: drops the raises that it does not use, and tries new ones.

Each level of work allows a larger tree and more iterations than the one before, and starts from
the plan alone. So a saved plan can be improved just as a fresh one can.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.bidding_war.bid_tree import BidTree, complete_tree, full_tree
from bluffsolve.solver.bidding_war.plan import WarPlan, security_level
from bluffsolve.solver.bidding_war.vector_cfr import VectorCfr
from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.runtime.arrays import Singles

# A bid this likely to be true is about as good for the opener as handing the opening over, and
# lower ones only enlarge the tree. Found on the real deck; a plan that stalls goes lower.
OPENING_TRUTH = 0.61
CLOSING_TRUTH = 0.1
FIRST_BIDS = 10
MAX_NODES = 300_000
LAST_LEVEL = 24
ROUNDS, ROUND_ITERATIONS, NEW_SHARE = 3, 50, 0.25
_GROWTH, _FEW_BIDS_NODES = 1.35, 40_000
TREMBLE = 0.001
_FINE_GAP = 0.002  # below this, weights of 16 bits are too coarse
_RARE_VISITS = 0.001  # the rival counts as coming this often even where it never does
_NEVER = 1e-9
_STEPS = np.iinfo(np.uint16).max


def nodes_at(war: War, level: int, owner: int) -> int:
    """The responder must answer every opening, so it gets more nodes.

    With few bids, low ones matter too, and each run of them needs its own answer from the start.
    """
    minimum = _FEW_BIDS_NODES if _few_bids(war) else 0
    return min(max(int((2500, 4000)[owner] * _GROWTH**level), minimum), MAX_NODES)


def iterations_at(level: int) -> int:
    return int(120 * 1.22**level)


def cost_of(level: int) -> float:
    return _GROWTH**level * (ROUNDS * ROUND_ITERATIONS * 2 + iterations_at(level))


def lowest_bid(war: War, widened: int) -> int:
    """Return the lowest bid that a plan may take up."""
    if _few_bids(war):
        return 0
    return max(
        int(np.flatnonzero(war.truth >= OPENING_TRUTH)[-1]) - widened * (widened + 1) // 2, 0
    )


def _few_bids(war: War) -> bool:
    return war.max_bids <= 5 and war.bids ** (war.max_bids - 1) <= 8 * MAX_NODES


def first_plan(war: War, owner: int, stopped: Callable[[], bool]) -> WarPlan:
    cfr, tree = VectorCfr(war, owner, TREMBLE), _seed(war, owner, 0)
    strategy = cfr.solve(tree, None, 60, stopped)
    tree, strategy = prune(cfr, owner, tree, strategy, nodes_at(war, 0, owner))
    return _certified(war, owner, tree, _packed(cfr, cfr.solve(tree, strategy, 60, stopped), False))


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
    rng: np.random.Generator,
    stopped: Callable[[], bool],
) -> WarPlan:
    """Do a plan's next level of work. The result is never worse than the plan.

    Args:
        gap: the war's present gap. Trembles and rounding are kept well below it.
    """
    level, widened = plan.level + 1, plan.widened
    cfr = VectorCfr(war, owner, min(TREMBLE, 3 * gap**2))
    nodes, tree, rounds = min(nodes_at(war, level, owner), max_nodes), plan.tree, ROUNDS
    strategy = cfr.strategy(tree, plan.weights)
    ceiling = cfr.best_values(tree, owner, cfr.reach(tree, strategy, 1 - owner))[0].sum()
    stalled = len(tree) < nodes / 4 or (level > 4 and ceiling - plan.security_level < gap / 12)
    if stalled and lowest_bid(war, widened) > 0:
        # Neither more nodes nor more iterations would help: its choice of bids is what limits it.
        widened, rounds = widened + 1, 3 * ROUNDS
        tree = _seed(war, owner, widened)
        strategy = cfr.solve(tree, None, iterations_at(level), stopped)
    for _ in range(rounds):
        if stopped():
            return plan
        wanted = int(max(nodes * NEW_SHARE, (nodes - len(tree)) * 0.8))
        wanted = min(wanted, len(tree) // 2 + 1000)
        tree, strategy = grow(cfr, owner, tree, strategy, wanted, lowest_bid(war, widened), rng)
        strategy = cfr.solve(tree, strategy, ROUND_ITERATIONS, stopped)
        tree, strategy = prune(cfr, owner, tree, strategy, nodes)
    strategy = cfr.solve(tree, strategy, iterations_at(level), stopped)
    better = _certified(war, owner, tree, _packed(cfr, strategy, gap < _FINE_GAP))
    best = better if better.security_level > plan.security_level else plan
    return replace(best, level=level, widened=widened)


def _certified(war: War, owner: int, tree: BidTree, weights: NDArray[Any]) -> WarPlan:
    return WarPlan(
        tree=tree, weights=weights, security_level=security_level(war, owner, tree, weights)
    )


def _packed(cfr: VectorCfr, strategy: Singles, precise: bool) -> NDArray[Any]:
    weights = strategy[:, : cfr.hands]
    return weights.copy() if precise else np.rint(weights * _STEPS).astype(np.uint16)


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


def prune(
    cfr: VectorCfr, owner: int, tree: BidTree, strategy: Singles, nodes: int
) -> tuple[BidTree, Singles]:
    """Keep the owner's raises that are played most often, in about `nodes` nodes.

    The rest of a war keeps all its first raises, so that each has an EV.
    """
    own, rival = (cfr.reach(tree, strategy, side) @ cfr.prior for side in (owner, 1 - owner))
    bidding = ~tree.is_call & (tree.depths > 0)
    raises = bidding & (tree.bidders == owner)
    use = np.where(raises, own * (rival + _RARE_VISITS), np.inf)
    if tree.bids[0] >= 0:
        use[tree.depths == 1] = np.inf
    for level in tree.levels[1:]:
        use[level] = np.minimum(use[level], use[tree.parents[level]])
    minimum = np.partition(use, -nodes)[-nodes] if nodes < len(tree) else 0.0
    keep = use >= min(max(minimum, _NEVER), use[raises].max(initial=0.0))

    # Neighbouring runs that the owner always calls become one.
    called = keep & bidding & ~raises
    called[tree.parents[keep & raises]] = False
    joins = called & np.roll(called, 1) & (tree.parents == np.roll(tree.parents, 1))
    heads = np.maximum.accumulate(np.where(joins, 0, np.arange(len(tree))))
    np.add.at(strategy, heads[joins], strategy[joins])
    nothing = np.zeros(0, dtype=np.int64)
    pruned, origins = tree.edited(keep & ~joins, nothing, nothing)
    return pruned, cfr.normalise(pruned, strategy[origins])


def grow(
    cfr: VectorCfr,
    owner: int,
    tree: BidTree,
    strategy: Singles,
    nodes: int,
    lowest: int,
    rng: np.random.Generator,
) -> tuple[BidTree, Singles]:
    """Add about `nodes` nodes, for the raises that would gain most if they were called."""
    war = cfr.war
    own, rival = (cfr.reach(tree, strategy, side) for side in (owner, 1 - owner))
    values, tops, leaves = cfr.best_values(tree, owner, rival), tree.tops(war), tree.is_leaf
    deciding = (tree.depths % 2 == owner) & ~tree.is_call & (tree.depths < war.max_bids)
    places = np.flatnonzero(deciding & ((own @ cfr.prior) * (rival @ cfr.prior) > _NEVER))

    barred = np.where(leaves, tree.bids, tops)[places, None]  # a run that is called can be split
    bids = np.arange(war.bids)
    missing = (bids > barred) & (bids >= lowest)
    missing = np.where(tree.depths[places, None] + 1 == war.max_bids, bids == barred + 1, missing)
    present = np.flatnonzero(np.isin(tree.parents, places))
    present = present[present > 0]
    missing[np.searchsorted(places, tree.parents[present]), tree.bids[present]] = False
    gains = np.zeros(missing.shape)
    for bid in np.flatnonzero(missing.any(axis=0)):
        at = places[missing[:, bid]]
        gained = np.maximum(rival[at] @ cfr.calls[bid] - values[at], 0)
        gains[missing[:, bid], bid] = np.einsum("nh,nh->n", gained, own[at])
    # Chance lets a raise that was tried in vain give way; halving spreads the tries over nodes.
    gains *= rng.exponential(size=gains.shape) * 0.5 ** np.cumsum(gains > 0, axis=1)
    hopeful = np.flatnonzero(gains)
    chosen = hopeful[np.argsort(-gains.flat[hopeful])[: nodes // 4]]
    at, raised = places[chosen // war.bids], chosen % war.bids

    # The rival may answer a new raise with any higher bid, which the owner calls for now.
    answered = np.flatnonzero((raised + 1 < war.bids) & (tree.depths[at] + 1 < war.max_bids))
    split = np.unique(at[leaves[at] & (tops[at] > tree.bids[at])])
    grown, origins = tree.edited(
        np.ones(len(tree), dtype=bool),
        np.concatenate([at, tree.parents[split], len(tree) + answered]),
        np.concatenate([raised, tree.bids[split] + 1, raised[answered] + 1]),
    )
    weights = strategy[np.minimum(origins, len(tree) - 1)]
    weights[origins >= len(tree)] = 1e-6
    weights[(origins < 0) | (origins >= len(tree) + len(at) + len(split))] = 1.0
    return grown, cfr.normalise(grown, weights)
