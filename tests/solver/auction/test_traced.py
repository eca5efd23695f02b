"""The auctions in JAX, held to the kernels move by move."""

import jax
import numpy as np
import pytest

import bluffsolve as bs
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.simulator import AuctionSimulator, _deal
from bluffsolve.solver.auction.traced_tables import dealt
from bluffsolve.solver.learning.simulator import draw_options

TWINS = [[0, 0, 3], [2, 0, 3], [2, 0, 3], [4, 1, 4], [1, 1, 4]]
CARDS = [-3, 0, 2, 2, 4, "big_dog", "little_dog"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "params", "wide"),
    [
        ("cabernet", {"bottles": TWINS, "claim": "literal", "players": 4}, True),
        ("felix", {"cards": CARDS, "mice": 3, "bank": 6, "players": 3}, False),
    ],
)
def test_both_play_the_same_games_and_see_the_same(name, params, wide):
    simulator = AuctionSimulator(bs.load_game(name, **params), wide)
    traced, spec, rng = simulator.traced(), simulator.spec, np.random.default_rng(0)
    cards = np.tile(np.arange(spec[layout.CARDS]), (60, spec[layout.SOURCES], 1))
    orders = rng.permuted(cards, axis=2)
    states = _deal(spec, simulator.start, orders)
    tables = jax.jit(lambda orders: dealt(spec, simulator.start, orders))(orders.T)

    @jax.jit
    def step(now, played, goes_on):
        moves, prior = traced.options(now)
        after = traced.play(now, moves[played, np.arange(len(played))])
        seen = (
            traced.seats(now),
            traced.observe(now),
            prior,
            moves * (prior > 0),
            traced.is_secret(now),
        )
        later = traced.seats(after), traced.payoffs(after), traced.hints(after)
        kept = jax.tree.map(lambda a, b: jax.numpy.where(goes_on, a, b), after, now)
        return kept, (*seen, *later, traced.reveal(after, now.turn))

    ended = np.zeros(len(states), bool)
    while not ended.all():  # a game that has ended makes its last move again
        turns, seats = simulator.observe(states), simulator.seats(states)
        played = draw_options(turns.prior**0.7, rng.random(len(states)))
        after = simulator.step(states, np.arange(len(states)), played)
        goes_on = simulator.seats(after) >= 0
        tables, (*found, revealed) = step(tables, played, goes_on)
        expected = (
            seats,
            turns.features,
            turns.prior,
            simulator.moves(states) * (turns.prior > 0),
            simulator.is_secret(states),
            simulator.seats(after),
            simulator.payoffs(after),
            simulator.hints(after),
        )
        for ours, theirs in zip(found, expected, strict=True):
            np.testing.assert_allclose(np.asarray(ours).T, theirs, atol=1e-3)
        critics = simulator.reveal(after, seats)[goes_on]
        np.testing.assert_allclose(np.asarray(revealed).T[goes_on], critics, atol=1e-3)
        states, ended = np.where(goes_on[:, None], after, states), ended | ~goes_on
