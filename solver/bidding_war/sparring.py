"""Trains a response for a match of Bidding War on single battles, taken from all through matches.

The luck of two dozen later battles would drown what one guess earns.
"""

import random
from functools import cached_property
from typing import Any

import numpy as np

from bluffsolve.games.bidding_war.state import Dealing
from bluffsolve.games.payoffs import margin_payoffs
from bluffsolve.games.protocol import CHANCE, TERMINAL, State
from bluffsolve.solver.learning.simulator import States
from bluffsolve.solver.learning.sparring import Sparring, StateSparring
from bluffsolve.solver.runtime.arrays import Floats, Ints

_STARTS = 2000


class MatchSparring(StateSparring):
    """Plays whole matches."""

    def for_training(self) -> Sparring:
        return _Battles(self.game, self.advice)


class _Battles(StateSparring):
    """A game is one battle, and pays what it adds to each seat's lead in cards."""

    @cached_property
    def _starts(self) -> list[State]:
        """The beginnings of battles, in matches that the advice plays."""
        rng, starts = random.Random(0), list[State]()
        while len(starts) < _STARTS:
            state = self.game.new_initial_state()
            while (seat := state.current_player()) != TERMINAL:
                if isinstance(state, Dealing) and not state.battle.cards:
                    starts.append(state)
                mix = dict(state.chance_outcomes()) if seat == CHANCE else self.advice([state])[0]
                state = state.child(rng.choices([*mix], [*mix.values()])[0])
        return starts

    def fields(self) -> list[Any]:
        return [*super().fields(), ("first", object)]  # the node at which the battle began

    def deal(self, games: int, rng: np.random.Generator) -> States:
        states = self.start_at([self._starts[at] for at in rng.integers(_STARTS, size=games)], rng)
        states["first"] = states["node"]
        return states

    def step(self, states: States, rows: Ints, options: Ints) -> States:
        after = super().step(states, rows, options)
        after["seat"][[now.number > first.number for first, now in _battles(after)]] = TERMINAL
        return after

    def payoffs(self, states: States) -> Floats:
        won = (np.subtract(now.scores, first.scores) for first, now in _battles(states))
        return np.array([margin_payoffs(cards.tolist()) for cards in won], np.float64)


def _battles(states: States) -> list[tuple[Any, Any]]:
    """Return each game's battle as it began, and as it is now."""
    pairs = zip(states["first"], states["node"], strict=True)
    return [(first.state.battle, node.state.battle) for first, node in pairs]
