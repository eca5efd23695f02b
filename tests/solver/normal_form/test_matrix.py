import numpy as np
import pytest
from scipy.optimize import linprog

from bluffsolve.solver.normal_form.n_player import solve_stage, solve_zero_sum


def gap(payoffs, mixes):
    total = 0
    for player, mix in enumerate(mixes):
        assert mix.min() >= 0
        assert mix.sum() == pytest.approx(1)
        values = np.moveaxis(payoffs[..., player], player, -1)
        for other in mixes[:player] + mixes[player + 1 :]:
            values = np.tensordot(other, values, 1)
        total += values.max() - values @ mix
    return total


def test_a_matrix_has_the_value_that_scipy_finds():
    rng = np.random.default_rng(0)
    for _ in range(60):
        matrix = rng.uniform(1, 2, rng.integers(1, 9, 2))
        rows, columns = solve_zero_sum(matrix)
        value = -1 / linprog(-np.ones(len(columns)), matrix, np.ones(len(rows))).fun
        assert rows @ matrix @ columns == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("kind", ["ties", "near ties", "mixed scales"])
def test_degenerate_matrices(kind):
    rng = np.random.default_rng(1)
    for _ in range(3000):
        matrix = rng.integers(-1, 2, rng.integers(1, 7, 2)).astype(float)
        if kind == "near ties":
            matrix += rng.normal(size=matrix.shape) * 10.0 ** -rng.integers(6, 17)
        if kind == "mixed scales":
            matrix *= 10.0 ** -rng.integers(0, 12, matrix.shape)
        assert gap(np.stack([matrix, -matrix], -1), solve_zero_sum(matrix)) < 1e-11


def test_a_lost_matrix_still_keeps_its_chances():
    rows, columns = solve_zero_sum(np.array([[-1.0, -1], [-1, 1], [-1, 0]]))
    assert (rows.tolist(), columns.tolist()) == ([0, 1, 0], [1, 0])


@pytest.mark.parametrize("shape", [(4, 4), (5, 5, 5), (3, 3, 3, 3), (2, 2, 2, 2, 2)])
def test_many_players(shape):
    rng = np.random.default_rng(2)
    for _ in range(25):
        winners = np.eye(len(shape))[rng.integers(0, len(shape), shape)]
        for payoffs in (winners, rng.random((*shape, len(shape)))):
            assert gap(payoffs, solve_stage(payoffs)) < 1e-6


def test_a_player_with_nothing_at_stake_favours_nobody():
    payoffs = np.array([[1.0, 0, 0], [0, 1, 0]]).reshape(1, 1, 2, 3)
    assert solve_stage(payoffs)[2].tolist() == [0.5, 0.5]
