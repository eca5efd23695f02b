"""What a user asks of a solve, checked."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from bluffsolve.games.errors import ParameterError, unknown
from bluffsolve.games.values import integer, not_negative, number, optional, read
from bluffsolve.solver.extensive.engine import METHODS

INDUCTION, ESTIMATE = "induction", "estimate"  # the methods that need no tree


@dataclass(frozen=True, kw_only=True)
class Request:
    method: str = "auto"
    tol: float | None = None
    max_seconds: float | None = None
    seed: int = 0
    checkpoint: Path | None = None  # where a training is saved as it goes
    seconds_done: float = 0.0  # of `max_seconds`, by the run that left the checkpoint
    executor: Executor | None = None  # for an exact induction of dream poker

    @classmethod
    def read(cls, method: object, tol: object, max_seconds: object, seed: object) -> "Request":
        name, known = str(method).strip().lower(), (*METHODS, INDUCTION, ESTIMATE)
        if name not in known:
            raise ParameterError(unknown("method", method, known))
        return cls(
            method=name,
            tol=read("tol", tol, optional(not_negative)),
            max_seconds=read(
                "max_seconds", max_seconds, optional(number("above 0", lambda x: x > 0))
            ),
            seed=read("seed", seed, integer(0)),
        )

    def seconds(self, default: float) -> float:
        """Return the time limit. A `tol` that is given alone lifts the default one."""
        return self.max_seconds or (default if self.tol is None else math.inf)
