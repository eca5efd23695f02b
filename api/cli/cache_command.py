"""The command that lists and clears the cache of solved games."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from bluffsolve.games.errors import BluffsolveError


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Remove them all.")] = False,
) -> None:
    """List the solved games that are kept for later questions."""
    from bluffsolve.analysis.solving import cache as kept
    from bluffsolve.analysis.text import table

    if clear:
        kept.shrink(0)
    entries = kept.entries()
    total, limit = sum(entry.bytes for entry in entries) / 1e6, kept.byte_limit() // 10**6
    print(f"{kept.folder()} holds {total:.1f} MB. Its limit is {limit} MB ({kept.LIMIT_VARIABLE}).")
    rows = [
        (
            f"{datetime.fromtimestamp(used):%Y-%m-%d %H:%M}",
            f"{size / 1e6:.1f}",
            *_content(path),
        )
        for used, size, path in entries
    ]
    if rows:
        print("\n" + table(("last used", "MB", "solved in", "game"), rows, left=(0, 3)))


def _content(path: Path) -> tuple[str, str]:
    from bluffsolve.analysis.io.archive import read_archive
    from bluffsolve.catalogue import named_game

    with suppress(BluffsolveError, LookupError, TypeError, ValueError):
        header, _ = read_archive(path, with_arrays=False)
        return f"{header['seconds']:.0f} s", repr(named_game(header["game"], header["params"]))
    return "-", "unfinished or damaged"
