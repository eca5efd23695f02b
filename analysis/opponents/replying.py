"""Solves the free decisions of a locked game that has no tree, as they are asked about."""

import time
from collections.abc import Mapping, Sequence

from bluffsolve.analysis import solving
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.families.auction.reply import reply
from bluffsolve.analysis.opponents import sampled
from bluffsolve.analysis.opponents.locking import OpenLock, locked
from bluffsolve.analysis.opponents.strategies import GivenPolicy, Strategy
from bluffsolve.analysis.opponents.subgames import Subgame, on_one_card
from bluffsolve.analysis.request import ESTIMATE, Request
from bluffsolve.analysis.search import Search
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.auction import situation as auction
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.dream_poker import situation as poker
from bluffsolve.games.errors import SituationError
from bluffsolve.games.protocol import Action
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget, Watcher

DEFAULT_SECONDS = 2.0
_LATER = "After this card, all seats are taken to play as the solution does."


class Replying(Search):
    def __init__(self, lock: OpenLock) -> None:
        self._lock = lock

    def search(self, situation: Mapping[str, object], request: Request, budget: Budget) -> Decision:
        lock, play = self._lock, self._lock.solution._play
        budget.max_seconds = request.max_seconds or DEFAULT_SECONDS
        if isinstance(play, TrainedPolicy):
            view = auction.read_situation(play.game.notation, situation, request.seed).view
            if not view.start.is_the_deal:
                raise SituationError("A lock reads whole histories. Give yours, from the deal.")
            self._check_free(view.seat, view.history, view.legal_actions())
            with budget.interruptible():
                return reply(play, lock.fixed, view, request.seed, budget)
        assert isinstance(lock.solution.game, DreamPoker)
        rules = lock.solution.game.rules
        found = poker.read_situation(rules, situation, request.seed)
        on = on_one_card(lock.solution, found.state, Request(max_seconds=budget.max_seconds))
        seat, history = rules.side_of[found.seat][0], found.state.history
        self._check_free(
            seat, history, on.tree.actions[on.tree.keys.index(history, on.infosets(seat).start)]
        )
        decision = self._solved(on)._play.decide({"history": history, "seat": seat})
        return decision._replace(
            error=decision.error + on.error,
            notes=[
                *found.notes,
                *decision.notes,
                *[_LATER] * (found.state.position.rounds_left > 1),
            ],
            basis="estimated values of the positions that follow"
            if on.quality == "estimated"
            else None,
        )

    def _check_free(self, seat: int, history: str, actions: Sequence[Action]) -> None:
        if seat in self._lock.seats and self._lock.choices.at(seat, history, actions) is not None:
            raise SituationError(f"This decision of seat {seat} is locked. Ask about a free one.")

    def _solved(self, on: Subgame) -> Solution:
        game = locked(on, self._lock.choices, self._lock.seats)
        return solving.solve(game, Request(tol=1e-6, max_seconds=1.0), Watcher())

    def on_card(self, on: Subgame) -> Floats:
        """Return a profile for one turned card: the locks, and the solved rest."""
        free, choices = self._solved(on).profile(), self._lock.choices

        def either(seat: int, history: str, actions: Sequence[Action]) -> object:
            return free[seat].get(history) or choices.rule(seat, history, actions)

        return on.with_strategies([either] * len(free))


def solve_lock(lock: OpenLock, request: Request) -> Solution:
    start, solution, play = time.perf_counter(), lock.solution, Replying(lock)
    if isinstance(solution.game, DreamPoker):
        value, error = sampled.by_cards(solution, play.on_card, request)
        basis = "deals in which the free decisions are solved on each turned card"
    else:
        seats = range(lock.players)
        strategies = [lock.choices.rule if seat in lock.seats else solution for seat in seats]
        value, error = sampled.payoffs(solution, strategies, request)
        basis = "deals in which the free decisions follow the trained strategy, not the advice"
    return Solution(
        game=lock,
        value=tuple(value),
        bounds=None,
        nash_conv=None,
        converged=False,
        method=ESTIMATE,
        seconds=time.perf_counter() - start,
        basis=basis,
        _margin=error,
        _play=play,
    )


def responder(solution: Solution, strategy: Strategy, seat: int) -> Strategy:
    """Return how the other seats answer a strategy, as a function that searches when asked."""
    if not (isinstance(solution.game, DreamPoker) or isinstance(solution._play, TrainedPolicy)):
        return solution
    play = Replying(OpenLock(solution, GivenPolicy(strategy), [seat]))

    def respond(other: int, history: str, actions: Sequence[Action]) -> dict[Action, float]:
        request = Request(max_seconds=sampled.MOVE_SECONDS)
        found = play.decide({"history": history, "seat": other}, request)
        return dict(zip(found.actions, found.probabilities.tolist(), strict=True))

    return respond
