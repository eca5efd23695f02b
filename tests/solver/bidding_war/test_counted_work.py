"""With `max_iterations`, Bidding War's solvers repeat their result, and more work improves it."""

import numpy as np
import pytest
from support.repeating import on_two_machines
from support.toys import bidding_war

from bluffsolve.games.bidding_war.standing import opening
from bluffsolve.solver.bidding_war.guess_round import make_guess_round
from bluffsolve.solver.bidding_war.match import solve_match
from bluffsolve.solver.bidding_war.n_player import NPlayerGuesses
from bluffsolve.solver.bidding_war.solve import GROWN, WarMethod, solve_battle, solve_war
from bluffsolve.solver.bidding_war.wars import war_bounds
from bluffsolve.solver.runtime.budget import Budget

GROWING = WarMethod(GROWN, True, True)
FIVE_VALUES = [1, 2, 3, 4, 5] * 2


def test_a_war(monkeypatch):
    rules = bidding_war(battles=1, draws="independent").rules

    def gap(budget):
        return np.ptp(war_bounds(solve_war(rules, (), GROWING, budget, 0), [()]))

    first, second = on_two_machines(monkeypatch, gap, 3)
    assert 0 < first == second < gap(Budget(max_iterations=1))


def test_a_battle(monkeypatch):
    rules = bidding_war(battles=1, deck=[1, 2, 3, 4] * 2).rules

    def job(budget):
        answer = solve_battle(rules, GROWING, budget, 0, None)
        return answer.bounds, sum(plan.level for plan in answer.plans.values())

    first, second = on_two_machines(monkeypatch, job, 2)
    assert first == second
    assert first[1] == 2 * 8  # a round improves at least eight plans


def test_a_match(monkeypatch):
    rules = bidding_war(deck=FIVE_VALUES, stack=4, draws="independent").rules

    def bounds(budget):
        return solve_match(rules, GROWING, budget, 0, None).bounds[opening(rules)]

    first, second = on_two_machines(monkeypatch, bounds, 4)
    assert first == second
    assert 0 < np.ptp(first) < np.ptp(bounds(Budget(max_iterations=1)))


def n_player_guesses(budget, players=3, seed=0):
    start = bidding_war(players=players, battles=1).new_initial_state().battle
    return NPlayerGuesses(make_guess_round(start, 0.5), None, budget, seed)


def test_n_player_guesses(monkeypatch):
    first, second = on_two_machines(monkeypatch, n_player_guesses, 5)
    assert first.deals == second.deals == 5000
    assert first.sampled_nash_conv == second.sampled_nash_conv > 0
    assert first.nash_conv_margin == second.nash_conv_margin > 0


def test_the_margins_of_sampled_guess_values_cover_the_values_on_all_deals():
    guesses = n_player_guesses(Budget(max_iterations=3), players=4)
    spot, covered = guesses.after(guesses.root, 20), []
    for card in range(10):
        full, sampled = (guesses.guess_values(spot, card, deals) for deals in (1000, 999))
        assert (full.margin, full.loss_margins.any()) == (0, False)
        assert np.abs(sampled.values - full.values).max() < 1.5 * sampled.margin < 1.5
        assert np.array_equal(sampled.values, guesses.guess_values(spot, card, 999).values)
        assert sampled.chances.sum() == pytest.approx(1)
        errors, noisy = sampled.values - full.values, sampled.loss_margins > 0
        best = np.where(full.values == 0, -np.inf, sampled.values).argmax()
        covered += list((np.abs(errors[best] - errors) <= sampled.loss_margins)[noisy])
    assert np.mean(covered) > 0.9
