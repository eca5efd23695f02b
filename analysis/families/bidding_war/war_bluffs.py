"""How often the bids of a war are bluffs, when the two plans meet."""

import numpy as np

from bluffsolve.analysis.families.bidding_war.beliefs import chances_of, follow
from bluffsolve.solver.bidding_war.plan import WarPlan
from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.runtime.arrays import Floats


def count_bids(
    war: War, plans: tuple[WarPlan, WarPlan], threshold: float, min_reach: float
) -> tuple[float, float]:
    """Return the expected number of bids in a war, and of bluffs among them.

    Args:
        min_reach: what follows a sequence of bids that is less likely than this is left out.
    """
    true = war.sums[:, None] + war.sums >= np.arange(war.bids)[:, None, None]
    bluffs = (true * war.joint).sum(axis=2) < threshold * war.prior  # by bid and hand
    made = bluffed = 0.0
    everyone = np.ones(len(war.sums))
    open_wars: list[tuple[list[int], Floats, Floats]] = [([], everyone, everyone)]
    while open_wars:
        bids, own, other = open_wars.pop()
        plan = plans[len(bids) % 2]
        path, met = follow(plan, len(bids) % 2, bids), war.joint @ other
        assert path is not None
        for node in range(plan.tree.first[path.node] + bool(bids), plan.tree.first[path.node + 1]):
            bid, reach = int(plan.tree.bids[node]), own * chances_of(plan, node)
            made += (chance := float(reach @ met))
            bluffed += float((reach * met)[bluffs[bid]].sum())
            if chance > min_reach:
                open_wars.append(([*bids, bid], other, reach))
    return made, bluffed
