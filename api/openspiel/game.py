"""OpenSpiel's games behind the game protocol."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import pyspiel

from bluffsolve.catalogue import OPENSPIEL
from bluffsolve.games.errors import ParameterError, RulesError, unknown
from bluffsolve.games.protocol import Action, Game, State
from bluffsolve.games.values import Reader, flag, integer, number, read_all, text

_SIMULTANEOUS = int(pyspiel.PlayerId.SIMULTANEOUS)
_INT32 = 2**31 - 1
_READERS: dict[type, Reader[Any]] = {bool: flag, int: integer(-_INT32, _INT32), float: number()}


class OpenSpielGame(Game):
    """A sequential or simultaneous OpenSpiel game, with OpenSpiel's own infoset strings."""

    def __init__(self, description: str, /, **params: object) -> None:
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
        return type(self), (self.name.removeprefix(OPENSPIEL),)

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self.native.min_utility(), self.native.max_utility()

    def new_initial_state(self) -> State:
        state: State = self.native.new_initial_state()
        return _InTurns.at(state) if self._simultaneous else state

    def how_to_shrink(self) -> str:
        if names := ", ".join(self.native.get_type().parameter_specification):
            return f"Make it smaller with its parameters: {names}."
        return "It has no parameters that would shrink it."

    def label(self, state: Any, action: Action) -> str:
        inner = state.inner if self._simultaneous else state
        return str(inner.action_to_string(state.current_player(), action))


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
