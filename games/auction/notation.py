"""What each auction adds to the words of a situation."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from bluffsolve.games.auction.rules import AuctionRules
from bluffsolve.games.auction.table import Table
from bluffsolve.games.auction.view import Known
from bluffsolve.games.errors import SituationError
from bluffsolve.games.protocol import Action
from bluffsolve.games.values import Reader, decoded

T = TypeVar("T")


class Notation(ABC):
    """Reads and writes what a situation says of one auction's table."""

    rules: AuctionRules
    example: str  # a history

    @abstractmethod
    def readers(self) -> dict[str, Reader[Any]]:
        """Return readers for what describes the table at the start of a round."""

    @abstractmethod
    def table_at(self, round_: int, given: Mapping[str, Any]) -> tuple[Table, Known, str]:
        """Set up a round. Also return the cards known so far, and the words for all this."""

    def read_backs(self, value: object) -> tuple[str, ...]:
        raise ValueError("left out, since all cards have the same back")

    def opening(self, table: Table, said: str) -> Action:
        raise SituationError("Nothing can be opened in this game. Leave the move out.")

    def label(self, table: Table, action: Action) -> str:
        return str(action)


def by_seat(inner: Reader[T]) -> Reader[tuple[T, ...]]:
    """Read a list with one entry a seat, or text with a slash between the entries."""

    def reader(value: object) -> tuple[T, ...]:
        value = decoded(value)
        return tuple(
            map(inner, value if isinstance(value, list | tuple) else str(value).split("/"))
        )

    return reader


def per_seat(rules: AuctionRules, name: str, values: Sequence[Any]) -> tuple[Any, ...]:
    if len(values) != rules.players:
        raise SituationError(
            f"{name} has {len(values)} entries for {rules.players} players. Give one for each "
            "seat, in their order, or set the parameter players."
        )
    return tuple(values)
