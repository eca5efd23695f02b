"""A game's Python states as nodes, which remember what has been asked of them."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from bluffsolve.games.protocol import CHANCE, Action
from bluffsolve.solver.runtime.arrays import Ints

_MODULUS, _MULTIPLIER = 1 << 64, 6364136223846793005  # Knuth's linear congruential generator


class Menu(NamedTuple):
    """The legal actions of an infoset, as options."""

    actions: Sequence[Action]
    places: Ints  # by option: its place in `actions`, or -1

    def options(self) -> Ints:
        """Return each action's first option."""
        options = np.zeros(len(self.actions) + 1, np.int64)  # the last takes those of no action
        options[self.places[::-1]] = np.arange(len(self.places))[::-1]
        return options[:-1]


class Room:
    """Counts the nodes that a tree may still keep."""

    def __init__(self, nodes: int) -> None:
        self.left = nodes


class Node:
    """A history. One that has `room` keeps its children, so that later games find them ready."""

    __slots__ = ("_children", "_odds", "_room", "menu", "seat", "state", "views")

    def __init__(self, state: Any, room: Room | None = None) -> None:
        self.state, self.seat, self._room = state, state.current_player(), room
        self.menu: Menu | None = None
        self.views: Sequence[bytes] = ()  # each seat's features
        self._children: dict[Action, Node] | None = None
        self._odds: tuple[Sequence[Action], list[float]] | None = None

    def child(self, action: Action) -> "Node":
        if self._children and (child := self._children.get(action)):
            return child
        if not (self._room and self._room.left):
            return Node(self.state.child(action))
        self._room.left -= 1
        self._children = self._children or {}
        child = self._children[action] = Node(self.state.child(action), self._room)
        return child

    def settled(self, dice: int) -> tuple["Node", int]:
        """Make any moves of chance. Also return the dice for those that are still to come."""
        node = self
        while node.seat == CHANCE:
            dice = (dice * _MULTIPLIER + 1) % _MODULUS
            node = node.child(node._outcome(dice / _MODULUS))
        return node, dice

    def _outcome(self, rolled: float) -> Action:
        if not self._odds:
            outcomes, chances = zip(*self.state.chance_outcomes(), strict=True)
            self._odds = outcomes, list(accumulate(chances[:-1]))
        return self._odds[0][bisect(self._odds[1], rolled)]
