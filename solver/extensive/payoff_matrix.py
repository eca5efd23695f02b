"""What a player's slots earn against the others' slots, as a sparse matrix of square tiles.

A *tile* is what one row of the player's lanes earns against one row of the next player's lanes,
and one slot of each player after that. The tiles are listed by the next player's row, so that those
of an unplayed row cost nothing. A tile has a *column* of entries for each lane of that row. Most
columns equal some other and are stored once, which keeps the matrix in the processor's cache.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from bluffsolve.solver.extensive.intrinsics import (
    LANES,
    Reals,
    any_nonzero,
    do_not_unroll,
    load_row,
    row_like,
    store_row,
)
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.extensive.symmetry import GOLDEN, Hashes
from bluffsolve.solver.runtime.arrays import Floats, Indices, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel
from bluffsolve.solver.runtime.simd import aligned_zeros

_HASH_BITS = 14
_IRRATIONALS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19])  # a column's hash is its product with these
_LANES, _ONE = np.uint64(LANES), np.uint64(1)  # an unsigned index needs no test of its sign


class PayoffMatrix(NamedTuple):
    """The tiles of each player in turn. Each thread adds up one *share* of them."""

    # (players, rows * shares + 1). Against row r, share k has the tiles from entry r * shares + k.
    offsets: Indices
    # (tiles, LANES + max(players - 1, 1)). Where each column starts in `entries`, the first slot
    # that is paid, and the slots of the players after the next.
    tiles: Indices
    entries: Reals


def tiles_of(
    form: SequenceForm, player: int, slots: Indices, owners: Indices, shares: int
) -> tuple[Indices, Indices, Floats]:
    """Return one player's part of each array of the matrix. `owners` is each row's share."""
    leaves, weights, players = form.leaves, form.weights[player], form.players
    if players == 1:  # the empty sequence stands in for a next player
        leaves, players = np.column_stack([leaves, np.zeros_like(leaves)]), 2
    seats, size = (player + np.arange(players)) % players, len(owners) * LANES
    # Stable sorts: by the slot of each player after the next, and last by row and share.
    for seat in (*seats[2:], seats[1]):
        major, minor, keys = slots, np.zeros_like(slots), size
        if seat == seats[1]:
            major, keys = slots // LANES * shares, len(owners) * shares
            minor = owners.take(slots // LANES) if shares > 1 else minor
        offsets = np.zeros(keys + 2, dtype=np.uint32)
        found = np.empty_like(leaves), np.empty_like(weights)
        _sort(leaves, weights, slots, seat, major, player, minor, offsets, *found)
        leaves, weights = found[0][: offsets[-1]], found[1][: offsets[-1]]
        slots = np.arange(size, dtype=np.uint32)  # the leaves now hold slots

    count = len(leaves)
    most = min(int(np.diff(offsets[:-1]).max()), len(owners))  # tiles in the making at once
    sums, hashes = aligned_zeros(most * LANES * LANES, np.float64), np.zeros(most * LANES)
    scratch = sums, hashes, hashes.view(np.uint64), np.zeros_like(owners)
    known = np.zeros((1 << _HASH_BITS) + 1, dtype=np.uint32)
    tiles = np.empty((count, LANES + len(seats) - 1), dtype=np.uint32)
    entries = np.empty((count + 1) * LANES)
    used = _fill_tiles(leaves, weights, seats, offsets, tiles, entries, known, *scratch)
    return offsets[:-1], tiles[: offsets[-2]], entries[:used]


def join_players(parts: list[tuple[Indices, Indices, Floats]], dtype: DTypeLike) -> PayoffMatrix:
    """Put the players' parts end to end. It overwrites them."""
    entries = aligned_zeros(sum(len(own) for *_, own in parts), dtype)
    count = used = 0
    for offsets, tiles, own in parts:
        entries[used : used + len(own)] = own
        offsets += count
        tiles[:, :LANES] += used
        count, used = count + len(tiles), used + len(own)
    all_offsets, all_tiles, _ = zip(*parts, strict=True)
    return PayoffMatrix(np.array(all_offsets), np.concatenate(all_tiles), entries)


@bare_kernel
def _sort(
    leaves: Indices,
    weights: Floats,
    slots: Indices,
    other: int,
    major: Indices,
    player: int,
    minor: Indices,
    offsets: Indices,
    sorted_leaves: Indices,
    sorted_weights: Floats,
) -> None:
    """Sort the leaves that pay anything, stably, by counting, and turn sequences into slots.

    Args:
        major, minor: (sequences,). A leaf's key adds up those of the other's and the player's.
        offsets: (keys + 2,), zeros. Becomes the start of each key's run, and the end twice.
    """

    def key(leaf: int) -> Any:
        return major[leaves[leaf, np.uint64(other)]] + minor[leaves[leaf, np.uint64(player)]] + _ONE

    for leaf in range(len(leaves)):
        offsets[key(leaf) + _ONE] += weights[leaf] != 0
    for run in range(2, len(offsets)):
        offsets[run] += offsets[run - 1]
    for leaf in range(len(leaves)):
        if weights[leaf] != 0:
            run = key(leaf)
            place = offsets[run]
            offsets[run], sorted_weights[place] = place + 1, weights[leaf]
            for seat in range(leaves.shape[1]):
                do_not_unroll()
                sorted_leaves[place, seat] = slots[leaves[leaf, seat]]


@bare_kernel
def _fill_tiles(
    leaves: Indices,
    weights: Floats,
    seats: Ints,
    offsets: Indices,
    tiles: Indices,
    entries: Floats,
    known: Indices,
    sums: Floats,
    hashes: Floats,
    bits: Hashes,
    latest: Indices,
) -> int:
    """Turn sorted leaves into tiles, rewrite `offsets` for them, and return the entries used.

    Args:
        known: zeros. Scratch: by a column's hash, where the last such column was stored.
        sums, hashes: zeros. Scratch: the columns of the tiles in the making, and their hashes.
        bits: `hashes`, as integers.
        latest: (rows,), zeros. Scratch: one more than the last tile that pays each row.
    """
    player, other, zero = np.uint64(seats[0]), np.uint64(seats[1]), row_like(sums, 0)
    place = count = np.uint64(0)
    store_row(entries, 0, zero)
    used = LANES

    def same_others(first: np.uint64, second: np.uint64) -> bool:
        same = True
        for step in range(2, len(seats)):
            do_not_unroll()
            same &= leaves[first, seats[step]] == leaves[second, seats[step]]
        return same

    for run in range(1, len(offsets) - 1):
        stop = offsets[run]
        while place < stop:
            before, leader = count, place
            while place < stop and (len(seats) == 2 or same_others(leader, place)):
                leaf, place = place, place + _ONE
                row, lane = divmod(np.uint64(leaves[leaf, player]), _LANES)
                if latest[row] <= before:
                    tiles[count, LANES] = row * _LANES
                    for step in range(2, len(seats)):
                        do_not_unroll()
                        tiles[count, LANES + step - 1] = leaves[leaf, seats[step]]
                    latest[row] = count = count + _ONE
                tile = latest[row] - before - _ONE
                column = tile * _LANES + leaves[leaf, other] % _LANES
                sums[column * _LANES + lane] += weights[leaf]
                hashes[column] += weights[leaf] * _IRRATIONALS[lane]
            for column in range((count - before) * _LANES):
                key = (bits[column] >> np.uint64(12)) * GOLDEN >> np.uint64(64 - _HASH_BITS)
                found = load_row(sums, column * _LANES)
                key = (key + _ONE) * np.uint64(any_nonzero(found))  # key 0 keeps the empty column
                if any_nonzero(found - load_row(entries, known[key])):
                    store_row(entries, used, found)
                    known[key], used = used, used + LANES
                tiles[before + column // _LANES, column % _LANES] = known[key]
                store_row(sums, column * _LANES, zero)
                hashes[column] = 0.0
        offsets[run] = count
    return used
