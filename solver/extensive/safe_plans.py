"""Optimises over one player's plans that give away no more than so much."""

import numpy as np

from bluffsolve.solver.extensive.lp import run, security_programme
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Flags, Floats
from bluffsolve.solver.runtime.budget import Budget

_ROUNDING = 1e-10


class SafePlans:
    """The sequence-form LP of a two-player constant-sum game. Amounts are in the game's units."""

    def __init__(self, form: SequenceForm, player: int) -> None:
        self._form = form
        self._highs, self._own, _, _, unit = security_programme(form, player)
        self._unit = unit * form.scale
        self._best = self._guarantee()

    def _solve(self, gains: Floats) -> Floats:
        self._highs.changeColsCost(len(gains), np.arange(len(gains), dtype=np.int32), -gains)
        run(self._highs, Budget())
        return np.array(self._highs.getSolution().col_value)

    def _guarantee(self) -> float:
        self._highs.changeColBounds(len(self._own), -np.inf, np.inf)
        return float(self._solve(np.eye(1, len(self._own) + 1, len(self._own))[0])[len(self._own)])

    def best_for(self, gains: Floats, cap: float) -> Floats:
        """Return the player's part of a profile that gains most, and is exploitable by at most cap.

        Args:
            gains: (sequences,). What each of the player's sequences earns.
        """
        floor, own = self._best - cap / self._unit - _ROUNDING, gains[self._own]
        self._highs.changeColBounds(len(self._own), floor, np.inf)
        plan = np.zeros(self._form.sequences)
        plan[self._own] = self._solve(np.append(own / (np.abs(own).max() or 1), 0.0))[: len(own)]
        return self._form.normalised(np.where(plan > 1e-13, plan, 0.0))

    def price_of(self, forbidden: Flags) -> float:
        """Return how much less the player can guarantee without some sequences."""
        columns = np.flatnonzero(forbidden[self._own]).astype(np.int32)
        zeros = np.zeros(len(columns))
        self._highs.changeColsBounds(len(columns), columns, zeros, zeros)
        price = (self._best - self._guarantee()) * self._unit
        self._highs.changeColsBounds(len(columns), columns, zeros, zeros + np.inf)
        return max(price, 0.0)
