"""Lays a sequence form out so that a kernel updates `DOUBLES` infosets at once.

A *pack* holds infosets of one player that have equal depth and equally many actions, one in each
lane. It has a row of lanes for each action. The packs of a player run from shallow to deep.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from bluffsolve.solver.arrays import Floats, Indices, Ints
from bluffsolve.solver.lanes import DOUBLES
from bluffsolve.solver.sequence_form import SequenceForm


class Packing(NamedTuple):
    """A sequence form in which each sequence has a *slot*. Empty sequences keep their numbers."""

    owned: Ints  # (players + 1,). Player p owns the packs owned[p]:owned[p + 1].
    starts: Ints  # (packs + 1,). Pack k owns the slots starts[k]:starts[k + 1].
    parents: Indices  # (packs * DOUBLES,). A lane's parent slot; if unused, a slot that stays 0.
    # With two players, a CSR matrix: entry (s, t) is what slot t earns against the other's slot s.
    rows: Indices
    columns: Indices
    entries: Floats
    # With any other number: `leaves` and `weights` of the sequence form, in slots.
    leaves: Indices
    weights: Floats


def pack(form: SequenceForm) -> tuple[Packing, Indices]:
    """Return the packing, and the slot of each sequence."""
    players, starts = form.players, form.starts.astype(np.int64)
    counts = np.diff(starts)
    seats = np.repeat(np.arange(players), np.diff(form.owned))
    depths = _depths(form)
    kinds = (seats * (depths.max(initial=0) + 1) + depths) * (counts.max(initial=0) + 1) + counts
    order = np.argsort(kinds, kind="stable")
    lanes = (np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])) % DOUBLES
    packs, leaders = np.cumsum(lanes == 0) - 1, order[lanes == 0]

    head = (players // DOUBLES + 1) * DOUBLES  # the empty sequences, then the slot that stays 0
    pack_starts = np.cumsum(np.concatenate([[head], counts[leaders] * DOUBLES]))
    first_slots = np.empty_like(counts)
    first_slots[order] = pack_starts[packs] + lanes
    slots = np.arange(form.sequences, dtype=np.uint32)
    slots[players:] = np.arange(players, form.sequences) * DOUBLES + np.repeat(
        first_slots - starts[:-1] * DOUBLES, counts
    )
    parents = np.full(len(leaders) * DOUBLES, players, dtype=np.uint32)
    parents[packs * DOUBLES + lanes] = slots[form.parents[order]]

    leaves = slots.take(form.leaves)
    rows = np.zeros(pack_starts[-1] + 2, dtype=np.uint32)
    columns = np.empty(form.weights.size if players == 2 else 0, dtype=np.uint32)
    entries = np.empty(len(columns))
    if players == 2:
        _fill_matrix(leaves, form.weights, rows, columns, entries)
    packing = Packing(
        owned=np.searchsorted(seats[leaders], np.arange(players + 1)),
        starts=pack_starts,
        parents=parents,
        rows=rows,
        columns=columns,
        entries=entries,
        leaves=leaves,
        weights=form.weights,
    )
    return packing, slots


def _depths(form: SequenceForm) -> Ints:
    """Count the decisions that a player has made before each infoset."""
    above = np.searchsorted(form.starts, form.parents, side="right") - 1  # -1: none
    depths = np.zeros(len(above), dtype=np.int64)
    ancestors = above
    while (deeper := ancestors >= 0).any():
        depths += deeper
        ancestors = np.where(deeper, above[ancestors], -1)
    return depths


@njit(cache=True, nogil=True)
def _fill_matrix(
    leaves: Indices, weights: Floats, rows: Indices, columns: Indices, entries: Floats
) -> None:
    """Sort the leaves that pay anything into rows. scipy takes longer than a small solve.

    Args:
        rows: (slots + 2,), zeros. Becomes the start of each row, with one entry to spare.
        columns, entries: (2 * leaves,). Filled from the start.
    """
    for player in range(2):
        for leaf in range(len(leaves)):
            rows[leaves[leaf, 1 - player] + 2] += weights[player, leaf] != 0
    for row in range(2, len(rows)):
        rows[row] += rows[row - 1]
    for player in range(2):
        for leaf in range(len(leaves)):
            if weights[player, leaf] != 0:
                entry = rows[leaves[leaf, 1 - player] + 1]
                rows[leaves[leaf, 1 - player] + 1] += 1
                columns[entry], entries[entry] = leaves[leaf, player], weights[player, leaf]
