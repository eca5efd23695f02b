"""A fifth family, which the source knows nothing of: a game, a policy and a method with no tree.

Players take one to three stones in turn, and whoever takes the last wins. The player to move loses
exactly when the pile is a multiple of four.
"""

from dataclasses import dataclass

import numpy as np

import bluffsolve as bs
from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.family import Family
from bluffsolve.analysis.io.checks import checked
from bluffsolve.analysis.method import Method, Plan
from bluffsolve.analysis.policy import Listing, Policy, played
from bluffsolve.games.encoding import WordEncoding
from bluffsolve.games.errors import SituationError
from bluffsolve.games.parameters import DeclaredGame, parameter
from bluffsolve.games.values import integer


@dataclass(frozen=True)
class Rules:
    stones: int = parameter(40, integer(1, 100), "the smallest of four equally likely piles")
    players = 2


@dataclass(frozen=True)
class State:
    smallest: int
    moves: tuple = ()  # the pile, and then what was taken from it

    @property
    def left(self):
        return self.moves[0] - sum(self.moves[1:])

    def current_player(self):
        if not self.moves:
            return bs.CHANCE
        return (len(self.moves) - 1) % 2 if self.left else bs.TERMINAL

    def chance_outcomes(self):
        return [(self.smallest + more, 0.25) for more in range(4)]

    def legal_actions(self):
        return [*range(1, min(self.left, 3) + 1)]

    def child(self, action):
        return State(self.smallest, (*self.moves, action))

    def returns(self):
        return (1.0, -1.0) if len(self.moves) % 2 == 0 else (-1.0, 1.0)

    def information_state_string(self, player):
        return " ".join(f"{'take' if at else 'pile'}:{n}" for at, n in enumerate(self.moves))


class Encoding(WordEncoding):
    actions, outcomes = 3, 4

    def number(self, state, action):
        return action - 1


class Nim(DeclaredGame):
    """Take the last stone."""

    name, rules_type, payoff_range = "nim", Rules, (-1.0, 1.0)

    def new_initial_state(self):
        return State(self.rules.stones)

    def encoding(self):
        return Encoding("pile take", range(self.rules.stones + 4), self.rules.stones + 4)


class NimPolicy(Policy):
    """Plays by the value of each pile to the player to move."""

    def __init__(self, game, values):
        self.game, self.values = game, values

    def at(self, left):
        actions = State(0, (left,)).legal_actions()
        values = -self.values[left - np.array(actions)]
        return actions, np.eye(len(actions))[values.argmax()], values

    def decide(self, situation, request, budget):
        state = State(0, tuple(int(word.partition(":")[2]) for word in situation.history.split()))
        if not (state.moves and 0 < state.left < len(self.values)):
            raise SituationError("Nobody is to move. Give a history such as 'pile:40 take:2'.")
        actions, probabilities, values = self.at(state.left)
        return Decision(
            seat=state.current_player(),
            history=situation.history,
            actions=actions,
            labels=[*map(str, actions)],
            probabilities=probabilities,
            values=values,
            likelihoods=[None] * len(actions),
            beliefs={},
            accuracy=Accuracy(nash_conv=0.0),
        )

    def dump(self):
        return {"kind": "nim"}, {"values": self.values}

    def table(self):
        piles = range(1, len(self.values))

        def entries(seat):
            return ((f"left:{left}", played(*self.at(left)[:2])) for left in piles)

        return Listing("stones left", 2 * len(piles), entries)


class Induction(Method):
    names, kind = ("piles",), "nim"

    def plan(self, task):
        if task.calls_for(self.names, NimPolicy, by_default=True):
            return Plan(task=task, method=self, name="piles", how="from the last stone", bytes=0)
        return None

    def solve(self, plan, budget):
        values = [-1.0]
        for _ in range(plan.task.game.rules.stones + 3):
            values.append(-min(values[-3:]))
        return self.solution(plan.task.game, np.array(values))

    def load(self, game, saved, budget):
        return self.solution(game, checked(saved.arrays["values"], (game.rules.stones + 4,), True))

    def solution(self, game, values):
        value = float(values[-4:].mean())
        return bs.Solution(
            game=game,
            policy=NimPolicy(game, values),
            value=(value, -value),
            accuracy=Accuracy(nash_conv=0.0, bounds=(value, value)),
            method="piles",
        )


class NimFamily(Family):
    methods = (Induction(),)
