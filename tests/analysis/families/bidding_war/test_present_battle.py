"""Bidding War with more players, the continuous game, and the end of a match from a deck."""

import random

import pytest
from support.toys import bidding_war

import bluffsolve as bs
from bluffsolve.analysis.families.bidding_war.present_policy import PresentBattlePolicy
from bluffsolve.analysis.playouts import play_game
from bluffsolve.analysis.request import Request
from bluffsolve.solver.extensive.tree import compile_game


def test_three_players_reach_the_equilibrium_that_they_state():
    game = bidding_war(deck=[1, 1, 3] * 3, players=3, battles=1, max_bids=1)
    policy, tree, profile = PresentBattlePolicy(game), compile_game(game), [{}, {}, {}]
    request = Request(max_iterations=20)
    claimed = policy.decide_at(0, "card:1", request).accuracy
    for seat, key in zip(tree.seats.tolist(), tree.keys, strict=True):
        found = policy.decide_at(seat, key, request)
        profile[seat][key] = dict(zip(found.actions, found.probabilities.tolist(), strict=True))
    measured = bs.nash_conv(game, profile)
    uniform = [{key: dict.fromkeys(mix, 1 / len(mix)) for key, mix in s.items()} for s in profile]
    assert bs.nash_conv(game, uniform) > 1
    assert (measured, claimed.error) == pytest.approx((0, 0), abs=1e-9)


@pytest.mark.parametrize("players", [3, pytest.param(6, marks=pytest.mark.slow)])
def test_the_last_guesser_of_a_real_crowd_takes_the_best_gap(players):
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
    assert "Later battles are left out" in advice.note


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
