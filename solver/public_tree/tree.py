"""Reads a public game into a graph of nodes, in which equal subtrees are one node.

Beliefs differ from one way to a node to another, so regrets are kept for each. The tree that is
solved is the graph unfolded, and only its regrets take memory.
"""

import gc
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bluffsolve.games.protocol import CHANCE, TERMINAL
from bluffsolve.solver.public_tree.nodes import Edge, Node, settle
from bluffsolve.solver.public_tree.positions import (
    MAX_STEPS,
    Link,
    Position,
    PublicGame,
    Step,
    too_large,
)
from bluffsolve.solver.public_tree.program import Program, Writer
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Watcher
from bluffsolve.solver.runtime.garbage import collection_paused

MAX_POSITIONS = 3_000_000  # with keys, which are all kept
MAX_SEQUENCES = 4_000_000_000
_BATCH = 2_000
_BYTES_PER_POSITION = 550


class Limits(NamedTuple):
    """Where reading is given up."""

    positions: float = MAX_POSITIONS
    sequences: float = MAX_SEQUENCES


@dataclass(frozen=True, kw_only=True)
class PublicTree:
    """A compiled public game."""

    source: PublicGame
    root: Node
    program: Program
    positions: int  # that were kept while reading

    @property
    def players(self) -> int:
        return self.source.game.players

    @property
    def is_zero_sum(self) -> bool:
        """Whether there are two seats, whose payoffs have a constant sum."""
        low, high = self.root.totals
        return self.players == 2 and bool(high - low <= 1e-12 * self.source.game.payoff_spreads[0])

    @property
    def bytes(self) -> float:
        """The memory that reading has taken."""
        tables = self.program.numbers.nbytes + self.program.code.nbytes
        return self.positions * _BYTES_PER_POSITION + 3.0 * tables

    @property
    def sequences(self) -> int:
        """The length of an array with a number for each action of each holding at each node."""
        return self.root.sequences


def read_tree(
    source: PublicGame, limits: Limits | None = None, watcher: Watcher | None = None
) -> PublicTree:
    """Compile a game, or raise `TooLargeError` as soon as it is seen to be past the limits."""
    reader = _Reader(source, limits or Limits(), watcher or Watcher())
    with collection_paused(), source.reading():
        root = reader.node_at(source.root(), 0)
    program = Writer(source.game.players).program(root)
    return PublicTree(source=source, root=root, program=program, positions=reader.kept)


@dataclass
class _Reader:
    """One walk over the positions, which meets each key once."""

    source: PublicGame
    limits: Limits
    watcher: Watcher
    positions: int = 0
    _by_key: dict[Hashable, Node] = field(default_factory=dict)
    _by_shape: dict[Hashable, Node] = field(default_factory=dict)

    @property
    def kept(self) -> int:
        return len(self._by_key) + 2 * len(self._by_shape)

    def node_at(self, position: Position, depth: int) -> Node:
        if (key := position.key) is not None and (known := self._by_key.get(key)):
            return known
        self.positions += 1
        game = self.source.game
        if depth > MAX_STEPS:
            raise too_large(game, f"histories of more than {MAX_STEPS} moves")
        if len(self._by_key) > self.limits.positions:
            raise too_large(game, f"more than {self.limits.positions:,.0f} different positions")
        if self.positions % _BATCH == 0:
            self.watcher.progress(f"reading the game: {self.positions:,} positions", None, None)
            gc.collect(0)
        if step := position.step():
            node = self._inner(position, step, depth)
        else:
            node = self._leaf(position.payoffs(), position.chances())
        if node.sequences > self.limits.sequences:
            raise too_large(game, f"more than {self.limits.sequences:,.0f} sequences")
        if key is not None:
            self._by_key[key] = node
        return node

    def _leaf(self, payoffs: Floats, chances: Floats) -> Node:
        node = Node.leaf(np.asarray(payoffs, dtype=np.float64), chances)
        return self._by_shape.setdefault(node.fingerprint(), node)

    def _inner(self, position: Position, step: Step, depth: int) -> Node:
        sizes, edges = tuple(map(len, position.holdings)), list[Edge]()
        for branch in step.branches:
            child = self.node_at(branch.position, depth + 1)
            links = [*map(_unless_identity, branch.links, sizes, child.sizes)]
            if step.mover != CHANCE and not step.is_open:
                links[step.mover] = branch.links[step.mover]
            edges.append(Edge(child, tuple(links)))
        counts = tuple(map(len, step.actions))
        shape = step.mover, sizes, counts, step.is_open, tuple(edges)
        if not (node := self._by_shape.get(shape)):
            assert step.mover != TERMINAL
            node = self._by_shape[shape] = Node(*shape)
            settle(node)
        return node


def _unless_identity(link: Link | None, before: int, after: int) -> Link | None:
    if link is None or before != after:
        return link
    in_order = link.sources == link.targets == tuple(range(before))
    return None if in_order and link.weights == (1.0,) * before else link
