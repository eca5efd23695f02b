"""A small payoff matrix as it was read, with both players' strategies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bluffsolve.analysis.family import Summary
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.text import WIDTH, paragraph, percent, plain, table
from bluffsolve.games.efg.game import EfgGame
from bluffsolve.games.efg.strategic import StrategicForm, strategic_form
from bluffsolve.games.protocol import Game

MAX_ROWS, MAX_COLUMNS = 30, 12


@dataclass(frozen=True)
class MatrixSummary(Summary):
    """A two-player table, each seat's probabilities, and the notes on how the file was read."""

    form: StrategicForm
    strategies: list[list[float]]
    notes: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        rows, columns = self.form.actions
        return {
            "matrix": {
                "rows": rows,
                "columns": columns,
                "payoffs": (self.form.payoffs + 0.0).tolist(),
                "strategies": self.strategies,
                "notes": [*self.notes],
            }
        }

    def __str__(self) -> str:
        rows, columns = ([plain(str(label)) for label in own] for own in self.form.actions)
        shown, heading = self.form.payoffs + 0.0, "Payoffs to seat 0 (rows) and seat 1 (columns)"
        if not shown.sum(axis=-1).any():
            shown, heading = shown[..., :1], "Payoffs to seat 0 (rows), paid by seat 1 (columns)"
        digits = 12
        if max(len(f"{x:.12g}") for x in shown.flat) * shown[0].size > WIDTH:
            digits, heading = 4, f"{heading}, to 4 digits"
        lines = [
            [
                label,
                *(", ".join(f"{x:.{digits}g}" for x in cell) for cell in cells),
                percent(chance),
            ]
            for label, cells, chance in zip(rows, shown, self.strategies[0], strict=True)
        ]
        lines.append(["played", *map(percent, self.strategies[1]), ""])
        grid = table(["", *columns, "played"], lines, left=(0,))
        return "\n".join([f"{heading}:", grid, *map(paragraph, self.notes)])


def small_matrix(game: Game) -> StrategicForm | None:
    """Return the table of a two-player matrix that fits on a screen."""
    if not isinstance(game, EfgGame) or game.players != 2:
        return None
    form = strategic_form(game, MAX_ROWS * MAX_COLUMNS)
    if form and len(form.actions[0]) <= MAX_ROWS and len(form.actions[1]) <= MAX_COLUMNS:
        return form
    return None


def matrix_summary(solution: Solution) -> MatrixSummary | None:
    game = solution.game
    if not isinstance(game, EfgGame) or not (form := small_matrix(game)):
        return None
    profile = solution.profile()
    strategies = [
        [profile[seat][history][action] for action in form.actions[seat]]
        for seat, history in enumerate(form.histories)
    ]
    return MatrixSummary(form, strategies, game.notes)
