"""Reads the keywords of `recommend`."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bluffsolve.games.dream_poker.cards import cards_in, read_card, set_of
from bluffsolve.games.dream_poker.history import (
    full_history,
    past_vetoes,
    replay,
    start_readers,
    starting_state,
    turn,
)
from bluffsolve.games.dream_poker.match import HANDS_TO_WIN
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.dream_poker.state import Asking, Deciding
from bluffsolve.games.errors import SituationError
from bluffsolve.games.protocol import Situation
from bluffsolve.games.values import Reader, integer, list_of, one_of, read_all, text


@dataclass(frozen=True, kw_only=True)
class PokerSituation(Situation):
    """A veto or a bid. Nothing is hidden, so the state is what the seat knows."""

    seat: int
    state: Deciding
    score: tuple[int, ...] = (0, 0)  # hands won in the match

    def infoset(self) -> tuple[int, str]:
        return self.state.rules.side_of[self.seat][0], full_history(self.state)


def keyword_readers(rules: Rules) -> dict[str, Reader[Any]]:
    return start_readers(rules) | {
        "turned": read_card,
        "phase": one_of("veto", "bid"),
        "seat": integer(0, rules.players - 1),
        "history": text,
        "score": list_of(integer(0, HANDS_TO_WIN - 1)),
    }


def read_situation(rules: Rules, keywords: Mapping[str, object], seed: int = 0) -> PokerSituation:
    """Read a decision. If no card is named, `seed` deals them."""
    stated = {key: value for key, value in keywords.items() if value is not None}
    given = read_all("situation keyword", stated, keyword_readers(rules), SituationError)
    score = given.get("score", (0, 0))
    if "score" in given and (len(score), rules.players) != (2, 2):
        raise SituationError("score is the hands won in a match of two players, such as 2,1.")
    notes = []
    if "history" in given:
        if extra := sorted(set(given) - {"history", "seat", "phase", "score"}):
            raise SituationError(f"history already says what {extra[0]} does. Give one of them.")
        state = replay(rules, given["history"])
        seat = given.get("seat", 0)
        if isinstance(state, Asking) and (
            "seat" not in given or state.askers[0] in rules.side_of[seat]
        ):
            seat = state.askers[0]
    else:
        if "hands" not in given and "turned" not in given:
            given |= _deal(rules, given, random.Random(seed))
            notes.append(f"No cards were named, so seed {seed} dealt them.")
        start = starting_state(rules, given)
        if "turned" not in given:
            raise SituationError("Give the turned card too, such as turned=Qh.")
        state, seat = turn(start, given["turned"]), given.get("seat", 0)
        listed = rules.deck.bit_count() - start.position.deck.bit_count()
        if listed - rules.players * rules.hand_size < rules.rounds - start.position.rounds_left:
            notes.append("A discarded card that dead does not list is taken to be in the deck.")
    asked = isinstance(state, Asking) and seat in state.askers
    if given.get("phase") == "veto" and not asked:
        raise SituationError(f"Seat {seat} has no veto to use on this card. Ask with phase=bid.")
    state = past_vetoes(state, seat if asked and given.get("phase") != "bid" else None)
    return PokerSituation(
        seat=seat, history=state.history, notes=tuple(notes), state=state, score=score
    )


def _deal(rules: Rules, given: Mapping[str, Any], rng: random.Random) -> dict[str, Any]:
    dead = set_of(given.get("dead", ()))
    if (rules.deck & ~dead).bit_count() <= rules.players * rules.hand_size:
        raise SituationError("dead leaves too few cards to deal. Name fewer.")
    hands = rules.deal(rng, dead)
    turned = rng.choice(cards_in(rules.deck & ~dead & ~sum(hands)))
    return {"hands": [cards_in(hand) for hand in hands], "turned": turned}
