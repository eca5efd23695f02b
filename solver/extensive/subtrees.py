"""Cuts each player's infosets into a trunk and parts that threads can update independently."""

import numpy as np

from bluffsolve.solver.extensive.intrinsics import do_not_unroll
from bluffsolve.solver.runtime.arrays import Flags, Indices, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel, inner_kernel

PARTS = 8  # beside the trunk. It is fixed, so that no sum depends on the number of threads.
_MIN_SUBTREES = 64  # of a player
_MAX_JOINED = 0.25  # the share of all sequences in one set of subtrees


def cut_into_parts(
    firsts: Indices,
    counts: Indices,
    parents: Indices,
    seats: Ints,
    groups: Indices,
    leaves: Indices,
) -> tuple[Ints, Flags]:
    """Return each infoset's part, 0 for the trunk, and whether it is the root of a subtree.

    All players' subtrees that share leaves stay together, so that a thread reads what it wrote
    itself. In a game where that joins too much, only those that end in the same group do, since
    they fill the lanes of one pack. The largest set goes first, each to the lightest part.

    Args:
        firsts, counts, parents, seats: (infosets,). The first two give an infoset's sequences.
        groups: (sequences,). Equal for sequences that belong side by side.
        leaves: (leaves, players). A sample will do.
    """
    sizes, keys, roots = np.empty((3, len(firsts)), dtype=np.int64)
    limits = (np.bincount(seats, counts).astype(np.int64) // _MIN_SUBTREES)[seats]
    by_sequence, joined = np.full(len(groups), -1), np.arange(len(firsts))
    _add_up(firsts, counts, parents, np.ones_like(groups), groups.copy(), sizes, keys)
    _find_roots(firsts, counts, parents, sizes <= limits, by_sequence, roots)
    _join(by_sequence.take(leaves), joined)
    is_root, parts = roots == np.arange(len(roots)), np.zeros(len(roots), dtype=np.int64)
    own = np.flatnonzero(is_root)
    if np.bincount(joined[own], sizes[own]).max(initial=0) <= _MAX_JOINED * counts.sum():
        keys = joined
    names, members = np.unique(keys[own], return_inverse=True)
    totals, loads = np.zeros((len(names), leaves.shape[1])), np.zeros((PARTS, leaves.shape[1]))
    np.add.at(totals, (members, seats[own]), sizes[own])
    for member in np.argsort(-totals.sum(1), kind="stable").tolist():
        lightest = (loads @ totals[member]).argmin()
        names[member] = 1 + lightest
        loads[lightest] += totals[member]
    parts[own] = names[members]
    return np.where(roots >= 0, parts[roots], 0), is_root


@inner_kernel
def unite(lower: Indices | Ints, first: int, second: int) -> None:
    """Join two sets of a union-find, in which each member points to a lower one or to itself."""
    while lower[first] != lower[second]:
        if lower[first] < lower[second]:
            first, second = second, first
        higher = lower[first]
        lower[first], first = lower[second], higher


@bare_kernel
def _join(roots: Ints, joined: Ints) -> None:
    """Give the subtrees that share a leaf the lowest of their numbers, by union-find.

    Args:
        roots: (leaves, players). The subtree in which each player meets a leaf, or -1.
        joined: (infosets,). Each infoset's own number. Overwritten.
    """
    for leaf in range(len(roots)):
        for player in range(1, roots.shape[1]):
            first, second = roots[leaf, player - 1], roots[leaf, player]
            if min(first, second) >= 0:
                unite(joined, first, second)
    for infoset in range(len(joined)):
        joined[infoset] = joined[joined[infoset]]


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
