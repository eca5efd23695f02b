"""Dream poker behind the game protocol."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict
from typing import Any

from bluffsolve.games.dream_poker.cards import NAMES, set_of, written
from bluffsolve.games.dream_poker.rules import PARAMETERS, Rules
from bluffsolve.games.dream_poker.situation import PokerSituation, keyword_readers, read_situation
from bluffsolve.games.dream_poker.state import first_state
from bluffsolve.games.protocol import ParsingGame, State
from bluffsolve.games.values import read_parameters


class DreamPoker(ParsingGame):
    """Build a poker hand in the open, by sealed bids for each turned card."""

    name, title = "dream_poker", "Dream poker"
    parameters = PARAMETERS

    def __init__(self, /, **params: object) -> None:
        self.rules = Rules(**read_parameters(PARAMETERS, params))
        self.players, self.keywords = self.rules.players, tuple(keyword_readers(self.rules))

    def __repr__(self) -> str:
        default = DreamPoker().params | {"vetoes": [1] * self.players}
        changed = [f"{key}={v!r}" for key, v in self.params.items() if v != default[key]]
        return f"{self.name}({', '.join(changed)})"

    @property
    def params(self) -> dict[str, Any]:
        rules = self.rules
        return asdict(rules) | {
            "vetoes": list(rules.vetoes),
            "hands": rules.hands and [written(set_of(hand)) for hand in rules.hands],
            "dead": [NAMES[card] for card in sorted(rules.dead)],
            "coalition": rules.coalition and list(rules.coalition),
        }

    @property
    def payoff_range(self) -> tuple[float, float]:
        return -1 / (self.players - 1), 1.0

    def new_initial_state(self) -> State:
        return first_state(self.rules)

    def how_to_shrink(self) -> str:
        return (
            "Use the method 'auto', which needs no tree, or a reduction such as ranks=23 with "
            "hand_size=2, rounds=2 and vetoes=0."
        )

    def parse(self, keywords: Mapping[str, object], seed: int = 0) -> PokerSituation:
        return read_situation(self.rules, keywords, seed)

    def hidden(self, state: Any, seat: int) -> Hashable:
        return None

    def describe_hidden(self, history: str) -> str:
        return "the opponent's bid" if self.players == 2 else "the others' bids"
