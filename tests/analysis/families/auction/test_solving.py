"""Solving the auctions: presets on their trees, and the full table by training and search."""

import random
import signal
import subprocess
import sys
import time
from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from support.auctions import AUCTIONS, SEEDS, haphazard, moves_of, trained

import bluffsolve as bs
from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.playouts import play_game
from bluffsolve.analysis.request import Request

NAMES = ["cabernet", "felix"]


@pytest.fixture(scope="module", params=NAMES)
def tiny(request):
    return bs.solve(bs.load_game(request.param, preset="tiny"))


def test_lp_and_cfr_agree(tiny):
    low, high = bs.solve(tiny.game, "dcfr", tol=1e-4).bounds
    assert (tiny.method, tiny.quality) == ("lp", "exact")
    assert low - 1e-12 <= tiny.value[0] <= high + 1e-12


def test_a_value_worked_out_by_hand():
    """Both offer a 2. Seat 0 bids its one chip, which seat 1 takes: 4 points against 2."""
    game = bs.load_game(
        "cabernet", players=2, bottles=[[2, 2, 2]], removed=0, chips=1, payoff="points"
    )
    assert bs.solve(game).value == pytest.approx((2, -2))


def test_three_players_come_near_an_equilibrium():
    game = bs.load_game("cabernet", preset="trio", chips=2)
    solution = bs.solve(game, tol=0.003)
    evenly = [
        {history: dict.fromkeys(mix, 1 / len(mix)) for history, mix in seat.items()}
        for seat in solution.profile()
    ]
    assert solution.nash_conv < 0.005 * bs.nash_conv(game, evenly)
    assert (solution.cce_gap, solution.cycles) == (None, False)


def test_tree_and_search_agree_on_likelihoods_and_last_moves(tiny):
    compared, untrained = 0, TrainedPolicy(tiny.game, 0)
    for seed in range(4):
        for state, _, following in moves_of(tiny.game, seed):
            if (seat := state.current_player()) >= 0:
                said = {"history": state.views[seat], "seat": seat}
                searched = untrained.decide_at(seat, said["history"], Request(max_iterations=1))
                exact = tiny.recommend(**said)
                assert [entry.action for entry in exact.actions] == searched.actions
                assert [entry.likelihood for entry in exact.actions] == pytest.approx(
                    searched.likelihoods
                )
                compared += following.table.offered
    assert compared > 10


def test_the_search_finds_the_exact_evs_of_a_last_decision():
    game = bs.load_game("felix", payoff="points")
    said = {"hand": [], "offer": 5, "mice": "9,9,9,9", "cats": "0,0,0,4", "shown": "8,big_dog,11,5"}
    advice = bs.recommend(game, **said, bids="pass,pass,pass", max_iterations=1)
    assert advice.beliefs == {13: 1}
    assert [(e.action, e.probability, e.ev) for e in advice.actions] == [
        ("pass", 0, pytest.approx(0)),
        (1, 1, pytest.approx(12)),
    ]


def test_bluffs_are_marked():
    game = bs.load_game("cabernet")
    advice = bs.recommend(game, offer=1, backs="1-3,1-3,0-6", max_iterations=1)
    by_bid = {entry.action: entry for entry in advice.actions}
    assert [by_bid[bid].likelihood for bid in (2, 6, 10, 11)] == pytest.approx([1, 2 / 3, 1 / 9, 0])
    assert [by_bid[bid].bluff for bid in ("pass", 10, 11)] == [None, False, True]
    offers = bs.recommend(game, removed=3, max_iterations=1).actions
    assert [entry.action for entry in offers if entry.bluff] == ["0(0-6)", "0(0-10)"]


def test_a_rivals_bid_moves_the_beliefs_by_bayess_rule():
    """Untrained, seat 0 bids 1 with its 9 and passes with its -9. Of its moves, 15% say nothing."""
    game = bs.load_game("felix", players=2, cards=[-9, 9], removed=0, rounds=1)
    said, request = {"hand": [-9], "offer": 9, "shown": 9, "bids": 1}, Request(max_iterations=200)
    beliefs = TrainedPolicy(game, 0).decide(game.parse(said), request, request.budget()).beliefs
    stray = 0.15 / 6
    assert set(beliefs) == {9, 27}
    assert beliefs[9] == pytest.approx(stray / (0.85 + 2 * stray), abs=0.02)


@settings(max_examples=15)
@given(AUCTIONS, SEEDS)
def test_any_legal_situation_gets_an_estimate(game, seed):
    states = [state for state, *_ in moves_of(game, seed) if state.current_player() >= 0]
    state = random.Random(seed).choice(states)
    said = {"history": state.views[state.current_player()], "seat": state.current_player()}
    advice = bs.recommend(bs.solve(game, "estimate", max_iterations=1), max_iterations=1, **said)
    assert advice.quality == "estimated"
    assert [entry.action for entry in advice.actions] == state.legal_actions()
    assert sum(entry.probability for entry in advice.actions) == pytest.approx(1)


@pytest.mark.parametrize("name", NAMES)
def test_a_short_training_beats_haphazard_play(name):
    game, rng, payoffs = bs.load_game(name), random.Random(0), []
    ours = trained(game, 100).blueprint
    for deal in range(120):
        seat = deal % game.players
        table = [ours if other == seat else haphazard for other in range(game.players)]
        payoffs.append(deque(play_game(game, table, rng, rng), 1)[0][2].returns()[seat])
    assert np.mean(payoffs) > 0.3


def test_habits_of_a_game_with_one_way_to_play():
    """Seat 0 must bid 1 for a row that is worth 3 whoever gets it."""
    params = {"players": 2, "cards": [1], "removed": 0, "mice": 1, "rewards": 0, "payoff": "points"}
    habits = bs.solve(bs.load_game("felix", **params)).to_dict()["habits"]
    assert (habits["mean_price"], habits["mean_worth"]) == (1, 3)
    assert (habits["overpay_rate"], habits["bluff_rate"], habits["mean_overpayment"]) == (
        0,
        0,
        None,
    )


@pytest.mark.usefixtures("few_habits")
def test_a_killed_training_resumes_as_if_it_had_never_stopped(tmp_path):
    game, path = bs.load_game("felix"), tmp_path / "felix.bluff"
    trained(game, 1)  # compiles the kernels
    code = (
        "import sys, bluffsolve as bs, bluffsolve.analysis.families.auction.method as t\n"
        "t.CHECKPOINT_SECONDS = 0.1\n"
        "bs.solve(bs.load_game('felix'), max_seconds=100, checkpoint=sys.argv[1])"
    )
    with subprocess.Popen([sys.executable, "-c", code, path]) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    saved = bs.load_solution(path)
    resumed = bs.solve(game, max_iterations=saved.policy.training.iterations + 3, checkpoint=path)
    training = resumed.policy.training
    assert training.iterations == saved.policy.training.iterations + 3
    unbroken = trained(game, training.iterations).training
    assert np.array_equal(training.average, unbroken.average)
    assert bs.solve(game, max_seconds=1e-3, checkpoint=path).to_dict() == resumed.to_dict()


def test_a_checkpoint_never_replaces_another_file(tmp_path, tiny):
    tiny.save(path := tmp_path / "exact.bluff")
    before = path.read_bytes()
    with pytest.raises(bs.BluffsolveError, match="not a checkpoint"):
        bs.solve(tiny.game, "estimate", checkpoint=path)
    with pytest.raises(bs.BluffsolveError, match="solves"):
        bs.solve(bs.load_game(tiny.game.name), checkpoint=path)
    with pytest.raises(bs.BluffsolveError, match="Only a training"):
        bs.solve(tiny.game, checkpoint=tmp_path / "new.bluff")
    assert path.read_bytes() == before


@pytest.mark.usefixtures("few_habits")
def test_the_full_table_is_an_estimate_that_names_the_presets():
    solution = bs.solve(bs.load_game("cabernet"), max_iterations=5)
    assert (solution.quality, solution.nash_conv, solution.converged) == ("estimated", None, False)
    assert "presets tiny and duel can be solved exactly" in " ".join(str(solution).split())
    games = solution.policy.training.games
    assert bs.solve(solution, max_iterations=1).policy.training.games > games
    assert solution.policy.training.games == games
    with pytest.raises(bs.BluffsolveError, match=r"too large.*tiny and duel"):
        bs.solve(solution.game, tol=0.01)


def test_a_tree_needs_the_whole_history_and_the_game_does_not(tiny):
    said = {"hand": tiny.game.rules.names[:1], "seat": 1}
    with pytest.raises(bs.BluffsolveError, match="since the deal"):
        tiny.recommend(**said)
    assert bs.recommend(tiny.game, **said, max_iterations=1).quality == "estimated"
    dealt = bs.recommend(tiny.game)
    assert (dealt.quality, "No hand was given" in dealt.note) == ("exact", True)
