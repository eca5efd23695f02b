"""The public tree against the ordinary one, which shares neither its reading nor its sums."""

import numpy as np
import pytest
from first_price import FirstPrice
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from liars_dice import LiarsDice
from open_spiel.python.algorithms import exploitability
from support.auctions import AUCTIONS, SEEDS
from support.public_games import SuitedPoker

import bluffsolve as bs
from bluffsolve.analysis.public_tree.policy import PublicPolicy
from bluffsolve.solver.extensive import best_response as ordinary
from bluffsolve.solver.extensive.size import measure
from bluffsolve.solver.public_tree import cfr, declared, nodes
from bluffsolve.solver.public_tree.best_response import certify
from bluffsolve.solver.public_tree.engine import PublicAnswer

GAMES = {
    "cabernet": bs.load_game("cabernet", preset="tiny"),
    "felix": bs.load_game("felix", preset="tiny"),
    "three bidders": bs.load_game("cabernet", preset="trio", rounds=1, claim="literal"),
    "liar's dice": LiarsDice((2, 1), 2),
    "first price": FirstPrice(7),
    "one deck": SuitedPoker(),
    "one deck, three seats": SuitedPoker(3),
    "found: leduc": bs.load_game("openspiel:leduc_poker"),
    "found: hidden bids": bs.load_game("openspiel:goofspiel(num_cards=3,imp_info=true)"),
    "found: three seats": bs.load_game("openspiel:kuhn_poker(players=3)"),
    "found: general sum": bs.load_game("openspiel:tiny_hanabi"),
}


def assert_certified_alike(game, seed=0):
    """On a random profile, since near an equilibrium a wrong best response could hide."""
    tree = bs.solve(game, "public", max_iterations=1).policy.tree
    even = cfr.blank_memory(tree)[cfr.CURRENT]
    profile = even * np.random.default_rng(seed).random(len(even), np.float32) ** 4
    ours = certify(tree, profile)
    answer = PublicAnswer(profile=profile, certificate=ours, memory=None, iterations=0)
    whole, played, *_ = PublicPolicy(tree, answer).tabulated()
    theirs = ordinary.certify(whole.form, played)
    assert (*ours.value, *ours.gains) == pytest.approx((*theirs.value, *theirs.gains), abs=1e-9)
    assert (ours.bounds is None) == (theirs.bounds is None)


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_best_response_is_that_of_the_ordinary_tree(game):
    assert_certified_alike(game)


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(AUCTIONS, st.integers(1, 2), st.integers(0, 2), st.integers(2, 3), SEEDS)
def test_so_it_is_in_random_auctions(game, rounds, money, players, seed):
    params = game.params | {"rounds": min(rounds, game.rules.dealt), "players": players}
    params |= {"chips": money} if game.name == "cabernet" else {"mice": money, "rewards": None}
    small = bs.load_game(game.name, **params)
    assume(measure(small).histories < 40_000)
    assert_certified_alike(small, seed)


@pytest.mark.parametrize("name", ["liar's dice", "first price", "one deck"])
def test_so_it_is_by_the_ways_for_many_holdings(name, monkeypatch):
    monkeypatch.setattr(declared, "MAX_TRIED", 0)
    monkeypatch.setattr(nodes, "MAX_SETTLED", 0)
    assert_certified_alike(GAMES[name])


def test_leduc_has_its_published_value_and_openspiels_nash_conv(leduc):
    solution = bs.solve(leduc, "public", tol=2e-4)
    assert solution.bounds[0] <= -0.0856064 <= solution.bounds[1] <= solution.bounds[0] + 2e-4
    theirs = exploitability.nash_conv(leduc.native, bs.openspiel_policy(solution))
    assert theirs == pytest.approx(solution.nash_conv, abs=1e-9)


def test_regrets_become_float64_for_a_tight_tol():
    rough, fine = (bs.solve(GAMES["felix"], "public", tol=tol) for tol in (1e-3, 1e-7))
    assert [s.policy.answer.memory.dtype for s in (rough, fine)] == [np.float32, np.float64]
    assert fine.value == pytest.approx(bs.solve(GAMES["felix"], "lp").value, abs=1e-7)


def test_a_game_with_nothing_hidden_is_settled_by_induction():
    solution = bs.solve(bs.load_game("openspiel:nim(pile_sizes=1;2;2)"), "public")
    assert (solution.policy.tree.sequences, solution.quality) == (0, "exact")
    assert solution.value == bs.solve(solution.game, "lp").value


def test_threads_do_not_change_the_result(monkeypatch):
    game, found = bs.load_game("felix", players=2, rounds=1, mice=7), []
    whole = bs.solve(game, "public", max_iterations=30)
    monkeypatch.setattr(cfr, "MIN_SHARED", 0)
    for threads in (1, 3):
        monkeypatch.setattr(cfr, "THREADS", threads)
        found.append(bs.solve(game, "public", max_iterations=30))
    assert np.array_equal(*(solution.policy.answer.memory for solution in found))
    assert found[0].nash_conv == pytest.approx(whole.nash_conv, rel=0.2)
    assert found[0].nash_conv < 0.1 * bs.solve(game, "public", max_iterations=1).nash_conv


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [bs.load_game("felix", players=2, rounds=1), LiarsDice((2, 1))],
    ids=["felix", "liar's dice"],
)
def test_auto_certifies_games_of_over_a_hundred_million_histories(game):
    solution = bs.solve(game, tol=0.002)
    assert (solution.method, solution.converged) == ("public", True)
    sampled = bs.payoffs(solution, solution, solution, max_iterations=400)
    assert sampled[0] == pytest.approx(solution.value[0], abs=2 * sampled.error)


@pytest.mark.slow
def test_first_price_bids_are_half_the_value():
    solution = bs.solve(FirstPrice(top=40), tol=0.004)  # the manual solves it up to 100
    for seat, value in [(0, 12), (1, 24), (0, 36)]:
        bids = solution.recommend(seat=seat, history=str(value)).actions
        assert sum(bid.action * bid.probability for bid in bids) == pytest.approx(value / 2, abs=1)
