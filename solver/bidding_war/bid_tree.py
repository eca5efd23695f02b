"""The public tree of a war, cut down for one side.

A real war has 2^37 bid sequences. A tree serves one side, its *owner*, and holds only some of the
owner's raises. The *rival* stays free: its raises are parted into runs of neighbouring bids, and
the owner answers all the bids of a run alike. The lowest bid of a run is then the rival's best, so
one node stands for the run, and the rival's best response in the tree is its best in the real war.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bluffsolve.solver.bidding_war.war import War
from bluffsolve.solver.runtime.arrays import Flags, Ints


@dataclass(frozen=True, eq=False)
class BidTree:
    """Sequences of bids, in breadth-first order: siblings are neighbours, lowest bid first.

    Node 0 is the start, where side 0 acts. Its bid is -1, or in the rest of a war the bid to beat.
    A node that repeats its parent's bid is a call. A bid with no children is always called.
    """

    parents: Ints
    bids: Ints

    def __len__(self) -> int:
        return len(self.bids)

    @cached_property
    def first(self) -> Ints:
        """Node n has the children first[n]:first[n + 1]."""
        return np.searchsorted(self.parents[1:], np.arange(len(self) + 1)) + 1

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        levels = [slice(0, 1)]
        while (stop := int(self.first[levels[-1].stop])) > levels[-1].stop:
            levels.append(slice(levels[-1].stop, stop))
        return levels

    @cached_property
    def depths(self) -> Ints:
        return np.repeat(np.arange(len(self.levels)), [s.stop - s.start for s in self.levels])

    @property
    def is_call(self) -> Flags:
        return np.asarray((self.bids == self.bids[self.parents]) & (self.depths > 0))

    @property
    def is_leaf(self) -> Flags:
        return np.asarray(np.diff(self.first) == 0)

    @property
    def bidders(self) -> Ints:
        """The side that made each node's bid."""
        return (self.depths - 1 - self.is_call) % 2

    def tops(self, war: War) -> Ints:
        """For a node that stands for a run of the rival's bids, the highest of them."""
        followed = np.append(self.parents[1:] == self.parents[:-1], False)
        tops = np.where(followed, np.roll(self.bids, -1) - 1, war.bids - 1)
        tops[0] = self.bids[0]
        return tops

    def child(self, node: int, bid: int) -> int | None:
        """Return the raise after a node that is nearest below a bid, or is that bid."""
        begin, stop = int(self.first[node] + (self.bids[node] >= 0)), int(self.first[node + 1])
        found = begin + int(self.bids[begin:stop].searchsorted(bid, "right")) - 1
        return found if found >= begin else None

    def below(self, node: int, bid: int) -> tuple["BidTree", Ints]:
        """Return the tree that starts at a node, for one bid of its run, and the old numbers."""
        levels, begin, stop = [], node, node + 1
        while begin < stop:
            levels.append(np.arange(begin, stop))
            begin, stop = self.first[begin], self.first[stop]
        origins = np.concatenate(levels)
        parents, bids = origins.searchsorted(self.parents[origins]), self.bids[origins]
        bids[:2] = bid
        return BidTree(parents, bids), origins

    def covers(self, war: War, owner: int, to_beat: int = -1) -> bool:
        """Say whether the owner's moves are all legal, and the rival's are all there."""
        parents, bids, nodes = self.parents, self.bids, np.arange(len(self))
        if not (
            len(self) == len(parents) > (to_beat < 0)
            and (parents[0], bids[0]) == (0, to_beat)
            and (np.diff(parents) >= 0).all()
            and (parents[1:] < nodes[1:]).all()
            and ((bids[1:] >= np.maximum(bids[parents[1:]], 0)) & (bids[1:] < war.bids)).all()
            and (np.diff(parents[1:] * war.bids + bids[1:]) > 0).all()
        ):
            return False
        calls, leaves = self.is_call, self.is_leaf
        raises = ~calls & (bids >= 0)
        own = raises & (self.bidders == owner)
        open_to_rival = (self.depths % 2 != owner) & ~calls & (bids + 1 < war.bids)
        open_to_rival &= self.depths < war.max_bids
        min_raises = raises & (bids == bids[parents] + 1)
        return bool(
            leaves[calls].all()
            and calls[self.first[:-1][raises & ~leaves]].all()
            and (self.depths[raises] <= war.max_bids).all()
            and (bids[own] > self.tops(war)[parents[own]]).all()
            and np.isin(nodes[open_to_rival], parents[min_raises]).all()
        )

    def edited(self, keep: Flags, parents: Ints, bids: Ints) -> tuple["BidTree", Ints]:
        """Drop nodes with all below them, and add bids, numbered on from this tree's last node.

        Calls are added and dropped as needed.

        Returns:
            The new tree, and each node's old or given number; -1 for a new call.
        """
        parents, bids = np.concatenate([self.parents, parents]), np.concatenate([self.bids, bids])
        keep = np.concatenate([keep, np.ones(len(bids) - len(self), dtype=bool)])
        keep[0] = False
        calls = bids == bids[parents]
        inner = np.bincount(parents[keep & ~calls], minlength=len(bids)) > 0
        keep[1:] &= ~calls[1:] | inner[parents[1:]]
        inner[parents[1:][calls[1:]]] = False
        inner[0] &= bids[0] >= 0
        lacking = np.flatnonzero(inner)
        origins = np.concatenate([np.arange(len(bids)), np.full(len(lacking), -1)])
        parents, bids = np.concatenate([parents, lacking]), np.concatenate([bids, bids[lacking]])

        waiting = np.flatnonzero(np.concatenate([keep, np.ones(len(lacking), dtype=bool)]))
        numbers = np.full(len(bids), -1)
        numbers[0], levels, count = 0, [np.zeros(1, dtype=np.int64)], 1
        while (ready := numbers[parents[waiting]] >= 0).any():
            level, waiting = waiting[ready], waiting[~ready]
            level = level[np.lexsort((bids[level], numbers[parents[level]]))]
            numbers[level] = np.arange(count, count + len(level))
            count += len(level)
            levels.append(level)
        order = np.concatenate(levels)
        return BidTree(numbers[parents[order]], bids[order]), origins[order]


def full_tree(war: War, owner: int, allowed: Sequence[int], max_nodes: int) -> BidTree | None:
    """Build the tree in which the owner may make all `allowed` bids, if it fits `max_nodes`.

    The last bid that `max_bids` allows is always called, so only the least raise is kept there.
    """
    breaks = sorted({*allowed, min(max(allowed) + 1, war.bids - 1)})
    parents, bids, depths, tops = [0], [-1], [0], [-1]
    for node, bid in enumerate(bids):
        depth, top = depths[node], tops[node]
        if depth >= war.max_bids or top + 1 >= war.bids:
            continue
        if depth + 1 == war.max_bids:
            lows = [top + 1]
        elif depth % 2 == owner:
            lows = [low for low in allowed if low > top]
        else:
            lows = [bid + 1, *(low for low in breaks if low > bid + 1)]
        highs = lows if depth % 2 == owner else [low - 1 for low in [*lows[1:], war.bids]]
        if lows and node:
            lows, highs = [bid, *lows], [war.bids, *highs]
        parents += [node] * len(lows)
        depths += [depth + 1] * len(lows)
        bids += lows
        tops += highs
        if len(bids) > max_nodes:
            return None
    return BidTree(np.array(parents), np.array(bids))


def complete_tree(war: War, max_nodes: int) -> BidTree | None:
    """Build the tree with every bid, which serves both sides, if it fits `max_nodes`."""
    return full_tree(war, 0, range(war.bids), max_nodes)
