"""Solves a large game's LP by column generation, starting from the moves that CFR plays.

An equilibrium uses few of a player's sequences. So each player's LP is solved in a smaller game,
in which only that player is restricted. What is guaranteed there is guaranteed in the whole game.
The LP's dual is an opponent who trembles. Any better reply to that opponent is added, until there
is none, so that off-path play is as good as the whole LP's.
"""

from dataclasses import replace

import numpy as np

from bluffsolve.solver.extensive.best_response import add_best_play
from bluffsolve.solver.extensive.cfr import Cfr
from bluffsolve.solver.extensive.lp import maximin
from bluffsolve.solver.extensive.off_path import Infosets, Replies
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints
from bluffsolve.solver.runtime.budget import Budget

_ITERATIONS, _BATCH = 1000, 20  # of CFR
_PLAYED = 1e-3  # a move that CFR makes less often than this is left out at first
_LOSS = 1e-8  # of a seat's spread: a reply that is better by less is not added
_MAX_ROUNDS = 20


def solve_pruned_lp(
    form: SequenceForm, budget: Budget, ranks: Ints | None = None
) -> tuple[Floats, Floats]:
    """Return what `solve_lp` does. The caller must certify the profile."""
    learner = Cfr(form, "sapdcfr")
    while learner.iterations < _ITERATIONS and not budget.spent:
        learner.step(_BATCH)
    guess = form.normalised(learner.average())
    guess = form.normalised(guess + 1e-6 * form.uniform())
    ranks = np.arange(form.sequences) if ranks is None else ranks
    infosets, profile, expected = Infosets(form), *np.ones((2, form.sequences))
    for player in range(2):
        both = _generate_columns(infosets, player, guess, budget, ranks)
        own, other = form.sequences_of(player), form.sequences_of(1 - player)
        profile[own], expected[other] = both[own], both[other]
    return profile, expected


def _generate_columns(
    infosets: Infosets, player: int, guess: Floats, budget: Budget, ranks: Ints
) -> Floats:
    """Return what `maximin` does. Where the restricted game ends, both seats play the guess."""
    form, own = infosets.form, infosets.seats == player
    allowed = ~own | (guess > _PLAYED) | (guess == infosets.each(np.maximum, guess))
    allowed |= Replies(infosets, guess).best() > 0
    for _ in range(_MAX_ROUNDS):
        smaller, kept = restrict(form, allowed)
        both = np.where(infosets.each(np.maximum, kept), 0.0, guess)
        both[kept] = maximin(smaller, player, budget, ranks[kept])
        replies = Replies(infosets, both)
        reached = own & ~infosets.after_own_deviation(both, 0.0)
        wrong = reached & (replies.loss(both) > _LOSS)
        new = (replies.best() > 0) & ~allowed & (wrong | ~reached)
        import os
        if os.environ.get("V"): print(player,smaller.sequences,wrong.sum(),new.sum(),(new&reached).sum(),"%.2f"%budget.seconds)
        if not (wrong.any() and new.any()):
            break
        allowed |= new
    return both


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
