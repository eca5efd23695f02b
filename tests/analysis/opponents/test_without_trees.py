"""The same questions in games too large for a tree, checked on small ones against the tree."""

import json
import random
from pathlib import Path

import pytest
from support.toys import HANDS, bidding_war, evenly, poker

import bluffsolve as bs
from bluffsolve.analysis.families.auction.reply import _way_to
from bluffsolve.analysis.playouts import play_game
from bluffsolve.games.auction.situation import read_situation
from bluffsolve.solver.auction.deals import possible_deals

SMALL = {"ranks": "23", "hand_size": 2, "hands": "2s3h/2c3d", "rounds": 2, "vetoes": [1, 0]}
LAST = {"hands": HANDS, "turned": "Kh", "rounds_left": 1}


def first_action(seat, history, actions):
    return actions[0]


@pytest.fixture(scope="module")
def real_poker():
    return bs.solve(poker(rounds=2), max_iterations=200)


@pytest.fixture(scope="module")
def felix():
    return bs.solve(bs.load_game("felix", players=3, rounds=3), max_iterations=15)


def test_sampled_poker_scores_agree_with_the_tree():
    solution = bs.solve(poker(**SMALL))
    exact, found = (bs.score(solution, evenly, 0, max_iterations=n) for n in (None, 100))
    assert (exact.quality, found.quality) == ("exact", "estimated")
    assert found.error < exact.loss / 2
    assert found.loss == pytest.approx(exact.loss, abs=2 * found.error)
    assert found.exploitability == pytest.approx(exact.exploitability, abs=2 * found.error)
    both = bs.payoffs(solution, evenly, first_action, max_iterations=100)
    assert both == pytest.approx(bs.payoffs(solution, evenly, first_action), abs=2 * both.error)


def test_one_turned_card_of_the_real_game():
    solution = bs.solve(poker(hands=HANDS), "estimate", max_iterations=2)
    at = LAST | {"rounds_left": 2, "vetoes": 0}
    advice, found = solution.recommend(**at), bs.score(solution, evenly, 0, at=at)
    assert found.quality == "exact"
    assert found.loss == pytest.approx(sum(entry.ev_loss for entry in advice.actions) / 5)
    safe, free = bs.exploit(solution, evenly, 1, [0, 2], at=at)
    assert safe.exploitability == pytest.approx(0, abs=1e-8)
    against = bs.solve(bs.lock(solution, evenly, 0, at=at)).value[1]
    assert bs.payoffs(solution, evenly, free.strategy, at=at)[1] == pytest.approx(against)
    asked = bs.recommend(bs.lock(solution, evenly, 0), **at, seat=1)
    assert max(entry.ev for entry in asked.actions) == pytest.approx(against)


def test_a_lock_on_poker_without_a_tree(real_poker):
    locked = bs.solve(bs.lock(real_poker, evenly, 1), max_iterations=30)
    assert locked.value[0] > real_poker.value[0] + 0.05
    assert locked.quality == "estimated"
    with pytest.raises(bs.BluffsolveError, match="is locked"):
        locked.recommend(**LAST, seat=1)
    with pytest.raises(bs.BluffsolveError, match="locked already"):
        bs.lock(locked, evenly, 0)
    with pytest.raises(bs.BluffsolveError, match="at="):
        bs.exploit(real_poker, evenly, 0, [0])


def test_a_later_battle_of_a_match():
    solution = bs.solve(bidding_war(draws="independent", stack=5, max_bids=1, payoff="win"))
    at = {"score": [0, 4], "seat": 0}
    value = sum(
        (4 if card == 10 else 1)
        / 13
        * max(e.ev for e in solution.recommend(**at, card=card).actions)
        for card in range(1, 11)
    )
    assert bs.payoffs(solution, solution, solution, at=at)[0] == pytest.approx(value)
    assert bs.score(solution, {"card:*": 11}, 0, at=at).exploitability > 0.01


def test_whole_battles_ask_a_strategy_about_its_wars(real_battle):
    def reckless(seat, history, actions):
        return actions[-1] if "war:" in history else None

    assert bs.score(real_battle, reckless, 0).loss == pytest.approx(0)
    found = bs.score(real_battle, reckless, 0, max_iterations=1000)
    assert found.loss > found.error
    assert "war:" in found.leaks[0][0]


@pytest.mark.parametrize("name", ["cabernet", "felix"])
def test_a_deal_that_fits_a_view_gives_that_view(name):
    game, rng = bs.load_game(name, players=3, rounds=3), random.Random(1)
    players = [
        lambda state, rng: rng.choice(state.legal_actions()[:3] + state.legal_actions()[-1:])
    ] * 3
    for state, _, _ in play_game(game, players, rng, rng):
        if (seat := state.current_player()) >= 0:
            history = state.information_state_string(seat)
            view = read_situation(game.notation, {"history": history, "seat": seat}).view
            *_, (found, _) = _way_to(view, possible_deals(view, 1, 0)[0][0])
            assert found.information_state_string(seat) == history


def test_a_trained_auction_scores_and_answers_a_strategy(felix):
    found = bs.payoffs(felix, evenly, felix, felix, max_iterations=150)
    assert found[0] + found.error < felix.value[0] - felix.error
    assert bs.score(felix, evenly, 0, max_iterations=3).leaks

    def tells(seat, history, actions):
        """Seat 0 bids only behind the 15. Seat 2 offers its lowest cat: -8, or else -5."""
        if seat == 1:
            return None
        if "offer" not in history:
            return 15 if seat == 0 and {15, -8, 3} <= set(actions) else actions[0]
        return actions[1] if "offer:15" in history and len(actions) > 1 else "pass"

    seen = "hand:-8,-5,0,3,5,8,11,15,big_dog offer:0 show:3 bid:1"
    beliefs = bs.recommend(bs.lock(felix, tells), history=seen, seat=1, max_iterations=200).beliefs
    assert beliefs.get(3 + 15 - 8, 0) + beliefs.get(3 + 15 - 5, 0) > 0.9


LOWEST = (
    "class Bot:\n"
    "    def __init__(self, game): pass\n"
    "    def act(self, seat, history, actions, rng):\n"
    "        return actions[{place}] if len(actions) != 3 or 'pass' not in actions else 'pass'\n"
)


@pytest.mark.parametrize(
    ("game", "place", "deals"),
    [
        ("openspiel:kuhn_poker(players=3)", -1, 600),
        ("openspiel:leduc_poker", -1, 300),
    ],
)
def test_the_adaptive_bot_wins_more_than_the_advice_from_a_rival_with_a_habit(
    run, game, place, deals
):
    Path("bot.py").write_text(LOWEST.format(place=place))
    assert run(f"solve {game} --max-iterations 300 --out it.bluff")[0] == 0
    adaptive, advice = (
        json.loads(run(f"match it.bluff {bot} bot.py:Bot --deals {deals} --json")[1])["bots"][0]
        for bot in ("adaptive", "equilibrium")
    )
    assert adaptive["payoff"] > advice["payoff"] + advice["error"]
