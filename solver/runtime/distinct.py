"""Maps a Python function over arrays that hold few different values."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.kernels import lean_kernel


def map_distinct(
    function: Callable[..., object], columns: Sequence[Ints], dtype: DTypeLike
) -> NDArray[Any]:
    """Do what `map(function, *columns)` does, with one call for arguments that are equal."""
    rows = np.column_stack(columns)
    groups, examples = np.empty((2, len(rows)), dtype=np.int32)
    count = group_rows(rows, groups, examples, np.zeros(2 * len(rows) + 1, dtype=np.int32))
    results = (function(*row) for row in rows[examples[:count]].tolist())
    return np.fromiter(results, dtype, count).take(groups, axis=0)


@lean_kernel
def group_rows(
    rows: Ints, groups: NDArray[np.int32], examples: NDArray[np.int32], slots: NDArray[np.int32]
) -> int:
    """Number the different rows, note the first of each, and return their count.

    Args:
        slots: zeros, more than there are rows. A hash table of 1 more than a group's number.
    """
    count = 0
    for row in range(len(rows)):
        slot = 0
        for column in range(rows.shape[1]):
            slot = (1_000_003 * slot + rows[row, column]) % len(slots)
        while slots[slot]:
            same = True
            for column in range(rows.shape[1]):
                same &= rows[row, column] == rows[examples[slots[slot] - 1], column]
            if same:
                break
            slot = (slot + 1) % len(slots)
        if not slots[slot]:
            examples[count] = row
            count += 1
            slots[slot] = count
        groups[row] = slots[slot] - 1
    return count
