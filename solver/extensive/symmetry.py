"""Finds the sequences that CFR need not tell apart, so that one can stand in for the rest.

A forced move is played exactly when the move before it is. Infosets that differ only in what never
matters, such as a card's suit, get the same regrets in every iteration. They are found by colour
refinement: an infoset's colour is a hash of its parent's colour, and of the payoffs and the others'
colours at the leaves below it. Colours are worked out again until they split no more infosets.
"""

from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.extensive.intrinsics import do_not_unroll
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.extensive.threads import Threads
from bluffsolve.solver.runtime.arrays import Indices
from bluffsolve.solver.runtime.kernels import bare_kernel, inner_kernel

Hashes = NDArray[np.uint64]
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: a multiplier that mixes bits
_MAX_ROUNDS = 12
_MAX_DISTINCT = 0.75  # of a player's infosets. With more, the search costs more than it saves.


def find_stand_ins(form: SequenceForm, threads: Threads) -> Indices:
    """Return the sequence that stands in for each. It stands in for itself, and is not forced."""
    stand_ins = np.arange(form.sequences, dtype=np.uint32)
    _fill_stand_ins(form.starts, form.parents, _find_twins(form, threads), stand_ins)
    return stand_ins


def _find_twins(form: SequenceForm, threads: Threads) -> Indices:
    """Return the first infoset of each one's colour, or the infoset itself if few are alike."""
    owned, alone = form.owned.tolist(), np.arange(len(form.parents), dtype=np.uint32)
    twins, counts = alone.copy(), [0] * form.players
    colours, payoffs = np.zeros(form.sequences, dtype=np.uint64), form.weights.view(np.uint64)

    def hashed(player: int, share: int) -> Hashes:
        some = slice(*(len(form.leaves) * end // threads.count for end in (share, share + 1)))
        sums = np.zeros(form.sequences, dtype=np.uint64)
        _hash_leaves(player, form.leaves[some], payoffs[player, some], colours, sums)
        return sums

    for _ in range(_MAX_ROUNDS):
        before = counts.copy()
        for player in range(form.players):
            low, high = owned[player : player + 2]
            sums = reduce(np.add, threads.map(partial(hashed, player), threads.count))
            table = np.zeros(4 << (high - low).bit_length(), dtype=np.uint32)
            counts[player] = _recolour(
                low, high, form.starts, form.parents, sums, colours, table, twins
            )
            if counts[player] > _MAX_DISTINCT * (high - low):
                return alone
        if counts == before:
            return twins
    return alone


@inner_kernel
def _mix(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(32))) * GOLDEN
    return word ^ (word >> np.uint64(29))


@bare_kernel
def _hash_leaves(
    player: int, leaves: Indices, payoffs: Hashes, colours: Hashes, sums: Hashes
) -> None:
    """Add up, by the player's sequence, a hash of each leaf's payoff and the others' colours."""
    for leaf in range(len(leaves)):
        word = _mix(payoffs[leaf])
        for step in range(1, leaves.shape[1]):
            do_not_unroll()
            other = player + step - leaves.shape[1]  # a negative index counts from the end
            word = _mix(word + colours[leaves[leaf, other]])
        sums[leaves[leaf, np.uint64(player)]] += word


@bare_kernel
def _recolour(
    low: int,
    high: int,
    starts: Indices,
    parents: Indices,
    sums: Hashes,
    colours: Hashes,
    table: Indices,
    twins: Indices,
) -> int:
    """Colour the infosets low:high, and return how many colours they have.

    Args:
        sums: (sequences,). From `_hash_leaves`. Overwritten.
        colours, twins: (sequences,) and (infosets,). Updated.
        table: zeros, a power of two. Scratch: a hash table of infosets, each plus 1.
    """
    for infoset in range(high - 1, low - 1, -1):
        word = np.uint64(1)
        for sequence in range(starts[infoset], starts[infoset + 1]):
            do_not_unroll()
            word = _mix(word + sums[sequence])
        sums[starts[infoset]] = word
        sums[parents[infoset]] += word
    count, mask = 0, np.uint64(len(table) - 1)
    for infoset in range(low, high):
        first = starts[infoset]
        colour = _mix(_mix(colours[parents[infoset]]) + sums[first])
        for sequence in range(first, starts[infoset + 1]):
            do_not_unroll()
            colours[sequence] = colour + np.uint64(sequence - first)
        place = colour & mask
        while table[place] and colours[starts[table[place] - 1]] != colour:
            place = (place + np.uint64(1)) & mask
        if not table[place]:
            table[place], count = infoset + 1, count + 1
        twins[infoset] = table[place] - 1
    return count


@bare_kernel
def _fill_stand_ins(starts: Indices, parents: Indices, twins: Indices, stand_ins: Indices) -> None:
    for infoset in range(len(parents)):
        first, stop = starts[infoset], starts[infoset + 1]
        if stop - first == 1:
            stand_ins[first] = stand_ins[parents[infoset]]
        elif twins[infoset] != infoset:
            for sequence in range(first, stop):
                do_not_unroll()
                stand_ins[sequence] = starts[twins[infoset]] + (sequence - first)
