"""A bot that learns its opponent's habits, and punishes them within a cap on its own risk."""

import random
from collections import Counter
from collections.abc import Iterable

from bluffsolve.analysis.arena.adviser import Adviser, advice_at
from bluffsolve.analysis.opponents.field import field_of
from bluffsolve.analysis.opponents.models import PRIOR, count_moves
from bluffsolve.analysis.opponents.scores import exploit
from bluffsolve.analysis.opponents.strategies import Table
from bluffsolve.games.protocol import Action, State, span

CAP = 0.05  # of the payoff range
_GROWTH = 1.3  # it plans again when it has seen so many times more


class Adaptive:
    def __init__(self, adviser: Adviser) -> None:
        self._adviser, self._solution = adviser, adviser.solution()
        field = field_of(self._solution)
        field.safe_plans(0)  # refuses a game that it cannot plan for
        self._modelled = set(zip(field.tree.seats.tolist(), field.tree.keys, strict=True))
        self._seen, self._planned = Counter[tuple[int, str, Action]](), 0
        self._tables: list[Table] = [{}, {}]

    def __call__(self, state: State, rng: random.Random) -> Action:
        seat = state.current_player()
        if mix := self._tables[seat].get(state.information_state_string(seat)):
            return rng.choices([*mix], [*mix.values()])[0]
        return advice_at(self._adviser, state).sample(rng)

    def learn(self, moves: Iterable[tuple[int, str, Action]]) -> None:
        """Hear the opponent's seats, histories and actions in a deal that is over."""
        self._seen.update(move for move in moves if move[:2] in self._modelled)
        if self._seen.total() > _GROWTH * self._planned:
            self._planned, seen = self._seen.total(), []
            for (seat, history, action), times in self._seen.items():
                advice = self._adviser.advise(seat, history)
                seen.append((advice, [e.action for e in advice.actions].index(action), times))
            model, caps = count_moves(seen, PRIOR), [CAP * span(self._solution.game)]
            self._tables = [exploit(self._solution, model, s, caps)[0].strategy for s in range(2)]
