"""What a seat sees of dream poker."""

import re
from collections.abc import Iterator, Sequence

from bluffsolve.games.display import GAME_OVER, Json, card, empty_view, news, table_view
from bluffsolve.games.dream_poker.cards import NAMES, cards_in
from bluffsolve.games.dream_poker.ranking import CATEGORY, strength
from bluffsolve.games.dream_poker.state import Bidding, Dealing, Deciding, Turning

Phase = Dealing | Turning | Deciding
_SUITS = dict(zip("cdhs", "♣♦♥♠", strict=True))
_HANDS = (
    *("high card", "pair", "two pair", "three of a kind", "straight"),
    *("flush", "full house", "four of a kind", "straight flush"),
)
_CHARTS = {
    "dream": "♠ beats ♣ ♦. ♣ beats ♦ ♥. ♦ beats ♥. ♥ beats ♠.",
    "balanced": "♠ beats ♣ beats ♦ beats ♥ beats ♠. Other pairs go by rank.",
}


def _with_suits(words: str) -> str:
    return re.sub("([2-9TJQKA])([cdhs])", lambda m: m[1].replace("T", "10") + _SUITS[m[2]], words)


def _face(number: int) -> Json:
    written = _with_suits(NAMES[number])
    return card(written[:-1], written[-1], NAMES[number])


def view(state: Phase) -> Json:
    rules = state.rules
    if isinstance(state, Dealing) or (isinstance(state, Turning) and state.position.rounds_left):
        return empty_view(rules.players)
    hands, _, left, vetoes = state.position
    seats = [
        (
            {"holds": _HANDS[strength(hand) // CATEGORY], "vetoes": veto},
            [*map(_face, reversed(cards_in(hand)))],
        )
        for hand, veto in zip(hands, vetoes, strict=True)
    ]
    if isinstance(state, Turning):
        return table_view(GAME_OVER, "", [], seats)
    prompt = "Veto the turned card, or pass."
    if isinstance(state, Bidding):
        prompt = f"Bid one of your cards for the turned card. {_CHARTS[rules.chart]}"
    stage = f"Round {rules.rounds - left + 1} of {rules.rounds}"
    return table_view(stage, prompt, [_face(state.turned)], seats)


def narrate(before: Phase, after: Phase, seat: int, names: Sequence[str]) -> Iterator[str]:
    for kind, value in news(before, after, seat):
        if kind == "turn":
            yield f"Turned: {_with_suits(value)}."
        elif kind == "veto":
            yield f"{names[before.current_player()]} chose to {value}."
        elif kind == "bid":
            yield f"Bids shown: {_with_suits(value).replace('/', ', ')}."
    if isinstance(before, Bidding) and isinstance(after, Turning):
        hands = zip(names, after.position.hands, strict=False)
        winner = next((name for name, hand in hands if before.turned in cards_in(hand)), "Nobody")
        yield f"{winner} took {_with_suits(NAMES[before.turned])}."
