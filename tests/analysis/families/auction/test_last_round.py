"""The last round of a two-player auction, solved at the question."""

import numpy as np
import pytest
from support.auctions import untrained

import bluffsolve as bs
from bluffsolve.analysis.families.auction.last_round import LastRound
from bluffsolve.solver.extensive.best_response import best_values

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
