"""A game in which some decisions are made by a fixed strategy, and the rest are to be solved."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

from bluffsolve.analysis.opponents.strategies import GivenPolicy, Strategy
from bluffsolve.analysis.opponents.subgames import At, Subgame, has_subgame, subgame_of
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import CHANCE, Action, Game, State
from bluffsolve.games.values import integer, optional, read
from bluffsolve.solver.runtime.arrays import Floats

Outcomes = Sequence[tuple[Action, float]]
Fixed = Callable[[State], Floats | None]  # by legal action, or None where the move is free


def lock(solution: Solution, strategy: Strategy, seat: int | None = None, *, at: At = None) -> Game:
    """Return the solution's game with a strategy's decisions fixed. Solve it for the rest.

    Args:
        seat: the only seat to lock. By default, any seat for which the strategy names a move.
        at: a situation, whose turned card or battle is then the whole game.
    """
    choices, whole_game = GivenPolicy(strategy), at is None and not has_subgame(solution)
    seat = read("seat", seat, optional(integer(0, solution.game.players - 1)))
    seats = range(solution.game.players) if seat is None else [seat]
    if isinstance(solution.game, OpenLock):
        raise ParameterError(
            "This game is locked already. Lock its first solution, with one strategy."
        )
    if whole_game:
        return OpenLock(solution, choices, seats)
    field = subgame_of(solution, at)
    game = locked(field, choices, seats)
    field.check_histories(choices)
    if not game.count:
        raise ParameterError(
            f"The strategy names no move in {field.tree.game!r}. "
            f"Its histories read like {field.tree.keys[-1]!r}."
        )
    return game


def locked(field: Subgame, choices: GivenPolicy, seats: Sequence[int]) -> "LockedGame":
    tree, rows = field.tree, {}
    for seat in seats:
        for infoset in field.infosets(seat):
            if (row := choices.at(seat, tree.keys[infoset], tree.actions[infoset])) is not None:
                rows[seat, tree.keys[infoset]] = row

    def fixed(state: State) -> Floats | None:
        return rows.get((seat := state.current_player(), state.information_state_string(seat)))

    return LockedGame(tree.game, fixed, len(rows))


@dataclass(frozen=True, slots=True)
class _LockedState:
    """A locked decision is a chance move."""

    inner: State
    fixed: Fixed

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


class LockedGame(Game):
    def __init__(self, free: Game, fixed: Fixed, count: int | None) -> None:
        self.name, self.players = f"locked {free.name}", free.players
        self._free, self.fixed, self.count = free, fixed, count

    def __repr__(self) -> str:
        how = "a strategy" if self.count is None else f"{self.count:,}"
        return f"{self._free!r}, with {how} locked"

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self._free.payoff_range

    def new_initial_state(self) -> State:
        return _LockedState(self._free.new_initial_state(), self.fixed)

    def locate(self, situation: Mapping[str, object]) -> tuple[int | None, str]:
        return self._free.locate(situation)

    def label(self, state: _LockedState, action: Action) -> str:
        return self._free.label(state.inner, action)

    def hidden(self, state: _LockedState, seat: int) -> Hashable:
        return self._free.hidden(state.inner, seat)

    def describe_hidden(self, history: str) -> str:
        return self._free.describe_hidden(history)


class OpenLock(LockedGame):
    """A game with too many decisions to list, so that the strategy is asked as they come up."""

    def __init__(self, solution: Solution, choices: GivenPolicy, seats: Sequence[int]) -> None:
        def fixed(state: State) -> Floats | None:
            return choices.in_state(state) if state.current_player() in seats else None

        super().__init__(solution.game, fixed, None)
        self.solution, self.choices, self.seats = solution, choices, seats

    def check_situation(self, situation: Mapping[str, object]) -> Sequence[str]:
        return self._free.check_situation(situation)
