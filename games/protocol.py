"""What a solver asks of a game.

A state's methods have OpenSpiel's names and codes. Its users know them, and its own states then
need no wrapper, which would cost more time than the walk itself.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Protocol

from bluffsolve.games.errors import SituationError
from bluffsolve.games.markup import html_table
from bluffsolve.games.values import integer, optional, read_all, text

CHANCE = -1
TERMINAL = -4

Action = Any  # a player's action is a number or a word; a chance outcome is any value


class State(Protocol):
    """One history of a game. No method changes it."""

    def current_player(self) -> int:
        """Return the seat that acts, `CHANCE` or `TERMINAL`."""

    def legal_actions(self) -> Sequence[Action]:
        """Return the acting seat's actions, in the same order throughout an infoset."""

    def chance_outcomes(self) -> Sequence[tuple[Action, float]]:
        """Return each outcome of a chance move with its probability."""

    def child(self, action: Action, /) -> "State":
        """Return the state after an action or a chance outcome."""

    def returns(self) -> Sequence[float]:
        """Return one payoff a seat, at the end of the game."""

    def information_state_string(self, player: int, /) -> str:
        """Return all that a seat has seen and done. Equal strings make an infoset."""


class Game(ABC):
    """A game. A subclass sets `name`, `players` and `payoff_range`, and gives the first state.

    The other members are optional: they let advice speak in the game's own words.
    """

    name: str
    players: int
    rules_version: int = 1

    @property
    @abstractmethod
    def payoff_range(self) -> tuple[float, float]:
        """The least and the most that a seat can be paid."""

    @abstractmethod
    def new_initial_state(self) -> State:
        """Return the state before any move."""

    @property
    def params(self) -> dict[str, Any]:
        """The parameters, as JSON values, that make this game again."""
        return {}

    def __repr__(self) -> str:
        return self.name

    def _repr_html_(self) -> str:
        rows = [("players", self.players), *(p for p in self.params.items() if p[0] != "players")]
        return html_table(("parameter", "value"), rows, self.name)

    def how_to_shrink(self) -> str:
        """Say which parameters would make a game that is too large smaller."""
        return "Choose smaller parameters."

    def check_situation(self, situation: Mapping[str, object]) -> Sequence[str]:
        """Refuse keywords of `recommend` that describe no decision. Say what they leave assumed."""
        self.locate(situation)
        return ()

    def locate(self, situation: Mapping[str, object]) -> tuple[int | None, str]:
        """Turn the keywords of `recommend` into a seat, if known, and its infoset's string."""
        readers = {"seat": optional(integer(0, self.players - 1)), "history": text}
        values = read_all("situation keyword", situation, readers, SituationError)
        if "history" not in values:
            raise SituationError(
                f"Describe a situation of {self.name} with history: the information-state "
                "string of the seat that acts."
            )
        return values.get("seat"), values["history"]

    def label(self, state: Any, action: Action) -> str:
        """Name an action for a reader."""
        return str(action)

    def claim_holds(self, state: Any, action: Action) -> bool | None:
        """Say whether what an action claims is true, or None if it claims nothing."""
        return None

    def hidden(self, state: Any, seat: int) -> Hashable:
        """Return what the other seats hold, or None. Beliefs are probabilities of these values."""
        others = (other for other in range(self.players) if other != seat)
        return " / ".join(state.information_state_string(other) for other in others)

    def describe_hidden(self, history: str) -> str:
        """Say what `hidden` returns at a decision, to finish "Beliefs about ..."."""
        return "what the others have seen"


def span(game: Game) -> float:
    """Return the width of the payoff range, the unit of every relative tolerance."""
    low, high = game.payoff_range
    return float(high - low) or 1.0
