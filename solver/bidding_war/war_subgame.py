"""Solves the war that a state is about to begin, wherever its cards come from."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from bluffsolve.games.bidding_war.state import Arming
from bluffsolve.solver.bidding_war.bid_tree import complete_tree
from bluffsolve.solver.bidding_war.plan import security_level
from bluffsolve.solver.bidding_war.solve import GROWN, WarMethod, solve_alone
from bluffsolve.solver.bidding_war.war import War, make_war
from bluffsolve.solver.bidding_war.wars import MAX_COMPLETE_NODES, WAR_LP_SEQUENCES, Plans
from bluffsolve.solver.runtime.bounds import ordered_bounds
from bluffsolve.solver.runtime.budget import Budget

WAR_TOL = 0.01  # of a win, for a war that is too large for the LP
_MAX_REMEMBERED = 500
_MAX_HANDS = 64  # past this, hands of one sum are taken for one


class WarSubgame(NamedTuple):
    """One war, solved by itself."""

    war: War
    plans: Plans  # under the key ()
    bounds: tuple[float, float]  # on what the opener wins, where a win is 1


def war_at(state: Arming) -> War:
    """Return a war as numbers.

    Where the sides draw from different cards, the war is joined with its mirror image, in which
    the rival opens. That makes it symmetric, and each side's hand says which of the two it is in.
    """
    rules, unseen = state.battle.rules, state.battle.table.unseen
    if state.from_one_deck:
        if rules.draws != "deck" or len(unseen) < 4:
            return make_war(replace(rules, draws="independent"), ())
        return make_war(rules, tuple((rules.counts - Counter(unseen)).elements()))
    deals: defaultdict[tuple[tuple[int, ...], ...], float] = defaultdict(float)
    for pair, chance in state.chance_outcomes():
        for other, then in state.child(pair).chance_outcomes():
            deals[(0, *(d.value for d in pair)), (1, *(d.value for d in other))] += chance * then
    held = sorted({hand for deal in deals for hand in deal})
    kinds = [(side, sum(cards), *cards) for side, *cards in held]
    if len(held) > _MAX_HANDS:
        kinds = [kind[:2] for kind in kinds]
    different = sorted(set(kinds))
    hands = {hand: different.index(kind) for hand, kind in zip(held, kinds, strict=True)}
    joint = np.zeros((len(different),) * 2)
    for (first, second), chance in deals.items():
        joint[hands[first], hands[second]] += chance / 2
    sums, bids = np.array([kind[1] for kind in different]) - 2 * rules.deck[0], len(rules.bids)
    return War(bids, min(rules.max_bids or bids, bids), hands, sums, joint + joint.T)


def is_small(war: War) -> bool:
    tree = complete_tree(war, min(MAX_COMPLETE_NODES, WAR_LP_SEQUENCES // len(war.sums)))
    return tree is not None


def solve_war_subgame(war: War, budget: Budget, seed: int) -> WarSubgame:
    """Solve a war to the budget's `tol`, where a win is 1."""
    small = is_small(war)
    plans = solve_alone(war, (), WarMethod("lp" if small else GROWN, not small, True), budget, seed)
    levels = []
    for owner in range(2):
        plan = plans[(), owner]
        rivals = sorted({n for hand, n in war.hands.items() if hand[:-2] == (1 - owner,)})
        part = 2 * security_level(war, owner, plan.tree, plan.weights, rivals) if rivals else None
        levels.append(plan.security_level if part is None else part)
    return WarSubgame(war, plans, ordered_bounds(levels[0], -levels[1], 1.0))


def work_key(budget: Budget, seed: int) -> tuple[float, int] | None:
    """Return what a cache must add to its key, so that counted work repeats its result."""
    return (budget.max_iterations, seed) if budget.counts_work else None


class WarCache:
    """Solves war subgames to `WAR_TOL`, and remembers those that the clock did not cut short."""

    def __init__(self) -> None:
        self._solved: LRUCache[Hashable, WarSubgame] = LRUCache(_MAX_REMEMBERED)

    def solve(self, state: Arming, budget: Budget, seed: int) -> WarSubgame:
        key = state.battle.table, state.fighters, work_key(budget, seed)
        if found := self._solved.get(key):
            return found
        found = solve_war_subgame(war_at(state), budget.part(WAR_TOL, 1.0, budget.watcher), seed)
        if not budget.spent:
            self._solved[key] = found
        return found
