"""The simulator for any game, against the game's own states."""

import numpy as np
import pytest
from support.toys import Toy, move, pay

import bluffsolve as bs
from bluffsolve.games.errors import RulesError
from bluffsolve.solver.learning import python_states
from bluffsolve.solver.learning.matches import by_prior, play_alike
from bluffsolve.solver.learning.python_states import StateSimulator


def test_the_critic_sees_each_seat_and_its_last_move_from_the_mover_on():
    simulator = StateSimulator(game := bs.load_game("openspiel:kuhn_poker(players=3)"))
    states, each = simulator.deal(4, np.random.default_rng(0)), np.arange(4)
    for option in (0, 1):
        states = simulator.step(states, each, np.full(4, option))
    seen = simulator.reveal(states, np.ones(4, int)).reshape(4, 3, -1)
    for rows, state in zip(seen, simulator.own_states(states), strict=True):
        for row, seat, last in zip(rows, (1, 2, 0), (1, None, 0), strict=True):
            lasts = np.arange(simulator.options) == last
            own = [*(np.arange(3) == seat), *game.infoset_features(state, seat), *lasts, seat == 2]
            assert row.tolist() == own


def test_the_nodes_that_are_kept_change_no_game(monkeypatch):
    def payoffs(kept):
        monkeypatch.setattr(python_states, "_KEPT_NODES", kept)
        simulator = StateSimulator(bs.load_game("openspiel:leduc_poker"))
        return play_alike(simulator, by_prior, 1500, np.random.default_rng(0)).payoffs.tolist()

    assert payoffs(0) == payoffs(100) == payoffs(100_000)


@pytest.mark.parametrize(("name", "is_kept"), [("kuhn_poker", True), ("connect_four", False)])
def test_only_a_small_game_keeps_its_nodes(name, is_kept):
    simulator = StateSimulator(bs.load_game(f"openspiel:{name}"))

    def after_a_move():
        states = simulator.deal(1, np.random.default_rng(0))
        return simulator.own_states(simulator.step(states, np.array([0]), np.array([0])))[0]

    assert (after_a_move() is after_a_move()) == is_kept


def test_features_of_changing_length_are_refused():
    class Ragged(Toy):
        def infoset_features(self, state, seat):
            return [1.0] * len(state.information_state_string(seat))

    second = move(0, "second", left=pay(0, 0), right=pay(1, -1))
    simulator = StateSimulator(Ragged(move(0, "one", left=second, right=second)))
    with pytest.raises(RulesError, match="same length in every state"):
        play_alike(simulator, by_prior, 7, np.random.default_rng(0))
