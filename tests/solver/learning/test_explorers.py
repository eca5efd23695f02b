"""Exploiters that explore for self-play."""

from dataclasses import replace

import numpy as np
import pytest

import bluffsolve as bs
from bluffsolve.solver.auction.options import PASS
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning import explorers
from bluffsolve.solver.learning.episodes import Play
from bluffsolve.solver.learning.explorers import Recruits
from bluffsolve.solver.learning.selfplay import train
from bluffsolve.solver.learning.sources import WholeGames
from bluffsolve.solver.learning.training import blank_training
from bluffsolve.solver.runtime.budget import Budget


@pytest.fixture(scope="module")
def simulator():
    return AuctionSimulator(bs.load_game("felix", preset="tiny"))


@pytest.mark.slow
def test_a_given_exploiter_explores_and_learns_but_its_games_are_not_counted(
    simulator, monkeypatch
):
    passer = blank_training(simulator.widened(), 1).policy
    passer[-1][1][PASS] = 3.0
    plays, batch = [], Play.batch
    monkeypatch.setattr(Play, "batch", lambda play, *rest: plays.append(play) or batch(play, *rest))
    monkeypatch.setattr(explorers, "_WARM_UP", 3)
    start, budget = blank_training(simulator, 0), Budget(max_iterations=9)
    done = train(simulator, start, budget, exploiters=[passer])

    its_own, selfplay = ([p for p in plays if bool(p.rivals) == own] for own in (True, False))
    assert done.iterations == len(selfplay) == 9
    assert all(play.explorer.policy[-1][1][PASS] > 2.5 for play in selfplay)
    assert abs(done.policy[-1][1][PASS]) < 0.5
    has_learned = [play.policy[-1][0].any() for play in its_own]
    assert has_learned == [False, False, False, False, True, True]
    assert its_own[3].critic[-1][0].any()


def test_only_a_mature_training_recruits_exploiters(simulator):
    young, rng = blank_training(simulator, 0), np.random.default_rng(0)
    recruits = Recruits(simulator, WholeGames(10))
    assert not any(recruits.lesson(count, young, rng) for count in range(4))
    assert recruits.policy(rng) is None
    mature = replace(young, decisions=8_000_000)
    assert [bool(recruits.lesson(count, mature, rng)) for count in range(4)] == [0, 1, 0, 1]
    assert recruits.policy(rng)
