"""What a user asks of a solve or a search: the method, the limits and the seed."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bluffsolve.games.values import integer, not_negative, number, optional, read
from bluffsolve.solver.runtime.budget import Budget, Watcher

AUTO, INDUCTION, ESTIMATE, SELFPLAY = "auto", "induction", "estimate", "selfplay"
PUBLIC = "public"
MAX_TRAININGS = 16


@dataclass(frozen=True, kw_only=True)
class Request:
    """A limit that is None is left to the method, which has a default for it."""

    method: str = AUTO
    tol: float | None = None
    max_seconds: float | None = None
    max_iterations: int | None = None
    seed: int = 0
    checkpoint: Path | None = None  # where a solve is saved as it goes
    executor: Executor | None = None  # over which a search, or trainings and exploiters, are spread
    trainings: int = 1  # independent ones. The first is played, and compared with the others.
    for_one_question: bool = False  # someone waits for one answer, so defaults are short
    cached: bool = False  # the solve that a question needs may come from the cache, and go there

    @classmethod
    def read(
        cls,
        method: object = AUTO,
        *,
        tol: object = None,
        max_seconds: object = None,
        max_iterations: object = None,
        seed: object = 0,
        trainings: object = 1,
    ) -> Self:
        """Check what a user gave."""
        positive = optional(number("above 0", lambda x: x > 0))
        return cls(
            method=str(method).strip().lower(),
            tol=read("tol", tol, optional(not_negative)),
            max_seconds=read("max_seconds", max_seconds, positive),
            max_iterations=read("max_iterations", max_iterations, optional(integer(1, 10**15))),
            seed=read("seed", seed, integer(0)),
            trainings=read("trainings", trainings, integer(1, MAX_TRAININGS)),
        )

    @classmethod
    def either(cls, max_seconds: object, max_iterations: object, seed: object = 0) -> Self:
        """Read limits where `max_seconds` has a default, which `max_iterations` replaces."""
        seconds = max_seconds if max_iterations is None else None
        return cls.read(max_seconds=seconds, max_iterations=max_iterations, seed=seed)

    def time_limit(self, default: float) -> float:
        """Return the seconds allowed. `max_iterations` lifts the default."""
        return self.max_seconds or (math.inf if self.max_iterations else default)

    def time_to_reach_tol(self, default: float) -> float:
        """Return the seconds allowed to a method that can reach `tol`, which lifts the default."""
        return self.time_limit(default if self.tol is None else math.inf)

    def budget(self, watcher: Watcher | None = None) -> Budget:
        """Start the clock. The method then sets the target, and any default time limit."""
        return Budget(0.0, self.max_seconds, watcher, max_iterations=self.max_iterations)
