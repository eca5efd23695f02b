"""Saves a long solve as it goes, and lets one that was killed go on within its limits."""

from collections.abc import Callable

from bluffsolve.analysis.method import with_work
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.solver.runtime.budget import Budget

SECONDS = 5.0  # between two saves
_SAVING_SHARE = 0.1  # of the time, at most
Work = tuple[float, int]  # seconds and iterations


def deduct(budget: Budget, now: Work, at_first: Work) -> None:
    """Take off a budget what earlier runs of the same command have done."""
    budget.max_seconds -= now[0] - at_first[0]
    budget.max_iterations -= now[1] - at_first[1]


class Checkpoints:
    """Writes the request's checkpoint, if it names one. A result counts the work of `start` too."""

    def __init__(self, request: Request, start: Solution | None, budget: Budget) -> None:
        self._path, self._start, self._budget = request.checkpoint, start, budget
        self._due = budget.seconds + SECONDS

    def keep(self, found: Solution) -> Solution:
        found = with_work(found, self._start, self._budget)
        if self._path:
            found.save(self._path)
        return found

    def keep_if_due(self, make: Callable[[], Solution]) -> None:
        if self._path and (begun := self._budget.seconds) >= self._due:
            self.keep(make())
            ended = self._budget.seconds
            self._due = ended + max(SECONDS, (ended - begun) / _SAVING_SHARE)
