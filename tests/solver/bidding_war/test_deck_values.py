"""What later battles are worth for their deck, and the match that is measured with it."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.repeating import on_two_machines
from support.toys import bidding_war

import bluffsolve as bs
from bluffsolve.games.bidding_war.standing import after, opening
from bluffsolve.solver.bidding_war.counted_battle import Lookahead
from bluffsolve.solver.bidding_war.counted_match import measure_match
from bluffsolve.solver.bidding_war.deck_learning import learn_deck_values
from bluffsolve.solver.bidding_war.deck_values import by_result, deck_without
from bluffsolve.solver.bidding_war.guesses import Guesses
from bluffsolve.solver.bidding_war.match import solve_match
from bluffsolve.solver.bidding_war.quick_guesses import QuickGuesses
from bluffsolve.solver.bidding_war.solve import WarMethod
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError


@cache
def learned(payoff="cards"):
    rules = bidding_war(deck=[1, 2, 3, 5] * 3, max_bids=1, payoff=payoff).rules
    answer = solve_match(rules, WarMethod("lp", False, True), Budget(1e-9), 0, None)
    return learn_deck_values(rules, answer, Budget(max_iterations=8), 0)


def solved_to_the_end(values):
    now, deck = opening(values.rules), deck_without(values.rules, ())
    return values.solve(now, deck, Lookahead(values, True, Budget()).stakes(now, deck)).value


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([0, 30, 46]))
def test_quick_guesses_bound_the_value_of_the_lp(seed, gone):
    rules, rng = bidding_war(battles=1).rules, np.random.default_rng(seed)
    stakes = np.array([[2, -2], [4, -4], [6, -6]])[:, :, None, None] + rng.random((3, 2, 10, 10))
    guesses = Guesses(rules, tuple(rng.permutation(rules.deck)[:gone].tolist())).for_stakes(stakes)
    found = QuickGuesses(rules).solve(guesses.deals, by_result(stakes, np.full((10, 10), 0.2)))
    wars = guesses.each_war(0.2)
    assert found.low - 1e-5 <= guesses.bound(0, guesses.solve(0, wars), wars) <= found.high + 1e-5
    assert found.low == pytest.approx(guesses.bound(0, found.guessing, wars), abs=1e-5)
    assert found.high - found.low < 0.05


def test_a_stake_is_the_mean_value_over_the_cards_that_an_outcome_takes():
    values = learned()
    rules, now = values.rules, opening(values.rules)
    stakes, rest = values.stakes(now, deck_without(rules, ())), [1, 1, 2, 2, 2, 3, 3, 3, 5, 5]
    for outcome, lost in np.ndindex(3, 2):
        later, taken = after(rules, now, outcome, not lost), combinations(rest, 2 * outcome)
        worths = [values.value(later, deck_without(rules, (1, 5, *cards))) for cards in taken]
        assert stakes[outcome, lost, 0, 3] == pytest.approx(-np.mean(worths))
        assert np.ptp(worths) > 0 or not outcome


@pytest.mark.parametrize("payoff", ["cards", "win"])
def test_the_measured_match_agrees_with_solving_every_battle(payoff):
    values = learned(payoff)
    truth, found = solved_to_the_end(values), measure_match(values, Budget(max_iterations=15), 0)
    assert abs(found.value - truth) < found.margin + 0.01 < 0.1


def test_counting_beats_not_counting_from_either_seat():
    values = learned()
    first, both, second = (
        measure_match(values, Budget(max_iterations=15), 0, counts).value
        for counts in ((True, False), (True, True), (False, True))
    )
    assert first - 0.5 > both > second + 0.5


@pytest.mark.slow
@pytest.mark.parametrize("payoff", ["cards", "win"])
def test_the_whole_method_agrees_with_the_tree(payoff):
    game = bidding_war(deck=[1, 1, 1, 2, 3, 3], max_bids=1, payoff=payoff)
    tree, found = bs.solve(game, "dcfr", tol=1e-3), bs.solve(game, "estimate")
    assert abs(found.value[0] - tree.value[0]) <= found.error + tree.error + 0.005


def test_counted_work_repeats(monkeypatch):
    def job(budget):
        values = learn_deck_values(learned().rules, learned().answer, budget, 0)
        return values.lasting.tolist(), measure_match(values, budget, 0)

    first, second = on_two_machines(monkeypatch, job, 5)
    assert first == second
    assert (first[1].orders, first[1].margin > 0) == (5, True)


def test_a_lookahead_keeps_to_its_work():
    values = learned()
    now, deck = opening(values.rules), deck_without(values.rules, ())
    with pytest.raises(OutOfTimeError):
        Lookahead(values, True, Budget(max_iterations=1)).stakes(now, deck)
