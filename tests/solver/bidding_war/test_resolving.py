"""The rest of a war, solved again after a slip."""

from dataclasses import replace

import numpy as np
import pytest
from support.toys import bidding_war

import bluffsolve as bs
from bluffsolve.analysis.families.bidding_war import methods
from bluffsolve.solver.bidding_war import growth, resolving
from bluffsolve.solver.bidding_war.war import make_war


def loss_of(advice):
    return sum(entry.probability * entry.ev_loss for entry in advice.actions)


def guarantee(rest, resolve, counts):
    """Return what a rival wins at most, by hand, who tries each legal bid one by one."""
    war, to_beat = rest.war, rest.tree.bids[0]
    if rest.may_raise and to_beat >= 0 and (new := resolve(rest)):
        counts.append(rest := new)
    bids = range(to_beat + 1, war.bids if war.max_bids else 0)
    laters = [guarantee(later, resolve, counts) for bid in bids if (later := rest.after(bid))]
    if rest.owner == 1:
        called = [-rest.reach @ war.calls()[to_beat]] if to_beat >= 0 else []
        return np.max([*called, *laters], axis=0)
    moves = rest.weights[1 : rest.tree.first[1]].astype(float)
    calling = 0.0 if to_beat < 0 else moves[0] / moves.sum(0) if len(moves) else 1.0
    return (rest.reach * calling) @ war.calls()[to_beat] + sum(laters)


@pytest.mark.parametrize("owner", [0, 1])
def test_the_security_level_holds_if_every_decision_is_solved_again(owner):
    war = make_war(bidding_war(deck=[1, 1, 1, 2, 2, 3, 3, 3]).rules, (1, 3))
    plan, counts = growth.first_plan(war, owner, lambda: False), []
    start = resolving.whole_war(war, owner, plan)
    assert -guarantee(start, lambda _: None, []).sum() == pytest.approx(plan.security_level)
    assert -guarantee(start, resolving.resolved, counts).sum() >= plan.security_level - 1e-9
    assert len(counts) > 2


def test_a_rest_is_refused_if_no_strategy_keeps_to_its_ceilings():
    war = make_war(bidding_war(deck=[1, 1, 1, 2, 2, 3, 3, 3]).rules, (1, 3))
    rest = resolving.whole_war(war, 1, growth.first_plan(war, 1, lambda: False)).after(6)
    assert resolving.resolved(rest).is_new
    assert resolving.resolved(replace(rest, ceilings=-1.01 * rest.masses)) is None


def test_the_battles_bounds_hold_for_the_advice_after_slips(monkeypatch):
    monkeypatch.setattr(methods, "MAX_TREE", 0)
    game = bidding_war(deck=[1, 1, 1, 3, 3, 3, 3], battles=1)
    solution = bs.solve(game, "cfr+", max_iterations=1)
    advice = solution.recommend(card=1, opponent_card=3, war_cards=[3, 3], bids=[11])
    assert "solved again" in advice.note
    assert bs.nash_conv(game, solution.profile()) <= solution.nash_conv + 1e-9


def test_a_real_war_after_a_slip_loses_little_and_repeats(real_battle, tmp_path):
    rng, losses = np.random.default_rng(0), []
    for opening in (28, 30, 32):
        for hand in rng.integers(1, 11, (20, 2)).tolist():
            said = {"card": 7, "opponent_card": 5, "war_cards": hand, "bids": [opening]}
            losses.append(loss_of(advice := real_battle.recommend(**said)))
    assert "solved again" in advice.note
    assert np.mean(losses) < 0.02
    real_battle.save(tmp_path / "battle")
    assert bs.load_solution(tmp_path / "battle").recommend(**said) == advice
