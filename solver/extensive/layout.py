"""A sequence form as the CFR kernels read it, and the way between its sequences and their slots."""

from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from bluffsolve.solver.extensive.intrinsics import LANES
from bluffsolve.solver.extensive.packing import pack
from bluffsolve.solver.extensive.payoff_matrix import join_players, tiles_of
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.extensive.subtrees import PARTS
from bluffsolve.solver.extensive.symmetry import find_stand_ins
from bluffsolve.solver.extensive.threads import Threads
from bluffsolve.solver.runtime import workers
from bluffsolve.solver.runtime.arrays import Flags, Floats

LEAVES_PER_THREAD = 100_000  # with less to do, threads would mostly wait for each other


class Layout:
    """The packing and the payoff matrix of a game. Any number of learners may share them."""

    def __init__(self, form: SequenceForm, dtype: DTypeLike = np.float64) -> None:
        self.form, self.dtype = form, np.dtype(dtype)
        most = max(len(form.leaves) // LEAVES_PER_THREAD, 1)
        self.threads = threads = min(workers.THREADS, PARTS, most)
        self.map = (team := Threads(threads)).map
        self.packing, slots = pack(form, find_stand_ins(form, team), team, cut=most > 1)
        self.slots, self.size = slots.astype(np.int64), int(self.packing.starts[-1])
        self.rows = np.arange(self.size // LANES, dtype=np.uint32)
        owners = np.zeros_like(self.rows)
        for rows in (self.packing.starts[self.packing.owned] // LANES).tolist():
            for part in range(1, len(rows) - 1):
                owners[rows[part] : rows[part + 1]] = part % threads
        parts = self.map(lambda p: tiles_of(form, p, slots, owners, threads), form.players)
        self.matrix = join_players(parts, dtype)

    @cached_property
    def chosen(self) -> Flags:
        """Mark the sequences that end in a choice: neither the empty ones nor the forced ones."""
        counts = np.diff(self.form.starts)
        return np.concatenate([np.zeros(self.form.players, bool), np.repeat(counts > 1, counts)])

    @cached_property
    def portions(self) -> Floats:
        """Give each chosen sequence 1 over the number of them in its slot, and the others 0."""
        sharing = np.bincount(self.slots, self.chosen).astype(np.float64, copy=False)
        return self.chosen / np.maximum(sharing, 1.0, out=sharing).take(self.slots)
