"""Follows a war's bids, and solves the rest again at each decision after the other side's slip."""

from functools import lru_cache

import numpy as np

from bluffsolve.analysis.families.bidding_war.beliefs import Reading, is_complete, is_expected
from bluffsolve.solver.bidding_war.lookahead import raise_values
from bluffsolve.solver.bidding_war.plan import WarPlan
from bluffsolve.solver.bidding_war.resolving import Rest, resolved, whole_war
from bluffsolve.solver.bidding_war.war import War

_REMEMBERED = 256


def rest_after_slip(war: War, plans: tuple[WarPlan, WarPlan], bids: list[int]) -> Rest | None:
    """Return the strategy of the side to act, unless it is still the plan's own."""
    seat = len(bids) % 2
    if is_complete(plans[seat]) or is_expected(war, plans, bids):
        return None
    rest = _rest(war, plans, seat, tuple(bids))
    return rest if rest and rest.is_new else None


@lru_cache(_REMEMBERED)
def _rest(
    war: War, plans: tuple[WarPlan, WarPlan], seat: int, bids: tuple[int, ...]
) -> Rest | None:
    if not bids:
        return whole_war(war, seat, plans[seat])
    before = _rest(war, plans, seat, bids[:-1])
    rest = before.after(bids[-1]) if before else None
    if rest and rest.may_raise and not is_expected(war, plans, list(bids)):
        return resolved(rest) or rest
    return rest


def reading_of(rest: Rest, hand: int) -> Reading:
    war, tree, values = rest.war, rest.tree, np.empty(rest.war.bids)
    beliefs = war.joint[hand] * rest.rival_reach
    beliefs /= beliefs.sum()
    game = tree.first, tree.bids, rest.weights, war.sums + war.sums[hand]
    raise_values(0, False, 0, np.empty(0), *game, beliefs, values)
    return Reading(beliefs, values, "resolved")
