"""Solves any game that fits as a tree, by the LP or by a variant of CFR."""

import math
from dataclasses import replace

from bluffsolve.analysis.method import Method, Plan, Task
from bluffsolve.analysis.policy import Saved
from bluffsolve.analysis.request import AUTO
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.tree.policy import TreePolicy
from bluffsolve.analysis.tree.storage import load_answer
from bluffsolve.games.errors import SolverError, TooLargeError
from bluffsolve.games.protocol import Game, span
from bluffsolve.solver.extensive.cfr import VARIANTS
from bluffsolve.solver.extensive.correlated import Correlation, correlate
from bluffsolve.solver.extensive.engine import RACE, favourite, solve_tree
from bluffsolve.solver.extensive.refinement import refine
from bluffsolve.solver.extensive.size import check_size
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget

# The most histories for which `auto` takes the LP, and for which the LP runs at all.
LP_ALWAYS, LP_BY_DEFAULT, LP_IF_TIGHT, MAX_LP = 5_000, 150_000, 500_000, 5_000_000
_LP_BYTES_PER_HISTORY = 1500
_CFR_SHARE = 0.85  # of the time, if the rest may be needed to measure a correlated equilibrium
_USE_CFR = "Use the method 'auto' or 'dcfr', which measure their NashConv."


class TreeMethod(Method):
    """Compiles the whole tree, solves it, and certifies the result by an exact best response."""

    names, kind = ("lp", *VARIANTS, "mccfr"), "tree"

    def __init__(self, lp_by_default: int = LP_BY_DEFAULT) -> None:
        self._lp_by_default = lp_by_default

    def plan(self, task: Task) -> Plan | None:
        game, name = task.game, task.request.method
        if name not in (AUTO, *self.names):
            return None
        if name == "lp" and game.players != 2:
            raise SolverError(
                f"The LP solves two-player games only, and {game!r} has {game.players} players. "
                + _USE_CFR
            )
        size, known = task.size, task.earlier(TreePolicy)
        if not known:
            check_size(game, size, task.request.max_seconds or math.inf)
        zero_sum = game.players == 2 and size.constant_sum
        if name == AUTO:
            limit = self._lp_by_default if task.request.tol is None else LP_ALWAYS
            fits = size.histories <= (LP_IF_TIGHT if task.is_tight else limit)
            name = "lp" if fits and zero_sum else AUTO
        how = "on the whole tree"
        if name != "lp":
            plan = Plan(task=task, method=self, name=name, how=how, bytes=size.bytes)
            if name == AUTO:
                name = favourite(plan.aim / span(game), zero_sum, known.answer if known else None)
                how += "" if known else ", or the variant of CFR that wins a race"
            return replace(plan, name=name, how=how)
        if not size.constant_sum:
            raise SolverError(
                f"The LP needs payoffs with a constant sum, and those of {game!r} vary. {_USE_CFR}"
            )
        if size.histories > MAX_LP:
            raise TooLargeError(
                f"{game!r} is too large for the LP: it has {size}, and the limit is {MAX_LP:,}. "
                "Use the method 'dcfr'."
            )
        memory = size.bytes + size.histories * _LP_BYTES_PER_HISTORY
        return Plan(
            task=task, method=self, name=name, how=how, bytes=memory, default_seconds=math.inf
        )

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        plan.set_limits(budget)
        game, request, known = plan.task.game, plan.task.request, plan.task.earlier(TreePolicy)
        tree = known.tree if known else compile_game(game, budget, plan.task.size)
        plan = replace(plan, span=tree.form.span)
        budget.tol = plan.aim
        may_cycle = plan.name in VARIANTS and (game.players > 2 or not tree.form.constant_sum)
        answer = solve_tree(
            tree,
            RACE if request.method == AUTO and plan.name != "lp" else plan.name,
            budget.part(budget.tol, _CFR_SHARE, budget.watcher) if may_cycle else budget,
            seed=request.seed,
            start=known.answer if known else None,
            fall_back=request.method == AUTO,
        )
        correlation = None
        with budget.interruptible():
            if may_cycle and answer.memory and answer.certificate.nash_conv > plan.tol:
                correlation = correlate(tree.form, answer.method, answer.memory, budget)
            before = known.answer.certificate.nash_conv if known else math.inf
            answer = refine(tree, answer, min(plan.aim, before))
        return _solution(TreePolicy(tree, answer), correlation)

    def load(self, game: Game, saved: Saved, budget: Budget) -> Solution:
        tree = compile_game(game, budget)
        return _solution(TreePolicy(tree, load_answer(tree, saved)))


def _solution(policy: TreePolicy, correlation: Correlation | None = None) -> Solution:
    return Solution(
        game=policy.game,
        policy=policy,
        value=policy.answer.certificate.value,
        accuracy=policy.accuracy,
        method=policy.answer.method,
        cce_gap=correlation.gap if correlation else None,
        cycles=correlation.cycles if correlation else False,
    )
