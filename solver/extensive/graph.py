"""A built-in game as a table of moves, which gives what a walk of its states would find."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.protocol import CHANCE, Action, Game, State
from bluffsolve.solver.extensive.unfolding import (
    LENGTH,
    MENU,
    PARENT,
    PLAYER,
    WORD,
    WORDS,
    unfold,
    unfold_into,
)
from bluffsolve.solver.extensive.walk import BATCH, Codes, Walk
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.distinct import group_rows, map_distinct
from bluffsolve.solver.runtime.kernels import is_compiled


class Graph(ABC):
    """The table of one game. Each game has a subclass that fills it, as `unfolding` describes.

    Two histories are in one infoset if the seat that acts has met the same words on the way. So
    a subclass must always cut a string into the same words, with one code for each word.
    """

    kernels: ClassVar[Sequence[Any]] = ()  # those that `fill` calls
    worth_compiling: ClassVar[int] = 30_000  # fewer histories take less time to walk

    def __init__(self, game: Game, on_batch: Callable[[int], None]) -> None:
        """`on_batch` hears the count of histories now and then, and may raise."""
        self.game, self.on_batch = game, on_batch
        self.rows = np.zeros((1, WORDS + game.players), dtype=np.int64)
        self.chances = np.zeros(1)  # by row, if chance makes its move
        self.payoffs = np.zeros((1, game.players))  # by row, if its move ends the game
        self.used = 1
        self.repeats = 0  # how many more histories there are than rows in use
        self._reported = 0
        self._words, self._word_codes = [""], {"": 0}
        self._menus: list[Sequence[Action]] = []

    @abstractmethod
    def fill(self) -> None:
        """Write the rows of the whole game."""

    @classmethod
    def is_compiled(cls) -> bool:
        return all(map(is_compiled, (unfold_into, group_rows, *cls.kernels)))

    @classmethod
    def can_try(cls, game: Any) -> bool:
        """Say whether `fill` is safe, and quick until `on_batch` stops it, at any size."""
        return False

    def word(self, code: int) -> str:
        return self._words[code]

    def word_code(self, word: str) -> int:
        code = self._word_codes.setdefault(word, len(self._words))
        if code == len(self._words):
            self._words.append(word)
        return code

    def menu(self, code: int) -> Sequence[Action]:
        return self._menus[code]

    def menu_code(self, actions: Sequence[Action]) -> int:
        self._menus.append(actions)
        return len(self._menus) - 1

    def reserve(self, rows: int) -> None:
        """Enlarge the table to so many rows."""
        for name in ("rows", "chances", "payoffs"):
            old = getattr(self, name)
            setattr(self, name, new := np.zeros((rows, *old.shape[1:]), old.dtype))
            new[: self.used] = old[: self.used]

    def add_rows(self, count: int) -> int:
        """Take some more rows into use, and return the first."""
        if (histories := self.used + count + self.repeats) > self._reported + BATCH:
            self.on_batch(histories)
            self._reported = histories
        if self.used + count > len(self.rows):
            self.reserve(2 * (self.used + count))
        self.used += count
        return self.used - count

    def deal(self, state: State, dealing: type, row: int = 0) -> Iterator[tuple[int, Any]]:
        """Write the chance moves of the states of one class. Yield each row and state after."""
        if not isinstance(state, dealing):
            views = map(state.information_state_string, range(self.game.players))
            self.rows[row, WORDS:] = [*map(self.word_code, views)]
            yield row, state
            return
        outcomes = state.chance_outcomes()
        first = self.add_rows(len(outcomes))
        self.rows[row, :MENU] = CHANCE, first, len(outcomes)
        for child, (outcome, chance) in enumerate(outcomes, first):
            self.chances[child] = chance
            yield from self.deal(state.child(outcome), dealing, child)

    def walk(self, expected: float) -> Walk:
        """Fill the table and unfold it. The game has about `expected` histories."""
        self.reserve(int(1.5 * expected))
        self.fill()
        self.on_batch(histories := self.used + self.repeats)
        codes, leaves, outcomes, infosets, views = unfold(self.rows[: self.used], histories)
        return Walk(
            self.game,
            codes=codes,
            chances=self.chances[outcomes],
            payoffs=self.payoffs.take(leaves, axis=0),
            seats=self.rows[infosets[:, 0], PLAYER],
            keys=self._strings(views, infosets[:, 1]),
            actions=map_distinct(self.menu, [self.rows[infosets[:, 0], MENU]], object),
        )

    def _strings(self, views: Ints, wanted: Codes) -> NDArray[np.object_]:
        """Spell some views. The others are spelled on the way, and dropped once extended."""
        words, parents = map_distinct(self.word, [views[:, WORD]], object), views[:, PARENT].copy()
        lengths, unwanted = views[:, LENGTH].astype(np.int16), np.ones(len(views), dtype=bool)
        unwanted[wanted] = False
        levels = np.split(np.argsort(lengths, kind="stable"), np.cumsum(np.bincount(lengths)))
        for shorter, level in pairwise(levels):
            words[level] = words[parents[level]] + words[level]
            words[shorter[unwanted[shorter]]] = None
        return words[wanted]
