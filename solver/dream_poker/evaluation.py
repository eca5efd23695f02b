"""Values positions as well as the budget allows: exactly, on groups of cards, or by playouts.

An iteration is one sample. A sample that is predicted to take long counts as several.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.errors import TooLargeError
from bluffsolve.solver.dream_poker.n_player import NPlayerSolver
from bluffsolve.solver.dream_poker.playouts import play_out
from bluffsolve.solver.dream_poker.two_player import TwoPlayerSolver, two_player_worths
from bluffsolve.solver.dream_poker.work import NOMINAL_THREADS, induction_seconds, seconds_ahead
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError
from bluffsolve.solver.runtime.statistics import MIN_SAMPLES, gather, margin_of, stacked
from bluffsolve.solver.runtime.workers import THREADS, Workers

GROUPS = (2, 3, 4, 5, 7, 9, 11, 14, 21)
PLAYOUT_ALLOWANCE = 0.2  # see docs/benchmarks.md for this and for `group_allowance`
_PROMISED = 7  # groups, that a run with no time limit may be asked to reach
_EXACT_SHARE = 0.8  # of the time; an estimate takes over from an induction that has not ended
_SAMPLES_WANTED, _DEALS_WANTED = 4, 100
_PLAYOUTS = 32  # in one sample
_HOPELESS_SECONDS = 3600
_PAYOFF_RANGE = 2.0
# Predicted seconds, which stand in for the clock where work is the only limit.
_NOMINAL_SECONDS, _ITERATION_SECONDS = 10.0, 0.25
_SAMPLE_PACE = 0.4  # a sample's seconds for each one that `seconds_ahead` predicts


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What some positions are worth, and for an estimate, what is known of its error."""

    worths: Floats  # a `Worth` for each position
    basis: str | None = None  # what an estimate rests on
    sampling_margin: float | None = None  # at 95%: the widest among the values
    bias_allowance: float | None = None  # None in an estimate whose bias is unknown
    samples: Floats | None = None  # (samples, positions, seats)

    @property
    def error(self) -> float:
        return min((self.sampling_margin or 0.0) + (self.bias_allowance or 0.0), _PAYOFF_RANGE)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.worths, self.error, self.basis))


def group_allowance(groups: int, positions: Sequence[Position]) -> float:
    """Return the room left for the bias of knowing which cards stand for the groups."""
    rounds = max(position.rounds_left for position in positions)
    vetoes = max(sum(position.vetoes) for position in positions)
    return float((0.03 * max(rounds - 1, 0) + 0.06 * vetoes) / groups**1.2 + 0.002 * vetoes)


def min_error(rules: Rules, positions: Sequence[Position]) -> float:
    """Return the least error that an estimate is sure to reach in good time."""
    return 2 * (group_allowance(_PROMISED, positions) if rules.players == 2 else PLAYOUT_ALLOWANCE)


def bias_kept(rules: Rules) -> float:
    """Return the share of an allowance that a mean over deals needs.

    Where the seats have equal rights, a bias that favours a hand cancels as the deal goes round.
    """
    return 1 / 2 if rules.coalition or len(set(rules.vetoes)) > 1 else 1 / 10


def check_reach(exact_seconds: float, tol: float, floor: float) -> None:
    """Refuse work with no time limit that might not end."""
    if exact_seconds > _HOPELESS_SECONDS and tol < floor:
        raise TooLargeError(
            "An exact answer would take more than an hour here, and an estimate cannot promise "
            f"an error under {floor:.2g}. Give max_seconds too, or use fewer rounds or vetoes."
        )


class Evaluator:
    """Values the positions of one game, from one seed."""

    def __init__(self, rules: Rules, workers: Workers, seed: int) -> None:
        self._rules, self._workers, self._seed = rules, workers, seed
        self._halt = np.zeros(1, dtype=np.bool_)
        self._two_player = TwoPlayerSolver(rules, self._halt)

    def best(self, positions: Sequence[Position], budget: Budget) -> Evaluation:
        """Value positions that share a deck. With no limit, go on until `tol` is met."""
        needed = induction_seconds(self._rules, positions, repeatable=budget.repeatable)
        if budget.repeatable:
            exact = self.exact(positions, budget) if needed <= _NOMINAL_SECONDS else None
            return exact or self.estimate(positions, budget)
        if budget.max_seconds < math.inf:
            exact = None
            if needed < budget.remaining:
                exact = self.exact(positions, budget.part(0, _EXACT_SHARE, budget.watcher))
            return exact or self.estimate(positions, budget)
        check_reach(needed, budget.tol, floor := min_error(self._rules, positions))
        seconds = 10.0
        while True:
            worth_it = budget.tol < floor or needed < 4 * seconds
            if worth_it and (exact := self.exact(positions, budget)):
                return exact
            found = self.estimate(positions, budget.within(seconds))
            if found.error <= budget.tol or budget.interrupted:
                return found
            seconds *= 4

    def exact(self, positions: Sequence[Position], budget: Budget) -> Evaluation | None:
        if self._rules.players > 2:
            solver = NPlayerSolver(self._rules, budget)
            try:
                return Evaluation(np.array([solver.worth(position) for position in positions]))
            except OutOfTimeError:
                return None
        values = self._two_player.exact(positions, self._workers, budget)
        if values is None:
            return None
        return Evaluation(two_player_worths(values, self._two_player.worst_gap, positions))

    def estimate(self, positions: Sequence[Position], budget: Budget) -> Evaluation:
        groups, max_samples = None, math.inf
        if self._rules.players == 2 and budget.repeatable:
            groups, max_samples = self._groups_by_work(positions, budget)
        elif self._rules.players == 2:
            groups = self._groups_by_time(positions, budget)
        found = self.on_groups(positions, groups, budget, max_samples) if groups else None
        return found or self.by_playouts(partial(self.play, positions), budget)

    def _groups_by_work(
        self, positions: Sequence[Position], budget: Budget
    ) -> tuple[int | None, float]:
        """Return the most groups that leave work for enough samples, and how many samples."""
        chosen, samples, total = None, 0.0, budget.max_iterations * _ITERATION_SECONDS
        wanted = max(_SAMPLES_WANTED, math.sqrt(budget.max_iterations))
        for groups in GROUPS:
            each = _SAMPLE_PACE * self._work(positions, groups)
            if each > (total / wanted if chosen else max(total / wanted, _NOMINAL_SECONDS)):
                break
            chosen, samples = groups, max(total // each, _SAMPLES_WANTED)
            if _fine_enough(groups, positions, budget.tol):
                break
        return chosen, samples

    def _work(self, positions: Sequence[Position], groups: int) -> float:
        return sum(seconds_ahead(self._rules, position, groups) for position in positions) + 1e-9

    def _groups_by_time(self, positions: Sequence[Position], budget: Budget) -> int | None:
        """Return the most groups that leave time for enough samples, by timing part of one."""
        chosen, pace, cards = None, _SAMPLE_PACE, positions[0].deck.bit_count()
        self._two_player.sample([positions[0]._replace(rounds_left=0)], None, 0, 0)  # compiles
        for groups in GROUPS:
            work = self._work(positions, groups)
            allowed = budget.remaining / max(_SAMPLES_WANTED / THREADS, 1.5)
            if work * pace > allowed * (1.5 if chosen else 2):
                break
            trial = partial(self._two_player.sample, positions, groups, self._seed, rotations=1)
            start = budget.seconds
            if self._workers.map_until(trial, range(THREADS), budget, self._halt) is None:
                break
            pace = (budget.seconds - start) * math.ceil(cards / groups) / work
            if work * pace > allowed * (1 if chosen else 3):
                break
            chosen = groups
            if _fine_enough(groups, positions, budget.tol):
                break
        return chosen

    def on_groups(
        self, positions: Sequence[Position], groups: int, budget: Budget, most: float = math.inf
    ) -> Evaluation | None:
        def draw(number: int) -> Floats:
            return np.outer(self._two_player.sample(positions, groups, self._seed, number), (1, -1))

        allowance, samples = group_allowance(groups, positions), dict[int, Floats]()
        gather(draw, samples, self._workers, budget, self._halt, allowance=allowance, most=most)
        basis = f"inductions in which one card stands for each of {groups} groups of the deck"
        return _mean(samples, allowance, basis) if len(samples) > 1 else None

    def play(self, positions: Sequence[Position], number: int) -> Floats:
        rng = np.random.default_rng([self._seed, number])
        return play_out(self._rules, positions, _PLAYOUTS, rng)

    def by_playouts(
        self, draw: Callable[[int], Floats], budget: Budget, allowance: float = PLAYOUT_ALLOWANCE
    ) -> Evaluation:
        first = int(min(_SAMPLES_WANTED, max(budget.max_iterations, MIN_SAMPLES)))
        samples = {number: draw(number) for number in range(first)}  # an answer, even with no time
        gather(draw, samples, self._workers, budget, self._halt, allowance=allowance)
        basis = f"samples of {_PLAYOUTS} playouts each, by a stand-in for good play"
        return _mean(samples, allowance, basis)

    def over_deals(self, budget: Budget) -> Evaluation:
        """Estimate the game's value. Each random deal is passed round all seats."""
        rules = self._rules

        def dealt(number: int) -> list[Position]:
            hands = rules.deal(random.Random(f"{self._seed} {number}"))
            return [rules.start(hands[turn:] + hands[:turn]) for turn in range(rules.players)]

        def solved(number: int) -> Floats:
            if rules.players == 2:
                values = self._two_player.sample(
                    dealt(number), groups, self._seed, number, rotations=1
                )
                return np.outer(values.mean(), (1, -1))
            solver = NPlayerSolver(rules, budget.part(0, 1))
            try:
                worths = np.array([solver.worth(position) for position in dealt(number)])
            except OutOfTimeError:
                self._halt[0] = True
                return np.zeros(0)
            return np.array(worths[:, : rules.players].mean(0, keepdims=True))

        def played(number: int) -> Floats:
            return np.array(self.play(dealt(number), number).mean(0, keepdims=True))

        kept = bias_kept(rules)
        first, each = dealt(0)[0], min(budget.remaining, 60) * THREADS / _DEALS_WANTED
        if budget.repeatable:
            each = _NOMINAL_SECONDS * NOMINAL_THREADS / _DEALS_WANTED
        for groups in (None, *(reversed(GROUPS) if rules.players == 2 else ())):
            share = min(groups / first.deck.bit_count(), 1) if groups else 1
            allowance = kept * group_allowance(groups, [first]) if groups else 0.0
            needed = (
                budget.max_seconds == math.inf
                and not budget.counts_work
                and groups == _PROMISED
                and allowance > budget.tol / 4
            )
            if needed or seconds_ahead(rules, first, groups) * share < each:
                samples: dict[int, Floats] = {}
                gather(solved, samples, self._workers, budget, self._halt, allowance=allowance)
                how = f"with one card for each of {groups} groups" if groups else "by induction"
                if len(samples) > 1:
                    return _mean(samples, allowance, f"random deals, each solved {how}")
                break
        return self.by_playouts(played, budget, kept * PLAYOUT_ALLOWANCE)


def _fine_enough(groups: int, positions: Sequence[Position], tol: float) -> bool:
    return groups >= positions[0].deck.bit_count() or group_allowance(groups, positions) < tol / 2


def _mean(by_number: dict[int, Floats], allowance: float, basis: str) -> Evaluation:
    samples = stacked(by_number)
    margin = min(margin_of(samples), _PAYOFF_RANGE)
    worths = np.tile(samples.mean(0), 2)
    return Evaluation(worths, f"{len(samples):,} {basis}", margin, allowance, samples)
