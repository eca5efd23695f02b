"""A certificate that contradicts itself raises, wherever bounds are put together."""

from dataclasses import replace

import pytest
from support.toys import bidding_war, poker

import bluffsolve as bs
from bluffsolve.solver.bidding_war import war_subgame
from bluffsolve.solver.bidding_war.endgame import Endgame
from bluffsolve.solver.bidding_war.guesses import Guesses
from bluffsolve.solver.bidding_war.match import solve_match
from bluffsolve.solver.bidding_war.solve import GROWN, WarMethod, solve_battle, solve_war
from bluffsolve.solver.bidding_war.war import make_war
from bluffsolve.solver.dream_poker.stage import nash_conv_of
from bluffsolve.solver.runtime.bounds import ordered_bounds
from bluffsolve.solver.runtime.budget import Budget

BY_LP = WarMethod("lp", False, True)
SMALL = {"deck": [1, 1, 2, 2, 3, 3], "max_bids": 2}
TINY = {"deck": [1, 1, 1, 3, 3, 3], "max_bids": 1, "battles": 1}


def crossing():
    return pytest.raises(bs.BluffsolveError, match="is above the upper bound")


def overstated(plans):
    return {side: replace(p, security_level=p.security_level + 1e-6) for side, p in plans.items()}


@pytest.mark.parametrize("scale", [1e-10, 1, 1e16])
def test_only_rounding_is_forgiven(scale):
    assert ordered_bounds(-scale, scale, scale) == (-scale, scale)
    assert ordered_bounds(scale * (1 + 1e-12), scale, scale) == (scale, scale)
    for low in (scale * (1 + 1e-7), float("nan")):
        with crossing():
            ordered_bounds(low, scale, scale)


@pytest.mark.parametrize(
    "job",
    [
        lambda: solve_battle(bidding_war(**SMALL, battles=1).rules, BY_LP, Budget(), 0, None),
        lambda: solve_match(bidding_war(**SMALL).rules, BY_LP, Budget(1e-9), 0, None),
        lambda: Endgame().battle(bidding_war(**TINY).new_initial_state().battle, Budget(), 0),
    ],
    ids=["battle", "match", "endgame"],
)
def test_guesses_whose_best_response_is_too_weak(monkeypatch, job):
    job()
    honest = Guesses.bound
    monkeypatch.setattr(
        Guesses, "bound", lambda self, seat, *rest: honest(self, seat, *rest) - 1e-6 * seat
    )
    with crossing():
        job()


def test_a_war_whose_plans_claim_too_much(monkeypatch):
    rules = bidding_war(**SMALL, battles=1, draws="independent").rules
    plans = overstated(solve_war(rules, (), BY_LP, Budget(), 0))
    with crossing():
        solve_war(rules, (), WarMethod(GROWN, True, True), Budget(), 0, plans)
    monkeypatch.setattr(war_subgame, "solve_alone", lambda *_: plans)
    with crossing():
        war_subgame.solve_war_subgame(make_war(rules, ()), Budget(), 0)


def test_a_best_response_in_dream_poker_that_does_worse_than_the_profile():
    assert nash_conv_of(poker().rules, [0.5, -0.5, 0.75, -0.5]) == 0.25
    with crossing():
        nash_conv_of(poker().rules, [0.5, -0.5, 0.75, -0.501])
