"""Values the decisions that follow an off-path move: one that a profile never makes.

Bayes's rule says nothing there, so some model of the other seats must be assumed. A model is a
profile that makes every move. Arrays run over the sequences, and a fact about an infoset is
repeated for each of its sequences.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from bluffsolve.solver.extensive.best_response import best_values
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Flags, Floats

NEVER = 1e-5  # a move that is less likely than this counts as never made
TREMBLES = (1e-13, 1e-6, 1e-3)  # the first that a long run of off-path moves does not underflow
TIE = 1e-10  # EVs that differ by less than this share of a seat's spread count as equal


def trembling(form: SequenceForm, profile: Floats) -> Floats:
    """Return the model in which every off-path move has the same tiny probability.

    Such a move then says nothing about the mover's cards (Kreps and Wilson, 1982, "Sequential
    Equilibria").
    """
    for tremble in TREMBLES:
        model = form.normalised(np.where(profile > NEVER, profile, tremble))
        if form.plan(model).min() ** max(form.players - 1, 1) > 1e-250:
            break
    return model


class Infosets:
    """Sums and comparisons within each infoset of a sequence form."""

    def __init__(self, form: SequenceForm) -> None:
        self.form = form
        self._firsts = np.concatenate([np.arange(form.players), form.starts[:-1]]).astype(np.int64)
        self._sizes = np.diff(self._firsts, append=form.sequences)
        self._parents = np.concatenate([np.arange(form.players), form.parents])
        self._counting = replace(form, weights=np.tile(form.chances, (form.players, 1)))
        seats = np.arange(form.players)
        self.seats = np.concatenate([seats, np.repeat(seats, np.diff(form.starts[form.owned]))])
        self.units = (np.where(form.spreads > 0, form.spreads, form.scale) / form.scale)[self.seats]

    def each(self, combine: np.ufunc, values: Floats) -> Floats:
        return np.repeat(combine.reduceat(values, self._firsts), self._sizes)

    def reach(self, profile: Floats) -> Floats:
        """Return the probability that chance and the other seats lead to each infoset."""
        return best_values(self._counting, profile)

    def on_path(self, profile: Floats, never: float = NEVER) -> Flags:
        """Mark the infosets that the other seats reach without an off-path move."""
        return self.reach((profile > never).astype(np.float64)) > 0

    def after_own_deviation(self, profile: Floats, never: float = NEVER) -> Flags:
        """Mark the infosets that follow an off-path move of their own seat."""
        kept = self.form.plan((profile > never).astype(np.float64))
        return np.repeat(kept[self._parents] == 0, self._sizes)

    @cached_property
    def against_random(self) -> Floats:
        return Replies(self, self.form.uniform()).ev_losses


class Replies:
    """What each action is worth against one model of the other seats, with best play after it."""

    def __init__(self, infosets: Infosets, model: Floats) -> None:
        self._infosets, self.model = infosets, model
        reach = infosets.reach(model)
        self.values = best_values(infosets.form, model) / np.where(reach > 0, reach, 1.0)
        # As a share of the seat's spread.
        self.ev_losses: Floats = (
            infosets.each(np.maximum, self.values) - self.values
        ) / infosets.units

    def loss(self, profile: Floats) -> Floats:
        """Return how far each infoset's mix falls short of its best action."""
        return self._infosets.each(np.add, profile * self.ev_losses)

    def best(self) -> Floats:
        """Return a best reply. Ties go to what does best against random play, then share evenly."""
        infosets = self._infosets
        second = np.where(self.ev_losses <= TIE, infosets.against_random, np.inf)
        chosen = second <= infosets.each(np.minimum, second) + TIE
        return infosets.form.normalised(chosen.astype(np.float64))
