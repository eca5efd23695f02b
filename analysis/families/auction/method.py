"""Self-play for the auctions: compiled rules, the shipped strategies, and starts from these."""

import math
from dataclasses import replace
from typing import Any

from bluffsolve.analysis.families.auction.policy import HURRIED, AuctionPolicy
from bluffsolve.analysis.families.auction.shipped import (
    has_relative,
    is_shipped,
    path_of,
    rulebook_of,
)
from bluffsolve.analysis.learning.method import BYTES, SelfPlayMethod
from bluffsolve.analysis.method import DEFAULT_SECONDS, Plan, Task
from bluffsolve.analysis.request import AUTO, ESTIMATE, SELFPLAY
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.solving.loading import load
from bluffsolve.games.protocol import Game
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.extensive.size import MAX_HISTORIES
from bluffsolve.solver.learning.selfplay import train
from bluffsolve.solver.learning.simulator import Simulator
from bluffsolve.solver.learning.training import Agent, Training, agent_of, borrowed_training
from bluffsolve.solver.runtime.budget import Budget

TRAINING_SECONDS = 30.0
QUESTION_SECONDS, _TRAINING_SHARE = 8.0, 0.8  # for one question about a game with no solution
TREE_PACE = 25_000  # histories for each second allowed: about half of it goes to the walk


class AuctionSelfPlay(SelfPlayMethod):
    """`selfplay` trains from scratch. `estimate` uses a shipped strategy, or starts from one."""

    names = (SELFPLAY, ESTIMATE)

    def simulator(self, game: Any, details: dict[str, Any] | None = None) -> Simulator:
        return AuctionSimulator(game)

    def policy(self, agent: Agent) -> AuctionPolicy:
        return AuctionPolicy(agent)

    def plan(self, task: Task) -> Plan | None:
        request, start = task.request, task.start
        if request.method == AUTO and start:
            if start.method != ESTIMATE:
                return super().plan(task)
        elif request.method != ESTIMATE and not (request.method == AUTO and has_no_tree(task)):
            return super().plan(task)
        how = "by self-play" if start or not is_shipped(task.game) else "from a shipped strategy"
        return Plan(
            task=task,
            method=self,
            name=ESTIMATE,
            how=how,
            bytes=BYTES,
            default_seconds=TRAINING_SECONDS,
        )

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        task, request = plan.task, plan.task.request
        is_fresh = not task.start or task.origin is task.game
        if plan.name == ESTIMATE and is_fresh and is_shipped(task.game):
            found = replace(self.shipped(task.game, budget), seconds=0.0)
            if not (request.checkpoint or request.trainings > 1):
                return replace(found, seconds=budget.seconds)
            plan = replace(plan, task=replace(task, start=task.start or found, origin=found))
        return super().solve(plan, budget)

    def shipped(self, game: Game, budget: Budget) -> Solution:
        """Open the strategy of a rulebook's game. The loader holds its stamp against the game."""
        return load(path_of(game), game, budget.watcher)

    def first_training(self, task: Task, simulator: Simulator) -> Training:
        if task.request.method == SELFPLAY or not has_relative(task.game):
            return super().first_training(task, simulator)
        relative = self.shipped(rulebook_of(task.game), Budget()).policy.agent()
        assert relative
        assert relative.training
        return borrowed_training(simulator, relative.training, task.request.seed)

    def for_advice(self, task: Task, budget: Budget) -> AuctionPolicy:
        """Train a strategy without measuring it. For one question, leave time for the search."""
        request, simulator = task.request, self.simulator(task.game)
        budget.max_seconds = request.time_limit(TRAINING_SECONDS)
        if request.for_one_question:
            budget.max_seconds = _TRAINING_SHARE * request.time_limit(QUESTION_SECONDS)
        with budget.interruptible():
            training = train(simulator, self.first_training(task, simulator), budget)
        policy = self.policy(agent_of(simulator, training))
        if request.for_one_question and not (request.max_seconds or request.max_iterations):
            policy.notes = (HURRIED,)
        return policy


def has_no_tree(task: Task) -> bool:
    request = task.request  # only a tree can answer for a tol alone
    seconds = request.max_seconds or (DEFAULT_SECONDS if request.tol is None else math.inf)
    if seconds == math.inf:
        return False
    return is_shipped(task.game) or task.size.histories > min(seconds * TREE_PACE, MAX_HISTORIES)
