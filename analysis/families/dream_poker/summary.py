"""A solution's value as chances of winning."""

from dataclasses import dataclass
from typing import Any

from bluffsolve.analysis.accuracy import Chance
from bluffsolve.analysis.families.dream_poker.stage import in_a_match, win_chance
from bluffsolve.analysis.family import Summary
from bluffsolve.analysis.text import paragraph
from bluffsolve.games.dream_poker.rules import Rules


@dataclass(frozen=True)
class PokerSummary(Summary):
    """Each seat's chance of winning the hand, and for given hands, the match."""

    rules: Rules
    value: tuple[float, ...]
    error: float
    on_bluffing = "There is nothing to bluff about: all hands are face-up."

    def _chances(self) -> tuple[list[Chance], list[Chance] | None]:
        hand = [win_chance(self.rules, value, self.error) for value in self.value]
        known = self.rules.players == 2 and self.rules.hands
        return hand, [in_a_match(chance, 0, 0) for chance in hand] if known else None

    def to_dict(self) -> dict[str, Any]:
        hand, match = self._chances()
        return {
            "win_chance": [chance.value for chance in hand],
            "match_odds": match and [chance.value for chance in match],
        }

    def __str__(self) -> str:
        hand, match = self._chances()
        words = f"Chance of winning by seat, with ties shared: {', '.join(map(str, hand))}."
        if team := self.rules.coalition:
            together = win_chance(self.rules, self.value[team[0]], self.error, len(team))
            words += f" The coalition's chance: {together}."
        if match:
            words += f" Seat 0's chance in a best-of-five match that starts so: {match[0]}."
        return paragraph(words)
