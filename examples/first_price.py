"""A sealed first-price auction, solved on its public tree: `python examples/first_price.py`.

Each of two bidders values the lot at a whole number from 0 to 100, and bids at most that. The
higher bid buys the lot, and a coin settles a tie. In theory each bids half its value.
"""

from typing import NamedTuple

import numpy as np

import bluffsolve as bs


class Sale(NamedTuple):
    """A history: both values, and then both bids."""

    top: int
    moves: tuple = ()

    def current_player(self):
        return (bs.CHANCE, bs.CHANCE, 0, 1, bs.TERMINAL)[len(self.moves)]

    def chance_outcomes(self):
        return [(value, 1 / (self.top + 1)) for value in range(self.top + 1)]

    def legal_actions(self):
        return range(self.moves[self.current_player()] + 1)

    def child(self, action):
        return Sale(self.top, (*self.moves, action))

    def returns(self):
        return profits(*self.moves)

    def information_state_string(self, player):
        return " ".join(map(str, self.moves[player::2]))


def profits(first_value, second_value, first_bid, second_bid):
    first_wins = (1 + np.sign(first_bid - second_bid)) / 2
    return first_wins * (first_value - first_bid), (1 - first_wins) * (second_value - second_bid)


class FirstPrice(bs.Game):
    """Values run from 0 to `top`."""

    name, players = "first_price", 2

    def __init__(self, top=100):
        self.top = top

    @property
    def payoff_range(self):
        return 0, self.top

    @property
    def params(self):
        return {"top": self.top}

    def new_initial_state(self):
        return Sale(self.top)

    def public_key(self, state):
        """Nothing follows the second bid, so it may as well be public. That keeps arrays small."""
        return state.moves[3:]

    def private_key(self, state, seat):
        """Seat 0 holds its value and, once made, its bid. Seat 1 holds its value."""
        return state.moves[1] if seat else state.moves[0::2]

    def payoff_array(self, state, holdings):
        values, bids = np.transpose(holdings[0])[..., None]
        return np.broadcast_arrays(*profits(values, np.array(holdings[1]), bids, state.moves[3]))


if __name__ == "__main__":
    solution = bs.solve(FirstPrice(), tol=0.005)
    print(solution)
    for value in range(20, 101, 20):
        bids = solution.recommend(seat=0, history=str(value)).actions
        print(f"With {value}, bid {sum(bid.action * bid.probability for bid in bids):.1f}.")
