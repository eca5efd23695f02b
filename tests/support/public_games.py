"""Small games with keys, for the public tree."""

from typing import NamedTuple

import bluffsolve as bs


class Hand(NamedTuple):
    """Kuhn's betting with a suited deck and a card for the board, which pairs."""

    seats: int
    cards: tuple = ()
    moves: str = ""

    def current_player(self):
        is_over = self.moves == "p" * self.seats or "b" in self.moves[: 1 - self.seats]
        if len(self.cards) < self.seats + is_over:
            return bs.CHANCE
        return bs.TERMINAL if is_over else len(self.moves) % self.seats

    def chance_outcomes(self):
        left = [r + s for r in "123" for s in "ch" if r + s not in self.cards]
        return [(card, 1 / len(left)) for card in left]

    def legal_actions(self):
        return ["p", "b"]

    def child(self, action):
        if len(action) == 2:
            return self._replace(cards=(*self.cards, action))
        return self._replace(moves=self.moves + action)

    def returns(self):
        seats = range(self.seats)
        stakes = [1 + ("b" in self.moves[seat :: self.seats]) for seat in seats]
        ranks = [card[0] for card in self.cards]
        powers = [(stakes[seat], ranks[seat] == ranks[-1], ranks[seat]) for seat in seats]
        share = sum(stakes) / powers.count(max(powers))
        return [share * (powers[seat] == max(powers)) - stakes[seat] for seat in seats]

    def information_state_string(self, player):
        return " ".join([*self.cards[player : player + 1], *self.moves])


class SuitedPoker(bs.Game):
    """The cards are dealt from one deck, so the holdings are not independent. Suits are merged."""

    name, payoff_range = "suited poker", (-2, 4)

    def __init__(self, players=2):
        self.players = players

    def new_initial_state(self):
        return Hand(self.players)

    def public_key(self, state):
        return state.moves, tuple(card[0] for card in state.cards[self.players :])

    def private_key(self, state, seat):
        return state.cards[seat][0]
