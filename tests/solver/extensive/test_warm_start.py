"""A warm start changes how long the LP takes, and not what it finds."""

import numpy as np
import pytest
from support.random_trees import random_game

from bluffsolve.games.errors import SolverError
from bluffsolve.solver.extensive import lp, warm_start
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget


@pytest.fixture(autouse=True)
def always_warm(monkeypatch):
    monkeypatch.setattr(warm_start, "MIN_LEAVES", 0)


def against_random_play(form, profile):
    """The LP's second objective, for each seat."""
    mixed = np.array([form.uniform()] * 2)
    for seat in range(2):
        mixed[seat, form.sequences_of(seat)] = profile[form.sequences_of(seat)]
    return [certify(form, mixed[seat]).value[seat] for seat in range(2)]


@pytest.mark.parametrize("iterations", [0, 500])
def test_any_guess_leads_to_the_optimum_of_a_cold_start(iterations, monkeypatch):
    monkeypatch.setattr(warm_start, "_ITERATIONS", iterations)
    monkeypatch.setattr(warm_start, "_PLAYED", 0.9)
    for seed in range(8):
        tree = compile_game(random_game(seed))
        warm, _ = warm_start.solve_warm(tree.form, Budget(), tree.ranks())
        cold, _ = lp.solve_lp(tree.form, Budget())
        assert certify(tree.form, warm).nash_conv < 1e-12
        assert against_random_play(tree.form, warm) == pytest.approx(
            against_random_play(tree.form, cold), abs=1e-8
        )


def test_the_whole_lp_then_takes_few_pivots(leduc, monkeypatch):
    tree, pivots, run = compile_game(leduc), [], lp.run

    def counting(highs, budget):
        run(highs, budget)
        pivots.append(highs.getInfo().simplex_iteration_count)

    monkeypatch.setattr(lp, "run", counting)
    profile, _ = warm_start.solve_warm(tree.form, Budget(), tree.ranks())
    assert certify(tree.form, profile).value[0] == pytest.approx(-0.0856064, abs=1e-7)
    warm, pivots[:] = sum(pivots[2:]), []
    lp.solve_lp(tree.form, Budget(), tree.ranks())
    assert warm < sum(pivots) / 4


def test_with_no_time_left_there_is_no_answer(leduc):
    with pytest.raises(SolverError, match="did not finish"):
        warm_start.solve_warm(compile_game(leduc).form, Budget(max_seconds=1e-9))
