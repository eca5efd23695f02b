"""Solving the auctions: presets on their trees, and the full table by self-play."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.auctions import AUCTIONS, SEEDS, moves_of, untrained

import bluffsolve as bs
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
    compared, policy = 0, untrained(tiny.game)
    for seed in range(4):
        for state, _, following in moves_of(tiny.game, seed):
            if (seat := state.current_player()) >= 0:
                said = {"history": state.views[seat], "seat": seat}
                searched = policy.decide_at(seat, said["history"], Request(max_iterations=1))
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
    request, situation = Request(max_iterations=1), game.parse(said | {"bids": "pass,pass,pass"})
    found = untrained(game).decide(situation, request, request.budget())
    assert (found.beliefs, found.actions) == ({13: 1}, ["pass", 1])
    assert found.values == pytest.approx([0, 12])
    assert "the trained mix earns" in found.notes[0]


def test_bluffs_are_marked():
    game = bs.load_game("cabernet")
    advice = bs.recommend(game, offer=1, backs="1-3,1-3,0-6", max_iterations=1)
    by_bid = {entry.action: entry for entry in advice.actions}
    assert [by_bid[bid].likelihood for bid in (2, 6, 10, 11)] == pytest.approx([1, 2 / 3, 1 / 9, 0])
    assert [by_bid[bid].bluff for bid in ("pass", 10, 11)] == [None, False, True]
    offers = bs.recommend(game, removed=3, max_iterations=1).actions
    assert [entry.action for entry in offers if entry.bluff] == ["0(0-6)", "0(0-10)"]


@settings(max_examples=15)
@given(AUCTIONS, SEEDS, st.booleans())
def test_any_legal_situation_gets_an_estimate(game, seed, adapt):
    states = [state for state, *_ in moves_of(game, seed) if state.current_player() >= 0]
    state, request = random.Random(seed).choice(states), Request(max_iterations=1)
    said = {"history": state.views[state.current_player()], "seat": state.current_player()}
    policy = untrained(game)
    found = policy.decide(game.parse(said | {"adapt": adapt}), request, request.budget())
    assert found.actions == state.legal_actions()
    assert np.isfinite(found.values).all()
    assert found.probabilities.sum() == pytest.approx(1)
    assert adapt or found.probabilities == pytest.approx(policy.mixes([state])[0], abs=1e-6)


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
    solution = bs.solve(bs.load_game("cabernet"))
    assert (solution.quality, solution.nash_conv, solution.converged) == ("estimated", None, False)
    assert "presets tiny and duel can be solved exactly" in " ".join(str(solution).split())
    with pytest.raises(bs.BluffsolveError, match=r"too large.*tiny and duel"):
        bs.solve(solution.game, tol=0.01)


def test_a_tree_needs_the_whole_history_and_the_game_does_not(tiny):
    said = {"hand": tiny.game.rules.names[:1], "seat": 1}
    with pytest.raises(bs.BluffsolveError, match="since the deal"):
        tiny.recommend(**said)
    assert bs.recommend(tiny.game, **said, max_iterations=1).quality == "estimated"
    with pytest.raises(bs.BluffsolveError, match="Only a learned strategy can adapt"):
        tiny.recommend(adapt=True)
    dealt = bs.recommend(tiny.game)
    assert (dealt.quality, "No hand was given" in dealt.note) == ("exact", True)
