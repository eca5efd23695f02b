"""Makes a zero-sum game of a payoff matrix. Seat 0 picks a row and is paid the entry."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import not_
from typing import Any

from bluffsolve.games.efg.game import EfgGame
from bluffsolve.games.efg.tokens import quoted, read_number
from bluffsolve.games.errors import FileError, ParameterError, short_repr
from bluffsolve.games.text_files import bad_row

MAX_BYTES, MAX_ENTRIES = 20_000_000, 1_000_000
Row = tuple[int, list[str]]  # a line's number, and its cells
_PLAIN = str.maketrans("\u2212\u2013\xa0", "-- ")


def matrix_of(values: Any) -> EfgGame:
    """Read nested lists, a numpy array, or a pandas frame with its labels."""
    labelled = hasattr(values, "columns")
    try:
        rows = [
            [read_number(str(cell)) for cell in row]
            for row in (values.to_numpy() if labelled else values)
        ]
    except TypeError:
        rows = []
    if len({*map(len, rows)}) != 1 or not rows[0] or any(None in row for row in rows):
        raise ParameterError(
            f"{short_repr(values)} is no game. Give a name such as 'bidding_war', a file, or a "
            "payoff matrix: rows of equal length, with a number in each place."
        )
    return _game(rows, *((values.index, values.columns) if labelled else ((), ())))


def read_matrix(text: str, source: str) -> EfgGame:
    rows, columns = _rows(text, source), list[str]()
    if rows[1:] and (not rows[0][1][0] or not any(map(_is_number, rows[0][1]))):
        columns = rows.pop(0)[1]
    line, width, firsts = rows[0][0], len(rows[0][1]), [cells[0] for _, cells in rows]
    named = columns[:1] == [""] or not any(map(_is_number, firsts))
    if columns and len(columns) not in (width, width - named):
        problem = f"It has {width} cells, and the header {len(columns)}. Check both."
        raise bad_row(source, line, problem)
    counting = firsts in ([str(start + at) for at in range(len(rows))] for start in (0, 1))
    if columns and not named and counting and width == len(rows) + 1:
        fix = "For labels, leave its header empty. For payoffs, write 1.0 for 1."
        raise bad_row(source, line, f"The first column may hold labels or payoffs. {fix}")
    for at, label in ((rows[-1][0], firsts[-1]), (line - 1, "".join(columns[-1:]))):
        if label.lower().rstrip("s:") in ("total", "sum"):
            raise bad_row(
                source, at, f"{label!r} would count as an action. Delete it, or rename it."
            )
    values = [_payoffs(source, row, width, named) for row in rows]
    return _game(values, firsts * named, columns[len(columns) - width + named :])


def _rows(text: str, source: str) -> list[Row]:
    """Return the header, if any, and the rows: no blank line, comment, title or empty column."""
    lines = [
        (number, line)
        for number, line in enumerate(text.translate(_PLAIN).splitlines(), 1)
        if line.strip(' ,;\t|"') and not line.startswith(("#", "```"))
    ]
    if not lines:
        raise FileError(f"{source} has no payoffs. Give a row of them on each line.")
    last = "".join(line for _, line in lines[-2:])
    separator = next((mark for mark in "\t;|," if mark in last), " ")
    try:
        rows = [(number, _cells(line, separator)) for number, line in lines]
    except csv.Error as error:
        raise FileError(f"{source} is not valid CSV ({error}). Check its quotes.") from None
    titles = takewhile(lambda row: _is_title(row[1], rows[-1][1], separator), rows[:-1])
    rows = rows[len([*titles]) :]
    empty = min(len([*takewhile(not_, cells[:-1])]) for _, cells in rows)
    return [(number, cells[empty:]) for number, cells in rows]


def _cells(line: str, separator: str) -> list[str]:
    [cells] = csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True)
    cells = [cell.strip() for cell in cells]
    while cells[1:] and not cells[-1]:
        cells.pop()
    return cells


def _is_title(cells: Sequence[str], last: Sequence[str], separator: str) -> bool:
    """A title starts with a word, and has too few or too many cells for a header or a row."""
    payoffs = sum(map(_is_number, last))
    if not cells[0] or _is_number(cells[0]):
        return False
    if len(cells) == 1:
        return payoffs > 1
    wordy = len(cells) > payoffs + 1 and separator == " "
    return wordy or (len(cells) < payoffs and not _is_number(cells[-1]))


def _is_number(cell: str) -> bool:
    return read_number(cell.replace(",", ".")) is not None


def _payoffs(source: str, row: Row, width: int, named: bool) -> list[float | None]:
    line, cells = row
    if len(cells) != width or width == named:
        fix = "Give each row a payoff for each column."
        raise bad_row(source, line, f"It has {len(cells)} cells, and the first row {width}. {fix}")
    for cell in cells[named:]:
        if re.fullmatch(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}", cell):
            fix = "Write a point, or leave it out."
            raise bad_row(
                source, line, f"The comma in {cell} may mark decimals or thousands. {fix}"
            )
        if not _is_number(cell):
            fix = "Write one as 2, -0.5 or 1/3. Start a header of numbers with an empty cell."
            raise bad_row(source, line, f"{short_repr(cell)} is not a payoff. {fix}")
    return [read_number(cell.replace(",", ".")) for cell in cells[named:]]


def _game(
    values: Sequence[Sequence[Any]], rows: Iterable[object], columns: Iterable[object]
) -> EfgGame:
    height, width = len(values), len(values[0])
    if height * width > MAX_ENTRIES:
        raise ParameterError(f"The matrix has over {MAX_ENTRIES:,} entries. Make it smaller.")

    def actions(labels: Iterable[object], count: int) -> str:
        return " ".join(map(quoted, [*labels] or range(1, count + 1)))

    lines = [f'EFG 2 R "{height} by {width} matrix" {{ "row" "column" }}']
    lines.append(f'p "" 1 1 "row" {{ {actions(rows, height)} }} 0')
    for place, row in enumerate(values):
        lines.append(
            'p "" 2 1 0' if place else f'p "" 2 1 "column" {{ {actions(columns, width)} }} 0'
        )
        lines += [f't "" {place * width + at} "" {{ {x!r} {-x!r} }}' for at, x in enumerate(row, 1)]
    return EfgGame("\n".join(lines), "the matrix")
