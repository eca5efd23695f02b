"""Felix's table: the row, the rewards and the bank."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

from bluffsolve.games.auction.table import PASS, Due, Sale, Table
from bluffsolve.games.felix.rules import Rules
from bluffsolve.games.protocol import Action
from bluffsolve.games.tuples import add, put, without


@dataclass(frozen=True, kw_only=True)
class FelixTable(Table):
    """All that every player of Felix can see."""

    rules: Rules
    start: int
    cats: tuple[int, ...]  # each seat's points from the rows that it won
    bank: int  # with the rewards that are laid out
    rewards: tuple[int, ...]  # those that are laid out, and still to be taken
    row: tuple[int, ...] = ()  # the cards that are face-up
    face_up: int = 0  # how many are to be

    @property
    def showing(self) -> int | None:
        if len(self.row) == self.face_up:
            return None
        rules = self.rules
        place = len(self.row) - (rules.sources - rules.players)
        source = rules.players if place < 0 else (self.start + place) % rules.players
        return self.round * rules.sources + source

    def outlook(self) -> Hashable:
        rules = self.rules
        if self.due is Due.NOTHING:
            scores = self.scores(())
            leads = tuple([total - scores[0][0] for total, _ in scores])
            return leads, tuple([sorted(self.cats).index(cats) for cats in self.cats])
        draws_again = self.round + 1 < rules.length or not self.row
        drawn = sum(self.seen[rules.players :], ()) if draws_again else ()  # from the extra hand
        bidding = self.turn, self.offered, max(self.piles), self.active, self.rewards
        cards = tuple(sorted(self.row)), self.face_up, tuple(sorted(drawn))
        return self.round, self.start, self.money, self.cats, self.bank, bidding, cards

    def face_down(self) -> tuple[int, ...]:
        seats = (s for s in range(self.rules.players) if self.place_of(s) >= len(self.row))
        return tuple(self.round * self.rules.sources + seat for seat in seats)

    def legal_moves(self) -> list[Action]:
        if len(self.active) > 1:
            return super().legal_moves()
        return [PASS, 1] if self.money[self.turn] else [PASS]

    def after_offers(self, backs: Sequence[str]) -> Self:
        return self.changed(offered=True, face_up=1)

    def after_show(self, kind: int) -> Self:
        assert self.showing is not None
        source = self.showing % self.rules.sources
        seen = put(self.seen, source, (*self.seen[source], kind))
        return self.changed(row=(*self.row, kind), seen=seen)._sold_if_due()

    def after_move(self, move: Action) -> Self:
        return super().after_move(move)._sold_if_due()

    def after_pass(self) -> Self:
        if len(self.active) == 1:
            rewards = self.rules.rewards_from(self.bank) if self.rules.refill == "always" else ()
            return self.next_round(self.start, None, row=(), face_up=0, rewards=rewards)
        reward = self.rewards[0] if self.rewards else 0
        return self.changed(
            money=add(self.money, self.turn, reward),
            bank=self.bank - reward,
            rewards=self.rewards[1:],
            piles=put(self.piles, self.turn, 0),
            active=without(self.active, self.turn),
            turn=self.next_seat(),
            face_up=self.face_up + 1 if len(self.active) > 2 else self.rules.sources,
        )

    def _sold_if_due(self) -> Self:
        buyer, price = self.turn, self.piles[self.turn]
        if len(self.active) > 1 or self.showing is not None or not price:
            return self
        return self.next_round(
            buyer,
            Sale(buyer, price),
            start=buyer,
            money=add(self.money, buyer, -price),
            bank=self.bank + price,
            rewards=self.rules.rewards_from(self.bank + price),
            cats=add(self.cats, buyer, self.rules.lot_worth(self.row)),
            row=(),
            face_up=0,
        )

    def scores(self, cards: Sequence[int]) -> list[tuple[int, ...]]:
        return [(cats + mice, cats) for cats, mice in zip(self.cats, self.money, strict=True)]

    def place_of(self, source: int) -> int:
        """Return where in the row a source's card lies. The extra hand's comes first."""
        rules = self.rules
        if source == rules.players:
            return 0
        return (source - self.start) % rules.players + rules.sources - rules.players

    def candidates(self, source: int) -> list[int]:
        place = self.place_of(source)
        return [self.row[place]] if place < len(self.row) else self.rules.unseen(self.seen[source])
