"""What a seat sees of an auction."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from bluffsolve.games.auction.state import Playing
from bluffsolve.games.auction.table import Due
from bluffsolve.games.display import GAME_OVER, Json, news, table_view

_SENTENCES = {
    "offer": "You put in {value}.",
    "backs": "The backs in the lot: {value}.",
    "show": "Turned up: {value}.",
    "bid": "{who} bid {value}.",
    "pass": "{who} passed.",
    "open": "{who} opened a bottle.",
}


class Display(ABC):
    """Draws an auction's table. A subclass draws what is its game's own."""

    def __init__(self, table: Any) -> None:
        self.table = table

    @abstractmethod
    def face(self, kind: int) -> Json:
        """Describe a card that is seen."""

    @abstractmethod
    def facts(self, seat: int) -> Json:
        """Say what a seat has, apart from its bid."""

    @abstractmethod
    def lot(self, seat: int, own: Json) -> list[Json]:
        """Describe the cards of the lot, given the one that the seat put in."""

    def stage(self) -> str:
        return f"Round {self.table.round + 1} of {self.table.rules.rounds}"

    def view(self, state: Playing, seat: int) -> Json:
        table, rules = state.table, state.table.rules
        offering, over = table.due is Due.OFFERS, table.due is Due.NOTHING
        facts = [self.facts(owner) for owner in range(rules.players)]
        for owner, pile in enumerate(table.piles):
            if pile:
                facts[owner]["bid"] = pile
            if owner not in table.active:
                facts[owner]["passed"] = ""
            if over:
                facts[owner]["total"] = table.scores(state.cards)[owner][0]
        held: list[list[Json]] = [[] for _ in facts]
        for kind in state.hands[seat]:
            held[seat].append(self.face(kind) | {"action": rules.names[kind] if offering else None})
        return table_view(
            GAME_OVER if over else self.stage(),
            "Put one of your cards into the lot." if offering else "Raise, or pass.",
            self.lot(seat, self.face(state.lot[seat]) | {"yours": True}) if table.offered else [],
            zip(facts, held, strict=True),
        )


def narrate(before: Playing, after: Playing, seat: int, names: Sequence[str]) -> Iterator[str]:
    for kind, value in news(before, after, seat):
        who = names[before.current_player()]
        yield _SENTENCES[kind].format(who=who, value=value.replace("_", " "))
    if after.table.round > before.table.round:
        sale = after.table.sale
        yield (
            f"{names[sale.buyer]} won the lot for {sale.price}." if sale else "Nobody took the lot."
        )
