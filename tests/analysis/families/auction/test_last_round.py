"""The last round of a two-player auction, solved at the question."""

import numpy as np
import pytest
from support.auctions import moves_of, untrained

import bluffsolve as bs
from bluffsolve.analysis.families.auction.last_round import LastRound
from bluffsolve.analysis.playouts import infoset_of
from bluffsolve.games.auction.table import Due
from bluffsolve.solver.auction.endings import Ending, onlooker
from bluffsolve.solver.extensive.best_response import best_values
from bluffsolve.solver.public_tree.places import Places
from bluffsolve.solver.public_tree.tree import read_tree

PLAYED = "-8,-5,0,3,5,8,11,big_dog/-8,-5,0,3,5,8,15,little_dog"


@pytest.mark.parametrize("name", ["cabernet", "felix"])
def test_neither_seat_becomes_easier_to_exploit(name):
    """By the ordinary tree's best response, which may also change the earlier rounds."""
    policy = untrained(game := bs.load_game(name, preset="tiny", rounds=1, payoff="points"))
    (tree, profile, *_), agent = policy.tabulated(), policy.agent()
    solver, solved = LastRound(agent.simulator, agent.actor), profile.copy()
    for infoset, (seat, history) in enumerate(zip(tree.seats.tolist(), tree.keys, strict=True)):
        found = solver.decide(game.parse({"seat": seat, "history": history}).view)
        assert (found is None) == ("offer" not in history)
        if found:
            solved[slice(*tree.form.starts[infoset : infoset + 2])] = found.probabilities
    before, after = (best_values(tree.form, each)[:2] for each in (profile, solved))
    assert np.all(after < before - 0.01)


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
