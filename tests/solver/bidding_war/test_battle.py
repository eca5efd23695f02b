"""The solver that uses a battle's structure, held to the rules and to the generic path."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.toys import bidding_war, histories

import bluffsolve as bs
from bluffsolve.analysis.families.bidding_war import methods
from bluffsolve.games.bidding_war.state import Arming
from bluffsolve.solver.bidding_war import growth
from bluffsolve.solver.bidding_war.bid_tree import BidTree, full_tree
from bluffsolve.solver.bidding_war.guesses import Guesses
from bluffsolve.solver.bidding_war.plan import security_level
from bluffsolve.solver.bidding_war.war import make_war, war_key

EIGHT = [1, 1, 1, 2, 2, 3, 3, 3]


def tied(game, first, second):
    total = first + second
    return game.new_initial_state().child(first).child(second).child(total - 1).child(total + 1)


@pytest.mark.parametrize("draws", ["deck", "independent"])
@pytest.mark.parametrize("cards", [(7, 5), (10, 9), (4, 4)])
def test_a_wars_deals_are_those_of_the_rules(draws, cards):
    game = bidding_war(battles=1, draws=draws)
    war, state = make_war(game.rules, war_key(game.rules, *cards)), tied(game, *cards)
    joint = np.zeros_like(war.joint)
    for first, chance in state.chance_outcomes():
        for second, next_chance in state.child(first).chance_outcomes():
            hands = (war.hands[tuple(draw.value for draw in hand)] for hand in (first, second))
            joint[tuple(hands)] += chance * next_chance
    assert war.joint == pytest.approx(joint, abs=1e-15)


@given(st.data(), st.sampled_from(["cards", "win"]))
def test_the_guesses_pay_as_the_rules_do(data, payoff):
    game = bidding_war(battles=1, payoff=payoff)
    guesses, state = Guesses(game.rules), game.new_initial_state()
    a, b = (data.draw(st.integers(1, 10)) for _ in range(2))
    g = data.draw(st.sampled_from(state.child(a).child(b).legal_actions()))
    h = data.draw(st.sampled_from(state.child(a).child(b).child(g).legal_actions()))
    end = state.child(a).child(b).child(g).child(h)
    if isinstance(end, Arming):
        while end.current_player() == bs.CHANCE:
            end = end.child(end.chance_outcomes()[0][0])
        end = end.child(4).child("call")  # the opener wins
    assert (
        guesses.payoffs(np.ones(len(guesses.wars)))[a - 1, b - 1, g - 2, h - 2] == end.returns()[0]
    )


def brute_guarantee(war, owner, tree, weights):
    """Try every legal bid of the rival, one by one, with no runs."""
    calls = war.calls()

    def best(node, bid, depth, reach):
        children = range(tree.first[node], tree.first[node + 1])
        if depth % 2 == owner:
            if not children:
                return reach @ calls[bid]
            shares = weights[children] / weights[children].sum(axis=0)
            return sum(
                (reach * share) @ calls[bid]
                if tree.is_call[child]
                else best(child, tree.bids[child], depth + 1, reach * share)
                for child, share in zip(children, shares, strict=True)
            )
        options = [-(reach @ calls[bid])] if depth else []
        for raised in range(bid + 1, war.bids if depth < war.max_bids else 0):
            run = max(child for child in children if tree.bids[child] <= raised)
            options.append(best(run, raised, depth + 1, reach))
        return np.max(options, axis=0)

    return -best(0, -1, 0, np.ones(len(war.sums))).sum()


@given(
    st.sets(st.integers(0, 8), min_size=1, max_size=5),
    st.integers(0, 1),
    st.sampled_from([None, 2, 3, 4]),
    st.integers(0, 99),
)
def test_a_guarantee_holds_against_every_legal_bid(allowed, owner, max_bids, seed):
    war = make_war(bidding_war(deck=EIGHT, max_bids=max_bids).rules, (1, 2))
    tree = full_tree(war, owner, sorted(allowed), 10_000)
    weights = np.random.default_rng(seed).random((len(tree), len(war.sums)))
    expected = brute_guarantee(war, owner, tree, weights)
    assert security_level(war, owner, tree, weights) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("owner", [0, 1])
def test_a_grown_plan_of_the_real_war_holds_against_every_legal_bid(owner):
    war = make_war(bidding_war().rules, (5, 7))
    plan = first = growth.first_plan(war, owner, lambda: False)
    rng = np.random.default_rng(0)
    plan = growth.improve(
        plan, war, owner, max_nodes=3000, gap=0.1, opener=plan, rng=rng, stopped=lambda: False
    )
    assert plan.security_level > first.security_level
    assert plan.security_level == pytest.approx(
        brute_guarantee(war, owner, plan.tree, plan.weights)
    )


def test_a_tree_that_binds_the_rival_certifies_nothing():
    war = make_war(bidding_war(deck=EIGHT).rules, (1, 2))
    free = BidTree(np.array([0, 0, 1, 1]), np.array([-1, 4, 4, 5]))
    skips_a_bid = BidTree(np.array([0, 0, 1, 1]), np.array([-1, 4, 4, 6]))
    bars_the_call = BidTree(np.array([0, 0, 1]), np.array([-1, 4, 5]))
    raises_too_low = BidTree(np.array([0, 0, 1, 1, 3, 3]), np.array([-1, 4, 4, 5, 5, 8]))
    assert free.covers(war, 0)
    assert not any(tree.covers(war, 0) for tree in (skips_a_bid, bars_the_call, raises_too_low))


@cache
def generic_value(**params):
    return bs.solve(bidding_war(deck=EIGHT, battles=1, **params), "lp").value[0]


@pytest.mark.parametrize(
    "params",
    [{"max_bids": 1}, {"max_bids": 2, "payoff": "win"}, {"max_bids": 3, "draws": "independent"}],
)
@pytest.mark.parametrize("stake", [1e-10, 1, 1e16])
def test_subgames_give_the_generic_value(params, stake):
    solution = bs.solve(bidding_war(deck=EIGHT, battles=1, stake=stake, **params))
    assert solution.quality == "exact"
    assert solution.value[0] / stake == pytest.approx(generic_value(**params), abs=1e-9)


@pytest.mark.parametrize("method", ["cfr+", "dcfr", "lp"])
@pytest.mark.parametrize("max_bids", [3, None])
def test_the_generic_best_response_confirms_what_is_advised(method, max_bids, monkeypatch):
    monkeypatch.setattr(methods, "MAX_TREE", 0)
    game = bidding_war(deck=[1, 1, 1, 3, 3, 3, 3], battles=1, max_bids=max_bids)
    solution = bs.solve(game, method, tol=0.01)
    assert solution.converged
    assert bs.nash_conv(game, solution.profile()) <= solution.nash_conv + 1e-12


def test_the_real_deck_with_one_bid():
    # The only bid is called, so the opener bids 4 and wins: the battle is a game of guesses alone.
    game = bidding_war(battles=1, max_bids=1)

    class WarsToTheOpener:
        def __init__(self, state):
            self.state = state

        def __getattr__(self, name):
            return getattr(self.state, name)

        def child(self, action):
            after = self.state.child(action)
            return self.opener_wins if isinstance(after, Arming) else WarsToTheOpener(after)

    end = next(s for s, _ in histories(tied(game, 7, 5)) if s.current_player() == bs.TERMINAL)
    assert end.returns() == (6, -6)
    WarsToTheOpener.opener_wins = end

    class Cut(bs.Game):
        name, players, payoff_range = "cut", 2, (-6, 6)

        def new_initial_state(self):
            return WarsToTheOpener(game.new_initial_state())

    solution = bs.solve(game)
    assert solution.quality == "exact"
    assert solution.value[0] == pytest.approx(bs.solve(Cut(), "lp").value[0], abs=1e-9)


def test_the_real_deck_with_few_bids_by_two_methods():
    game = bidding_war(battles=1, max_bids=2, draws="independent")
    exact, grown = bs.solve(game, "lp"), bs.solve(game, "cfr+", tol=1e-4)
    assert (exact.quality, grown.converged) == ("exact", True)
    assert grown.bounds[0] - 1e-12 <= exact.value[0] <= grown.bounds[1] + 1e-12


def test_the_real_battle(real_battle):
    low, high = real_battle.bounds
    assert 0 < high - low == real_battle.nash_conv <= 0.03
    assert (real_battle.quality, real_battle.converged) == ("bounded", True)
    # Bidding 4 hands the opening over, so no war is worth less than 0 to its opener.
    plans = real_battle.policy.answer.plans
    assert len(plans) == 2 * 53
    assert all(plan.security_level <= 0 for (_, owner), plan in plans.items() if owner == 1)
    # A short run's interval and a long one's hold the same value.
    quick = bs.solve(real_battle.game, max_seconds=1e-9)
    assert quick.bounds[0] < high
    assert quick.bounds[1] > low


def test_a_battle_follows_its_seed():
    game = bidding_war(battles=1, draws="independent")
    first, again, other = (bs.solve(game, tol=0.007, seed=seed).bounds for seed in (1, 1, 2))
    assert first == again != other
