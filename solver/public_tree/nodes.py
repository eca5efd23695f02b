"""The nodes of a public tree, and the backward induction that settles many of them.

A node is *settled* if its play does not depend on beliefs. A leaf is. So is a move between settled
nodes in which each holding has an action that is best whatever the others hold. No seat gains by
leaving such play, so the solver and the best response may both treat the node as a leaf. That
covers a game that is already decided, and an ending with nothing hidden.
"""

import hashlib
import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from bluffsolve.games.protocol import CHANCE, TERMINAL
from bluffsolve.solver.public_tree.positions import Link
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints

MAX_SETTLED = 4096  # joint holdings of a node that is settled. Saved files depend on this.
_TIE = 1e-13  # of a node's largest payoff


class Edge(NamedTuple):
    """A branch, once its position has been read."""

    child: "Node"
    links: tuple[Link | None, ...]


class Piece(NamedTuple):
    """One seat's payoffs at a settled node, with equal slices along each axis kept once."""

    values: Floats
    classes: tuple[Ints | None, ...]  # by axis: each holding's slice. None if all are kept.


@dataclass(eq=False, slots=True)
class Node:
    """A position's future, in the terms of `Step`. Two nodes are equal only if they are one."""

    mover: int
    sizes: tuple[int, ...]  # each seat's holdings
    counts: tuple[int, ...] = ()  # the actions of each of the mover's holdings
    is_open: bool = False
    edges: tuple[Edge, ...] = ()
    sequences: int = 0  # in its unfolded subtree: its own first, and then each child's
    # If it is settled and small: each seat's payoffs, the same under random play, and the chances.
    values: Floats | None = None
    pieces: list[Piece] = field(default_factory=list)  # by seat, in a large leaf
    choices: Ints | None = None  # by holding, in a settled move
    totals: tuple[float, float] = (math.inf, -math.inf)  # the range of the payoffs' sum
    rarest: tuple[float, ...] = ()  # by seat: the least product of link weights down to a move

    @classmethod
    def leaf(cls, payoffs: Floats, chances: Floats) -> Self:
        sums = payoffs.sum(0)[chances > 0] / chances[chances > 0]
        node = cls(TERMINAL, chances.shape, totals=(sums.min(), sums.max()))
        if chances.size <= MAX_SETTLED:
            node.values = np.array([payoffs, payoffs])
        else:
            node.pieces = [*map(_piece, payoffs)]
        return node

    def fingerprint(self) -> Hashable:
        """Return a key that only equal leaves share."""
        if self.values is not None:
            return self.sizes, self.totals, self.values[0].tobytes()
        digest = hashlib.sha256()
        for values, classes in self.pieces:
            for array in (values, *(some for some in classes if some is not None)):
                digest.update(f"{array.shape}".encode() + array.tobytes())
        return self.sizes, self.totals, digest.digest()

    @property
    def is_settled(self) -> bool:
        return self.values is not None or self.mover == TERMINAL

    @property
    def actions(self) -> int:
        return max(self.counts, default=0)

    @property
    def own_sequences(self) -> int:
        return 0 if self.is_settled or self.actions < 2 else self.actions * len(self.counts)

    def start_of(self, branch: int) -> int:
        """Return where a child's sequences begin among this node's."""
        return self.own_sequences + sum(child.sequences for child, _ in self.edges[:branch])

    def legal(self) -> Flags:
        """Mark the mover's legal moves, by action and holding."""
        return np.arange(self.actions)[:, None] < np.array(self.counts)

    def ones(self) -> Floats:
        """Return mixes that give each legal move the weight 1."""
        return self.legal().astype(np.float64)

    def size_before(self, seat: int) -> int:
        """Return how many sources a seat's links have."""
        return self.sizes[seat] * (self.actions if seat == self.mover and not self.is_open else 1)


def settle(node: Node) -> None:
    """Fill in what follows from a new node's children."""
    children = [edge.child for edge in node.edges]
    node.totals = min(c.totals[0] for c in children), max(c.totals[1] for c in children)
    if math.prod(node.sizes) <= MAX_SETTLED and all(c.values is not None for c in children):
        pulled = [_pulled(node, edge) for edge in node.edges]
        if node.mover == CHANCE:
            node.values = np.sum(pulled, axis=0)
        else:
            _choose(node, pulled)
    if not node.is_settled:
        node.sequences = node.own_sequences + sum(child.sequences for child in children)
        node.rarest = tuple(_rarest(node, seat) for seat in range(len(node.sizes)))


def _rarest(node: Node, seat: int) -> float:
    below = (
        child.rarest[seat] * (min(link.weights) if (link := links[seat]) else 1.0)
        for child, links in node.edges
        if not child.is_settled
    )
    return min([1.0, *below])


def _pulled(node: Node, edge: Edge) -> Floats:
    values = edge.child.values
    assert values is not None
    for seat, link in enumerate(edge.links):
        if link:
            values = link.pull(values, node.size_before(seat), 2 + seat)
    return values


def _choose(node: Node, pulled: list[Floats]) -> None:
    """Settle a move if it can be. Of equally good actions, take the best against random play."""
    axis, holdings = 2 + node.mover, len(node.counts)
    turned = [values.swapaxes(0, axis) for values in pulled]
    rest = turned[0].shape[1:]
    by_action = np.array(turned) if node.is_open else np.sum(turned, 0).reshape(-1, holdings, *rest)
    values = by_action.swapaxes(1, axis + 1)  # action, the two kinds of play, seat, holdings
    own = values[:, :, node.mover].swapaxes(2, axis).reshape(node.actions, 2, holdings, -1)
    legal = node.legal()
    played = np.where(legal[..., None], own[:, 0], -np.inf)
    best = (played >= played.max(0) - _TIE * np.abs(own).max()).all(2)
    if not best.any(0).all():
        return
    node.choices = np.where(best, own[:, 1].sum(2), -np.inf).argmax(0)
    shares = np.array([np.arange(node.actions)[:, None] == node.choices, legal / legal.sum(0)])
    shape = [node.actions, 2, 1, *(1 for _ in node.sizes)]
    shape[axis + 1] = holdings
    node.values = (values * shares.swapaxes(0, 1).reshape(shape)).sum(0)


def _piece(values: Floats) -> Piece:
    """Find equal slices by a random sum over each, and keep them apart if that misleads."""
    classes: list[Ints | None] = []
    for axis, size in enumerate(values.shape):
        slices = np.moveaxis(values, axis, 0).reshape(size, -1)
        sums = (slices * np.random.default_rng(0).random(slices.shape[1])).sum(1)
        _, firsts, numbers = np.unique(sums, return_index=True, return_inverse=True)
        merges = len(firsts) < size and np.array_equal(slices[firsts[numbers]], slices)
        classes.append(numbers if merges else None)
        values = values.take(firsts, axis) if merges else values
    return Piece(values, tuple(classes))
