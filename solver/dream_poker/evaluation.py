"""Values positions as well as the budget allows: exactly, or by one of three estimators.

An iteration is one sample. A sample that is predicted to take long counts as several.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.errors import TooLargeError
from bluffsolve.solver.dream_poker.allowances import MAX_MEASURED_DEPTH, allowance_for, depth_of
from bluffsolve.solver.dream_poker.guided import GuidedPlay, luck_for
from bluffsolve.solver.dream_poker.n_player import NPlayerSolver
from bluffsolve.solver.dream_poker.networks import Facts, Trained, trained_for
from bluffsolve.solver.dream_poker.playouts import play_out
from bluffsolve.solver.dream_poker.two_player import TwoPlayerSolver, two_player_worths
from bluffsolve.solver.dream_poker.work import NOMINAL_THREADS, induction_seconds, seconds_ahead
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError
from bluffsolve.solver.runtime.statistics import (
    MIN_SAMPLES,
    even_out,
    gather,
    margin_of,
    margins_of,
    may_agree_by_chance,
    stacked,
)
from bluffsolve.solver.runtime.workers import THREADS, Workers

GROUPS = (2, 3, 4, 5, 7, 9, 11, 14, 21)
# What a run with no limit may be asked to reach.
MIN_SAMPLING_MARGIN, _PROMISED_GROUPS = 0.005, 7
# With three sides or more and so many samples, a decision states the margin of its own EVs alone.
SAMPLES_FOR_OWN_MARGIN = 8
_EXACT_SHARE = 0.8  # of the time; an estimate takes over from an induction that has not ended
_SAMPLES_WANTED, _DEALS_WANTED = 4, 100
_PLAYOUTS = 32  # in one sample
_GUIDED_PLAYOUTS = 16  # of one seat's value, in one counted sample. A timed sample has one playout.
_EVEN_SHARE, _EVEN_SAMPLES = 0.3, 12  # at least so much time, and so many samples, go to all alike
_HOPELESS_SECONDS = 3600
_PAYOFF_RANGE = 2.0
_SIMPLIFIED = "a deck simplified to {} groups of cards"
_PLAYED, _GUIDED = "playouts with a heuristic policy", "playouts by a value network"
_EXTRAPOLATED = "; the allowance for bias is extrapolated from shorter games"
_OTHER_CHART = ", which was trained on other charts"
_UNMEASURED_LOOK = 0.1  # playouts with a wider margin are taken to be worse than a lookahead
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
    facts: Facts | None = None  # of the network that made the estimate

    @property
    def error(self) -> float:
        return min((self.sampling_margin or 0.0) + (self.bias_allowance or 0.0), _PAYOFF_RANGE)


def min_error(rules: Rules, positions: Sequence[Position]) -> float:
    """Return the least error that an estimate is sure to reach in good time."""
    return max(2 * (_promised_allowance(rules, positions) or 0.0), MIN_SAMPLING_MARGIN)


def _promised_allowance(rules: Rules, positions: Sequence[Position]) -> float | None:
    if trained := trained_for(rules, positions):
        return _network_allowance(trained.facts, positions)[0]
    return allowance_for(rules, positions, _PROMISED_GROUPS if rules.players == 2 else None)


def _network_allowance(facts: Facts, positions: Sequence[Position]) -> tuple[float | None, str]:
    """Return the room for the bias of a network's playouts, and what the basis adds about it."""
    if not facts.allowances:
        return None, _OTHER_CHART
    depth = depth_of(positions)
    return facts.allowances[depth], _EXTRAPOLATED if depth > facts.measured_depth else ""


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
        seconds = _NOMINAL_SECONDS
        unknown_bias = _promised_allowance(self._rules, positions) is None
        only_exact = budget.tol < floor or (unknown_bias and needed <= _HOPELESS_SECONDS)
        while True:
            if (only_exact or needed < 4 * seconds) and (exact := self.exact(positions, budget)):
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
        if trained := trained_for(self._rules, positions):
            return self.by_network(trained, positions, budget)
        groups, max_samples = None, math.inf
        if self._rules.players == 2 and budget.repeatable:
            groups, max_samples = self._groups_by_work(positions, budget)
        elif self._rules.players == 2:
            groups = self._groups_by_time(positions, budget)
        found = self.on_groups(positions, groups, budget, max_samples) if groups else None
        return found or self.by_playouts(positions, budget)

    def by_network(
        self, trained: Trained, positions: Sequence[Position], budget: Budget
    ) -> Evaluation:
        """Look one card ahead, and then correct that by playouts if they give a smaller error."""
        play, facts = GuidedPlay(self._rules, trained.network), trained.facts
        looked = np.array([*map(play.look, positions)])
        allowance, ending = _network_allowance(facts, positions)
        basis = f"one card of lookahead by a value network{ending}"
        room = None if allowance is None else allowance + facts.look_allowance
        found = Evaluation(np.tile(looked, 2), basis, 0.0, room)
        is_enough = room is not None and found.error <= budget.tol
        if guided := not is_enough and self._guided(play, positions, budget, allowance or 0.0):
            samples, counts = guided
            played = _mean(samples, allowance, f"{counts} {_GUIDED}{ending}")
            looks_good = found.error if room else _UNMEASURED_LOOK
            error = played.error
            if self._rules.players > 2 and len(samples) >= SAMPLES_FOR_OWN_MARGIN:
                error = float(margins_of(samples).max(0).mean()) + (allowance or 0.0)
            found = played if error <= looks_good else found
        return replace(found, facts=facts)

    def _guided(
        self, play: GuidedPlay, positions: Sequence[Position], budget: Budget, allowance: float
    ) -> tuple[Floats, str] | None:
        """Return samples, and in words how many playouts a position had. None if time ran out.

        Some positions are several times as noisy as others, so most of a time limit goes to those.
        """
        each = _GUIDED_PLAYOUTS // self._rules.players if budget.counts_work else 1
        deck, halt, found = positions[0].deck, self._halt, dict[int, Floats]()

        def draw(number: int) -> Floats:
            rng = np.random.default_rng([self._seed, number])
            total = np.zeros((len(positions), self._rules.players))
            for _ in range(each):
                luck = luck_for(deck, rng)
                for row, position in zip(total, positions, strict=True):
                    row += 0 if halt[0] else play.play_out(position, luck)
            return total / each

        def again(number: int, place: int, done: int) -> Floats:
            rng = np.random.default_rng([self._seed, number, done])
            return play.play_out(positions[place], luck_for(deck, rng))

        gathering = partial(gather, draw, found, self._workers, halt=halt, allowance=allowance)
        if budget.counts_work:
            gathering(budget)
        else:
            evenly = budget.part(budget.tol, _EVEN_SHARE, budget.watcher)
            gathering(budget, limit=_EVEN_SAMPLES)
            gathering(evenly)
        if len(samples := stacked(found)) < MIN_SAMPLES:
            return None
        if budget.counts_work:
            return samples, f"{each * len(samples):,}"
        counts = even_out(again, samples, self._workers, budget, halt, allowance).tolist()
        return samples, " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))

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
            if self._fine_enough(groups, positions, budget.tol):
                break
        return chosen, samples

    def _fine_enough(self, groups: int, positions: Sequence[Position], tol: float) -> bool:
        allowance = allowance_for(self._rules, positions, groups)
        within_tol = allowance is not None and allowance < tol / 2
        return within_tol or groups >= positions[0].deck.bit_count()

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
            if self._fine_enough(groups, positions, budget.tol):
                break
        return chosen

    def on_groups(
        self,
        positions: Sequence[Position],
        groups: int,
        budget: Budget,
        max_samples: float = math.inf,
    ) -> Evaluation | None:
        """Estimate on a simplified deck, or return None if the budget ends too soon."""

        def draw(number: int) -> Floats:
            return np.outer(self._two_player.sample(positions, groups, self._seed, number), (1, -1))

        allowance = allowance_for(self._rules, positions, groups)
        samples = self._gather(draw, budget, allowance, max_samples=max_samples)
        if len(samples) < MIN_SAMPLES:
            return None
        basis = f"{len(samples):,} samples of {_SIMPLIFIED.format(groups)}"
        if allowance and depth_of(positions) > MAX_MEASURED_DEPTH:
            basis += _EXTRAPOLATED
        return _mean(samples, allowance, basis)

    def by_playouts(self, positions: Sequence[Position], budget: Budget) -> Evaluation:
        allowance = allowance_for(self._rules, positions, None)
        samples = self._gather(partial(self.play, positions), budget, allowance, quick=True)
        return _mean(samples, allowance, f"{_PLAYOUTS * len(samples):,} {_PLAYED}")

    def play(self, positions: Sequence[Position], number: int) -> Floats:
        rng = np.random.default_rng([self._seed, number])
        return play_out(self._rules, positions, _PLAYOUTS, rng)

    def over_deals(self, budget: Budget) -> Evaluation:
        """Estimate the game's value. Each random deal is passed round all seats.

        A network's allowance for one deal holds for the mean. Other estimators' bias is unknown.
        """
        each = min(budget.remaining, 60) * THREADS / _DEALS_WANTED
        if budget.repeatable:
            each = _NOMINAL_SECONDS * NOMINAL_THREADS / _DEALS_WANTED
        first = self._dealt(0)[0]
        trained = trained_for(self._rules, [first])
        simplifies = self._rules.players == 2 and not trained
        for groups in (None, *(reversed(GROUPS) if simplifies else ())):
            share = min(groups / first.deck.bit_count(), 1) if groups else 1
            if seconds_ahead(self._rules, first, groups) * share < each:
                samples = self._gather(partial(self._solved_deal, groups, budget), budget, None)
                if len(samples) < MIN_SAMPLES:
                    break
                how = f"on {_SIMPLIFIED.format(groups)}" if groups else "exactly"
                basis = f"{len(samples):,} random deals, each solved {how}"
                return _mean(samples, None if groups else 0.0, basis)
        if trained:
            return self._deals_by_network(trained, budget)

        def played(number: int) -> Floats:
            return np.array(self.play(self._dealt(number), number).mean(0, keepdims=True))

        samples = self._gather(played, budget, None, quick=True)
        return _mean(samples, None, f"{len(samples):,} random deals, each valued by {_PLAYED}")

    def _deals_by_network(self, trained: Trained, budget: Budget) -> Evaluation:
        play, facts = GuidedPlay(self._rules, trained.network), trained.facts

        def played(number: int) -> Floats:
            starts, rng = self._dealt(number), np.random.default_rng([self._seed, number])
            luck = luck_for(starts[0].deck, rng)
            return np.array([np.mean([play.play_out(start, luck) for start in starts], axis=0)])

        allowance, ending = _network_allowance(facts, self._dealt(0))
        samples = self._gather(played, budget, allowance, quick=True)
        basis = f"{len(samples):,} random deals, each valued by {_GUIDED}{ending}"
        return replace(_mean(samples, allowance, basis), facts=facts)

    def _dealt(self, number: int) -> list[Position]:
        hands = self._rules.deal(random.Random(f"{self._seed} {number}"))
        return [self._rules.start(hands[turn:] + hands[:turn]) for turn in range(len(hands))]

    def _solved_deal(self, groups: int | None, budget: Budget, number: int) -> Floats:
        rules, positions = self._rules, self._dealt(number)
        if rules.players == 2:
            values = self._two_player.sample(positions, groups, self._seed, number, rotations=1)
            return np.outer(values.mean(), (1, -1))
        if exact := self.exact(positions, budget.part(0, 1)):
            return np.array(exact.worths[:, : rules.players].mean(0, keepdims=True))
        self._halt[0] = True
        return np.zeros(0)

    def _gather(
        self,
        draw: Callable[[int], Floats],
        budget: Budget,
        allowance: float | None,
        *,
        quick: bool = False,
        max_samples: float = math.inf,
    ) -> Floats:
        """Draw samples. If they are `quick`, draw a few even with no time left."""
        first = min(_SAMPLES_WANTED, max(budget.max_iterations, MIN_SAMPLES)) if quick else 0
        found, room = {number: draw(number) for number in range(int(first))}, allowance or 0.0
        gather(draw, found, self._workers, budget, self._halt, allowance=room, limit=max_samples)
        return stacked(found)


def _mean(samples: Floats, allowance: float | None, basis: str) -> Evaluation:
    width = _PAYOFF_RANGE if may_agree_by_chance(samples) else None
    margin = min(margin_of(samples, width), _PAYOFF_RANGE)
    return Evaluation(np.tile(samples.mean(0), 2), basis, margin, allowance, samples)
