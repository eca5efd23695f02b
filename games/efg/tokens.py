"""The words, numbers and quoted labels of Gambit's files."""

import math
import re
from collections.abc import Callable
from typing import TypeVar

from bluffsolve.games.errors import FileError, short_repr
from bluffsolve.games.text_files import bad_row

T = TypeVar("T")
_TOKEN = re.compile(r'[\s,]*+("(?:[^"]++|(?<=\\)")*+"|[{}"]|[^\s,{}"]++|\Z)')
_NUMBER = re.compile(
    r"[+-]?([0-9]{1,400}/[0-9]{1,400}|([0-9]++\.?[0-9]*+|\.[0-9]++)([eE][+-]?[0-9]++)?)"
)
MAX_PAYOFF, MAX_PLAYERS = 1e100, 64


def read_number(word: str) -> float | None:
    """Read a whole number, a decimal or a rational, of at most `MAX_PAYOFF`."""
    if not _NUMBER.fullmatch(word):
        return None
    above, _, below = word.partition("/")
    try:
        value = int(above) / int(below) if below else float(word)
    except ArithmeticError:
        value = math.inf
    return value if abs(value) <= MAX_PAYOFF else None


def quoted(label: object) -> str:
    """Write a label. The format cannot end one with a backslash, so a space follows that."""
    words = str(label).replace('"', '\\"')
    return f'"{words} "' if words.endswith("\\") else f'"{words}"'


class Tokens:
    """A file's tokens. `ahead` is the next one, or empty at the end of the file."""

    def __init__(self, text: str, source: str) -> None:
        self._text, self._source, self._matches = text, source, _TOKEN.finditer(text)
        self.ahead, self.place = "", 0
        self.take()

    def take(self) -> str:
        taken, found = self.ahead, next(self._matches, None)
        self.ahead = found[1] if found else ""
        self.place = found.start(1) if found and self.ahead else len(self._text.rstrip())
        return taken

    def fault(self, problem: str, place: int | None = None) -> FileError:
        line = self._text.count("\n", 0, self.place if place is None else place) + 1
        return bad_row(self._source, line, problem)

    def unexpected(self, wanted: str) -> FileError:
        if self.ahead == '"':
            return self.fault(
                "A quotation is never closed. Close it, or copy the whole file again."
            )
        if not self.ahead:
            return self.fault(f"The file is cut short: {wanted} should follow. Copy it again.")
        return self.fault(f"Expected {wanted}, and found {short_repr(self.ahead)}. Correct it.")

    @property
    def at_label(self) -> bool:
        return len(self.ahead) > 1 and self.ahead[0] == '"'

    def word(self, wanted: str, *words: str) -> str:
        if self.ahead.lower() not in words:
            raise self.unexpected(wanted)
        return self.take().lower()

    def label(self, wanted: str = "a label in quotes") -> str:
        if not self.at_label:
            raise self.unexpected(wanted)
        return self.take()[1:-1].replace('\\"', '"')

    def integer(self, wanted: str) -> int:
        if not (self.ahead.isascii() and self.ahead.isdigit() and len(self.ahead) < 19):
            raise self.unexpected(wanted)
        return int(self.take())

    def number(self) -> float:
        if (value := read_number(self.ahead)) is None:
            raise self.unexpected(f"a number such as 2, 0.5 or 1/3, of at most {MAX_PAYOFF:g}")
        self.take()
        return value

    def listed(self, item: Callable[[], T]) -> tuple[T, ...]:
        self.word("{", "{")
        items = []
        while self.ahead != "}":
            items.append(item())
        self.take()
        return tuple(items)

    def optional_label(self) -> str:
        return self.label() if self.at_label else ""

    def heading(self, kind: str, version: str) -> tuple[str, tuple[str, ...]]:
        """Read the opening of a file: its title and its players' names."""
        self.word(f"{kind}, with which a Gambit .{kind.lower()} file begins", kind.lower())
        self.word(f"the version {version}", version)
        self.word("R", "r", "d")
        title, names = self.label("the title in quotes"), self.listed(self.label)
        if not 1 <= len(names) <= MAX_PLAYERS:
            raise self.fault(f"There are {len(names)} players. Name from 1 to {MAX_PLAYERS}.", 0)
        return title, names

    def outcome(self, players: int) -> tuple[float, ...]:
        """Read payoffs up to the closing brace."""
        place, paid = self.place, []
        while self.ahead != "}":
            paid.append(self.number())
        if len(paid) != players:
            problem = f"There are {len(paid)} payoffs for {players} players."
            raise self.fault(f"{problem} Give one each, with a point for decimals.", place)
        self.take()
        return tuple(paid)
