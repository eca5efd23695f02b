"""Strategies and results as pandas frames."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields, is_dataclass
from typing import Any

from bluffsolve.analysis.advice import Advice
from bluffsolve.analysis.export.listing import listing_of, listing_of_tables
from bluffsolve.analysis.export.rounding import Simplified
from bluffsolve.analysis.export.strategy_files import COLUMNS, rows_of
from bluffsolve.analysis.extras import extra
from bluffsolve.analysis.opponents.scores import Payoffs
from bluffsolve.analysis.solution import Solution, facts_of
from bluffsolve.games.errors import ParameterError, short_repr


def to_frame(result: object) -> Any:
    """Return a row for each move of a strategy, each action of advice, or each result of a list."""
    pandas = extra("pandas", "pandas")
    if isinstance(result, Solution):
        return pandas.DataFrame(rows_of(listing_of(result), result.game.players), columns=COLUMNS)
    tables = result.strategy if isinstance(result, Simplified) else result
    if isinstance(tables, list) and tables and all(map(_is_table, tables)):
        return pandas.DataFrame(rows_of(listing_of_tables(tables), len(tables)), columns=COLUMNS)
    if isinstance(result, Advice):
        marks = {"quality": result.quality, "error": result.error}
        return pandas.DataFrame([asdict(entry) | marks for entry in result.actions])
    if isinstance(result, Payoffs):
        return pandas.DataFrame({"seat": range(len(result)), "payoff": [*result], **vars(result)})
    many = isinstance(result, Iterable) and not isinstance(result, str | Mapping)
    return pandas.DataFrame([*map(_row, result if many else [result])])  # type: ignore[call-overload]


def _is_table(table: object) -> bool:
    return isinstance(table, Mapping) and all(isinstance(mix, Mapping) for mix in table.values())


def _row(result: Any) -> Mapping[str, Any]:
    if isinstance(result, Solution):
        return facts_of(result)
    if is_dataclass(result):
        return {one.name: getattr(result, one.name) for one in fields(result) if one.repr}
    if not isinstance(result, Mapping):
        raise ParameterError(
            f"{short_repr(result)} is not a result of bluffsolve. Give one, or a list."
        )
    return result
