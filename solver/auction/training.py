"""Sampled CFR on the abstraction.

Each decision of a self-played game probes every option with a rollout to the end of the round
(Gibson et al., 2012, "Generalized Sampling and Variance in Counterfactual Regret Minimization").
The games of an iteration only read the tables, and their updates are added in a fixed order. So
the result depends on the seed and the number of iterations, and on neither threads nor restarts.
"""

import itertools
from dataclasses import dataclass
from functools import partial

import numpy as np

from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.abstraction import (
    MAX_OPTIONS,
    NO_MOVE,
    ROW,
    ROWS,
    classes,
    strategy,
)
from bluffsolve.solver.auction.playout import play_on
from bluffsolve.solver.auction.rules import copy, deal, payoff, play, total_of
from bluffsolve.solver.auction.value_function import (
    MAX_FEATURES,
    blank_moments,
    describe,
    expected_totals,
    fit,
    value_function,
)
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.kernels import bare_kernel, kernel
from bluffsolve.solver.runtime.rng import pick, roll
from bluffsolve.solver.runtime.workers import Workers

_SHARDS, _MAX_GAMES = 8, 16  # an iteration's jobs, and the games in each
_MAX_UPDATES = 1 << 16  # from one job
_EXPLORATION, _HIGH_EXPLORATION = 0.12, 0.6  # how often a seat moves at random; 1 in 10 is high


@dataclass
class Training:
    """All that a training needs to go on, and its policy: `average`."""

    regrets: Floats
    average: Floats
    moments: Floats
    iterations: int = 0
    games: int = 0
    seed: int = 0

    @classmethod
    def blank(cls, spec: Ints, seed: int) -> "Training":
        return cls(np.zeros(ROWS * ROW), np.zeros(ROWS * ROW), blank_moments(spec), seed=seed)


def shuffled(spec: Ints, games: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Return the order of each source's cards in some games, and each game's seed."""
    orders = np.tile(np.arange(spec[at.CARDS]), (games, spec[at.SOURCES], 1))
    return rng.permuted(orders, axis=2), rng.integers(1 << 62, size=games)


def train(
    spec: Ints,
    start: Ints,
    training: Training,
    workers: Workers,
    budget: Budget,
    iterations: float = np.inf,
) -> None:
    """Add iterations while the budget allows, up to `iterations` in all. Add at least one."""
    places = np.zeros((_SHARDS, _MAX_UPDATES, 4), dtype=np.int64)
    amounts = np.zeros((_SHARDS, _MAX_UPDATES, 2))
    for done in itertools.count(1):
        number = training.iterations + 1
        games = min(1 + number // 16, _MAX_GAMES)
        rng = np.random.default_rng([training.seed, number])
        orders, seeds = shuffled(spec, _SHARDS * games, rng)
        moments = np.zeros((_SHARDS, *training.moments.shape))
        probe = partial(_probe, spec, start, training.regrets, fit(training.moments))
        shards = zip(
            np.split(orders, _SHARDS),
            np.split(seeds, _SHARDS),
            places,
            amounts,
            moments,
            strict=True,
        )
        jobs = [partial(probe, *shard) for shard in shards]
        for shard, count in enumerate(workers.map(lambda job: job(), jobs)):
            log = places[shard, :count], amounts[shard, :count]
            _add(*log, float(number), training.regrets, training.average)
        training.moments = training.moments * max(1 - 8 / number, 0.8) + moments.sum(0)
        training.iterations, training.games = number, training.games + len(seeds)
        workers.budget.report(workers.stage)
        if not budget.allows(done) or number >= iterations:
            return


@kernel(error_model="numpy")
def _probe(
    spec: Ints,
    start: Ints,
    regrets: Floats,
    model: Floats,
    orders: Ints,
    seeds: Ints,
    places: Ints,
    amounts: Floats,
    moments: Floats,
) -> int:
    """Play some games, write down their updates, and return the number of these.

    Args:
        places: (updates, 4). Three rows, and the place within each: 0 counts a visit.
        amounts: (updates, 2). An option's regret, and the chance with which it was played.
    """
    state, line, seats, logged = start.copy(), start.copy(), spec[at.PLAYERS], 0
    moves, later_moves = np.zeros(MAX_OPTIONS, np.int64), np.zeros(MAX_OPTIONS, np.int64)
    chances, later, values = np.zeros(MAX_OPTIONS), np.zeros(MAX_OPTIONS), np.zeros(MAX_OPTIONS)
    before, features = np.zeros((seats, MAX_FEATURES)), np.zeros((seats, MAX_FEATURES))
    totals, first_totals = np.zeros(seats), np.zeros(seats)
    for game in range(len(seeds)):
        copy(start, state)
        deal(spec, state, orders[game])
        counter = seeds[game]
        for round_ in range(spec[at.ROUNDS]):
            size = describe(spec, state, before)
            for seat in range(seats):
                first_totals[seat] = total_of(state, seat)
            while state[at.ROUND] == round_:
                seat, count = state[at.TURN], strategy(spec, regrets, state, moves, chances)
                counter, mean, available = counter + (1 << 24), 0.0, 0
                for option in range(count):
                    available += moves[option] != NO_MOVE
                if available > 1 and logged + count < len(places):
                    for option in range(count):
                        if moves[option] != NO_MOVE:
                            copy(state, line)
                            play(spec, line, moves[option])
                            play_on(spec, regrets, line, round_ + 1, counter, later_moves, later)
                            values[option] = value_function(
                                spec, model, line, seat, features, totals
                            )
                            mean += chances[option] * values[option]
                    rows = classes(spec, state)
                    for option in range(-1, count):
                        if option < 0 or moves[option] != NO_MOVE:
                            places[logged, 0], places[logged, 1], places[logged, 2] = rows
                            places[logged, 3] = option + 1
                            amounts[logged, 0] = values[option] - mean
                            amounts[logged, 1], logged = chances[option], logged + 1
                epsilon = _HIGH_EXPLORATION if roll(seeds[game] - seat) < 0.1 else _EXPLORATION
                for option in range(count):
                    if moves[option] != NO_MOVE:
                        chances[option] += epsilon * (1 / available - chances[option])
                play(spec, state, moves[pick(chances, count, roll(counter))])
            expected_totals(spec, model, state, features, totals)
            _note_gains(before, size, first_totals, totals, moments[round_])
    return logged


@bare_kernel
def _note_gains(
    features: Floats, size: int, before: Floats, after: Floats, moments: Floats
) -> None:
    mean = 0.0
    for seat in range(len(before)):
        mean += (after[seat] - before[seat]) / len(before)
    for seat in range(len(before)):
        features[seat, size], features[seat, size + 1] = after[seat] - before[seat] - mean, 1.0
        for row in range(size + 2):
            for column in range(size + 2):
                moments[row, column] += features[seat, row] * features[seat, column]


@bare_kernel
def _add(places: Ints, amounts: Floats, weight: float, regrets: Floats, average: Floats) -> None:
    """Weight regrets by the iteration and the average by its square, as discounted CFR does."""
    for update in range(len(places)):
        for level in range(3):
            place = places[update, level] + places[update, 3]
            regrets[place] += weight * amounts[update, 0] if places[update, 3] else 1.0
            average[place] += weight**2 * amounts[update, 1] if places[update, 3] else 1.0


@kernel(error_model="numpy")
def self_play(spec: Ints, start: Ints, table: Floats, orders: Ints, seeds: Ints) -> Floats:
    """Return each seat's mean payoff over some games."""
    state, mean = start.copy(), np.zeros(spec[at.PLAYERS])
    moves, chances = np.zeros(MAX_OPTIONS, np.int64), np.zeros(MAX_OPTIONS)
    for game in range(len(seeds)):
        copy(start, state)
        deal(spec, state, orders[game])
        play_on(spec, table, state, spec[at.ROUNDS], seeds[game], moves, chances)
        for seat in range(len(mean)):
            mean[seat] += payoff(spec, state, seat) / len(seeds)
    return mean
