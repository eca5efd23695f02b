"""How a game is to be solved, and when that stops."""

import math
from dataclasses import dataclass
from typing import Any

from bluffsolve.analysis.request import Request
from bluffsolve.games.protocol import Game, span
from bluffsolve.solver.bidding_war.solve import WarMethod
from bluffsolve.solver.extensive.best_response import EXACT
from bluffsolve.solver.extensive.size import Size
from bluffsolve.solver.runtime.budget import Budget

DEFAULT_SECONDS = 60.0
DEFAULT_TOL, DEFAULT_BATTLE_TOL = 1e-4, 1e-3  # as shares of the payoff range
_BASE_BYTES = 250e6


@dataclass(frozen=True, kw_only=True)
class Plan:
    game: Game
    request: Request
    method: str
    size: Size
    bytes: float
    in_wars: WarMethod | None = None  # for a battle of Bidding War whose wars are solved first
    without_tree: str | None = None  # how a method that needs no tree goes about it

    @property
    def grown(self) -> bool:
        return self.in_wars is not None and self.in_wars.grown

    @property
    def tol(self) -> float:
        """The NashConv at which the result counts as converged."""
        if self.request.tol is None:
            return (DEFAULT_BATTLE_TOL if self.grown else DEFAULT_TOL) * span(self.game)
        return self.request.tol or EXACT * span(self.game)

    @property
    def aim(self) -> float:
        """The NashConv at which to stop. Given only a time, the solve uses it."""
        timed = self.request.tol is None and self.request.max_seconds is not None
        return EXACT * span(self.game) / 2 if timed else self.tol

    @property
    def max_seconds(self) -> float | None:
        unstated = self.request.tol is None and self.request.max_seconds is None
        return DEFAULT_SECONDS if unstated and self.method != "lp" else self.request.max_seconds

    def set_limits(self, budget: Budget) -> None:
        budget.tol, budget.max_seconds = self.aim, self.max_seconds or math.inf

    def to_dict(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "params": self.game.params,
            "histories": round(self.size.histories),
            "memory_bytes": round(_BASE_BYTES + self.bytes),
            "method": self.method,
            "tol": self.tol,
        }

    def __str__(self) -> str:
        how = self.without_tree or "on the whole tree"
        if self.in_wars and not self.without_tree:
            how = f"on each war{', in trees that grow' * self.grown}, then an LP on the guesses"
        return (
            f"game    {self.game!r}\n"
            f"size    {self.size}\n"
            f"memory  {'at most' if self.grown or self.without_tree else 'about'} "
            f"{(_BASE_BYTES + self.bytes) / 1e9:.1f} GB\n"
            f"method  {self.method} {how}\n"
            f"tol     {self.tol:.3g}"
        )
