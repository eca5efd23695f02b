"""Bidding War behind the game protocol."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict
from typing import Any

from bluffsolve.games.bidding_war.parsing import BiddingSituation, parse
from bluffsolve.games.bidding_war.rules import CALL, PARAMETERS, REAL_DECK, Rules
from bluffsolve.games.bidding_war.situation import READERS
from bluffsolve.games.bidding_war.state import Bidding, Guessing, first_state
from bluffsolve.games.protocol import Action, ParsingGame, State
from bluffsolve.games.values import read_parameters


class BiddingWar(ParsingGame):
    """Guess the sum of the top cards, and settle a tie by bidding."""

    name, title, keywords = "bidding_war", "Bidding War", tuple(READERS)
    parameters = PARAMETERS

    def __init__(self, /, **params: object) -> None:
        self.rules = Rules(**read_parameters(PARAMETERS, params))
        self.players = self.rules.players

    def __repr__(self) -> str:
        changed = [f"deck={list(self.rules.deck)}"] if self.rules.deck != REAL_DECK else []
        default = asdict(Rules()) | {"stack": len(self.rules.deck) // self.players}
        for name, value in self.params.items():
            if name != "deck" and value != default[name]:
                changed.append(f"{name}={value!r}")
        return f"{self.name}({', '.join(changed)})"

    @property
    def params(self) -> dict[str, Any]:
        return asdict(self.rules) | {"deck": list(self.rules.deck)}

    @property
    def payoff_range(self) -> tuple[float, float]:
        rules, seats = self.rules, self.players
        if rules.payoff == "win":
            return -rules.stake / (seats - 1), rules.stake
        stack = rules.stack or 0
        gain, loss = stack * (seats - 1), stack
        if rules.battles == 1:
            gain, loss = max(seats + 1, 2 * (seats - 1)), 3
        elif rules.battles is not None:
            most = max(seats + 3, 2 * (seats - 1))
            gain, loss = min(gain, rules.battles * most), min(loss, rules.battles * 5)
        worth = rules.stake * seats / (seats - 1)
        return -loss * worth, gain * worth

    def new_initial_state(self) -> State:
        return first_state(self.rules)

    def how_to_shrink(self) -> str:
        if self.players > 2:
            return (
                "Ask `advise` about one battle, or solve a reduction such as "
                "deck=1,1,1,2,2,2,3,3,3 with battles=1 and max_bids=2."
            )
        if self.rules.continuous:
            return (
                "Ask `advise` about one battle, or solve a reduction such as deck=1,1,2,2,3,3 "
                "with max_bids=1, or battles=1."
            )
        return "Use the method 'auto', or a reduction such as deck=1,1,2,2,3,3."

    def parse(self, keywords: Mapping[str, object], seed: int = 0) -> BiddingSituation:
        return parse(self.rules, keywords)

    def claim_holds(self, state: Guessing | Bidding, action: Action) -> bool | None:
        if isinstance(state, Guessing):
            return bool(action == sum(state.battle.cards))
        return None if action == CALL else bool(state.total >= action)

    def hidden(self, state: Guessing | Bidding, seat: int) -> Hashable:
        """Return the others' battle cards, or in a war the sum of the rival's two cards."""
        if isinstance(state, Bidding):
            return sum(state.hands[1 - state.fighters.index(seat)])
        others = state.battle.cards[:seat] + state.battle.cards[seat + 1 :]
        return others[0] if len(others) == 1 else others

    def describe_hidden(self, history: str) -> str:
        if history.rfind("war:") > history.rfind("card:"):
            return "the sum of the opponent's two war cards"
        return "the opponent's card" if self.players == 2 else "the others' cards, by seat"
