"""Runs a variant of CFR on a public tree, with threads across its subtrees.

The subtrees depend on the tree alone, so any number of threads gives the same result.
"""

from concurrent.futures import Executor

import numpy as np
from numpy.typing import DTypeLike

from bluffsolve.solver.extensive.cfr import Variant
from bluffsolve.solver.extensive.intrinsics import atomic_add
from bluffsolve.solver.public_tree import walk as at
from bluffsolve.solver.public_tree.nodes import Node
from bluffsolve.solver.public_tree.tree import PublicTree
from bluffsolve.solver.public_tree.walk import Reals, walk
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.kernels import bare_kernel
from bluffsolve.solver.runtime.simd import SHORT, aligned_zeros
from bluffsolve.solver.runtime.workers import THREADS

CURRENT, REGRETS, AVERAGE = range(3)  # the rows of a memory
MIN_SHARED = 200_000  # sequences of a tree that is split into jobs
_MIN_JOBS, _MAX_JOBS = 32, 2048  # a job has between these shares of the sequences
_MAX_NEGLIGIBLE = 1e-3
_REACH, _VALUES, _TOP = SHORT, 2 * SHORT, 3 * SHORT  # in the stack, after the settings


def blank_memory(tree: PublicTree, dtype: DTypeLike = np.float32) -> Reals:
    memory = np.zeros((3, tree.sequences), dtype)
    _fill_evenly(tree.root, memory[CURRENT], {})
    return memory


def _fill_evenly(node: Node, profile: Reals, done: dict[Node, Reals]) -> None:
    if node in done:
        profile[:] = done[node]
    elif node.sequences:
        if node.own_sequences:
            profile[: node.own_sequences] = (node.legal() / node.counts).ravel()
        for branch, (child, _) in enumerate(node.edges):
            _fill_evenly(child, profile[node.start_of(branch) :][: child.sequences], done)
        done[node] = profile


class PublicCfr:
    """Updates a memory in place. Its rows are by sequence."""

    def __init__(self, tree: PublicTree, variant: Variant, memory: Reals, iterations: int) -> None:
        program, players = tree.program, tree.players
        self.memory, self.iterations, self._tree, self._variant = memory, iterations, tree, variant
        self._numbers = aligned_zeros(len(program.numbers), memory.dtype)
        self._numbers[:] = program.numbers
        self._depth = program.stack + program.width
        self._shares = tree.sequences >= MIN_SHARED
        store = _TOP + THREADS * self._depth
        jobs = _MAX_JOBS + 1 if self._shares else 0
        self._stack = aligned_zeros(store + jobs * players * program.width, memory.dtype)
        self._stack[_REACH] = 1.0
        self._frame = frame = np.zeros(at.REACH + players + 2 * jobs, np.int64)
        frame[[at.PLAYERS, at.LENGTH, at.WIDTH]] = players, tree.sequences, program.width
        frame[at.SMALLEST] = -(-tree.sequences // _MAX_JOBS)
        frame[[at.LARGEST, at.STORE]] = tree.sequences // _MIN_JOBS, store
        frame[at.REACH : at.REACH + players] = _REACH

    def step(self, pool: Executor) -> None:
        """Update each seat once."""
        variant, players, frame = self._variant, self._tree.players, self._frame
        grown, self.iterations = float(self.iterations) ** variant.alpha, self.iterations + 1
        positive = grown / (grown + 1) if variant.alpha > 0 else 1.0
        weight = float(self.iterations) ** variant.gamma
        self._stack[: at.WEIGHT + 1] = positive, variant.negative, variant.prediction, weight
        for seat in range(players):
            frame[at.UPDATED], frame[at.AVERAGED] = seat, (seat + 1) % players
            self._stack[at.NEGLIGIBLE] = self._negligible(frame[at.AVERAGED])
            if self._shares:
                self._pass(at.LISTING)
                self._run_jobs(pool)
            self._pass(at.FINISHING if self._shares else at.WHOLE)

    def _negligible(self, seat: int) -> float:
        """Return the reach that counts as none. It falls faster than CFR's own error does."""
        rarest = self._tree.root.rarest[seat] if self._tree.sequences else 0.0
        return min(self.iterations**-2.0, _MAX_NEGLIGIBLE) * rarest

    def _arrays(self) -> tuple[Ints, Reals, Reals, Reals]:
        return self._tree.program.code, self._numbers, self.memory.reshape(-1), self._stack

    def _pass(self, phase: int) -> None:
        self._frame[at.PHASE], self._frame[at.JOBS] = phase, 0
        walk(*self._arrays(), self._frame, self._tree.program.root, 0, _VALUES, _TOP)

    def _run_jobs(self, pool: Executor) -> None:
        taken = np.zeros(1, np.int64)

        def work(thread: int) -> None:
            own = self._frame[: at.REACH + self._tree.players].copy()
            _take_jobs(*self._arrays(), own, self._frame, taken, _TOP + thread * self._depth)

        others = [pool.submit(work, thread) for thread in range(1, THREADS)]
        try:
            work(0)
        finally:
            for other in others:
                if not other.cancel():
                    other.result()


@bare_kernel
def _take_jobs(
    code: Ints,
    numbers: Reals,
    memory: Reals,
    stack: Reals,
    frame: Ints,
    listed: Ints,
    taken: Ints,
    top: int,
) -> None:
    """Run jobs from the frame `listed`, until none is left. `frame` is this thread's own."""
    players, width = frame[at.PLAYERS], frame[at.WIDTH]
    frame[at.PHASE] = at.WHOLE
    while True:
        job = atomic_add(taken, 0, 1)
        if job >= frame[at.JOBS]:
            return
        for seat in range(players):
            frame[at.REACH + seat] = frame[at.STORE] + (job * players + seat) * width
        entry, out = at.REACH + players + 2 * job, frame[at.REACH + frame[at.UPDATED]]
        walk(code, numbers, memory, stack, frame, listed[entry], listed[entry + 1], out, top)
