"""What a claim gives away, whatever its actions are called."""

import math
from dataclasses import dataclass

import pytest

import bluffsolve as bs


@dataclass(frozen=True)
class Bluff:
    """Seat 0 holds a winner or a loser, and may bet. Seat 1 then calls or folds."""

    names: tuple
    moves: tuple = ()

    def current_player(self):
        over = self.names[0] in self.moves or len(self.moves) == 3
        return bs.TERMINAL if over else (bs.CHANCE, 0, 1)[len(self.moves)]

    def chance_outcomes(self):
        return [("winner", 0.5), ("loser", 0.5)]

    def legal_actions(self):
        return self.names if len(self.moves) == 1 else ["fold", "call"]

    def child(self, action):
        return Bluff(self.names, (*self.moves, action))

    def returns(self):
        stake = 2 if "call" in self.moves else 1
        won = stake if "winner" in self.moves or "fold" in self.moves else -stake
        return won, -won

    def information_state_string(self, player):
        return " ".join(map(str, self.moves[player:]))


class BluffGame(bs.Game):
    name, players, payoff_range = "bluff", 2, (-2, 2)

    def __init__(self, names):
        self.names = names

    def new_initial_state(self):
        return Bluff(self.names)

    def claim_holds(self, state, action):
        return "winner" in state.moves if action == self.names[1] else None


@pytest.mark.parametrize("names", [("check", "bet"), (0, 1)])
def test_the_bits_of_a_bet(names):
    """A winner always bets and a loser one time in three, so two hands in three bet."""
    entropy = math.log2(3) - 2 / 3
    assert bs.bluffing(bs.solve(BluffGame(names)), 0).bits == pytest.approx(entropy - entropy / 2)


@pytest.mark.parametrize("name", ["felix", "cabernet"])
def test_a_card_that_is_offered_face_down_is_left_out(name, monkeypatch):
    solution = bs.solve(game := bs.load_game(name, preset="tiny"))
    bits, claim = bs.bluffing(solution, 1).bits, type(game).claim_holds

    def bids_only(self, state, action):
        return claim(self, state, action) if isinstance(action, int) else None

    monkeypatch.setattr(type(game), "claim_holds", bids_only)
    assert bs.bluffing(solution, 1).bits == pytest.approx(bits)
    assert bits > 0
