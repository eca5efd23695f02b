"""OpenSpiel's games behind the game protocol."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import pyspiel

from bluffsolve.games.errors import ParameterError, RulesError, unknown
from bluffsolve.games.protocol import Action, Game, State
from bluffsolve.games.values import Reader, canonical, flag, integer, number, read, read_all, text
from bluffsolve.openspiel import OPENSPIEL
from bluffsolve.openspiel.parameters import INT32
from bluffsolve.openspiel.recall import Recalling, forgets

_RESTORE = "restore_recall"  # our one parameter, beside the game's own
_SIMULTANEOUS = int(pyspiel.PlayerId.SIMULTANEOUS)
_READERS: dict[type, Reader[Any]] = {bool: flag, int: integer(-INT32, INT32), float: number()}


class OpenSpielGame(Game):
    """A sequential or simultaneous OpenSpiel game, with OpenSpiel's own infoset strings."""

    def __init__(self, description: str, /, **params: object) -> None:
        for name in [name for name in params if canonical(name) == _RESTORE]:
            self._restores_recall = read(_RESTORE, params.pop(name), flag)
        with _quietly(description):
            given = pyspiel.game_parameters_from_string(description.strip())
            self.native = _load(str(given.pop("name", "")).lower(), given, params)
        kind = self.native.get_type()
        self.name = OPENSPIEL + str(self.native).removesuffix("()")
        self.players = self.native.num_players()
        self._simultaneous = kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS
        if kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
            lack = "is a mean-field game"
        elif kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
            lack = "samples its chance moves and does not list them"
        elif not kind.provides_information_state_string:
            lack = "has no information-state strings"
        else:
            return
        raise RulesError(f"{self.name} {lack}, so it cannot be solved. Choose another game.")

    def __reduce__(self) -> tuple[Any, ...]:
        remake = partial(type(self), restore_recall=self._restores_recall)
        return remake, (self.name.removeprefix(OPENSPIEL),)

    @cached_property
    def _restores_recall(self) -> bool:
        if re.search(r"_ir\b", self.name):  # OpenSpiel's mark of a game that is meant to forget
            return False
        return any(forgets(self._root(), seat) for seat in range(self.players))

    @property
    def params(self) -> dict[str, Any]:
        return {_RESTORE: True} if self._restores_recall else {}

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self.native.min_utility(), self.native.max_utility()

    def _root(self) -> State:
        state: State = self.native.new_initial_state()
        return _InTurns.at(state) if self._simultaneous else state

    def new_initial_state(self) -> State:
        root = self._root()
        return Recalling(root, ("",) * self.players) if self._restores_recall else root

    def history_at(self, native: Any, seat: int) -> str:
        """Return our string for a seat's infoset, given one of OpenSpiel's own states."""
        if not self._restores_recall:
            return str(native.information_state_string(seat))
        state = self.new_initial_state()
        for move in native.full_history():
            if move.player == state.current_player():  # a seat with no move is passed over
                state = state.child(move.action)
        return state.information_state_string(seat)

    def how_to_restore_recall(self) -> str:
        return f"To solve the game in which players forget nothing, load it with {_RESTORE}=true."

    def how_to_shrink(self) -> str:
        if names := ", ".join(self.native.get_type().parameter_specification):
            return f"Make it smaller with its parameters: {names}."
        return "It has no parameters that would shrink it."

    def infoset_features(self, state: Any, seat: int) -> Sequence[float] | None:
        if self._restores_recall or not self.native.get_type().provides_information_state_tensor:
            return None
        return native_state(state).information_state_tensor(seat)  # type: ignore[no-any-return]

    def label(self, state: Any, action: Action) -> str:
        return str(native_state(state).action_to_string(state.current_player(), action))


def native_state(state: Any) -> Any:
    """Return OpenSpiel's own state inside a state of an `OpenSpielGame`."""
    while isinstance(state, Recalling | _InTurns):
        state = state.inner
    return state


def _load(name: str, given: dict[str, Any], params: dict[str, object]) -> Any:
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        raise ParameterError(unknown("OpenSpiel game", name, kinds))
    defaults = kinds[name].parameter_specification
    spelt = {key.lower(): key for key in defaults}
    readers = {
        key.lower(): _as_given if isinstance(default, dict) else _READERS.get(type(default), text)
        for key, default in defaults.items()
    }
    values = read_all(f"{name} parameter", given | params, readers)
    return pyspiel.load_game(name, {spelt[key]: value for key, value in values.items()})


def _as_given(game: object) -> object:
    return pyspiel.game_parameters_from_string(game) if isinstance(game, str) else game


@contextmanager
def _quietly(description: str) -> Iterator[None]:
    """Give one message for a game that does not load: OpenSpiel also prints what it raises."""
    sys.stderr.flush()
    kept = os.dup(2)
    try:
        with tempfile.TemporaryFile() as sink:
            os.dup2(sink.fileno(), 2)
            yield
    except (pyspiel.SpielError, IndexError, TypeError) as error:
        reason = " ".join(str(error).split())[:300]
        raise ParameterError(
            f"OpenSpiel cannot load {description!r}: {reason} Check the game's parameters."
        ) from None
    finally:
        os.dup2(kept, 2)
        os.close(kept)


@dataclass(slots=True)
class _InTurns:
    """A simultaneous move as a sequence of hidden ones.

    `pyspiel.convert_to_turn_based` does the same, but rewrites the infoset strings.
    """

    inner: Any
    player: int
    chosen: tuple[int, ...] | None  # in a simultaneous move: the earlier seats' actions

    @classmethod
    def at(cls, inner: Any, chosen: tuple[int, ...] = ()) -> Self:
        if not chosen and (player := inner.current_player()) != _SIMULTANEOUS:
            return cls(inner, player, None)
        for seat in range(len(chosen), inner.num_players()):
            if inner.legal_actions(seat):
                return cls(inner, seat, chosen)
            chosen = (*chosen, pyspiel.INVALID_ACTION)
        after = inner.clone()
        after.apply_actions(chosen)
        return cls.at(after)

    def current_player(self) -> int:
        return self.player

    def legal_actions(self) -> Sequence[Action]:
        return self.inner.legal_actions(self.player)  # type: ignore[no-any-return]

    def chance_outcomes(self) -> Sequence[tuple[Action, float]]:
        return self.inner.chance_outcomes()  # type: ignore[no-any-return]

    def child(self, action: Action, /) -> Self:
        if self.chosen is None:
            return self.at(self.inner.child(action))
        return self.at(self.inner, (*self.chosen, action))

    def returns(self) -> Sequence[float]:
        return self.inner.returns()  # type: ignore[no-any-return]

    def information_state_string(self, player: int, /) -> str:
        return self.inner.information_state_string(player)  # type: ignore[no-any-return]
