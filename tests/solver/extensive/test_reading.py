"""A built-in game's graph gives the very tree that a walk of its states gives."""

import dataclasses
import random
from contextlib import suppress

import numpy as np
import pytest

import bluffsolve as bs
from bluffsolve.games.errors import ParameterError, TooLargeError
from bluffsolve.games.felix import Felix
from bluffsolve.solver.extensive import reading, size
from bluffsolve.solver.extensive.graph import Graph
from bluffsolve.solver.extensive.reading import graph_type
from bluffsolve.solver.extensive.size import Size, measure
from bluffsolve.solver.extensive.tree import _compile, compile_game
from bluffsolve.solver.extensive.walk import walk_game

TWO_BOTTLES, ONE_BOTTLE = (
    {"bottles": [[0, 0, 3], [3, 0, 3]]},
    {"bottles": [[1, 0, 2]], "removed": 0},
)
ONE_CARD = {"cards": [3], "removed": 0}
POKER = {"ranks": "23", "hand_size": 2, "rounds": 1, "vetoes": 0}
SMALL = [
    ("cabernet", {"preset": "tiny"}),
    ("cabernet", {"players": 3, "chips": 3, "claim": "literal", "payoff": "points", **TWO_BOTTLES}),
    ("cabernet", {"players": 5, "chips": 2, "unclaimed": "bank", **ONE_BOTTLE}),
    ("felix", {"preset": "tiny"}),
    ("felix", {"preset": "tiny", "cards": [2, 2, -1], "refill": "always", "payoff": "points"}),
    ("felix", {"preset": "trio", "rounds": 1, "removed": 2}),
    ("felix", {"players": 5, "mice": 1, "rewards": [0, 1, 1, 1], **ONE_CARD}),
    ("bidding_war", {"deck": [1, 1, 2, 2, 3, 3], "battles": 1, "max_bids": 2}),
    ("bidding_war", {"deck": [1, 1, 1, 1, 1, 3], "battles": 1, "payoff": "win"}),
    ("bidding_war", {"deck": [1, 1, 1, 1, 3, 3], "max_bids": 1}),
    ("bidding_war", {"deck": [1, 1, 1, 1, 3, 3], "max_bids": 1, "continuous": True, "battles": 2}),
    ("dream_poker", POKER | {"hand_size": 1, "vetoes": [1, 0], "dead": "3s"}),
    ("dream_poker", POKER | {"hands": "2c 3d/2h 3s", "rounds": 2, "vetoes": 1}),
    (
        "dream_poker",
        POKER
        | {"ranks": "234", "players": 3, "hands": "2c 3d/2h 3s/4c 4s"}
        | {"coalition": [0, 2], "vetoes": [1, 0, 1]},
    ),
]
PRESETS = [("cabernet", {"preset": "duel"}), ("felix", {"preset": "quartet"})]


def assert_equal(found, expected):
    for field in dataclasses.fields(expected):
        ours, theirs = getattr(found, field.name), getattr(expected, field.name)
        if isinstance(theirs, np.ndarray):
            np.testing.assert_array_equal(ours, theirs, err_msg=field.name, strict=True)
        elif dataclasses.is_dataclass(theirs):
            assert_equal(ours, theirs)
        else:
            same = repr(ours) == repr(theirs)  # also tells a tuple from a list, and 1 from np.int64
            assert same, field.name


def walked(game):
    return _compile(walk_game(game, lambda histories: None))


def unfolded(game):
    """Expecting one history, so that the table has to grow."""
    return _compile(graph_type(game)(game, lambda histories: None).walk(1))


@pytest.mark.parametrize(
    ("name", "params"), [*SMALL, *(pytest.param(*p, marks=pytest.mark.slow) for p in PRESETS)]
)
def test_a_graph_gives_the_walks_tree(name, params):
    game = bs.load_game(name, **params)
    assert_equal(unfolded(game), walked(game))


def random_params(name, rng):
    pick, between, players = rng.choice, rng.randint, rng.choice([2, 2, 3, 3, 4, 5])
    if name == "bidding_war":
        players = min(players, 3)
        return {
            "players": players,
            "deck": [1, 3, *rng.choices([1, 1, 2, 3], k=3 * players - 2 + between(0, 3))],
            "battles": pick([1, 2, 2, 3, None]),
            "max_bids": pick([1, 1, 2, 3, None]),
            "draws": pick(["deck", "deck", "independent"]),
            "continuous": pick([False, True]),
            "payoff": pick(["cards", "win"]),
        }
    if name == "dream_poker":
        ranks, held = "2345"[: between(2, 4)], between(1, 5)
        deck = [rank + suit for rank in ranks for suit in "cdhs"]
        rng.shuffle(deck)
        hands = "/".join(" ".join(deck[seat::players][:held]) for seat in range(players))
        return {
            "players": players,
            "ranks": ranks,
            "hand_size": held,
            "hands": pick([None, hands, hands]),
            "rounds": between(1, 3),
            "vetoes": rng.choices([0, 0, 1, 2], k=players),
            "chart": pick(["dream", "balanced"]),
            "coalition": pick([None, rng.sample(range(players), 2)]),
        }
    shared = {"players": players, "removed": between(0, 2), "rounds": pick([None, 1, 2])}
    shared["payoff"], held = pick(["win", "points"]), between(1, 4)
    if name == "cabernet":
        return shared | {
            "bottles": [[between(0, 2), 0, between(2, 3)] for _ in range(held)],
            "chips": between(0, 4),
            "opening": pick([False, True]),
            "claim": pick(["highest", "literal"]),
            "unclaimed": pick(["return", "bank"]),
        }
    return shared | {
        "cards": rng.choices([-3, 0, 2, 4, "big_dog", "little_dog"], k=held),
        "mice": between(0, 4),
        "bank": between(0, 6),
        "rewards": rng.choices([0, 1, 2], k=players - 1),
        "refill": pick(["after_sale", "always"]),
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cabernet", "felix", "bidding_war", "dream_poker"])
def test_a_graph_gives_the_walks_tree_under_random_rules(name):
    rng, games = random.Random(0), []
    while len(games) < 30:
        with suppress(ParameterError):
            game = bs.load_game(name, **random_params(name, rng))
            if measure(game).histories < 20_000:
                games.append(game)
    for game in games:
        assert_equal(unfolded(game), walked(game))


@pytest.fixture
def walks(monkeypatch):
    """The games that `compile_game` walks."""
    games = []
    monkeypatch.setattr(
        reading, "walk_game", lambda game, tell: games.append(game) or walk_game(game, tell)
    )
    return games


@pytest.mark.parametrize("name", ["felix", "dream_poker"])
def test_only_a_large_game_waits_for_the_kernels_to_compile(name, walks, monkeypatch):
    game = bs.load_game(name, **[params for other, params in SMALL if other == name][-1])
    with monkeypatch.context() as patch:
        patch.setattr(Graph, "is_compiled", classmethod(lambda cls: False))
        tree = compile_game(game)
        assert walks == [game]
        assert_equal(compile_game(game, size=Size(2e5, exact=False)), tree)
    assert_equal(compile_game(game), tree)
    assert walks == [game]


def test_changed_rules_are_walked(walks):
    params = {"preset": "tiny", "rounds": 1}

    class ReversedFelix(Felix):
        def make_rules(self, values):
            return ReversedRules(**dataclasses.asdict(super().make_rules(values)))

    class ReversedRules(Felix.rules_type):
        def lot_worth(self, kinds):
            return -super().lot_worth(kinds)

    class LateFelix(Felix):
        def new_initial_state(self):
            return super().new_initial_state().child(4)

    plain, swapped, patched = (Felix(**params) for _ in range(3))
    games = [ReversedFelix(**params), LateFelix(**params), swapped, patched]
    swapped.rules, swapped.notation = games[0].rules, games[0].notation
    patched.new_initial_state = games[1].new_initial_state
    usual = unfolded(plain).payoffs
    for game in games:
        assert not np.array_equal(compile_game(game).payoffs, usual)
    assert walks == games


@pytest.mark.parametrize(("name", "params"), [SMALL[0], SMALL[8], SMALL[12]])
def test_a_graph_that_outgrows_its_estimate_is_refused(name, params, monkeypatch):
    game = bs.load_game(name, **params)
    monkeypatch.setattr(size, "MAX_HISTORIES", len(unfolded(game).codes) - 1)
    with pytest.raises(TooLargeError, match="the limit is"):
        compile_game(game, size=Size(10, exact=False))


@pytest.mark.parametrize("params", [{}, {"players": 5}, {"rounds": 2, "chips": 200}])
def test_a_large_auction_is_measured_and_refused(params):
    unfolded(bs.load_game(SMALL[2][0], **SMALL[2][1]))  # with its kernels at hand, a graph is tried
    with pytest.raises(TooLargeError, match="is too large: it has"):
        compile_game(bs.load_game("cabernet", **params))
