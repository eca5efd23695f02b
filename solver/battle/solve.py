"""Solves the wars, then the battle above them, and spends more work where the gap comes from.

Seat 0 plans its guesses with what it is sure to win in each war, and seat 1 with the most that it
can lose. Each seat's whole strategy then has a guarantee, and the two bound the battle's value.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.solver.arrays import Floats
from bluffsolve.solver.battle import growth
from bluffsolve.solver.battle.bid_tree import complete_tree
from bluffsolve.solver.battle.complete import solve_complete
from bluffsolve.solver.battle.guesses import Guesses, Guessing
from bluffsolve.solver.battle.plan import WarPlan
from bluffsolve.solver.battle.war import War, WarKey, make_war
from bluffsolve.solver.budget import Budget

T = TypeVar("T")
Side = tuple[WarKey, int]
Plans = dict[Side, WarPlan]

GROWN = "cfr+"  # the method that grows its trees; the others need the complete tree
MOST_COMPLETE_NODES = 20_000
MOST_STORED_BYTES = 700e6
# A war that the equilibrium avoids adds nothing to the battle's gap, but a real opponent may force
# it. So every war is solved to this many times the battle's tolerance.
WAR_SLACK = 20
_WORKERS = min(os.cpu_count() or 1, 8)
_BATCH_SHARE = 0.12  # of the work so far, between two solves of the battle
_UNFOUGHT_SHARE = 0.15  # of the attention goes to all wars alike


@dataclass(frozen=True, kw_only=True)
class BattleAnswer:
    guessing: tuple[Guessing, Guessing]  # by seat
    plans: Plans
    bounds: tuple[float, float]  # on seat 0's value, with the stake
    method: str

    @property
    def gap(self) -> float:
        return max(self.bounds[1] - self.bounds[0], 0.0)


def war_bounds(plans: Plans, keys: Iterable[WarKey]) -> Floats:
    """Return (2, wars): the least and the most that each war is worth to its opener."""
    return np.array([[plans[key, 0].guarantee, -plans[key, 1].guarantee] for key in keys]).T


def solve_battle(
    rules: Rules, method: str, grown: bool, budget: Budget, seed: int, start: BattleAnswer | None
) -> BattleAnswer:
    """Solve a battle. The answer is never further from equilibrium than `start`."""
    guesses = Guesses(rules)
    wars = {key: make_war(rules, key) for key in guesses.wars}
    war_tol = budget.tol / (rules.stake * guesses.war_worth)
    with _workers(budget) as workers:
        solver = _Wars(wars, war_tol, budget, workers, seed, dict(start.plans) if start else {})

        def answer() -> BattleAnswer:
            values = war_bounds(solver.plans, wars)
            first, second = workers.map(lambda seat: guesses.solve(seat, values[seat]), range(2))
            low = rules.stake * guesses.bound(0, first, values[0])
            high = rules.stake * guesses.bound(1, second, values[1])
            return BattleAnswer(
                guessing=(first, second),
                plans=dict(solver.plans),
                bounds=(min(low, high), high),
                method=method,
            )

        if not grown:
            solver.solve_completely(method)
            return answer()
        solver.begin()
        with budget.interruptible():
            best = answer()
            while not budget.spent:
                budget.report("wars", best.gap)
                if best.gap > budget.tol:
                    # The gap is at most each war's, times its chance between these two strategies.
                    chances = guesses.war_chances(best.guessing[1].first, best.guessing[0].second)
                    improved = solver.improve(chances, war_tol / 2)
                else:
                    improved = solver.improve(np.ones(len(wars)), war_tol * WAR_SLACK)
                if not improved:
                    break
                best = answer()
            budget.report("wars", best.gap)
            return best


def solve_war(
    rules: Rules, key: WarKey, method: str, grown: bool, budget: Budget, seed: int
) -> Plans:
    """Solve one war alone."""
    wars, worth = {key: make_war(rules, key)}, rules.stake * Guesses(rules).war_worth
    with _workers(budget) as workers:
        solver = _Wars(wars, budget.tol / worth, budget, workers, seed, {})
        if not grown:
            solver.solve_completely(method)
            return solver.plans
        solver.begin()
        with budget.interruptible():
            while (gap := worth * solver.gap(key)) > budget.tol and not budget.spent:
                budget.report("war", gap)
                if not solver.improve(np.ones(1), solver.tol):
                    break
        return solver.plans


class _Workers:
    """Threads for kernels that release the GIL. The caller's thread stays free for Ctrl-C."""

    def __init__(self, pool: ThreadPoolExecutor, budget: Budget) -> None:
        self._pool, self._budget = pool, budget

    def map(self, job: Callable[[T], object], items: Iterable[T]) -> list:  # type: ignore[type-arg]
        futures = [self._pool.submit(job, item) for item in items]
        while wait(futures, timeout=0.1).not_done:
            self._budget.report("wars")
        return [future.result() for future in futures]


@contextmanager
def _workers(budget: Budget) -> Iterator[_Workers]:
    pool = ThreadPoolExecutor(_WORKERS)
    try:
        with threadpool_limits(1, "blas"):
            yield _Workers(pool, budget)
    except BaseException:
        budget.interrupt()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass
class _Wars:
    """The plans of some wars, as they improve."""

    wars: dict[WarKey, War]
    tol: float  # for one war, in wins
    budget: Budget
    workers: _Workers
    seed: int
    plans: Plans

    def gap(self, key: WarKey) -> float:
        return -self.plans[key, 0].guarantee - self.plans[key, 1].guarantee

    def _stopped(self) -> bool:
        return self.budget.spent

    def solve_completely(self, method: str) -> None:
        tree = complete_tree(next(iter(self.wars.values())), MOST_COMPLETE_NODES)
        assert tree is not None
        keys = [key for key in self.wars if not self.plans or self.gap(key) > self.tol]

        def job(place: int) -> list[WarPlan]:
            # The LP cannot use a share of the time, since it has no answer until it ends.
            turns = 1 if method == "lp" else -(-(len(keys) - place) // _WORKERS)
            part = self.budget.part(self.tol, 1 / turns)
            return solve_complete(self.wars[keys[place]], tree, method, part)

        with self.budget.interruptible():
            for key, plans in zip(keys, self.workers.map(job, range(len(keys))), strict=True):
                for owner, plan in enumerate(plans):
                    old = self.plans.get((key, owner), plan)
                    self.plans[key, owner] = old if old.guarantee > plan.guarantee else plan

    def begin(self) -> None:
        """Give every war a plan: solve one of each kind, and lend it to the others."""
        if self.plans:
            return
        kinds: dict[int, list[WarKey]] = {}
        for key, war in sorted(self.wars.items(), key=lambda item: item[1].truth.sum()):
            kinds.setdefault(growth.lowest_bid(war, 0), []).append(key)

        def job(task: tuple[list[WarKey], int]) -> Plans:
            keys, owner = task
            plan = growth.first_plan(self.wars[keys[len(keys) // 2]], owner, self._stopped)
            return {(key, owner): growth.borrowed(plan, self.wars[key], owner) for key in keys}

        for plans in self.workers.map(job, [(k, o) for o in (1, 0) for k in kinds.values()]):
            self.plans |= plans

    def improve(self, chances: Floats, enough: float) -> bool:
        """Do the next batch of work where it gains most for its cost. Say whether any was left.

        Args:
            chances: how often each war is fought.
            enough: a war with a gap this small needs no more work.
        """
        attention = chances + _UNFOUGHT_SHARE * (chances.mean() or 1.0)
        costs, worths = {}, {}
        for key, weight in zip(self.wars, attention, strict=True):
            for side in ((key, 0), (key, 1)):
                plan = self.plans[side]
                if plan.level < growth.LAST_LEVEL and self.gap(key) > enough:
                    costs[side] = growth.cost_of(plan.level, growth.nodes_at(plan.level, 0))
                    worths[side] = weight * self.gap(key) / costs[side]
        batch: list[Side] = []
        allowance = _BATCH_SHARE * 2 * sum(costs.values())
        for side in sorted(worths, key=worths.__getitem__, reverse=True):
            if allowance <= 0 and len(batch) >= min(4, len(self.wars) + 1):
                break
            batch.append(side)
            allowance -= costs[side]
        batch.sort(key=lambda side: -costs[side] * (1 + side[1] / 2))  # so the threads end together
        full = sum(plan.weights.nbytes for plan in self.plans.values()) > MOST_STORED_BYTES

        def job(side: Side) -> WarPlan:
            (key, owner), plan = side, self.plans[side]
            if self._stopped():
                return plan
            return growth.improve(
                plan,
                self.wars[key],
                owner,
                most_nodes=len(plan.tree) if full else growth.MOST_NODES,
                precise=self.gap(key) < 2e-3,
                rng=np.random.default_rng([self.seed, owner, plan.level, *key]),
                stopped=self._stopped,
            )

        self.plans |= dict(zip(batch, self.workers.map(job, batch), strict=True))
        return bool(batch)
