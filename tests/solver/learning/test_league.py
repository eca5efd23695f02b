"""Hosting exploiters, against exact best responses."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from support.networks import favouring
from support.toys import Toy, move, pay

import bluffsolve as bs
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.learning.episodes import Sampling
from bluffsolve.solver.learning.hosting import Hosting
from bluffsolve.solver.learning.league import League
from bluffsolve.solver.learning.matches import by_prior, greedy
from bluffsolve.solver.learning.network import as_numpy, forward, mean_of, new_network, resized
from bluffsolve.solver.learning.python_states import StateSimulator
from bluffsolve.solver.learning.response import respond
from bluffsolve.solver.learning.selfplay import train
from bluffsolve.solver.learning.simulator import actor_of
from bluffsolve.solver.learning.tabulation import Tabulation
from bluffsolve.solver.learning.training import blank_training
from bluffsolve.solver.runtime.budget import Budget


def nash_conv(simulator, policy):
    table = Tabulation(simulator, compile_game(simulator.game))
    return certify(table.tree.form, table.profile(actor_of(policy))).nash_conv


@pytest.mark.parametrize(
    ("spite", "worths"), [(0.0, [-1, -1]), (1.0, [-2, 1.5]), (0.5, [-1.5, 0.25])]
)
def test_a_host_is_paid_its_part_of_the_visitors_loss(spite, worths):
    """Seat 1 only chooses the winner. In game 0 it hosts seat 0, and in game 1 it visits."""
    simulator = StateSimulator(Toy(move(1, "", a=pay(4, -1, -3), b=pay(-3, -1, 4)), players=3))
    start, paid = blank_training(simulator, 0), []
    play = Hosting(
        simulator=simulator,
        policy=favouring(simulator, 0, 5.0, seed=0),
        critic=as_numpy(resized(start.critic, simulator.critic_inputs + 3, 3)),
        rivals=greedy(by_prior),
        sampling=Sampling(exploration=1e-9, trace=1.0, hint=0.0),
        scale=2.0,
        spite=spite,
        report=paid.append,
    )
    batch = play.batch(2, np.random.default_rng(0))
    [values], [looks], [revealed] = batch.values, batch.looks, batch.revealed
    assert (2 * values[looks > 0]).tolist() == worths
    assert revealed[-3:].tolist() == [0, 0, 1]  # the visitor sits before the mover
    assert paid == [(4 - 1) / 2]


def test_the_mean_of_networks_weighs_each_layer():
    networks = [new_network(4, 2, np.random.default_rng(seed)) for seed in (0, 1)]
    networks[1][-1][1][:] = 4.0
    mean = mean_of(networks, [0.75, 0.25])
    first, second = (network[1][0] for network in networks)
    assert mean[1][0] == pytest.approx(0.75 * first + 0.25 * second, abs=1e-6)
    assert mean[-1][1].tolist() == [1, 1]


@pytest.mark.slow
def test_a_league_lowers_the_exact_nash_conv_of_three_seats():
    simulator = AuctionSimulator(bs.load_game("felix", preset="trio"))
    start = train(simulator, blank_training(simulator, 0), Budget(max_iterations=20))
    league = League(simulator, start)
    for _ in range(3):
        now, budget = league.training, Budget(max_iterations=20)
        league.admit(respond(simulator.widened(), actor_of(now.policy), now, budget).policy)
        league = pickle.loads(pickle.dumps(league))
        league.defend(100)
    done = league.training
    assert (done.games - start.games, done.is_anchored) == (350 * 300, True)
    assert nash_conv(simulator, done.policy) < 0.95 * nash_conv(simulator, start.policy)


@pytest.mark.slow
def test_a_finished_league_has_the_critic_of_its_own_policy():
    later = move(1, "", a=pay(1, -1), b=pay(-1, 1))
    simulator = StateSimulator(Toy(move(0, "", a=later, b=later)))
    start = replace(blank_training(simulator, 0), policy=favouring(simulator, 0, 5.0, seed=0))
    done = League(simulator, start).finished(300)
    first = np.zeros(1, np.int64)
    after = simulator.step(simulator.deal(1, np.random.default_rng(0)), first, first)
    worth = done.scale * forward(done.critic, simulator.reveal(after, first))[0]
    assert worth == pytest.approx([0.99, -0.99], abs=0.1)
    assert (done.policy[-1][1] == start.policy[-1][1]).all()
