"""What CFR has reached where it has no equilibrium: its iterations, played jointly."""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.extensive.best_response import add_best_play, certify, played_values
from bluffsolve.solver.extensive.cfr import Cfr, Memory
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.budget import Budget

_MIN_ITERATIONS, _MAX_ITERATIONS = 16, 20_000
_CYCLING = 5


class Correlation(NamedTuple):
    """How near CFR's joint play is to a coarse correlated equilibrium."""

    gap: float  # the sum of all seats' gains from leaving the joint play for one fixed strategy
    cycles: bool


def correlate(form: SequenceForm, method: str, memory: Memory, budget: Budget) -> Correlation:
    """Measure CFR's next iterations and its first ones, and return the nearer to an equilibrium.

    Late cycles can be longer than any run that there is time to measure.
    """
    late = measure_play(form, Cfr(form, method, memory), budget.part(budget.tol, 0.6))
    return min(late, measure_play(form, Cfr(form, method), budget))


def measure_play(form: SequenceForm, learner: Cfr, budget: Budget) -> Correlation:
    """Run CFR on, and measure an even mix of its profiles as a coarse correlated equilibrium.

    If the seats' own averages of these profiles are much further from a Nash equilibrium than
    that, the seats move in step with each other: CFR cycles.
    """
    count, minimum = 0, max(min(_MIN_ITERATIONS, budget.max_iterations), 1)
    plans, earned = np.zeros((2, form.sequences))
    played = np.zeros(form.players)
    while count < minimum or (budget.allows(count) and count < _MAX_ITERATIONS):
        learner.step(1)
        plan = form.plan(learner.current())
        counterfactual_values = form.counterfactual_values(plan)
        plans, earned, count = plans + plan, earned + counterfactual_values, count + 1
        played += played_values(form, counterfactual_values, plan)
    add_best_play(form.starts, form.parents, earned)
    gap = float(np.maximum(earned[: form.players] - played, 0.0).sum()) * form.scale / count
    apart = certify(form, form.normalised(plans)).nash_conv
    return Correlation(gap, apart > max(_CYCLING * gap, budget.tol))
