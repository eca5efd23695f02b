"""Plays an auction on the Python states."""

import random
from collections.abc import Callable, Iterator, Sequence

from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.state import Playing
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, State

# A player is given the whole state, and must read only what its seat can see.
Player = Callable[[Playing, random.Random], Action]


def play_game(
    game: Auction, players: Sequence[Player], deal: random.Random, dice: random.Random
) -> Iterator[tuple[Playing, Action, Playing]]:
    """Yield each move after the deal, between the states before and after it."""
    state: State = game.new_initial_state()
    while (seat := state.current_player()) != TERMINAL:
        if seat == CHANCE:
            [action] = deal.choices(*zip(*state.chance_outcomes(), strict=True))
        else:
            assert isinstance(state, Playing)
            action = players[seat](state, dice)
        before, state = state, state.child(action)
        if isinstance(before, Playing) and isinstance(state, Playing):
            yield before, action, state
