"""Small games written out as nested tuples, and a plain walk of any game."""

from dataclasses import dataclass

import bluffsolve as bs

HANDS = "As Ks Qs Th Td/2c 2d 7h 8h Kd"


def chance(*branches):
    return bs.CHANCE, None, dict(enumerate(branches))


def move(seat, key, **branches):
    return seat, key, branches


def pay(*payoffs):
    return bs.TERMINAL, None, payoffs


@dataclass(frozen=True)
class Node:
    node: tuple

    def current_player(self):
        return self.node[0]

    def legal_actions(self):
        return list(self.node[2])

    def chance_outcomes(self):
        return [(outcome, branch[0]) for outcome, branch in self.node[2].items()]

    def child(self, action):
        branch = self.node[2][action]
        return Node(branch[1] if self.node[0] == bs.CHANCE else branch)

    def returns(self):
        return self.node[2]

    def information_state_string(self, player):
        return self.node[1] if player == self.node[0] else ""


class Toy(bs.Game):
    name = "toy"
    payoff_range = (-10, 10)

    def __init__(self, root, players=2):
        self.root, self.players = root, players

    def new_initial_state(self):
        return Node(self.root)


def matrix(rows, total=0):
    """A matrix game, in which seat 1 is paid `total` less what seat 0 is."""

    def reply(row):
        return move(1, "", **{f"c{i}": pay(cell, total - cell) for i, cell in enumerate(row)})

    return Toy(move(0, "", **{f"r{i}": reply(row) for i, row in enumerate(rows)}))


def histories(state, reach=1.0):
    """Yield every state below one, with the probability that chance gives it."""
    yield state, reach
    if state.current_player() == bs.CHANCE:
        for outcome, probability in state.chance_outcomes():
            yield from histories(state.child(outcome), reach * probability)
    elif state.current_player() != bs.TERMINAL:
        for action in state.legal_actions():
            yield from histories(state.child(action), reach)


def bidding_war(**params):
    return bs.load_game("bidding_war", **params)


def poker(**params):
    return bs.load_game("dream_poker", **params)


def evenly(seat, history, actions):
    return dict.fromkeys(actions, 1 / len(actions))
