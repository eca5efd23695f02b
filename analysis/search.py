"""A strategy that is worked out for each decision when it is asked about."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.request import Request
from bluffsolve.games.errors import FileError
from bluffsolve.solver.runtime.budget import Budget


class Search(ABC):
    @abstractmethod
    def search(self, situation: Mapping[str, object], request: Request, budget: Budget) -> Decision:
        """Decide within the request's limits, which this sets on the budget."""

    def store(self) -> tuple[dict[str, Any], Arrays]:
        """Return what a saved file holds of this strategy."""
        raise FileError("This strategy is worked out from code, so it cannot be saved as a file.")

    def decide(self, situation: Mapping[str, object], request: Request | None = None) -> Decision:
        budget = Budget()
        with budget.running():
            return self.search(situation, request or Request(), budget)
