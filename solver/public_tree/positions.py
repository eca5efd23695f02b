"""What the public-tree engine asks of a game.

A *position* is what all seats have seen. There each seat has one of some *holdings*, which is what
it alone knows. Arrays over the holdings of all seats have an axis for each seat.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import numpy as np

from bluffsolve.games.errors import TooLargeError
from bluffsolve.games.protocol import Action, Game, State
from bluffsolve.solver.runtime.arrays import Floats

H = TypeVar("H", bound=Hashable)
MAX_STEPS = 400  # in one history


class Link(NamedTuple):
    """A sparse matrix from one seat's holdings before a step to its holdings after it.

    It deals cards by its weights, rules holdings out by leaving them out, and merges those that it
    sends to one target.
    """

    sources: tuple[int, ...]
    targets: tuple[int, ...]
    weights: tuple[float, ...]

    def push(self, reach: Floats, size: int) -> Floats:
        """Carry the reach of each holding forward, to `size` holdings."""
        moved = reach[[*self.sources]] * self.weights
        return np.asarray(np.bincount(self.targets, moved, size), dtype=np.float64)

    def pull(self, values: Floats, size: int, axis: int = 0) -> Floats:
        """Carry values back along an axis, to `size` holdings."""
        after = (values.swapaxes(axis, 0).T[..., self.targets] * self.weights).T
        before = np.zeros((size, *after.shape[1:]))
        np.add.at(before, [*self.sources], after)
        return before.swapaxes(axis, 0)


def link_of(flows: Iterable[tuple[int, H, float]]) -> tuple[Link, tuple[H, ...]]:
    """Number the holdings that some sources lead to. Return the link, and those holdings."""
    sources, holdings, weights = zip(*flows, strict=True)
    numbers = {holding: number for number, holding in enumerate(dict.fromkeys(holdings))}
    return Link(sources, tuple(map(numbers.__getitem__, holdings)), weights), tuple(numbers)


class Branch(NamedTuple):
    """One thing that all seats may see next."""

    position: "Position"
    links: Sequence[Link | None]  # by seat. None keeps the holdings as they are.
    signs: Collection[Hashable] = ()  # by any of which a `Trail` names it. None if nothing is seen.


class Step(NamedTuple):
    """A move of chance or of a seat.

    In an *open* move, branch a is action a of every holding. In any other move, the mover's links
    start from `a * holdings + h`, for action a of holding h.
    """

    mover: int
    branches: Sequence[Branch]
    actions: Sequence[Sequence[Action]] = ()  # by the mover's holding
    is_open: bool = False


class Position(ABC):
    """A node of the public tree. No method changes it."""

    holdings: Sequence[Sequence[Hashable]]  # by seat
    key: Hashable = None  # positions with one key, other than None, have the same future

    @abstractmethod
    def step(self) -> Step | None:
        """Return what happens next, or None at the end of the game."""

    @abstractmethod
    def payoffs(self) -> Floats:
        """At the end, return each seat's payoffs over all holdings, times `chances`."""

    def chances(self) -> Floats:
        """Return the part of the holdings' joint probability that the links' weights leave out."""
        return np.ones([*map(len, self.holdings)])

    @abstractmethod
    def states(self, held: tuple[int, ...]) -> Sequence[tuple[State, float]]:
        """Return the states of a decision, each with its share, given each seat's holding."""


class Trail(NamedTuple):
    """The way to a decision, as the seat that makes it has seen it."""

    signs: tuple[Hashable, ...]  # one for each step whose branches have signs
    holding: Callable[[Position], Hashable]  # the seat's, at the end


class PublicGame(ABC):
    """A game as a tree of positions."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def root(self) -> Position:
        """Return the position before any move, where each seat has one holding."""

    @abstractmethod
    def trail(self, seat: int, history: str) -> Trail | None:
        """Follow a seat's information-state string. Return None if the game does not write it."""

    def trail_along(self, states: Sequence[State]) -> Trail | None:
        """Do the same, given the states from the start to a decision."""
        seat = states[-1].current_player()
        return self.trail(seat, states[-1].information_state_string(seat))

    def hidden(self, state: State, seat: int) -> Hashable:
        """Return what a seat's beliefs are about, in one of a position's states."""
        return self.game.hidden(state, seat)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Check the game, before and after all its positions are read."""
        yield


def too_large(game: Game, what: str) -> TooLargeError:
    return TooLargeError(
        f"{game!r} is too large: its public tree has {what}. {game.how_to_shrink()} "
        "The method 'selfplay' learns a strategy at any size, with no certificate."
    )
