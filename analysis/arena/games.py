"""Plays a game on its Python states."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game

# A player is given the whole state, and must read only what its seat can see.
Player = Callable[[Any, random.Random], Action]


def play_game(
    game: Game, players: Sequence[Player], deal: random.Random, dice: random.Random
) -> Iterator[tuple[Any, Action, Any]]:
    """Yield each move after the deal, between the states before and after it."""
    state, begun = game.new_initial_state(), False
    while (seat := state.current_player()) != TERMINAL:
        if seat == CHANCE:
            [action] = deal.choices(*zip(*state.chance_outcomes(), strict=True))
        else:
            action, begun = players[seat](state, dice), True
        before, state = state, state.child(action)
        if begun or state.current_player() == TERMINAL:
            yield before, action, state
