"""The vetoes and bids on one turned card as a game of their own. What follows has its value."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.dream_poker.policy import decide, solve_bids, successors
from bluffsolve.games.base_state import BaseState
from bluffsolve.games.dream_poker.history import replay
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.situation import PokerSituation
from bluffsolve.games.dream_poker.state import Asking, Deciding, Turning
from bluffsolve.games.protocol import TERMINAL, Action, Game
from bluffsolve.solver.dream_poker.evaluation import Evaluation
from bluffsolve.solver.runtime.arrays import Floats


def just_turned(state: Deciding) -> Deciding:
    """Go back to where the present card was turned, before anyone passed."""
    return replay(state.rules, re.sub("( veto:pass)+$", "", state.history))


@dataclass(frozen=True, slots=True)
class _OnOneCard(BaseState):
    inner: Deciding | Turning
    worths: dict[Position, list[float]]

    def current_player(self) -> int:
        return TERMINAL if isinstance(self.inner, Turning) else self.inner.current_player()

    def legal_actions(self) -> Sequence[Action]:
        return self.inner.legal_actions()

    def child(self, action: Action) -> "_OnOneCard":
        return _OnOneCard(self.inner.child(action), self.worths)

    def returns(self) -> Sequence[float]:
        return self.worths[self.inner.position][: self.inner.rules.players]

    def information_state_string(self, player: int) -> str:
        return self.inner.information_state_string(player)


class RoundGame(Game):
    def __init__(self, root: Deciding, evaluation: Evaluation) -> None:
        """`evaluation` is of the root's `successors`."""
        self.name, self.players = "dream_poker round", root.rules.players
        self._root, self.evaluation, self._bids = root, evaluation, solve_bids(root, evaluation)
        self._worths = dict(zip(successors(root), evaluation.worths.tolist(), strict=True))

    def __repr__(self) -> str:
        return f"the play on the last card of {self._root.history!r}"

    @property
    def payoff_range(self) -> tuple[float, float]:
        return -1 / (self.players - 1), 1.0

    def new_initial_state(self) -> _OnOneCard:
        return _OnOneCard(self._root, self._worths)

    def hidden(self, state: _OnOneCard, seat: int) -> Hashable:
        return None

    def advised(self, at: _OnOneCard) -> Floats:
        assert not isinstance(at.inner, Turning)
        return self.decide(at.inner).probabilities

    def decide(self, state: Deciding) -> Decision:
        seat = state.askers[0] if isinstance(state, Asking) else state.current_player()
        worths = np.array([self._worths[position] for position in successors(state)])
        return decide(
            PokerSituation(seat=seat, history=state.history, state=state),
            Evaluation(worths),
            self._bids,
        )
