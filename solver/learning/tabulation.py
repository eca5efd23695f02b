"""Reads a learned policy off at every infoset of a game that is small enough for a tree."""

import numpy as np

from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.learning.simulator import Actor, Simulator
from bluffsolve.solver.runtime.arrays import Floats

MAX_HISTORIES = 600_000
_INFOSETS_AT_ONCE = 4096


class Tabulation:
    """Keeps each infoset's features, so that many policies can be read off quickly."""

    def __init__(self, simulator: Simulator, tree: Tree) -> None:
        self.tree, self._turns, sequences = tree, [], []
        codes, firsts = np.unique(tree.codes, return_index=True)
        histories = np.sort(firsts[codes >= 0])
        for first in range(0, len(histories), _INFOSETS_AT_ONCE):
            some = histories[first : first + _INFOSETS_AT_ONCE]
            states, places = simulator.encode(tree.states(some.tolist()))
            self._turns.append(simulator.observe(states))
            sequences.append(tree.form.starts[tree.codes[some], None] + places.clip(0))
        self._sequences = np.concatenate([np.zeros((0, simulator.options), np.int64), *sequences])

    def profile(self, actor: Actor) -> Floats:
        form, mixes = self.tree.form, [actor(turns).ravel() for turns in self._turns]
        chances = np.bincount(self._sequences.ravel(), np.concatenate([[], *mixes]), form.sequences)
        return form.normalised(chances.astype(np.float64))
