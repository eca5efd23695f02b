import numpy as np
import pyspiel
import pytest
from support.toys import histories

import bluffsolve as bs

GOOFSPIEL = "goofspiel(num_cards=4,imp_info=true,points_order=descending)"


def their_nash_conv(name, profile):
    """Score a profile by OpenSpiel's C++ best response, which needs moves in turns."""
    game, turns, table = pyspiel.load_game(name), pyspiel.load_game_as_turn_based(name), {}

    def walk(state, in_turns, chosen):
        if in_turns.is_terminal():
            return
        seat = in_turns.current_player()
        if seat >= 0:
            row = profile[seat][state.information_state_string(seat)]
            table[in_turns.information_state_string()] = list(row.items())
        for action in in_turns.legal_actions():
            after, actions = state.clone(), [*chosen, action]
            if not state.is_simultaneous_node():
                after.apply_action(actions.pop())
            elif len(actions) == game.num_players():
                after.apply_actions(actions)
                actions = []
            walk(after, in_turns.child(action), actions)

    walk(game.new_initial_state(), turns.new_initial_state(), [])
    return pyspiel.nash_conv(turns, table)


@pytest.mark.parametrize(
    "name", ["kuhn_poker", "kuhn_poker(players=3)", "leduc_poker", GOOFSPIEL, "matrix_bos"]
)
@pytest.mark.parametrize("spread", [0.05, 1.0])
def test_nash_conv_of_any_profile_agrees(name, spread):
    game, rng = bs.load_game(f"openspiel:{name}"), np.random.default_rng(7)
    profile = [{} for _ in range(game.players)]
    for state, _ in histories(game.new_initial_state()):
        if (seat := state.current_player()) >= 0:
            actions = state.legal_actions()
            row = dict(zip(actions, rng.dirichlet([spread] * len(actions)), strict=True))
            profile[seat][state.information_state_string(seat)] = row
    assert bs.nash_conv(game, profile) == pytest.approx(their_nash_conv(name, profile), abs=1e-9)


@pytest.mark.parametrize("method", ["cfr", "cfr+", "dcfr", "pcfr+", "mccfr"])
@pytest.mark.parametrize("name", ["kuhn_poker(players=3)", GOOFSPIEL])
def test_openspiel_confirms_a_solution(name, method):
    solution = bs.solve(bs.load_game(f"openspiel:{name}"), method, tol=0.02, max_seconds=30)
    assert solution.converged
    assert solution.nash_conv == pytest.approx(their_nash_conv(name, solution.profile()), abs=1e-9)


def test_a_simultaneous_move_stays_hidden():
    solution = bs.solve(bs.load_game("openspiel:matrix_rps"))
    for strategy in solution.profile():
        (row,) = strategy.values()
        assert list(row.values()) == pytest.approx([1 / 3] * 3)


def test_advice_in_kuhn_poker(kuhn):
    # Kuhn (1950): holding the queen and facing a bet, the second player calls a third of the time.
    advice = bs.solve(kuhn).recommend(history="1b")
    assert [(a.label, a.likelihood, a.bluff) for a in advice.actions] == [
        ("Pass", None, None),
        ("Bet", None, None),
    ]
    assert [a.probability for a in advice.actions] == pytest.approx([2 / 3, 1 / 3])
    assert advice.actions[0].ev == pytest.approx(-1)


def test_parameters_are_read_by_their_type():
    game = bs.load_game("openspiel:goofspiel", num_cards="3", imp_info="true")
    assert game.name == bs.load_game("OpenSpiel:goofspiel(imp_info=True,num_cards=3)").name


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("openspiel:kuhn_pocker", "Did you mean 'kuhn_poker'"),
        ("kuhn_poker", "Did you mean 'openspiel:kuhn_poker'"),
        ("biding_war", "Did you mean 'bidding_war'"),
        ("openspiel:kuhn_poker(player=3)", "Did you mean 'players'"),
        ("openspiel:kuhn_poker(players=50)", "cannot load"),
        ("openspiel:kuhn_poker(players=3", "cannot load"),
        ("openspiel:pig", "no information-state strings"),
        ("openspiel:negotiation", "samples its chance"),
        ("openspiel:chess", "too large"),
        ("openspiel:liars_dice_ir(dice_sides=4)", "perfect recall"),
    ],
)
def test_refusals(name, words, capfd):
    with pytest.raises(bs.BluffsolveError, match=words):
        bs.solve(bs.load_game(name))
    assert "exception" not in capfd.readouterr().err


def test_a_bad_profile_is_refused(kuhn):
    profile = bs.solve(kuhn).profile()
    with pytest.raises(bs.BluffsolveError, match="list of 2 strategies"):
        bs.nash_conv(kuhn, profile[:1])
    profile[0]["0"] = {0: 0.5, 1: 0.4}
    with pytest.raises(bs.BluffsolveError, match="add up to 1"):
        bs.nash_conv(kuhn, profile)
    del profile[0]["0"]
    with pytest.raises(bs.BluffsolveError, match="lacks the history '0'"):
        bs.nash_conv(kuhn, profile)
