"""Reads the text files that people give, and keeps their text from running in a spreadsheet."""

import csv
import io
import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from bluffsolve.games.errors import FileError
from bluffsolve.games.values import canonical

TITLE_LINES = 20
SEPARATORS = "\t;|,"
_FORMULA = tuple("=+-@\t\r")  # a spreadsheet runs a cell that starts so
Records = Iterator[tuple[int, dict[str, Any]]]  # each row's line, and its cells by column name


def read_text(path: Path, max_bytes: int) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        with path.open("rb") as file:
            data = b"" if path.stat().st_size > max_bytes else file.read(max_bytes + 1)
        if max(path.stat().st_size, len(data)) > max_bytes:
            raise FileError(f"{path} is over the limit of {max_bytes:,} bytes. Make it smaller.")
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if data.startswith(b"PK\x03\x04"):
        raise FileError(f"{path} is a workbook or a solution. Save it as plain text or CSV.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise FileError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return text


def bad_row(path: Path | str, line: int, problem: str) -> FileError:
    return FileError(f"{path}, line {line}: {problem}")


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith((*_FORMULA, "'")) else cell


def from_text(cell: str) -> str:
    """Trim a cell, and undo `as_text`."""
    return cell.strip().removeprefix("'")


def split_rows(
    source: Path | str, lines: Iterable[str], separator: str, start: int = 1, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of each row that is not blank."""
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = start
    try:
        for row in rows:
            if any(map(str.strip, row)):
                yield line, row
            line = start + rows.line_num
    except csv.Error as error:
        raise bad_row(source, line, f"It is not valid CSV ({error}). Check its quotes.") from None


def read_records(
    path: Path, max_bytes: int, known: Collection[str], needed: Collection[str] = ()
) -> tuple[Records, bool]:
    """Read JSON Lines, or CSV whose header has a `known` name and all the `needed` ones.

    Also say whether it is CSV. Its cells are left for `from_text`, to keep a long log quick.
    """
    lines = io.StringIO(read_text(path, max_bytes), newline=None)
    first = [*islice(lines, TITLE_LINES)]
    if "".join(first).lstrip().startswith("{"):
        return _json_records(path, chain(first, lines)), False
    headers = [
        (line, -len(names.intersection(known)), separator != ",", separator, cells)
        for number, words in enumerate(first, 1)
        for separator in SEPARATORS
        for line, cells in split_rows(path, [words[:10_000]], separator, number)
        if (names := {*map(canonical, cells)}).issuperset(needed) and names.intersection(known)
    ]
    if not headers:
        raise FileError(
            f"{path} has no header in its first {TITLE_LINES} lines. Name the columns, such as "
            f"{' and '.join(needed) or 'history'}, or give one JSON object a line."
        )
    line, _, _, separator, header = min(headers)
    rows = split_rows(path, chain(first[line:], lines), separator, line + 1, strict=True)
    columns = column_names(f"{path}, line {line}", header, known)
    return _csv_records(path, rows, header, columns, needed), True


def column_names(where: str, header: Iterable[object], known: Collection[str]) -> list[str]:
    """Spell names as keywords. A column with no name of its own is named by its number."""
    names: dict[str, None] = {}
    for number, name in enumerate(map(canonical, map(str, header)), 1):
        if name in names and name in known:
            raise FileError(f"{where}: Two columns are named {name}. Keep one.")
        while not name or name in names:
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return [*names]


def _csv_records(
    path: Path,
    rows: Iterable[tuple[int, list[str]]],
    header: list[str],
    names: list[str],
    needed: Collection[str],
) -> Records:
    width, minimum = len(names), max(map(names.index, needed), default=0) + 1
    for line, cells in rows:
        if len(cells) != width and (len(cells) < minimum or "".join(cells[width:]).strip()):
            fix = "Give each column a cell, and put quotes round one that holds the separator."
            raise bad_row(path, line, f"It has {len(cells)} cells, and the header {width}. {fix}")
        if cells != header:
            yield line, dict(zip(names, cells))  # noqa: B905 (a keyword slows a long log)


def _json_records(path: Path, lines: Iterable[str]) -> Records:
    for line, words in enumerate(lines, 1):
        if words.strip():
            try:
                record = json.loads(words)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise bad_row(path, line, "It is not a JSON object. Give one a line.")
            yield line, record
