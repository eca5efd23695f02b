"""An auction as a public tree. A position is a table, and a holding is a seat's unseen cards."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.state import Cards, Playing
from bluffsolve.games.auction.table import Due, Table, word_of
from bluffsolve.games.protocol import CHANCE
from bluffsolve.games.tuples import put, without
from bluffsolve.solver.public_tree.positions import (
    Branch,
    H,
    Link,
    Position,
    PublicGame,
    Step,
    Trail,
    link_of,
)
from bluffsolve.solver.runtime.arrays import Floats


class Holding(NamedTuple):
    """A seat's cards. The hand is forgotten after the last offer, which merges many holdings."""

    hand: Cards
    offers: Cards  # those that are still face-down, in the order of their slots


Holdings = tuple[Holding, ...]
Range = Mapping[Holding, float]
Parts = dict[int, tuple[Link, Holdings]]  # by seat, or by the card that is shown
NOTHING = Holding((), ())
_OFFER = "offer:"


class AuctionPosition(Position):
    """`slots` lists the offers that are still face-down."""

    holdings: tuple[Holdings, ...]

    def __init__(self, table: Table, slots: Cards, holdings: tuple[Holdings, ...]) -> None:
        self.table, self.slots, self.holdings = table, slots, holdings

    @property
    def key(self) -> Hashable:  # type: ignore[override]
        table, slots, sources = self.table, self.slots, self.table.rules.sources
        due = table.showing if table.offered else self._offers_made()
        if table.offered and due in slots:
            due = -1 - slots.index(due)
        return table.outlook(), tuple([slot % sources for slot in slots]), due, self.holdings

    def _offers_made(self) -> int:
        """Count this round's offers that are face-down."""
        first = self.table.round * self.table.rules.sources
        return sum([slot >= first for slot in self.slots])

    def step(self) -> Step | None:
        table, due = self.table, self.table.due
        if due is Due.MOVE:
            moves, kept = table.legal_moves(), (None,) * len(self.holdings)
            branches = [
                Branch(AuctionPosition(after, self.slots, self.holdings), kept, (word_of(move),))
                for move in moves
                for after in [table.after_move(move)]
            ]
            return Step(table.turn, branches, [moves] * len(self.holdings[table.turn]), True)
        if due is Due.SHOW:
            return self._show()
        if due is Due.NOTHING:
            return None
        made = self._offers_made()
        return self._offer(made) if made < table.rules.players else self._backs()

    def _offer(self, seat: int) -> Step:
        rules, holdings = self.table.rules, self.holdings[seat]
        is_last = self.table.round + 1 == rules.length
        kinds = [[*dict.fromkeys(held.hand)] for held in holdings]
        link, after = link_of(
            (
                place * len(holdings) + number,
                Holding(() if is_last else without(hand, kind), (*offers, kind)),
                1.0,
            )
            for number, (hand, offers) in enumerate(holdings)
            for place, kind in enumerate(kinds[number])
        )
        slots = (*self.slots, self.table.round * rules.sources + seat)
        branch = self._branch(self.table, slots, {seat: (link, after)})
        return Step(seat, [branch], [[rules.names[kind] for kind in some] for some in kinds])

    def _backs(self) -> Step:
        rules, branches = self.table.rules, []
        by_back = [_split(held, lambda h: (rules.back(h.offers[-1]), h)) for held in self.holdings]
        for backs in product(*by_back):
            parts = {seat: by_back[seat][back] for seat, back in enumerate(backs)}
            word = f"backs:{','.join(backs)}" if any(backs) else ""
            branches.append(self._branch(self.table.after_offers(backs), self.slots, parts, word))
        return Step(CHANCE, branches)

    def _show(self) -> Step:
        table, rules, slot = self.table, self.table.rules, self.table.showing
        assert slot is not None
        seat, slots = slot % rules.sources, tuple(s for s in self.slots if s != slot)
        if seat < rules.players:
            place = sum([s < slot and s % rules.sources == seat for s in self.slots])
            parts = _shown(self.holdings[seat], place)
        else:  # the extra hand. Any seat's link may carry the chance of its card.
            seat, unseen, own = 0, rules.unseen(table.seen[-1]), self.holdings[0]
            parts = {
                kind: link_of(
                    (number, held, count / len(unseen)) for number, held in enumerate(own)
                )
                for kind, count in Counter(unseen).items()
            }
        branches = [
            self._branch(table.after_show(kind), slots, {seat: part}, f"show:{rules.names[kind]}")
            for kind, part in parts.items()
        ]
        return Step(CHANCE, branches)

    def _branch(self, table: Table, slots: Cards, parts: Parts, word: str = "") -> Branch:
        holdings, links = self.holdings, tuple[Link | None, ...]([None] * len(self.holdings))
        for seat, (link, held) in parts.items():
            holdings, links = put(holdings, seat, held), put(links, seat, link)
        return Branch(AuctionPosition(table, slots, holdings), links, (word,) if word else ())

    def payoffs(self) -> Floats:
        sizes = [*map(len, self.holdings)]
        paid = [self.state(held).returns() for held in product(*map(range, sizes))]
        return np.array(paid).T.reshape(len(sizes), *sizes)

    def states(self, held: tuple[int, ...]) -> list[tuple[Playing, float]]:
        return [(self.state(held), 1.0)]

    def state(self, held: tuple[int, ...]) -> Playing:
        """A card that was shown in an earlier round no longer counts, and stands as kind 0."""
        table, sources = self.table, self.table.rules.sources
        holdings = [own[number] for own, number in zip(self.holdings, held, strict=True)]
        first, offers = table.round * sources, [iter(holding.offers) for holding in holdings]
        cards = [0] * (first + (sources if table.offered else self._offers_made()))
        if table.offered:
            cards[first:] = [table.candidates(source)[0] for source in range(sources)]
        for slot in self.slots:
            cards[slot] = next(offers[slot % sources])
        return Playing(table, tuple(holding.hand for holding in holdings), tuple(cards), ())


def _split(
    holdings: Holdings, seen: Callable[[Holding], tuple[H, Holding]]
) -> dict[H, tuple[Link, Holdings]]:
    """Group holdings by what they show. `seen` also gives what each one becomes."""
    flows = defaultdict(list)
    for number, (sign, after) in enumerate(map(seen, holdings)):
        flows[sign].append((number, after, 1.0))
    return {sign: link_of(some) for sign, some in flows.items()}


@lru_cache(maxsize=4096)
def _shown(holdings: Holdings, place: int) -> Parts:
    def seen(held: Holding) -> tuple[int, Holding]:
        offers = held.offers
        return offers[place], Holding(held.hand, offers[:place] + offers[place + 1 :])

    return _split(holdings, seen)


class Dealing(AuctionPosition):
    """The position before the hands are dealt. `ranges` has each seat's holdings and chances."""

    key = None

    def __init__(self, table: Table, slots: Cards, ranges: Sequence[Range]) -> None:
        super().__init__(table, slots, ((NOTHING,),) * len(ranges))
        self._ranges = ranges

    def step(self) -> Step:
        parts = (link_of((0, *pair) for pair in chances.items()) for chances in self._ranges)
        return Step(CHANCE, [self._branch(self.table, self.slots, dict(enumerate(parts)))])


class PublicAuction(PublicGame):
    """Cabernet or Felix, from the deal."""

    game: Auction

    def __init__(self, game: Auction) -> None:
        super().__init__(game)
        self._kinds = {str(name): kind for kind, name in enumerate(game.rules.names)}

    def root(self) -> Position:
        rules, table = self.game.rules, self.game.notation.table_at(0, {})[0]
        hands = Counter(combinations(rules.deck, rules.dealt))
        dealt = {Holding(hand, ()): count / hands.total() for hand, count in hands.items()}
        return Dealing(table, (), [dealt] * rules.players)

    def trail(self, seat: int, history: str) -> Trail | None:
        dealt, *words = history.split() or [""]
        try:
            hand = [self._kinds[name] for name in dealt.removeprefix("hand:").split(",")]
            offers = [self._kinds[word[len(_OFFER) :]] for word in words if word.startswith(_OFFER)]
        except KeyError:
            return None
        left = tuple(sorted((Counter(hand) - Counter(offers)).elements()))
        sources, rounds = self.game.rules.sources, self.game.rules.length

        def holding(position: Position) -> Holding:
            assert isinstance(position, AuctionPosition)
            own = [slot // sources for slot in position.slots if slot % sources == seat]
            face_down = tuple(card for round_, card in enumerate(offers) if round_ in own)
            return Holding(left if len(offers) < rounds else (), face_down)

        return Trail(tuple(word for word in words if not word.startswith(_OFFER)), holding)
