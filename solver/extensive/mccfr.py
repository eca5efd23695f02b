"""External-sampling Monte Carlo CFR, with later iterations weighted linearly.

Lanctot et al. (2009), "Monte Carlo Sampling for Regret Minimization in Extensive Games".
"""

from collections.abc import Sequence

import numpy as np

from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.cfr import Memory
from bluffsolve.solver.extensive.tree import Codes, Tree
from bluffsolve.solver.extensive.walk import LEAF
from bluffsolve.solver.runtime.arrays import Floats, Indices, Ints
from bluffsolve.solver.runtime.kernels import kernel


class Mccfr:
    """Runs external-sampling MCCFR on a tree."""

    def __init__(self, tree: Tree, seed: int, memory: Memory | None = None) -> None:
        form, blank = tree.form, np.zeros(tree.form.sequences)
        memory = memory or Memory(blank, form.uniform(), blank)
        self.method, self.iterations, self._form = "mccfr", memory.iterations, form
        self._rng = np.random.default_rng([seed, memory.iterations])
        self._learnt = memory.regrets.copy(), memory.current.copy(), memory.average.copy()
        payoffs = (tree.payoffs - form.shift) / form.scale
        self._game = (
            tree.codes, tree.ends, tree.chances, tree.leaf_numbers, payoffs, tree.seats, form.starts
        )  # fmt: skip
        path = np.zeros((len(form.parents) + 1, 3), dtype=np.int64)
        self._scratch = blank.copy(), path

    def step(self, iterations: int) -> None:
        first, self.iterations = self.iterations + 1, self.iterations + iterations
        _sample(first, self.iterations, self._rng, *self._game, *self._learnt, *self._scratch)

    def gains(self) -> Sequence[float]:
        return certify(self._form, self._form.normalised(self.average())).gains

    def average(self) -> Floats:
        return self._learnt[2].copy()

    def memory(self) -> Memory:
        regrets, current, average = self._learnt
        return Memory(regrets.copy(), current.copy(), average.copy(), self.iterations)


@kernel(error_model="numpy")
def _sample(
    first: int,
    last: int,
    rng: np.random.Generator,
    codes: Codes,
    ends: Codes,
    chances: Floats,
    leaf_numbers: Ints,
    payoffs: Floats,
    seats: Ints,
    starts: Indices,
    regrets: Floats,
    current: Floats,
    average: Floats,
    values: Floats,
    path: Ints,
) -> None:
    """Run the iterations first to last. Each player in turn tries all actions; the rest is sampled.

    Args:
        codes to seats: as in `Tree`, with the payoffs scaled.
        regrets, current, average: (sequences,). As in `Memory`. Updated.
        values: (sequences,). Scratch.
        path: (at least the infosets, 3). Scratch: the infoset, sequence and history being tried
            at each of the player's open decisions.
    """
    players = payoffs.shape[1]
    for t in range(first, last + 1):
        for player in range(players):
            history = depth = 0
            while True:
                code = codes[history]
                if code >= 0 and seats[code] == player:
                    history += 1
                    path[depth, 0], path[depth, 1], path[depth, 2] = code, starts[code], history
                    depth += 1
                elif code != LEAF:
                    if code >= 0 and seats[code] == (player + 1) % players:
                        _add_to_average(starts[code], starts[code + 1], t, current, average)
                    left, child, branch = rng.random(), history + 1, 0
                    while ends[child] < ends[history]:
                        left -= current[starts[code] + branch] if code >= 0 else chances[child]
                        if left < 0:
                            break
                        child, branch = ends[child], branch + 1
                    history = child
                else:
                    value = payoffs[leaf_numbers[history], player]
                    while depth:
                        infoset, sequence = path[depth - 1, 0], path[depth - 1, 1]
                        values[sequence] = value
                        begin, stop = starts[infoset], starts[infoset + 1]
                        if sequence + 1 < stop:
                            history = ends[path[depth - 1, 2]]
                            path[depth - 1, 1], path[depth - 1, 2] = sequence + 1, history
                            break
                        if players == 1:
                            _add_to_average(begin, stop, t, current, average)
                        value = _match_regrets(begin, stop, t, values, regrets, current)
                        depth -= 1
                    if not depth:
                        break


@kernel
def _add_to_average(first: int, stop: int, weight: int, current: Floats, average: Floats) -> None:
    for sequence in range(first, stop):
        average[sequence] += weight * current[sequence]


@kernel(error_model="numpy")
def _match_regrets(
    first: int, stop: int, weight: int, values: Floats, regrets: Floats, current: Floats
) -> float:
    """Update one infoset, and return its value under the strategy that it had."""
    value = total = 0.0
    for sequence in range(first, stop):
        value += current[sequence] * values[sequence]
    for sequence in range(first, stop):
        regrets[sequence] += weight * (values[sequence] - value)
        total += max(regrets[sequence], 0.0)
    for sequence in range(first, stop):
        current[sequence] = max(regrets[sequence], 0.0) / total if total > 0 else 1 / (stop - first)
    return value
