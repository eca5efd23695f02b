"""Simulators in which a user's bot can play, since each state is also one of the game's own."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.facts import observer_of
from bluffsolve.games.protocol import Action, Game, State
from bluffsolve.solver.learning.nodes import Menu
from bluffsolve.solver.learning.python_states import StateSimulator
from bluffsolve.solver.learning.simulator import Simulator, States, Turns
from bluffsolve.solver.runtime.arrays import Singles

Mixes = Callable[[Sequence[Any]], Sequence[Mapping[Action, float]]]  # for many states at once
_EVEN_SHARE = 0.5  # of the prior, so that moves outside the advice can be learned


class Sparring(Simulator):
    """Every legal action has an option."""

    @abstractmethod
    def own_states(self, states: States) -> list[State]: ...

    @abstractmethod
    def menus(self, states: States) -> list[Menu]: ...

    @abstractmethod
    def advised(self, turns: Turns) -> Singles:
        """Play our advice."""

    def untrained(self, turns: Turns) -> Singles:
        """Play the strategy from which a response starts."""
        return self.advised(turns)

    def for_training(self) -> "Sparring":
        """Return a simulator with the same features and options, whose games teach faster."""
        return self

    def by_option(self, mixes: Mixes, states: States) -> Singles:
        """Ask for the mixes in some states, and give each action's share to its first option."""
        rows = np.zeros((len(states), self.options), np.float32)
        asked = zip(rows, mixes(self.own_states(states)), self.menus(states), strict=True)
        for row, mix, menu in asked:
            row[menu.options()] = [mix.get(action, 0.0) for action in menu.actions]
        return rows


class StateSparring(StateSimulator, Sparring):
    """The prior is a strategy, by default the advice. A blank network learns where to leave it."""

    def __init__(self, game: Game, advice: Mixes, start: Mixes | None = None) -> None:
        self.advice, self._start, self._observer = advice, start or advice, observer_of(game)
        self._observation = self._observer and self._observer.observation()
        super().__init__(game)

    def advised(self, turns: Turns) -> Singles:
        return self.by_option(self.advice, turns.states)

    def untrained(self, turns: Turns) -> Singles:
        return self.by_option(self._start, turns.states)

    def observe(self, states: States) -> Turns:
        """Give the prior as legal flags alone. Most rows are a bot's, which reads nothing else."""
        return cast(Turns, _LazyTurns(self, states, self.legal(states), guided=False))

    def _features(self, state: State, seat: int) -> bytes:
        if not (self._observer and self._observation):
            return super()._features(state, seat)
        return self._observation.of(self._observer.facts(state, seat)).tobytes()

    def _features_now(self, state: State, seat: int) -> bytes:
        if self._observation:
            return self._features(state, seat)
        return super()._features_now(state, seat)


class _LazyTurns:
    """Stands in for `Turns`. An actor gets its rows by `only`, and those have the full prior."""

    def __init__(self, table: StateSparring, states: States, legal: Singles, guided: bool) -> None:
        self.states, self._table, self._legal, self._guided = states, table, legal, guided

    def only(self, rows: NDArray[Any]) -> "_LazyTurns":
        return _LazyTurns(self._table, self.states[rows], self._legal[rows], guided=True)

    @cached_property
    def features(self) -> Singles:
        return self._table.features(self.states)

    @cached_property
    def prior(self) -> Singles:
        if not self._guided:
            return self._legal
        even = self._legal / self._legal.sum(1, keepdims=True)
        start = self._table.untrained(cast(Turns, self))
        return np.asarray(_EVEN_SHARE * even + (1 - _EVEN_SHARE) * start)
