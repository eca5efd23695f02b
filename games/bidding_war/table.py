"""Where the cards of Bidding War lie, and the chance of drawing each.

A face-down card has no value until it is drawn, so the shuffle is never a chance move of its own.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, Self

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.tuples import put

Cards = tuple[int, ...]  # values, lowest first
STACK = -1


class Draw(NamedTuple):
    """A drawn card. It came from the drawer's own `STACK`, or from that seat's face-up pile."""

    value: int
    pile: int = STACK


class Table(NamedTuple):
    """All cards that are not in play in the present battle."""

    unseen: Cards  # never drawn: in a stack, or left out of the deal
    dealt: tuple[int, ...]  # a seat: face-down cards left from the deal
    under: tuple[tuple[Cards, ...], ...]  # a seat: shuffled packets under those, top one first
    face_up: tuple[Cards, ...]  # a seat

    @classmethod
    def deal(cls, rules: Rules) -> Self:
        nothing = ((),) * rules.players
        return cls(rules.deck, (rules.stack or 0,) * rules.players, nothing, nothing)

    def face_down(self, seat: int) -> int:
        return self.dealt[seat] + sum(map(len, self.under[seat]))

    def draws(self, rules: Rules, seat: int) -> Iterator[tuple[Draw, float]]:
        """Yield each card that a seat could draw next, with its probability."""
        if self.dealt[seat]:
            sources = {STACK: self.unseen}
        elif self.under[seat]:
            sources = {STACK: self.under[seat][0]}
        elif self.face_up[seat]:
            sources = {seat: self.face_up[seat]}
        else:
            sources = {pile: cards for pile, cards in enumerate(self.face_up) if cards}
        pooled = sum(map(len, sources.values()))
        for pile, cards in sources.items():
            values = cards if rules.draws == "deck" else rules.deck
            for value, count in Counter(values).items():
                yield Draw(value, pile), len(cards) / pooled * count / len(values)

    def without(self, rules: Rules, seat: int, draw: Draw) -> Self:
        """Return the table after a seat draws a card."""

        def shrunk(cards: Cards) -> Cards:
            place = cards.index(draw.value) if rules.draws == "deck" else 0
            return cards[:place] + cards[place + 1 :]

        if draw.pile != STACK:
            return self._replace(
                face_up=put(self.face_up, draw.pile, shrunk(self.face_up[draw.pile]))
            )
        if self.dealt[seat]:
            unseen = shrunk(self.unseen) if rules.draws == "deck" else self.unseen
            return self._replace(unseen=unseen, dealt=put(self.dealt, seat, self.dealt[seat] - 1))
        top, *rest = self.under[seat]
        packets = (shrunk(top), *rest) if len(top) > 1 else tuple(rest)
        return self._replace(under=put(self.under, seat, packets))

    def with_won(self, rules: Rules, seat: int, cards: Cards) -> Self:
        """Return the table after a seat puts away the cards that it won."""
        if rules.continuous:
            packets = (*self.under[seat], tuple(sorted(cards)))
            return self._replace(under=put(self.under, seat, packets))
        pile = tuple(sorted(self.face_up[seat] + cards))
        return self._replace(face_up=put(self.face_up, seat, pile))
