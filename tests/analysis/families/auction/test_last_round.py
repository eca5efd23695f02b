"""The last round of a two-player auction, solved at the question."""

import random

import numpy as np
import pytest
from support.auctions import moves_of, untrained

import bluffsolve as bs
from bluffsolve.analysis.families.auction.last_round import LastRound
from bluffsolve.analysis.playouts import infoset_of, play_game
from bluffsolve.games.auction.table import Due
from bluffsolve.solver.auction.closing import Closing, free_openings, well_informed
from bluffsolve.solver.auction.endings import Ending, onlooker
from bluffsolve.solver.extensive.best_response import best_values
from bluffsolve.solver.learning.matches import by_prior
from bluffsolve.solver.public_tree.engine import solve_public
from bluffsolve.solver.public_tree.places import Places
from bluffsolve.solver.public_tree.tree import read_tree
from bluffsolve.solver.runtime.budget import Budget

PLAYED = "-8,-5,0,3,5,8,11,big_dog/-8,-5,0,3,5,8,15,little_dog"


@pytest.mark.parametrize(
    ("name", "params"),
    [("cabernet", {"rounds": 1}), ("cabernet", {"chips": 1}), ("felix", {"rounds": 1})],
)
def test_neither_seat_becomes_easier_to_exploit(name, params):
    """By the ordinary tree's best response, which may also change the earlier rounds."""
    policy = untrained(game := bs.load_game(name, preset="tiny", payoff="points", **params))
    (tree, profile, *_), agent = policy.tabulated(), policy.agent()
    solver, solved = LastRound(agent.simulator, agent.actor), profile.copy()
    for infoset, (seat, history) in enumerate(zip(tree.seats.tolist(), tree.keys, strict=True)):
        mix = solver.mix(game.parse({"seat": seat, "history": history}).view)
        assert (mix is None) == (history.count("offer") < game.rules.length)
        if mix:
            solved[slice(*tree.form.starts[infoset : infoset + 2])] = [*mix.values()]
    before, after = (best_values(tree.form, each)[:2] for each in (profile, solved))
    assert np.all(after < before - 0.01)


def value_of(ending):
    return solve_public(read_tree(ending), Budget(1e-4)).certificate.bounds[0]


@pytest.mark.parametrize("chips", [1, 4])
def test_the_moves_that_cabernet_leaves_out_gain_nothing(chips):
    """The whole last round is worth the mean of its small games, one for each bottle bought."""
    game = bs.load_game("cabernet", preset="duel", chips=chips, payoff="points")
    simulator, values = untrained(game).agent().simulator, []
    first = "hand:1(1-2),0(0-4),4(0-4) offer:1(1-2) backs:1-2,1-2 bid:1 pass"
    whole = game.parse({"seat": 0, "history": f"{first} offer:0(0-4) backs:0-4,0-4 bid:1"}).view
    for value in (1, 2):
        history = f"{whole.history} open:1.1 show:{value}(1-2)"
        view = game.parse({"seat": 0, "history": history}).view
        values.append(value_of(Closing(simulator, by_prior, well_informed(view, 2))))
    assert values[0] != pytest.approx(values[1], abs=0.1)
    assert np.mean(values) == pytest.approx(
        value_of(Ending(simulator, by_prior, onlooker(whole, 2))), abs=1e-3
    )


def test_real_cabernet_opens_the_rivals_bottles_and_then_solves_its_bids():
    game, rng, kinds = bs.load_game("cabernet", players=2), random.Random(0), set()
    solution = bs.solve(game)
    for _ in range(4):
        for state, *_ in play_game(game, [solution.policy.blueprint] * 2, rng, rng):
            if state.table.due is Due.MOVE and state.table.round == 7:
                seat, history = infoset_of(state)
                advice = solution.recommend(seat=seat, history=history, max_iterations=2)
                assert [entry.action for entry in advice.actions] == state.legal_actions()
                if "public tree" in advice.basis:
                    kinds.add("solved")
                    assert not free_openings(state.table)
                else:
                    kinds.add(move := advice.sample(rng))
                    assert move in ["pass", *free_openings(state.table)]
    assert "solved" in kinds
    assert len(kinds) > 2


def test_the_networks_play_is_read_off_through_openings():
    """Bottles are opened in the second round. Settled nodes are left out, as the solver's."""
    policy = untrained(game := bs.load_game("cabernet", preset="duel", payoff="points"))
    agent, compared = policy.agent(), 0
    for seed in range(12):
        states = [state for state, *_ in moves_of(game, seed) if state.table.due is Due.MOVE]
        asked = [infoset_of(state) for state in states if state.table.round]
        view = game.parse({"seat": asked[0][0], "history": asked[0][1]}).view
        ending = Ending(agent.simulator, agent.actor, onlooker(view, len(view.moves)))
        profile = ending.network_profile(tree := read_tree(ending))
        for seat, history in asked:
            place, holding = Places(tree).find(seat, ending.trail(seat, history))
            if place.node.own_sequences and "open" in history:
                mix, compared = policy.action_probabilities(seat, history), compared + 1
                assert place.mixes(profile)[:, holding] == pytest.approx([*mix.values()], abs=1e-5)
    assert compared


def test_the_real_game_takes_a_sure_win():
    """The row is worth at least 14, so a bid of all the rival's mice wins, and a pass loses."""
    advice = bs.recommend(
        bs.load_game("felix", players=2),
        seat=0,
        hand=[15],
        offer=15,
        shown=[11],
        mice=[9, 6],
        cats=[20, 22],
        played=PLAYED,
    )
    values = {entry.action: entry.ev for entry in advice.actions}
    assert "public tree" in advice.basis
    assert (values[6], values["pass"]) == pytest.approx((1, -1))
    assert advice.win_chance == pytest.approx(1)
