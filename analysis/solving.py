"""Solves a game along its route, continues a solution, or solves what one question needs."""

import math
from collections.abc import Mapping
from dataclasses import replace

from bluffsolve.analysis.advice import Advice, make_advice
from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.families.bidding_war.battle_policy import BattlePolicy, WarPolicy
from bluffsolve.analysis.families.bidding_war.match_policy import MatchPolicy
from bluffsolve.analysis.families.bidding_war.present_policy import PresentBattlePolicy
from bluffsolve.analysis.families.dream_poker.policy import PokerPolicy
from bluffsolve.analysis.request import ESTIMATE, Request
from bluffsolve.analysis.route import Plan
from bluffsolve.analysis.routing import choose_route, is_by_battles, match_method
from bluffsolve.analysis.search import Search
from bluffsolve.analysis.solution import Play, Solution
from bluffsolve.analysis.tree.policy import TreePolicy
from bluffsolve.analysis.treeless import solve_poker, solve_whole_match, train_auction
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.standing import is_match
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import Game
from bluffsolve.solver.bidding_war.solve import solve_battle, solve_war
from bluffsolve.solver.bidding_war.war import war_key
from bluffsolve.solver.extensive.cfr import VARIANTS
from bluffsolve.solver.extensive.correlated import correlate
from bluffsolve.solver.extensive.engine import solve_tree
from bluffsolve.solver.extensive.refinement import refine
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget, Watcher

_MAX_POINTS = 500  # of a convergence curve
_CFR_SHARE = 0.85  # of the time, if the rest may be needed to measure a correlated equilibrium


def route_for(subject: Game | Solution, request: Request) -> Plan:
    if isinstance(subject, Game):
        return choose_route(subject, request)
    if isinstance(subject._play, TrainedPolicy | MatchPolicy) and request.method == "auto":
        request = replace(request, method=subject.method)
    if isinstance(subject._play, Search):
        return choose_route(subject.game, request)
    return choose_route(subject.game, request, isinstance(subject._play, BattlePolicy))


def solve(subject: Game | Solution, request: Request, watcher: Watcher) -> Solution:
    budget, earlier = Budget(watcher=watcher), subject if isinstance(subject, Solution) else None
    found, before = _solve_any(subject, request, budget), earlier.seconds if earlier else 0.0
    trace = [*earlier._trace, (before, earlier._gap)] if earlier else []
    trace += [(before + seconds, gap) for seconds, gap in budget.trace]
    return replace(found, _trace=tuple(trace[:: 1 + len(trace) // _MAX_POINTS]))


def _solve_any(subject: Game | Solution, request: Request, budget: Budget) -> Solution:
    earlier = subject if isinstance(subject, Solution) else None
    with budget.running():
        route = route_for(subject, request)
        if isinstance(route.game, Auction) and route.without_tree:
            return train_auction(route.game, route, earlier, budget)
        if request.checkpoint:
            raise ParameterError(
                f"Only the training of an auction keeps a checkpoint, and {route.game!r} is solved "
                f"by {route.method}. Leave it out: Ctrl-C stops with a solution that can be saved."
            )
        if earlier and not earlier.basis and request.method == "auto" and earlier._gap <= route.aim:
            return replace(earlier, converged=True)
        if isinstance(route.game, DreamPoker) and route.without_tree:
            return solve_poker(route.game, route, earlier, budget)
        if isinstance(route.game, BiddingWar) and route.without_tree:
            return solve_whole_match(route.game, route, earlier, budget)
        return _solve(route, subject, budget)


def recommend(
    subject: Game | Solution,
    situation: Mapping[str, object],
    threshold: float,
    request: Request,
    watcher: Watcher,
) -> Advice:
    budget = Budget(watcher=watcher)
    game = subject.game if isinstance(subject, Solution) else subject
    with budget.running():
        play = subject._play if isinstance(subject, Solution) else _search(game, situation, request)
        if isinstance(play, Search):
            return make_advice(game, play.search(situation, request, budget), threshold)
        if play:
            return make_advice(game, play.decide(situation), threshold)
        route = choose_route(game, request)
        if isinstance(game, BiddingWar) and is_match(game.rules):
            told = game.parse(situation).history
            if not route.without_tree and told.startswith(("seen", "score")):
                route = choose_route(game, replace(request, method=match_method(game)))
            if route.without_tree:
                solved = solve_whole_match(game, route, None, budget, counting_seconds=8.0)
                return make_advice(game, solved._play.decide(situation), threshold)
        if route.in_wars and isinstance(game, BiddingWar):
            found = game.parse(situation).battle
            if found.war_cards:
                route.set_limits(budget)
                key = war_key(game.rules, *found.shown)
                plans = solve_war(game.rules, key, route.in_wars, budget, request.seed)
                return make_advice(game, WarPolicy(game.rules, key, plans).decide(found), threshold)
        return make_advice(game, _solve(route, game, budget)._play.decide(situation), threshold)


def _search(game: Game, situation: Mapping[str, object], request: Request) -> Search | None:
    """Return what answers without a tree, if that is how to answer. Refuse a wrong situation."""
    game.check_situation(situation)
    if isinstance(game, DreamPoker):
        return PokerPolicy(game.rules)
    if isinstance(game, BiddingWar) and not is_match(game.rules):
        later = game.parse(situation).history.startswith("seen")
        return PresentBattlePolicy(game.rules) if later or is_by_battles(game, request) else None
    if isinstance(game, Auction) and not (
        game.parse(situation).from_the_deal and choose_route(game, request).method != ESTIMATE
    ):
        return TrainedPolicy(game)
    return None


def _solve(route: Plan, subject: Game | Solution, budget: Budget) -> Solution:
    route.set_limits(budget)
    game, seed = route.game, route.request.seed
    earlier = subject._play if isinstance(subject, Solution) else None
    play: Play
    correlation = None
    if route.in_wars and isinstance(game, BiddingWar):
        start = earlier.answer if isinstance(earlier, BattlePolicy) else None
        with budget.interruptible():
            battle = solve_battle(game.rules, route.in_wars, budget, seed, start)
            play, method = BattlePolicy(game.rules, battle), battle.method
            play.warm_up(budget)
        middle = sum(battle.bounds) / 2
        value: tuple[float, ...] = (middle, -middle)
        bounds: tuple[float, float] | None = battle.bounds
        nash_conv = battle.gap
    else:
        known = earlier if isinstance(earlier, TreePolicy) else None
        tree = known.tree if known else compile_game(game, budget, route.size)
        may_cycle = route.method in VARIANTS and (game.players > 2 or not tree.form.constant_sum)
        answer = solve_tree(
            tree,
            route.method,
            budget.part(budget.tol, _CFR_SHARE, budget.watcher) if may_cycle else budget,
            seed=seed,
            start=known.answer if known else None,
            fall_back=route.request.method == "auto",
        )
        with budget.interruptible():
            if may_cycle and answer.memory and answer.certificate.nash_conv > route.tol:
                correlation = correlate(tree.form, answer.method, answer.memory, budget)
            before = known.answer.certificate.nash_conv if known else math.inf
            answer = refine(tree, answer, min(route.aim, before))
        play, method, found = TreePolicy(tree, answer), answer.method, answer.certificate
        value, bounds, nash_conv = found.value, found.bounds, found.nash_conv
    return Solution(
        game=game,
        value=value,
        bounds=bounds,
        nash_conv=nash_conv,
        converged=nash_conv <= route.tol,
        method=method,
        seconds=budget.seconds + (subject.seconds if isinstance(subject, Solution) else 0.0),
        cce_gap=correlation.gap if correlation else None,
        cycles=correlation.cycles if correlation else False,
        _play=play,
    )
