"""A game in which some decisions are made by a fixed strategy, and the rest are to be solved."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from bluffsolve.analysis.opponents.field import field_of
from bluffsolve.analysis.opponents.strategies import Choices, Strategy
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import CHANCE, Action, Game, State

Outcomes = Sequence[tuple[Action, float]]
Locks = Mapping[tuple[int, str], Outcomes]


def lock(solution: Solution, strategy: Strategy, seat: int | None = None) -> Game:
    """Return the solution's game with a strategy's decisions fixed. Solve it for the rest.

    Args:
        seat: the only seat to lock. By default, any seat for which the strategy names a move.
    """
    field, choices, locks = field_of(solution), Choices(strategy), {}
    tree = field.tree
    for owner in range(tree.form.players) if seat is None else [field.seat(seat)]:
        for infoset in field.infosets(owner):
            key, actions = tree.keys[infoset], tree.actions[infoset]
            if (row := choices.at(owner, key, actions)) is not None:
                locks[owner, key] = [
                    pair for pair in zip(actions, row.tolist(), strict=True) if pair[1]
                ]
    field.check_histories(choices)
    if not locks:
        raise ParameterError(
            f"The strategy names no move in {tree.game!r}. "
            f"Its histories read like {tree.keys[-1]!r}."
        )
    return _LockedGame(tree.game, locks)


@dataclass(frozen=True, slots=True)
class _LockedState:
    """A locked decision is a chance move."""

    inner: State
    locks: Locks

    def _lock(self) -> Outcomes | None:
        seat = self.inner.current_player()
        return self.locks.get((seat, self.information_state_string(seat))) if seat >= 0 else None

    def current_player(self) -> int:
        return CHANCE if self._lock() else self.inner.current_player()

    def legal_actions(self) -> Sequence[Action]:
        return self.inner.legal_actions()

    def chance_outcomes(self) -> Outcomes:
        return self._lock() or self.inner.chance_outcomes()

    def child(self, action: Action) -> "_LockedState":
        return _LockedState(self.inner.child(action), self.locks)

    def returns(self) -> Sequence[float]:
        return self.inner.returns()

    def information_state_string(self, player: int) -> str:
        return self.inner.information_state_string(player)


class _LockedGame(Game):
    def __init__(self, free: Game, locks: Locks) -> None:
        self.name, self.players = f"locked {free.name}", free.players
        self._free, self._locks = free, locks

    def __repr__(self) -> str:
        return f"{self._free!r}, with {len(self._locks):,} locked"

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self._free.payoff_range

    def new_initial_state(self) -> State:
        return _LockedState(self._free.new_initial_state(), self._locks)

    def locate(self, situation: Mapping[str, object]) -> tuple[int | None, str]:
        return self._free.locate(situation)

    def label(self, state: _LockedState, action: Action) -> str:
        return self._free.label(state.inner, action)

    def hidden(self, state: _LockedState, seat: int) -> Hashable:
        return self._free.hidden(state.inner, seat)

    def describe_hidden(self, history: str) -> str:
        return self._free.describe_hidden(history)
