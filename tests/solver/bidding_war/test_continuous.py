"""The later battles of the continuous game, against its own states and its tree."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support.toys import bidding_war

import bluffsolve as bs
from bluffsolve.analysis.families.bidding_war.crowd_policy import CrowdPolicy
from bluffsolve.analysis.request import Request
from bluffsolve.games.bidding_war.rules import closest
from bluffsolve.games.bidding_war.state import Bidding, Dealing, Guessing
from bluffsolve.solver.bidding_war.continuous import Future
from bluffsolve.solver.runtime.budget import Budget


def fight(state, rng):
    """Play one battle at random. Return its ending, and the state after it."""
    start, guesses, ending = state.battle, [], None
    while state.battle.number == start.number:
        if state.current_player() < 0:
            state = state.child(rng.choice(state.chance_outcomes())[0])
        elif isinstance(state, Bidding):
            ending = (*rng.sample(ending[:2], 2), 0)
            state = state.won_by(start.seat_at(ending[0]))
        else:
            assert isinstance(state, Guessing)
            guesses.append(rng.choice(state.legal_actions()))
            places = closest(guesses, total := sum(state.battle.cards))
            ending, state = (places[0], places[-1], int(total in guesses)), state.child(guesses[-1])
    return ending, state


@pytest.mark.parametrize("players", [2, 3])
def test_an_ending_moves_the_cards_that_the_rules_move(players):
    game = bidding_war(deck=[1, 2, 4, 5] * players, players=players, continuous=True, battles=40)
    rng, anything = random.Random(0), np.ones((players, players, 2))
    short_wars = 0
    for _ in range(40):
        state = game.new_initial_state()
        while isinstance(state, Dealing):
            start = state.battle
            ending, state = fight(state, rng)
            last = replace(start, rules=replace(game.rules, battles=start.number + 1))
            paid = game.rules.payoffs(state.battle.scores)
            found = Future(anything, anything, 0).after(last).payoffs[ending]
            assert found == pytest.approx([paid[start.seat_at(at)] for at in range(players)])
        short_wars += ending[0] != ending[1]
    assert short_wars > 5


def test_the_chances_change_when_won_cards_come_round():
    start = bidding_war(stack=20, continuous=True, battles=21).new_initial_state().battle
    plain, exact = np.zeros((2, 2, 2, 2))
    plain[0, 0, 0] = exact[1, 1, 1] = 1  # twenty wins cancel, and then the second guess is exact
    assert Future(plain, exact, 0).value(start).payoffs.tolist() == [-4, 4]


def test_the_first_guess_is_an_advantage_with_cards_that_all_have_seen():
    game = bidding_war(continuous=True, battles=60, max_bids=1)
    future = CrowdPolicy(game).future(Request(max_iterations=20), Budget(max_iterations=20))
    assert future.dealt[0].sum() < 0.5 < 0.7 < future.returned[0].sum()


@pytest.mark.slow
def test_the_advice_is_worth_what_the_tree_says():
    params = {"deck": [1, 3] * 6, "draws": "independent", "max_bids": 1, "payoff": "win"}
    game = bidding_war(**params, continuous=True, battles=2)
    truth, found = bs.solve(game, "dcfr", tol=1e-3), bs.solve(game, "estimate", max_iterations=20)

    def worth(solution, earlier):
        asked = [solution.recommend(history=f"{earlier} card:{card}") for card in (1, 3)]
        return sum(entry.probability * entry.ev for each in asked for entry in each.actions) / 2

    assert found.value == pytest.approx(truth.value, abs=found.error + truth.error)
    for earlier in (
        "",
        "card:3 guess:4 guess:2 shown:1+3 bonus:1+1",  # seat 1 is four cards behind
        "card:1 guess:5 guess:3 shown:1+1",  # two ahead
        "card:3 guess:5 guess:3 shown:3+3",  # two behind
    ):
        assert worth(found, earlier) == pytest.approx(worth(truth, earlier), abs=0.005)


def test_a_game_that_is_decided_is_still_played_for_cards():
    game = bidding_war(continuous=True, battles=3, payoff="win", max_bids=1)
    won = "card:7 guess:9 guess:12 shown:7+2 bonus:3+4 card:5 guess:4 guess:10 shown:5+5 bonus:1+2"
    advice = bs.recommend(game, history=f"{won} card:10", max_iterations=20)
    assert [entry.ev for entry in advice.actions] == pytest.approx([1] * 19, abs=1e-4)
    assert sum(entry.probability for entry in advice.actions if entry.action > 10) > 0.95
    assert advice.accuracy.sampling_margin is None


def test_a_war_is_worth_its_cards_and_the_later_battles():
    war = {"card": 7, "opponent_card": 5, "war_cards": [1, 1], "bids": [40], "max_iterations": 5}
    advice = bs.recommend(bidding_war(continuous=True, battles=2, max_bids=1), **war)
    # The call is sure to win 6 cards, and the caller then guesses first.
    first_guess = bs.solve(bidding_war(battles=1, max_bids=1)).value[0]
    assert advice.actions[0].ev == pytest.approx(6 + first_guess, abs=advice.error)
    assert advice.error < abs(first_guess)
