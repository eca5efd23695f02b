"""Predicts the work of an induction. It chooses a method and a memo's size, never a result."""

from collections.abc import Sequence
from functools import cache
from math import comb, factorial, perm, prod

from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.ending import MAX_VETOES
from bluffsolve.solver.runtime.workers import THREADS

NOMINAL_THREADS = 2
# Seconds on one core for each position that is reached in the last round.
_TWO_PLAYER_PACE, _KERNEL_PACE, _PYTHON_PACE = 3e-7, 2e-6, 2e-5
# With more players, for hands that are new there: in all, and for each way in which they may bid.
_NEW_HANDS_PACE, _PROFILE_PACE = 1.5e-5, 2e-7


def positions_ahead(rules: Rules, position: Position, groups: int | None = None) -> float:
    """Count the different positions before the last round, with each card or group turned."""
    cards, total = position.deck.bit_count(), 0.0
    for played in range(max(position.rounds_left - 1, 1)):
        if groups:
            turned = comb(groups + played - 1, played) * prod(v + 1.0 for v in position.vetoes)
            total += turned * _holdings(rules.players, rules.hand_size, played, played)
            continue
        for gone in range(played, played + sum(position.vetoes) + 1):
            total += comb(cards, gone) * _holdings(rules.players, rules.hand_size, played, gone)
    return total


def seconds_ahead(rules: Rules, position: Position, groups: int | None = None) -> float:
    if position.rounds_left == 0:
        return 0.0
    branches = position.deck.bit_count() * rules.players * rules.hand_size
    if rules.players == 2:
        return positions_ahead(rules, position, groups) * branches * _TWO_PLAYER_PACE
    new_hands = _NEW_HANDS_PACE + _PROFILE_PACE * float(rules.hand_size**rules.players)
    pace = _KERNEL_PACE if sum(position.vetoes) <= MAX_VETOES else _PYTHON_PACE
    if position.rounds_left == 1:  # its cards are merged into a few classes
        return new_hands + comb(sum(position.vetoes) + 8, 8) * pace * 8
    hands = positions_ahead(rules, position._replace(vetoes=())) * new_hands
    return (hands + positions_ahead(rules, position) * pace) * branches


def induction_seconds(
    rules: Rules, positions: Sequence[Position], *, repeatable: bool = False
) -> float:
    """Predict the time on this machine, or if the choice must be repeatable, on two cores."""
    seconds = sum(seconds_ahead(rules, position) for position in positions)
    if rules.players > 2:
        return seconds
    # Positions that follow one card share about two thirds of their work.
    return seconds / 3 / (NOMINAL_THREADS if repeatable else THREADS)


def count_deals(rules: Rules) -> int:
    cards, size = rules.deck.bit_count(), rules.hand_size
    deals = prod(comb(cards - seat * size, size) for seat in range(rules.players))
    return 1 if rules.hands else deals


@cache
def _holdings(players: int, size: int, wins: int, gone: int) -> float:
    """Count the ways to swap at most `wins` of some cards into the hands."""
    ways = [1.0] + [0.0] * wins
    for _ in range(players):
        ways = [
            sum(ways[swaps - own] * comb(size, own) / factorial(own) for own in range(swaps + 1))
            for swaps in range(wins + 1)
        ]
    return sum(perm(gone, swaps) * count for swaps, count in enumerate(ways))
