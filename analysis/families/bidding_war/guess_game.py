"""The two guesses of one battle as a game of their own. What follows has its solved value."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from bluffsolve.analysis.families.bidding_war.battle_policy import GuessPolicy
from bluffsolve.games.base_state import BaseState
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game


@dataclass(frozen=True, slots=True)
class _Guessing(BaseState):
    play: GuessPolicy
    cards: tuple[int, ...] = ()
    guesses: tuple[int, ...] = ()

    def current_player(self) -> int:
        return (0, 1, TERMINAL)[len(self.guesses)] if self.cards else CHANCE

    def chance_outcomes(self) -> list[tuple[tuple[int, int], float]]:
        values, deals = list(self.play.rules.counts), self.play.guesses.deals.tolist()
        pairs = (((a, b), deals[i][j]) for i, a in enumerate(values) for j, b in enumerate(values))
        return [pair for pair in pairs if pair[1]]

    def legal_actions(self) -> list[int]:
        return self.play.rules.legal_guesses(self.guesses)

    def child(self, action: Action) -> "_Guessing":
        if self.cards:
            return _Guessing(self.play, self.cards, (*self.guesses, action))
        return replace(self, cards=action)

    def returns(self) -> Sequence[float]:
        value = self.play.value_of(self.cards, self.guesses)
        return value, -value

    def information_state_string(self, player: int) -> str:
        return " ".join([f"card:{self.cards[player]}", *(f"guess:{g}" for g in self.guesses)])


class GuessGame(Game):
    players = 2

    def __init__(self, whole: Game, play: GuessPolicy) -> None:
        self.name, self._whole, self._play = f"{whole.name} guesses", whole, play

    def __repr__(self) -> str:
        return f"one battle's guesses in {self._whole!r}"

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self._whole.payoff_range

    def new_initial_state(self) -> _Guessing:
        return _Guessing(self._play)

    def locate(self, situation: Mapping[str, object]) -> tuple[int | None, str]:
        return self._whole.locate(situation)

    def claim_holds(self, state: _Guessing, action: Action) -> bool:
        return bool(action == sum(state.cards))

    def hidden(self, state: _Guessing, seat: int) -> Hashable:
        return state.cards[1 - seat]

    def describe_hidden(self, history: str) -> str:
        return self._whole.describe_hidden(history)
