"""Trains a strategy for an auction too large for a tree."""

import copy
import math
from dataclasses import replace

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.families.auction.storage import load_training
from bluffsolve.analysis.method import DEFAULT_SECONDS, Method, Plan, Task
from bluffsolve.analysis.policy import Saved
from bluffsolve.analysis.request import ESTIMATE, Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.auction.game import Auction
from bluffsolve.solver.auction.training import self_play, shuffled, train
from bluffsolve.solver.extensive.size import MAX_HISTORIES
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of
from bluffsolve.solver.runtime.workers import Workers, working

TRAINING_SECONDS, CHECKPOINT_SECONDS = 25.0, 5.0
QUESTION_SECONDS, _TRAINING_SHARE = 1.8, 0.7  # for one question about a game with no solution
TREE_PACE = 25_000  # histories for each second allowed: about half of it goes to the walk
_BYTES = 300e6
_SAMPLES, _ROUNDS_EACH = 32, 8000  # of self-play, for the value


class TrainingMethod(Method):
    """Sampled CFR on an abstraction. An iteration is a batch of up to 128 games."""

    names, kind, keeps_checkpoints = (ESTIMATE,), "training", True

    def plan(self, task: Task) -> Plan | None:
        request = task.request  # only a tree can answer for a tol alone
        seconds = request.max_seconds or (DEFAULT_SECONDS if request.tol is None else math.inf)
        no_tree = seconds < math.inf and task.size.histories > min(
            seconds * TREE_PACE, MAX_HISTORIES
        )
        if not task.calls_for(self.names, TrainedPolicy, no_tree):
            return None
        how = "by sampled CFR on an abstraction"
        return Plan(task=task, method=self, name=ESTIMATE, how=how, bytes=_BYTES)

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        task, request, start = plan.task, plan.task.request, plan.task.start
        assert isinstance(task.game, Auction)
        earlier, policy = task.earlier(TrainedPolicy), TrainedPolicy(task.game, request.seed)
        seconds_done, iterations_done = _work_in(start)
        seconds_before, iterations_before = _work_in(task.origin or start)
        budget.max_seconds = request.time_limit(TRAINING_SECONDS) - (seconds_done - seconds_before)
        last = iterations_before + budget.max_iterations
        if start and earlier:
            if budget.max_seconds <= 0 or iterations_done >= last:
                return start
            policy.training = copy.deepcopy(earlier.training)
        with budget.interruptible(), working(budget, "training") as workers:
            while True:
                stretch = budget.within(CHECKPOINT_SECONDS if request.checkpoint else math.inf)
                stretch.max_iterations = last - policy.training.iterations
                train(policy.spec, policy.start, policy.training, workers, stretch)
                found = replace(_valued(policy, workers), seconds=seconds_done + budget.seconds)
                if request.checkpoint:
                    found.save(request.checkpoint)
                if budget.spent or policy.training.iterations >= last:
                    return found

    def load(self, game: Auction, saved: Saved, budget: Budget) -> Solution:
        policy = TrainedPolicy(game, 0)
        load_training(policy.training, saved)
        return _solution(policy, saved.value, saved.accuracy.error)


def train_for_advice(game: Auction, request: Request, budget: Budget) -> TrainedPolicy:
    """Train a strategy without valuing it. For one question, leave time for the search."""
    policy = TrainedPolicy(game, request.seed)
    budget.max_seconds = request.time_limit(TRAINING_SECONDS)
    if request.for_one_question:
        budget.max_seconds = _TRAINING_SHARE * request.time_limit(QUESTION_SECONDS)
        policy.is_hurried = not (request.max_seconds or request.max_iterations)
    with budget.interruptible(), working(budget, "training") as workers:
        train(policy.spec, policy.start, policy.training, workers, budget)
    return policy


def _work_in(subject: object) -> tuple[float, int]:
    """Return the seconds and the iterations of training that a subject has had."""
    if isinstance(subject, Solution) and isinstance(subject.policy, TrainedPolicy):
        return subject.seconds, subject.policy.training.iterations
    return 0.0, 0


def _valued(policy: TrainedPolicy, workers: Workers) -> Solution:
    def sample(number: int) -> Floats:
        rng = np.random.default_rng([policy.training.seed, 0, number])
        games = shuffled(policy.spec, _ROUNDS_EACH // policy.game.rules.length, rng)
        return np.array(self_play(policy.spec, policy.start, policy.training.average, *games))

    values = np.array(workers.map(sample, range(_SAMPLES)))
    return _solution(policy, tuple(values.mean(0).tolist()), margin_of(values))


def _solution(policy: TrainedPolicy, value: tuple[float, ...], margin: float) -> Solution:
    basis = (
        f"self-play by a strategy trained on {policy.training.games:,} games. Its distance from "
        "equilibrium is not measured at this size"
    )
    accuracy = Accuracy(sampling_margin=margin, basis=basis)
    return Solution(
        game=policy.game, policy=policy, value=value, accuracy=accuracy, method=ESTIMATE
    )
