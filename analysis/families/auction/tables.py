"""Opens the files of releases that trained a table of classes. docs/files.md gives the format."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from bluffsolve.analysis.families.auction.policy import AuctionPolicy
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.io.checks import checked, require
from bluffsolve.analysis.learning.method import estimate_by
from bluffsolve.analysis.method import Method, Plan, Task
from bluffsolve.analysis.policy import Saved
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.view import View
from bluffsolve.games.values import integer
from bluffsolve.solver.auction.abstraction import ROW, ROWS, VERSION, play_table
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.simulator import RARE, Actor
from bluffsolve.solver.learning.training import Agent
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

_MOMENTS = 7  # of the old value function, beside one for each kind of card


class TablePolicy(AuctionPolicy):
    """A table in place of a network. It has no critic, so its playouts go to the end."""

    def __init__(self, game: Auction, saved: Saved) -> None:
        size = len(game.rules.kinds) + _MOMENTS
        rows, table = saved.arrays["rows"], np.zeros((ROWS, ROW))
        require(saved.details["abstraction"] == VERSION and rows.dtype.kind == "i")
        table[rows] = checked(saved.arrays["average"], (*rows.shape[:1], ROW))
        checked(saved.arrays["regrets"], (*rows.shape, ROW), signed=True)
        checked(saved.arrays["moments"], (game.rules.length, size, size), signed=True)
        self._saved, self._games = saved, integer(0)(saved.details["games"])
        simulator = AuctionSimulator(game, wide=True)
        super().__init__(Agent(simulator, partial(play_table, simulator, table.ravel())))

    @property
    def origin(self) -> str:
        return f"an earlier release's table, trained on {self._games:,} games"

    def _mixes_at(self, view: View, actors: Sequence[Actor]) -> list[Floats]:
        mixes = (np.where(mix > RARE, mix, 0.0) for mix in super()._mixes_at(view, actors))
        return [mix / mix.sum() for mix in mixes]

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return self._saved.details, self._saved.arrays


class TableMethod(Method):
    """Only loads. To solve such a file further, self-play starts afresh."""

    names, kind = (), "training"

    def plan(self, task: Task) -> None:
        return None

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        raise NotImplementedError

    def load(self, game: Auction, saved: Saved, budget: Budget) -> Solution:
        return estimate_by(
            TablePolicy(game, saved), saved.method, saved.value, saved.accuracy.error
        )
