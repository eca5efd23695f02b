"""Plain text for results: the same in a terminal, a notebook and a file."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from io import StringIO

WIDTH = 100
# Control codes, line separators, the codes that reorder text, and halves of a surrogate pair.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(line: str, keep: str = "") -> str:
    """Spell out, as Python would, each character that a terminal would obey, but those to keep."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], line)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = ()) -> str:
    """Lay out columns, flush right but for those in `left`. No cell is read as markup."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for column, header in enumerate(headers):
        grid.add_column(Text(escaped(header)), justify="left" if column in left else "right")
    for row in rows:
        grid.add_row(*(Text(escaped(cell)) for cell in row))
    page = StringIO()
    Console(file=page, width=2 * WIDTH, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def paragraph(words: str) -> str:
    return textwrap.fill(escaped(words, keep="\n\t"), WIDTH)


def plain(words: str) -> str:
    """Make one line of printable text, with single spaces, as a label must be."""
    return " ".join("".join(c if c.isprintable() else " " for c in words).split())


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def amount(value: float, span: float, digits: int = 3, *, signed: bool = True) -> str:
    """Write a payoff with digits that suit the range of the game's payoffs."""
    sign = "+" if signed else ""
    if 0.5 <= span < 1e6:
        return f"{round(value, digits) + 0.0:{sign}.{digits}f}"
    return f"{value if abs(value) > 1e-12 * span else 0.0:{sign}.{digits}e}"
