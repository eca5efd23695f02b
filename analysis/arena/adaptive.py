"""Bots that learn their opponents' habits, and punish them."""

import copy
import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bluffsolve.analysis.advice import Advice
from bluffsolve.analysis.arena.adviser import Adviser, advice_at
from bluffsolve.analysis.arena.logs import Row
from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.opponents.models import PRIOR, count_moves, fit_quantal
from bluffsolve.analysis.opponents.scores import safe_responses
from bluffsolve.analysis.opponents.strategies import Strategy, Table
from bluffsolve.analysis.opponents.subgames import Subgame, has_subgame, on_one_card, subgame_of
from bluffsolve.games.auction.situation import read_situation
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.protocol import Action, State, span
from bluffsolve.solver.auction.search import USUAL_STYLES, fit_styles
from bluffsolve.solver.runtime.budget import Watcher

CAP = 0.05  # of the payoff range
_GROWTH = 1.3  # it plans again when it has seen so many times more


class Adaptive(ABC):
    def __init__(self, adviser: Adviser) -> None:
        self._adviser, self._solution = adviser, adviser.solution()

    @abstractmethod
    def __call__(self, state: Any, rng: random.Random) -> Action: ...

    @abstractmethod
    def learn(self, moves: Sequence[Row]) -> None:
        """Hear the opponents' moves in a deal that is over."""

    def _advised(
        self, seat: int, history: str, action: Action, times: int
    ) -> tuple[Advice, int, int]:
        advice = self._adviser.advise(seat, history)
        return advice, [entry.action for entry in advice.actions].index(action), times


def make_adaptive(adviser: Adviser) -> Adaptive:
    solution = adviser.solution()
    if isinstance(solution._play, TrainedPolicy):
        return _ByStyle(adviser, solution._play)
    by_card = isinstance(solution.game, DreamPoker) and not has_subgame(solution)
    return _BySharpness(adviser) if by_card else _ByCounts(adviser)


def _answer(on: Subgame, model: Strategy, seat: int) -> Table:
    """Return the safe response, or the best one where a seat has no value to be safe about."""
    if on.is_two_player_zero_sum:
        return safe_responses(on, model, seat, [CAP * span(on.tree.game)])[0].strategy
    return on.table(on.replies(on.with_strategies([model] * on.tree.form.players)), seat)


def _drawn(mix: dict[Action, float], rng: random.Random) -> Action:
    return rng.choices([*mix], [*mix.values()])[0]


class _ByCounts(Adaptive):
    def __init__(self, adviser: Adviser) -> None:
        super().__init__(adviser)
        self._on = subgame_of(self._solution)
        self._modelled = set(zip(self._on.tree.seats.tolist(), self._on.tree.keys, strict=True))
        self._seen, self._planned = Counter[tuple[int, str, Action]](), 0
        self._tables: list[Table] = [{}] * adviser.game.players

    def __call__(self, state: State, rng: random.Random) -> Action:
        seat = state.current_player()
        if mix := self._tables[seat].get(state.information_state_string(seat)):
            return _drawn(mix, rng)
        return advice_at(self._adviser, state).sample(rng)

    def learn(self, moves: Sequence[Row]) -> None:
        self._seen.update(
            (m.seat, m.history, m.action) for m in moves if (m.seat, m.history) in self._modelled
        )
        if self._seen.total() > _GROWTH * self._planned:
            self._planned = self._seen.total()
            model = count_moves((self._advised(*move, n) for move, n in self._seen.items()), PRIOR)
            self._tables = [_answer(self._on, model, seat) for seat in range(len(self._tables))]


class _BySharpness(Adaptive):
    """No position of dream poker comes up twice, so the model is a quantal response."""

    def __init__(self, adviser: Adviser) -> None:
        super().__init__(adviser)
        self._seen: list[tuple[Advice, int, int]] = []
        self._model: Strategy = self._solution

    def __call__(self, state: Any, rng: random.Random) -> Action:
        on, seat = on_one_card(self._solution, state, self._adviser.request), state.current_player()
        self._adviser.qualities.add(on.quality)
        return _drawn(_answer(on, self._model, seat)[state.information_state_string(seat)], rng)

    def learn(self, moves: Sequence[Row]) -> None:
        self._seen += [self._advised(move.seat, move.history, move.action, 1) for move in moves]
        self._model = fit_quantal(self._seen, self._adviser.advise, span(self._solution.game))


class _ByStyle(Adaptive):
    """At an auction's full table, it learns which styles its search should expect."""

    def __init__(self, adviser: Adviser, play: TrainedPolicy) -> None:
        super().__init__(adviser)
        self._play, self._fits = copy.copy(play), np.log(USUAL_STYLES)

    def __call__(self, state: State, rng: random.Random) -> Action:
        own = Adviser(replace(self._solution, _play=self._play), self._adviser.request, Watcher())
        self._adviser.qualities.add("estimated")
        return advice_at(own, state).sample(rng)

    def learn(self, moves: Sequence[Row]) -> None:
        play = self._play
        assert play.training
        for last in {(move.game, move.seat): move for move in moves}.values():
            view = read_situation(
                play.game.notation, {"history": last.history, "seat": last.seat}
            ).view
            self._fits = self._fits + fit_styles(view, play.training.average)
        weights = np.exp(self._fits - self._fits.max())
        play.styles = 0.9 * weights / weights.sum() + 0.1 * USUAL_STYLES
