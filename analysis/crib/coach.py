"""What finds a sheet for one solution, and says what it loses."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from bluffsolve.analysis.crib.search import Search
from bluffsolve.analysis.crib.sheet import Sheet
from bluffsolve.analysis.crib_words import Words
from bluffsolve.analysis.policy import Policy

SHEET, RANDOM = "this sheet", "random play"


class Figure(NamedTuple):
    """A loss in the game's units."""

    loss: float
    error: float  # the solution's, or a sample's 95% margin
    quality: str
    is_lower_bound: bool = False


class Loss(NamedTuple):
    """What a part of a sheet, or random play, loses in one game."""

    part: str
    to_solution: Figure
    to_response: Figure | None


class Losses(NamedTuple):
    """The whole sheet's loss comes first, and that of random play last."""

    rows: Sequence[Loss]
    basis: str  # how they were measured


class SheetCoach(ABC):
    """A subclass knows how good a sheet is, exactly or from sampled decisions."""

    words: Words

    @abstractmethod
    def find(self, search: Search) -> Sheet: ...

    def measure(self, sheet: Sheet) -> Losses | None:
        """Return the losses if they can be worked out. Otherwise they are sampled."""
        return None


class CoachedWords(Words):
    """Words whose game has its own way to judge a sheet."""

    @abstractmethod
    def coach(self, policy: Policy) -> SheetCoach | None:
        """Return None for a policy that this way does not suit."""
