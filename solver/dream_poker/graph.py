"""Dream poker's graph, written for many positions at once.

Who acts, and among how many moves, depends on the rounds and the vetoes and never on the cards.
So a batch of positions is one `Position`, whose hands and deck are arrays.
"""

from typing import Any

import numpy as np

from bluffsolve.games.dream_poker.cards import NAMES
from bluffsolve.games.dream_poker.game import DreamPoker
from bluffsolve.games.dream_poker.position import PASS
from bluffsolve.games.dream_poker.state import Dealing
from bluffsolve.games.protocol import CHANCE, TERMINAL
from bluffsolve.solver.extensive.graph import Graph
from bluffsolve.solver.extensive.unfolding import COUNT, FIRST, MENU, PLAYER, WORDS
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.distinct import map_distinct


class GameGraph(Graph):
    """The graph of dream poker. No rows are shared."""

    game: DreamPoker

    def fill(self) -> None:
        rows, states = zip(*self.deal(self.game.new_initial_state(), Dealing), strict=True)
        hands = np.array([state.position.hands for state in states]).T
        self._turn(np.array(rows), self.game.rules.start([*hands]))

    def _branch(self, rows: Ints, player: int, count: int, menus: Ints | int = 0) -> Ints:
        """Give some rows' states their moves. Return the rows of these, by state and move."""
        first = self.add_rows(len(rows) * count)
        children = np.arange(first, self.used).reshape(-1, count)
        self.rows[rows, PLAYER], self.rows[rows, MENU] = player, menus
        self.rows[rows, FIRST], self.rows[rows, COUNT] = children[:, 0], count
        return children

    def _say(self, rows: Ints, codes: Ints | int) -> None:
        for seat in range(self.game.players):
            self.rows[rows, WORDS + seat] = codes

    def _turn(self, rows: Ints, batch: Any) -> None:
        rules = self.game.rules
        if not batch.rounds_left:
            self.rows[rows, PLAYER] = TERMINAL
            self.payoffs[rows] = map_distinct(
                lambda *hands: rules.payoffs(hands), batch.hands, (float, rules.players)
            )
            return
        turned = _cards_in(batch.deck)
        count, turned = turned.shape[1], turned.ravel()
        rows = self._branch(rows, CHANCE, count).ravel()
        self.chances[rows] = 1 / count
        self._say(rows, np.array([self.word_code(f" turn:{name}") for name in NAMES])[turned])
        batch = _repeated(batch, count).without(turned)
        for asker in batch.askers():
            answers = (PASS, *rules.veto_kinds)
            menu = self.menu_code(answers)
            children = self._branch(rows, rules.side_of[asker][0], len(answers), menu).T
            for answered, answer in zip(children, answers, strict=True):
                self._say(answered, self.word_code(f" veto:{answer}"))
                if answer != PASS:
                    self._turn(answered, batch.after_veto(asker, answer))
            rows = children[0]
        self._bid(rows, batch, turned)

    def _bid(self, rows: Ints, batch: Any, turned: Ints) -> None:
        rules, ways = self.game.rules, 1
        for side in rules.sides:
            menus = map_distinct(self._bids_menu, [batch.hands[seat] for seat in side], int)
            count = rules.hand_size ** len(side)
            rows = self._branch(rows, side[0], count, menus.repeat(ways)).ravel()
            ways *= count
        # The place of each seat's bid in its hand, for each way to bid.
        places = np.indices([rules.hand_size] * rules.players).reshape(rules.players, -1)
        places = places[np.argsort([seat for side in rules.sides for seat in side])]
        held = (_cards_in(hand)[:, ::-1] for hand in batch.hands)
        bids = [cards[:, place].ravel() for cards, place in zip(held, places, strict=True)]
        winners, words = map_distinct(self._shown, bids, (int, 2)).T
        self._say(rows, words)
        batch, turned = _repeated(batch, ways), turned.repeat(ways)
        hands = [
            np.where(winners == seat, batch.after_win(seat, bid, turned).hands[seat], hand)
            for seat, (hand, bid) in enumerate(zip(batch.hands, bids, strict=True))
        ]
        self._turn(rows, batch.after_stalemate()._replace(hands=tuple(hands)))

    def _bids_menu(self, *hands: int) -> int:
        return self.menu_code(self.game.rules.bids_of(hands, range(len(hands))))

    def _shown(self, *bids: int) -> tuple[int, int]:
        """Return the seat that wins or -1, and the code of the word."""
        winner, word = self.game.rules.winner(bids), "/".join(NAMES[bid] for bid in bids)
        return -1 if winner is None else winner, self.word_code(f" bid:{word}")


def _repeated(batch: Any, times: int) -> Any:
    hands = tuple(hand.repeat(times) for hand in batch.hands)
    return batch._replace(hands=hands, deck=batch.deck.repeat(times))


def _cards_in(sets: Ints) -> Ints:
    """List the cards of sets of one size, lowest first, by set and place."""
    columns = []
    while sets[0]:
        columns.append(np.frexp(sets & -sets)[1] - 1)
        sets = sets & sets - 1
    return np.column_stack(columns).astype(np.int64)
