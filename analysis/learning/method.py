"""The method `selfplay`, from its plan to its saved file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.checkpoints import Checkpoints, Work, deduct
from bluffsolve.analysis.io.checks import require
from bluffsolve.analysis.learning.certified import CertifiedPolicy, answer_of
from bluffsolve.analysis.learning.exploiters import gain_against, with_gain
from bluffsolve.analysis.learning.policy import LearnedPolicy
from bluffsolve.analysis.learning.storage import KIND, load_agent
from bluffsolve.analysis.method import Method, Plan, Task
from bluffsolve.analysis.policy import Saved
from bluffsolve.analysis.request import AUTO, SELFPLAY, Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.tree.storage import load_answer
from bluffsolve.games.protocol import Game
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.engine import Answer
from bluffsolve.solver.extensive.tree import Tree, compile_game
from bluffsolve.solver.learning.matches import play_alike
from bluffsolve.solver.learning.python_states import StateSimulator
from bluffsolve.solver.learning.selfplay import train, train_alone
from bluffsolve.solver.learning.simulator import Simulator
from bluffsolve.solver.learning.tabulation import MAX_HISTORIES, Tabulation
from bluffsolve.solver.learning.training import Agent, Training, agent_of, blank_training
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of

_TRAINING_SHARE = 0.75  # of the seconds, where an exploiter needs the rest
_ITERATIONS_PER_RESPONSE = 16  # so many iterations of self-play buy each exploiter one
_MIN_DEALS, _MAX_DEALS = 200, 50_000  # for the value: one for 20 games that this run trained on
BYTES = 800e6


class SelfPlayMethod(Method):
    """Regularised self-play of a network. An iteration is a batch of some hundred games."""

    names: Sequence[str] = (SELFPLAY,)
    kind, keeps_checkpoints, takes_trainings = KIND, True, True

    def simulator(self, game: Any, details: dict[str, Any] | None = None) -> Simulator:
        """Make a game's simulator, to fit the `details` of a saved one if they are given."""
        return StateSimulator(game, details)

    def policy(self, agent: Agent) -> LearnedPolicy:
        return LearnedPolicy(agent)

    def first_training(self, task: Task, simulator: Simulator) -> Training:
        return blank_training(simulator, task.request.seed)

    def plan(self, task: Task) -> Plan | None:
        goes_on = task.request.method == AUTO and task.start and task.start.policy.agent()
        if task.request.method != SELFPLAY and not goes_on:
            return None
        small = task.size.histories <= MAX_HISTORIES
        how = f"with a network, measured by {'an exact' if small else 'a learned'} best response"
        return Plan(task=task, method=self, name=SELFPLAY, how=how, bytes=BYTES)

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        task, request, start = plan.task, plan.task.request, plan.task.start
        budget.max_seconds = request.time_limit(plan.default_seconds)
        deduct(budget, _work_in(start), _work_in(task.origin or start))
        earlier = start.policy.agent() if start else None
        if start and earlier and not budget.allows(0):
            return start
        if not (earlier and earlier.training):
            simulator = self.simulator(task.game)
            earlier = agent_of(simulator, self.first_training(task, simulator))
        table = None
        if plan.name == SELFPLAY and task.size.histories <= MAX_HISTORIES:
            table = Tabulation(earlier.simulator, compile_game(task.game, budget, task.size))
            budget.tol = replace(plan, span=table.tree.form.span).aim

        checkpoints = Checkpoints(
            request, start if start and start.policy.agent() else None, budget
        )

        def look(agent: Agent) -> float | None:
            checkpoints.keep_if_due(lambda: self.valued(agent, plan.name, _MIN_DEALS))
            return certify(table.tree.form, table.profile(agent.actor)).nash_conv if table else None

        with budget.interruptible():
            learning = budget.part(budget.tol, 1.0 if table else _TRAINING_SHARE, budget.watcher)
            agent = _train_all(earlier, request, learning, look)
            if table:
                return checkpoints.keep(_certified(table.tree, answer_of(table, agent), agent))
            deals = min(max(_games_between(earlier, agent) // 20, _MIN_DEALS), _MAX_DEALS)
            found = checkpoints.keep(self.valued(agent, plan.name, deals))
            if budget.counts_work:
                budget.max_iterations //= _ITERATIONS_PER_RESPONSE
            if not budget.allows(0):
                return found
            gain = gain_against(agent, request, budget.untraced())
            return checkpoints.keep(with_gain(found, gain))

    def valued(self, agent: Agent, name: str, deals: int) -> Solution:
        """Find the seats' values by self-play."""
        simulator, actor, *_ = agent
        payoffs = play_alike(simulator, actor, deals, np.random.default_rng(0)).payoffs
        margin = margin_of(payoffs, max(simulator.game.payoff_spreads))
        return estimate_by(self.policy(agent), name, tuple(payoffs.mean(0).tolist()), margin)

    def load(self, game: Game, saved: Saved, budget: Budget) -> Solution:
        agent = load_agent(self.simulator(game, saved.details["simulator"]), saved)
        if saved.accuracy.nash_conv is None:
            return estimate_by(self.policy(agent), saved.method, saved.value, saved.accuracy.error)
        require("profile" in saved.arrays)
        tree = compile_game(game, budget)
        return _certified(tree, load_answer(tree, saved), agent)


def _train_all(
    agent: Agent, request: Request, budget: Budget, look: Callable[[Agent], float | None]
) -> Agent:
    """Train an agent further, and any peers that it lacks. Those share the time, or an executor."""
    simulator, _, start, peers = agent
    assert start
    seeds = range(start.seed + 1 + len(peers), start.seed + request.trainings)
    limits, pool = (budget.remaining, budget.max_iterations), request.executor
    away = [pool.submit(train_alone, simulator, seed, *limits) for seed in seeds] if pool else []
    here = [start, *(blank_training(simulator, seed) for seed in seeds[len(away) :])]
    share = budget.part(budget.tol, 1 / len(here), budget.watcher)
    own = train(simulator, start, share, lambda now: look(agent_of(simulator, now, peers)))
    others = [
        train(simulator, here[-left], budget.part(0.0, 1 / left, budget.watcher).untraced())
        for left in range(len(here) - 1, 0, -1)
    ]
    others += [future.result() for future in away if not budget.interrupted]
    return agent_of(simulator, own, [*peers, *(other.policy for other in others)])


def _games_between(earlier: Agent, later: Agent) -> int:
    assert earlier.training
    assert later.training
    return later.training.games - earlier.training.games


def estimate_by(
    policy: LearnedPolicy, name: str, value: tuple[float, ...], margin: float
) -> Solution:
    accuracy = Accuracy(sampling_margin=margin, basis=f"self-play by {policy.origin}")
    return Solution(game=policy.game, policy=policy, value=value, accuracy=accuracy, method=name)


def _certified(tree: Tree, answer: Answer, agent: Agent) -> Solution:
    policy, value = CertifiedPolicy(tree, answer, agent), answer.certificate.value
    return Solution(
        game=tree.game, policy=policy, value=value, accuracy=policy.accuracy, method=SELFPLAY
    )


def _work_in(subject: object) -> Work:
    """Return the seconds and the iterations of self-play that a subject has had."""
    if isinstance(subject, Solution) and (agent := subject.policy.agent()):
        return subject.seconds, agent.training.iterations if agent.training else 0
    return 0.0, 0
