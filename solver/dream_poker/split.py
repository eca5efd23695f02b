"""Spreads an exact induction over any executor: by next card, or with more seats by position."""

from collections.abc import Sequence
from concurrent.futures import Executor, wait
from functools import lru_cache

import numpy as np

from bluffsolve.games.dream_poker.cards import cards_in
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.n_player import NPlayerSolver
from bluffsolve.solver.dream_poker.two_player import CardByCard, two_player_worths
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget


def split(
    rules: Rules, positions: Sequence[Position], executor: Executor, budget: Budget
) -> Floats | None:
    """Return a `Worth` for each of some positions that share a deck, or None if time runs out."""
    if rules.players > 2:
        futures = [executor.submit(_n_player_worth, rules, position) for position in positions]
    else:
        cards = cards_in(positions[0].deck | 1)  # a position that is decided counts under card 0
        futures = [executor.submit(_card_share, rules, tuple(positions), card) for card in cards]
    try:
        while waiting := wait(futures, timeout=0.1).not_done:
            budget.watcher.progress("searching", 1 - len(waiting) / len(futures), None)
            if budget.spent:
                return None
    finally:
        for future in futures:
            future.cancel()
    found = np.array([future.result() for future in futures])
    if rules.players > 2:
        return found
    return two_player_worths(found[:, :-1].sum(0), float(found[:, -1].max()), positions)


def _n_player_worth(rules: Rules, position: Position) -> list[float]:
    return [*NPlayerSolver(rules, Budget()).worth(position)]


def _card_share(rules: Rules, positions: tuple[Position, ...], card: int) -> list[float]:
    return _kept(rules, positions).share(card)


@lru_cache(maxsize=1)
def _kept(rules: Rules, positions: tuple[Position, ...]) -> CardByCard:
    """A worker keeps its memo from one card to the next."""
    return CardByCard(rules, positions)
