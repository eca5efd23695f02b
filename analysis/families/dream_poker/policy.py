"""Advice on one turned card, by a search of the positions that may follow it."""

import math
import re
from functools import lru_cache
from typing import Any

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.dream_poker.round_game import round_profile
from bluffsolve.analysis.families.dream_poker.stage import Stage, successors
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.policy import Policy, TreeProfile
from bluffsolve.analysis.request import Request
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.dream_poker.history import replay
from bluffsolve.games.dream_poker.situation import PokerSituation
from bluffsolve.games.dream_poker.state import Deciding
from bluffsolve.solver.dream_poker.evaluation import Evaluation, Evaluator
from bluffsolve.solver.dream_poker.split import split
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

DEFAULT_SECONDS = 10.0
_SPLIT_SHARE = 0.8  # of the time; an estimate takes over from workers that have not ended


class PokerPolicy(Policy):
    """Holds only the rules: each position is solved, or estimated, when it is asked about."""

    game: DreamPoker
    has_rounds = True

    def __init__(self, game: DreamPoker) -> None:
        self.game = game

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return {"kind": "poker"}, {}

    def decide(self, situation: PokerSituation, request: Request, budget: Budget) -> Decision:
        stage = Stage(situation.state, evaluate(situation.state, request, budget))
        return stage.decide(situation.state, situation.seat, situation.score)

    def round_subgame(self, history: str, request: Request) -> TreeProfile:
        just_turned = replay(self.game.rules, re.sub("( veto:pass)+$", "", history))
        return _round_subgame(just_turned, request)


@lru_cache(maxsize=64)
def _round_subgame(root: Deciding, request: Request) -> TreeProfile:
    with (budget := request.budget()).running():
        return round_profile(root, Stage(root, evaluate(root, request, budget)))


def evaluate(state: Deciding, request: Request, budget: Budget) -> Evaluation:
    """Value the `successors` of a decision, within the request's limits."""
    budget.tol, budget.max_seconds = request.tol or 0.0, request.time_to_reach_tol(DEFAULT_SECONDS)
    positions = successors(state)
    with budget.interruptible(), working(budget, "searching") as workers:
        if request.executor:
            budget.max_seconds = request.max_seconds or math.inf
            part = budget.part(0, _SPLIT_SHARE, budget.watcher)
            if (worths := split(state.rules, positions, request.executor, part)) is not None:
                return Evaluation(worths)
        return Evaluator(state.rules, workers, request.seed).best(positions, budget)
