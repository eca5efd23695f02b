"""What a game that is written out in a file adds to the generic code."""

import numpy as np

from bluffsolve.analysis.families.efg.summary import MatrixSummary, matrix_summary
from bluffsolve.analysis.family import Family
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.efg.game import EfgGame


class EfgFamily(Family):
    """No name makes such a game again, so a saved solution holds its text."""

    def game_arrays(self, game: EfgGame) -> Arrays:
        return {"game": np.frombuffer(game.text.encode(errors="replace"), dtype=np.uint8)}

    def summary(self, solution: Solution) -> MatrixSummary | None:
        return matrix_summary(solution)
