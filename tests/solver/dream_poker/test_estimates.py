"""Dream poker's estimators, against exact inductions on deals that set no allowance."""

import random

import numpy as np
import pytest
from support.toys import poker

from bluffsolve.analysis.families.dream_poker.stage import accuracy_of
from bluffsolve.games.dream_poker.cards import cards_in, set_of
from bluffsolve.solver.dream_poker.evaluation import Evaluator
from bluffsolve.solver.dream_poker.n_player import NPlayerSolver
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working


@pytest.fixture
def deal():
    """Return a function from a seed and parameters to an evaluator and the start of that deal."""
    with working(Budget(), "") as workers:

        def dealt(seed, **params):
            rules = poker(**params).rules
            return Evaluator(rules, workers, seed), [rules.start(rules.deal(random.Random(seed)))]

        yield dealt


@pytest.mark.parametrize("chart", ["dream", "balanced"])
def test_the_kernel_agrees_with_the_python_induction_on_real_hands(deal, chart):
    params = {"rounds": 2, "chart": chart, "ranks": "789TJQKA"}
    for seed in range(5):
        evaluator, [start] = deal(seed, **params)
        start = start._replace(deck=set_of(random.Random(seed).sample(cards_in(start.deck), 9)))
        [worth] = evaluator.exact([start], Budget()).worths
        expected = NPlayerSolver(poker(**params).rules, Budget()).worth(start)
        assert worth == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("params", [{"rounds": 3, "vetoes": 0}, {"rounds": 2, "vetoes": [0, 1]}])
def test_the_allowance_alone_covers_the_miss_of_card_groups(deal, params):
    misses = []
    for seed in range(6):
        evaluator, start = deal(seed, **params)
        truth = evaluator.exact(start, Budget()).worths
        found = [evaluator.on_groups(start, groups, Budget(-1), 8) for groups in (2, 9)]
        misses.append([np.abs(each.worths - truth).max() for each in found])
        assert found[1].bias_allowance < found[0].bias_allowance < 0.1
        assert np.less(misses[-1], [each.bias_allowance for each in found]).all()
    rough, fine = np.mean(misses, axis=0)
    assert fine < rough


@pytest.mark.parametrize("params", [{"rounds": 3}, {"rounds": 1, "players": 3}])
def test_the_allowance_alone_covers_the_miss_of_playouts(deal, params):
    misses, values = [], []
    for seed in range(12):
        evaluator, start = deal(seed, vetoes=0, **params)
        truth = evaluator.exact(start, Budget()).worths[0, : len(start[0].hands)]
        found = evaluator.by_playouts(start, Budget(-1, max_iterations=24))
        assert found.samples.sum(2) == pytest.approx(0, abs=1e-9)
        misses.append(np.abs(found.samples.mean(0) - truth).max())
        values.append(np.abs(truth).max())
    assert max(misses) < found.bias_allowance < np.mean(values)  # so a guess of 0 would fail
    assert np.mean(misses) < found.bias_allowance / 3


@pytest.mark.parametrize(
    ("params", "ending"),
    [
        ({"rounds": 3, "vetoes": 0}, "value network"),
        ({"players": 4}, "extrapolated from shorter games"),
        ({"rounds": 3, "vetoes": [1, 0], "hand_size": 3}, "groups of cards"),
        ({"vetoes": 0, "ranks": "789TJQKA"}, "extrapolated from shorter games"),
        ({"rounds": 2, "vetoes": 2}, None),
        ({"rounds": 3, "vetoes": 0, "hand_size": 2}, None),
        ({"rounds": 3, "vetoes": 0, "ranks": "9TJQKA"}, None),
        ({"rounds": 30}, None),
        ({"players": 3, "hand_size": 4}, None),
        ({"players": 4, "rounds": 1, "vetoes": 0, "hand_size": 4}, None),
    ],
)
def test_an_estimate_says_when_its_bias_was_not_measured(deal, params, ending):
    evaluator, start = deal(0, **params)
    found = evaluator.estimate(start, Budget(max_iterations=2))
    assert found.basis.endswith(ending or ("groups of cards", "heuristic policy"))
    assert (found.bias_allowance is None) == (ending is None)
    said = " ".join(str(accuracy_of(poker(**params).rules, found, [])).split())
    assert said.count("is unknown") == (ending is None)


def test_a_mean_over_deals_has_a_known_bias_if_each_deal_is_exact_or_has_a_network(deal):
    exact, learned, simplified = (
        deal(0, **params)[0].over_deals(Budget(max_iterations=3))
        for params in ({"rounds": 1}, {}, {"hand_size": 4})
    )
    assert (exact.bias_allowance, simplified.bias_allowance) == (0, None)
    assert learned.bias_allowance > 0
    assert min(exact.sampling_margin, simplified.sampling_margin) > 1e-3
