"""The auctions in batches, held to the Python states, and the beliefs that are drawn from them."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from support.auctions import AUCTIONS, SEEDS, moves_of

import bluffsolve as bs
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.beliefs import LOOSE, STRAY, Beliefs
from bluffsolve.solver.auction.deals import possible_deals
from bluffsolve.solver.auction.replay import replay_state, replay_view
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.auction.styles import population_of
from bluffsolve.solver.learning.matches import by_prior


def decisions(game, seed):
    return [state for state, *_ in moves_of(game, seed) if state.current_player() >= 0]


@settings(max_examples=30)
@given(AUCTIONS, SEEDS)
def test_a_response_has_an_option_for_every_legal_move_and_no_other(game, seed):
    simulator, states = AuctionSimulator(game).widened(), decisions(game, seed)
    flat, places = simulator.encode(states)
    assert simulator.seats(flat).tolist() == [state.current_player() for state in states]
    for state, own, moves in zip(states, places, simulator.moves(flat), strict=True):
        legal = layout.encode_moves(state.table, state.legal_actions())
        assert set(moves[own >= 0]) == set(legal)
        assert np.take(legal, own[own >= 0]).tolist() == moves[own >= 0].tolist()
    end = moves_of(game, seed)[-1][2]
    ends = replay_state(simulator.spec, simulator.start, end)[None]
    assert simulator.payoffs(ends)[0] == pytest.approx(end.returns())


@given(AUCTIONS, SEEDS)
def test_a_seats_features_hold_nothing_that_is_hidden_from_it(game, seed):
    simulator, state = AuctionSimulator(game), random.Random(seed).choice(decisions(game, seed))
    view = game.parse({"history": state.views[(seat := state.current_player())], "seat": seat}).view
    others = simulator.observe(replay_view(view, *possible_deals(view, 8, seed)).states[-1])
    true = simulator.observe(simulator.encode([state])[0])
    assert (others.features == true.features).all()
    assert (others.prior == true.prior).all()


def test_the_critic_does_see_the_hidden_cards():
    simulator = AuctionSimulator(game := bs.load_game("felix"))
    view = game.parse({"offer": 3, "shown": 3}).view
    states = replay_view(view, *possible_deals(view, 8, 0)).states[-1]
    assert len(np.unique(simulator.reveal(states, np.zeros(8, np.int64)), axis=0)) == 8


@pytest.mark.parametrize(
    ("bid", "with_the_9"), [(1, 1 - LOOSE - STRAY + LOOSE / 17), (7, LOOSE / 17)]
)
def test_a_bid_moves_the_beliefs_by_bayess_rule_even_if_no_style_makes_it(bid, with_the_9):
    """A plain seat 0 bids 1 with its 9, and passes with its -9. It has 17 options that raise."""
    game = bs.load_game("felix", players=2, cards=[-9, 9], removed=0, rounds=1)
    simulator = AuctionSimulator(game)
    view = game.parse({"hand": [-9], "offer": 9, "shown": 9, "bids": bid}).view
    plain = population_of(simulator.spec, by_prior, []).actors[4]
    beliefs = Beliefs(simulator, view, [plain], np.ones(1), 4000, 0)
    lots = simulator.lots(beliefs.draw(8000, np.random.default_rng(0)).states)
    assert set(lots) == {9, 27}
    assert np.mean(lots == 9) == pytest.approx(STRAY / 18 / (with_the_9 + STRAY / 9), abs=0.02)
