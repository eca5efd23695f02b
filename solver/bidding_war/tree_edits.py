"""The two edits of a war's tree: drop the raises that its owner seldom makes, and try new ones."""

import numpy as np

from bluffsolve.solver.bidding_war.vector_cfr import Learning, VectorCfr

_RARE_VISITS = 0.001  # the rival counts as coming this often even where it never does
_NEVER = 1e-9


def prune(cfr: VectorCfr, learning: Learning, nodes: int) -> Learning:
    """Keep the owner's raises that are played most often, in about `nodes` nodes.

    The rest of a war keeps all its first raises, so that each has an EV.
    """
    owner, (tree, strategy, _) = cfr.owner, learning
    own, rival = (cfr.reach(tree, strategy, side) @ cfr.prior for side in (owner, 1 - owner))
    bidding = ~tree.is_call & (tree.depths > 0)
    raises = bidding & (tree.bidders == owner)
    use = np.where(raises, own**2 * (rival + _RARE_VISITS), np.inf)
    if tree.bids[0] >= 0:
        use[tree.depths == 1] = np.inf
    for level in tree.levels[1:]:
        use[level] = np.minimum(use[level], use[tree.parents[level]])
    minimum = np.partition(use, -nodes)[-nodes] if nodes < len(tree) else 0.0
    keep = use >= min(max(minimum, _NEVER**1.5), use[raises].max(initial=0.0))

    # Neighbouring runs that the owner always calls become one.
    called = keep & bidding & ~raises
    called[tree.parents[keep & raises]] = False
    joins = called & np.roll(called, 1) & (tree.parents == np.roll(tree.parents, 1))
    heads = np.maximum.accumulate(np.where(joins, 0, np.arange(len(tree))))
    np.add.at(strategy, heads[joins], strategy[joins])
    nothing = np.zeros(0, dtype=np.int64)
    return cfr.edited(learning, keep & ~joins, nothing, nothing)


def grow(
    cfr: VectorCfr, learning: Learning, nodes: int, lowest: int, rng: np.random.Generator | None
) -> Learning:
    """Add about `nodes` nodes, for the raises that would gain most if they were called.

    Args:
        rng: adds chance to the choice, so that a raise that was tried in vain gives way.
    """
    war, owner, (tree, strategy, _) = cfr.war, cfr.owner, learning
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
    gains *= 0.3 ** np.cumsum(gains > 0, axis=1)  # favours low raises, and so more nodes
    if rng:
        gains *= rng.exponential(size=gains.shape)
    hopeful = np.flatnonzero(gains)
    chosen = hopeful[np.argsort(-gains.flat[hopeful])[: nodes // 4]]
    at, raised = places[chosen // war.bids], chosen % war.bids

    # The rival may answer a new raise with any higher bid, which the owner calls for now.
    answered = np.flatnonzero((raised + 1 < war.bids) & (tree.depths[at] + 1 < war.max_bids))
    split = np.unique(at[leaves[at] & (tops[at] > tree.bids[at])])
    return cfr.edited(
        learning,
        np.ones(len(tree), dtype=bool),
        np.concatenate([at, tree.parents[split], len(tree) + answered]),
        np.concatenate([raised, tree.bids[split] + 1, raised[answered] + 1]),
    )
