"""Margins, held to their coverage on payoffs whose mean is known."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support.repeating import on_two_machines

from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import (
    even_out,
    gather,
    loss_margins,
    margin_of,
    margins_of,
    ratio_of,
    stacked,
)
from bluffsolve.solver.runtime.workers import working


def test_a_margin_with_no_width_is_students():
    samples = np.random.default_rng(0).normal(size=(7, 3)) * [1, 5, 2]
    expected = stats.t.interval(0.95, 6, scale=stats.sem(samples))[1]
    assert margins_of(samples) == pytest.approx(expected)
    assert margin_of(samples) == pytest.approx(expected.max())


def test_a_loss_margin_leaves_out_the_luck_that_two_actions_share():
    rng = np.random.default_rng(0)
    luck, noise = rng.normal(size=(2, 50))
    samples = np.column_stack([luck - 1, luck + 5, luck + noise])
    paired = stats.ttest_rel(samples[:, 1], samples[:, 2]).confidence_interval()
    assert loss_margins(samples) == pytest.approx([0, 0, np.ptp(paired) / 2])


@pytest.mark.parametrize("count", [1, 2, 3, 5, 10, 30, 100, 400])
def test_a_margin_with_a_width_covers_a_skewed_payoff(count):
    rng, coverages = np.random.default_rng(count), []
    for chance in (0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.9):
        samples = np.where(rng.random((count, 4000)) < chance, 5.0, -1.0)
        misses = np.abs(samples.mean(0) - (6 * chance - 1))
        coverages.append(np.mean(misses <= margins_of(samples, width=6)))
    assert min(coverages) >= 0.94  # 95%, less three standard errors of this simulation


def test_a_margin_with_a_width_is_near_students_with_many_samples():
    samples = np.where(np.random.default_rng(0).random(5000) < 0.2, 5.0, -1.0)
    assert 1 <= margin_of(samples, width=6) / margin_of(samples) < 1.03


@pytest.mark.parametrize("count", [3, 30, 300])
def test_equal_samples_leave_room_for_an_unseen_outcome(count):
    clopper_pearson = 1 - 0.025 ** (1 / count)
    assert 1 <= margin_of(np.ones(count), width=1) / clopper_pearson < 1.25
    for seen in (0, 4):
        ratio, margin = ratio_of([Counter(bluffs=seen, bids=4)] * count, "bluffs", "bids")
        assert ratio == seen / 4
        assert 1 <= margin / clopper_pearson < 1.25


@pytest.mark.parametrize(("games", "chance"), [(5, 0.2), (30, 0.03), (30, 0.97), (200, 0.3)])
def test_a_share_is_covered_when_a_games_moves_are_all_alike(games, chance):
    rng, covered = np.random.default_rng(games), []
    for _ in range(500):
        bids, bluffing = rng.integers(1, 6, games), rng.random(games) < chance
        tallies = [Counter(bids=n, bluffs=n * b) for n, b in zip(bids, bluffing, strict=True)]
        ratio, margin = ratio_of(tallies, "bluffs", "bids")
        covered.append(abs(ratio - chance) <= margin)
    assert np.mean(covered) >= 0.94


def test_a_ratio_that_is_no_share_has_students_margin():
    prices = np.array([3.0, 9, 4, 7])
    tallies = [Counter(prices=price, sales=1) for price in prices]
    assert ratio_of(tallies, "prices", "sales") == pytest.approx((5.75, margin_of(prices)))
    assert ratio_of(tallies[:1], "prices", "sales") is None
    assert ratio_of(tallies, "prices", "gifts") is None


@pytest.mark.parametrize(("limit", "tol", "counts"), [(1, 0, [2]), (13, 0, [13]), (999, 0.2, None)])
def test_gathering_stops_at_the_same_sample_on_any_machine(monkeypatch, limit, tol, counts):
    def job(budget):
        found, halt = {}, np.zeros(1, dtype=bool)
        with working(budget, "") as workers:
            gather(lambda n: np.random.default_rng(n).normal(size=1), found, workers, budget, halt)
        return stacked(found).tolist()

    first, second = on_two_machines(monkeypatch, job, limit, tol)
    assert first == second
    assert len(first) in (counts or range(60, 160))  # a margin of 0.2 needs about 96


def test_evening_out_goes_to_the_noisy_columns_and_its_margin_still_covers():
    spreads, covered, counts = np.array([1.0, 0.5, 0.1]), [], []
    with working(budget := Budget(tol=0.25), "") as workers:
        for seed in range(150):
            noise = np.random.default_rng(seed).normal(size=(200, 12, 3, 1)) * spreads[:, None]
            samples, halt = noise[0].copy(), np.zeros(1, np.bool_)

            def draw(row, column, done, noise=noise):
                return noise[done, row, column]

            counts.append(even_out(draw, samples, workers, budget, halt))
            assert margin_of(samples) <= 0.25
            covered.append(np.abs(samples.mean(0)) <= margin_of(samples))
    assert np.mean(covered) >= 0.95
    assert np.mean(covered, axis=0).min() >= 0.9
    noisy, middling, quiet = np.mean(counts, axis=0)
    assert noisy > 2 * middling > 2 * quiet == 24
