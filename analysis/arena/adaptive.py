"""Bots that learn their opponents' policies, and exploit them."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence

from bluffsolve.analysis.advice import BLUFF_THRESHOLD, Advice
from bluffsolve.analysis.arena.logs import Row
from bluffsolve.analysis.opponents.models import PRIOR, count_moves, fit_quantal
from bluffsolve.analysis.opponents.scores import safe_responses
from bluffsolve.analysis.opponents.strategies import Strategy, Table
from bluffsolve.analysis.opponents.subgames import Subgame, round_subgame, subgame_of, whole_subgame
from bluffsolve.analysis.playouts import draw, infoset_of
from bluffsolve.analysis.policy import advice_from
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.games.protocol import Action, State, span

CAP = 0.05  # on its own exploitability, as a share of the payoff range
_GROWTH = 1.3  # it plans again when it has seen so many times more


class Adaptive(ABC):
    """A player that is told of its opponents' moves."""

    def __init__(self, adviser: Adviser) -> None:
        self._adviser, self._solution = adviser, adviser.solution()

    @abstractmethod
    def __call__(self, state: State, rng: random.Random) -> Action: ...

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
    if solution.policy.can_adapt:
        return _ByPolicy(adviser)
    by_rounds = solution.policy.has_rounds and not whole_subgame(solution)
    return _ByLogit(adviser) if by_rounds else _ByCounts(adviser)


def _answer(on: Subgame, model: Strategy, seat: int) -> Table:
    """Return the safe response, or the best one where a seat has no value to be safe about."""
    if on.is_two_player_zero_sum:
        return safe_responses(on, model, seat, [CAP * span(on.tree.game)])[0].strategy
    return on.table(on.replies(on.with_strategies([model] * on.tree.form.players)), seat)


class _ByCounts(Adaptive):
    """Counts the opponents' moves at each infoset of a tree."""

    def __init__(self, adviser: Adviser) -> None:
        super().__init__(adviser)
        self._on = subgame_of(self._solution)
        self._modelled = set(zip(self._on.tree.seats.tolist(), self._on.tree.keys, strict=True))
        self._seen, self._planned = Counter[tuple[int, str, Action]](), 0
        self._tables: list[Table] = [{}] * adviser.game.players

    def __call__(self, state: State, rng: random.Random) -> Action:
        seat, history = infoset_of(state)
        if mix := self._tables[seat].get(history):
            return draw(mix, rng)
        return self._adviser.advise(seat, history).sample(rng)

    def learn(self, moves: Sequence[Row]) -> None:
        self._seen.update(
            (m.seat, m.history, m.action) for m in moves if (m.seat, m.history) in self._modelled
        )
        if self._seen.total() > _GROWTH * self._planned:
            self._planned = self._seen.total()
            model = count_moves((self._advised(*move, n) for move, n in self._seen.items()), PRIOR)
            self._tables = [_answer(self._on, model, seat) for seat in range(len(self._tables))]


class _ByLogit(Adaptive):
    """Where no decision comes up twice, fits a quantal response and answers it round by round."""

    def __init__(self, adviser: Adviser) -> None:
        super().__init__(adviser)
        self._seen: list[tuple[Advice, int, int]] = []
        self._model: Strategy = self._solution

    def __call__(self, state: State, rng: random.Random) -> Action:
        seat, history = infoset_of(state)
        on = round_subgame(self._solution, history, self._adviser.request)
        self._adviser.qualities.add(on.quality)
        return draw(_answer(on, self._model, seat)[history], rng)

    def learn(self, moves: Sequence[Row]) -> None:
        self._seen += [self._advised(move.seat, move.history, move.action, 1) for move in moves]
        self._model = fit_quantal(self._seen, self._adviser.advise, span(self._solution.game))


class _ByPolicy(Adaptive):
    """Leaves the learning to a policy that has a model of rivals."""

    def __init__(self, adviser: Adviser) -> None:
        super().__init__(adviser)
        self._policy = self._solution.policy.adapted([])

    def __call__(self, state: State, rng: random.Random) -> Action:
        situation = self._adviser.situation(*infoset_of(state))
        advice = advice_from(self._policy, situation, self._adviser.request, BLUFF_THRESHOLD)
        self._adviser.qualities.add(advice.quality)
        return advice.sample(rng)

    def learn(self, moves: Sequence[Row]) -> None:
        last = {(move.game, move.seat): (move.seat, move.history) for move in moves}
        self._policy = self._policy.adapted([*last.values()])
