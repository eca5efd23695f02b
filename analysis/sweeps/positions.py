"""Reads a list of situations: CSV with a column for each keyword, or JSON Lines."""

import csv
import io
import json
from pathlib import Path
from typing import Any

from bluffsolve.games.errors import FileError
from bluffsolve.games.text_files import bad_row, find_header, read_text
from bluffsolve.games.values import canonical

MAX_BYTES = 50_000_000
KEYWORDS = frozenset(
    "history seat card guesses hands turned rounds_left hand removed offer bids".split()  # noqa: SIM905
)  # a header has at least one of these


def read_positions(path: Path) -> list[dict[str, Any]]:
    text = read_text(path, MAX_BYTES)
    lines = io.StringIO(text, newline=None).readlines()
    if not (found := (_from_json if text.lstrip().startswith("{") else _from_csv)(path, lines)):
        raise FileError(f"{path} has no positions. Give each a row, under a header of keywords.")
    return found


def _from_json(path: Path, lines: list[str]) -> list[dict[str, Any]]:
    found = []
    for number, line in enumerate(lines, 1):
        try:
            found += [dict(json.loads(line).items())] if line.strip() else []
        except (ValueError, AttributeError, RecursionError):
            raise bad_row(path, number, "It is not a JSON object. Give one a line.") from None
    return found


def _from_csv(path: Path, lines: list[str]) -> list[dict[str, Any]]:
    skipped, separator, header = find_header(lines, lambda names: len(names & KEYWORDS)) or (
        0,
        "",
        [],
    )
    if not header:
        raise FileError(f"{path} has no header. Name each column by its keyword, such as history.")
    names = [canonical(name) for name in header]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise bad_row(path, skipped, f"Two columns are named {twice[0]}. Keep one.")
    rows, found = (
        csv.reader(lines[skipped:], delimiter=separator, skipinitialspace=True, strict=True),
        [],
    )
    try:
        for row in rows:
            cells = dict(zip([*names, *[""] * len(row)], map(str.strip, row), strict=False))
            if any(cell.strip() for at, cell in enumerate(row) if not "".join(names[at : at + 1])):
                problem = f"A cell has no column. Put quotes round one that holds {separator!r}."
                raise bad_row(path, skipped + rows.line_num, problem)
            if row != header and any(cells.values()):
                found.append({name: cell.removeprefix("'") for name, cell in cells.items() if cell})
    except csv.Error as error:
        raise bad_row(
            path, skipped + rows.line_num, f"It is not valid CSV ({error}). Check its quotes."
        ) from None
    return found
