"""What a game of dream poker is worth, from the deal."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from bluffsolve.analysis.families.dream_poker.policy import DEFAULT_SECONDS
from bluffsolve.analysis.request import ESTIMATE, INDUCTION, Request
from bluffsolve.analysis.text import paragraph, percent
from bluffsolve.games.dream_poker.cards import cards_in, set_of
from bluffsolve.games.dream_poker.match import match_odds
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.errors import SolverError, TooLargeError
from bluffsolve.games.payoffs import win_share
from bluffsolve.solver.dream_poker.evaluation import (
    Evaluation,
    Evaluator,
    bias_kept,
    check_reach,
    min_error,
)
from bluffsolve.solver.dream_poker.work import count_deals, induction_seconds
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

MAX_DEALS = 500_000  # that are each solved
EXACT_SECONDS = 60.0  # the default limit, where an induction may end within it
_DEAL_SECONDS = 3e-5


def choose_method(rules: Rules, request: Request) -> str:
    """Return the method that will be tried first, or refuse a request that is out of reach."""
    deals, limit = count_deals(rules), request.seconds(EXACT_SECONDS)
    if request.method == INDUCTION and deals > MAX_DEALS:
        raise TooLargeError(
            f"An induction would have to solve {deals:.2g} deals, and the limit is {MAX_DEALS:,}. "
            "Give the parameter hands, or use the method 'auto'."
        )
    first = next(_deals(rules))
    each = induction_seconds(rules, [first]) + _DEAL_SECONDS
    needed = deals * each if deals <= MAX_DEALS else math.inf
    if request.max_seconds is None and (request.tol is not None or request.method == INDUCTION):
        tol = 0.0 if request.method == INDUCTION else request.tol or 0.0
        floor = min_error(rules, [first]) * (1 if rules.hands else bias_kept(rules)) + 0.001
        check_reach(math.inf if request.method == ESTIMATE else needed, tol, floor)
        limit = EXACT_SECONDS if tol >= floor else limit
    if request.method != "auto":
        return request.method
    return INDUCTION if needed < limit else ESTIMATE


def evaluate_game(rules: Rules, request: Request, budget: Budget) -> Evaluation:
    method = choose_method(rules, request)
    budget.tol = request.tol or 0.0
    budget.max_seconds = request.seconds(EXACT_SECONDS if method == INDUCTION else DEFAULT_SECONDS)
    with budget.interruptible(), working(budget, method) as workers:
        evaluator = Evaluator(rules, workers, request.seed)
        if request.method == INDUCTION:
            budget.max_seconds = request.max_seconds or math.inf
        if method == INDUCTION:
            share = 1.0 if request.method == INDUCTION else 0.8
            if exact := evaluator.exact([*_deals(rules)], budget.part(0, share, budget.watcher)):
                return Evaluation(exact.worths.mean(0, keepdims=True))
        if request.method == INDUCTION:
            raise SolverError(
                "The induction was stopped before it had an answer. Allow a larger max_seconds, "
                "or use the method 'auto', which then gives an estimate."
            )
        if not rules.hands:
            return evaluator.over_deals(budget)
        open_ended = request.method == "auto" and budget.max_seconds == math.inf
        return (evaluator.best if open_ended else evaluator.estimate)([*_deals(rules)], budget)


def _deals(rules: Rules, hands: tuple[int, ...] = ()) -> Iterator[Position]:
    if rules.hands or len(hands) == rules.players:
        yield rules.start(hands or [set_of(hand) for hand in rules.hands or ()])
        return
    for hand in combinations(cards_in(rules.deck & ~sum(hands)), rules.hand_size):
        yield from _deals(rules, (*hands, set_of(hand)))


@dataclass(frozen=True)
class PokerSummary:
    """A solution's value as chances of winning."""

    rules: Rules
    value: tuple[float, ...]

    def to_dict(self) -> dict[str, Any]:
        shares = [win_share(value, self.rules.players) for value in self.value]
        known = self.rules.players == 2 and self.rules.hands
        return {
            "win_chance": shares,
            "match_odds": [match_odds(share, 0, 0) for share in shares] if known else None,
        }

    def __str__(self) -> str:
        shares, match = self.to_dict().values()
        words = f"Chance of winning by seat, with ties shared: {', '.join(map(percent, shares))}."
        if team := self.rules.coalition:
            words += f" The coalition wins {percent(sum(shares[seat] for seat in team))}."
        if match:
            words += f" Seat 0 wins {percent(match[0])} of best-of-five matches that start so."
        return paragraph(words)
