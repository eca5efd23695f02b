"""The cells of a payoff table: numbers with either decimal mark, and pairs of them."""

import math
import re
from collections.abc import Callable, Collection

from bluffsolve.games.efg.tokens import read_number

_PAIR = re.compile(r"[(\[]? *([^\s,;()\[\]]+?) *[,;] *([^\s,;()\[\]]+?) *[)\]]?|(\S+?) ?/ ?(\S+)")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_SWAPPED = str.maketrans(",.", ".,")
_MAX_LENGTH = 1000
Ask = Callable[[str, str], Exception]  # makes an error of a cell, and of what is wrong with it


def with_point(cell: str) -> float | None:
    return read_number(cell.replace(",", "") if _GROUPED.fullmatch(cell) else cell)


def with_comma(cell: str) -> float | None:
    return with_point(cell.translate(_SWAPPED))


def pair(cell: str) -> tuple[float, float] | None:
    if len(cell) > _MAX_LENGTH or not (found := _PAIR.fullmatch(cell)):
        return None
    first, second = (read_number(part) for part in found.groups() if part)
    return None if first is None or second is None else (first, second)


def is_number(cell: str) -> bool:
    return with_point(cell) is not None or with_comma(cell) is not None


def is_payoff(cell: str) -> bool:
    return is_number(cell) or pair(cell) is not None


def are_pairs(cells: Collection[str], ask: Ask) -> bool:
    """Say whether every cell holds two payoffs. `4,4` and `4/4` could each be one number."""
    if not all(map(pair, cells)):
        return False
    if not all(map(is_number, cells)):
        return True
    if any(re.search(r",0[0-9]|^-0,", cell) for cell in cells):  # as no pair is written
        return False
    if all("/" in cell for cell in cells):
        parts = [[*map(int, cell.split("/"))] for cell in cells]
        if len({below for _, below in parts}) == 1 or all(
            math.gcd(above, below) == 1 < below for above, below in parts
        ):
            return False
    problem = "may be one number, or a payoff for each player. Give -p payoffs=1 or -p payoffs=2."
    raise ask(next(iter(cells)), problem)


def numbers(
    cells: Collection[str], decimal: str | None, separator: str, ask: Ask, notes: list[str]
) -> dict[str, float]:
    """Read each cell. One such as `1,000` follows the decimal mark that the others show."""
    readings = {cell: (with_point(cell), with_comma(cell)) for cell in cells}
    points = any(b is None and a is not None for a, b in readings.values())
    commas = any(a is None and b is not None for a, b in readings.values())
    found = {}
    for cell, (point, comma) in readings.items():
        if decimal:
            value = point if decimal == "point" else comma
        elif point is None or comma is None or point == comma:
            value = comma if point is None else point
        elif commas and not points and "," in cell:
            value = comma
        elif not commas and (points or ("." in cell and separator != ";")):
            value = point
        else:
            raise ask(
                cell,
                "has a mark that may be for decimals or thousands. "
                "Give -p decimal=point or -p decimal=comma.",
            )
        if value is None:
            raise ask(
                cell,
                "is not a payoff. Write every cell as 2, -0.5 or 1/3, or every cell as a pair such "
                "as (4, 0). If it is a label, give -p header=true or -p labels=true.",
            )
        if not decimal and separator in ", " and re.fullmatch("0[0-9]{2}(\\.[0-9]*)?", cell):
            raise ask(
                cell,
                "may be a payoff, or the end of a number that was split at its thousands mark. "
                "Give -p decimal=point for a payoff, or take the mark out.",
            )
        found[cell] = value
    if not decimal and any("," in cell for cell in cells):
        cell = next(cell for cell in cells if "," in cell)
        notes.append(f"{cell} is read as the one number {found[cell]:.12g}, and others likewise.")
    return found
