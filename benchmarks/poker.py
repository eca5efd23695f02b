"""Dream poker's jobs. Each runs in a process of its own."""

import random
import time
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import linprog

import bluffsolve as bs
from bluffsolve.analysis.families.dream_poker.stage import Stage, successors
from bluffsolve.games.dream_poker.cards import cards_in
from bluffsolve.games.dream_poker.history import past_vetoes
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.situation import read_situation
from bluffsolve.solver.dream_poker.evaluation import Evaluation, Evaluator
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working


def exact_seconds(params: dict[str, Any], situation: dict[str, Any], deals: int) -> list[float]:
    """Time exact advice on random deals. Return the seconds, and then the largest NashConv."""
    game, seconds, gap = bs.load_game("dream_poker", **params), [], 0.0
    bs.recommend(game, rounds_left=2, vetoes=0, progress=False)
    for seed in range(deals):
        start = time.perf_counter()
        gap = max(gap, bs.recommend(game, tol=0, seed=seed, progress=False, **situation).error)
        seconds.append(time.perf_counter() - start)
    return [*seconds, gap]


def against_scipy(seed: int) -> tuple[float, float, float]:
    """Solve two rounds of a real deal by both inductions. Return the times and the difference."""
    rules = bs.load_game("dream_poker", rounds=2, vetoes=0).rules
    hands = rules.deal(random.Random(seed))

    @cache
    def value(position: Position) -> float:
        if not position.rounds_left:
            return rules.payoffs(position.hands)[0]
        return float(np.mean([bids(position.without(c), c) for c in cards_in(position.deck)]))

    def bids(position: Position, turned: int) -> float:
        def after(*pair: int) -> float:
            winner = rules.winner(pair)
            assert winner is not None
            return value(position.after_win(winner, pair[winner], turned))

        first, second = map(cards_in, position.hands)
        matrix = np.array([[after(bid, other) for other in second] for bid in first])
        return 2 - 1 / -linprog(-np.ones(5), A_ub=2 - matrix.T, b_ub=np.ones(5)).fun

    start = time.perf_counter()
    theirs, their_seconds = value(rules.start(hands)), time.perf_counter() - start
    with working(Budget(), "") as workers:
        seconds = []
        for _ in range(6):  # a new evaluator remembers nothing
            evaluator, start = Evaluator(rules, workers, 0), time.perf_counter()
            ours = evaluator.exact([rules.start(hands)], Budget())
            seconds.append(time.perf_counter() - start)
    assert ours is not None
    return their_seconds, float(np.median(seconds)), abs(theirs - ours.worths[0, 0])


def opening(players: int, max_seconds: float, deals: int) -> list[tuple[float, float]]:
    """Ask about real openings. Return the seconds and the error of each."""
    game, found = bs.load_game("dream_poker", players=players), []
    bs.recommend(game, max_iterations=2, progress=False)  # loads the kernels
    for seed in range(deals):
        start = time.perf_counter()
        advice = bs.recommend(game, max_seconds=max_seconds, seed=seed, progress=False)
        found.append((time.perf_counter() - start, advice.error))
    return found


def estimator(
    params: dict[str, Any], situation: dict[str, Any], deals: int
) -> list[tuple[float, float, float]]:
    """Force an estimate where the truth is known, with 32 playouts or so.

    Returns:
        For each deal: the EV that the advice loses to the true equilibrium's other seats, the most
        by which its value or any EV is wrong, and the error that it claims.
    """
    rules, found = bs.load_game("dream_poker", **params).rules, []
    with working(Budget(), "") as workers:
        for seed in range(deals):
            asked = read_situation(rules, situation, seed)
            positions, evaluator = successors(asked.state), Evaluator(rules, workers, seed)
            truth = evaluator.exact(positions, Budget())
            guess = evaluator.estimate(positions, Budget(max_iterations=4))
            assert truth
            found.append((*_compared(asked, truth, guess), guess.error))
    return found


def _compared(asked: Any, truth: Evaluation, guess: Evaluation) -> tuple[float, float]:
    true, guessed = (
        Stage(asked.state, one).decide(asked.state, asked.seat) for one in (truth, guess)
    )
    loss = wrong = 0.0
    if true.follow_up and guessed.follow_up:
        loss = true.values.max() - guessed.probabilities @ true.values
        wrong = np.abs(guessed.values - true.values).max()
        true, guessed = true.follow_up, guessed.follow_up
    loss += true.values.max() - guessed.probabilities @ true.values
    wrong = max(wrong, abs(guessed.values.max() - true.values.max()))
    # A bid's EV is stated against the beliefs that come with it, so the truth is taken so too.
    worth = dict(zip(successors(asked.state), truth.worths, strict=True))
    bidding = past_vetoes(asked.state)
    for action, ev in zip(guessed.actions, guessed.values, strict=True):
        real = 0.0
        for others, chance in guessed.beliefs.items():
            state = bidding
            for bid in (action, *str(others).split("/")):
                state = state.child(bid)
            real += chance * worth[state.position][0]
        wrong = max(wrong, abs(ev - real))
    return float(loss), float(wrong)
