"""The method for three to six players, and for the continuous game."""

import math
from dataclasses import replace

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.families.bidding_war.crowd_policy import (
    USUAL_TOL,
    CrowdPolicy,
    FirstBattle,
    guess_accuracy,
)
from bluffsolve.analysis.families.bidding_war.methods import is_one_battle
from bluffsolve.analysis.io.checks import checked, require
from bluffsolve.analysis.method import DEFAULT_SECONDS, Method, Plan, Task
from bluffsolve.analysis.policy import Saved
from bluffsolve.analysis.request import ESTIMATE
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.standing import is_match
from bluffsolve.games.bidding_war.state import first_state
from bluffsolve.games.protocol import span
from bluffsolve.games.values import not_negative, number
from bluffsolve.solver.bidding_war import crowd
from bluffsolve.solver.bidding_war.crowd_cfr import UNSTORED
from bluffsolve.solver.bidding_war.crowd_match import sample_matches
from bluffsolve.solver.bidding_war.guess_round import GuessRound, make_guess_round
from bluffsolve.solver.bidding_war.guesses import MAX_GUESSES, MAX_VALUES
from bluffsolve.solver.extensive.size import MAX_HISTORIES
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of

_SIX_PLAYERS_SECONDS = 180.0


def has_public_tree(rules: Rules) -> bool:
    """Say whether the guesses of a battle are few enough to walk."""
    players, values = rules.players, len(rules.counts)
    return (
        players <= crowd.MAX_PLAYERS
        and values <= MAX_VALUES
        and len(rules.guesses) <= MAX_GUESSES * (2 if players <= crowd.FEW_PLACES else 1)
        and math.comb(values + players - 2, players - 1) <= crowd.MAX_HOLDINGS
    )


class CrowdMethod(Method):
    """CFR+ on the first battle's guesses. An iteration values 5,000 last guesses."""

    names, kind = (ESTIMATE,), "crowd"

    def plan(self, task: Task) -> Plan | None:
        assert isinstance(task.game, BiddingWar)
        rules = task.game.rules
        if is_one_battle(rules) or is_match(rules) or not has_public_tree(rules):
            return None
        if not task.calls_for(self.names, CrowdPolicy, task.size.histories > MAX_HISTORIES):
            return None
        return Plan(
            task=task,
            method=self,
            name=ESTIMATE,
            how="by CFR+ on the public tree of a battle's guesses",
            bytes=2 * crowd.MAX_BYTES,
            default_tol=USUAL_TOL * float(np.ptp(_guessing(rules, 0.5).pay)) / span(task.game),
            default_seconds=_SIX_PLAYERS_SECONDS if rules.players == 6 else DEFAULT_SECONDS,
        )

    def solve(self, plan: Plan, budget: Budget) -> Solution:
        game, request, earlier = plan.task.game, plan.task.request, plan.task.earlier(CrowdPolicy)
        assert isinstance(game, BiddingWar)
        # CFR need not reach a tolerance here, so one does not lift the time limit.
        budget.tol, budget.max_seconds = plan.aim, request.time_limit(plan.default_seconds)
        start = earlier.first if earlier else None
        with budget.interruptible():
            wins = start.opener_wins if start else CrowdPolicy(game).opener_wins(request, budget)
            root = crowd.first_spot(guessing := _guessing(game.rules, wins))
            profile = start.solved.profile if start else None
            solved = crowd.solve_guesses(root, budget, request.seed, profile)
        policy, found = CrowdPolicy(game, FirstBattle(solved, wins)), solved.measure
        values = np.einsum("abc,abcp", found.results / found.results.sum(), guessing.pay)
        if game.rules.battles == 1:
            return _solution(policy, tuple(values.tolist()), _accuracy(policy))
        if game.rules.continuous:
            worth = policy.future(request, budget).value(first_state(game.rules).battle)
            return _solution(policy, tuple(worth.payoffs.tolist()), _accuracy(policy, worth.margin))
        payoffs, battles = sample_matches(game.rules, found.results, values, wins, request.seed)
        in_cards = battles * (found.nash_conv + found.margin) * (game.rules.payoff == "cards")
        accuracy = _accuracy(policy, margin_of(payoffs), in_cards)
        return _solution(policy, tuple(payoffs.mean(0).tolist()), accuracy)

    def load(self, game: BiddingWar, saved: Saved, budget: Budget) -> Solution:
        wins = number("from 0 to 1", lambda x: 0 <= x <= 1)(saved.details["opener_wins"])
        require(has_public_tree(game.rules) and abs(sum(saved.value)) <= 1e-6 * span(game))
        guessing, arrays, players = _guessing(game.rules, wins), saved.arrays, game.players
        children, by_card = arrays["children"], (guessing.guesses, len(guessing.values))
        weights = checked(arrays["weights"], (len(children), *by_card))
        require(children.dtype == np.int32 and children.shape == weights.shape[:2])
        require(
            weights.sum(1).all() and UNSTORED <= children.min() <= children.max() < len(children)
        )
        measure = crowd.Measure(
            gains=checked(arrays["gains"], (players,)),
            margin=not_negative(saved.details["margin"]),
            made=checked(arrays["made"], (players, *by_card)),
            results=checked(arrays["results"], (players, players, 2)),
        )
        solved = crowd.Solved(crowd.Profile(children, weights), measure)
        policy = CrowdPolicy(game, FirstBattle(solved, wins))
        if players <= crowd.FEW_PLACES:  # sums of 32 bits differ a little between processors
            again = crowd.exact_measure(policy.root, solved.profile).nash_conv
            require(abs(again - measure.nash_conv) <= 0.1 * USUAL_TOL * np.ptp(guessing.pay))
        stated = saved.accuracy
        accuracy = _accuracy(policy, stated.sampling_margin, stated.remainder)
        return _solution(policy, saved.value, accuracy)


def _guessing(rules: Rules, opener_wins: float) -> GuessRound:
    return make_guess_round(first_state(rules).battle, opener_wins)


def _accuracy(policy: CrowdPolicy, margin: float | None = None, gaps: float = 0.0) -> Accuracy:
    """`margin` and `gaps` are those of a match."""
    assert policy.first
    found, rules = policy.first.solved.measure, policy.game.rules
    battle = guess_accuracy(found, rules.players, policy.first.opener_wins)
    if rules.battles == 1:
        return replace(battle, gain_found=tuple(found.gains.tolist()))
    how = "end by fixed chances" if rules.continuous else "go as the first"
    return Accuracy(
        sampling_margin=margin,
        remainder=gaps,
        remainder_is="the NashConv of all battles' guesses",
        basis=f"sampled matches whose battles all {how}. The first battle's guesses have a "
        f"NashConv of {battle.error:.2g}",
    )


def _solution(policy: CrowdPolicy, value: tuple[float, ...], accuracy: Accuracy) -> Solution:
    return Solution(
        game=policy.game, policy=policy, value=value, accuracy=accuracy, method=ESTIMATE
    )
