"""A game in which some decisions are made by a fixed strategy, and the rest are to be solved."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from bluffsolve.analysis.opponents.strategies import GivenPolicy
from bluffsolve.analysis.opponents.subgames import Subgame
from bluffsolve.analysis.policy import Locked
from bluffsolve.games.protocol import CHANCE, Action, Game, ParsingGame, Situation, State
from bluffsolve.solver.runtime.arrays import Floats

Outcomes = Sequence[tuple[Action, float]]


def locked(on: Subgame, given: GivenPolicy, seats: Sequence[int]) -> "LockedGame":
    tree, rows = on.tree, {}
    for seat in seats:
        for infoset in on.infosets(seat):
            if (row := given.at(seat, tree.keys[infoset], tree.actions[infoset])) is not None:
                rows[seat, tree.keys[infoset]] = row

    def fixed(state: State) -> Floats | None:
        return rows.get((seat := state.current_player(), state.information_state_string(seat)))

    return LockedGame(tree.game, fixed, len(rows))


@dataclass(frozen=True, slots=True)
class _LockedState:
    """A locked decision is a chance move."""

    inner: State
    fixed: Locked

    def _lock(self) -> Outcomes | None:
        if self.inner.current_player() < 0 or (row := self.fixed(self.inner)) is None:
            return None
        return [pair for pair in zip(self.legal_actions(), row.tolist(), strict=True) if pair[1]]

    def current_player(self) -> int:
        return CHANCE if self._lock() else self.inner.current_player()

    def legal_actions(self) -> Sequence[Action]:
        return self.inner.legal_actions()

    def chance_outcomes(self) -> Outcomes:
        return self._lock() or self.inner.chance_outcomes()

    def child(self, action: Action) -> "_LockedState":
        return _LockedState(self.inner.child(action), self.fixed)

    def returns(self) -> Sequence[float]:
        return self.inner.returns()

    def information_state_string(self, player: int) -> str:
        return self.inner.information_state_string(player)


class LockedGame(ParsingGame):
    """`count` is the number of locked decisions, if they can be listed."""

    def __init__(self, free: Game, fixed: Locked, count: int | None) -> None:
        self.name, self.players = f"locked {free.name}", free.players
        self._free, self.fixed, self.count = free, fixed, count
        self.keywords, self.payoff_spreads = free.keywords, free.payoff_spreads

    def __repr__(self) -> str:
        how = "a strategy" if self.count is None else f"{self.count:,}"
        return f"{self._free!r}, with {how} locked"

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self._free.payoff_range

    def new_initial_state(self) -> State:
        return _LockedState(self._free.new_initial_state(), self.fixed)

    def parse(self, keywords: Mapping[str, object], seed: int = 0) -> Situation:
        return self._free.parse(keywords, seed)

    def read_action(self, typed: str) -> set[str]:
        return type(self._free).read_action(self._free, typed)

    def label(self, state: _LockedState, action: Action) -> str:
        return self._free.label(state.inner, action)

    def hidden(self, state: _LockedState, seat: int) -> Hashable:
        return self._free.hidden(state.inner, seat)

    def describe_hidden(self, history: str) -> str:
        return self._free.describe_hidden(history)
