"""Solves the wars, then the battle above them, and spends more work where the gap comes from.

Seat 0 plans its guesses with what it is sure to win in each war, and seat 1 with the most that it
can lose. Each seat's whole strategy then has a security level, and the two bound the value.

An iteration of the budget is a round of growth, or in a complete tree an iteration of CFR.
"""

from dataclasses import dataclass
from typing import NamedTuple

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.solver.bidding_war.guesses import Guesses, Guessing
from bluffsolve.solver.bidding_war.war import War, WarKey, make_war
from bluffsolve.solver.bidding_war.wars import Plans, Wars, war_bounds
from bluffsolve.solver.runtime.bounds import ordered_bounds
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

GROWN = "cfr+"  # the method that can grow its trees; the others need the complete tree
# A war that the equilibrium avoids adds nothing to the battle's gap, but a real opponent may force
# it. So every war is solved to this many times the battle's tolerance.
WAR_SLACK = 30
_UNFOUGHT_SHARE = 0.15  # of the attention goes to all wars alike


class WarMethod(NamedTuple):
    """How wars are solved."""

    name: str
    grown: bool  # in trees that grow, or else in the complete tree
    fall_back: bool  # where the LP gives no answer, answer by DCFR


@dataclass(frozen=True, kw_only=True)
class BattleAnswer:
    """Both seats' strategies for one battle, and the bounds that they certify."""

    guessing: tuple[Guessing, Guessing]  # by seat
    plans: Plans
    bounds: tuple[float, float]  # on seat 0's value, with the stake
    method: str

    @property
    def gap(self) -> float:
        return self.bounds[1] - self.bounds[0]


def solve_battle(
    rules: Rules,
    method: WarMethod,
    budget: Budget,
    seed: int,
    start: BattleAnswer | None,
    guesses: Guesses | None = None,
) -> BattleAnswer:
    """Solve a battle. The answer is never further from equilibrium than `start`."""
    guesses, tol = guesses or Guesses(rules), budget.tol / rules.war_worth
    with working(budget, "wars") as workers, budget.interruptible():
        keys = guesses.wars
        plans = dict(start.plans) if start else {}
        wars = Wars({key: make_war(rules, key) for key in keys}, plans, workers, seed)

        def answer(name: str) -> BattleAnswer:
            values = war_bounds(wars.plans, keys)
            first, second = workers.map(lambda seat: guesses.solve(seat, values[seat]), range(2))
            low = rules.stake * guesses.bound(0, first, values[0])
            high = rules.stake * guesses.bound(1, second, values[1])
            return BattleAnswer(
                guessing=(first, second),
                plans=dict(wars.plans),
                bounds=ordered_bounds(low, high, rules.stake * guesses.scale),
                method=name,
            )

        if not method.grown:
            return answer(wars.solve_completely(method.name, tol, method.fall_back))
        wars.begin()
        before = budget.seconds
        best = answer(method.name)
        budget.max_seconds -= budget.seconds - before  # leave time to solve the guesses once more
        while best.gap > budget.tol and wars.may_go_on:
            budget.report(workers.stage, best.gap)
            # The gap is at most each war's, times its chance between these two strategies.
            chances = guesses.war_chances(best.guessing[1].first, best.guessing[0].second)
            chances += _UNFOUGHT_SHARE * (chances.mean() or 1.0)
            pairs = zip(keys, chances.tolist(), strict=True)
            if not wars.improve({key: chance for key, chance in pairs if wars.gap(key) > tol / 2}):
                return best
            best = answer(method.name)

        def is_rough(key: WarKey) -> bool:
            lent = min(wars.plans[key, owner].level for owner in range(2)) == 0
            return wars.gap(key) > tol * (1 if lent else WAR_SLACK)

        workers.stage = "rarely fought wars"
        budget.report(workers.stage, best.gap)
        while wars.may_go_on and wars.improve(dict.fromkeys(filter(is_rough, keys), 1.0)):
            pass
        return best if wars.plans == best.plans else answer(method.name)


def solve_war(
    rules: Rules,
    key: WarKey,
    method: WarMethod,
    budget: Budget,
    seed: int,
    start: Plans | None = None,
) -> Plans:
    """Solve one war alone, or go on from its plans."""
    return solve_alone(make_war(rules, key), key, method, budget, seed, start, rules.war_worth)


def solve_alone(
    war: War,
    key: WarKey,
    method: WarMethod,
    budget: Budget,
    seed: int,
    start: Plans | None = None,
    worth: float = 1.0,
) -> Plans:
    """The budget's `tol` counts a win as `worth`."""
    with working(budget, "war") as workers, budget.interruptible():
        wars = Wars({key: war}, dict(start or {}), workers, seed)
        if not method.grown:
            wars.solve_completely(method.name, budget.tol / worth, method.fall_back)
            return wars.plans
        wars.begin()
        while (gap := worth * wars.gap(key)) > budget.tol and wars.may_go_on:
            budget.report(workers.stage, gap)
            if not wars.improve({key: 1.0}):
                break
        return wars.plans
