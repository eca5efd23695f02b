"""Moves as people type them."""

import pytest

import bluffsolve as bs
from bluffsolve.analysis.arena.typed_actions import listed, typed_action


@pytest.mark.parametrize(
    ("game", "typed", "meant"),
    [
        ("bidding_war", " Guess: 7", 7),
        ("bidding_war", "7.0", 7),
        ("dream_poker", "10♥", "Th"),
        ("dream_poker", "veto BURY", "bury"),
        ("felix", "Big Dog", "big_dog"),
        ("cabernet", "4", "4(0-6)"),
        ("cabernet", "open 1.0", "open:1.0"),
    ],
)
def test_a_game_reads_its_own_words(game, typed, meant):
    actions = ["pass", 1, meant]
    assert typed_action(bs.load_game(game), actions, [*map(str, actions)], typed) == 2


def test_an_illegal_move_lists_the_legal_ones():
    labels = ["call", *map(str, range(5, 41))]
    assert listed(labels[:3]) == "call, 5, 6"
    with pytest.raises(bs.BluffsolveError, match="Choose from: call, 5 to 40"):
        typed_action(bs.load_game("bidding_war"), labels, labels, "open 7")
