"""A locked game that has no tree. Its free decisions are solved as they are asked about."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.registry import FAMILIES
from bluffsolve.analysis.family import Family, Shortcut
from bluffsolve.analysis.method import Method, Plan, Task
from bluffsolve.analysis.opponents import sampled
from bluffsolve.analysis.opponents.locked_game import LockedGame, locked
from bluffsolve.analysis.opponents.strategies import GivenPolicy, Strategy
from bluffsolve.analysis.opponents.subgames import Subgame, round_subgame
from bluffsolve.analysis.policy import Policy, locked_already
from bluffsolve.analysis.request import ESTIMATE, Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.solving.solve import solve
from bluffsolve.games.errors import SolverError
from bluffsolve.games.protocol import Action, Situation, State
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget, Watcher

DEFAULT_SECONDS = 2.0
_ONE_ROUND = Request(tol=1e-6, max_iterations=20_000)


class OpenLock(LockedGame):
    """A game with too many decisions to list, so that the strategy is asked as they come up."""

    def __init__(self, solution: Solution, given: GivenPolicy, seats: Sequence[int]) -> None:
        def fixed(state: State) -> Floats | None:
            return given.in_state(state) if state.current_player() in seats else None

        super().__init__(solution.game, fixed, None)
        self.solution, self.given, self.seats = solution, given, seats


class LockPolicy(Policy):
    """Answers the locks within the present round, and follows the first solution after it."""

    game: OpenLock

    def __init__(self, game: OpenLock) -> None:
        self.game = game

    def subgame(self) -> None:
        """The game was locked this way because it has no tree."""

    def decide(self, situation: Situation, request: Request, budget: Budget) -> Decision:
        lock, free = self.game, self.game.solution
        budget.max_seconds = request.time_limit(DEFAULT_SECONDS)
        if free.policy.can_reply:
            return free.policy.reply(situation, lock.fixed, request, budget)
        if not free.policy.has_rounds:
            raise SolverError(
                f"The solution of {free.game!r} cannot answer a lock. Solve a smaller game."
            )
        history, seconds = situation.history, None if budget.repeatable else budget.max_seconds
        on = round_subgame(free, history, replace(request, tol=None, max_seconds=seconds))
        [seat] = [team[0] for team in free.family.teams(free.game) if situation.seat in team]
        actions = on.tree.actions[on.tree.keys.index(history, on.infosets(seat).start)]
        if seat in lock.seats and lock.given.at(seat, history, actions) is not None:
            raise locked_already(seat)
        decision = self._solved(on).policy.decide_at(seat, history)
        return decision._replace(
            accuracy=on.accuracy.plus(decision.accuracy.error),
            notes=[*decision.notes, on.note] if on.note else decision.notes,
        )

    def _solved(self, on: Subgame) -> Solution:
        return solve(locked(on, self.game.given, self.game.seats), _ONE_ROUND, Watcher())

    def in_round(self, on: Subgame) -> Floats:
        """Return a profile for one round: the locks, and the solved rest."""
        free, given = self._solved(on).profile(), self.game.given

        def either(seat: int, history: str, actions: Sequence[Action]) -> object:
            return free[seat].get(history) or given.rule(seat, history, actions)

        return on.with_strategies([either] * len(free))


class LockMethod(Method):
    """Values an open lock by playing games. An iteration is one game."""

    names = (ESTIMATE,)

    def plan(self, task: Task) -> Plan:
        return Plan(task=task, method=self, name=ESTIMATE, how="by playing games", bytes=0.0)

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        lock, request = plan.task.game, plan.task.request
        assert isinstance(lock, OpenLock)
        free, policy = lock.solution, LockPolicy(lock)
        if free.policy.has_rounds:
            value, accuracy = sampled.by_rounds(free, policy.in_round, request)
            basis = "deals in which the free decisions are solved round by round"
        else:
            seats = range(lock.players)
            strategies = [lock.given.rule if seat in lock.seats else free for seat in seats]
            value, accuracy = sampled.payoffs(free, strategies, request)
            basis = f"deals in which the free decisions follow {sampled.rival_of(free)}"
        accuracy = replace(accuracy, basis=basis)
        return Solution(game=lock, policy=policy, value=value, accuracy=accuracy, method=ESTIMATE)


class _LockFamily(Family):
    """A question about an open lock needs no solve first."""

    methods = (LockMethod(),)

    def shortcut(self, task: Task, situation: Situation, plan: Callable[[], Plan]) -> Shortcut:
        lock = task.game
        assert isinstance(lock, OpenLock)
        return Shortcut("search", lambda _: LockPolicy(lock))


FAMILIES[OpenLock] = _LockFamily()


def responder(solution: Solution, strategy: Strategy, seat: int, request: Request) -> Strategy:
    """Return how the other seats answer a strategy, as a function that searches when asked."""
    if not (solution.policy.has_rounds or solution.policy.can_reply):
        return solution
    policy = LockPolicy(OpenLock(solution, GivenPolicy(strategy), [seat]))

    def respond(other: int, history: str, actions: Sequence[Action]) -> dict[Action, float]:
        found = policy.decide_at(other, history, sampled.for_a_move(request))
        return dict(zip(found.actions, found.probabilities.tolist(), strict=True))

    return respond
