"""Makes the solutions that need no tree: dream poker's, a match's and a trained auction's."""

import copy
import math
from dataclasses import replace

import numpy as np

from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.families.bidding_war.match_policy import MatchPolicy
from bluffsolve.analysis.families.dream_poker.method import evaluate_game
from bluffsolve.analysis.families.dream_poker.policy import PokerPolicy
from bluffsolve.analysis.request import ESTIMATE, INDUCTION
from bluffsolve.analysis.route import Plan
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.standing import opening
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.solver.auction.training import Training, self_play, shuffled, train
from bluffsolve.solver.bidding_war.counting import measure_counting_bound
from bluffsolve.solver.bidding_war.match import solve_match
from bluffsolve.solver.dream_poker.stage import nash_conv_of
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of
from bluffsolve.solver.runtime.workers import working

TRAINING_SECONDS, CHECKPOINT_SECONDS = 25.0, 5.0
_MATCH_SHARE = 0.7  # of the time, where the rest measures what counting cards changes
_SAMPLES, _ROUNDS_EACH = 32, 8000  # of self-play, for the value


def solve_poker(
    game: DreamPoker, route: Plan, earlier: Solution | None, budget: Budget
) -> Solution:
    [found], error, basis = evaluate_game(game.rules, route.request, budget)
    worth, seats = (found + 0.0).tolist(), game.players
    fresh = Solution(
        game=game,
        value=tuple(worth[:seats]),
        bounds=(-worth[3], worth[2]) if seats == 2 and not basis else None,
        nash_conv=None if basis else nash_conv_of(game.rules, worth),
        converged=False,
        method=ESTIMATE if basis else INDUCTION,
        seconds=0.0,
        basis=basis,
        _margin=error,
        _play=PokerPolicy(game.rules),
    )
    best = earlier if earlier and earlier._gap < fresh._gap else fresh
    seconds = budget.seconds + (earlier.seconds if earlier else 0.0)
    return replace(best, seconds=seconds, converged=best._gap <= route.tol)


def solve_whole_match(
    game: BiddingWar,
    route: Plan,
    earlier: Solution | None,
    budget: Budget,
    counting_seconds: float = 20.0,
) -> Solution:
    rules, seed, counted = game.rules, route.request.seed, game.rules.draws == "deck"
    start = earlier._play.answer if earlier and isinstance(earlier._play, MatchPolicy) else None
    route.set_limits(budget)
    assert route.in_wars
    with budget.interruptible():
        part = budget.part(budget.tol, _MATCH_SHARE if counted else 1.0, budget.watcher)
        answer, counting_bound, basis = (
            solve_match(rules, route.in_wars, part, seed, start),
            None,
            None,
        )
        if counted:
            limit = math.inf if route.request.max_seconds else counting_seconds
            counting_bound, games = measure_counting_bound(
                rules, answer, budget.within(limit), seed
            )
            basis = (
                f"the match with independent draws, checked in {games:,} matches that count cards"
            )
    low, high = (rules.stake * bound for bound in answer.bounds[opening(rules)])
    return Solution(
        game=game,
        value=((low + high) / 2, -(low + high) / 2),
        bounds=None if counted else (low, high),
        nash_conv=None if counted else high - low,
        converged=not counted and high - low <= route.tol,
        method=route.method,
        seconds=budget.seconds + (earlier.seconds if earlier else 0.0),
        basis=basis,
        _margin=0.0
        if counting_bound is None
        else (high - low) / 2 + rules.stake * float(counting_bound[0]),
        _play=MatchPolicy(rules, answer, counting_bound),
    )


def train_auction(game: Auction, route: Plan, earlier: Solution | None, budget: Budget) -> Solution:
    """Train a strategy, or train one further, and write a checkpoint now and then."""
    request, play = route.request, TrainedPolicy(game)
    before = earlier._play if earlier and isinstance(earlier._play, TrainedPolicy) else None
    training = copy.deepcopy(before and before.training) or Training.blank(play.spec, request.seed)
    play.training, spent = training, earlier.seconds if earlier and before else 0.0
    budget.max_seconds = (request.max_seconds or TRAINING_SECONDS) - request.seconds_done
    if earlier and before and budget.max_seconds <= 0:
        return earlier

    def sample(number: int) -> Floats:
        rng = np.random.default_rng([training.seed, 0, number])
        games = shuffled(play.spec, _ROUNDS_EACH // game.rules.length, rng)
        return np.array(self_play(play.spec, play.start, training.average, *games))

    with budget.interruptible(), working(budget, "training") as workers:

        def solution() -> Solution:
            values = np.array(workers.map(sample, range(_SAMPLES)))
            found = Solution(
                game=game,
                value=tuple(values.mean(0).tolist()),
                bounds=None,
                nash_conv=None,
                converged=False,
                method=ESTIMATE,
                seconds=spent + budget.seconds,
                basis=f"self-play by a strategy trained on {training.games:,} games, whose "
                "distance from equilibrium is not measured at this size",
                _margin=margin_of(values),
                _play=play,
            )
            if request.checkpoint:
                found.save(request.checkpoint)
            return found

        while True:
            stretch = budget.within(CHECKPOINT_SECONDS if request.checkpoint else math.inf)
            train(play.spec, play.start, training, workers, stretch)
            found = solution()
            if budget.spent:
                return found
