"""Mends the decisions that an equilibrium leaves open, at no cost to its NashConv.

NashConv does not see a decision that is never reached, so a solver may leave anything there.
A real player does get there, and needs a good answer. The aim is a best reply to the profile
itself, with trembles. Where that reply would reward an off-path move, the solver's own mix stays,
which is a reply to `Answer.expected`.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bluffsolve.solver.extensive.best_response import EXACT, ROUNDING, best_values, certify
from bluffsolve.solver.extensive.off_path import NEVER, TIE, Infosets, Replies, trembling
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.extensive.tree import Codes, Tree
from bluffsolve.solver.extensive.walk import LEAF
from bluffsolve.solver.runtime.arrays import Flags, Floats, Indices, Ints
from bluffsolve.solver.runtime.kernels import kernel, lean_kernel

if TYPE_CHECKING:
    from bluffsolve.solver.extensive.engine import Answer

_ROUNDING = 1e-12
_FREE_ROUNDS, _MAX_ROUNDS = 4, 24


def refine(tree: Tree, answer: Answer, tol: float) -> Answer:
    """Reply well off the path, and play no dominated action. The NashConv may rise to `tol`."""
    return refine_form(tree.form, answer, tol, tree)


def refine_form(form: SequenceForm, answer: Answer, tol: float, tree: Tree | None = None) -> Answer:
    """Refine an answer. Dominated actions are only found with the tree."""
    gap = answer.certificate.nash_conv
    if gap < EXACT * form.span:
        tol = 0.0
    allowed = max((gap + tol) / 2, gap + ROUNDING * form.span)
    if not answer.expected.all():
        model = form.plan(answer.expected) + 1e-9 * form.plan(form.uniform())
        answer = replace(answer, expected=form.normalised(model))
    infosets = Infosets(form)
    expected = Replies(infosets, answer.expected)

    def keep_if_no_worse(answer: Answer, profile: Floats) -> Answer:
        found = certify(form, profile)
        good = found.nash_conv <= allowed
        return replace(answer, profile=profile, certificate=found) if good else answer

    best = expected.best()
    for never in (0.0, NEVER):
        deviated = infosets.after_own_deviation(answer.profile, never)
        answer = keep_if_no_worse(answer, np.where(deviated, best, answer.profile))
    if tree:
        answer = keep_if_no_worse(answer, _without_dominated(tree, answer.profile, expected.values))
    answer = keep_if_no_worse(answer, _reply_to_trembles(infosets, answer, expected, allowed))
    return reply_after_own_deviations(form, answer)


def reply_after_own_deviations(form: SequenceForm, answer: Answer) -> Answer:
    """Make a seat that alone has left the path play a best reply to the others' strategies.

    No realisation plan changes, so the certificate stands. A second call changes nothing.
    """
    infosets, profile = Infosets(form), answer.profile
    replies = Replies(infosets, profile)
    alone = infosets.after_own_deviation(profile, 0.0) & infosets.on_path(profile)
    wrong = alone & (replies.loss(profile) > 2 * TIE)
    return replace(answer, profile=np.where(wrong, replies.best(), profile))


def _reply_to_trembles(
    infosets: Infosets, answer: Answer, expected: Replies, allowed: float
) -> Floats:
    """Move the off-path decisions to best replies to the trembling profile, where that is safe.

    The seats' replies depend on each other, and may cycle. So after a few rounds, an infoset that
    is explained worse than it was at first is pinned to its first mix, as an unsafe one is.
    """
    form, first = infosets.form, answer.profile
    profile, pinned = first, np.zeros(form.sequences, dtype=bool)
    first_best = infosets.each(np.maximum, best_values(form, first))
    for count in range(_MAX_ROUNDS):
        replies = Replies(infosets, trembling(form, profile))
        loss, off_path = replies.loss(profile), ~infosets.on_path(profile)
        free = infosets.after_own_deviation(profile) & ~off_path
        if count < _FREE_ROUNDS:
            free |= off_path
        else:
            first_loss = np.minimum(replies.loss(first), expected.loss(first))
            pinned |= off_path & (np.minimum(loss, expected.loss(profile)) > first_loss + 2 * TIE)
        new = np.where(pinned, first, np.where(free & (loss > 2 * TIE), replies.best(), profile))
        while (found := certify(form, new)).nash_conv > allowed:
            tempted = np.flatnonzero(np.greater(found.gains, answer.certificate.gains))
            changed = infosets.each(np.maximum, np.abs(new - first)) > 0
            changed &= ~infosets.after_own_deviation(new, 0.0)
            unsafe = changed & _tempting(infosets, new, first_best, tempted.tolist())
            if not changed.any():
                return first
            pinned |= unsafe if unsafe.any() else changed
            new = np.where(pinned, first, new)
        if np.array_equal(new, profile):
            return profile
        profile = new
    return first


def _tempting(infosets: Infosets, profile: Floats, before: Floats, seats: list[int]) -> Flags:
    """Mark the others' infosets that some seats reach by their best moves, or by improved ones."""
    values, found = best_values(infosets.form, profile), np.zeros(len(profile), dtype=bool)
    good = (values > before + ROUNDING) | (values == infosets.each(np.maximum, values))
    for seat in seats:
        own = infosets.seats == seat
        found |= infosets.on_path(np.where(own, good, profile)) & ~own
    return found


def _without_dominated(tree: Tree, profile: Floats, values: Floats) -> Floats:
    form, profile = tree.form, profile.copy()
    order = np.argsort(tree.codes, kind="stable")
    places = np.searchsorted(tree.codes[order], np.arange(len(form.parents) + 1))
    for seat in range(form.players):
        ranges, paid = np.empty((len(tree.codes), 2)), tree.payoffs[:, seat, None]
        ranges[tree.codes == LEAF] = (paid - form.shift[seat]) / (form.spreads[seat] or 1.0)
        _fill_ranges(tree.codes, tree.ends, tree.chances, ranges)
        owned = int(form.owned[seat]), int(form.owned[seat + 1])
        _drop_everywhere(*owned, form.starts, order, places, tree.ends, ranges, values, profile)
    return profile


@lean_kernel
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
