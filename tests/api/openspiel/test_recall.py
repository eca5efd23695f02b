"""OpenSpiel's games whose strings forget a player's own moves."""

import pickle
from itertools import product

import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import expected_game_score

import bluffsolve as bs

GOOFSPIEL = "goofspiel(num_cards=4,points_order=descending,returns_type=point_difference)"


@pytest.fixture(scope="module")
def solution():
    return bs.solve(bs.load_game(f"openspiel:{GOOFSPIEL}"), "cfr", tol=0.05, max_seconds=60)


def best_reply(state, played, seat):
    """Value a best response on OpenSpiel's own states. In Goofspiel all past moves are seen."""
    if state.is_terminal():
        return state.returns()[seat]
    values = dict.fromkeys(state.legal_actions(seat), 0.0)
    others = played.action_probabilities(state, 1 - seat).items()
    for own, (other, probability) in product(values, others):
        after = state.clone()
        after.apply_actions([other, own] if seat else [own, other])
        values[own] += probability * best_reply(after, played, seat)
    return max(values.values())


def test_the_value_and_nash_conv_hold_on_openspiels_own_states(solution):
    played, root = bs.openspiel_policy(solution), solution.game.native.new_initial_state()
    value = expected_game_score.policy_value(root, played)
    assert solution.value == pytest.approx(value)
    gains = [best_reply(root, played, seat) - value[seat] for seat in (0, 1)]
    assert solution.nash_conv == pytest.approx(sum(gains))
    assert solution.nash_conv > 1e-6


def test_the_manuals_game_is_solved_and_measured_as_openspiel_has_it():
    name = "goofspiel(num_cards=4)"
    game, turns = bs.load_game(f"openspiel:{name}"), pyspiel.load_game_as_turn_based(name)
    low, high = bs.solve(game, tol=0.01).bounds
    assert low - 1e-9 <= 0 <= high + 1e-9  # the game is symmetric
    uniform = bs.from_openspiel(policy.UniformRandomPolicy(game.native), game)
    theirs = pyspiel.nash_conv(turns, pyspiel.UniformRandomPolicy(turns))
    assert bs.nash_conv(game, uniform) == pytest.approx(theirs)


def test_advice_by_history_survives_saving(solution, tmp_path):
    solution.save(tmp_path / "saved")
    loaded = bs.load_solution(tmp_path / "saved")
    state = pickle.loads(pickle.dumps(solution.game)).new_initial_state().child(3).child(1)
    history = state.information_state_string(0)
    advice = loaded.recommend(history=history, seat=0)
    assert {a.action: a.probability for a in advice.actions} == solution.profile()[0][history]
    assert advice.actions[0].label == "[P0]Bid: 1"
    with pytest.raises(bs.BluffsolveError, match="after 3 at"):
        loaded.recommend(history=history.partition(" | ")[0], seat=0)


@pytest.mark.parametrize("name", ["goofspiel(num_cards=3)", "goofspiel(imp_info=true)"])
def test_a_game_with_perfect_recall_keeps_openspiels_strings(name):
    game = bs.load_game(f"openspiel:{name}")
    native = game.native.new_initial_state().child(0)
    native.apply_actions([1, 2])
    ours = game.new_initial_state().child(0).child(1).child(2)
    assert ours.information_state_string(0) == native.information_state_string(0)
    assert game.params == {}


def test_a_game_that_is_meant_to_forget_is_restored_only_on_request():
    name = "openspiel:liars_dice_ir(dice_sides=3,recall_length=1)"
    with pytest.raises(bs.BluffsolveError, match="perfect recall"):
        bs.solve(bs.load_game(name))
    restored = bs.solve(bs.load_game(name, restore_recall=True))
    whole = bs.solve(bs.load_game("openspiel:liars_dice(dice_sides=3)"))
    assert restored.value == pytest.approx(whole.value, abs=1e-6)
