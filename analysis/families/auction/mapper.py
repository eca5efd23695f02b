"""The auctions' positions, for the explorer and the reports."""

import random
import re
from collections.abc import Callable, Sequence
from itertools import permutations

from bluffsolve.analysis.families.auction.panels import bid_panels, card_name, offer_panel
from bluffsolve.analysis.line import Line
from bluffsolve.analysis.mapper import Advise, Deal, Holding, HoldingList, Lock, Mapper, Panel
from bluffsolve.analysis.playouts import infoset_of
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.situation import AuctionSituation
from bluffsolve.games.auction.state import Playing, Removing
from bluffsolve.games.auction.table import Due
from bluffsolve.games.auction.view import View
from bluffsolve.games.protocol import Action
from bluffsolve.games.tuples import without

_PRIVATE = re.compile(r"\b(hand|offer):\S* ?")
_OPENING = re.compile(r"open:(\d+)\.(\d+)")
_EARLIER = "The cards that this seat offered in earlier rounds are the same in every row."


class AuctionMapper(Mapper):
    """A holding is the seat's card in the lot, with the card that was removed from its hand.

    Its group is the card in the lot while that is face-down, and else the removed card.
    """

    game: Auction
    panel_answers = 120

    def deal(self, state: Removing | Playing) -> Deal:
        cards = sorted((card for card, _ in state.chance_outcomes()), key=self._kind)
        options = [(card, card_name(card)) for card in cards]
        if isinstance(state, Playing):
            return Deal("The extra hand's card", options)
        sizes = [*map(len, state.hands)]
        seat = sizes.index(max(sizes))
        return Deal(f"Removed from seat {seat}'s hand", options, seat)

    def holdings(self, situation: AuctionSituation, line: Line | None) -> HoldingList:
        view, rules = situation.view, self.game.rules
        slot = view.table.round * rules.sources + view.seat
        offer = [view.offer] if view.offer is not None and slot in view.table.face_down() else []
        removed = rules.unseen(view.start.hand)[:1] if view.start.is_the_deal else []
        own, rows = (*offer, *removed), []
        for cards in sorted(set(permutations([*own, *view.hand], len(own)))):
            names = [card_name(rules.names[kind]) for kind in cards]
            if removed:
                names[-1] = f"without {names[-1]}"
            main = len(own) < 2 or cards[1] == own[1] or cards == own[::-1]
            history = self._history(view, cards[: len(offer)], removed, cards[len(offer) :])
            label = ", ".join(names) or "this hand"
            rows.append(Holding(label, history, names[0] if names else label, main))
        varies = view.table.round and any(rules.backs)
        return HoldingList("Card in the lot" if offer else "Hand", rows, _EARLIER if varies else "")

    def _history(
        self, view: View, offer: Sequence[int], back_in: Sequence[int], removed: Sequence[int]
    ) -> str:
        """Rewrite a history with another offer in this round, and another removed card."""
        rules, hand = self.game.rules, (*view.start.hand, *back_in)
        for kind in removed:
            hand = without(hand, kind)
        words = [f"hand:{rules.written(sorted(hand))}", *view.history.split()[1:]]
        for kind in offer:
            place = max(at for at, word in enumerate(words) if word.startswith("offer:"))
            words[place] = f"offer:{rules.names[kind]}"
        return " ".join(words)

    def panels(self, advise: Advise, rng: random.Random) -> list[Panel]:
        return [*bid_panels(self.game, advise, rng), offer_panel(self.game, advise)]

    def name(self, label: str) -> str:
        return card_name(_OPENING.sub(r"open seat \2's bottle of round \1", label))

    def round_start(self, line: Line) -> int:
        now = line.state.table.round
        return next(
            place
            for place, state in enumerate(line.states)
            if isinstance(state, Playing) and state.table.round == now
        )

    def covered_by(self, lock: Lock) -> Callable[[str], bool]:
        """Go by the words, since the grid does not list every hand and earlier offer."""
        rules, (_, history) = self.game.rules, infoset_of(lock.line.state)
        public, is_bid = _PRIVATE.sub("", history), lock.line.state.table.due is Due.MOVE

        def covers(other: str) -> bool:
            if _PRIVATE.sub("", other) != public:
                return False
            removed = rules.unseen(rules.read_cards(other.split()[0].removeprefix("hand:")))
            groups = [None, *(f"without {card_name(rules.names[kind])}" for kind in removed)]
            return lock.group in groups or (is_bid and lock.group == card_name(_last_offer(other)))

        return covers

    def _kind(self, card: Action) -> int:
        return self.game.rules.read_card(card)


def _last_offer(history: str) -> str:
    return history.rpartition("offer:")[2].split()[0]
