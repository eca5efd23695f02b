"""How a two-player match stands before a battle, and where each outcome of the battle leads.

Both stacks shrink alike. With independent draws the rest of the match depends on nothing else.
"""

from collections.abc import Iterator
from typing import NamedTuple

from bluffsolve.games.bidding_war.rules import Rules

PLAIN, EXACT_GUESS, WAR = range(3)


class Standing(NamedTuple):
    """Where a two-player match stands before a battle."""

    left: int  # face-down cards in each stack
    won: int  # face-up cards of the seat that guesses first
    battles: int  # the most that are still to be fought

    @property
    def is_over(self) -> bool:
        return not self.battles


def is_match(rules: Rules) -> bool:
    return rules.players == 2 and rules.battles != 1 and not rules.continuous


def standing_at(rules: Rules, left: int, won: int, fought: int = 0) -> Standing:
    return Standing(left, won, min(left, (rules.battles or left + fought) - fought))


def opening(rules: Rules) -> Standing:
    return standing_at(rules, rules.stack or 0, 0)


def after(rules: Rules, now: Standing, outcome: int, first_wins: bool) -> Standing:
    """Return the next standing, in which the other seat guesses first."""
    piles = [now.won, 2 * ((rules.stack or 0) - now.left) - now.won]
    used = min((1, 2, 3)[outcome], now.left)
    pot = 2 * used
    for seat in range(2 if outcome == WAR else 0):  # a short stack fills up from the piles
        own = min(3 - used, piles[seat])
        borrowed = min(3 - used - own, piles[1 - seat])
        piles[seat], piles[1 - seat] = piles[seat] - own, piles[1 - seat] - borrowed
        pot += own + borrowed
    left = now.left - used
    return Standing(left, piles[1] + pot * (not first_wins), min(left, now.battles - 1))


def final_payoff(rules: Rules, end: Standing) -> float:
    """Return the payoff, without the stake, of the seat that would guess first."""
    held = end.left + end.won
    return rules.payoffs([held, 2 * (rules.stack or 0) - held])[0] / rules.stake


def standings(rules: Rules) -> Iterator[list[Standing]]:
    """Yield the standings with one card left, then those with two, and so on."""
    stack = rules.stack or 0
    for left in range(1, stack + 1):
        counts = range(-(-(stack - left) // 3), min(stack - left + 1, rules.battles or stack))
        found = (
            standing_at(rules, left, won, fought)
            for won in range(0, 2 * (stack - left) + 1, 2)
            for fought in counts
        )
        yield list(dict.fromkeys(found))
