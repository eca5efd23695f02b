"""Cuts each player's infosets into a trunk and parts that threads can update independently."""

import numpy as np

from bluffsolve.solver.extensive.intrinsics import do_not_unroll
from bluffsolve.solver.runtime.arrays import Flags, Indices, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel

PARTS = 8  # beside the trunk. It is fixed, so that no sum depends on the number of threads.
_MIN_SUBTREES = 64  # of a player


def cut_into_parts(
    firsts: Indices, counts: Indices, parents: Indices, seats: Ints, groups: Indices
) -> tuple[Ints, Flags]:
    """Return each infoset's part, 0 for the trunk, and whether it is the root of a subtree.

    Subtrees that end in the same group stay together, since they fill the lanes of one pack. The
    largest such set goes first, and each goes to the part that is then the smallest.

    Args:
        firsts, counts, parents, seats: (infosets,). The first two give an infoset's sequences.
        groups: (sequences,). Equal for sequences that belong side by side.
    """
    sizes, keys, roots = np.empty((3, len(firsts)), dtype=np.int64)
    limits = (np.bincount(seats, counts).astype(np.int64) // _MIN_SUBTREES)[seats]
    _add_up(firsts, counts, parents, np.ones_like(groups), groups.copy(), sizes, keys)
    _find_roots(firsts, counts, parents, sizes <= limits, np.full(len(groups), -1), roots)
    is_root, parts = roots == np.arange(len(roots)), np.zeros(len(roots), dtype=np.int64)
    for seat in np.unique(seats[is_root]):
        own = np.flatnonzero(is_root & (seats == seat))
        _, first, members = np.unique(keys[own], return_index=True, return_inverse=True)
        totals, loads = np.bincount(members, sizes[own]), [0.0] * PARTS
        for group in np.argsort(-totals, kind="stable").tolist():
            lightest = loads.index(min(loads))
            first[group], loads[lightest] = 1 + lightest, loads[lightest] + totals[group]
        parts[own] = first[members]
    return np.where(roots >= 0, parts[roots], 0), is_root


@bare_kernel
def _add_up(
    firsts: Indices,
    counts: Indices,
    parents: Indices,
    below: Indices,
    highest: Indices,
    sizes: Ints,
    keys: Ints,
) -> None:
    """Fill in the number of sequences from each infoset on, and their highest group.

    Args:
        below, highest: (sequences,). Ones, and each sequence's group. Overwritten.
    """
    for infoset in range(len(firsts) - 1, -1, -1):
        size = key = 0
        for sequence in range(firsts[infoset], firsts[infoset] + counts[infoset]):
            do_not_unroll()
            size, key = size + below[sequence], max(key, highest[sequence])
        sizes[infoset], keys[infoset] = size, key
        below[parents[infoset]] += size
        highest[parents[infoset]] = max(highest[parents[infoset]], key)


@bare_kernel
def _find_roots(
    firsts: Indices, counts: Indices, parents: Indices, small: Flags, by_sequence: Ints, roots: Ints
) -> None:
    """Fill in the first small infoset on the way to each, or -1. `by_sequence` starts as -1."""
    for infoset in range(len(firsts)):
        root = by_sequence[parents[infoset]]
        roots[infoset] = infoset if root < 0 and small[infoset] else root
        for sequence in range(firsts[infoset], firsts[infoset] + counts[infoset]):
            do_not_unroll()
            by_sequence[sequence] = roots[infoset]
