"""A headline carries its own margin, in its own unit, and says so when it knows too little."""

import re

import pytest
from support.toys import HANDS, poker

import bluffsolve as bs
from bluffsolve.analysis.accuracy import Chance


def in_one_line(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    ("value", "error", "words"),
    [
        (0.587, 0, "58.7%"),
        (0.587, 0.05, "58.7% (53.7% to 63.7%)"),
        (0.95, 0.1, "95.0% (85.0% to 100.0%)"),
        (0.587, 1, "too uncertain to say (0.0% to 100.0%)"),
    ],
)
def test_a_chance_is_worded_with_its_interval(value, error, words):
    assert str(Chance.around(value, error)) == words


def test_a_chance_of_winning_has_half_the_error_of_the_payoff():
    advice = bs.recommend(poker(vetoes=0), hands=HANDS, turned="Kh", max_iterations=8)
    low, high = re.search(r"this hand: \S+ \((\S+)% to (\S+)%\)", in_one_line(advice)).groups()
    ends = [advice.win_chance + sign * advice.error / 2 for sign in (-1, 1)]
    assert [float(low) / 100, float(high) / 100] == pytest.approx(ends, abs=0.0006)


def test_two_samples_give_no_chance_of_winning():
    solution = bs.solve(poker(players=3, hand_size=4), max_iterations=2)
    advice = solution.recommend(max_iterations=2)
    assert "Chance of winning: too uncertain to say" in in_one_line(advice)
