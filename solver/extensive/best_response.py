"""The exact best response, which certifies every profile. It shares no update with a solver."""

from dataclasses import dataclass

import numpy as np

from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Floats, Indices
from bluffsolve.solver.runtime.kernels import kernel

EXACT = 1e-9  # a NashConv under this share of the payoffs' spread counts as none
ROUNDING = 1e-14  # a gain under this share of a seat's spread is float64's own


@dataclass(frozen=True, slots=True)
class Certificate:
    """A profile's measured distance from equilibrium, in the game's payoff units."""

    value: tuple[float, ...]
    gains: tuple[float, ...]  # by seat: what a best response would add to its value
    bounds: tuple[float, float] | None  # on seat 0's value, with two players and a constant sum

    @property
    def nash_conv(self) -> float:
        return sum(self.gains)


def certify(form: SequenceForm, profile: Floats) -> Certificate:
    plan = form.plan(profile)
    best = form.counterfactual_values(plan)
    players = range(form.players)
    played = played_values(form, best, plan)
    add_best_play(form.starts, form.parents, best)
    gains = tuple(max(float(best[p] - played[p]), 0.0) * form.scale for p in players)
    value = tuple(float(form.shift[p] + played[p] * form.scale) for p in players)
    bounds = None
    if form.players == 2 and form.constant_sum:
        bounds = (value[0] - gains[1], value[0] + gains[0])
    return Certificate(value, gains, bounds)


def best_values(form: SequenceForm, profile: Floats) -> Floats:
    """Return each sequence's scaled counterfactual value, if its player plays best after it."""
    values = form.counterfactual_values(form.plan(profile))
    add_best_play(form.starts, form.parents, values)
    return values


def played_values(form: SequenceForm, counterfactual_values: Floats, plan: Floats) -> list[float]:
    """Return each player's scaled payoff, given what each sequence earns against the plan."""
    return [
        counterfactual_values[p] + _dot(counterfactual_values, plan, form.sequences_of(p))
        for p in range(form.players)
    ]


def _dot(left: Floats, right: Floats, part: slice) -> float:
    # Not `@`: waking the threads of BLAS takes longer than this sum.
    return float(np.einsum("i,i", left[part], right[part]))


@kernel
def add_best_play(starts: Indices, parents: Indices, values: Floats) -> None:
    """Add to each sequence's own counterfactual value the most that its player can earn after it.

    Args:
        starts, parents: as in `SequenceForm`.
        values: (sequences,). Overwritten. Entry p becomes player p's best-response value.
    """
    for infoset in range(len(parents) - 1, -1, -1):
        best = -np.inf
        for sequence in range(starts[infoset], starts[infoset + 1]):
            best = max(best, values[sequence])
        values[parents[infoset]] += best
