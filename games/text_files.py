"""Reads the text files that people give, and keeps their text from running in a spreadsheet."""

import codecs
import csv
from collections.abc import Callable, Sequence
from pathlib import Path

from bluffsolve.games.errors import FileError
from bluffsolve.games.values import canonical

TITLE_LINES = 20
SEPARATORS = ",;\t|"
_FORMULA = tuple("=+-@\t\r")  # a spreadsheet runs a cell that starts so


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = b"" if path.stat().st_size > most_bytes else file.read(most_bytes + 1)
        if max(path.stat().st_size, len(data)) > most_bytes:
            raise FileError(f"{path} is over the limit of {most_bytes:,} bytes. Make it smaller.")
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if data.startswith(b"PK\x03\x04"):
        raise FileError(f"{path} is a workbook or a solution. Save it as plain text or CSV.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def bad_row(path: Path | str, line: int, problem: str) -> FileError:
    return FileError(f"{path}, line {line}: {problem}")


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith((*_FORMULA, "'")) else cell


def find_header(
    lines: Sequence[str], fits: Callable[[set[str]], int]
) -> tuple[int, str, list[str]] | None:
    """Return the number, separator and cells of the first line whose column names fit."""
    for number, line in enumerate(lines[:TITLE_LINES], 1):
        ways = {
            mark: next(csv.reader([line[:10_000]], delimiter=mark, skipinitialspace=True), [])
            for mark in SEPARATORS
        }
        scores = {mark: fits(set(map(canonical, cells))) for mark, cells in ways.items()}
        if scores[best := max(scores, key=scores.__getitem__)]:
            return number, best, ways[best]
    return None
