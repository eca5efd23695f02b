"""What the explorer and the reports must know of a game: its deals, and what a seat may hold."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from bluffsolve.analysis.advice import Advice
from bluffsolve.analysis.line import Line
from bluffsolve.analysis.playouts import infoset_of
from bluffsolve.games.errors import SituationError
from bluffsolve.games.facts import observer_of
from bluffsolve.games.presenter import presenter_of
from bluffsolve.games.protocol import CHANCE, Action, Game

Advise = Callable[[int, str], Advice]  # by seat and history
LOCKS_WERE_READ = "The locks were read."  # a policy's note, on a `Mapper.locked_situation`


class Deal(NamedTuple):
    """A move of chance, in words."""

    title: str  # what it decides
    options: Sequence[tuple[Action, str]]  # each outcome, with its name
    owner: int | None = None  # the one seat that sees it
    cards: int = 1  # so many moves are chosen together, and made in the order of the options


class Holding(NamedTuple):
    """One thing that the seat to act may know in private: a row of the grid."""

    label: str
    history: str
    group: str  # a lock holds for every holding, or for those of one group
    main: bool = True  # whether it stands for its group, where there is no room for all


class HoldingList(NamedTuple):
    """All that a seat may hold, given what everyone has seen."""

    title: str
    rows: Sequence[Holding]
    note: str = ""  # what the rows leave out


class Lock(NamedTuple):
    """A move that is fixed, at the decision with which a line ends."""

    line: Line
    action: Action
    group: str | None = None  # None for every holding


class Panel(NamedTuple):
    """One map of a report: the advice for each thing that a seat may hold."""

    title: str
    held: str  # what a row is
    played: str  # what a column is
    rows: dict[str, Advice]
    choice: tuple[str, str] | None = None  # in a set of maps: what they differ by, and this one's


class Mapper(ABC):
    """Lays out a game's positions. The defaults suit a history of words, with an `Observer`."""

    panel_answers = 20  # about how many answers `panels` asks for. They share a report's time.

    def __init__(self, game: Game) -> None:
        self.game: Any = game

    @abstractmethod
    def deal(self, state: Any) -> Deal:
        """Describe the move of chance that is due."""

    @abstractmethod
    def holdings(self, situation: Any, line: Line | None) -> HoldingList:
        """List the holdings at a decision. A summed-up history has no line.

        The list may have histories that `Game.parse` refuses. These are left out of the grid.
        """

    def panels(self, advise: Advise, rng: random.Random) -> list[Panel]:
        """Choose what a report maps. With none, it maps each seat's most usual first decisions."""
        return []

    def name(self, label: str) -> str:
        """Put an action's label into words, where there is no state to describe it by."""
        return label

    def round_start(self, line: Line) -> int:
        """Count the moves before the present round. A lock holds within a round."""
        return 0

    def owner(self, state: Any) -> int | None:
        """Return the one seat that sees the next move, or None if all do."""
        if (mover := state.current_player()) == CHANCE:
            return self.deal(state).owner
        return mover if presenter_of(self.game).sealing(state) else None

    def line_to(self, seat: int, history: str, near: Line | None = None) -> Line | None:
        """Find a line to a decision. It keeps the others' cards of `near`, if they fit."""
        observer = observer_of(self.game)
        assert observer
        try:
            moves = observer.sample_trajectory(seat, history, random.Random(0)).moves
        except SituationError:  # the history sums up its earlier rounds
            return None
        tries = [moves]
        if near and len(near.moves) == len(moves):
            keeps = (self.owner(state) not in (None, seat) for state in near.states)
            choices = zip(near.moves, moves, keeps, strict=False)
            tries.insert(0, [old if kept else new for old, new, kept in choices])
        for tried in tries:
            with suppress(SituationError):
                line = Line.of(self.game, tried)
                if line.mover == seat and infoset_of(line.state)[1] == history:
                    return line
        return None

    def covered_by(self, lock: Lock) -> Callable[[str], bool]:
        """Return a test of whether a lock holds at one of its seat's histories."""
        seat, history = infoset_of(lock.line.state)
        rows = self.holdings(self.game.parse({"history": history, "seat": seat}), lock.line).rows
        return {row.history for row in rows if lock.group in (None, row.group)}.__contains__

    def locked_situation(self, situation: Any, locks: Sequence[Lock]) -> Any:
        """Return a situation that carries locks, if the game's own policies can read them there.

        A policy that has done so notes `LOCKS_WERE_READ`.
        """
        return None
