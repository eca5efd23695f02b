"""Logs of play, as CSV or JSON Lines. docs/playing.md gives the format."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from bluffsolve.analysis.io.archive import replacing
from bluffsolve.games.errors import FileError, short_repr, unknown
from bluffsolve.games.protocol import Action
from bluffsolve.games.text_files import TITLE_LINES, as_text, bad_row, find_header, read_text
from bluffsolve.games.values import canonical, integer

MAX_BYTES = 2_000_000_000
_NEEDED = ("history", "action")


class Row(NamedTuple):
    game: int
    seat: int
    player: str
    history: str
    action: Action


class Move(NamedTuple):
    player: str
    seat: int | None
    history: str
    action: str


Log = dict[Move, list[int]]  # each different move: how often it was made, and its first line


def write_log(path: Path, rows: Iterable[Row]) -> None:
    with replacing(path) as raw:
        file = io.TextIOWrapper(raw, "utf-8", newline="")
        if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
            file.writelines(json.dumps(row._asdict()) + "\n" for row in rows)
        else:
            cells = ([as_text(cell) for cell in row] for row in rows)
            csv.writer(file).writerows(chain([Row._fields], cells))
        file.flush()
        file.detach()


def read_log(path: Path, only: str | None = None) -> Log:
    """Read all moves, or those of one player."""
    lines = io.StringIO(read_text(path, MAX_BYTES), newline=None)
    first = list(islice(lines, TITLE_LINES))
    is_json = next((line.lstrip() for line in first if line.strip()), "").startswith("{")
    counted: dict[tuple[str, ...], list[int]] = {}
    for line, cells in (_json_rows if is_json else _csv_rows)(path, first, lines):
        counted.setdefault(cells, [0, line])[0] += 1
    log: Log = {}
    for cells, (count, line) in counted.items():
        player, seat, history, action = (cell.strip().removeprefix("'") for cell in cells)
        if not action:
            raise bad_row(path, line, "It has no action. Add one, or delete the row.")
        try:
            move = Move(player, integer(0)(seat) if seat else None, history, action)
        except ValueError as expected:
            raise bad_row(path, line, f"seat must be {expected}, not {short_repr(seat)}.") from None
        log.setdefault(move, [0, line])[0] += count
    if not log:
        raise FileError(f"{path} has no moves. Give each decision a row.")
    if only is None:
        return log
    if theirs := {m: at for m, at in log.items() if m.player.lower() == only.strip().lower()}:
        return theirs
    raise FileError(unknown("player", only, sorted({move.player for move in log} - {""})))


def _csv_rows(
    path: Path, first: Sequence[str], rest: Iterable[str]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    skipped, separator, header = _header(path, first)
    names = [canonical(name) for name in header]
    if twice := [name for name in Move._fields if names.count(name) > 1]:
        raise bad_row(path, skipped, f"Two columns are named {twice[0]}. Keep one.")
    width = len(names)
    places = [names.index(name) if name in names else width for name in Move._fields]
    needed = max(names.index(name) for name in _NEEDED) + 1
    rows = csv.reader(
        chain(first[skipped:], rest), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = skipped + 1
    try:
        for row in rows:
            if row != header and any(map(str.strip, row)):
                if len(row) < needed or (len(row) > width and any(map(str.strip, row[width:]))):
                    raise bad_row(
                        path,
                        line,
                        f"It has {len(row)} cells, and the header {width}. "
                        f"Put quotes round a cell that holds {separator!r}.",
                    )
                row += [""] * (width + 1 - len(row))
                yield line, tuple([row[place] for place in places])
            line = skipped + rows.line_num + 1
    except csv.Error as error:
        raise bad_row(path, line, f"It is not valid CSV ({error}). Check its quotes.") from None


def _header(path: Path, first: Sequence[str]) -> tuple[int, str, list[str]]:
    if found := find_header(first, set(_NEEDED).issubset):
        return found
    raise FileError(
        f"{path} has no header in its first {TITLE_LINES} lines. It needs columns named history "
        "and action, and may have seat and player."
    )


def _json_rows(
    path: Path, first: Sequence[str], rest: Iterable[str]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    for line, words in enumerate(chain(first, rest), 1):
        if not words.strip():
            continue
        try:
            row = json.loads(words)
            row = row if "history" in row else {canonical(key): v for key, v in row.items()}
            cells = row.get("player"), row.get("seat"), row["history"], row["action"]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            problem = "It is not a JSON object with a history and an action. Give one a line."
            raise bad_row(path, line, problem) from None
        yield line, tuple(["" if cell is None else _as_cell(cell) for cell in cells])


def _as_cell(value: object) -> str:
    return f"'{value}" if isinstance(value, str) and value.startswith("'") else str(value)
