"""The two guesses of one battle as a game of their own. What follows has its solved value."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from bluffsolve.analysis.families.bidding_war.guess_policy import GuessPolicy
from bluffsolve.analysis.policy import TreeProfile, profile_of
from bluffsolve.games.base_state import BaseState
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, ParsingGame, Situation


@dataclass(frozen=True, slots=True)
class _Guessing(BaseState):
    """The two cards, and the guesses so far."""

    policy: GuessPolicy
    cards: tuple[int, ...] = ()
    guesses: tuple[int, ...] = ()

    def current_player(self) -> int:
        return (0, 1, TERMINAL)[len(self.guesses)] if self.cards else CHANCE

    def chance_outcomes(self) -> list[tuple[tuple[int, int], float]]:
        values, deals = list(self.policy.rules.counts), self.policy.guesses.deals.tolist()
        pairs = (((a, b), deals[i][j]) for i, a in enumerate(values) for j, b in enumerate(values))
        return [pair for pair in pairs if pair[1]]

    def legal_actions(self) -> list[int]:
        return self.policy.rules.legal_guesses(self.guesses)

    def child(self, action: Action) -> "_Guessing":
        if self.cards:
            return _Guessing(self.policy, self.cards, (*self.guesses, action))
        return replace(self, cards=action)

    def returns(self) -> Sequence[float]:
        value = self.policy.value_of(self.cards, self.guesses)
        return value, -value

    def information_state_string(self, player: int) -> str:
        return " ".join([f"card:{self.cards[player]}", *(f"guess:{g}" for g in self.guesses)])


class GuessGame(ParsingGame):
    """The first guess and the reply, paid with the value of all that follows."""

    players = 2

    def __init__(self, whole: BiddingWar, policy: GuessPolicy) -> None:
        self.name, self._whole, self._policy = f"{whole.name} guesses", whole, policy

    def __repr__(self) -> str:
        return f"one battle's guesses in {self._whole!r}"

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self._whole.payoff_range

    def new_initial_state(self) -> _Guessing:
        return _Guessing(self._policy)

    def parse(self, keywords: Mapping[str, object], seed: int = 0) -> Situation:
        return self._whole.parse(keywords, seed)

    def claim_holds(self, state: _Guessing, action: Action) -> bool:
        return bool(action == sum(state.cards))

    def hidden(self, state: _Guessing, seat: int) -> Hashable:
        return state.cards[1 - seat]

    def describe_hidden(self, history: str) -> str:
        return self._whole.describe_hidden(history)


def opening_profile(whole: BiddingWar, policy: GuessPolicy) -> TreeProfile:
    """Tabulate a battle's guesses, as if it were the first battle."""
    return profile_of(
        GuessGame(whole, policy),
        lambda _, history: policy.decide(whole.parse({"history": history}).battle).probabilities,
    )
