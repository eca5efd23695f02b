"""Dream poker's induction and estimates, against the generic path and each other."""

import random

import pytest
from support.toys import HANDS, poker

import bluffsolve as bs
from bluffsolve.games.dream_poker.cards import NAMES, written


def dealt(seed, left, **params):
    """A game with random hands, and only so many cards in the deck."""
    rng, rules = random.Random(seed), poker(**params).rules
    hands = rules.deal(rng)
    deck = [name for card, name in enumerate(NAMES) if rules.start(hands).deck >> card & 1]
    return poker(**params, hands=[*map(written, hands)], dead=rng.sample(deck, len(deck) - left))


REDUCTIONS = [
    (6, {"ranks": "TJQKA", "rounds": 1}),
    (7, {"ranks": "2345A", "rounds": 1, "vetoes": [0, 3], "chart": "balanced"}),
    (4, {"ranks": "2345", "rounds": 2, "vetoes": 0}),
    (4, {"ranks": "234", "hand_size": 2, "rounds": 2}),
    (5, {"ranks": "234", "hand_size": 2, "rounds": 2, "vetoes": [2, 0], "chart": "balanced"}),
    (4, {"ranks": "234", "hand_size": 3, "rounds": 2, "vetoes": [0, 1], "chart": "balanced"}),
    (5, {"ranks": "2345", "hand_size": 1, "rounds": 3}),
    (4, {"ranks": "234", "hand_size": 2, "rounds": 3, "vetoes": 0}),
]


@pytest.mark.parametrize(("left", "params"), REDUCTIONS)
def test_the_induction_agrees_with_the_lp(left, params):
    values = set()
    for seed in range(5):
        game = dealt(seed, left, **params)
        ours = bs.solve(game)
        assert (ours.method, ours.quality) == ("induction", "exact")
        assert ours.value == pytest.approx(bs.solve(game, "lp").value, abs=1e-9)
        values.add(round(ours.value[0], 6))
    assert len(values) > 1


def test_all_deals_of_a_reduction_by_induction_lp_and_cfr():
    game = poker(ranks="23", hand_size=2, rounds=1, vetoes=[1, 0])
    value = bs.solve(game, "lp").value[0]
    assert value > 0.05
    assert bs.solve(game).value[0] == pytest.approx(value, abs=1e-9)
    low, high = bs.solve(game, "dcfr", tol=1e-4).bounds
    assert low - 1e-12 <= value <= high + 1e-12


@pytest.mark.parametrize(
    ("left", "params"),
    [
        (3, {"rounds": 2, "vetoes": [0, 1], "chart": "balanced"}),
        (4, {"players": 3, "rounds": 1}),
        (3, {"players": 3, "rounds": 2, "vetoes": 0}),
        (3, {"players": 3, "rounds": 1, "vetoes": [1, 0, 1], "coalition": [0, 2]}),
        (3, {"players": 4, "rounds": 1, "vetoes": [0, 0, 0, 1], "coalition": [1, 3]}),
        (3, {"players": 5, "rounds": 1, "vetoes": [1, 0, 0, 0, 1]}),
    ],
)
def test_the_advice_is_an_equilibrium_by_the_generic_best_response(left, params):
    for seed in range(2):
        game = dealt(seed, left, **{"ranks": "2345", "hand_size": 2} | params)
        solution = bs.solve(game)
        assert solution.nash_conv < 1e-6
        assert bs.nash_conv(game, solution.profile()) == pytest.approx(0, abs=1e-6)


def test_a_poor_stage_solution_shows_in_the_nash_conv(monkeypatch):
    """With no path to follow, bids that have no pure equilibrium are made evenly."""
    monkeypatch.setattr("bluffsolve.solver.normal_form.n_player._PATHS", 0)
    game = dealt(1, 3, ranks="234", hand_size=2, players=3, rounds=2, vetoes=[0, 1, 0])
    solution = bs.solve(game)
    assert (solution.quality, solution.nash_conv > 0.01) == ("bounded", True)
    assert solution.nash_conv == pytest.approx(bs.nash_conv(game, solution.profile()))


def test_a_coalition_secures_at_least_what_its_seats_get_alone():
    gains = []
    for seed in range(6):
        params = dealt(seed, 8, players=3, rounds=2, vetoes=0, ranks="89TJQKA").params
        alone = bs.solve(poker(**params)).value[2]
        gains.append(alone - bs.solve(poker(**params | {"coalition": [0, 1]})).value[2])
    assert min(gains) > -1e-9
    assert max(gains) > 0.01


def test_real_advice():
    advice = bs.recommend(poker(), hands=HANDS, turned="Kh", rounds_left=2, score=[2, 1])
    assert (advice.quality, advice.seat, advice.basis) == ("exact", 0, None)
    assert [entry.action for entry in advice.actions] == ["pass", "replace", "bury"]
    best = max(entry.ev for entry in advice.actions)
    assert advice.win_chance == pytest.approx((1 + best) / 2)
    assert advice.match_odds == pytest.approx(0.5 + advice.win_chance / 2)
    bids = advice.follow_up
    assert sum(e.probability * e.ev_loss for e in bids.actions) == pytest.approx(0, abs=1e-9)
    assert bs.recommend(poker(), history=bids.history, score=[2, 1]).actions == bids.actions
    rival = bs.recommend(poker(), history=bids.history, seat=1, score=[2, 1])
    assert rival.match_odds == pytest.approx(1 - bids.match_odds)
    assert bids.beliefs == {e.action: e.probability for e in rival.actions if e.probability}
    assert "If nobody vetoes, bid" in str(advice)


def test_a_leader_with_a_veto_for_each_round_is_sure_to_win():
    assert bs.recommend(poker(), hands=HANDS, turned="2h", rounds_left=1).win_chance == 1


def test_keywords_find_their_history_in_a_tree_solution():
    game = poker(ranks="23", hand_size=2, rounds=2, vetoes=0, hands="2s3h/2c3d")
    asked = {"hands": "3s3h/2c3d", "turned": "3c", "rounds_left": 1}
    from_tree = bs.solve(game, "lp").recommend(**asked)
    assert from_tree.history == "hands:3h2s/3d2c turn:3s bid:2s/2c turn:3c"
    best = [max(e.ev for e in a.actions) for a in (from_tree, bs.recommend(game, **asked))]
    assert best[0] == pytest.approx(best[1])
    with pytest.raises(bs.BluffsolveError, match="No history of this game leads"):
        bs.solve(game, "lp").recommend(**asked, dead="2d 2h")


@pytest.mark.parametrize("params", [{}, {"players": 4}, {"rounds": 30, "vetoes": 3}])
@pytest.mark.parametrize("seconds", [1e-6, 0.5])
def test_any_opening_gets_an_estimate(params, seconds):
    advice = bs.recommend(poker(**params), max_seconds=seconds, seed=1)
    assert (advice.quality, "seed 1" in advice.note) == ("estimated", True)
    assert 0 < advice.error <= 2
    assert sum(entry.probability for entry in advice.follow_up.actions) == pytest.approx(1)


def test_the_estimate_over_deals_covers_the_exact_value():
    game = poker(ranks="234", hand_size=2, rounds=2, vetoes=[1, 0])
    exact, guess = bs.solve(game), bs.solve(game, "estimate", tol=0.03)
    assert (guess.quality, guess.nash_conv, guess.bounds) == ("estimated", None, None)
    assert abs(guess.value[0] - exact.value[0]) < guess.error <= 0.03 < exact.value[0]
    assert bs.solve(guess).quality == "exact"


def test_an_estimate_saves_and_loads(tmp_path):
    solution = bs.solve(poker(), max_seconds=0.5)
    solution.save(tmp_path / "poker.bluff")
    loaded = bs.load_solution(tmp_path / "poker.bluff")
    assert (loaded.to_dict(), str(loaded)) == (solution.to_dict(), str(solution))
    assert loaded.recommend(hands=HANDS, turned="Kh", rounds_left=2).quality == "exact"


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: bs.recommend(poker(), tol=0), "would take more than an hour"),
        (lambda: bs.solve(poker(), tol=0), "would take more than an hour"),
        (lambda: bs.solve(poker(), "induction"), "Give the parameter hands"),
        (lambda: bs.solve(poker(hands=HANDS), "induction", max_seconds=0.2), "was stopped"),
        (lambda: bs.solve(poker(), "dcfr"), "too large.*method 'auto'"),
        (lambda: bs.solve(bs.load_game("bidding_war"), "induction"), "does not apply"),
    ],
)
def test_what_is_out_of_reach_is_refused(job, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        job()
