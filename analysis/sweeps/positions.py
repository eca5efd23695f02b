"""Reads a list of situations, and tells their keywords from a user's own notes."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.text_files import from_text, read_records
from bluffsolve.games.values import canonical

MAX_BYTES = 50_000_000
_TYPO = 0.75  # the likeness of a four-letter word and the same with one letter wrong


def read_positions(path: Path, keywords: Collection[str]) -> Iterable[dict[str, Any]]:
    """Read CSV with a column for each keyword, or JSON Lines. An empty cell gives nothing."""
    records, is_csv = read_records(path, MAX_BYTES, keywords)
    for _, record in records:
        yield {k: from_text(v) for k, v in record.items() if v.strip()} if is_csv else record


def note_names(names: Iterable[str], keywords: Collection[str]) -> list[str]:
    """Return the names that are no keywords, and refuse one that looks like a mistyped keyword."""
    notes = [name for name in dict.fromkeys(names) if canonical(str(name)) not in keywords]
    for name in notes:
        near = get_close_matches(spelt := canonical(str(name))[:200], keywords, n=1, cutoff=_TYPO)
        if near and not spelt.startswith("note"):
            raise SituationError(
                f"{short_repr(name)} is no keyword of this game. Did you mean {near[0]!r}? "
                f"If it is a note of your own, rename it {short_repr(f'note_{name}')}."
            )
    return notes
