"""Walks down a solved public tree to one decision, and values its actions."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import numpy as np

from bluffsolve.games.protocol import CHANCE
from bluffsolve.solver.public_tree.best_response import respond
from bluffsolve.solver.public_tree.nodes import Node
from bluffsolve.solver.public_tree.positions import Position, Step, Trail
from bluffsolve.solver.public_tree.tree import PublicTree
from bluffsolve.solver.public_tree.walk import Reals
from bluffsolve.solver.runtime.arrays import Floats

_REMEMBERED = 2_000


@dataclass(frozen=True, eq=False)
class Place:
    """A node of the unfolded tree."""

    position: Position
    node: Node
    first: int = 0  # where its sequences begin
    parent: "Place | None" = None
    branch: int = 0  # of the parent

    @cached_property
    def step(self) -> Step | None:
        return self.position.step()

    @cached_property
    def path(self) -> tuple[int, ...]:
        return (*self.parent.path, self.branch) if self.parent else ()

    def child(self, branch: int) -> "Place":
        assert self.step
        position, node = self.step.branches[branch].position, self.node.edges[branch].child
        return Place(position, node, self.first + self.node.start_of(branch), self, branch)

    def way(self) -> Iterator[tuple["Place", int]]:
        """Yield each earlier place from the root on, with the branch that is taken there."""
        if self.parent:
            yield from self.parent.way()
            yield self.parent, self.branch

    def mixes(self, profile: Reals) -> Floats:
        """Return the probabilities by action and holding."""
        node, legal = self.node, self.node.legal()
        if node.choices is not None:
            return np.asarray(np.arange(node.actions)[:, None] == node.choices, dtype=np.float64)
        own = profile[self.first : self.first + node.own_sequences].astype(np.float64)
        weights = own.reshape(legal.shape) if node.own_sequences else legal * 1.0
        weights = np.where(weights.any(0), weights, legal)
        return np.asarray(weights / weights.sum(0))

    def reaches_after(
        self, branch: int, reaches: Sequence[Floats], mixes: Floats | None
    ) -> list[Floats]:
        """Carry each seat's reach along a branch. `mixes` is None at a move of chance."""
        node, after = self.node, [*reaches]
        if mixes is not None:
            plans = mixes * reaches[node.mover]
            after[node.mover] = plans[branch] if node.is_open else plans.ravel()
        child, links = node.edges[branch]
        triples = zip(links, after, child.sizes, strict=True)
        return [link.push(reach, size) if link else reach for link, reach, size in triples]


class Places:
    """Finds decisions, and remembers the places near the last ones."""

    def __init__(self, tree: PublicTree) -> None:
        self._tree = tree
        self._after = lru_cache(_REMEMBERED)(self._place_after)
        self._child = lru_cache(_REMEMBERED)(Place.child)

    def __reduce__(self) -> tuple[type, tuple[PublicTree]]:
        return Places, (self._tree,)

    def find(self, seat: int, trail: Trail) -> tuple[Place, int] | None:
        """Return where a seat decides, and the number of its holding."""
        place = self._after(trail.signs)
        while place and place.node.mover != seat and _is_unseen(place):
            place = self._child(place, 0)
        if not place or place.node.mover != seat:
            return None
        holding, holdings = trail.holding(place.position), place.position.holdings[seat]
        return (place, holdings.index(holding)) if holding in holdings else None

    def _place_after(self, signs: tuple[Hashable, ...]) -> Place | None:
        if not signs:
            return Place(self._tree.source.root(), self._tree.root)
        place = self._after(signs[:-1])
        while place and _is_unseen(place):
            place = self._child(place, 0)
        if place and place.step:
            for number, branch in enumerate(place.step.branches):
                if signs[-1] in branch.signs:
                    return self._child(place, number)
        return None


def _is_unseen(place: Place) -> bool:
    return place.step is not None and not place.step.branches[0].signs


def reaches_at(place: Place, model: Callable[[Place], Floats]) -> list[Floats]:
    """Return each seat's reach of each holding, if the seats have moved by a model's mixes."""
    reaches = [np.ones(1)] * len(place.node.sizes)
    for before, branch in place.way():
        mixes = None if before.node.mover == CHANCE else model(before)
        reaches = before.reaches_after(branch, reaches, mixes)
        reaches = [reach / (reach.max() or 1.0) for reach in reaches]
    return reaches


def joint_reach(place: Place, reaches: Sequence[Floats], holding: int) -> Floats:
    """Weigh all combinations of holdings in which the mover has one. Its own axis has length 1."""
    seat = place.node.mover
    others = [np.ones(1) if owner == seat else reach for owner, reach in enumerate(reaches)]
    return np.asarray(
        place.position.chances().take([holding], seat) * reduce(np.multiply.outer, others)
    )


def action_values(
    tree: PublicTree, profile: Reals, place: Place, reaches: Sequence[Floats]
) -> Floats:
    """Return the mover's counterfactual values by action and holding, with best play after them."""
    node, seat = place.node, place.node.mover
    values = np.zeros((node.actions, node.sizes[seat]))
    for branch, (child, links) in enumerate(node.edges):
        after = place.reaches_after(branch, reaches, node.ones())
        if child.values is None:
            best, _ = respond(
                tree, profile, child, place.first + node.start_of(branch), after, seat
            )
        else:
            best = np.moveaxis(child.values[0, seat], seat, 0)
            for reach in reversed(after[:seat] + after[seat + 1 :]):
                best = best @ reach
        if link := links[seat]:
            best = link.pull(best, node.size_before(seat))
        if node.is_open:
            values[branch] = best
        else:
            values += best.reshape(values.shape)
    return values
