"""An .efg file behind the game protocol."""

import hashlib
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

from bluffsolve.games.efg.reading import Reader
from bluffsolve.games.protocol import Game, State

MAX_BYTES = 100_000_000


class EfgGame(Game):
    """A game that is written out node by node."""

    name = "efg"

    def __init__(self, text: str, source: str, notes: Sequence[str] = ()) -> None:
        """`source` names the file in errors, and `notes` say how a table was read.

        A saved solution keeps only `text`.
        """
        self.notes = tuple(notes)
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        read = Reader(self.text, source)
        self.players, self._title, self._root = read.players, read.title, read.root
        self._range = read.low, read.high

    def __repr__(self) -> str:
        return f"efg({self._title[:60]!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return EfgGame, (self.text, self.name, self.notes)

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(" ".join(self.text.split()).encode()).hexdigest()[:16]

    @property
    def params(self) -> dict[str, Any]:
        return {"title": self._title, "digest": self._digest}

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self._range

    @cached_property
    def payoff_spreads(self) -> Sequence[float]:
        nodes = [self._root]
        for node in nodes:
            nodes.extend(node.children)
        by_seat = zip(*(node.payoffs for node in nodes if not node.children), strict=True)
        return [max(paid) - min(paid) for paid in by_seat]

    def new_initial_state(self) -> State:
        return self._root

    def how_to_shrink(self) -> str:
        return "Write a smaller game."

    def hidden(self, state: Any, seat: int) -> Hashable:
        return None
