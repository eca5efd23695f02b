"""Runs a method on a sequence form until it is certified to `tol`, or the budget is spent."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from bluffsolve.games.errors import SolverError
from bluffsolve.solver.extensive.best_response import Certificate, certify
from bluffsolve.solver.extensive.cfr import VARIANTS, Cfr, Memory
from bluffsolve.solver.extensive.mccfr import Mccfr
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

METHODS = ("auto", "lp", *VARIANTS, "mccfr")
LP_SHARE = 0.7  # of the time, where DCFR takes over from an LP that has not ended
_STEP_SECONDS = 0.1  # between two looks at the clock
_ROUNDING = 1e-14  # a gap under this share of the payoffs is float64's own


@dataclass(frozen=True, kw_only=True)
class Answer:
    profile: Floats
    expected: Floats  # a profile that makes every move: each seat as the others' strategies see it
    certificate: Certificate
    method: str
    memory: Memory | None = None  # where `method` stopped, if it iterates


class Learner(Protocol):
    iterations: int

    def step(self, iterations: int) -> None: ...
    def average(self) -> Floats: ...
    def memory(self) -> Memory: ...


def solve_tree(
    tree: Tree,
    method: str,
    budget: Budget,
    *,
    seed: int = 0,
    start: Answer | None = None,
    fall_back: bool = False,
) -> Answer:
    """Solve a compiled game. The answer is never further from equilibrium than `start`.

    Args:
        fall_back: if the LP gives no answer, or too poor a one, answer by DCFR.
    """
    form = tree.form
    if method == "mccfr":
        return _learn(form, Mccfr(tree, seed, _memory(start, method)), method, budget, start)
    if method != "lp" or not fall_back:
        return solve_form(form, method, budget, start)
    # A little DCFR first leaves something to return if the LP is cut short.
    with budget.interruptible():
        learner = Cfr(form, "dcfr", _memory(start, "dcfr"))
        start = _learn(form, learner, "dcfr", budget, start, iterations=100)
        with suppress(SolverError):
            start = _solve_exactly(form, budget.part(budget.tol, LP_SHARE, budget.watcher), start)
        done = _gap(start) <= max(budget.tol, _ROUNDING * form.scale) or budget.spent
        return start if done else _learn(form, learner, "dcfr", budget, start)


def solve_form(
    form: SequenceForm, method: str, budget: Budget, start: Answer | None = None
) -> Answer:
    if method == "lp":
        return _solve_exactly(form, budget, start)
    return _learn(form, Cfr(form, method, _memory(start, method)), method, budget, start)


def _gap(answer: Answer) -> float:
    return answer.certificate.nash_conv


def _memory(start: Answer | None, method: str) -> Memory | None:
    return start.memory if start and start.method == method else None


def _solve_exactly(form: SequenceForm, budget: Budget, start: Answer | None) -> Answer:
    from bluffsolve.solver.extensive.lp import (
        solve_lp,  # loads HiGHS and scipy, which CFR does not need
    )

    if not form.constant_sum:
        raise SolverError(
            "The LP needs payoffs with a constant sum, and this game's vary. Use the method 'dcfr'."
        )
    profile, expected = solve_lp(form, budget)
    answer = Answer(
        profile=profile, expected=expected, certificate=certify(form, profile), method="lp"
    )
    return start if start and _gap(start) < _gap(answer) and _gap(answer) > budget.tol else answer


def _learn(
    form: SequenceForm,
    learner: Learner,
    method: str,
    budget: Budget,
    best: Answer | None,
    iterations: float = math.inf,
) -> Answer:
    """Iterate, and keep the best of the average profiles that are measured on the way."""
    tol, began = max(budget.tol, _ROUNDING * form.scale), learner.iterations
    batch, wanted = 1, max(16, began // 32)
    with budget.interruptible():
        while True:
            target = learner.iterations + wanted
            while learner.iterations < target:
                count, start = min(batch, target - learner.iterations), time.perf_counter()
                learner.step(count)
                pace = (time.perf_counter() - start) / count
                batch = max(int(min(_STEP_SECONDS, max(budget.remaining, 0.0)) / pace), 1)
                if budget.spent and best:  # the first few iterations cost less than the walk did
                    break
                budget.report(method)
            profile = form.normalised(learner.average())
            found = certify(form, profile)
            if best is None or found.nash_conv < _gap(best):
                best = Answer(profile=profile, expected=profile, certificate=found, method=method)
            budget.report(method, _gap(best))
            if _gap(best) <= tol or budget.spent or learner.iterations - began >= iterations:
                break
            # Measure again where a gap that falls as 1/t^2 would reach tol: it seldom falls faster.
            growth = min(max(math.sqrt(found.nash_conv / tol) - 1, 0.05), 2.0)
            wanted = max(min(int(learner.iterations * growth), 20 * batch), 4)
    return replace(best, method=method, memory=learner.memory())
