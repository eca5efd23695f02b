import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.toys import bidding_war

import bluffsolve as bs
from bluffsolve.games.bidding_war.state import Bidding, Dealing, Over
from bluffsolve.games.bidding_war.table import Draw
from bluffsolve.solver.extensive.tree import compile_game

SIX = [1, 1, 2, 2, 3, 3]


def play(game, *moves):
    state = game.new_initial_state()
    for made in moves:
        state = state.child(made)
    return state


def hand(*values):
    return tuple(map(Draw, values))


def test_the_default_is_the_real_game():
    game = bidding_war()
    assert Counter(game.params["deck"]) == {**dict.fromkeys(range(1, 10), 4), 10: 16}
    assert game.params["stack"] == 26
    assert dict(play(game, 10).chance_outcomes())[10] == pytest.approx(15 / 51)
    assert list(play(game, 7, 5).legal_actions()) == list(range(2, 21))


def test_independent_draws_remove_no_card():
    outcomes = dict(play(bidding_war(draws="independent"), 10).chance_outcomes())
    assert outcomes[10] == pytest.approx(16 / 52)


def test_a_guess_bars_its_neighbours():
    state = play(bidding_war(), 7, 5, 13)
    assert set(range(2, 21)) - set(state.legal_actions()) == {12, 13, 14}
    with pytest.raises(bs.BluffsolveError, match="not legal"):
        state.child(14)


@pytest.mark.parametrize(
    ("guesses", "payoff"), [((13, 9), 2), ((15, 11), -2), ((12, 9), 4), ((9, 12), -4)]
)
def test_a_battle_is_worth_two_and_an_exact_guess_four(guesses, payoff):
    assert play(bidding_war(battles=1), 7, 5, *guesses).returns() == (payoff, -payoff)


@pytest.mark.parametrize(("last_card", "payoff"), [(3, 6), (4, -6)])
def test_after_18_22_23_24_the_caller_wins_on_23_or_less(last_card, payoff):
    war = play(bidding_war(battles=1), 7, 5, 13, 11, hand(5, 10), hand(last_card, 5))
    assert list(war.legal_actions()) == list(range(4, 41))
    for made in (18, 22, 23, 24):
        war = war.child(made)
    assert war.current_player() == 0
    assert war.child("call").returns() == (payoff, -payoff)


def test_max_bids_forces_the_call():
    war = play(bidding_war(max_bids=2), 7, 5, 13, 11, hand(5, 10), hand(3, 5), 18, 22)
    assert list(war.legal_actions()) == ["call"]


def test_payoffs():
    assert bidding_war(stake=10).rules.payoffs([30, 22]) == (80, -80)
    assert bidding_war(players=3).rules.payoffs([20, 16, 15]) == (4.5, -1.5, -3)
    assert bidding_war(players=3, payoff="win").rules.payoffs([20, 20, 11]) == (0.25, 0.25, -0.5)
    assert bidding_war(payoff="win").rules.payoffs([26, 26]) == (0, 0)


def test_the_first_guesser_moves_one_seat_and_the_bonus_is_shown():
    state = play(bidding_war(), 7, 5, 12, 9, 2, 3, 10, 1)
    assert state.current_player() == 1
    assert state.information_state_string(1) == (
        "card:5 guess:12 guess:9 shown:7+5 bonus:2+3 card:1"
    )
    assert state.battle.scores == (28, 24)


def test_a_war_of_three_is_between_the_two_closest_for_every_battle_card():
    war = play(bidding_war(players=3, battles=1), 7, 5, 3, 25, 17, 13, hand(1, 1), hand(2, 2))
    assert war.current_player() == 1
    assert war.child(6).current_player() == 2
    assert war.child(6).child("call").battle.scores == (16, 21, 14)


def test_a_short_player_draws_from_own_pile_then_from_the_others():
    # Seat 0 wins a 1 and a 2. The next battle, which seat 1 opens, ties with one card each left.
    arming = play(bidding_war(deck=SIX), 1, 2, 4, 6, 2, 3, 4, 6)
    assert dict(arming.chance_outcomes()) == {
        (Draw(stacked), Draw(won, 0)): pytest.approx(0.25) for stacked in (1, 3) for won in (1, 2)
    }
    second = arming.child((Draw(1), Draw(2, 0)))
    assert list(second.chance_outcomes()) == [((Draw(3), Draw(1, 0)), 1.0)]
    war = second.child((Draw(3), Draw(1, 0)))
    assert war.information_state_string(0).endswith("shown:2+3 from:0 war:3+1")
    assert war.child(7).child("call").returns() == (-6, 6)


def test_continuous_puts_won_cards_under_the_stack():
    game = bidding_war(deck=SIX, continuous=True, battles=9)
    state = play(game, 1, 2, 4, 6, 3, 3, 3, 5, 1, 2, 6, 4)  # seat 0 wins twice, then seat 1
    assert state.battle.scores == (4, 2)
    assert dict(state.chance_outcomes()) == {1: 0.5, 2: 0.5}


def test_continuous_is_lost_by_a_player_short_of_war_cards():
    game = bidding_war(deck=SIX, continuous=True, battles=9)
    assert play(game, 1, 2, 4, 6, 2, 3, 4, 6).returns() == (6, -6)


games = st.builds(
    bidding_war,
    deck=st.lists(st.integers(1, 6), min_size=10, max_size=16).map(lambda deck: [1, 6, *deck]),
    players=st.integers(2, 4),
    stack=st.sampled_from([None, 3]),
    battles=st.sampled_from([1, 2, 30]),
    max_bids=st.sampled_from([None, 1, 3]),
    draws=st.sampled_from(["deck", "independent"]),
    continuous=st.booleans(),
    payoff=st.sampled_from(["cards", "win"]),
)


@given(games, st.integers(0, 2**32))
def test_cards_are_accounted_for(game, seed):
    rng, rules = random.Random(seed), game.rules
    for _ in range(10):
        state = game.new_initial_state()
        while not isinstance(state, Over):
            battle, table = state.battle, state.battle.table
            assert sum(battle.scores) == rules.stack * rules.players
            if isinstance(state, Dealing) and not battle.cards:
                held = [table.face_down(s) + len(table.face_up[s]) for s in range(rules.players)]
                assert tuple(held) == battle.scores
                placed = [c for pile in (*table.face_up, *sum(table.under, ())) for c in pile]
                assert rules.draws != "deck" or sorted([*table.unseen, *placed]) == [*rules.deck]
            if state.current_player() == bs.CHANCE:
                outcomes, chances = zip(*state.chance_outcomes(), strict=True)
                assert sum(chances) == pytest.approx(1)
                state = state.child(rng.choices(outcomes, chances)[0])
            elif isinstance(state, Bidding):
                state = state.child(rng.choice(state.legal_actions()))
            else:  # guessing near the sum brings on ties and exact guesses
                near = sorted(state.legal_actions(), key=lambda g: abs(g - sum(battle.cards)))
                state = state.child(rng.choice(near[:3]))
            hash(state)
        low, high = game.payoff_range
        assert min(state.battle.scores) >= 0
        assert sum(state.returns()) == pytest.approx(0, abs=1e-12)
        assert all(low - 1e-12 <= payoff <= high + 1e-12 for payoff in state.returns())


def test_an_infoset_hides_the_other_cards():
    game = bidding_war()
    seen = {play(game, 7, other, 13).information_state_string(0) for other in range(1, 11)}
    assert seen == {"card:7 guess:13"}
    wars = [play(game, 7, 5, 13, 11, hand(1, 2), hand(other, 9)) for other in range(1, 9)]
    assert len({war.information_state_string(0) for war in wars}) == 1


@pytest.mark.parametrize(
    "params",
    [
        {"deck": [1, 1, 1, 3, 3, 3], "max_bids": 1},
        {"deck": [1, 1, 1, 3, 3, 3], "max_bids": 1, "battles": 2, "draws": "independent"},
        {"deck": [1, 1, 1, 3, 3, 3], "max_bids": 1, "battles": 3, "continuous": True},
    ],
)
def test_variants_have_perfect_recall(params):
    assert compile_game(bidding_war(**params)).form.constant_sum


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"deck": [1, 1, 1, 2, 2, 2]}, "no guess"),
        ({"deck": [1, 2, 3] * 4, "players": 4}, "no guess"),
        ({"deck": [1, 2, 3, 4]}, "at least 6 cards"),
        ({"deck": []}, "0 cards"),
        ({"deck": "1,2,x"}, "each item is a card"),
        ({"stack": 2}, "stack must be"),
        ({"stack": 27}, "smaller stack"),
        ({"continuous": True}, "battles=N"),
        ({"battles": 0}, "from 1 to"),
        ({"battles": 1.5}, "whole number"),
        ({"battles": True}, "whole number"),
        ({"stake": "nan"}, "stake must be"),
        ({"stake": 0}, "stake must be"),
        ({"stake": "1,5"}, "point for decimals"),
        ({"payoff": "money"}, "'cards' or 'win'"),
        ({"batles": 1}, "Did you mean 'battles'"),
    ],
)
def test_bad_parameters(params, words):
    with pytest.raises(bs.BluffsolveError, match=words):
        bidding_war(**params)


@pytest.mark.parametrize(
    "deck",
    [
        "1,1,2,2,3,3",
        "[1, 1, 2, 2, 3, 3]",
        " 3 3 2 2 1 1 ",
        "1;1;2;2;3;3;",
        "A,a,2h,2♠,3,3.0",
        (*SIX,),
    ],
)
def test_a_deck_as_people_type_it(deck):
    assert bidding_war(deck=deck).params["deck"] == SIX


def test_other_values_as_people_type_them():
    typed = bs.load_game(
        "Bidding-War", **{"Max-Bids": " 2", "battles": "3", "continuous": "Yes", "payoff": "WIN"}
    )
    assert typed.params == bidding_war(max_bids=2, battles=3, continuous=True, payoff="win").params
    assert bidding_war(max_bids="none").params == bidding_war(**bidding_war().params).params
