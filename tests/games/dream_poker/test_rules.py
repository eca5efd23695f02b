"""The rules of dream poker, and how cards and situations are read."""

import random
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from phevaluator.evaluator import evaluate_cards
from support.toys import HANDS, poker

import bluffsolve as bs
from bluffsolve.games.dream_poker.cards import NAMES, read_cards, set_of
from bluffsolve.games.dream_poker.match import match_odds
from bluffsolve.games.dream_poker.ranking import strength
from bluffsolve.games.dream_poker.situation import read_situation
from bluffsolve.solver.dream_poker.tables import make_tables, rank_of, row_of


def hand(words):
    return set_of(read_cards(words))


def play(game, *moves):
    state = game.new_initial_state()
    for move in moves:
        state = state.child(move)
    return state


def test_all_hands_rank_as_an_established_evaluator_has_them():
    draws = make_tables(poker().rules).draws
    ours, theirs = [], []
    for kept in combinations(range(51), 4):
        row = row_of(set_of(kept))
        ours += draws[row + kept[-1] + 1 : row + 52].tolist()
        theirs += [evaluate_cards(*kept, card) for card in range(kept[-1] + 1, 52)]
    assert len(ours) == 2_598_960
    pairs = np.array(sorted(set(zip(ours, theirs, strict=True))))
    assert len(pairs) == 7462
    assert (np.diff(pairs[:, 0]) > 0).all()
    assert (np.diff(pairs[:, 1]) < 0).all()  # its best hand is 1


@pytest.mark.parametrize("size", range(1, 6))
def test_the_tables_follow_the_rules(size):
    rng, draws = random.Random(size), make_tables(poker(hand_size=size).rules).draws
    decks = [range(52), range(3, 52, 4), range(20), [*range(48, 52), *range(16)]]
    hands = [set_of(rng.sample(deck, size)) for deck in decks for _ in range(500)]
    pairs = np.array(sorted({(strength(cards), rank_of(draws, cards)) for cards in hands}))
    assert (np.diff(pairs, axis=0) > 0).all()


def test_short_hands_have_no_straights_or_flushes():
    rising = ["2s3s4s5s", "AsKsQsJs", "2c2d3c4c", "2c2d3c3d", "2c2d2h3c", "2c2d2h2s"]
    assert (np.diff([strength(hand(words)) for words in rising]) > 0).all()


@pytest.mark.parametrize(
    ("chart", "bids", "winner"),
    [
        *(("dream", bids, 0) for bids in ("2sAc", "2sAd", "2cAd", "2cAh", "2dAh", "2hAs", "AsKs")),
        *(("balanced", bids, 0) for bids in ("2sAc", "2cAd", "2dAh", "2hAs", "Ad2s", "3h2c")),
        ("balanced", "JsJd", None),
        ("dream", "5s5d5h", None),
        ("dream", "5d2sAc", 1),
    ],
)
def test_which_bid_wins(chart, bids, winner):
    rules, cards = poker(chart=chart).rules, read_cards(bids)
    assert rules.winner(cards) == winner
    assert rules.winner(cards[::-1]) == (winner if winner is None else len(cards) - 1 - winner)


def test_vetoes_are_asked_in_turn_and_again_after_a_replacement():
    game = poker(hands=HANDS, rounds=4, vetoes=[1, 2])
    assert play(game, "3c").current_player() == 1
    assert play(game, "3c", "pass").current_player() == 0
    again = play(game, "3c", "replace", "4c")
    assert (again.current_player(), again.position.rounds_left) == (1, 4)
    buried = play(game, "3c", "pass", "bury", "4c")
    assert (buried.askers, buried.position.rounds_left) == ((1,), 3)
    assert not buried.position.deck & hand("3c4c")


def test_the_winner_swaps_its_bid_for_the_card():
    state = play(poker(hands=HANDS, vetoes=0, rounds=1), "Kh", "Td", "7h")
    assert state.position.hands == (hand("As Ks Qs Th Kh"), hand("2c 2d 7h 8h Kd"))
    assert state.returns() == (1, -1)


def test_five_players_cannot_bury():
    game = poker(players=5, hand_size=1, hands="2c/3c/4c/5c/6c")
    assert play(game, "As").legal_actions() == ("pass", "replace")
    with pytest.raises(bs.BluffsolveError, match="'bury' is not legal"):
        play(game, "As", "bury")


def test_leaders_and_a_coalition_share_the_point():
    params = {"players": 3, "hand_size": 1, "hands": "Ac/As/2c", "rounds": 1}
    assert play(poker(**params), "3c", "bury").returns() == (0.25, 0.25, -0.5)
    team = poker(**params, coalition=[1, 2])
    assert play(team, "3c", "bury").returns() == (0.25, -0.125, -0.125)
    assert play(team, "3c", "pass", "pass").current_player() == 1
    assert play(team, "3c", "pass", "pass", "pass", "Ac").legal_actions() == ["As+2c"]


def test_every_deal_is_equally_likely():
    def deals(state, chance):
        if hasattr(state, "position"):
            return [(state.position.hands, chance)]
        return [d for c, p in state.chance_outcomes() for d in deals(state.child(c), chance * p)]

    found = deals(poker(ranks="23", hand_size=2, rounds=1).new_initial_state(), 1)
    assert len(found) == len(dict(found)) == 28 * 15
    assert [chance for _, chance in found] == pytest.approx([1 / 420] * 420)


@given(st.integers(0, 10**6), st.integers(2, 5), st.sampled_from(["dream", "balanced"]))
def test_a_played_history_reads_back(seed, players, chart):
    rng = random.Random(seed)
    game = poker(players=players, chart=chart, coalition=[0, 2] if seed % 2 < players - 2 else None)
    state = game.new_initial_state()
    while (seat := state.current_player()) != bs.TERMINAL:
        if seat == bs.CHANCE:
            state = state.child(rng.choice(state.chance_outcomes())[0])
            continue
        history = state.information_state_string(seat)
        found = read_situation(game.rules, {"history": history, "seat": seat}).state
        assert (found.position, found.turned) == (state.position, state.turned)
        assert (type(found), found.history) == (type(state), history)
        assert [cards.bit_count() for cards in state.position.hands] == [5] * players
        state = state.child(rng.choice(state.legal_actions()))
    assert sum(state.returns()) == pytest.approx(0)


def test_match_odds_agree_with_playing_the_hands_out():
    later = list(product((0, 1), repeat=4))
    for won, lost in product(range(3), repeat=2):
        after = [
            np.mean([won + now + sum(s[: 4 - won - lost]) >= 3 for s in later]) for now in (0, 1)
        ]
        assert match_odds(0.7, won, lost) == pytest.approx(0.3 * after[0] + 0.7 * after[1])


@pytest.mark.parametrize(
    "typed",
    [
        "AS KS QS 10H 10D / 2C 2D 7H 8H KD",
        "A♠ K♠ Q♠ T♥ T♦/2♣ 2♦ 7♥ 8♥ K♦",
        "A♠️,K♠️,Q♠️,10♥️,10♦️/2♣️, 2♦️, 7♥️, 8♥️, K♦️",
        "asksqs10htd|2c2d7h8hkd",
        "\ufeffA s K s Q s 10 h T d vs 2c 2d 7h 8h Kd\r\n",
        "As Ks Qs Th Td, 2c 2d 7h 8h Kd",
        '["As Ks Qs Th Td", "2c,2d,7h,8h,Kd"]',
        [["Td", "Th", "Qs", "Ks", "As"], ("2c", "2d", "7h", "8h", "Kd")],
    ],
)
def test_cards_as_people_type_them(typed):
    assert poker(hands=typed).params == poker(hands=HANDS).params


@pytest.mark.parametrize("typed", [2345, "2345", "5,4,3,2", [2, 3, 4, 5], "[2, 3, 4, 5]"])
def test_ranks_as_people_type_them(typed):
    assert poker(ranks=typed, hand_size=2).params["ranks"] == "2345"


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"ranks": "234", "hand_size": 3}, "deck could run out"),
        ({"ranks": "2x"}, "some of the ranks"),
        ({"vetoes": [1, 1, 1]}, "3 numbers for 2 players"),
        ({"coalition": [0, 1]}, "at least one outside"),
        ({"players": 3, "coalition": [0, 3]}, "counting from 0"),
        ({"hands": "As Ks/2c 2d"}, "has 2 cards, and a hand has 5"),
        ({"hands": HANDS, "dead": "Kd"}, "Kd is in seat 1's hand and in the dead cards"),
        ({"hands": HANDS, "ranks": "23456789TJQK"}, "As, in seat 0's hand, is not in a deck"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        poker(**params)


ASKED = {"hands": HANDS, "turned": "3c"}


@pytest.mark.parametrize(
    ("situation", "message"),
    [
        ({**ASKED, "hands": "As As Qs Th Td/2c 2d 7h 8h Kd"}, "As is twice in seat 0's hand"),
        ({**ASKED, "hands": "As Ks Qs Th Td/2c 2d 7h 8h A♠"}, "As is in seat 0's hand and in seat"),
        ({**ASKED, "hands": "As Ks Qs Th Td/2c 2d 7h 8h"}, "Seat 1's hand, 2c 2d 7h 8h, has 4"),
        ({**ASKED, "hands": "As Ks Qs Th 1d/2c 2d 7h 8h Kd"}, "'1d' is not one"),
        ({**ASKED, "hands": "As Ks Qs Th Td"}, "1 hand for 2 players"),
        ({**ASKED, "hands": ""}, "0 hands for 2 players"),
        ({**ASKED, "dead": "4c 3c"}, "turned card 3c is already dead"),
        ({**ASKED, "turned": "Kd"}, "turned card Kd is in seat 1's hand"),
        ({**ASKED, "rounds_left": 6}, "from 1 to 5"),
        ({**ASKED, "vetoes": [2, 0]}, "this game starts with"),
        ({**ASKED, "vetoes": [0, 1], "phase": "veto"}, "Seat 0 has no veto"),
        ({**ASKED, "score": [3, 0]}, "from 0 to 2"),
        ({**ASKED, "dead": [name for name in NAMES[5:-4] if name not in HANDS]}, "could run out"),
        ({"hands": HANDS}, "Give the turned card"),
        ({"turned": "3c"}, "Give the hands"),
        ({"hand": HANDS}, "Did you mean 'hands'"),
        ({"history": f"hands:{HANDS} turn:3c bid:As/3d"}, "Step 3.*Seat 1 holds"),
        ({"history": f"hands:{HANDS} turn:3c bid:As/2c turn:As"}, "Step 4.*already dead"),
        ({"history": f"hands:{HANDS} turn:3c turn:4c"}, "A veto comes next"),
        ({"history": f"hands:{HANDS} turn:3c veto:bury"}, "A card is turned after"),
        ({"history": "As Ks"}, "Cannot read the history"),
    ],
)
def test_bad_situations(situation, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        bs.recommend(poker(), **situation)
