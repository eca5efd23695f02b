"""Liar's dice, solved on its public tree: `python examples/liars_dice.py 2 1`.

Each seat rolls its dice in secret. In turn they claim that there are at least so many dice of a
face, each claim above the last, until one says "liar". The highest face is wild.
"""

import sys
from typing import NamedTuple

import numpy as np

import bluffsolve as bs


class Round(NamedTuple):
    """A history: the dice so far, seat 0's first, and the moves."""

    game: "LiarsDice"
    rolls: tuple = ()
    moves: tuple = ()

    def current_player(self):
        if len(self.rolls) < sum(self.game.dice):
            return bs.CHANCE
        return bs.TERMINAL if self.moves[-1:] == ("liar",) else len(self.moves) % 2

    def chance_outcomes(self):
        return [(face, 1 / self.game.faces) for face in range(1, self.game.faces + 1)]

    def legal_actions(self):
        claims = self.game.claims
        return [*claims[claims.index(self.moves[-1]) + 1 :], "liar"] if self.moves else claims

    def child(self, action):
        if isinstance(action, int):
            return Round(self.game, (*self.rolls, action), self.moves)
        return Round(self.game, self.rolls, (*self.moves, action))

    def hand(self, seat):
        first = self.game.dice[0]
        return tuple(sorted(self.rolls[first:] if seat else self.rolls[:first]))

    def returns(self):
        holds = self.game.holds(self.moves[-2], self.rolls)
        won = 1 if holds == (len(self.moves) % 2 == 0) else -1
        return won, -won

    def information_state_string(self, player):
        return " ".join(["".join(map(str, self.hand(player))), *self.moves])


class LiarsDice(bs.Game):
    """`dice` has each seat's number of dice. The claim "2x5" says that there are two fives."""

    name, players, payoff_range = "liars_dice", 2, (-1, 1)

    def __init__(self, dice=(2, 1), faces=6):
        self.dice, self.faces = tuple(dice), faces
        counts = range(1, sum(dice) + 1)
        self.claims = [f"{count}x{face}" for count in counts for face in range(1, faces + 1)]

    @property
    def params(self):
        return {"dice": list(self.dice), "faces": self.faces}

    def new_initial_state(self):
        return Round(self)

    def matches(self, claim, rolls):
        return sum(roll in (int(claim.split("x")[1]), self.faces) for roll in rolls)

    def holds(self, claim, rolls):
        return self.matches(claim, rolls) >= int(claim.split("x")[0])

    def claim_holds(self, state, action):
        return None if action == "liar" else self.holds(action, state.rolls)

    def public_key(self, state):
        """Only the last claim matters to what follows, and whose it was."""
        last = 2 if state.current_player() == bs.TERMINAL else 1
        return state.moves[-last:], len(state.moves) % 2

    def private_key(self, state, seat):
        return state.hand(seat)

    def payoff_array(self, state, holdings):
        claim = state.moves[-2]
        first, second = ([self.matches(claim, hand) for hand in hands] for hands in holdings)
        holds = np.add.outer(first, second) >= int(claim.split("x")[0])
        won = np.where(holds == (len(state.moves) % 2 == 0), 1, -1)
        return won, -won


if __name__ == "__main__":
    print(bs.solve(LiarsDice([int(count) for count in sys.argv[1:]] or (2, 1))))
