"""At every infoset, the advised mix, the EVs, the beliefs and the note must tell one story."""

import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from support.paths import SAVED
from support.random_trees import action_values, infosets, random_game
from support.toys import Toy, bidding_war, chance, move, pay, poker

import bluffsolve as bs
from bluffsolve.analysis.tree.decisions import TreeDecisions
from bluffsolve.solver.extensive.refinement import reply_after_own_deviations

ITERATIVE = ["cfr", "cfr+", "dcfr", "pcfr+", "mccfr"]
NEVER = 1e-5
RARE_CARD = """EFG 2 R "is it the rare card?" { "Holder" "Guesser" } ""
c "" 1 "" { "rare" 1/20 "common" 19/20 } 0
p "" 1 1 "rare" { "stop" "ask" } 0  t "" 1 "" { 0, 0 }
p "" 2 1 "asked" { "say rare" "say common" } 0  t "" 2 "" { -100, 100 }  t "" 3 "" { 0, 0 }
p "" 1 2 "common" { "stop" "ask" } 0  t "" 4 "" { 0, 0 }
p "" 2 1 "asked" { "say rare" "say common" } 0  t "" 5 "" { 0, 0 }  t "" 6 "" { -100, 100 }
"""


def loss_of(advice):
    return sum(entry.probability * entry.ev_loss for entry in advice.actions)


def evs(advice):
    return [entry.ev for entry in advice.actions]


def by_history(solution, places):
    """Return each infoset's advice, and the profile that all of it adds up to."""
    advices = {place: solution.recommend(seat=place[0], history=place[1]) for place in places}
    profile = [{} for _ in range(solution.game.players)]
    for (seat, key), advice in advices.items():
        profile[seat][key] = {entry.action: entry.probability for entry in advice.actions}
    return advices, profile


def with_trembles(profile):
    def tremble(mix):
        weights = {action: p if p > NEVER else 1e-13 for action, p in mix.items()}
        return {action: weight / sum(weights.values()) for action, weight in weights.items()}

    return [{key: tremble(mix) for key, mix in own.items()} for own in profile]


def walked(game, seat, ways, model):
    """Return the reach, the beliefs and the EVs under a model of the others."""
    weights = [
        odds * math.prod(model[s][k][a] for s, k, a in moves if s != seat)
        for _, odds, moves in ways
    ]
    states = [(way[0], w / sum(weights)) for way, w in zip(ways, weights, strict=True)]
    beliefs = defaultdict(float)
    for state, weight in states:
        beliefs[game.hidden(state, seat)] += weight
    beliefs.pop(None, None)
    return sum(weights), beliefs, action_values(states, seat, model)


def check_loss(advice, spread, reach):
    """A mix that loses says so, and on the path it loses no more than the NashConv allows."""
    loss, note = loss_of(advice), advice.note or ""
    assert reach * loss <= advice.error + 1e-9
    if "not a best reply" in note:
        assert f"earns {loss:.3g} less" in note
        assert "this is the best reply" not in note
    else:
        assert loss <= max(advice.error, 1e-7 if note else 0.01 * spread) + 1e-12
        assert advice.quality != "exact" or loss < 1e-6


def check_tree(solution):
    """Check every decision against a walk of the rules. Count what was assumed."""
    game, places, counts = solution.game, infosets(solution.game), Counter()
    advices, profile = by_history(solution, places)
    assert bs.nash_conv(game, profile) == pytest.approx(solution.nash_conv, abs=1e-9)
    trembling = with_trembles(profile)
    tree, expected = solution.policy.tree, iter(solution.policy.answer.expected[game.players :])
    fitted = [{} for _ in profile]
    for seat, key, actions in zip(tree.seats, tree.keys, tree.actions, strict=True):
        fitted[seat][key] = {action: next(expected) for action in actions}

    for (seat, _), advice in advices.items():
        ways, note = places[seat, advice.history], advice.note or ""
        on_path = any(
            all(profile[s][k][a] > NEVER for s, k, a in moves if s != seat) for *_, moves in ways
        )
        assert on_path == ("never makes" not in note)
        kind = "on path" if on_path else "prior" if "says nothing" in note else "fitted"
        model = {"on path": profile, "prior": trembling, "fitted": fitted}[kind]
        reach, beliefs, values = walked(game, seat, ways, model)
        assert evs(advice) == pytest.approx(values, abs=1e-9)
        assert advice.beliefs == pytest.approx(beliefs)
        own = [profile[s][k][a] for s, k, a in ways[0][2] if s == seat]
        if "not a best reply" not in note:
            assert ("your earlier moves" in note) == (min(own, default=1) <= NEVER)
        check_loss(advice, tree.form.spreads[seat], reach * math.prod(own) if on_path else 0)
        counts[kind] += 1
        counts["own"] += "your earlier moves" in note
        counts["short"] += "not a best reply" in note and (not on_path or solution.method == "lp")
    return counts


def test_the_lp_is_a_best_reply_everywhere_in_random_games():
    counts = sum((check_tree(bs.solve(random_game(seed), "lp")) for seed in range(24)), Counter())
    assert counts["short"] == 0
    assert min(counts["on path"], counts["prior"], counts["own"]) > 100
    assert 0 < counts["fitted"] < counts["prior"] / 3


@pytest.mark.parametrize("method", ITERATIVE)
def test_an_iterative_method_tells_one_story_in_random_games(method):
    counts, first = Counter(), 10 * ITERATIVE.index(method)
    for seed, (players, zero_sum) in enumerate([(2, True), (2, False), (3, True), (3, False)] * 2):
        game = random_game(first + seed, players, zero_sum)
        counts += check_tree(bs.solve(game, method, tol=0.05 if players > 2 else 0.002))
    assert counts["prior"] > 4 * counts["short"]


@pytest.mark.parametrize("method", ["lp", *ITERATIVE])
def test_kuhn(kuhn, method):
    assert check_tree(bs.solve(kuhn, method, tol=0.002)).total() >= 12


@pytest.mark.slow
@pytest.mark.parametrize("method", ["lp", "dcfr"])
@pytest.mark.parametrize(
    ("name", "params"), [("openspiel:leduc_poker", {}), ("felix", {"preset": "tiny"})]
)
def test_leduc_and_felix(name, params, method):
    assert check_tree(bs.solve(bs.load_game(name, **params), method, tol=1e-4))["own"] > 50


def test_the_lp_is_a_best_reply_everywhere_in_leduc(leduc):
    solution = bs.solve(leduc, "lp")
    places = [(seat, key) for seat, own in enumerate(solution.profile()) for key in own]
    assert max(map(loss_of, by_history(solution, places)[0].values())) < 1e-6


@pytest.mark.parametrize("method", ["lp", *ITERATIVE])
def test_beliefs_that_nothing_constrains_follow_the_deal(tmp_path, method):
    (game := tmp_path / "rare.efg").write_text(RARE_CARD)
    solution = bs.solve(bs.load_game(str(game)), method, tol=1e-7 if method != "cfr" else 1e-4)
    advice = solution.recommend(history="asked")
    assert evs(advice) == pytest.approx([5, 95])
    assert advice.actions[1].probability == pytest.approx(1)


def test_a_review_prices_a_blunder_off_the_path(run, tmp_path):
    (tmp_path / "rare.efg").write_text(RARE_CARD)
    (tmp_path / "log.csv").write_text("seat,history,action\n1,asked,say rare\n")
    assert "90.0" in run("review rare.efg log.csv")[1]


def test_a_mix_that_deters_is_shown_with_the_beliefs_that_justify_it():
    """Only an even guess keeps both cards from asking, and only even beliefs justify that."""

    def holder(card):
        paid = {guess: pay(-1, 1) if guess == card else pay(1, -1) for guess in ("rare", "common")}
        return move(0, card, stop=pay(0.001, -0.001), ask=move(1, "asked", **paid))

    solution = bs.solve(Toy(chance((0.05, holder("rare")), (0.95, holder("common")))), "lp")
    advice = solution.recommend(history="asked")
    assert [entry.probability for entry in advice.actions] == pytest.approx([0.5, 0.5], abs=1e-3)
    assert evs(advice) == pytest.approx([0, 0], abs=1e-9)
    assert "differ from the odds of the deal" in advice.note


@pytest.mark.parametrize("method", ["lp", "cfr", "cfr+", "dcfr", "pcfr+"])
def test_the_order_of_the_actions_changes_nothing(method):
    for seed in range(12):
        places = infosets(random_game(seed))
        first, second = (
            by_history(bs.solve(random_game(seed, order=order), method, tol=0.01), places)[0]
            for order in (1, -1)
        )
        for place in places:
            rows = [[(e.probability, e.ev) for e in a[place].actions] for a in (first, second)]
            assert np.array(rows[0]) == pytest.approx(np.array(rows[1][::-1]), abs=1e-6)
            assert first[place].note == second[place].note


@pytest.mark.parametrize(("method", "max_bids"), [("auto", 3), ("dcfr", 2)])
def test_a_battle_that_is_solved_by_its_wars(method, max_bids, monkeypatch):
    monkeypatch.setattr("bluffsolve.analysis.families.bidding_war.methods.MAX_TREE", 0)
    game = bidding_war(deck=[1, 1, 2, 2, 3, 3, 3], battles=1, max_bids=max_bids)
    solution, places, counts = bs.solve(game, method, tol=0.003), infosets(game), Counter()
    advices, profile = by_history(solution, places)
    assert bs.nash_conv(game, profile) <= solution.nash_conv + 1e-9
    trembling = with_trembles(profile)
    for (seat, key), advice in advices.items():
        note, ways = advice.note or "", places[seat, key]
        check_loss(advice, 12, 0)
        counts["short"] += "not a best reply" in note
        if method == "auto" and "war:" in key and "solved against" not in note:
            counts["prior"] += "Assumed" in note
            # A war is solved apart from the guesses, which say no more than the shown cards.
            in_war = [(s, odds, moves[2:]) for s, odds, moves in ways]
            _, beliefs, values = walked(game, seat, in_war, trembling)
            assert evs(advice) == pytest.approx(values, abs=1e-8)
            assert advice.beliefs == pytest.approx(beliefs)
        if advice.actions[0].action == "call":
            held = {game.hidden(s, seat): s.child("call").returns()[seat] for s, *_ in ways}
            called = sum(belief * held[hand] for hand, belief in advice.beliefs.items())
            assert advice.actions[0].ev == pytest.approx(called, abs=1e-9)
    assert counts["prior"] > 100 or method != "auto"
    assert counts["short"] <= (0 if method == "auto" else len(places) / 50)


@pytest.mark.parametrize("name", ["tree-lp", "tree-cfr", "felix-tree"])
def test_a_tree_that_an_earlier_release_saved(name):
    solution = bs.load_solution(SAVED / f"v1-{name}.bluff")
    form, saved = solution.policy.tree.form, solution.policy.answer
    mended = reply_after_own_deviations(form, saved)
    assert np.array_equal(form.plan(mended.profile), form.plan(saved.profile))
    assert np.array_equal(reply_after_own_deviations(form, mended).profile, mended.profile)
    decisions = TreeDecisions(solution.policy.tree, mended)
    for decision in map(decisions.at, range(len(form.parents))):
        loss = decision.values.max() - decision.values @ decision.probabilities
        assert loss < 1e-6 or solution.method != "lp"


def test_a_grown_war_owns_up_to_a_bid_that_loses(real_battle):
    rng, short = np.random.default_rng(0), 0
    for _ in range(40):
        bids = sorted(rng.choice(range(10, 34), rng.integers(1, 4), replace=False).tolist())
        hand = rng.integers(1, 11, 2).tolist()
        advice = real_battle.recommend(card=7, opponent_card=5, war_cards=hand, bids=bids)
        check_loss(advice, 12, 0)
        short += "not a best reply" in (advice.note or "")
    assert short < 4


def test_dream_poker_by_induction():
    """Each decision's EVs are those of a walk of the rules, against the advice that follows."""
    dead = ["2d", "3c"]
    game = poker(ranks="23", hand_size=1, rounds=2, vetoes=[1, 0], hands="2s/3h", dead=dead)
    solution, places = bs.solve(game), infosets(game)
    assert solution.method == "induction"
    advices, profile = by_history(solution, places)
    assert bs.nash_conv(game, profile) < 1e-9
    assert len({round(entry.ev, 6) for a in advices.values() for entry in a.actions}) > 2
    for (seat, key), advice in advices.items():
        ways = places[seat, key]
        weights = [1.0]
        if len(ways) > 1:  # the other seat has made a sealed bid
            weights = [profile[s][k][a] for *_, (*_, (s, k, a)) in ways]
        states = [(way[0], weight) for way, weight in zip(ways, weights, strict=True)]
        assert evs(advice) == pytest.approx(action_values(states, seat, profile), abs=1e-9)
        assert loss_of(advice) < 1e-9
