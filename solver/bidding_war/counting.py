"""A battle of a match with the real deck: solved for the cards that remain.

Later battles and wars are valued as with independent draws, so all of this is an estimate.
"""

import random
from collections import Counter
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.standing import (
    EXACT_GUESS,
    PLAIN,
    WAR,
    Standing,
    after,
    final_payoff,
    opening,
)
from bluffsolve.solver.bidding_war.guesses import Guesses
from bluffsolve.solver.bidding_war.match import MatchAnswer, stakes_of
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError
from bluffsolve.solver.runtime.statistics import gather, margin_of, stacked
from bluffsolve.solver.runtime.workers import working

Cards = tuple[int, ...]
MAX_UNSEEN = 10  # with so few cards left, later battles are counted too, if there is time
_MIN_MATCHES, _MAX_MATCHES = 4, 2000
_BATTLES_AN_ITERATION = 10


class CountingEffect(NamedTuple):
    """What counting cards in later battles changed a first guesser's value by, in sampled matches.

    Both arrays go by the cards left in a stack, and hold the whole match at 0.
    """

    shift: Floats  # the size of the mean change
    margin: Floats  # the 95% sampling margin of that mean
    matches: int

    @property
    def bound(self) -> Floats:
        return self.shift + self.margin


def counted_battle(
    rules: Rules, answer: MatchAnswer, now: Standing, seen: Cards, budget: Budget
) -> tuple[Guesses, bool]:
    """Return the battle to solve, and whether the battles after it count cards too.

    They do if the budget lasts. An iteration solves ten of them.
    """
    if len(rules.deck) - len(seen) <= MAX_UNSEEN:
        try:
            return _to_the_end(rules, answer, now, seen, budget), True
        except OutOfTimeError:
            pass
    return Guesses(rules, seen).for_stakes(stakes_of(rules, answer.bounds, now).mean(0)), False


def _to_the_end(
    rules: Rules, answer: MatchAnswer, first: Standing, first_seen: Cards, budget: Budget
) -> Guesses:
    values = list(rules.counts)

    @cache
    def value(now: Standing, seen: Cards) -> float:
        if not budget.allows(value.cache_info().misses // _BATTLES_AN_ITERATION):
            raise OutOfTimeError
        guesses = battle(now, seen)
        wars = guesses.each_war(answer.war.mean())
        return guesses.bound(0, guesses.solve(0, wars), wars)

    def battle(now: Standing, seen: Cards) -> Guesses:
        guesses, stakes = Guesses(rules, seen), np.zeros((3, 2, len(values), len(values)))
        for a, b in np.argwhere(guesses.deals).tolist():
            gone = (*seen, values[a], values[b])
            rest = sorted((rules.counts - Counter(gone)).elements())
            for outcome, lost in np.ndindex(3, 2):
                later = after(rules, now, outcome, not lost)
                if later.is_over:
                    stakes[outcome, lost, a, b] = -final_payoff(rules, later)
                    continue
                extras = combinations(rest, 2 * (now.left - later.left - 1))
                worths = [value(later, tuple(sorted(gone + extra))) for extra in extras]
                stakes[outcome, lost, a, b] = -np.mean(worths)
        return guesses.for_stakes(stakes)

    return battle(first, first_seen)


def measure_counting(
    rules: Rules, answer: MatchAnswer, budget: Budget, seed: int
) -> CountingEffect:
    """Play seeded matches with each battle solved for its cards. An iteration is one match.

    A battle's value then differs from the one with independent draws, and the differences add up.
    At least four matches are played.
    """

    def draw(number: int) -> Floats:
        return _differences(rules, answer, random.Random(f"{seed} {number}"))

    with working(budget, "counting cards") as workers:
        samples = dict(enumerate(workers.map(draw, range(_MIN_MATCHES))))
        ignoring_tol, halt = budget.part(-1.0, 1.0, budget.watcher), np.zeros(1, dtype=np.bool_)
        gather(draw, samples, workers, ignoring_tol, halt, limit=_MAX_MATCHES)
    columns = [column[~np.isnan(column)] for column in stacked(samples).T]
    parts = {
        left: (abs(met.mean()), margin_of(met)) for left, met in enumerate(columns) if len(met) > 1
    }
    widest = max(parts.values(), key=sum)  # stands in for a stack that the matches seldom met
    shift, margin = np.array([parts.get(left, widest) for left in range(len(columns))]).T
    return CountingEffect(shift, margin, len(samples))


def _differences(rules: Rules, answer: MatchAnswer, rng: random.Random) -> Floats:
    deck, values = rng.sample(rules.deck, len(rules.deck)), list(rules.counts)
    now, steps, war = opening(rules), [], float(answer.war.mean())
    while not now.is_over:
        used = 2 * ((rules.stack or 0) - now.left)
        stakes = stakes_of(rules, answer.bounds, now).mean(0)
        guesses = Guesses(rules, tuple(deck[:used])).for_stakes(stakes)
        policy = guesses.solve(0, wars := guesses.each_war(war))
        steps.append((now.left, guesses.bound(0, policy, wars) - np.mean(answer.bounds[now])))
        own, other = deck[used : used + 2]
        [first] = rng.choices(rules.guesses, policy.first[values.index(own)].tolist())
        replies = policy.second[values.index(other), first - rules.guesses[0]]
        [second] = rng.choices(rules.guesses, replies.tolist())
        misses = abs(first - own - other), abs(second - own - other)
        outcome = WAR if misses[0] == misses[1] else PLAIN if min(misses) else EXACT_GUESS
        wins = rng.uniform(-1, 1) < war if outcome == WAR else misses[0] < misses[1]
        now = after(rules, now, outcome, wins)
    found, later = np.full((rules.stack or 0) + 1, np.nan), 0.0
    for left, difference in reversed(steps):
        found[left], later = -later, difference - later
    found[0] = later
    return found
