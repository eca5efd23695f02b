"""The compiled last rounds of three or more seats, against the induction's Python steps."""

import random

import numpy as np
import pytest
from support.toys import poker

from bluffsolve.games.dream_poker.cards import cards_in, set_of
from bluffsolve.solver.dream_poker import ending, networks
from bluffsolve.solver.dream_poker.guided import GuidedPlay
from bluffsolve.solver.dream_poker.n_player import NPlayerSolver
from bluffsolve.solver.dream_poker.stage import Bids, nash_conv_of, solve_vetoes
from bluffsolve.solver.runtime.budget import Budget


def dealt(seed, cards, **params):
    rules, rng = poker(**params).rules, random.Random(seed)
    start = rules.start(rules.deal(rng))
    return rules, start._replace(deck=set_of(rng.sample(cards_in(start.deck), cards)))


def card_by_card(rules, position):
    """No card is merged with another, and nothing is remembered."""
    if not position.rounds_left:
        return np.tile(rules.payoffs(position.hands), 2)
    bids, worths = Bids(rules, position.hands), []
    for card in cards_in(position.deck):
        rest = position.without(card)
        outcomes = np.array([card_by_card(rules, at) for at in bids.successors(rest, card)])
        bidding, askers = bids.solve(outcomes).worth, position.askers()
        worths.append(
            solve_vetoes(rules, rest, askers, bidding, lambda at: card_by_card(rules, at))
        )
    return np.mean([found.worth for found in worths], 0)


@pytest.mark.parametrize(
    ("cards", "params"),
    [
        (4, {"players": 3, "rounds": 2, "vetoes": 0}),
        (3, {"players": 3, "rounds": 2, "vetoes": [0, 1, 0], "chart": "balanced"}),
        (5, {"players": 4, "rounds": 1, "vetoes": [1, 0, 0, 1]}),
        (5, {"players": 4, "rounds": 1, "vetoes": [0, 1, 0, 0], "coalition": [0, 2]}),
        (5, {"players": 5, "rounds": 1, "vetoes": [0, 2, 0, 0, 0]}),
    ],
)
def test_real_hands_are_worth_what_a_plain_induction_says(cards, params):
    deals = (dealt(seed, cards, ranks="6789TJQKA", **params) for seed in range(200))
    solved = ((*deal, NPlayerSolver(deal[0], Budget()).worth(deal[1])) for deal in deals)
    undecided = (one for one in solved if len({round(value, 6) for value in one[2]}) > 2)
    for rules, start, found in [next(undecided) for _ in range(3)]:
        seats = slice(rules.players)
        assert found[seats] == pytest.approx(card_by_card(rules, start)[seats], abs=1e-7)
        assert nash_conv_of(rules, found) < 1e-6


def test_more_vetoes_than_a_kernel_takes_give_the_same_worth(monkeypatch):
    rules, start = dealt(2, 12, players=3, rounds=2, vetoes=[1, 1, 0])
    expected = NPlayerSolver(rules, Budget()).worth(start)
    monkeypatch.setattr("bluffsolve.solver.dream_poker.n_player.MAX_VETOES", 0)
    assert NPlayerSolver(rules, Budget()).worth(start) == pytest.approx(expected, abs=1e-9)
    assert max(expected) < 1


def test_a_full_memo_changes_no_worth(monkeypatch):
    rules, start = dealt(2, 20, players=3, rounds=2, vetoes=[1, 1, 0])
    expected = NPlayerSolver(rules, Budget()).worth(start)
    for name, size in (("_HANDS_BITS", 2), ("_ROWS", 80), ("_DECKS_BITS", 1)):
        monkeypatch.setattr(ending, name, size)
    assert NPlayerSolver(rules, Budget()).worth(start) == expected


def test_playouts_of_two_rounds_are_exact_in_the_mean_whatever_the_network_says():
    rules = poker(players=3, rounds=2, vetoes=0).rules
    start = rules.start(rules.deal(random.Random(2)))
    *layers, (weights, biases) = networks.trained_for(rules, [start]).network
    play = GuidedPlay(rules, [*layers, (-weights, biases)])
    mean = np.mean([play.play_out(start, [(card, 0.5)]) for card in cards_in(start.deck)], 0)
    exact = NPlayerSolver(rules, Budget()).worth(start)[:3]
    assert mean == pytest.approx(exact, abs=1e-5)
    assert np.abs(play.look(start) - exact).max() > 0.1
