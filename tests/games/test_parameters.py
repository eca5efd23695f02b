"""Declared parameters, and their limits."""

from itertools import repeat

import pytest

import bluffsolve as bs
from bluffsolve.analysis.families.registry import GAMES

DECLARED = [(game, name) for game, kind in GAMES.items() for name in kind.parameters]


@pytest.mark.parametrize(("game", "name"), DECLARED)
def test_a_huge_value_is_refused(game, name):
    huge = [10**5000, range(10**9), range(10**30), repeat(1), repeat("As"), [repeat("As")]]
    if name != "stake":
        huge += [10**9, "1000000000", 1e18, [10**9]]
    for value in huge:
        with pytest.raises(bs.BluffsolveError, match=f"^{name} must be"):
            bs.load_game(game, **{name: value})


def test_independent_draws_do_not_lift_the_limit_on_players():
    with pytest.raises(bs.BluffsolveError, match="players must be"):
        bs.load_game("bidding_war", players=10**9, stack=3, draws="independent")


@pytest.mark.parametrize(
    ("game", "params", "written"),
    [
        ("bidding_war", {"players": 4, "stack": 13, "stake": 1}, "players=4"),
        ("bidding_war", {"continuous": "yes", "battles": "3"}, "battles=3, continuous=True"),
        (
            "dream_poker",
            {"players": 3, "vetoes": "1 1 1", "dead": "Kd 2c"},
            "players=3, dead=['2c', 'Kd']",
        ),
        ("felix", {"players": 3, "bank": 21, "removed": 2, "rounds": 8}, "players=3, removed=2"),
        ("cabernet", {"preset": "tiny", "chips": 2}, "preset='tiny'"),
    ],
)
def test_a_game_is_written_without_its_defaults(game, params, written):
    made = bs.load_game(game, **params)
    assert repr(made) == f"{game}({written})"
    assert bs.load_game(game, **made.params).params == made.params
