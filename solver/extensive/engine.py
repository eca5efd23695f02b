"""Runs a method on a sequence form until it is certified to `tol`, or the budget is spent."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from bluffsolve.games.errors import SolverError
from bluffsolve.solver.extensive.best_response import ROUNDING, Certificate, certify
from bluffsolve.solver.extensive.cfr import Cfr, Memory
from bluffsolve.solver.extensive.mccfr import Mccfr
from bluffsolve.solver.extensive.refinement import refine_form
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget

LP_SHARE = 0.7  # of the time, where DCFR takes over from an LP that has not ended
_STEP_SECONDS = 0.1  # between two looks at the clock
# The most work between two measurements of the gap, which is a second or two.
_MAX_VISITS, _MAX_SAMPLED_ITERATIONS = 500_000_000, 500_000


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A profile of a sequence form, with its certificate."""

    profile: Floats
    expected: Floats  # a profile that makes every move: each seat as the others' strategies see it
    certificate: Certificate
    method: str
    memory: Memory | None = None  # where `method` stopped, if it iterates


class Learner(Protocol):
    """A regret minimiser that can be stopped and continued."""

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
        sampler = Mccfr(tree, seed, _memory(start, method))
        return _learn(form, sampler, method, budget, start, budget.max_iterations)
    if method != "lp":
        return _solve_by_cfr(form, method, budget, start)
    if not fall_back:
        return _solve_exactly(form, budget, start, tree.ranks())
    # A little DCFR first leaves something to return if the LP is cut short.
    with budget.interruptible():
        learner, first = Cfr(form, "dcfr", _memory(start, "dcfr")), min(100, budget.max_iterations)
        start = _learn(form, learner, "dcfr", budget, start, first)
        with suppress(SolverError):
            part = budget.part(budget.tol, LP_SHARE, budget.watcher)
            start = _solve_exactly(form, part, start, tree.ranks())
        if _is_within(form, start, budget.tol) or not budget.allows(int(first)):
            return start
        return _learn(form, learner, "dcfr", budget, start, budget.max_iterations - first)


def solve_form(form: SequenceForm, method: str, budget: Budget) -> Answer:
    """Solve a game that has no tree, and refine the answer off the path."""
    if method == "lp":
        return refine_form(form, _solve_exactly(form, budget, None), 0.0)
    return refine_form(form, _solve_by_cfr(form, method, budget, None), budget.tol)


def _solve_by_cfr(form: SequenceForm, method: str, budget: Budget, start: Answer | None) -> Answer:
    learner = Cfr(form, method, _memory(start, method))
    return _learn(form, learner, method, budget, start, budget.max_iterations)


def _gap(answer: Answer) -> float:
    return answer.certificate.nash_conv


def _is_within(form: SequenceForm, answer: Answer, tol: float) -> bool:
    """Say whether the NashConv is at most `tol`, leaving out each gain that is only rounding."""
    pairs = zip(answer.certificate.gains, form.spreads.tolist(), strict=True)
    gains = [gain for gain, spread in pairs if gain > ROUNDING * spread]
    return sum(gains) <= tol


def _memory(start: Answer | None, method: str) -> Memory | None:
    return start.memory if start and start.method == method else None


def _solve_exactly(
    form: SequenceForm, budget: Budget, start: Answer | None, ranks: Ints | None = None
) -> Answer:
    from bluffsolve.solver.extensive.lp import solve_lp  # CFR needs neither HiGHS nor scipy

    if not form.constant_sum:
        raise SolverError(
            "The LP needs payoffs with a constant sum, and this game's vary. Use the method 'dcfr'."
        )
    profile, expected = solve_lp(form, budget, ranks)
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
    iterations: float,
) -> Answer:
    """Iterate, and keep the best of the average profiles that are measured on the way.

    The clock only sizes the batches and stops the run. It never picks the profiles to measure.
    """
    aim, last = max(budget.tol, ROUNDING * form.span), learner.iterations + iterations
    longest = max(_MAX_VISITS // (len(form.leaves) + form.sequences), 20)
    if method == "mccfr":
        longest = _MAX_SAMPLED_ITERATIONS
    batch, wanted = 1, max(16, learner.iterations // 32)
    with budget.interruptible():
        while True:
            target = int(min(learner.iterations + wanted, last))
            while learner.iterations < target:
                count, start = min(batch, target - learner.iterations), budget.seconds
                learner.step(count)
                pace = max((budget.seconds - start) / count, 1e-9)
                batch = max(int(min(_STEP_SECONDS, max(budget.remaining, 0.0)) / pace), 1)
                if budget.spent and best:  # the first few iterations cost less than the walk did
                    break
                budget.report(method)
            profile = form.normalised(learner.average())
            found = certify(form, profile)
            if best is None or found.nash_conv < _gap(best):
                best = Answer(profile=profile, expected=profile, certificate=found, method=method)
            budget.report(method, _gap(best))
            if _is_within(form, best, budget.tol) or budget.spent or learner.iterations >= last:
                break
            # Measure again where a gap that falls as 1/t^2 would reach tol: it seldom falls faster.
            growth = min(max(math.sqrt(found.nash_conv / aim) - 1, 0.05), 2.0)
            wanted = max(min(int(learner.iterations * growth), longest), 4)
    return replace(best, method=method, memory=learner.memory())
