"""Starts a large game's LP near its optimum, by way of CFR.

An equilibrium uses few of a player's sequences. So the player's LP is first solved with only the
moves that CFR makes. That basis is extended to the whole game by one move at each other infoset.
The whole LP then needs few pivots, and ends at an optimum as good as that of a cold start.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bluffsolve.games.errors import SolverError
from bluffsolve.solver.extensive.best_response import add_best_play
from bluffsolve.solver.extensive.cfr import Cfr
from bluffsolve.solver.extensive.lp import TREMBLES, Basis, solve_lp, trembling_basis
from bluffsolve.solver.extensive.off_path import Infosets, Replies
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints
from bluffsolve.solver.runtime.budget import Budget

MIN_LEAVES = 20_000  # a smaller LP is as quick from a cold start
_ITERATIONS, _BATCH = 500, 20  # of CFR
_PLAYED = 1e-3  # a move that CFR makes less often than this is left out at first


def solve_warm(
    form: SequenceForm, budget: Budget, ranks: Ints | None = None
) -> tuple[Floats, Floats]:
    """Return what `solve_lp` does, from a warm start if the game is large."""
    if len(form.leaves) >= MIN_LEAVES:
        with suppress(SolverError):  # with no time left, the cold start fails at once
            infosets, guess = Infosets(form), _guess(form, budget)
            allowed = (guess > _PLAYED) | _one_best(infosets, Replies(infosets, guess).values)
            bases = [_basis(infosets, p, guess, allowed, budget, ranks) for p in range(2)]
            return solve_lp(form, budget, ranks, bases)
    return solve_lp(form, budget, ranks)


def _guess(form: SequenceForm, budget: Budget) -> Floats:
    """Return a rough equilibrium that makes every move."""
    learner = Cfr(form, "sapdcfr")
    while learner.iterations < _ITERATIONS and not budget.spent:
        learner.step(_BATCH)
    return form.normalised(form.normalised(learner.memory().average) + 1e-6 * form.uniform())


def _one_best(infosets: Infosets, scores: Floats) -> Flags:
    """Mark one sequence of each infoset, with the highest score."""
    numbers = np.arange(len(scores), dtype=np.float64)
    best = np.where(scores == infosets.each(np.maximum, scores), numbers, -1.0)
    return np.asarray(numbers == infosets.each(np.maximum, best))


def _basis(
    infosets: Infosets,
    player: int,
    guess: Floats,
    allowed: Flags,
    budget: Budget,
    ranks: Ints | None,
) -> Basis:
    """Solve a player's LP with the allowed moves, and return a feasible basis of the whole LP.

    Outside the smaller game, the opponent makes the guess's likeliest moves, and the player makes
    the best replies to the opponent's trembles.
    """
    form, own = infosets.form, infosets.seats == player
    smaller, kept = restrict(form, allowed | ~own)
    small, duals = trembling_basis(smaller, player, budget, None if ranks is None else ranks[kept])
    plans, nodes = np.zeros((2, form.sequences))
    plans[kept], nodes[kept] = duals, small.infosets
    inside, likeliest = (
        infosets.each(np.maximum, kept.astype(np.float64)) > 0,
        _one_best(infosets, guess),
    )
    opponent = form.plan(np.where(inside, form.normalised(plans), likeliest))
    trembling = form.normalised(opponent + TREMBLES[0] * form.plan(form.uniform()))
    replies = _one_best(infosets, Replies(infosets, trembling).values)
    sequences = np.where(own, replies & ~inside, ~likeliest)
    sequences[kept] = small.sequences
    return Basis(sequences, np.where(inside, infosets.each(np.maximum, nodes) > 0, ~own))


def restrict(form: SequenceForm, allowed: Flags) -> tuple[SequenceForm, Flags]:
    """Return the game in which only the allowed moves are made, and mark its sequences."""
    leaves = (form.plan(allowed.astype(np.float64)) > 0)[form.leaves].all(axis=1)
    below = np.zeros(form.sequences)
    below[form.leaves[leaves]] = 1.0
    add_best_play(form.starts, form.parents, below)
    kept = below > 0
    before = np.concatenate([[0], np.cumsum(kept)]).astype(np.uint32)  # each sequence's new number
    infosets = np.flatnonzero(np.diff(before[form.starts]))
    smaller = replace(
        form,
        owned=np.searchsorted(infosets, form.owned).astype(np.uint32),
        starts=np.append(before[form.starts[infosets]], before[-1]),
        parents=before[form.parents[infosets]],
        leaves=before[form.leaves[leaves]],
        chances=form.chances[leaves],
        weights=np.ascontiguousarray(form.weights[:, leaves]),
    )
    return smaller, kept
