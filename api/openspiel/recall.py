"""Gives a player back what OpenSpiel's information-state strings forget."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from bluffsolve.games.protocol import TERMINAL, Action, State
from bluffsolve.games.tuples import put
from bluffsolve.solver.extensive.walk import branches

_MAX_STATES, _MAX_ACTIONS = 80, 4  # that a search looks at, for one seat


def forgets(root: State, seat: int) -> bool:
    """Look for proof of imperfect recall: two lines of a seat's own play that end in one string.

    Chance and the other seats always make their first move. The search is short, so it can miss.
    """
    queue: deque[tuple[State, object]] = deque([(root, None)])
    last_moves: dict[str, object] = {}
    for _ in range(_MAX_STATES):
        if not queue:
            break
        state, last = queue.popleft()
        if (mover := state.current_player()) == seat:
            key = state.information_state_string(seat)
            if last_moves.setdefault(key, last) != last:
                return True
            queue += [(state.child(a), (key, a)) for a in state.legal_actions()[:_MAX_ACTIONS]]
        elif mover != TERMINAL:
            queue.append((state.child(branches(state)[0]), last))
    return False


@dataclass(slots=True)
class Recalling:
    """A state whose string for a seat ends with that seat's earlier decisions, the latest first."""

    inner: Any
    memories: tuple[str, ...]  # by seat

    def current_player(self) -> int:
        return self.inner.current_player()  # type: ignore[no-any-return]

    def legal_actions(self) -> Sequence[Action]:
        return self.inner.legal_actions()  # type: ignore[no-any-return]

    def chance_outcomes(self) -> Sequence[tuple[Action, float]]:
        return self.inner.chance_outcomes()  # type: ignore[no-any-return]

    def child(self, action: Action, /) -> Self:
        memories = self.memories
        if (seat := self.current_player()) >= 0:
            memory = f" | after {action} at {self.information_state_string(seat)}"
            memories = put(memories, seat, memory)
        return type(self)(self.inner.child(action), memories)

    def returns(self) -> Sequence[float]:
        return self.inner.returns()  # type: ignore[no-any-return]

    def information_state_string(self, player: int, /) -> str:
        return f"{self.inner.information_state_string(player)}{self.memories[player]}"
