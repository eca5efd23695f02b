"""Bidding War with more players, the continuous game, and the end of a match from a deck."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support.toys import bidding_war

import bluffsolve as bs
from bluffsolve.analysis.families.bidding_war.crowd_policy import CrowdPolicy
from bluffsolve.analysis.families.bidding_war.present_policy import PresentBattlePolicy
from bluffsolve.analysis.playouts import play_game
from bluffsolve.analysis.request import Request
from bluffsolve.solver.bidding_war.crowd import Profile, Solved
from bluffsolve.solver.extensive.tree import compile_game


@pytest.mark.parametrize(
    "kind", [pytest.param(PresentBattlePolicy, marks=pytest.mark.slow), CrowdPolicy]
)
def test_three_players_reach_the_equilibrium_that_they_state(kind):
    game = bidding_war(deck=[1, 1, 3] * 3, players=3, battles=1, max_bids=1)
    policy, tree, profile = kind(game), compile_game(game), [{}, {}, {}]
    request = Request(max_iterations=20 if kind is PresentBattlePolicy else 1)
    claimed = policy.decide_at(0, "card:1", request).accuracy
    for seat, key in zip(tree.seats.tolist(), tree.keys, strict=True):
        found = policy.decide_at(seat, key, request)
        profile[seat][key] = dict(zip(found.actions, found.probabilities.tolist(), strict=True))
    measured = bs.nash_conv(game, profile)
    uniform = [{key: dict.fromkeys(mix, 1 / len(mix)) for key, mix in s.items()} for s in profile]
    assert bs.nash_conv(game, uniform) > 1
    assert (measured, claimed.error) == pytest.approx((0, 0), abs=1e-6)


@pytest.mark.parametrize("players", [3, pytest.param(7, marks=pytest.mark.slow)])
def test_the_last_guesser_of_a_real_crowd_takes_the_best_gap(players, monkeypatch):
    monkeypatch.setattr("bluffsolve.solver.bidding_war.n_player._MEASURING_DEALS", 50)
    guesses = list(range(players, 3 * players - 2, 2))  # all far too low
    advice = bs.recommend(bidding_war(players=players), card=10, guesses=guesses, max_iterations=20)
    best = max(advice.actions, key=lambda entry: entry.probability)
    assert (advice.quality, advice.seat, best.action > guesses[-1]) == (
        "estimated",
        players - 1,
        True,
    )
    assert best.ev > 1


@pytest.mark.parametrize(
    "params",
    [
        {"players": 4},
        {"players": 3, "deck": [1, 2, 3, 4] * 3},
        {"continuous": True, "battles": 12, "deck": [1, 2, 3, 4] * 2},
        {"continuous": True, "battles": 30},
    ],
    ids=str,
)
def test_every_history_of_random_games_is_read(params):
    game, rng = bidding_war(**params), random.Random(0)
    players = [lambda state, rng: rng.choice(state.legal_actions())] * game.players
    for _ in range(8):
        for state, _, _ in play_game(game, players, rng, rng):
            if (seat := state.current_player()) >= 0:
                history = state.information_state_string(seat)
                found = game.parse({"history": history})
                assert (found.seat, found.history) == (seat, history)
                assert found.present.start.scores == state.battle.scores


@pytest.mark.slow
def test_the_continuous_game_counts_the_cards_that_come_round():
    game = bidding_war(continuous=True, battles=20, deck=[1, 2, 3, 7, 8, 9])
    history = (
        "card:1 guess:4 guess:9 shown:1+2 card:3 guess:12 guess:4 shown:3+8 "
        "card:7 guess:15 guess:10 shown:7+9 card:2 guess:5"
    )
    advice = bs.recommend(game, history=history, max_iterations=20)
    assert set(advice.beliefs) <= {3, 8}
    assert "EVs are for the whole game" in advice.note


def test_a_war_of_a_crowd_is_a_two_player_war():
    said = {"card": 7, "war_cards": [10, 10], "bids": [39], "max_iterations": 5}
    crowd = bidding_war(players=3, battles=1)
    advice = bs.recommend(crowd, guesses=[3, 14, 16], opponent_card=[3, 5], **said)
    assert advice.seat == 2
    assert [entry.action for entry in advice.actions] == ["call", 40]
    assert advice.quality != "estimated"


def test_the_end_of_a_match_from_a_deck_is_an_equilibrium_of_the_tree():
    game = bidding_war(deck=[1, 1, 1, 1, 1, 3], max_bids=1)
    solution = bs.solve(game, "estimate", max_iterations=20)
    assert solution.recommend(card=1, max_iterations=20).quality == "exact"
    assert bs.nash_conv(game, solution.profile()) == pytest.approx(0, abs=1e-7)


@pytest.fixture(scope="module")
def crowd():
    return bs.solve(bidding_war(players=3), max_iterations=10)


def test_a_match_of_three_is_solved_and_advises_from_its_first_battle(crowd):
    assert (crowd.quality, crowd.method, len(crowd.value)) == ("estimated", "estimate", 3)
    assert sum(crowd.value) == pytest.approx(0, abs=1e-9)
    first = crowd.to_dict()["first_guess"]["7"]
    advice = crowd.recommend(card=7)
    assert first == {str(e.action): e.probability for e in advice.actions if e.probability}
    assert "exact NashConv" in advice.accuracy.remainder_is
    assert sum(entry.likelihood for entry in advice.actions) == pytest.approx(1)


def test_a_later_battle_counts_cards(crowd):
    advice = crowd.recommend(card=7, seen=[10] * 15, guesses=[14], max_iterations=10)
    assert max(advice.beliefs) == 19
    assert max(advice.actions, key=lambda entry: entry.probability).action < 20


def test_the_guesses_after_a_slip_are_solved_again(crowd):
    advice = crowd.recommend(card=7, guesses=[4], max_iterations=10)
    assert "says nothing about the card" in advice.note
    assert "last 2 guesses" in advice.accuracy.remainder_is
    assert sum(entry.probability * entry.ev_loss for entry in advice.actions) < 0.1


def test_a_strategy_that_is_worse_than_its_file_states_is_refused(crowd, tmp_path):
    (children, weights), measure = crowd.policy.first.solved
    solved = Solved(Profile(children, np.roll(weights, 1, axis=2)), measure)
    policy = CrowdPolicy(crowd.game, crowd.policy.first._replace(solved=solved))
    replace(crowd, policy=policy).save(tmp_path / "worse")
    with pytest.raises(bs.BluffsolveError, match="damaged"):
        bs.load_solution(tmp_path / "worse")


@pytest.mark.slow
def test_six_players_are_measured_on_a_sample_if_time_is_short():
    solution = bs.solve(bidding_war(players=6, battles=1), max_iterations=1)
    assert "sampled NashConv" in solution.accuracy.remainder_is
    assert 0 < solution.accuracy.sampling_margin < solution.accuracy.remainder


def test_five_players_in_a_hurry_play_the_first_battles_strategy():
    solution = bs.solve(bidding_war(deck=[1, 2, 3, 4, 5] * 6, players=5), max_iterations=1)
    first, later = (solution.recommend(card=2, seen=s, max_iterations=1) for s in ([], [5] * 5))
    assert later.actions == first.actions
    assert "too low to solve this battle" in later.note
    assert solution.recommend(card=2, seen=[5] * 5, max_iterations=30).beliefs != first.beliefs
