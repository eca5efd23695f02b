"""Dream poker's positions, for the explorer and the reports."""

import random

from bluffsolve.analysis.line import Line
from bluffsolve.analysis.mapper import Advise, Deal, Holding, HoldingList, Mapper, Panel
from bluffsolve.analysis.playouts import infoset_of
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.dream_poker.cards import NAMES, cards_in, written
from bluffsolve.games.dream_poker.history import past_vetoes
from bluffsolve.games.dream_poker.situation import PokerSituation
from bluffsolve.games.dream_poker.state import Dealing, Turning, dealt
from bluffsolve.games.dream_poker.words import with_suits

_MAX_ROWS = 16
_NOTHING_HIDDEN = "No card is hidden, so the rows are the cards that might have been turned."


class PokerMapper(Mapper):
    """Nobody holds a hidden card, so the turned card takes the place of a holding."""

    game: DreamPoker

    def deal(self, state: Dealing | Turning) -> Deal:
        if isinstance(state, Turning):
            return Deal("Turned card", _options(state.position.deck))
        free, title = state.rules.deck & ~sum(state.hands), f"Seat {len(state.hands)}'s hand"
        return Deal(title, _options(free), cards=state.rules.hand_size)

    def holdings(self, situation: PokerSituation, line: Line | None) -> HoldingList:
        state = situation.state
        before, _, after = state.history.rpartition(f"turn:{NAMES[state.turned]}")
        rows = [
            Holding(name, f"{before}turn:{card}{after}", name, card == NAMES[state.turned])
            for card, name in _options(state.position.deck | 1 << state.turned)
        ]
        return HoldingList("Turned card", rows, _NOTHING_HIDDEN)

    def panels(self, advise: Advise, rng: random.Random) -> list[Panel]:
        state = dealt(self.game.rules, hands := self.game.rules.deal(rng))
        cards = _options(state.position.deck)
        rows = {
            name: advise(*infoset_of(past_vetoes(state.child(card))))
            for card, name in cards[:: -(-len(cards) // _MAX_ROWS)]
        }
        title = with_suits(f"Seat 0's first bid, holding {' against '.join(map(written, hands))}")
        return [Panel(title, "the turned card, if nobody vetoes it", "the card that you bid", rows)]

    def name(self, label: str) -> str:
        return with_suits(label)

    def round_start(self, line: Line) -> int:
        return 1 + max(at for at, state in enumerate(line.states) if isinstance(state, Turning))


def _options(cards: int) -> list[tuple[str, str]]:
    return [(NAMES[card], with_suits(NAMES[card])) for card in cards_in(cards)]
