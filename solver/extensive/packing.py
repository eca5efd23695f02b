"""Lays a sequence form out so that a kernel updates `DOUBLES` infosets at once.

A *pack* holds infosets of one player that have equal depth and equally many actions, one in each
lane. It has a row of lanes for each action. The packs of a player run from shallow to deep.

With two players, infosets that meet the same leaves are put side by side. These mostly differ in a
private card alone, so one sequence of the other player pays a whole row of lanes at once.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Floats, Indices, Ints
from bluffsolve.solver.runtime.kernels import kernel
from bluffsolve.solver.runtime.simd import DOUBLES, aligned_zeros


class Packing(NamedTuple):
    """A sequence form in which each sequence has a *slot*. Empty sequences keep their numbers."""

    owned: Ints  # (players + 1,). Player p owns the packs owned[p]:owned[p + 1].
    starts: Ints  # (packs + 1,). Pack k owns the slots starts[k]:starts[k + 1].
    parents: Indices  # (packs * DOUBLES,). A lane's parent slot; if unused, a slot that stays 0.
    # With two players, a sparse matrix: entry (s, t) is what slot t earns against the other's slot
    # s. Row s has the blocks rows[s]:rows[s + 1], each of `DOUBLES` entries from its column on.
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
    groups = np.arange(form.sequences)
    if players == 2:
        _join_groups(form.leaves, groups)
    order = np.lexsort((np.minimum.reduceat(groups, starts[:-1]), kinds))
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
    paying = leaves if players == 2 else leaves[:0]
    rows, columns, entries = _matrix(paying, form.weights, int(pack_starts[-1]))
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


def _matrix(leaves: Indices, weights: Floats, size: int) -> tuple[Indices, Indices, Floats]:
    """Build the matrix of `Packing`. scipy takes longer over this than a small solve takes."""
    rows, columns = np.zeros(size + 2, dtype=np.uint32), np.empty(leaves.size, dtype=np.uint32)
    numbers, places = np.empty(leaves.size), np.empty(leaves.size, dtype=np.uint32)
    _sort_into_rows(leaves, weights, rows, columns, numbers)
    count = int(rows[-1])
    blocks = _join_into_blocks(rows, columns, places, np.full(size // DOUBLES, -1))
    entries = aligned_zeros(blocks * DOUBLES, np.float64)
    np.add.at(entries, places[:count], numbers[:count])
    return rows, columns[:blocks], entries


@kernel
def _join_groups(leaves: Indices, groups: Ints) -> None:
    """Give the same number to sequences that leaves connect, by union-find.

    Args:
        groups: (sequences,). Each sequence's own number; overwritten by its group's lowest.
    """
    for leaf in range(len(leaves)):
        first, second = np.int64(leaves[leaf, 0]), np.int64(leaves[leaf, 1])
        while groups[first] != groups[second]:
            if groups[first] < groups[second]:
                first, second = second, first
            above = groups[first]
            groups[first], first = groups[second], above
    for sequence in range(len(groups)):
        groups[sequence] = groups[groups[sequence]]


@kernel
def _sort_into_rows(
    leaves: Indices, weights: Floats, rows: Indices, columns: Indices, numbers: Floats
) -> None:
    """Fill a CSR matrix with the leaves that pay anything.

    Args:
        rows: (slots + 2,), zeros. Becomes the start of each row, with one entry to spare.
        columns, numbers: (2 * leaves,). Filled from the start.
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
                columns[entry], numbers[entry] = leaves[leaf, player], weights[player, leaf]


@kernel
def _join_into_blocks(rows: Indices, columns: Indices, places: Indices, latest: Ints) -> int:
    """Rewrite a CSR matrix's rows and columns for blocks, and return how many blocks there are.

    Args:
        places: (entries,). Filled with each entry's place among the blocks' lanes.
        latest: (slots / DOUBLES,), all -1. Scratch: the last block made for each row of lanes.
    """
    blocks = entry = 0
    for row in range(len(rows) - 2):
        begin = blocks
        while entry < rows[row + 1]:
            lanes, lane = columns[entry] // DOUBLES, columns[entry] % DOUBLES
            if latest[lanes] < begin:
                latest[lanes], columns[blocks] = blocks, lanes * DOUBLES
                blocks += 1
            places[entry] = latest[lanes] * DOUBLES + lane
            entry += 1
        rows[row + 1] = blocks
    return blocks
