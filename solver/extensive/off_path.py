"""Best replies to slips: the moves that a profile never makes."""

from dataclasses import replace

import numpy as np

from bluffsolve.solver.extensive.best_response import best_values
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Flags, Floats, Indices
from bluffsolve.solver.runtime.kernels import kernel

NEVER = 1e-5  # a move that is less likely than this counts as never made
_ROUNDS = 12


def after_own_deviations(
    form: SequenceForm, profile: Floats, values: Floats, never: float
) -> Floats:
    """Play the action with the best value wherever a player's own earlier move was a slip."""
    profile, slipped = profile.copy(), np.zeros(form.sequences, dtype=bool)
    _answer_own_deviations(form.starts, form.parents, never, values, slipped, profile)
    return profile


def after_rival_deviations(
    form: SequenceForm, profile: Floats, values: Floats, slack: float
) -> Floats:
    """Lean to the action with the best value after another player's slip, as far as is safe.

    A pure best reply may reward the slip. So replies that tempt a player to slip are mixed half
    and half with the old ones, and then given up, until nobody gains more than `slack`.
    """
    owners = np.repeat(np.arange(len(form.parents)), np.diff(form.starts))
    heads, players = form.starts[:-1].astype(np.int64), form.players
    counting = replace(form, weights=np.ones_like(form.weights))

    def best_of_infoset(by_sequence: Floats) -> Floats:
        return np.concatenate(
            [by_sequence[:players], np.maximum.reduceat(by_sequence, heads)[owners]]
        )

    def reached(moves: Flags) -> Flags:
        """Mark the sequences of the infosets to which the other players' moves lead."""
        return best_of_infoset(best_values(counting, moves.astype(np.float64))) > 0

    usual, old_best = profile > NEVER, best_of_infoset(best_values(form, profile))
    change = form.normalised((values == best_of_infoset(values)).astype(np.float64)) - profile
    shares = np.where(reached(usual), 0.0, 1.0)
    for _ in range(_ROUNDS):
        candidate = profile + shares * change
        gains = best_values(form, candidate)
        tempted = np.flatnonzero(
            gains[:players] > old_best[:players] + slack / form.scale / players
        )
        if not len(tempted):
            return np.clip(candidate, 0.0, 1.0)
        tempting = (gains > old_best) | (gains == best_of_infoset(gains))
        for player in tempted.tolist():
            moves, part = usual.copy(), form.sequences_of(player)
            moves[part] = tempting[part]
            unsafe = reached(moves)
            shares[unsafe] = np.where(shares[unsafe] == 1, 0.5, 0.0)
    return profile


@kernel
def _answer_own_deviations(
    starts: Indices, parents: Indices, never: float, values: Floats, slipped: Flags, profile: Floats
) -> None:
    for infoset in range(len(parents)):
        first, stop, parent = starts[infoset], starts[infoset + 1], parents[infoset]
        if slipped[parent] or profile[parent] <= never:
            best = first
            for sequence in range(first, stop):
                slipped[sequence], profile[sequence] = True, 0.0
                if values[sequence] > values[best]:
                    best = sequence
            profile[best] = 1.0
