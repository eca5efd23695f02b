"""Solves a game along its route, continues a solution, or solves what one question needs."""

import math
from collections.abc import Mapping
from dataclasses import replace

from bluffsolve.analysis.advice import Advice, make_advice
from bluffsolve.analysis.battle.play import BattlePlay, WarPlay
from bluffsolve.analysis.route import Request, Route, choose_route
from bluffsolve.analysis.solution import Play, Solution
from bluffsolve.analysis.tree_play import TreePlay
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.situation import Situation, read_situation
from bluffsolve.games.protocol import Game
from bluffsolve.solver.battle.solve import solve_battle, solve_war
from bluffsolve.solver.battle.war import war_key
from bluffsolve.solver.budget import Budget, Watcher
from bluffsolve.solver.engine import solve_tree
from bluffsolve.solver.refine import refine
from bluffsolve.solver.tree import compile_game


def route_for(subject: Game | Solution, request: Request) -> Route:
    if isinstance(subject, Game):
        return choose_route(subject, request)
    return choose_route(subject.game, request, isinstance(subject._play, BattlePlay))


def solve(subject: Game | Solution, request: Request, watcher: Watcher) -> Solution:
    budget = Budget(watcher=watcher)
    with budget.running():
        route = route_for(subject, request)
        if (
            isinstance(subject, Solution)
            and request.method == "auto"
            and subject.nash_conv <= route.aim
        ):
            return replace(subject, converged=True)
        return _solve(route, subject, budget)


def recommend(
    game: Game,
    situation: Mapping[str, object],
    threshold: float,
    request: Request,
    watcher: Watcher,
) -> Advice:
    budget = Budget(watcher=watcher)
    with budget.running():
        game.locate(situation)  # refuse a wrong situation before any work
        route = choose_route(game, request)
        if route.in_wars and isinstance(game, BiddingWar):
            found = read_situation(game.rules, situation)
            if isinstance(found, Situation) and found.war_cards:
                _set_limits(route, budget)
                key = war_key(game.rules, *found.shown)
                plans = solve_war(game.rules, key, route.in_wars, budget, request.seed)
                return make_advice(game, WarPlay(game.rules, key, plans).decide(found), threshold)
        return _solve(route, game, budget).recommend(bluff_threshold=threshold, **situation)


def _set_limits(route: Route, budget: Budget) -> None:
    budget.tol, budget.max_seconds = route.aim, route.max_seconds or math.inf


def _solve(route: Route, subject: Game | Solution, budget: Budget) -> Solution:
    _set_limits(route, budget)
    game, seed = route.game, route.request.seed
    earlier = subject._play if isinstance(subject, Solution) else None
    play: Play
    if route.in_wars and isinstance(game, BiddingWar):
        start = earlier.answer if isinstance(earlier, BattlePlay) else None
        with budget.interruptible():
            battle = solve_battle(game.rules, route.in_wars, budget, seed, start)
            play, method = BattlePlay(game.rules, battle), battle.method
            play.warm_up(budget)
        middle = sum(battle.bounds) / 2
        value: tuple[float, ...] = (middle, -middle)
        bounds: tuple[float, float] | None = battle.bounds
        nash_conv = battle.gap
    else:
        known = earlier if isinstance(earlier, TreePlay) else None
        tree = known.tree if known else compile_game(game, budget, route.size)
        answer = solve_tree(
            tree,
            route.method,
            budget,
            seed=seed,
            start=known.answer if known else None,
            fall_back=route.request.method == "auto",
        )
        with budget.interruptible():
            before = known.answer.certificate.nash_conv if known else math.inf
            answer = refine(tree, answer, min(route.aim, before))
        play, method, found = TreePlay(tree, answer), answer.method, answer.certificate
        value, bounds, nash_conv = found.value, found.bounds, found.nash_conv
    return Solution(
        game=game,
        value=value,
        bounds=bounds,
        nash_conv=nash_conv,
        converged=nash_conv <= route.tol,
        method=method,
        seconds=budget.seconds + (subject.seconds if isinstance(subject, Solution) else 0.0),
        _play=play,
    )
