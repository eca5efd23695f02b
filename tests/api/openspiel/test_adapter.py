"""Our games, policies and bots inside OpenSpiel."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import cfr, evaluate_bots, exploitability
from support.toys import bidding_war, histories, matrix, poker

import bluffsolve as bs

SMALL = [
    bidding_war(deck=[1, 1, 1, 1, 1, 3], battles=1, max_bids=1),
    poker(ranks="23", hand_size=2, hands="2s3h/2c3d", rounds=1, vetoes=[1, 0]),
    bs.load_game("felix", preset="tiny", rounds=1),
    bs.load_game("cabernet", preset="trio", chips=1, rounds=1),
    matrix([[3, -1], [-2, 1]], total=1),
]
REAL = [
    *(bs.load_game(name) for name in ("bidding_war", "dream_poker", "cabernet", "felix")),
    bidding_war(players=3, continuous=True, battles=9, deck=[1, 2, 3] * 3, stake=2),
    poker(players=3, coalition=[0, 2], ranks="234567", dead="2c", chart="balanced"),
    bs.load_game("felix", players=2, rewards=[0]),
    bs.load_game("cabernet", preset="duel"),
]


@pytest.mark.parametrize("game", REAL + SMALL, ids=repr)
def test_random_simulations_and_copies(game):
    theirs = bs.openspiel_game(game)
    pyspiel.random_sim_test(theirs, num_sims=1, serialize=True, verbose=False)
    state, rng = theirs.new_initial_state(), random.Random(0)
    for _ in range(12):
        if not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
    text = pyspiel.serialize_game_and_state(theirs, state)
    for game_copy, copy in (
        pyspiel.deserialize_game_and_state(text),
        pickle.loads(pickle.dumps((theirs, state))),
    ):
        assert game_copy.ours.params == game.params
        assert copy.history() == state.history()
        assert copy.information_state_tensor(1) == state.information_state_tensor(1)


@pytest.mark.parametrize("game", REAL, ids=repr)
def test_the_longest_games_fit(game):
    state, rng = bs.openspiel_game(game).new_initial_state(), random.Random(0)
    while not state.is_terminal():
        legal = state.legal_actions()
        names = [state.action_to_string(action) for action in legal]
        wanted = [a for a, name in zip(legal, names, strict=True) if name not in ("pass", "call")]
        state.apply_action(rng.choice(legal) if state.is_chance_node() else (wanted or legal)[0])
    assert len(state.history()) <= state.get_game().max_game_length()
    assert sum(state.information_state_tensor(0)) > 10


@pytest.mark.parametrize("game", SMALL, ids=repr)
def test_a_tensor_says_what_the_string_says(game):
    found = {
        (state.information_state_string(), tuple(state.information_state_tensor()))
        for state, _ in histories(bs.openspiel_game(game).new_initial_state())
        if state.current_player() >= 0
    }
    assert (
        len(found) == len({words for words, _ in found}) == len({tensor for _, tensor in found}) > 1
    )


def test_a_fresh_process_loads_by_name_and_by_pickle():
    state = bs.openspiel_game(SMALL[0]).new_initial_state().child(1)
    code = (
        "import pickle, sys, pyspiel, bluffsolve as bs\n"
        "print(pickle.load(sys.stdin.buffer).information_state_string(0))\n"
        "bs.register_openspiel()\n"
        "print(pyspiel.load_game('bluffsolve_felix(preset=trio)').num_players())\n"
        "game = pyspiel.load_game('bluffsolve_dream_poker', {'ranks': '23456'})\n"
        "print(pyspiel.load_game(str(game)).ours.rules.ranks)"
    )
    out = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(state))
    assert out.decode().splitlines() == ["seat:0 card:3", "3", "23456"]


@pytest.mark.parametrize("game", [*SMALL, bs.load_game("openspiel:kuhn_poker")], ids=repr)
def test_openspiel_measures_our_policy_as_we_do(game):
    solution = bs.solve(game, "cfr", tol=0.05)
    found = exploitability.nash_conv(bs.openspiel_game(game), bs.openspiel_policy(solution))
    assert found == pytest.approx(solution.nash_conv, abs=1e-9)


@pytest.mark.parametrize("game", [SMALL[1], bs.load_game("openspiel:kuhn_poker")], ids=repr)
def test_their_policies_are_scored(game):
    theirs = bs.openspiel_game(game)
    solvers = cfr.CFRSolver(theirs), pyspiel.CFRSolver(theirs)
    for solver in solvers * 3:
        solver.evaluate_and_update_policy()
    expected = exploitability.nash_conv(theirs, solvers[0].average_policy())
    for solver in solvers:
        profile = bs.from_openspiel(solver.average_policy(), game)
        assert bs.nash_conv(game, profile) == pytest.approx(expected)
    solution = bs.solve(game)
    assert sum(
        bs.score(solution, profile, seat).exploitability for seat in (0, 1)
    ) == pytest.approx(expected)
    with pytest.raises(bs.BluffsolveError, match="from_openspiel"):
        bs.score(solution, solvers[0].average_policy(), 0)


def test_a_simultaneous_game_both_ways():
    game = bs.load_game("openspiel:goofspiel(num_cards=3)")
    solution = bs.solve(game)
    assert bs.from_openspiel(bs.openspiel_policy(solution), game) == solution.profile()
    assert (
        bs.nash_conv(game, bs.from_openspiel(policy.UniformRandomPolicy(game.native), game)) > 0.1
    )


def test_a_bot_beats_openspiels_random_one():
    game = poker(rounds=2, vetoes=0, hands="As Ks Qs Th Td/2c 2d 7h 8h Kd")
    solution, theirs, rng = bs.solve(game), bs.openspiel_game(game), np.random.default_rng(0)
    bots = [pyspiel.make_uniform_random_bot(0, 1), bs.openspiel_bot(solution, 1)]
    won = [
        evaluate_bots.evaluate_bots(theirs.new_initial_state(), bots, rng)[1] for _ in range(150)
    ]
    assert np.mean(won) > solution.value[1] + 0.1
    assert len(pyspiel.evaluate_bots(theirs.new_initial_state(), bots, 0)) == 2
