"""A training that is limited by work."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bluffsolve as bs
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.training import Training, train
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import Workers


def trained(game, threads, *runs):
    spec = layout.encode_rules(game.rules)
    start, training = layout.encode_table(game.notation.table_at(0, {})[0]), Training.blank(spec, 3)
    with ThreadPoolExecutor(threads) as pool:
        for iterations in runs:
            budget = Budget(max_iterations=iterations)
            train(spec, start, training, Workers(pool, budget, ""), budget)
    return training


@pytest.mark.parametrize("name", ["cabernet", "felix"])
def test_the_result_depends_on_neither_threads_nor_restarts(name):
    whole, parts = trained(bs.load_game(name), 1, 20), trained(bs.load_game(name), 5, 13, 7)
    assert whole.iterations == parts.iterations == 20
    for table in ("regrets", "average", "moments"):
        assert getattr(whole, table).any()
        assert np.array_equal(getattr(whole, table), getattr(parts, table))
