"""The guesses of many players, against a plain walk over all deals and lines."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from support.repeating import on_two_machines
from support.toys import bidding_war

from bluffsolve.games.bidding_war.rules import closest
from bluffsolve.solver.bidding_war import crowd
from bluffsolve.solver.bidding_war.crowd_match import sample_matches
from bluffsolve.solver.bidding_war.guess_round import make_guess_round
from bluffsolve.solver.runtime.budget import Budget

OPENER_WINS = 0.6


def root_of(game):
    return crowd.first_spot(make_guess_round(game.new_initial_state().battle, OPENER_WINS))


def pay(line, total):
    players, winners = len(line), closest(line, total)
    gives = np.full(players, 1 + (total in line)) + 2 * np.isin(range(players), winners) * bool(
        winners[1:]
    )
    shares = np.bincount(winners, [OPENER_WINS, 1 - OPENER_WINS] if winners[1:] else [1], players)
    return (shares * gives.sum() - gives) * players / (players - 1)


def by_brute_force(game, root, profile):
    """Return each place's value, and what it gains by its best guess wherever play comes."""
    rules, player, gains = game.rules, crowd.Player(root, profile), np.zeros(game.players)
    values = np.array(list(rules.counts))
    deals = np.array(list(product(range(len(values)), repeat=game.players)))
    chances = np.ones(len(deals))
    for place, (row, deal) in product(range(game.players), enumerate(deals)):
        gone = Counter(deal[:place].tolist() if rules.draws == "deck" else ())
        left = rules.counts[values[deal[place]]] - gone[deal[place]]
        chances[row] *= max(left, 0) / (len(rules.deck) - gone.total())
    totals, of_deal = np.unique(values[deals].sum(1), return_inverse=True)

    def walk(spot, node, line, reach, deviated):
        place, mix = len(line), player.decide(spot, node)[0]
        after, cards = {}, deals[:, place]
        for guess in rules.legal_guesses(line):
            shares = mix[at := guess - rules.guesses[0]]
            if deviated and not shares.any():
                continue
            if place + 1 == game.players:
                after[at] = np.array([pay((*line, guess), total) for total in totals])[of_deal]
                continue
            later = spot.after(at, shares if shares.any() else shares + 1), player.child(node, at)
            after[at] = walk(
                *later, (*line, guess), reach * shares[cards], deviated or not shares.any()
            )
        mean = sum(mix[at, cards, None] * payoffs for at, payoffs in after.items())
        best = np.max([np.bincount(cards, reach * each[:, place]) for each in after.values()], 0)
        gains[place] += best.sum() - reach @ mean[:, place]
        return mean

    return chances @ walk(root, 0, (), chances, False), gains


@pytest.mark.parametrize(("players", "draws"), [(3, "deck"), (3, "independent"), (4, "deck")])
def test_the_measure_is_that_of_brute_force(players, draws):
    game = bidding_war(deck=[1, 1, 2, 3, 4, 4] * 3, players=players, battles=1, draws=draws)
    root = root_of(game)
    children, weights = crowd.solve_guesses(root, Budget(max_iterations=1), 0).profile
    profile = crowd.Profile(children, weights // 2 + np.roll(weights, 1, axis=2) // 2)
    found = crowd.exact_measure(root, profile)
    values, gains = by_brute_force(game, root, profile)
    assert found.margin == 0 < gains.min()
    assert found.gains == pytest.approx(gains, abs=2e-4)
    paid = np.einsum("abc,abcp", found.results, root.guess_round.pay)
    assert paid == pytest.approx(values, abs=2e-4)


def test_three_real_players_come_near_an_equilibrium(monkeypatch):
    root = root_of(bidding_war(players=3, battles=1))

    def job(budget):
        budget.tol = 0.03
        return crowd.solve_guesses(root, budget, 0).measure.nash_conv

    first, second = on_two_machines(monkeypatch, job, 100)
    assert first == second <= 0.03 < job(Budget(max_iterations=1))


def test_a_warm_start_is_never_made_worse():
    root = root_of(bidding_war(players=3, battles=1))
    start = crowd.solve_guesses(root, Budget(max_iterations=8), 0)
    again = crowd.solve_guesses(root, Budget(max_iterations=1), 0, start.profile)
    assert again.measure.nash_conv <= start.measure.nash_conv


def test_a_sampled_measure_has_no_bias_and_covers_the_exact_one():
    root = root_of(bidding_war(deck=[1, 2, 3, 4, 5] * 4, players=5, battles=1))
    profile = crowd.solve_guesses(root, Budget(max_iterations=1), 0).profile
    exact = crowd.exact_measure(root, profile).nash_conv
    sampled = [crowd._measured(root, profile, 0.02, np.random.default_rng(n)) for n in range(40)]
    found = np.array([each.nash_conv for each in sampled])
    assert abs(found.mean() - exact) < 3 * found.std() / 40**0.5
    assert all(abs(each.nash_conv - exact) <= each.margin for each in sampled)


@pytest.mark.parametrize(
    ("params", "payoffs", "battles"),
    [
        ({"players": 3, "stack": 4}, [1.5, -0.75, -0.75], 4),
        ({"players": 3, "stack": 4, "payoff": "win"}, [1, -0.5, -0.5], 4),
    ],
)
def test_a_match_in_which_the_first_guess_always_wins(params, payoffs, battles):
    rules = bidding_war(**params).rules
    results = np.zeros((rules.players, rules.players, 2))
    results[0, 0, 0], values = 1, np.array([1.5, -0.75, -0.75][: rules.players])
    found, fought = sample_matches(rules, results, values, 0.5, 0)
    assert (found.mean(0).tolist(), fought) == (payoffs, battles)


@pytest.mark.parametrize("stake", [16.0**-80, 16.0**80])
def test_a_stake_that_32_bits_cannot_hold_only_scales_the_answer(stake):
    def answer(stake):
        root = root_of(bidding_war(deck=[1, 2, 4] * 3, players=3, battles=1, stake=stake))
        profile, measure = crowd.solve_guesses(root, Budget(max_iterations=1), 0)
        values = crowd.Player(root, profile).decide(root, 0)[1]
        return [measure.nash_conv / stake, *(values / stake).ravel()]

    assert answer(stake) == pytest.approx(answer(1))
