"""Files from before Felix had `refill`. The expected numbers come from that release."""

import pytest
from support.paths import SAVED

import bluffsolve as bs


def advised(solution, history):
    """With no time, a search draws a fixed number of samples."""
    actions = solution.recommend(history=history, seat=0, max_seconds=1e-9).to_dict()["actions"]
    return [action["probability"] for action in actions], [action["ev"] for action in actions]


def test_a_saved_training_keeps_its_game_and_its_advice():
    solution, history = bs.load_solution(SAVED / "v1-felix.bluff"), "hand:4,big_dog offer:4 show:-2"
    assert solution.game.params["refill"] == "always"
    mix, evs = advised(solution, history)
    assert mix == pytest.approx([0.675437874049262, 0, 0.324562125950738], abs=1e-6)
    assert evs == pytest.approx([-0.001953125, -0.3828125, -0.078125], abs=0.15)  # both sampled


def test_a_saved_tree_keeps_its_game_and_its_advice():
    solution = bs.load_solution(SAVED / "v1-felix-tree.bluff")
    assert solution.game.params["refill"] == "always"
    assert solution.value[0] == pytest.approx(1.0380114459939025)
    discarded = "hand:4,big_dog offer:4 show:-2 pass show:4 show:-2 pass"
    _, evs = advised(solution, f"{discarded} offer:big_dog show:big_dog")
    assert evs == pytest.approx([8 / 13, 8 / 13, -2 / 13, -15 / 13])
    today = bs.load_game("felix", **solution.game.params | {"refill": "after_sale"})
    assert abs(bs.solve(today, "lp").value[0] - solution.value[0]) > 1e-3
