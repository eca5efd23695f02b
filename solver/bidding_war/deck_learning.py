"""Learns `DeckValues` from solved battles, from the last stage of a match back to the first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.standing import WAR, Standing
from bluffsolve.solver.bidding_war.deck_values import (
    SHORT_STACK,
    SMALL_DECK,
    DeckValues,
    Fit,
    by_stage,
    deals_of,
    deck_without,
    stage_of,
    unlearned_values,
)
from bluffsolve.solver.bidding_war.match import MatchAnswer, one_battle
from bluffsolve.solver.bidding_war.war import make_war
from bluffsolve.solver.bidding_war.war_subgame import WAR_TOL, solve_war_subgame
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import Workers, working

_BATTLES, _BATTLES_AN_ITERATION = 512, 8  # for each size of stack
_BATTLES_A_WAR, _MIN_SAMPLES, _AT_ONCE = 32, 4, 64
_WAR_SHARE = 0.25  # of the time
_PENALTIES = np.logspace(-6, 2, 17)  # of ridge regression, against the largest singular value


def learn_deck_values(rules: Rules, answer: MatchAnswer, budget: Budget, seed: int) -> DeckValues:
    """An iteration solves eight battles for each size of stack. Without a limit there are 64."""
    stack, stages = rules.stack or 0, by_stage(answer.bounds)
    values, errors = unlearned_values(rules, answer), np.zeros(stack + 1)
    samples = int(min(_BATTLES, _BATTLES_AN_ITERATION * budget.max_iterations))
    with working(budget, "what decks are worth") as workers:
        in_wars = budget.part(0.0, _WAR_SHARE)
        for left in range(SHORT_STACK + 1, stack + 1):
            if (cards := _cards_at(rules, left) - 2) <= SMALL_DECK:
                rng = np.random.default_rng([seed, 0, left])
                count = _MIN_SAMPLES if in_wars.spent else samples // _BATTLES_A_WAR
                decks = _decks(rules, cards, max(count, _MIN_SAMPLES), rng)
                values.wars[left] = _fit_wars(rules, decks, workers, seed)

        for done, ((left, battles), group) in enumerate(stages.items()):
            count = samples // sum(stage[0] == left for stage in stages)
            part = budget.part(0.0, 1 / (len(stages) - done))
            rng = np.random.default_rng([seed, 1, left, battles])
            miss, error = _fit_stage(values, group, max(count, _MIN_SAMPLES), workers, part, rng)
            values.misses[left] = max(values.misses[left], miss)
            errors[left] = max(errors[left], error)
    values.lasting[1:] = 2 * np.sqrt(np.cumsum(errors**2))[:-1]
    return values


def rough_war(rules: Rules, deck: Ints, seed: int) -> tuple[float, float]:
    """Bound what the war from a deck is worth to its opener, with the least work that may be."""
    gone = np.repeat(list(rules.counts), deck_without(rules, ()) - deck).tolist()
    war = make_war(replace(one_battle(rules), draws="deck"), tuple(gone))
    return solve_war_subgame(war, Budget(WAR_TOL, max_iterations=0), seed).bounds


def _cards_at(rules: Rules, left: int) -> int:
    return len(rules.deck) - 2 * ((rules.stack or 0) - left)


def _decks(rules: Rules, cards: int, count: int, rng: np.random.Generator) -> Ints:
    return rng.multivariate_hypergeometric(deck_without(rules, ()), cards, count)


def _fit_wars(rules: Rules, decks: Ints, workers: Workers, seed: int) -> Fit:
    bounds = np.array(workers.map(lambda deck: rough_war(rules, deck, seed), decks))
    values = bounds.mean(1)
    weights, miss = _ridge(_pairs(decks), values - values.mean())
    table = weights.reshape(decks.shape[1], -1) + values.mean()
    return Fit(table, 2 * miss + float(np.ptp(bounds, axis=1).mean()) / 2)


def _fit_stage(
    values: DeckValues,
    group: Sequence[Standing],
    count: int,
    workers: Workers,
    budget: Budget,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Add a stage to the values. Return its typical miss, and the error of its mean."""
    rules, slopes = values.rules, np.array([values.slopes[now] for now in group])
    chances = np.abs(slopes) + 1e-9  # a match that is decided needs no samples
    places = rng.choice(len(group), count, p=chances / chances.sum())
    decks = _decks(rules, _cards_at(rules, group[0].left), count, rng)

    def label(sample: int) -> tuple[float, float]:
        now, deck = group[places[sample]], decks[sample]
        found = values.solve(now, deck, stakes := values.stakes(now, deck))
        ties = values.battles.chances(found.guessing.first, found.guessing.second)[-1]
        at_stake = (deals_of(deck) * ties * np.ptp(stakes[WAR], axis=0)).sum() / 2
        return found.value - values.value(now, deck), at_stake * values.war(now, deck).miss

    labels = workers.map(label, range(_MIN_SAMPLES))
    while len(labels) < count and not budget.spent:
        labels += workers.map(label, range(len(labels), min(len(labels) + _AT_ONCE, count)))
    (added, in_wars), places = np.transpose(labels), places[: len(labels)]
    columns = [slopes[places, None] * _pairs(decks[: len(labels)])]
    if rules.payoff != "cards":  # how much counting changes then depends on the score
        columns.append(0.1 * np.abs(slopes).max() * np.eye(len(group))[places])
    mean = added @ slopes[places] / max(slopes[places] @ slopes[places], 1e-12)
    weights, miss = _ridge(np.hstack(columns), added - mean * slopes[places])
    table, shifts = np.split(weights, [columns[0].shape[1]])
    values.stages[stage_of(group[0])] = table.reshape(decks.shape[1], -1) + mean
    values.shifts.update(zip(group, (0.1 * np.abs(slopes).max() * shifts).tolist(), strict=False))
    return miss, float(np.hypot(miss / np.sqrt(len(labels)), in_wars.mean() / 2))


def _pairs(decks: Ints) -> Floats:
    return np.array([deals_of(deck).ravel() for deck in decks])


def _ridge(features: Floats, targets: Floats) -> tuple[Floats, float]:
    """Fit with the penalty that does best when each sample is left out. Also return that miss."""
    left, sizes, right = np.linalg.svd(features, full_matrices=False)
    penalties = _PENALTIES[:, None] * (sizes[0] ** 2 or 1.0)
    kept, projected = sizes**2 / (sizes**2 + penalties), targets @ left
    misses = (targets - (kept * projected) @ left.T) / (1 - kept @ (left**2).T)
    best = int((misses**2).mean(1).argmin())
    weights = (sizes / (sizes**2 + penalties[best]) * projected) @ right
    return weights, float(np.sqrt((misses[best] ** 2).mean()))
