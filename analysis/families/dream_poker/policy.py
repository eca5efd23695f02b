"""Advice on one turned card."""

import math
from collections.abc import Hashable, Mapping
from itertools import product
from typing import Any

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.search import Search
from bluffsolve.games.dream_poker.history import past_vetoes
from bluffsolve.games.dream_poker.match import match_odds
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.dream_poker.situation import PokerSituation, read_situation
from bluffsolve.games.dream_poker.state import Asking, Deciding
from bluffsolve.games.payoffs import win_share
from bluffsolve.solver.dream_poker.evaluation import Evaluation, Evaluator
from bluffsolve.solver.dream_poker.split import split
from bluffsolve.solver.dream_poker.stage import (
    BidEquilibrium,
    Bids,
    Worth,
    nash_conv_of,
    solve_vetoes,
)
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

DEFAULT_SECONDS = 10.0
_SPLIT_SHARE = 0.8  # of the time; an estimate takes over from workers that have not ended


class PokerPolicy(Search):
    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def store(self) -> tuple[dict[str, Any], Arrays]:
        return {"kind": "poker"}, {}

    def search(self, situation: Mapping[str, object], request: Request, budget: Budget) -> Decision:
        found = read_situation(self.rules, situation, request.seed)
        return decide(found, self.evaluate(found.state, request, budget))

    def evaluate(self, state: Deciding, request: Request, budget: Budget) -> Evaluation:
        budget.tol, budget.max_seconds = request.tol or 0.0, request.seconds(DEFAULT_SECONDS)
        with budget.interruptible(), working(budget, "searching") as workers:
            if request.executor:
                budget.max_seconds = request.max_seconds or math.inf
                part = budget.part(0, _SPLIT_SHARE, budget.watcher)
                if (
                    worths := split(self.rules, successors(state), request.executor, part)
                ) is not None:
                    return Evaluation(worths)
            return Evaluator(self.rules, workers, request.seed).best(successors(state), budget)


def successors(state: Deciding) -> list[Position]:
    """List the positions that may follow a decision: after the bids, and then after a veto."""
    rules, position = state.rules, state.position
    askers = state.askers if isinstance(state, Asking) else ()
    vetoed = [position.after_veto(seat, veto) for seat in askers for veto in rules.veto_kinds]
    return Bids(rules, position.hands).successors(position, state.turned) + vetoed


def solve_bids(state: Deciding, evaluation: Evaluation) -> BidEquilibrium:
    bids = Bids(state.rules, state.position.hands)
    return bids.solve(evaluation.worths[: len(bids.outcomes)])


def decide(
    found: PokerSituation, evaluation: Evaluation, solved: BidEquilibrium | None = None
) -> Decision:
    """Solve a decision, given what each of its `successors` is worth, and perhaps its bids."""
    state, rules = found.state, found.state.rules
    play, side = (
        solved or solve_bids(state, evaluation),
        rules.sides.index(rules.side_of[found.seat]),
    )

    def decision(at: Deciding, mix: Floats, values: Floats, worth: Worth) -> Decision:
        actions = at.legal_actions()
        if not isinstance(at, Asking):
            actions = rules.bids_of(at.position.hands, rules.sides[side])
        share = min(len(rules.sides[side]) * win_share(worth[found.seat], rules.players), 1.0)
        return Decision(
            seat=found.seat,
            history=at.history,
            actions=actions,
            labels=actions,
            probabilities=mix,
            values=values,
            likelihoods=[None] * len(actions),
            beliefs={} if isinstance(at, Asking) else _other_bids(state, side, play),
            error=evaluation.error if evaluation.basis else nash_conv_of(rules, worth),
            notes=found.notes if at == state else (),
            basis=evaluation.basis,
            win_chance=share,
            match_odds=match_odds(share, *found.score[:: 1 - 2 * side])
            if rules.players == 2
            else None,
        )

    bidding = decision(past_vetoes(state), play.mixes[side], play.values[side], play.worth)
    if not isinstance(state, Asking):
        return bidding
    worths = dict(zip(successors(state), evaluation.worths.tolist(), strict=True))
    asked = solve_vetoes(rules, state.position, state.askers, play.worth, worths.__getitem__)
    values = np.array([option[found.seat] for option in asked.options])
    vetoing = decision(state, np.eye(len(values))[asked.choice], values, asked.worth)
    return vetoing._replace(follow_up=bidding)


def _other_bids(state: Deciding, side: int, play: BidEquilibrium) -> dict[Hashable, float]:
    rules = state.rules
    others = [
        [
            pair
            for pair in zip(rules.bids_of(state.position.hands, seats), mix, strict=True)
            if pair[1]
        ]
        for other, (seats, mix) in enumerate(zip(rules.sides, play.mixes, strict=True))
        if other != side
    ]
    return {
        "/".join(bid for bid, _ in pairs): float(math.prod(chance for _, chance in pairs))
        for pairs in product(*others)
    }
