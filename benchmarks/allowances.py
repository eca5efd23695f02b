"""Derives and checks the allowances for bias in the variants of dream poker that have no network.

    nice -n 19 python benchmarks/allowances.py

It prints the constants of solver/dream_poker/allowances.py, and fails if that file holds others.
All work is counted and seeded. A *miss* is the most by which an estimate is wrong among the
positions that may follow one decision. It includes sampling noise, so it overstates the bias.
"""

import math
import random
import sys
from functools import cache
from typing import NamedTuple

import numpy as np
from poker_answers import FIRST_CHECKED_SEED, decision

from bluffsolve.games.dream_poker.cards import RANKS
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker import allowances
from bluffsolve.solver.dream_poker.evaluation import Evaluator
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

GROUPS, SAMPLES, PLAYOUT_SAMPLES = (2, 5, allowances.MAX_MEASURED_GROUPS), 4, 16


class Case(NamedTuple):
    """A kind of decision: a card has just been turned in a game of so many rounds."""

    rounds: int
    vetoes: tuple[int, ...]  # by seat
    deals: int


FITTED = [
    Case(3, (0, 0), 40),
    Case(2, (1, 1), 40),
    Case(3, (1, 0), 30),
    Case(4, (0, 0), 20),
    Case(2, (0, 0, 0), 40),
]
HELD_OUT = [Case(3, (1, 1), 20), Case(4, (1, 0), 4)]  # one card deeper


class Trial(NamedTuple):
    """The positions that may follow one decision, and each estimator's miss."""

    rules: Rules
    positions: list[Position]
    misses: dict[int | None, float]  # by the number of groups, or None for playouts


@cache
def trial(rounds: int, vetoes: tuple[int, ...], seed: int) -> Trial:
    rng, players = random.Random(seed), len(vetoes)
    ranks = RANKS[-rng.choice((allowances.MIN_RANKS, 10, len(RANKS))) :]
    size = rng.randint(allowances.MIN_HAND_SIZE, 5)
    rules, positions = decision(rounds, vetoes, seed, ranks=ranks, hand_size=size)
    with working(Budget(), "") as workers:
        evaluator = Evaluator(rules, workers, seed)
        truth = evaluator.exact(positions, Budget()).worths[:, :players]
        samples = {None: np.array([evaluator.play(positions, n) for n in range(PLAYOUT_SAMPLES)])}
        for groups in GROUPS if players == 2 else ():
            budget = Budget(-1, max_iterations=SAMPLES)
            samples[groups] = evaluator.on_groups(positions, groups, budget).samples
    misses = {key: float(np.abs(found.mean(0) - truth).max()) for key, found in samples.items()}
    return Trial(rules, positions, misses)


def trials(case: Case, first_seed: int = 0) -> list[Trial]:
    return [trial(case.rounds, case.vetoes, first_seed + deal) for deal in range(case.deals)]


def depth(case: Case) -> int:
    return allowances.depth_of(trial(case.rounds, case.vetoes, FIRST_CHECKED_SEED).positions)


def high_miss(case: Case, groups: int | None) -> float:
    """Return a miss that at least 95% of a case's fitted deals stay within."""
    return float(np.quantile([t.misses[groups] for t in trials(case)], 0.95, method="higher"))


def rounded_up(number: float) -> float:
    return math.ceil(1000 * number) / 1000


def fit_groups() -> tuple[float, float]:
    """Fit scale * (depth - 1) / groups^exponent, so that it lies above every case's high miss."""
    cases = [case for case in FITTED if len(case.vetoes) == 2]
    steps = np.array([[high_miss(c, g) / (depth(c) - 1) for g in GROUPS] for c in cases]).max(0)
    exponent = round(-float(np.polyfit(np.log(GROUPS), np.log(steps), 1)[0]), 2)
    return rounded_up((steps * np.power(GROUPS, exponent)).max()), exponent


def fit_playouts(players: int) -> tuple[int, float]:
    cases = [case for case in FITTED if len(case.vetoes) == players]
    return max(map(depth, cases)), rounded_up(max(high_miss(case, None) for case in cases))


def check(case: Case) -> None:
    """Print how often the source's allowances cover the miss, on deals that were not fitted."""
    found = trials(case, FIRST_CHECKED_SEED)
    print(f"{case.rounds} rounds, vetoes {case.vetoes}, depth {depth(case)}, {case.deals} deals")
    for groups in found[0].misses:
        allowance = allowances.allowance_for(found[0].rules, found[0].positions, groups)
        misses = np.array([each.misses[groups] for each in found])
        claim = "no allowance"
        if allowance is not None:
            claim = f"allowance {allowance:.3f} covers {np.sum(misses <= allowance)}"
        method = f"{groups} groups" if groups else "playouts"
        print(f"  {method}: mean miss {misses.mean():.3f}, largest {misses.max():.3f}; {claim}")


def main() -> None:
    groups, playouts = fit_groups(), {players: fit_playouts(players) for players in (2, 3)}
    print(f"GROUP_SCALE, GROUP_EXPONENT = {groups[0]}, {groups[1]}")
    print(f"PLAYOUT_ALLOWANCES = {playouts}")
    held = (allowances.GROUP_SCALE, allowances.GROUP_EXPONENT), allowances.PLAYOUT_ALLOWANCES
    if held != (groups, playouts):
        sys.exit("Copy these lines into solver/dream_poker/allowances.py, and run this again.")
    for case in FITTED + HELD_OUT:
        check(case)


if __name__ == "__main__":
    main()
