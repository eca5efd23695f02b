"""Writes a graph of nodes as two flat arrays that kernels can walk.

A record in `code` begins with its kind, a seat, a size, a count and an address in `numbers`. The
meaning of these, and of what follows them, is given for each kind below. A vector over holdings is
padded with zeros to a multiple of `SHORT`.
"""

from array import array
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from bluffsolve.games.protocol import CHANCE
from bluffsolve.solver.public_tree.nodes import Edge, Node, Piece
from bluffsolve.solver.public_tree.positions import Link
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.simd import SHORT, aligned_zeros

KIND, SEAT, SIZE, COUNT, TABLE, SEQUENCES, REST = range(7)
# Then each seat's holdings, and the address of each seat's payoffs. These have a padded row over
# its own holdings for each combination of the others'.
LEAF = 0
# The mover's holdings and actions, and a padded row of the even mix for each action. Then, for each
# action, the child and where its sequences begin among this node's.
OPEN = 1
# The same with one child, in which the mover's holdings are all the padded rows, end to end.
SECRET = 2
# The seat's holdings before, the entries and their weights. Then the child, the holdings after,
# and the source and the target of each entry.
LINK = 3
# The values of some children are added up. They are listed as in OPEN.
FORK = 4
# Then a child for each seat, which only that seat's values take.
BY_SEAT = 5


class Program(NamedTuple):
    """A public tree for the kernels. Payoffs are divided by `scale`."""

    code: Ints
    numbers: Floats
    root: int
    scale: float
    stack: int  # numbers that are enough for the vectors along any path
    width: int  # of the longest vector over a node's holdings
    addresses: dict[Node, int]  # of the nodes that are not below a settled one


def padded(size: int) -> int:
    return -(-size // SHORT) * SHORT


class Writer:
    """Writes each record and each table once."""

    def __init__(self, players: int) -> None:
        self._players, self._code = players, array("q")
        self._tables: list[Floats] = []
        self._payoffs: list[Floats] = []  # those of the tables that are to be scaled
        self._length = 0
        self._known: dict[Hashable, int] = {}
        self._stacks: dict[int, int] = {}
        self._addresses: dict[Node, int] = {}

    def program(self, root: Node) -> Program:
        address = self._node(root)
        scale = max(float(np.abs(table).max()) for table in self._payoffs) or 1.0
        for table in self._payoffs:
            table /= scale
        numbers = aligned_zeros(self._length, np.float64)
        np.concatenate(self._tables, out=numbers)
        width = padded(max(max(node.sizes) for node in self._addresses))
        code, stack = np.array(self._code), self._stacks[address]
        return Program(code, numbers, address, scale, stack, width, self._addresses)

    def _node(self, node: Node) -> int:
        if node not in self._addresses:
            self._addresses[node] = self._settled(node) if node.is_settled else self._move(node)
        return self._addresses[node]

    def _settled(self, node: Node) -> int:
        if node.values is not None:
            return self._leaf(node.values[0])
        children = [self._piece(node, seat, piece) for seat, piece in enumerate(node.pieces)]
        return self._record((BY_SEAT, 0, 0, 0, 0, 0, *children), children)

    def _piece(self, node: Node, seat: int, piece: Piece) -> int:
        address = self._leaf([piece.values if s == seat else None for s in range(self._players)])
        for owner, classes in enumerate(piece.classes):
            if classes is not None:
                size = node.sizes[owner]
                link = Link(tuple(range(size)), tuple(classes.tolist()), (1.0,) * size)
                address = self._link(owner, link, size, piece.values.shape[owner], address)
        return address

    def _leaf(self, payoffs: Floats | Sequence[Floats | None]) -> int:
        sizes, tables = next(paid.shape for paid in payoffs if paid is not None), []
        for seat, paid in enumerate(payoffs):
            rows = None if paid is None else np.moveaxis(paid, seat, -1).reshape(-1, sizes[seat])
            tables.append(0 if rows is None else self._table(rows, is_payoff=True))
        joint = int(np.prod(sizes)) // min(sizes)
        return self._record((LEAF, 0, 0, 0, 0, 0, *sizes, *tables), [], padded(joint))

    def _move(self, node: Node) -> int:
        children = [self._edge(node, edge) for edge in node.edges]
        own, below = node.own_sequences, node.sequences - node.own_sequences
        lengths = [edge.child.sequences for edge in node.edges]
        starts = np.cumsum([0, *lengths[:-1]]).tolist()
        if not (own and node.is_open):
            listed = (x for pair in zip(children, starts, strict=True) for x in pair)
            fork = (FORK, 0, 0, len(children), 0, below, *listed)
            children, starts = [self._record(fork, children) if children[1:] else children[0]], [0]
        if not own:
            return children[0]
        legal, size = node.legal(), len(node.counts)
        head = OPEN if node.is_open else SECRET, node.mover, size, node.actions
        listed = (x for child, at in zip(children, starts, strict=True) for x in (child, own + at))
        record = (*head, self._table(legal / legal.sum(0)), node.sequences, *listed)
        return self._record(record, children, 3 * node.actions * padded(size))

    def _edge(self, node: Node, edge: Edge) -> int:
        address = self._node(edge.child)
        for seat, link in enumerate(edge.links):
            if link:
                size = node.sizes[seat]
                if seat == node.mover != CHANCE and not node.is_open and node.own_sequences:
                    sources = (s // size * padded(size) + s % size for s in link.sources)
                    link, size = link._replace(sources=tuple(sources)), node.actions * padded(size)
                address = self._link(seat, link, size, edge.child.sizes[seat], address)
        return address

    def _link(self, seat: int, link: Link, before: int, after: int, child: int) -> int:
        head = LINK, seat, before, len(link.sources), self._table(np.array([link.weights]))
        pairs = (end for pair in zip(link.sources, link.targets, strict=True) for end in pair)
        record = (*head, self._code[child + SEQUENCES], child, after, *pairs)
        return self._record(record, [child], 3 * padded(after))

    def _record(self, record: tuple[int, ...], children: list[int], stack: int = 0) -> int:
        if record not in self._known:
            self._known[record] = address = len(self._code)
            self._code.extend(record)
            self._stacks[address] = stack + max((self._stacks[c] for c in children), default=0)
        return self._known[record]

    def _table(self, rows: Floats, is_payoff: bool = False) -> int:
        if (key := (is_payoff, rows.shape, rows.tobytes())) not in self._known:
            table = np.zeros((len(rows), padded(rows.shape[1])))
            table[:, : rows.shape[1]] = rows
            self._known[key], self._length = self._length, self._length + table.size
            self._tables.append(table.ravel())
            if is_payoff:
                self._payoffs.append(self._tables[-1])
        return self._known[key]
