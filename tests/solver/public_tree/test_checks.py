"""Keys that do not fit the game are refused, with the history at fault."""

import numpy as np
import pytest
from first_price import FirstPrice
from liars_dice import LiarsDice
from support.public_games import SuitedPoker
from support.toys import Toy, chance, move, pay

import bluffsolve as bs
from bluffsolve.games.errors import TooLargeError

DICE = LiarsDice, ((1, 1), 3)


def changed(kind, arguments=(), **members):
    return type("Changed", (kind,), members)(*arguments)


FAULTS = {
    "a die made public": (
        changed(*DICE, public_key=lambda self, s: (s.moves, s.rolls[0])),
        "seat 1 cannot tell this from",
    ),
    "the rival's die in a holding": (
        changed(*DICE, private_key=lambda self, s, seat: s.rolls, payoff_array=lambda *_: None),
        "cannot tell this from",
    ),
    "a claim that the keys hide": (
        changed(*DICE, public_key=lambda self, s: len(s.moves)),
        "seat 1 can tell this from|the actions are",
    ),
    "a key that forgets the pot": (
        changed(SuitedPoker, public_key=lambda self, s: (s.moves[-1:], len(s.cards))),
        "the payoffs are|no move leads",
    ),
    "a holding that forgets its card": (
        changed(*DICE, private_key=lambda self, s, seat: 0, payoff_array=lambda *_: None),
        "the payoffs are",
    ),
    "a sealed bid made public": (
        changed(FirstPrice, (3,), public_key=lambda self, s: s.moves[2:]),
        "seat 1 cannot tell this from",
    ),
    "payoffs of the wrong seat": (
        changed(*DICE, payoff_array=lambda *args: LiarsDice.payoff_array(*args)[::-1]),
        "Check payoff_array",
    ),
    "one seat's payoffs": (
        changed(*DICE, payoff_array=lambda *args: LiarsDice.payoff_array(*args)[0]),
        r"shape \(3, 3\). It needs \(2, 3, 3\)",
    ),
    "payoffs that are no numbers": (
        changed(*DICE, payoff_array=lambda *_: np.full((2, 3, 3), np.nan)),
        "must be finite",
    ),
    "a key that is a list": (
        changed(*DICE, private_key=lambda self, s, seat: [*s.hand(seat)]),
        "hashable",
    ),
}


@pytest.mark.parametrize(("game", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_with_its_history(game, message):
    with pytest.raises(bs.BluffsolveError, match=rf"at the history \[.+\]: .*({message})"):
        bs.solve(game, "public", max_iterations=1)


def test_one_key_needs_the_other():
    with pytest.raises(bs.BluffsolveError, match="both public_key and private_key"):
        bs.solve(changed(*DICE, private_key=bs.Game.private_key), "public")


def test_a_game_with_hidden_turns_has_no_public_tree():
    def turn(seat):
        return move(seat, "", left=pay(1, -1), right=pay(0, 0))

    with pytest.raises(bs.BluffsolveError, match=r"whose turn it is.*'dcfr'"):
        bs.solve(Toy(chance((0.5, turn(0)), (0.5, turn(1)))), "public")


def test_a_forgetful_game_has_none():
    again = move(0, "again", left=pay(1, -1), right=pay(0, 0))
    with pytest.raises(bs.BluffsolveError, match="forgets"):
        bs.solve(Toy(move(0, "first", left=again, right=again)), "public")


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (LiarsDice((1, 0), 40), "sequences"),
        (bs.load_game("cabernet"), "histories"),
        (bs.load_game("openspiel:liars_dice(numdice=2)"), "public_key"),
    ],
    ids=["declared", "auction", "undeclared"],
)
def test_a_game_past_the_limits_is_refused(game, message):
    with pytest.raises(TooLargeError, match=message):
        bs.solve(game, "public")
