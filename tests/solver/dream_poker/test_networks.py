"""Dream poker's value networks, and the search on top of them."""

import random

import numpy as np
import pytest
from support.toys import poker

import bluffsolve as bs
from bluffsolve.analysis.families.dream_poker.stage import Stage, successors
from bluffsolve.games.dream_poker.cards import NAMES, cards_in
from bluffsolve.games.dream_poker.state import dealt
from bluffsolve.solver.dream_poker import networks
from bluffsolve.solver.dream_poker.evaluation import Evaluator
from bluffsolve.solver.dream_poker.guided import GuidedPlay, luck_for
from bluffsolve.solver.dream_poker.lookahead import Lookahead
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of
from bluffsolve.solver.runtime.workers import working


def start_of(seed, **params):
    rules = poker(**params).rules
    start = rules.start(rules.deal(random.Random(seed)))
    return rules, start, networks.trained_for(rules, [start])


def exact_value(rules, position):
    with working(Budget(), "") as workers:
        return Evaluator(rules, workers, 0).exact([position], Budget()).worths[0, : rules.players]


@pytest.mark.parametrize("chart", ["dream", "balanced"])
def test_a_lookahead_that_needs_no_network_matches_the_induction(chart):
    for seed in range(10):
        rules, start, trained = start_of(seed, rounds=2, vetoes=0, chart=chart)
        found = GuidedPlay(rules, trained.network).look(start)
        assert found == pytest.approx(exact_value(rules, start), abs=0.003)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_the_outcomes_of_a_card_are_those_of_the_rules(players):
    rules, start, trained = start_of(players, players=players)
    lookahead = Lookahead(rules, trained.network)
    look = lookahead.look(start)
    for card in cards_in(start.deck)[::7]:
        possible = np.flatnonzero(look.after[:, :, card].any(1))
        ours = {lookahead.follow(start, card, outcome) for outcome in possible.tolist()}
        theirs = set(successors(dealt(rules, start.hands).child(NAMES[card])))
        assert ours == theirs
        assert look.chances[possible, card].sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("params", [{"rounds": 3, "vetoes": 0}, {"rounds": 2, "vetoes": 1}])
def test_the_error_covers_the_exact_value_and_is_far_smaller_than_it(params):
    found, truths = [], []
    with working(Budget(), "") as workers:
        for seed in range(20):
            rules, start, _ = start_of(seed, **params)
            found.append(
                Evaluator(rules, workers, seed).estimate([start], Budget(max_iterations=8))
            )
            truths.append(exact_value(rules, start)[0])
    misses = np.abs([each.worths[0, 0] for each in found] - np.array(truths))
    errors = np.array([each.error for each in found])
    assert np.mean(misses <= errors) >= 0.95
    assert errors.mean() < np.abs(truths).mean() / 10


def test_playouts_correct_a_network_that_is_wrong_by_a_constant():
    """The error shifts the value of every outcome alike, so it hardly changes the play."""
    rules, start, trained = start_of(3, rounds=3, vetoes=0)
    weights, biases = trained.network[-1]
    play = GuidedPlay(rules, [*trained.network[:-1], (weights, biases + np.float32([0.4, 0]))])
    rng, truth = np.random.default_rng(0), exact_value(rules, start)[0]
    samples = np.array([play.play_out(start, luck_for(start.deck, rng)) for _ in range(1000)])
    assert abs(samples[:, 0].mean() - truth) < 0.015 + margin_of(samples)
    assert abs(play.look(start)[0] - truth) > 0.03 + margin_of(samples)


def test_values_keep_the_symmetries_of_the_seats_and_of_the_balanced_chart():
    turned = dict(zip("scdh", "cdhs", strict=True))
    hands = "As Kc 9d Th 4c/2c 3d 7h 8s Qd"
    looks = []
    for text in hands, "/".join(hands.split("/")[::-1]), hands.translate(str.maketrans(turned)):
        rules = poker(hands=text, vetoes=0, chart="balanced").rules
        start = rules.start(rules.deal(random.Random(0)))
        looks.append(GuidedPlay(rules, networks.trained_for(rules, [start]).network).look(start))
    assert abs(looks[0][0]) > 0.01
    assert looks[1][::-1] == pytest.approx(looks[0], abs=1e-3)
    assert looks[2] == pytest.approx(looks[0], abs=1e-3)


@pytest.mark.parametrize(
    "params",
    [
        {"hand_size": 4},
        {"ranks": "3456789TJQKA"},
        {"rounds": 6},
        {"vetoes": 2},
        {"players": 3, "coalition": [0, 1]},
        {"dead": [rank + suit for rank in "23456" for suit in "sh"]},
    ],
)
def test_other_rules_get_no_network(params):
    assert start_of(0, **params)[2] is None


def test_weights_of_another_version_of_the_rules_are_not_used(monkeypatch):
    assert networks.read(networks.path_of(2), 2) is not None
    monkeypatch.setattr(networks.DreamPoker, "rules_version", -1)
    assert networks.read(networks.path_of(2), 2) is None


def test_only_the_game_that_was_measured_states_a_gain_and_a_file_keeps_it(tmp_path):
    solution = bs.solve(poker(players=3), max_iterations=2)
    assert len(solution.accuracy.gain_found) == 3
    solution.save(tmp_path / "poker.bluff")
    assert bs.load_solution(tmp_path / "poker.bluff").accuracy == solution.accuracy
    other = bs.solve(poker(players=3, chart="balanced"), max_iterations=2)
    assert other.accuracy.gain_found is None
    assert other.accuracy.bias_allowance > 0


def test_a_decision_of_three_seats_states_the_margin_of_its_own_evs():
    rules, start, trained = start_of(2, players=3, rounds=3, vetoes=0)
    state = dealt(rules, start.hands).child(NAMES[cards_in(start.deck)[-1]])
    with working(Budget(), "") as workers:
        evaluator, positions = Evaluator(rules, workers, 0), successors(state)
        guess = evaluator.by_network(trained, positions, Budget(max_iterations=8))
        truth = evaluator.exact(positions, Budget())
    found, exact = (Stage(state, one).decide(state, 0) for one in (guess, truth))
    assert 0 < found.accuracy.sampling_margin < guess.sampling_margin
    assert abs(found.values.max() - exact.values.max()) < found.accuracy.error
