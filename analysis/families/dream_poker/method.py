"""What a game of dream poker is worth, from the deal."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.families.dream_poker.policy import DEFAULT_SECONDS, PokerPolicy
from bluffsolve.analysis.families.dream_poker.stage import accuracy_of
from bluffsolve.analysis.io.checks import require
from bluffsolve.analysis.method import Method, Plan, Task
from bluffsolve.analysis.policy import Saved
from bluffsolve.analysis.request import AUTO, ESTIMATE, INDUCTION, Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.dream_poker.cards import cards_in, set_of
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.errors import SolverError, TooLargeError
from bluffsolve.solver.dream_poker.evaluation import (
    MIN_SAMPLING_MARGIN,
    Evaluation,
    Evaluator,
    check_reach,
    min_error,
)
from bluffsolve.solver.dream_poker.n_player import MAX_BYTES
from bluffsolve.solver.dream_poker.two_player import MAX_MEMO_BYTES
from bluffsolve.solver.dream_poker.work import count_deals, induction_seconds
from bluffsolve.solver.extensive.best_response import EXACT
from bluffsolve.solver.runtime.bounds import ordered_bounds
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

MAX_DEALS = 500_000  # that are each solved
EXACT_SECONDS = 60.0  # the default limit, where an induction may end within it
_DEAL_SECONDS = 3e-5


class PokerMethod(Method):
    """Backward induction, or where that is out of reach, an estimate. An iteration is a sample."""

    names, kind = (INDUCTION, ESTIMATE), "poker"

    def plan(self, task: Task) -> Plan | None:
        assert isinstance(task.game, DreamPoker)
        if not task.calls_for(self.names, PokerPolicy, by_default=True):
            return None
        rules, how = task.game.rules, "from the last round back"
        if (name := _choose_method(rules, task.request)) == ESTIMATE:
            how = "from samples of the cards to come" if rules.hands else "over random deals"
        memory = MAX_MEMO_BYTES if rules.players == 2 else MAX_BYTES
        return Plan(task=task, method=self, name=name, how=how, bytes=memory)

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        game, start = plan.task.game, plan.task.start
        assert isinstance(game, DreamPoker)
        found = _evaluate_game(game.rules, plan.name, plan.task.request, budget)
        worth = (found.worths[0] + 0.0).tolist()
        accuracy = accuracy_of(game.rules, found, worth)
        if game.players == 2 and not found.basis:
            accuracy = replace(accuracy, bounds=ordered_bounds(-worth[3], worth[2], 1.0))
        if start and _rank(start.accuracy) < _rank(accuracy):
            return start
        return _solution(game, tuple(worth[: game.players]), accuracy)

    def load(self, game: DreamPoker, saved: Saved, budget: Budget) -> Solution:
        """The file holds only the result, so no more than its sense can be checked."""
        (lowest, highest), (low, high) = game.payoff_range, saved.accuracy.bounds or (0.0, 0.0)
        require(lowest - EXACT <= min(saved.value) <= max(saved.value) <= highest + EXACT)
        require(abs(sum(saved.value)) < 1e-6)
        if saved.accuracy.bounds:
            require(low - EXACT <= saved.value[0] <= high + EXACT)
            require(abs(high - low - saved.accuracy.error) < EXACT)
        return _solution(game, saved.value, saved.accuracy)


def _rank(accuracy: Accuracy) -> tuple[bool, float]:
    return accuracy.bias_is_unknown, accuracy.error


def _solution(game: DreamPoker, value: tuple[float, ...], accuracy: Accuracy) -> Solution:
    name = ESTIMATE if accuracy.basis else INDUCTION
    return Solution(
        game=game, policy=PokerPolicy(game), value=value, accuracy=accuracy, method=name
    )


def _choose_method(rules: Rules, request: Request) -> str:
    """Return the method that will be tried first, or refuse a request that is out of reach."""
    deals, limit = count_deals(rules), request.max_seconds or EXACT_SECONDS
    if request.method == INDUCTION and deals > MAX_DEALS:
        raise TooLargeError(
            f"An induction would have to solve {deals:.2g} deals, and the limit is {MAX_DEALS:,}. "
            "Give the parameter hands, or use the method 'auto'."
        )
    first = next(_deals(rules))
    each = (
        induction_seconds(rules, [first], repeatable=bool(request.max_iterations)) + _DEAL_SECONDS
    )
    needed = deals * each if deals <= MAX_DEALS else math.inf
    unlimited = request.time_to_reach_tol(EXACT_SECONDS) == math.inf and not request.max_iterations
    if unlimited or (request.method == INDUCTION and not request.max_seconds):
        tol = 0.0 if request.method == INDUCTION else request.tol or 0.0
        floor = min_error(rules, [first]) if rules.hands else MIN_SAMPLING_MARGIN
        check_reach(math.inf if request.method == ESTIMATE else needed, tol, floor)
        limit = EXACT_SECONDS if tol >= floor else math.inf
    if request.method != AUTO:
        return request.method
    return INDUCTION if needed < limit else ESTIMATE


def _evaluate_game(rules: Rules, method: str, request: Request, budget: Budget) -> Evaluation:
    budget.tol = request.tol or 0.0
    budget.max_seconds = request.time_to_reach_tol(
        EXACT_SECONDS if method == INDUCTION else DEFAULT_SECONDS
    )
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
        open_ended = request.method == AUTO and budget.max_seconds == math.inf
        return (evaluator.best if open_ended else evaluator.estimate)([*_deals(rules)], budget)


def _deals(rules: Rules, hands: tuple[int, ...] = ()) -> Iterator[Position]:
    if rules.hands or len(hands) == rules.players:
        yield rules.start(hands or [set_of(hand) for hand in rules.hands or ()])
        return
    for hand in combinations(cards_in(rules.deck & ~sum(hands)), rules.hand_size):
        yield from _deals(rules, (*hands, set_of(hand)))
