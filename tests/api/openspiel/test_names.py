"""Games that share a name stay apart inside OpenSpiel."""

import subprocess
import sys

import pyspiel
import pytest
from support.toys import evenly, histories, matrix

import bluffsolve as bs


def leaves(game):
    ends = histories(game.new_initial_state())
    return [(list(s.returns()), reach) for s, reach in ends if s.current_player() == bs.TERMINAL]


def locks():
    solution = bs.solve(matrix([[3, -1], [-2, 1]]))
    leaning = {"": {"r0": 0.9, "r1": 0.1}}
    return [bs.lock(solution, strategy, 0) for strategy in (evenly, leaning)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: [bs.load_game([[3, 0], [0, 1]]), bs.load_game([[1, 2, 3], [6, 5, 4]])],
        lambda: [matrix([[3, 0], [0, 1]]), matrix([[3, 0], [0, 2]])],
        locks,
    ],
    ids=["matrices", "own games", "locked games"],
)
def test_a_serialised_game_comes_back_as_itself(make):
    games, texts = make(), []
    for theirs in map(bs.openspiel_game, games):
        texts.append(pyspiel.serialize_game_and_state(theirs, theirs.new_initial_state().child(1)))
    assert leaves(games[0]) != leaves(games[1])
    for game, text in zip(games, texts, strict=True):
        theirs, state = pyspiel.deserialize_game_and_state(text)
        assert leaves(theirs) == leaves(game)
        assert state.child(state.legal_actions()[-1]).returns() == leaves(game)[-1][0]
    with pytest.raises(bs.BluffsolveError, match="games are named"):
        pyspiel.load_game(theirs.get_type().short_name)


def test_another_process_finds_the_same_game_or_says_that_it_has_none():
    code = (
        "import sys, pyspiel, bluffsolve as bs\n"
        "bs.openspiel_game(bs.load_game([[7, 0], [0, 1]]))\n"
        "print(pyspiel.load_game('bluffsolve_efg').max_utility())\n"
        "try: pyspiel.load_game(sys.argv[1])\n"
        "except bs.BluffsolveError as error: print(error)\n"
        "bs.openspiel_game(bs.load_game([[5, 0], [0, 1]]))\n"
        "print(pyspiel.load_game(sys.argv[1]).max_utility())"
    )
    name = str(bs.openspiel_game(bs.load_game([[5, 0], [0, 1]])))
    plain, refusal, found = subprocess.check_output([sys.executable, "-c", code, name]).splitlines()
    assert (plain, found) == (b"7.0", b"5.0")
    assert b"Call openspiel_game on that game first" in refusal
