"""The parts of `Game.view` and `Game.narrate`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile, zip_longest
from typing import Any

Json = dict[str, Any]
GAME_OVER = "The game is over"


def card(face: object = None, mark: str = "", action: object = None) -> Json:
    """Describe a card. A face-down one has no face. `action` is the move that plays it."""
    return {"face": None if face is None else str(face), "mark": mark, "action": action}


def table_view(
    stage: str,
    prompt: str,
    centre: Sequence[Json],
    seats: Iterable[tuple[Mapping[str, object], Sequence[Json]]],
) -> Json:
    """Describe a table: the cards in its centre, and each seat's facts and cards."""
    places = [
        {"facts": {name: str(value) for name, value in facts.items()}, "cards": cards}
        for facts, cards in seats
    ]
    return {"stage": stage, "prompt": prompt, "centre": centre, "seats": places}


def empty_view(players: int) -> Json:
    return table_view("", "Choose a move.", [], [({}, [])] * players)


def news(before: Any, after: Any, seat: int) -> Iterator[tuple[str, str]]:
    """Yield each word `kind:value` that a move has added to a seat's history."""
    old, new = (state.information_state_string(seat).split() for state in (before, after))
    for _, word in dropwhile(lambda pair: pair[0] == pair[1], zip_longest(old, new)):
        if word:
            kind, _, value = word.partition(":")
            yield kind, value
