import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.toys import bidding_war, histories

import bluffsolve as bs

WAR = {"card": 7, "guesses": [13, 11], "opponent_card": 5}
SMALL = {"deck": [1, 1, 1, 2, 2, 3, 3, 3], "battles": 1, "max_bids": 3}


def by_action(advice):
    return {entry.action: entry for entry in advice.actions}


def mean_ev(advice):
    return sum(entry.probability * entry.ev for entry in advice.actions)


def test_first_guesses_earn_the_value(real_battle):
    earned = sum(mean_ev(real_battle.recommend(card=min(rank, 10))) for rank in range(1, 14)) / 13
    assert real_battle.bounds[0] <= earned <= real_battle.bounds[1]


def test_likelihood_and_bluffs(real_battle):
    guesses = by_action(real_battle.recommend(card=2))
    assert (guesses[15].likelihood, guesses[15].bluff) == (0, True)
    assert (guesses[12].likelihood, guesses[12].bluff) == (pytest.approx(16 / 51), False)
    assert guesses[4].likelihood == pytest.approx(3 / 51)
    assert by_action(real_battle.recommend(card=2, bluff_threshold=0.06))[4].bluff
    bids = by_action(real_battle.recommend(**WAR, war_cards=[10, 4], bids=[25]))
    assert bids[34].likelihood == pytest.approx(15 / 48 * 14 / 47)
    assert (bids["call"].likelihood, bids["call"].bluff) == (None, None)


def test_beliefs_follow_bayes(real_battle):
    guess = max(real_battle.recommend(card=3).actions, key=lambda entry: entry.probability).action
    left = Counter(real_battle.game.params["deck"]) - Counter([7])
    weights = {
        card: count * by_action(real_battle.recommend(card=card))[guess].probability
        for card, count in left.items()
    }
    advice = real_battle.recommend(card=7, guesses=[guess])
    assert advice.note is None
    assert advice.beliefs == pytest.approx(
        {c: w / sum(weights.values()) for c, w in weights.items()}
    )


def test_no_second_guess_is_dominated_and_a_slip_is_answered_well(real_battle):
    def payoff(own, other, total, war):
        if abs(own - total) == abs(other - total):
            return war
        return np.sign(abs(other - total) - abs(own - total)) * (4 if total in (own, other) else 2)

    slips = 0
    for card in range(1, 11):
        for guess in range(2, 21):
            advice, totals = (
                real_battle.recommend(card=card, guesses=guess),
                range(card + 1, card + 11),
            )
            rows = {
                entry.action: np.array([payoff(entry.action, guess, total, 0) for total in totals])
                for entry in advice.actions
            }
            for row in (rows[entry.action] for entry in advice.actions if entry.probability):
                assert not any(
                    (other >= row).all() and (other > row).any() for other in rows.values()
                )
            if advice.note:
                slips += 1
                assert f"never guesses {guess}. Assumed" in advice.note
                assert max(entry.ev for entry in advice.actions) - mean_ev(advice) < 0.1
    assert slips >= 50


@given(
    st.permutations(range(52)),
    st.sets(st.integers(4, 40), max_size=8).map(sorted),
)
def test_any_war_gets_a_sound_answer(real_battle, order, bids):
    card, other, *hand = (real_battle.game.params["deck"][place] for place in order[:4])
    other = other if 2 < card + other < 20 else 5
    advice = real_battle.recommend(card=card, opponent_card=other, war_cards=hand, bids=bids)
    actions = by_action(advice)
    assert list(actions) == (["call", *range(bids[-1] + 1, 41)] if bids else list(range(4, 41)))
    assert sum(entry.probability for entry in advice.actions) == pytest.approx(1)
    assert sum(advice.beliefs.values()) == pytest.approx(1)
    assert all(entry.probability >= 0 and abs(entry.ev) < 6 + 1e-3 for entry in advice.actions)
    assert min(entry.ev_loss for entry in advice.actions) == 0
    if bids:
        true = sum(
            chance for held, chance in advice.beliefs.items() if held + sum(hand) >= bids[-1]
        )
        assert actions["call"].ev == pytest.approx(6 - 12 * true, abs=1e-9)
        if bids[-1] > sum(hand) + 20:
            assert actions["call"].probability == pytest.approx(1)
        if bids[-1] <= sum(hand) + 2:
            assert actions["call"].probability == 0


def test_a_slip_in_a_war_is_named(real_battle):
    assert real_battle.recommend(**WAR, war_cards=[10, 4]).note is None
    assert "Assumed" in real_battle.recommend(**WAR, war_cards=[10, 4], bids=[10]).note
    note = real_battle.recommend(**WAR, war_cards=[10, 4], bids=[18, 22, 23, 24]).note
    assert "Assumed" in note
    assert "your earlier moves" in note


def test_the_advice_wins_what_it_promises_against_an_honest_bidder(real_battle):
    rng, won = np.random.default_rng(0), []
    deck = list((Counter(real_battle.game.params["deck"]) - Counter([7, 5])).elements())
    for deal in range(1000):
        cards, bids, seat = rng.permutation(deck)[:4].tolist(), [], deal % 2
        while True:
            hand = cards[:2] if len(bids) % 2 else cards[2:]
            if len(bids) % 2 == seat:
                made = real_battle.recommend(**WAR, war_cards=hand, bids=bids).sample(rng)
            elif bids and bids[-1] >= sum(hand) + 14:
                made = "call"
            else:
                made = max([sum(hand) + 10, *(bid + 1 for bid in bids)])
            if made == "call":
                break
            bids.append(made)
        won.append((sum(cards) >= bids[-1]) == (len(bids) % 2 != seat))
    assert np.mean(won) > 0.5


@pytest.mark.parametrize("method", ["auto", "lp"])
def test_ev_is_what_best_play_earns_against_the_profile(method):
    """Both the subgame route and the generic one, against a walk of the rules."""
    game = bidding_war(**SMALL)
    solution = bs.solve(game, method)
    profile = solution.profile()

    def earned(states, seat):
        """Weighted states that the seat cannot tell apart yet: the most that it earns in all."""
        total, met, waiting = 0.0, {}, list(states)
        while waiting:
            state, weight = waiting.pop()
            player = state.current_player()
            if player == bs.TERMINAL:
                total += weight * state.returns()[seat]
            elif player == seat:
                met.setdefault(state.information_state_string(seat), []).append((state, weight))
            else:
                moves = (
                    state.chance_outcomes()
                    if player == bs.CHANCE
                    else (profile[player][state.information_state_string(player)].items())
                )
                waiting += [(state.child(made), weight * p) for made, p in moves if p > 0]
        for history, group in met.items():
            mass = sum(weight for _, weight in group)
            values = [
                earned([(state.child(action), weight) for state, weight in group], seat)
                for action in group[0][0].legal_actions()
            ]
            advice = solution.recommend(history=history)
            if "war:" in history and "Assumed" not in (advice.note or ""):
                checked.append(history)
                assert [a.ev * mass for a in advice.actions] == pytest.approx(values, abs=1e-9)
            total += max(values)
        return total

    checked = []
    for seat in range(2):
        assert earned([(game.new_initial_state(), 1.0)], seat) == pytest.approx(
            solution.value[seat]
        )
    assert len(checked) > 100


@pytest.mark.parametrize("method", ["auto", "lp", "dcfr", "cfr"])
def test_every_decision_of_a_reduction_is_answered_without_a_dominated_call(method):
    game = bidding_war(**SMALL | {"max_bids": 2})
    solution, sure = bs.solve(game, method, tol=0.01), 0
    states = [s for s, _ in histories(game.new_initial_state()) if s.current_player() >= 0]
    for state in states[::7]:
        seat = state.current_player()
        advice = solution.recommend(history=state.information_state_string(seat), seat=seat)
        assert list(by_action(advice)) == list(state.legal_actions())
        assert game.hidden(state, seat) in advice.beliefs
        if len(getattr(state, "bids", ())) == 1 and state.bids[0] < 12:
            totals = [sum(state.hands[seat]) + held for held in advice.beliefs]
            if max(totals) < state.bids[0]:
                sure += 1
                assert advice.actions[0].probability == pytest.approx(1)
            if min(totals) > state.bids[0]:
                assert advice.actions[0].probability == 0
    assert sure > 20


def test_both_routes_give_the_same_likelihoods():
    game = bidding_war(**SMALL)
    by_subgames, generic = bs.solve(game), bs.solve(game, "lp")
    war = {"card": 1, "opponent_card": 3, "war_cards": [3, 2], "bids": [5]}
    for situation in ({"card": 2}, {"card": 3, "guesses": [2]}, war):
        first, second = (s.recommend(**situation).actions for s in (by_subgames, generic))
        assert [a.likelihood for a in first] == pytest.approx([a.likelihood for a in second])


def test_a_later_battle_is_asked_about_by_its_history():
    solution = bs.solve(bidding_war(deck=[1, 1, 2, 2, 3, 3], battles=2, max_bids=1))
    advice = solution.recommend(history="card:2 guess:4 guess:6 shown:1+2 card:3")
    assert (advice.seat, set(advice.beliefs)) == (1, {1, 2, 3})
    with pytest.raises(bs.BluffsolveError, match="no card 9"):
        solution.recommend(history="card:2 guess:4 guess:6 shown:1+2 card:9")
    with pytest.raises(bs.BluffsolveError, match="Give the history"):
        solution.recommend(card=3, seen=[1, 2], score=[2, 0])


def test_a_war_of_three_players():
    game = bidding_war(deck=[1, 2, 3] * 3, players=3, battles=1, max_bids=1)
    solution = bs.solve(game, tol=0.05)
    assert (1, 3) in solution.recommend(card=2, guesses=[5]).beliefs
    advice = solution.recommend(card=1, guesses=[9, 4, 6], opponent_card=[2, 2], war_cards=[3, 1])
    assert advice.history == "card:1 guess:9 guess:4 guess:6 shown:2+1+2 war:1+3"


def test_advice_with_no_solution_solves_only_the_war():
    advice = bs.recommend(bidding_war(battles=1), **WAR, war_cards="K 4", bids=25, tol=0.4)
    assert (advice.seat, advice.quality) == (1, "bounded")
    assert advice.error <= 0.4


def test_sampling(real_battle):
    advice, rng = real_battle.recommend(card=7), np.random.default_rng(0)
    drawn = Counter(advice.sample(rng) for _ in range(4000))
    for entry in advice.actions:
        assert drawn[entry.action] / 4000 == pytest.approx(entry.probability, abs=0.03)
        assert entry.probability or not drawn[entry.action]
    assert advice.sample(5) == advice.sample(5)
    assert advice.sample(random.Random(5)) in drawn


@pytest.mark.parametrize(
    "situation",
    [
        {"card": "K", "guesses": "13, 11", "opponent_card": "2♥", "war_cards": "4 A", "bids": "25"},
        {"card": np.int64(10), "guesses": np.array([13, 11]), "opponent_card": 2.0}
        | {"war_cards": (4, 1), "bids": 25, "seat": 1, "seen": [], "score": [0, 0]},
        {"history": "card:10 guess:13 guess:11 shown:2+10 war:4+1 bid:25"},
        {"history": ["CARD:10", "guess:13", "guess:11", "shown:2+10", "war:1+4", "bid:25"]},
    ],
)
def test_a_situation_as_people_type_it(real_battle, situation):
    history = real_battle.recommend(**situation).history
    assert history == "card:10 guess:13 guess:11 shown:2+10 war:1+4 bid:25"


@pytest.mark.parametrize(
    ("situation", "words"),
    [
        ({}, "which card you hold"),
        ({"card": 11}, "no card 11"),
        ({"card": "joker"}, "card must be a card"),
        ({"cards": 7}, "Did you mean 'card'"),
        ({"card": 7, "guesses": [21]}, "from 2 to 20"),
        ({"card": 7, "guesses": [13, 14]}, "at least 2 away from 13"),
        ({"card": 7, "guesses": [13, 11]}, "only decisions are in a war"),
        ({"card": 7, "guesses": [13, 11, 5]}, "2 guesses, not 3"),
        ({"card": 7, "seat": 1}, "seat 0's turn"),
        ({"card": 7, "seat": 2}, "no seat 2"),
        ({"card": 7, "seen": [3, 4]}, "no earlier battle"),
        ({"card": 7, "bluff_threshold": 5}, "from 0 to 1"),
        (WAR | {"opponent_card": 6, "war_cards": [1, 2]}, "guess 13 wins"),
        (WAR | {"war_cards": [1]}, "two war_cards"),
        (WAR | {"war_cards": [1, 2], "bids": [20, 20]}, "higher than 20"),
        (WAR | {"war_cards": [1, 2], "bids": [41]}, "from 4 to 40"),
        ({"card": 1, "opponent_card": 1, "war_cards": [2, 3]}, "No two guesses tie"),
        ({"history": "card:7 hello"}, "'hello' is not a word"),
        ({"history": "card:7+5"}, "is not a word"),
        ({"history": "guess:13"}, "does not end at a decision"),
        ({"history": "card:7", "card": 7}, "Leave out card"),
        ({"history": "card:7 guess:13 guess:11 shown:5+7 war:1+2"}, "showed 5"),
        ({"history": "card:7 guess:13 guess:11 shown:6+6 war:1+2"}, "own card"),
    ],
)
def test_an_impossible_situation(real_battle, situation, words):
    with pytest.raises(bs.BluffsolveError, match=words):
        real_battle.recommend(**situation)


def test_a_situation_is_checked_before_any_solving():
    with pytest.raises(bs.BluffsolveError, match="3 cards of value 1, and the deck only 2"):
        bs.recommend(
            bidding_war(deck=[1, 1, *range(2, 50)]), card=1, opponent_card=2, war_cards=[1, 1]
        )
    with pytest.raises(bs.BluffsolveError, match="a call must follow 5"):
        bs.recommend(bidding_war(max_bids=1), **WAR, war_cards=[1, 1], bids=[5, 6])


def test_the_summary_counts_what_playing_the_advice_gives():
    game = bidding_war(deck=[1, 1, 2, 2, 3, 3, 4, 4, 4, 4], battles=1, max_bids=2)
    solution, counts = bs.solve(game), Counter()
    open_states = [(game.new_initial_state(), 1.0)]
    while open_states:
        state, reach = open_states.pop()
        if (seat := state.current_player()) == bs.CHANCE:
            open_states += [(state.child(card), reach * p) for card, p in state.chance_outcomes()]
        elif seat != bs.TERMINAL:
            in_war = hasattr(state, "bids")
            counts["wars"] += reach * (in_war and not state.bids)
            for entry in solution.recommend(history=state.information_state_string(seat)).actions:
                if chance := reach * entry.probability:
                    counts["bids"] += chance * (in_war and entry.action != "call")
                    counts["war" if in_war else seat] += chance * bool(entry.bluff)
                    open_states.append((state.child(entry.action), chance))
    summary = solution.to_dict()
    assert min(counts[0] + counts[1], counts["war"]) > 0.001
    assert summary["bluff_rate"] == pytest.approx([counts[0], counts[1]])
    assert summary["war_rate"] == pytest.approx(counts["wars"])
    assert summary["war_bluff_rate"] == pytest.approx(counts["war"] / counts["bids"], rel=0.1)


@pytest.mark.parametrize("method", ["lp", "dcfr"])
def test_the_generic_path_answers_a_slip_well(method):
    game = bidding_war(deck=[1, 1, 2, 2, 3, 3, 4, 4], battles=1, max_bids=1)
    solution, losses = bs.solve(game, method, tol=1e-3), []
    for card in range(1, 5):
        for guess in range(2, 9):
            advice = solution.recommend(card=card, guesses=guess)
            if advice.note:
                losses.append(max(entry.ev for entry in advice.actions) - mean_ev(advice))
    assert len(losses) >= 8
    assert max(losses) < 0.01
