"""A blend of policies, and self-play that stays near one."""

from dataclasses import replace

import numpy as np
import pytest
from support.networks import favouring

import bluffsolve as bs
from bluffsolve.solver.auction.options import OFFERS, PASS, first_raise
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.learning.blending import blend
from bluffsolve.solver.learning.episodes import Play, Sampling
from bluffsolve.solver.learning.lessons import Rates
from bluffsolve.solver.learning.network import mix_of
from bluffsolve.solver.learning.selfplay import train
from bluffsolve.solver.learning.simulator import actor_of
from bluffsolve.solver.learning.tabulation import Tabulation
from bluffsolve.solver.learning.training import blank_training
from bluffsolve.solver.learning.updates import Learner
from bluffsolve.solver.runtime.budget import Budget

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def simulator():
    return AuctionSimulator(bs.load_game("cabernet", preset="tiny"))


def test_a_blend_reaches_each_move_as_often_as_the_mixture_does(simulator):
    """One member mostly passes. So after a raise, the blend must play more like the other."""
    raises = int(first_raise(simulator.spec))
    members = [favouring(simulator, PASS, 2.0), favouring(simulator, raises, 3.0)]
    blended = blend(simulator, blank_training(simulator, 0), members, 100_000).policy
    table = Tabulation(simulator, compile_game(simulator.game))
    first, second, found = (table.profile(actor_of(p, 0.0)) for p in (*members, blended))
    plan = table.tree.form.plan
    mixture = (plan(first) + plan(second)) / 2
    by_move = plan((first + second) / 2)
    assert np.abs(plan(found) - mixture).mean() < 0.5 * np.abs(by_move - mixture).mean()


def test_an_exploiter_with_more_options_can_be_blended(simulator):
    wide = simulator.widened()
    assert wide.options > simulator.options
    exploiter = favouring(wide, OFFERS, 3.0)
    blended = blend(simulator, blank_training(simulator, 0), [exploiter], 50_000).policy
    states = simulator.deal(20, np.random.default_rng(0))
    found = actor_of(blended)(simulator.observe(states))
    wanted = actor_of(exploiter)(wide.observe(states))
    assert wanted[:, OFFERS].max() > 0.8
    assert found == pytest.approx(wanted[:, : simulator.options], abs=0.05)


def test_a_training_passes_more_if_its_anchor_does(simulator):
    table = Tabulation(simulator, compile_game(simulator.game))
    anchors = favouring(simulator, PASS, 3.0), favouring(simulator, PASS, -3.0)
    start = blank_training(simulator, 0)
    found = [train(simulator, start, Budget(max_iterations=40), anchor=a).policy for a in anchors]
    meek, bold, near_meek, near_bold = (table.profile(actor_of(p, 0.0)) for p in (*anchors, *found))
    is_pass = meek - bold > 0.5
    assert near_meek[is_pass].mean() > near_bold[is_pass].mean() + 0.2


def test_a_training_that_had_an_anchor_goes_on_near_its_own_policy(simulator):
    def trained(start, anchor=None):
        return train(simulator, start, Budget(max_iterations=3), anchor=anchor)

    first = trained(blank_training(simulator, 0), favouring(simulator, PASS, 3.0))
    free = replace(first, is_anchored=False)
    found, wanted, unwanted = trained(first), trained(free, first.policy), trained(free)
    assert (found.is_anchored, unwanted.is_anchored) == (True, False)
    assert (found.policy[-1][0] == wanted.policy[-1][0]).all()
    assert (found.policy[-1][0] != unwanted.policy[-1][0]).any()


@pytest.mark.parametrize("is_anchored", [True, False])
def test_where_all_moves_are_worth_the_same_the_heat_leads_to_the_anchor(simulator, is_anchored):
    start, rng = blank_training(simulator, 0), np.random.default_rng(0)
    anchor, policy = favouring(simulator, PASS, 2.0), favouring(simulator, OFFERS, 1.0)
    sampling = Sampling(exploration=0.1, trace=1.0, hint=0.0)
    play = Play(simulator=simulator, policy=policy, critic=start.critic, sampling=sampling, scale=1)
    batch = play.batch(200, rng)
    batch.values[:] = 0.0
    learner = Learner(policy, start.critic, anchor if is_anchored else None)
    rates = Rates(0.0, 0.003, 1.0, 1.0, 0.0, 0.1, 0.1, 1e-4, 0.02, 0.05)
    for _ in range(100):
        learner.learn(batch, 256, rates, rng)
    learner.publish()
    found, anchors, priors = (
        mix_of(network, batch.features, batch.prior)
        for network in (learner.result, anchor, start.policy)
    )
    near, far = (anchors, priors) if is_anchored else (priors, anchors)
    assert np.abs(found - near).mean() < 0.2 * np.abs(found - far).mean()
