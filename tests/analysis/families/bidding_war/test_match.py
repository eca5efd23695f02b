"""The whole two-player match of Bidding War."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.toys import bidding_war

import bluffsolve as bs
from bluffsolve.games.bidding_war.parsing import parse
from bluffsolve.games.bidding_war.standing import after, final_payoff, opening, standings
from bluffsolve.games.bidding_war.state import Dealing

SMALL = {"deck": [1, 3], "draws": "independent", "max_bids": 1}


@pytest.fixture(scope="module")
def short_game():
    return bs.solve(bidding_war(stack=5, max_bids=1), max_iterations=20)


@given(
    st.integers(0, 10**6),
    st.integers(3, 9),
    st.sampled_from([None, 2, 4]),
    st.sampled_from(["deck", "independent"]),
)
def test_standings_and_histories_follow_the_states(seed, stack, battles, draws):
    rng = random.Random(seed)
    game = bidding_war(deck=[1, 2, 3] * 6, stack=stack, battles=battles, draws=draws, stake=3)
    rules, state, now, first = game.rules, game.new_initial_state(), opening(game.rules), 0
    listed = {standing for level in standings(rules) for standing in level}
    while (seat := state.current_player()) != bs.TERMINAL:
        if seat == bs.CHANCE:
            following = state.child(rng.choice(state.chance_outcomes())[0])
        else:
            found = parse(rules, {"history": state.information_state_string(seat)})
            assert (found.seat, found.standing, now in listed) == (seat, now, True)
            following = state.child(rng.choice(state.legal_actions()))
        if following.battle.number > state.battle.number:
            words = following.information_state_string(0).rpartition("card:")[2].split()
            guesses = [int(word[6:]) for word in words if word.startswith("guess:")]
            outcome = 2 if "call" in words else int(sum(state.battle.cards) in guesses)
            won = following.battle.scores[first] > state.battle.scores[first]
            now, first = after(rules, now, outcome, won), 1 - first
            assert now.is_over != isinstance(following, Dealing)
        state = following
    assert 3 * final_payoff(rules, now) == pytest.approx(state.returns()[first])


@pytest.mark.parametrize("payoff", ["cards", "win"])
@pytest.mark.slow
def test_the_induction_agrees_with_the_generic_path(payoff):
    game = bidding_war(**SMALL, stack=3, battles=2, payoff=payoff, stake=10)
    ours, generic = bs.solve(game, "induction", tol=0), bs.solve(game, "dcfr", tol=1e-3)
    assert ours.quality == "exact"
    assert generic.bounds[0] - 1e-9 <= ours.value[0] <= generic.bounds[1] + 1e-9
    if payoff == "cards":
        assert bs.nash_conv(game, ours.profile()) < 1e-8


def test_a_rough_wars_bounds_are_carried_through():
    game = bidding_war(draws="independent", stack=4)
    rough, finer = bs.solve(game, tol=0.3), bs.solve(game, tol=0.05)
    assert rough.bounds[0] <= finer.value[0] <= rough.bounds[1]
    assert finer.nash_conv <= 0.05 < rough.nash_conv <= 0.3
    assert (finer.method, finer.quality) == ("induction", "bounded")


def test_the_score_counts_when_playing_to_win():
    solution = bs.solve(bidding_war(**SMALL, stack=6, payoff="win"))
    ahead, behind = (solution.recommend(card=1, score=[8, 0], seat=seat) for seat in (0, 1))
    assert (ahead.seat, ahead.history) == (0, "score:8+0 card:1")
    assert max(e.ev for e in ahead.actions) > 0.5 > -0.5 > max(e.ev for e in behind.actions)
    assert solution.recommend(history=behind.history, seat=1) == behind


def test_the_real_deck_is_an_estimate_that_counts_cards(short_game):
    assert (short_game.quality, short_game.bounds, short_game.error > 0) == (
        "estimated",
        None,
        True,
    )
    said = {"card": 7, "seen": [1, 1, 1, 1], "score": [2, 2]}
    advice = short_game.recommend(**said)
    assert (advice.quality, 1 in advice.beliefs) == ("estimated", False)
    assert advice.beliefs[10] == pytest.approx(16 / 47)
    war = short_game.recommend(**said, opponent_card=5, war_cards=[2, 2])
    assert min(war.beliefs) == 4
    assert {entry.action: entry.likelihood for entry in war.actions}[8] == pytest.approx(1)


def test_a_war_is_solved_for_the_cards_that_remain(short_game):
    said = {"card": 7, "seen": [10] * 4, "score": [2, 2], "opponent_card": 5, "war_cards": [10, 4]}
    advice = short_game.recommend(**said)
    assert advice.basis == "this war solved for the cards that remain"
    assert advice.accuracy.remainder < 0.1
    assert advice.error == advice.accuracy.remainder + advice.accuracy.bias_allowance
    assert short_game.recommend(**said, max_seconds=1.5) == advice


def test_the_last_card_is_known_and_the_battle_before_sees_that():
    deck = [1, 2, 4, 6, 9, 10]
    solution = bs.solve(bidding_war(deck=deck, max_bids=1), "estimate", max_iterations=4)
    last = solution.recommend(card=9, seen=[1, 2, 4, 6], score=[2, 2])
    assert max(entry.ev for entry in last.actions) == pytest.approx(2)
    assert last.beliefs == {10: 1}
    before = bs.recommend(solution, card=9, seen=[1, 2], score=[2, 0], seat=1, max_iterations=100)
    assert "every battle" in before.basis


def test_a_match_saves_and_loads(short_game, tmp_path):
    short_game.save(tmp_path / "match")
    loaded, said = bs.load_solution(tmp_path / "match"), {"card": 3, "seen": "4,9,9,K"}
    assert loaded.to_dict() == short_game.to_dict()
    assert loaded.recommend(**said) == short_game.recommend(**said)


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ({"seen": [3]}, "use them in pairs"),
        ({"seen": [3, 4]}, "Give score too"),
        ({"seen": [3, 4], "score": [2, 0]}, "seat=0 or seat=1"),
        ({"seen": [3, 4], "score": [1, 1]}, "even numbers"),
        ({"score": [2, 2]}, "seen lists 0"),
        ({"seen": [7, 7, 7, 7]}, "5 cards of value 7"),
        (
            {"card": None, "history": "card:7 guess:13 guess:14 shown:7+5 card:2"},
            "Word 3.*guess:14",
        ),
        (
            {"card": None, "history": "card:6 guess:13 guess:9 shown:7+5 card:2"},
            "has seen 'card:5'",
        ),
        ({"card": None, "history": "card:5 guess:12 guess:9 shown:7+5 card:2"}, "No battle begins"),
    ],
)
def test_bad_situations(said, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        bs.recommend(bidding_war(), **{"card": 7} | said)
