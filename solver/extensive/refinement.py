"""Mends the decisions that an equilibrium leaves open, at no cost to its NashConv.

NashConv does not see a decision that is never reached, so a solver may leave anything there.
A real player does get there, and needs a good answer.
"""

from dataclasses import replace

import numpy as np

from bluffsolve.solver.extensive.best_response import best_values, certify
from bluffsolve.solver.extensive.engine import Answer
from bluffsolve.solver.extensive.off_path import NEVER, after_own_deviations, after_rival_deviations
from bluffsolve.solver.extensive.tree import Codes, Tree
from bluffsolve.solver.extensive.walk import LEAF
from bluffsolve.solver.runtime.arrays import Floats, Indices, Ints
from bluffsolve.solver.runtime.kernels import kernel

_TREMBLE = 1e-9
_ROUNDING = 1e-12


def refine(tree: Tree, answer: Answer, tol: float) -> Answer:
    """Play a best reply after a slip, and no dominated action anywhere."""
    form = tree.form
    trembling = form.plan(answer.expected) + _TREMBLE * form.plan(form.uniform())
    answer = replace(answer, expected=form.normalised(trembling))
    values = best_values(form, answer.expected)

    def keep_if_no_worse(answer: Answer, profile: Floats) -> Answer:
        found = certify(form, profile)
        allowed = max(tol, answer.certificate.nash_conv + 1e-15 * form.scale)
        good = found.nash_conv <= allowed
        return replace(answer, profile=profile, certificate=found) if good else answer

    if answer.method != "lp" and len(form.parents):  # the LP has answered the others' slips
        slack = max(tol - answer.certificate.nash_conv, 0.0) / 2
        answer = keep_if_no_worse(
            answer, after_rival_deviations(form, answer.profile, values, slack)
        )
    for never in (0.0, NEVER):
        answer = keep_if_no_worse(answer, after_own_deviations(form, answer.profile, values, never))

    profile = answer.profile.copy()
    order = np.argsort(tree.codes, kind="stable")
    places = np.searchsorted(tree.codes[order], np.arange(len(form.parents) + 1))
    for seat in range(form.players):
        ranges = np.empty((len(tree.codes), 2))
        ranges[tree.codes == LEAF] = (tree.payoffs[:, seat, None] - form.shift[seat]) / form.scale
        _fill_ranges(tree.codes, tree.ends, tree.chances, ranges)
        owned = int(form.owned[seat]), int(form.owned[seat + 1])
        _drop_everywhere(*owned, form.starts, order, places, tree.ends, ranges, values, profile)
    return keep_if_no_worse(answer, profile)


@kernel
def drop_dominated(worst: Floats, best: Floats, values: Floats, probabilities: Floats) -> None:
    """Move the probability of each dominated action to the best action that dominates it.

    One action dominates another if, in every case, its worst is as good as the other's best, and
    in some case it can do better. Such a move loses nothing against any opponent.

    Args:
        worst, best: (actions, cases). The range of payoffs, scaled to about 1.
        values: (actions,). Picks among the actions that dominate.
        probabilities: (actions,). Updated.
    """
    actions, cases = worst.shape
    for start in range(actions):
        action = start
        while probabilities[action] > 0:
            better = -1
            for other in range(actions):
                if other == action or (better >= 0 and values[other] <= values[better]):
                    continue
                gains = False
                for case in range(cases):
                    if worst[other, case] < best[action, case] - _ROUNDING:
                        gains = False
                        break
                    gains |= best[other, case] > worst[action, case] + 1e3 * _ROUNDING
                if gains:
                    better = other
            if better < 0:
                break
            probabilities[better] = min(probabilities[better] + probabilities[action], 1.0)
            probabilities[action] = 0.0
            action = better


@kernel
def _fill_ranges(codes: Codes, ends: Codes, chances: Floats, ranges: Floats) -> None:
    """Given the leaves' rows, fill in the least and most that any play earns from each history."""
    for history in range(len(codes) - 1, -1, -1):
        if codes[history] == LEAF:
            continue
        low, high = (np.inf, -np.inf) if codes[history] >= 0 else (0.0, 0.0)
        child = history + 1
        while child < ends[history]:
            if codes[history] >= 0:
                low, high = min(low, ranges[child, 0]), max(high, ranges[child, 1])
            else:
                low += chances[child] * ranges[child, 0]
                high += chances[child] * ranges[child, 1]
            child = ends[child]
        ranges[history, 0], ranges[history, 1] = low, high


@kernel
def _drop_everywhere(
    low: int,
    high: int,
    starts: Indices,
    order: Ints,
    places: Ints,
    ends: Codes,
    ranges: Floats,
    values: Floats,
    profile: Floats,
) -> None:
    """Drop dominated actions. Infoset i has the histories order[places[i]:places[i + 1]]."""
    for infoset in range(low, high):
        first, stop = np.int64(starts[infoset]), np.int64(starts[infoset + 1])
        shape = stop - first, places[infoset + 1] - places[infoset]
        worst, best = np.empty(shape), np.empty(shape)
        for case in range(shape[1]):
            child = order[places[infoset] + case] + 1
            for action in range(shape[0]):
                worst[action, case], best[action, case] = ranges[child, 0], ranges[child, 1]
                child = ends[child]
        drop_dominated(worst, best, values[first:stop], profile[first:stop])
