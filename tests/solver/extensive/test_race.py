"""How `auto` chooses a variant of CFR, and its precision."""

import itertools

import numpy as np
import pytest

import bluffsolve as bs
from bluffsolve.solver.extensive import engine
from bluffsolve.solver.extensive.cfr import VARIANTS
from bluffsolve.solver.extensive.engine import RACE, solve_tree
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget


@pytest.fixture(scope="module")
def tree(leduc):
    return compile_game(leduc)


def test_a_slow_favourite_loses_the_race_on_any_clock(tree, monkeypatch):
    monkeypatch.setitem(VARIANTS, "sapdcfr", VARIANTS["cfr"])
    first, second = (
        solve_tree(tree, RACE, Budget(max_iterations=1500, clock=clock))
        for clock in (lambda: 0.0, itertools.count().__next__)
    )
    assert first.method in engine.ENTRANTS[1:]
    assert first.memory.iterations == second.memory.iterations == 1500
    assert np.array_equal(first.profile, second.profile)
    alone = solve_tree(tree, "cfr", Budget(max_iterations=1500))
    assert first.certificate.nash_conv < alone.certificate.nash_conv / 10


def test_a_favourite_that_is_near_tol_is_not_challenged(tree, monkeypatch):
    monkeypatch.setitem(VARIANTS, "sapdcfr-mild", VARIANTS["cfr"])
    answer = solve_tree(tree, RACE, Budget(0.01))
    assert (answer.method, answer.memory.iterations > 1024) == ("sapdcfr-mild", True)


def test_auto_is_precise_enough_for_a_tight_tol():
    game = bs.load_game(np.random.default_rng(1).normal(size=(4, 4)))
    answer = solve_tree(compile_game(game), RACE, Budget(1e-11, max_iterations=100_000))
    assert answer.certificate.nash_conv <= 1e-11
    assert answer.certificate.value == pytest.approx(bs.solve(game, "lp").value, abs=1e-10)


@pytest.mark.parametrize(("iterations", "single"), [(4096, True), (4200, False)])
def test_a_long_rough_solve_goes_on_in_float64(tree, monkeypatch, iterations, single):
    for name in engine.ENTRANTS:
        monkeypatch.setitem(VARIANTS, name, VARIANTS["cfr"])
    answer = solve_tree(tree, RACE, Budget(1e-3, max_iterations=iterations))
    average = answer.memory.average
    assert answer.memory.iterations == iterations
    assert np.array_equal(average, average.astype(np.float32)) == single
    assert answer.certificate.nash_conv < 0.02


@pytest.mark.parametrize("method", ["auto", "dcfr"])
def test_auto_continues_from_saved_regrets(leduc, tmp_path, method):
    rough = bs.solve(leduc, method, tol=0.05)
    rough.save(tmp_path / "rough")
    finer = bs.solve(bs.load_solution(tmp_path / "rough"), tol=1e-3, max_iterations=30)
    assert finer.method == rough.method
    assert finer.policy.answer.memory.iterations == rough.policy.answer.memory.iterations + 30
    assert finer.nash_conv < rough.nash_conv
