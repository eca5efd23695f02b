"""The plans of a battle's wars, and which of them to work on next."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from bluffsolve.games.errors import SolverError
from bluffsolve.solver.bidding_war import growth
from bluffsolve.solver.bidding_war.bid_tree import complete_tree
from bluffsolve.solver.bidding_war.complete import solve_complete
from bluffsolve.solver.bidding_war.plan import WarPlan
from bluffsolve.solver.bidding_war.war import War, WarKey
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.bounds import ordered_bounds
from bluffsolve.solver.runtime.workers import THREADS, Workers

Side = tuple[WarKey, int]
Plans = dict[Side, WarPlan]

MAX_COMPLETE_NODES = 20_000
WAR_LP_SEQUENCES = 12_000
MAX_STORED_BYTES = 700e6
_BATCH_SHARE = 0.25  # of what one more level of every plan would cost


def war_bounds(plans: Plans, keys: Iterable[WarKey]) -> Floats:
    """Return (2, wars): the least and the most that each war is worth to its opener."""
    return np.array([_bounds(plans, key) for key in keys]).T


def _bounds(plans: Plans, key: WarKey) -> tuple[float, float]:
    return ordered_bounds(plans[key, 0].security_level, -plans[key, 1].security_level, 1.0)


@dataclass
class Wars:
    """Some wars and their plans, which it improves in rounds."""

    wars: dict[WarKey, War]
    plans: Plans
    workers: Workers
    seed: int
    rounds: float = 0.0  # done so far. One on larger trees counts as several, by its cost.

    def gap(self, key: WarKey) -> float:
        low, high = _bounds(self.plans, key)
        return high - low

    @property
    def may_go_on(self) -> bool:
        return self.workers.budget.allows(self.rounds)

    def _stopped(self) -> bool:
        return self.workers.budget.spent

    def solve_completely(self, method: str, tol: float, fall_back: bool) -> str:
        """Solve each war in its complete tree, and return the method that was needed.

        Args:
            fall_back: where the LP gives no answer, answer by DCFR.
        """
        budget = self.workers.budget
        tree = complete_tree(next(iter(self.wars.values())), MAX_COMPLETE_NODES)
        assert tree is not None
        keys = [key for key in self.wars if not self.plans or self.gap(key) > tol]
        needed = [method]

        def job(place: int) -> list[WarPlan]:
            war, share = self.wars[keys[place]], 1 / -(-(len(keys) - place) // THREADS)
            if method != "lp":
                return solve_complete(war, tree, method, budget.part(tol, share))
            try:
                # The LP cannot use a share of the time, since it has no answer until it ends.
                return solve_complete(war, tree, method, budget.part(tol, 1.0))
            except SolverError:
                if not fall_back:
                    raise
            needed.append("dcfr")
            return solve_complete(war, tree, "dcfr", budget.part(tol, share))

        for key, plans in zip(keys, self.workers.map(job, range(len(keys))), strict=True):
            for owner, plan in enumerate(plans):
                old = self.plans.get((key, owner), plan)
                self.plans[key, owner] = old if old.security_level > plan.security_level else plan
        return needed[-1]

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

    def improve(self, attention: Mapping[WarKey, float]) -> bool:
        """Do a round of growth where it gains most for its cost. Say whether any work was left.

        Args:
            attention: the wars to work on, and how much the gap of each matters.
        """
        costs = {
            side: growth.cost_of(plan.level)
            for side, plan in self.plans.items()
            if side[0] in attention and plan.level < growth.LAST_LEVEL
        }
        batch: list[Side] = []
        room = _BATCH_SHARE * sum(costs.values())
        for side in sorted(costs, key=lambda s: -attention[s[0]] * self.gap(s[0]) / costs[s]):
            if room <= 0 and len(batch) >= 8:
                break
            batch.append(side)
            room -= costs[side]
        batch.sort(key=lambda side: -costs[side] * (1 + side[1] / 2))  # so the threads end together
        full = sum(plan.weights.nbytes for plan in self.plans.values()) > MAX_STORED_BYTES

        def job(side: Side) -> WarPlan:
            (key, owner), plan = side, self.plans[side]
            if self._stopped():
                return plan
            return growth.improve(
                plan,
                self.wars[key],
                owner,
                max_nodes=len(plan.tree) if full else growth.MAX_NODES,
                gap=self.gap(key),
                opener=self.plans[key, 0],
                rng=np.random.default_rng([self.seed, owner, plan.level, *key]),
                stopped=self._stopped,
            )

        self.plans |= dict(zip(batch, self.workers.map(job, batch), strict=True))
        self.rounds += sum(costs[side] / growth.cost_of(0) / len(batch) for side in batch)
        self.workers.budget.trace.iterations = round(self.rounds)
        return bool(batch)
