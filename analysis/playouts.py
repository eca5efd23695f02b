"""Plays a game on its Python states."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game, State, span
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.statistics import margin_of

# A player is given the whole state, and must read only what its seat can see.
Player = Callable[[Any, random.Random], Action]
_ENOUGH_SAMPLES = 30


def draw(mix: Mapping[Action, float], rng: random.Random) -> Action:
    return rng.choices([*mix], [*mix.values()])[0]


def draw_chance(state: State, rng: random.Random) -> Action:
    return rng.choices(*zip(*state.chance_outcomes(), strict=True))[0]


def past_chance(state: Any, rng: random.Random) -> Any:
    """Make chance's moves until a seat is to act, or the game is over."""
    while state.current_player() == CHANCE:
        state = state.child(draw_chance(state, rng))
    return state


def infoset_of(state: State) -> tuple[int, str]:
    """Return the seat that acts, and its history."""
    return (seat := state.current_player()), state.information_state_string(seat)


def play_game(
    game: Game, players: Sequence[Player], deal: random.Random, rng: random.Random
) -> Iterator[tuple[Any, Action, Any]]:
    """Yield each move after the deal, between the states before and after it."""
    state, begun = game.new_initial_state(), False
    while (seat := state.current_player()) != TERMINAL:
        if seat == CHANCE:
            action = draw_chance(state, deal)
        else:
            action, begun = players[seat](state, rng), True
        before, state = state, state.child(action)
        if begun or state.current_player() == TERMINAL:
            yield before, action, state


def payoff_margin(game: Game, samples: Floats) -> float:
    """Return the widest 95% margin of some mean payoffs, which allows for outcomes not yet seen.

    With few samples, or none that differ, these may lie anywhere in the game's range.
    """
    seen = float(np.ptp(samples, axis=0).max())
    trusted = len(samples) >= _ENOUGH_SAMPLES and seen > 1e-9 * span(game)
    return margin_of(samples, seen if trusted else max(game.payoff_spreads))
