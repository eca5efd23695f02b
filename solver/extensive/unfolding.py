"""Unfolds a table of moves into a game's histories, and finds their infosets.

A row of the table holds a move and the state after it. That state's own moves are consecutive
rows, which states with the same future may share. Row 0 leads to the first state.

A *view* is a sequence of words that some seat has met. The views form a trie, whose root is 0.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.games.protocol import CHANCE, TERMINAL
from bluffsolve.solver.extensive.walk import LEAF, Codes
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.kernels import lean_kernel

# A row: who acts in the state, its first move, its number of moves, the code of its actions, and
# for each seat the code of the word that the move adds to its string, or 0.
PLAYER, FIRST, COUNT, MENU, WORDS = range(5)
# A view: the view that it extends, its last word, its number of words, the next view in its hash
# bucket, and for each seat 1 more than the number of its infoset there, or 0.
PARENT, WORD, LENGTH, _NEXT, _INFOSETS = range(5)
# A step on the path to a history: its row, the end of its siblings, and each seat's view, or -1.
_ROW, _STOP, _VIEWS = range(3)


class Unfolded(NamedTuple):
    """Histories, each before its children."""

    codes: Codes  # as in `Walk`
    leaves: Codes  # the row of each leaf
    outcomes: Codes  # the rows of each chance history's moves
    infosets: Codes  # (infosets, 2). The row where each is first met, and its view.
    views: Ints


def unfold(rows: Ints, histories: int) -> Unfolded:
    """Allocate for the worst case, since memory that is never written costs nothing."""
    players = rows.shape[1] - WORDS
    codes, leaves, outcomes, buckets = (np.zeros(histories, dtype=np.int32) for _ in range(4))
    infosets = np.zeros((histories, 2), dtype=np.int32)
    views = np.zeros((players * histories + 1, _INFOSETS + players), dtype=np.int64)
    path = np.zeros((len(rows) + 2, _VIEWS + players), dtype=np.int32)
    found = leaves, outcomes, infosets, views
    counts = unfold_into(rows, codes, *found, buckets, path)
    return Unfolded(codes, *(array[:count] for array, count in zip(found, counts, strict=True)))


@lean_kernel
def unfold_into(
    rows: Ints,
    codes: Codes,
    leaves: Codes,
    outcomes: Codes,
    infosets: Codes,
    views: Ints,
    buckets: Codes,
    path: Codes,
) -> tuple[int, int, int, int]:
    """Fill the zeroed arrays of `Unfolded`, and return the lengths of all but the first."""
    leaf = outcome = infoset = 0
    depth = new_view = path[1, _STOP] = 1
    for history in range(len(codes)):
        while path[depth, _ROW] == path[depth, _STOP]:
            depth -= 1
            path[depth, _ROW] += 1
        row = path[depth, _ROW]
        player, first, count = rows[row, PLAYER], rows[row, FIRST], rows[row, COUNT]
        codes[history] = LEAF - count
        if player == TERMINAL:
            leaves[leaf] = row
            leaf += 1
            path[depth, _ROW] += 1
            continue
        for column in range(_VIEWS, path.shape[1]):
            path[depth, column] = -1
        if player == CHANCE:
            for child in range(first, first + count):
                outcomes[outcome] = child
                outcome += 1
        else:
            step = depth  # a seat's view is brought up to date only when it acts
            while path[step, _VIEWS + player] < 0:
                step -= 1
            view = path[step, _VIEWS + player]
            while step < depth:
                step += 1
                word = rows[path[step, _ROW], WORDS + player]
                if word:
                    parent, bucket = view, (view + word) % len(buckets)
                    view = buckets[bucket]
                    while view and (views[view, PARENT] != parent or views[view, WORD] != word):
                        view = views[view, _NEXT]
                    if not view:
                        view, new_view = new_view, new_view + 1
                        views[view, PARENT], views[view, WORD] = parent, word
                        views[view, LENGTH] = views[parent, LENGTH] + 1
                        views[view, _NEXT], buckets[bucket] = buckets[bucket], view
                path[step, _VIEWS + player] = view
            if not views[view, _INFOSETS + player]:
                infosets[infoset, 0], infosets[infoset, 1] = row, view
                infoset += 1
                views[view, _INFOSETS + player] = infoset
            codes[history] = views[view, _INFOSETS + player] - 1
        depth += 1
        path[depth, _ROW], path[depth, _STOP] = first, first + count
    return leaf, outcome, infoset, new_view
