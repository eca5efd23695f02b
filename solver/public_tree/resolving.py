"""Solves an ending of a two-player zero-sum game again, without making a seat easier to exploit.

A plain solve for fixed beliefs is unsafe: the rival can come with other holdings than believed. So
each of its holdings may leave, and take what a best response to the old strategy would win. Burch,
Johanson and Bowling (2014), "Solving Imperfect Information Games Using Decomposition".
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bluffsolve.games.protocol import CHANCE
from bluffsolve.games.tuples import put
from bluffsolve.solver.public_tree.best_response import certify, respond
from bluffsolve.solver.public_tree.engine import PublicAnswer, solve_public
from bluffsolve.solver.public_tree.nodes import Edge, Node, settle
from bluffsolve.solver.public_tree.positions import Link
from bluffsolve.solver.public_tree.program import Writer
from bluffsolve.solver.public_tree.tree import PublicTree
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

_BELIEVED = 0.1  # the share of rivals that hold what is believed, and may not leave
_TOL, _SLACK = 2e-5, 1e-3  # of the largest payoff: the NashConv; and what a holding may gain
_ITERATIONS = 2_000


def solve_safely(tree: PublicTree, old: Floats) -> PublicAnswer:
    """Improve each seat's part of a profile, if an exact best response shows that to be safe.

    The tree's first step must deal each seat its holdings, and do nothing else.
    """
    profile, seats = old.copy(), np.zeros(tree.sequences, np.int64)
    for seat, first, stop in _moves(tree.root, 0):
        seats[first:stop] = seat
    for seat in range(2 if tree.sequences else 0):
        ceilings = _rival_values(tree, old, seat)
        gated = _with_gate(tree, seat, ceilings)
        budget = Budget(_TOL * tree.program.scale, max_iterations=_ITERATIONS)
        new = solve_public(gated, budget).profile[gated.sequences - tree.sequences :].astype(float)
        if (_rival_values(tree, new, seat) <= ceilings + _SLACK * tree.program.scale).all():
            profile[seats == seat] = new[seats == seat]
    found = certify(tree, profile)
    return PublicAnswer(profile=profile, certificate=found, memory=np.zeros((3, 0)), iterations=0)


def _moves(node: Node, first: int) -> Iterator[tuple[int, int, int]]:
    """Yield the mover and the sequences of each node that has any."""
    if node.sequences:
        yield node.mover, first, first + node.own_sequences
        for branch, (child, _) in enumerate(node.edges):
            yield from _moves(child, first + node.start_of(branch))


def _dealt(tree: PublicTree) -> tuple[Node, list[Floats]]:
    [(start, links)] = tree.root.edges
    return start, [np.array(link.weights) if link else np.ones(1) for link in links]


def _rival_values(tree: PublicTree, profile: Floats, seat: int) -> Floats:
    start, ranges = _dealt(tree)
    return respond(tree, profile, start, 0, ranges, 1 - seat)[0]


def _with_gate(tree: PublicTree, seat: int, ceilings: Floats) -> PublicTree:
    """The rival's holdings are doubled: the first half must enter, and the second half chooses."""
    (start, ranges), rival, size = _dealt(tree), 1 - seat, len(ceilings)
    own, ones = tuple(range(size)), (1.0,) * size
    paid = np.broadcast_to(np.expand_dims(ceilings, seat), start.sizes)
    left = Node.leaf(np.array([-paid, paid] if rival else [paid, -paid]), np.ones(start.sizes))
    entering = Link(tuple(range(2 * size)), own * 2, ones * 2)
    leaving = Link(tuple(range(3 * size, 4 * size)), own, ones)
    none: tuple[Link | None, ...] = (None, None)
    edges = Edge(start, put(none, rival, entering)), Edge(left, put(none, rival, leaving))
    gate = Node(rival, put(start.sizes, rival, 2 * size), (1,) * size + (2,) * size, edges=edges)
    ranges[rival] = np.append(_BELIEVED * ranges[rival], np.full(size, (1 - _BELIEVED) / size))
    links = (Link((0,) * len(r), tuple(range(len(r))), tuple(r.tolist())) for r in ranges)
    root = Node(CHANCE, (1, 1), edges=(Edge(gate, tuple(links)),))
    settle(gate)
    settle(root)
    return replace(tree, root=root, program=Writer(2).program(root))
