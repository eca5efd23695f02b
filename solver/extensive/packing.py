"""Lays a sequence form out so that a kernel updates `LANES` infosets at once.

A *pack* holds infosets of one player that have equal depth and equally many actions, one in each
lane. It has a row of lanes for each action, and so each sequence has a *slot*. A sequence that
another stands in for shares that one's slot.

Infosets that meet the same sequences of the others are put side by side. These mostly differ in a
private card alone, so that their payoffs fall into few tiles of the payoff matrix.

For threads, a large game is cut into *parts*. A player's part 0 is the trunk, and each other part
is a set of subtrees. A subtree hangs from a spare slot of its own, its *link*, so that no two parts
write the same slot.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.extensive.intrinsics import LANES, do_not_unroll
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.extensive.subtrees import PARTS, cut_into_parts, unite
from bluffsolve.solver.extensive.symmetry import GOLDEN, Hashes
from bluffsolve.solver.extensive.threads import Threads
from bluffsolve.solver.runtime.arrays import Flags, Indices, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel

_SAMPLED_LEAF = 11  # one in so many shows which subtrees meet


class Packing(NamedTuple):
    """The packs of each player, part by part, from shallow to deep. Slot p is empty sequence p."""

    owned: Ints  # (players, parts + 1). Part k of player p has the packs owned[p, k:k + 2].
    starts: Ints  # (packs + 1,). Pack k has the slots starts[k]:starts[k + 1].
    parents: Indices  # (packs * LANES,). A lane's parent slot, or its own if the lane is unused.
    aligned: Flags  # (packs,). Whether the parents are one whole row, lane for lane.
    linked: Ints  # (players + 1,). Player p's links are the slots linked[p]:linked[p + 1].
    links: Indices  # by slot: the slot of the trunk that a link leads to


def pack(
    form: SequenceForm, stand_ins: Indices, threads: Threads, cut: bool
) -> tuple[Packing, Indices]:
    """Return the packing, and the slot of each sequence. Without `cut`, all is in the trunk."""
    players, groups = form.players, _groups_of(form, stand_ins, threads)
    infosets = np.flatnonzero(stand_ins.take(form.starts[:-1]) == form.starts[:-1])
    firsts, parents = form.starts[infosets], stand_ins.take(form.parents[infosets])
    counts = form.starts[infosets + 1] - firsts
    seats = form.owned[1:].searchsorted(infosets, side="right")
    width, parts, is_root = 1, seats, np.zeros(len(infosets), dtype=bool)
    if cut:
        sample = stand_ins.take(form.leaves[::_SAMPLED_LEAF])
        within, is_root = cut_into_parts(firsts, counts, parents, seats, groups, sample)
        width, parts = PARTS + 1, seats * (PARTS + 1) + within

    kinds, keys = np.empty_like(infosets), np.empty_like(firsts)
    _classify(firsts, counts, parents, parts, groups, np.zeros_like(groups), kinds, keys)
    order = np.lexsort((keys, kinds))
    lanes, starts = np.empty_like(order), np.empty(len(order) + 1, dtype=np.int64)
    slots, roots = np.arange(form.sequences, dtype=np.uint32), order[is_root[order]]
    linked = _whole_rows(players) + seats[roots].searchsorted(np.arange(players + 1))
    starts[0] = _whole_rows(linked[-1])
    packs = _fill_packs(order, kinds, keys, firsts, counts, lanes, starts, slots)

    above, links = slots.take(parents), np.zeros(linked[-1], dtype=np.uint32)
    links[linked[0] :], above[roots] = above[roots], np.arange(linked[0], linked[-1])
    by_lane, aligned = np.empty(packs * LANES, dtype=np.uint32), np.empty(packs, dtype=bool)
    _place_parents(order, lanes, above, starts, by_lane, aligned)
    ends = parts[order[lanes[order] % LANES == 0]].searchsorted(np.arange(players * width + 1))
    owned = ends[np.arange(players)[:, None] * width + np.arange(width + 1)]
    packing = Packing(owned, starts[: packs + 1].copy(), by_lane, aligned, linked, links)
    return packing, slots.take(stand_ins)


def _whole_rows(slots: int) -> int:
    return (slots + LANES - 1) // LANES * LANES


def _groups_of(form: SequenceForm, stand_ins: Indices, threads: Threads) -> Indices:
    """Give one number, their lowest, to a player's sequences that meet the same others."""
    groups = np.arange(form.sequences, dtype=np.uint32)
    size = 1 << (form.sequences if form.players == 2 else len(form.leaves)).bit_length()

    def join(player: int) -> None:
        own, seen = form.sequences_of(player), np.zeros(size, np.uint64)
        _join_groups(player, form.leaves, stand_ins, seen, groups, own.start, own.stop)

    threads.map(join, form.players)
    return groups


@bare_kernel
def _join_groups(
    player: int,
    leaves: Indices,
    stand_ins: Indices,
    seen: Hashes,
    groups: Indices,
    low: int,
    high: int,
) -> None:
    """Join the groups of one player's sequences, low:high, by union-find.

    Args:
        seen: zeros, a power of two. Scratch: by a hash of the others' sequences, the upper half of
            that hash, and the sequence that last met them.
    """
    mask, lower = np.uint64(len(seen) - 1), np.uint64(0xFFFFFFFF)
    players = leaves.shape[1]
    other = np.uint64((player + 1) % players)
    for leaf in range(len(leaves)):
        word = np.uint64(stand_ins[leaves[leaf, other]])
        for step in range(2, players):
            do_not_unroll()
            word = word * GOLDEN + stand_ins[leaves[leaf, (player + step) % players]]
        first, last = stand_ins[leaves[leaf, player]], seen[word & mask]
        seen[word & mask] = word & ~lower | first
        second = np.uint32(last) if last and last ^ word <= lower else first
        unite(groups, first, second)
    for sequence in range(low, high):
        groups[sequence] = groups[groups[sequence]]


@bare_kernel
def _classify(
    firsts: Indices,
    counts: Indices,
    parents: Indices,
    parts: Ints,
    groups: Indices,
    depths: Indices,
    kinds: Ints,
    keys: Indices,
) -> None:
    """Give each infoset a kind, which sorts by part, depth and actions, and its lowest group.

    Args:
        firsts, counts, parents, parts: (infosets,). The first two give an infoset's sequences.
        depths: (sequences,), zeros. Scratch.
    """
    for infoset in range(len(firsts)):
        depth, key = depths[parents[infoset]] + 1, groups[firsts[infoset]]
        for sequence in range(firsts[infoset], firsts[infoset] + counts[infoset]):
            do_not_unroll()
            depths[sequence], key = depth, min(key, groups[sequence])
        kinds[infoset] = (parts[infoset] << 48) + (np.int64(depth) << 32) + counts[infoset]
        keys[infoset] = key


@bare_kernel
def _fill_packs(
    order: Ints,
    kinds: Ints,
    keys: Indices,
    firsts: Indices,
    counts: Indices,
    lanes: Ints,
    starts: Ints,
    slots: Indices,
) -> int:
    """Deal the infosets into packs in this order, and return how many packs there are.

    A pack holds one kind. Infosets with one key are not split if a new pack would hold them all.

    Args:
        lanes: (infosets,). Filled with pack * LANES + lane.
        starts, slots: filled, given starts[0].
    """
    packs = lane = 0
    for place in range(len(order)):
        infoset, before, alike = order[place], order[place - 1], 1
        if place == 0 or kinds[infoset] != kinds[before]:
            lane = LANES
        elif keys[infoset] != keys[before]:
            while place + alike < len(order) and keys[order[place + alike]] == keys[infoset]:
                alike += 1
        if lane + alike > LANES >= alike or lane == LANES:
            starts[packs + 1] = starts[packs] + np.int64(counts[infoset]) * LANES
            packs, lane = packs + 1, 0
        lanes[infoset] = (packs - 1) * LANES + lane
        for action in range(np.int64(counts[infoset])):
            do_not_unroll()
            slots[firsts[infoset] + action] = starts[packs - 1] + action * LANES + lane
        lane += 1
    return packs


@bare_kernel
def _place_parents(
    order: Ints, lanes: Ints, above: Indices, starts: Ints, parents: Indices, aligned: Flags
) -> None:
    """Fill the last two arrays of `Packing`, given each infoset's lane and the slot above it."""
    for infoset in order:
        index, lane = lanes[infoset] // LANES, lanes[infoset] % LANES
        if lane == 0:
            for each in range(LANES):
                parents[index * LANES + each] = starts[index] + each
            aligned[index] = above[infoset] >= starts[0] and above[infoset] % LANES == 0
        parents[lanes[infoset]] = above[infoset]
        aligned[index] &= above[infoset] == parents[index * LANES] + lane
