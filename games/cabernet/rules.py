"""Cabernet's parameters and bottles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bluffsolve.games.auction.rules import MAX_MONEY, MAX_POINTS, AuctionRules
from bluffsolve.games.parameters import bracketed, parameter
from bluffsolve.games.values import decoded, flag, integer, list_of, one_of

_BOTTLE = re.compile(r"([0-9]{1,9})[(\[@]([0-9]{1,9})-([0-9]{1,9})[)\]]?")


class Bottle(NamedTuple):
    """A bottle's hidden value, and the range that its back shows."""

    value: int
    low: int
    high: int


REAL_BOTTLES = (
    *(Bottle(value, 1, 3) for value in (1, 2, 3)),
    *(Bottle(value, 0, 6) for value in (0, 4, 6)),
    *(Bottle(value, 0, 10) for value in (0, 7, 10)),
)


def tidied(value: object) -> object:
    """Close up `7 (0 - 10)`, with any kind of dash, so that it is one word."""
    value = decoded(value)
    if not isinstance(value, str):
        return value
    dashed = re.sub(r"(?<=\d)\s?(?:[-\u2010-\u2015\u2212]|\.\.)\s?(?=\d)", "-", value)
    return re.sub(r"(?<=\d)\s(?=[(\[]\d+-)", "", dashed)


def read_bottle(value: object) -> Bottle:
    expected = (
        f"[value, low, high] or value(low-high), with 0 <= low <= value <= high <= {MAX_POINTS}"
    )
    value = tidied(value)
    if isinstance(value, Mapping):
        value = [value.get(field) for field in Bottle._fields]
    elif isinstance(value, str):
        value = match.groups() if (match := _BOTTLE.fullmatch(value)) else ()
    try:
        bottle = Bottle(*list_of(integer(0, MAX_POINTS))(value))
    except (TypeError, ValueError):
        raise ValueError(expected) from None
    if not bottle.low <= bottle.value <= bottle.high:
        raise ValueError(expected)
    return bottle


@dataclass(frozen=True, kw_only=True)
class Rules(AuctionRules):
    """One choice of Cabernet's parameters."""

    players: int = parameter(3, integer(2, 5), "the number of seats, 2 to 5")
    bottles: tuple[Bottle, ...] = parameter(
        REAL_BOTTLES,
        lambda value: list_of(read_bottle)(tidied(value)),
        "each hand, as a list of [value, low, high]",
        "1, 2, 3 (1-3); 0, 4, 6 (0-6); 0, 7, 10 (0-10)",
        to_text=lambda bottles: bracketed("{}@{}-{}".format(*one) for one in bottles),
    )
    chips: int = parameter(15, integer(0, MAX_MONEY), "chips each")
    opening: bool = parameter(True, flag, "whether bottles may be opened")
    claim: str = parameter(
        "highest", one_of("highest", "literal"), "'literal': later passers take the second highest"
    )
    unclaimed: str = parameter(
        "return", one_of("return", "bank"), "or 'bank': where a loser's unclaimed pile goes"
    )

    def __post_init__(self) -> None:
        by_back = sorted(self.bottles, key=lambda bottle: (bottle.high, bottle.low, bottle.value))
        object.__setattr__(self, "bottles", tuple(by_back))
        super().__post_init__()

    @property
    def hand(self) -> Sequence[Bottle]:
        return self.bottles

    @property
    def money(self) -> int:
        return self.chips

    def name(self, kind: int) -> str:
        return f"{self.kinds[kind].value}({self.back(kind)})"

    def back(self, kind: int) -> str:
        return f"{self.kinds[kind].low}-{self.kinds[kind].high}"

    def read_card(self, value: object) -> int:
        """Read a bottle. Its value alone will do, if no other bottle has it."""
        value = tidied(value)
        try:
            if isinstance(value, int) or str(value).isdigit():
                [kind] = [
                    k for k, bottle in enumerate(self.kinds) if str(bottle.value) == str(value)
                ]
                return kind
            return self.kinds.index(read_bottle(value))
        except ValueError:
            names = ", ".join(self.names)
            raise ValueError(f"one of {names}, or a value that only one of them has") from None

    def read_cards(self, value: object) -> tuple[int, ...]:
        return list_of(self.read_card)(tidied(value))

    def lot_worth(self, kinds: Sequence[int]) -> int:
        return sum([self.kinds[kind].value for kind in kinds])

    def offer_holds(self, kind: int) -> bool | None:
        """A back is rich if it allows more than a mean bottle. It suggests its own middle."""
        value, low, high = self.kinds[kind]
        rich = high > max(low, self.lot_worth(self.deck) / len(self.deck))
        return 2 * value >= low + high if rich else None
