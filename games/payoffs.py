"""The two ways in which the games turn scores into payoffs. Both add up to 0."""

from collections.abc import Sequence
from typing import Any


def win_payoffs(scores: Sequence[Any]) -> tuple[float, ...]:
    """The leaders share one point, scaled so that a lone winner gets 1."""
    seats, best = len(scores), max(scores)
    share = 1 / scores.count(best)
    return tuple((seats * share * (score == best) - 1) / (seats - 1) for score in scores)


def margin_payoffs(scores: Sequence[int]) -> tuple[float, ...]:
    """Each score, less the mean of the others."""
    seats, total = len(scores), sum(scores)
    return tuple((seats * score - total) / (seats - 1) for score in scores)


def win_share(payoff: float, seats: int) -> float:
    """Turn an expected `win_payoffs` back into the expected share of the point."""
    return min(max((payoff * (seats - 1) + 1) / seats, 0.0), 1.0)
