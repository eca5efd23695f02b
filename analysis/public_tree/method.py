"""The method `public`, from its plan to its saved file."""

import math
from dataclasses import dataclass, replace

from bluffsolve.analysis.checkpoints import Checkpoints, Work, deduct
from bluffsolve.analysis.method import DEFAULT_SECONDS, Method, Plan, Task
from bluffsolve.analysis.policy import Saved
from bluffsolve.analysis.public_tree.policy import PublicPolicy
from bluffsolve.analysis.public_tree.storage import KIND, load_answer
from bluffsolve.analysis.request import AUTO, PUBLIC
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.errors import BluffsolveError, SolverError
from bluffsolve.games.protocol import Game
from bluffsolve.solver.extensive.size import MAX_HISTORIES, WALK_GRACE_SECONDS, free_memory
from bluffsolve.solver.public_tree.declared import DeclaredGame, check_both_keys, declares_keys
from bluffsolve.solver.public_tree.discovered import FoundGame
from bluffsolve.solver.public_tree.engine import BYTES_PER_SEQUENCE, PublicAnswer, solve_public
from bluffsolve.solver.public_tree.positions import PublicGame, too_large
from bluffsolve.solver.public_tree.probe import Probe, probe
from bluffsolve.solver.public_tree.tree import Limits, PublicTree, read_tree
from bluffsolve.solver.runtime.budget import Budget, Watcher

DEFAULT_TOL = 1e-3  # of the payoff range
MIN_HISTORIES = 1_000_000  # below this, `auto` prefers the ordinary tree and its exact answers
# For a game that declares no keys, so that every history is visited:
MAX_VISITED, VISITS_A_SECOND, MIN_WIDTH = 300_000_000, 300_000, 30
_BASE_BYTES = 185e6  # it loads neither HiGHS nor scipy
_HOW = "by CFR on the public tree"


@dataclass(frozen=True, kw_only=True)
class PublicPlan(Plan):
    """A plan that has read the tree, if that takes much less time than a visit to every history."""

    tree: PublicTree | None = None


class PublicMethod(Method):
    """CFR with a vector over private holdings at each public node, and an exact best response."""

    names, kind, keeps_checkpoints = (PUBLIC,), KIND, True

    def source(self, game: Game) -> PublicGame:
        check_both_keys(game)
        return DeclaredGame(game) if declares_keys(game) else FoundGame(game)

    def read(self, game: Game, limits: Limits, watcher: Watcher) -> PublicTree:
        return read_tree(self.source(game), limits, watcher)

    def policy(self, tree: PublicTree, answer: PublicAnswer) -> PublicPolicy:
        return PublicPolicy(tree, answer)

    def plan(self, task: Task) -> Plan | None:
        game, is_auto = task.game, task.request.method == AUTO
        if not task.calls_for(
            self.names, PublicPolicy, by_default=is_auto and not task.start and self.wins(task)
        ):
            return None
        if game.players < 2:
            raise SolverError(f"{game!r} has one player, so nothing is private. Use 'dcfr'.")
        if known := task.earlier(PublicPolicy):
            return self.plan_for(task, known.tree)
        if not isinstance(source := self.source(game), FoundGame):
            return self.plan_for(task, self.read(game, self.limits(task), task.watcher))
        try:
            found = _probed(task, source)
        except BluffsolveError:
            if is_auto:
                return None
            raise
        if is_auto and found.width < MIN_WIDTH:
            return None
        return self._plan(task, found.sequences * BYTES_PER_SEQUENCE + found.bytes, None)

    def wins(self, task: Task) -> bool:
        """Say whether to try the public tree before the ordinary one."""
        histories = task.size.histories
        if histories > MAX_HISTORIES:
            return task.game.players > 1
        return declares_keys(task.game) and histories > MIN_HISTORIES and not task.is_tight

    def limits(self, task: Task) -> Limits:
        return Limits()

    def plan_for(self, task: Task, tree: PublicTree) -> Plan:
        return self._plan(task, tree.sequences * BYTES_PER_SEQUENCE + tree.bytes, tree)

    def _plan(self, task: Task, size: float, tree: PublicTree | None) -> Plan:
        if size > 1e8 and size > (free := free_memory()):
            needed = f"{size / 1e9:.1f} GB of regrets, and {free / 1e9:.1f} GB are free"
            raise too_large(task.game, needed)
        return PublicPlan(
            task=task,
            method=self,
            name=PUBLIC,
            how=_HOW,
            bytes=size,
            base_bytes=_BASE_BYTES,
            default_tol=DEFAULT_TOL,
            tree=tree,
        )

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        assert isinstance(plan, PublicPlan)
        task, request, known = plan.task, plan.task.request, plan.task.earlier(PublicPolicy)
        tree = plan.tree or self.read(task.game, Limits(), budget.watcher)
        replace(plan, default_seconds=DEFAULT_SECONDS + budget.seconds).set_limits(budget)
        first = task.start if task.origin is None else task.origin
        begun_with = replace(task, start=first if isinstance(first, Solution) else None)
        deduct(budget, _work_in(task), _work_in(begun_with))
        if task.start and known and not budget.allows(0):
            return task.start
        checkpoints = Checkpoints(request, task.start, budget)

        def look(answer: PublicAnswer) -> None:
            checkpoints.keep_if_due(lambda: self._solution(tree, answer))

        answer = solve_public(tree, budget, known.answer if known else None, look)
        found = checkpoints.keep(self._solution(tree, answer))
        if task.start and task.start.nash_conv is not None and not known:
            return min(found, task.start, key=lambda solution: solution.accuracy.error)
        return found

    def load(self, game: Game, saved: Saved, budget: Budget) -> Solution:
        tree = self.read(game, Limits(), budget.watcher)
        return self._solution(tree, load_answer(tree, saved, budget))

    def _solution(self, tree: PublicTree, answer: PublicAnswer) -> Solution:
        policy, value = self.policy(tree, answer), answer.certificate.value
        return Solution(
            game=policy.game, policy=policy, value=value, accuracy=policy.accuracy, method=PUBLIC
        )


def _probed(task: Task, source: FoundGame) -> Probe:
    """Refuse a game whose histories are too many to visit, and else sample its positions."""
    histories, seconds = task.size.histories, task.request.max_seconds or math.inf
    if histories > min(MAX_VISITED, (seconds + WALK_GRACE_SECONDS) * VISITS_A_SECOND):
        limit = "max_seconds" if histories <= MAX_VISITED else f"the limit of {MAX_VISITED:,}"
        unless = "unless the game gives public_key and private_key"
        raise too_large(task.game, f"{task.size} to visit, {unless}. That is past {limit}")
    return probe(source, histories)


def _work_in(task: Task) -> Work:
    """Return the seconds that a task's start has had, and its iterations on the public tree."""
    known = task.earlier(PublicPolicy)
    return task.start.seconds if task.start else 0.0, known.answer.iterations if known else 0
