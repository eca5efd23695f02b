"""Tolerances follow the spread of each seat's own payoffs."""

import numpy as np
import pytest
from support.random_trees import random_game
from support.toys import Toy, matrix, move, pay

import bluffsolve as bs
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.engine import solve_tree
from bluffsolve.solver.extensive.refinement import refine
from bluffsolve.solver.extensive.size import measure
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget


def solved(game, method, tol):
    tree = compile_game(game)
    return refine(tree, solve_tree(tree, method, Budget(tol, max_iterations=20_000)), tol)


def test_the_gains_of_each_seat():
    form = compile_game(matrix(np.array([[3, 0], [0, 1]]) + 1e10)).form
    found = certify(form, form.uniform())
    assert (found.gains, found.nash_conv, form.span) == ((0.5, 0.5), 1.0, 3.0)


@pytest.mark.parametrize("offsets", [(1e10, 1e10), (0, -1e12)])
@pytest.mark.parametrize("zero_sum", [True, False])
def test_a_constant_changes_nothing(offsets, zero_sum):
    for seed in range(4):
        games = [random_game(seed, 2, zero_sum, offsets=shift) for shift in (None, offsets)]
        plain, shifted = (solved(game, "dcfr", 1e-3) for game in games)
        assert shifted.profile == pytest.approx(plain.profile, abs=1e-6)
        assert shifted.certificate.gains == pytest.approx(plain.certificate.gains, abs=1e-7)
        assert (shifted.certificate.bounds is not None) == zero_sum
        assert measure(games[1]).constant_sum == zero_sum


def test_a_constant_makes_no_rough_answer_exact():
    game = bs.load_game(np.array([[3, 0], [0, 1]]) + 1e10)
    assert game.payoff_spreads == [3, 3]
    solution = bs.solve(game, "cfr", tol=0.1)
    assert (solution.quality, solution.nash_conv > 1e-3) == ("bounded", True)


@pytest.mark.parametrize(
    "limits", [{}, {"tol": 0, "max_iterations": 5000}, {"max_iterations": 5000}]
)
def test_a_constant_in_a_declared_range_does_not_end_a_solve(limits):
    plain, shifted = matrix([[3, 0], [0, 1]]), matrix([[3, 0], [0, 1]], total=1e10)
    shifted.payoff_range = (0, 1e10)
    theirs, ours = (bs.solve(game, "dcfr", **limits) for game in (plain, shifted))
    assert (ours.quality, ours.converged) == (theirs.quality, "tol" not in limits)
    assert ours.nash_conv <= 3e-4
    rough = bs.solve(shifted, "cfr", max_iterations=1)
    assert not rough.converged
    assert bs.solve(rough).nash_conv <= 3e-4


def test_a_sum_that_varies_a_little_is_not_hidden_by_a_large_constant():
    game = Toy(move(0, "", a=pay(1e10 + 1, -1), b=pay(1e10, 0.001)))
    assert not compile_game(game).form.constant_sum
    assert not measure(game).constant_sum


def test_a_sum_that_only_rounding_varies_is_constant():
    game = Toy(move(0, "", a=pay(1e9 + 0.1, -0.1), b=pay(1e9 + 0.7, -0.7)))
    assert compile_game(game).form.constant_sum
    assert measure(game).constant_sum


def test_huge_stakes_of_one_seat_do_not_end_the_work_on_another():
    """Seats 1 and 2 play for units, and seat 0, which has no move, for far more."""

    def reply(row):
        paid = [[3, 0], [0, 1]][row]
        return move(2, "", **{f"c{c}": pay(1e15 * row, paid[c], -paid[c]) for c in range(2)})

    tree = compile_game(Toy(move(1, "", r0=reply(0), r1=reply(1)), players=3))
    assert tree.form.span == 3
    assert solve_tree(tree, "dcfr", Budget(1e-4)).certificate.nash_conv <= 1e-4
