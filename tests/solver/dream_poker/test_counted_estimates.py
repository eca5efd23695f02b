"""With `max_iterations`, dream poker's evaluator repeats its result."""

import random

import numpy as np
import pytest
from support.repeating import on_two_machines
from support.toys import poker

from bluffsolve.solver.dream_poker.evaluation import Evaluator
from bluffsolve.solver.runtime.statistics import margin_of
from bluffsolve.solver.runtime.workers import working


def evaluated(monkeypatch, params, iterations, ask):
    rules = poker(**params).rules
    positions = [rules.start(rules.deal(random.Random(0)))]

    def job(budget):
        with working(budget, "") as workers:
            return ask(Evaluator(rules, workers, 0), positions, budget)

    first, second = on_two_machines(monkeypatch, job, iterations)
    assert np.array_equal(first.worths, second.worths)
    assert (first.basis, first.error) == (second.basis, second.error)
    return first


@pytest.mark.parametrize(
    "params",
    [{"vetoes": 0, "hand_size": 4}, {"players": 4, "hand_size": 4}, {"rounds": 30, "vetoes": 3}],
)
@pytest.mark.parametrize("over_deals", [False, True])
def test_an_estimate_has_the_samples_that_were_asked_for(monkeypatch, params, over_deals):
    def ask(evaluator, positions, budget):
        return evaluator.over_deals(budget) if over_deals else evaluator.best(positions, budget)

    found = evaluated(monkeypatch, params, 3, ask)
    assert found.samples.shape == (3, 1, params.get("players", 2))
    assert found.sampling_margin >= min(margin_of(found.samples), 2)
    assert found.error == min(found.sampling_margin + (found.bias_allowance or 0), 2)


@pytest.mark.parametrize("players", [2, 3])
def test_more_work_buys_a_network_a_smaller_error(monkeypatch, players):
    params = {"players": players}
    rough, fine = (evaluated(monkeypatch, params, n, Evaluator.estimate) for n in (1, 12))
    assert fine.error < rough.error
    assert fine.samples.shape == (12, 1, players)


@pytest.mark.parametrize("params", [{"rounds": 2}, {"players": 3, "rounds": 1}])
def test_what_is_predicted_to_be_quick_is_exact(monkeypatch, params):
    found = evaluated(monkeypatch, params, 1, Evaluator.best)
    assert (found.basis, found.sampling_margin, found.samples, found.error) == (None, None, None, 0)


def test_more_work_buys_more_groups(monkeypatch):
    params = {"rounds": 4, "vetoes": [1, 0], "ranks": "3456789TJQKA"}
    rough, fine = (evaluated(monkeypatch, params, n, Evaluator.estimate) for n in (1, 4))
    assert fine.bias_allowance < rough.bias_allowance
