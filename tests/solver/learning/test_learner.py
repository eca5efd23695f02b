"""Self-play and the learned best response, against exact best responses."""

import random

import numpy as np
import pytest
from support.networks import favouring
from support.toys import Toy, chance, move, pay

import bluffsolve as bs
from bluffsolve.analysis.playouts import infoset_of, play_game
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.learning.episodes import Play, Sampling
from bluffsolve.solver.learning.histories import find_histories
from bluffsolve.solver.learning.matches import by_prior
from bluffsolve.solver.learning.network import forward, new_network, resized
from bluffsolve.solver.learning.python_states import StateSimulator
from bluffsolve.solver.learning.response import Response, largest_gain, respond
from bluffsolve.solver.learning.selfplay import train
from bluffsolve.solver.learning.simulator import actor_of
from bluffsolve.solver.learning.sparse import WIDTH, hidden_layer
from bluffsolve.solver.learning.tabulation import Tabulation
from bluffsolve.solver.learning.training import blank_training
from bluffsolve.solver.runtime.budget import Budget


@pytest.mark.slow
def test_a_response_finds_what_the_exact_one_gains():
    simulator = AuctionSimulator(game := bs.load_game("felix", preset="tiny"))
    table, wide = Tabulation(simulator, compile_game(game)), simulator.widened()
    exact = certify(table.tree.form, table.profile(by_prior)).gains
    response = respond(wide, by_prior, blank_training(wide, 0), Budget(max_iterations=60))
    found = largest_gain(wide, by_prior, [response], 20_000, 0)
    assert found.games == 30_000
    assert sum(found.by_seat) > 0.9 * sum(exact)
    assert all(np.less(found.by_seat, np.add(exact, 2 * found.margin)))


def test_each_seat_is_measured_with_the_response_that_is_best_there():
    """Seat 0 gains 1/2 by its first action, and seat 1 by its second."""
    first, second = (move(1, "", a=pay(n, -n), b=pay(n - 1, 1 - n)) for n in (1, 0))
    simulator = StateSimulator(Toy(move(0, "", a=first, b=second)))
    responses = [Response(favouring(simulator, option, 5.0, seed=0), 100) for option in range(2)]
    found = largest_gain(simulator, by_prior, responses, 2000, 0)
    assert found.by_seat == pytest.approx((0.5, 0.5), abs=2 * found.margin)
    assert found.margin < 0.05


@pytest.mark.slow
def test_selfplay_leaves_uniform_play_far_behind_and_a_seed_repeats_it():
    simulator = AuctionSimulator(game := bs.load_game("felix", preset="tiny"))
    table = Tabulation(simulator, compile_game(game))

    def profile(seed, iterations):
        start, budget = blank_training(simulator, seed), Budget(max_iterations=iterations)
        return table.profile(actor_of(train(simulator, start, budget).policy))

    form = table.tree.form
    assert certify(form, profile(0, 150)).nash_conv < 0.2 * certify(form, form.uniform()).nash_conv
    assert (profile(1, 5) == profile(1, 5)).all()
    assert (profile(1, 5) != profile(2, 5)).any()


@pytest.mark.parametrize(("greed", "worth"), [(1.0, 3 / 4), (4.0, 81 / 82)])
def test_the_critic_is_taught_the_worth_of_the_sharpened_mix(greed, worth):
    later = move(0, "later", a=pay(1, -1), b=pay(0, 0))
    simulator = StateSimulator(Toy(move(0, "first", a=later, b=later)))
    start = blank_training(simulator, 0)
    start.policy[-1][1][0] = np.log(3)
    play = Play(
        simulator=simulator,
        policy=start.policy,
        critic=start.critic,
        sampling=Sampling(exploration=0.5, trace=0.5, hint=0.0, greed=greed),
        scale=1.0,
    )
    after_the_first_move = play.batch(20, np.random.default_rng(0)).returns[:20, 0]
    assert after_the_first_move == pytest.approx(worth, rel=1e-5)


def test_a_resized_network_gives_the_same_outputs():
    rng = np.random.default_rng(0)
    network, features = new_network(5, 3, rng), rng.random((4, 7), np.float32)
    network[-1][0][:] = rng.random(network[-1][0].shape)
    outputs = forward(resized(network, 7, 4), features)
    assert outputs[:, :3] == pytest.approx(forward(network, features[:, :5]), rel=1e-5)
    assert not outputs[:, 3].any()


def test_an_action_that_random_games_never_show_still_gets_an_option():
    rare = move(0, "rare", x=pay(1, -1), left=pay(0, 0), y=pay(0, 0))
    usual = move(0, "usual", left=pay(0, 0), right=pay(1, -1))
    simulator = StateSimulator(game := Toy(chance((1e-9, rare), (1 - 1e-9, usual))))
    root = game.new_initial_state()
    states = [root.child(outcome) for outcome, _ in root.chance_outcomes()]
    assert simulator.details()["actions"] == ["left", "right"]
    places = simulator.encode(states)[1]
    assert (sorted(places[0]), places[:, 0].tolist()) == ([-1, 0, 1, 2], [1, 0])


def test_the_histories_that_are_found_have_the_odds_of_the_deal():
    """The rival's two dice are a pair one time in six, whatever is bid."""
    game = bs.load_game("openspiel:liars_dice(numdice=2)")
    state = game.new_initial_state()
    for action in (1, 2, 3, 3, 2, 7):
        state = state.child(action)
    found = [
        history
        for seed in range(3)
        for history in find_histories(game, *infoset_of(state), np.random.default_rng(seed))
    ]
    assert {infoset_of(history.state) for history in found} == {infoset_of(state)}
    pairs = [len(set(history.state.history()[2:4])) == 1 for history in found]
    weights = np.exp([history.weight for history in found])
    assert np.average(pairs, weights=weights) == pytest.approx(1 / 6, abs=1e-9)


@pytest.mark.parametrize(
    "name",
    ["liars_dice(numdice=2)", "leduc_poker(players=3)", "goofspiel(num_cards=4,imp_info=true)"],
)
def test_a_history_is_found_for_the_last_decision_of_a_random_game(name):
    game, rng = bs.load_game(f"openspiel:{name}"), random.Random(0)
    players = [lambda state, rng: rng.choice(state.legal_actions()[:6])] * game.players
    for _ in range(4):
        *_, (state, _, _) = (
            m for m in play_game(game, players, rng, rng) if m[0].current_player() >= 0
        )
        found, *_ = find_histories(game, *infoset_of(state), np.random.default_rng(0))
        assert infoset_of(found.state) == infoset_of(state)


@pytest.mark.parametrize("inputs", [1, 64, 200])
def test_the_layer_that_skips_zeros_is_a_plain_product(inputs):
    rng = np.random.default_rng(inputs)
    rows = rng.normal(size=(300, inputs)) * (rng.random((300, inputs)) < 0.3)
    for row in range(1, len(rows)):  # in runs that differ in a few places, or in none
        if row % 20:
            rows[row] = np.where(rng.random(inputs) < 0.03, rows[row], rows[row - 1])
    weights, biases = (rng.normal(size=s).astype(np.float32) for s in ((inputs, WIDTH), WIDTH))
    expected = np.maximum(rows @ weights + biases, 0)
    assert np.allclose(hidden_layer(rows, weights, biases), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["cabernet", "felix"])
def test_only_offers_that_may_never_be_shown_are_secret(name):
    simulator, rng = AuctionSimulator(game := bs.load_game(name)), random.Random(0)
    players = [lambda state, rng: rng.choice(state.legal_actions()[:2])] * game.players
    states = [s for s, *_ in play_game(game, players, rng, rng) if s.current_player() >= 0]
    expected = [name == "cabernet" and not state.table.offered for state in states]
    assert simulator.is_secret(simulator.encode(states)[0]).tolist() == expected
    assert any(expected) == simulator.has_secrets
