"""The vetoes and bids on one turned card as a game of their own. What follows has its value."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bluffsolve.analysis.families.dream_poker.stage import Stage, accuracy_of
from bluffsolve.analysis.policy import TreeProfile
from bluffsolve.games.base_state import BaseState
from bluffsolve.games.dream_poker.state import Asking, Deciding, Turning
from bluffsolve.games.protocol import TERMINAL, Action, Game
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.tree import compile_game

_LATER = "After this card, all seats are taken to play as the solution does."


@dataclass(frozen=True, slots=True)
class _RoundState(BaseState):
    """A state of the whole game, which ends when the next card is to be turned."""

    inner: Deciding | Turning
    stage: Stage

    def current_player(self) -> int:
        return TERMINAL if isinstance(self.inner, Turning) else self.inner.current_player()

    def legal_actions(self) -> Sequence[Action]:
        return self.inner.legal_actions()

    def child(self, action: Action) -> "_RoundState":
        return _RoundState(self.inner.child(action), self.stage)

    def returns(self) -> Sequence[float]:
        return self.stage.worth(self.inner.position)[: self.inner.rules.players]

    def information_state_string(self, player: int) -> str:
        return self.inner.information_state_string(player)


class RoundGame(Game):
    """The play on one turned card."""

    def __init__(self, root: Deciding, stage: Stage) -> None:
        self.name, self.players = "dream_poker round", root.rules.players
        self._root, self._stage = root, stage

    def __repr__(self) -> str:
        return f"the play on the last card of {self._root.history!r}"

    @property
    def payoff_range(self) -> tuple[float, float]:
        return -1 / (self.players - 1), 1.0

    def new_initial_state(self) -> _RoundState:
        return _RoundState(self._root, self._stage)

    def hidden(self, state: _RoundState, seat: int) -> Hashable:
        return None


def acting_seat(state: Deciding) -> int:
    """Return whose veto or bid this is. In a team, another seat may act for it."""
    return state.askers[0] if isinstance(state, Asking) else state.current_player()


def round_profile(root: Deciding, stage: Stage) -> TreeProfile:
    tree = compile_game(RoundGame(root, stage))
    firsts = np.unique(tree.codes, return_index=True)[1][-len(tree.keys) :].tolist()
    states: dict[int, Any] = dict(zip(sorted(firsts), tree.states(sorted(firsts)), strict=True))
    inner = (states[history].inner for history in firsts)
    rows = (stage.decide(state, acting_seat(state)).probabilities for state in inner)
    profile = np.concatenate([np.ones(root.rules.players), *rows])
    accuracy = accuracy_of(root.rules, stage.evaluation, stage.evaluation.worths[0].tolist())
    if not accuracy.basis:
        accuracy = replace(accuracy, nash_conv=certify(tree.form, profile).nash_conv)
    return TreeProfile(tree, profile, accuracy, _LATER if root.position.rounds_left > 1 else None)
