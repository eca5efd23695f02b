"""The program for a GPU, run here on the CPU with few tables, against exact best responses."""

import numpy as np
import pytest

import bluffsolve as bs
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.learning import response, selfplay, updates
from bluffsolve.solver.learning.simulator import actor_of
from bluffsolve.solver.learning.sources import source_for
from bluffsolve.solver.learning.streams import Stream
from bluffsolve.solver.learning.tabulation import Tabulation
from bluffsolve.solver.learning.training import blank_training
from bluffsolve.solver.runtime.budget import Budget


@pytest.mark.slow
def test_selfplay_and_a_response_learn_from_a_stream(monkeypatch):
    simulator = AuctionSimulator(game := bs.load_game("felix", preset="tiny"))
    table, blank = Tabulation(simulator, compile_game(game)), blank_training(simulator, 0)
    for module in (selfplay, response):
        monkeypatch.setattr(module, "source_for", lambda *_: Stream(simulator.traced(), 256, 8))
    form, untrained = table.tree.form, actor_of(blank.policy)
    exact = certify(form, table.profile(untrained))

    done = selfplay.train(simulator, blank, Budget(max_iterations=100))
    assert done.iterations in (100, 101)
    assert certify(form, table.profile(actor_of(done.policy))).nash_conv < 0.3 * exact.nash_conv

    found = response.respond(simulator, untrained, blank, Budget(max_iterations=60))
    gain = response.largest_gain(simulator, untrained, [found], 10_000, 0)
    assert gain.games == 30_000
    assert sum(gain.by_seat) > 0.85 * exact.nash_conv
    assert all(np.less(gain.by_seat, np.add(exact.gains, 2 * gain.margin)))


@pytest.mark.parametrize(
    ("has_gpu", "params", "limits", "expected"),
    [
        (True, {}, {"max_seconds": 300}, True),
        (True, {}, {"max_iterations": 10_000}, True),
        (False, {}, {"max_seconds": 300}, False),
        (True, {}, {"max_seconds": 60}, False),
        (True, {}, {"max_iterations": 9_999}, False),
        (True, {"preset": "tiny"}, {"max_seconds": 300}, False),
    ],
)
def test_only_a_long_training_of_a_long_game_plays_on_a_gpu(
    monkeypatch, has_gpu, params, limits, expected
):
    monkeypatch.setattr(updates, "HAS_GPU", has_gpu)
    simulator = AuctionSimulator(bs.load_game("felix", **params))
    source = source_for(simulator, blank_training(simulator, 0), Budget(**limits), 200)
    assert isinstance(source, Stream) == expected
