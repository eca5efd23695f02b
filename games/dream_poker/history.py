"""Reads a history, and finds one that leads to a position."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bluffsolve.games.dream_poker.cards import (
    NAMES,
    read_card,
    read_cards,
    read_hands,
    set_of,
    written,
)
from bluffsolve.games.dream_poker.position import PASS, Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.dream_poker.state import (
    Asking,
    Bidding,
    Dealing,
    Deciding,
    Turning,
    dealt,
    first_state,
)
from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.protocol import TERMINAL
from bluffsolve.games.values import Reader, integer, list_of, one_of, read, read_all

_STEP = re.compile(r"(\w+)\s*:")
_EXAMPLE = "'hands:AsKs/2c2d turn:Qh veto:pass veto:pass bid:As/2c turn:3d'"


def start_readers(rules: Rules) -> dict[str, Reader[Any]]:
    """Return readers for what describes a position, in a history or as keywords."""
    return {
        "hands": read_hands,
        "dead": read_cards,
        "rounds_left": integer(1, rules.rounds),
        "vetoes": list_of(integer(0)),
    }


def starting_state(rules: Rules, given: Mapping[str, Any]) -> Turning:
    """Set up a position. The game's own cards that are no longer held count as dead."""
    hands, dead = given.get("hands", rules.hands), given.get("dead", ())
    if hands is None:
        raise SituationError("Give the hands, such as hands='As Ks Qs Js 9h/2c 2d 7h 8h Kd'.")
    known = [card for card in rules.dead if card not in dead]
    rules.check_cards(hands, {"the dead cards": [*dead, *known]}, SituationError)
    vetoes = rules.per_seat(given.get("vetoes", rules.vetoes), SituationError)
    if any(left > first for left, first in zip(vetoes, rules.vetoes, strict=True)):
        raise SituationError(
            f"vetoes is {list(vetoes)}, and this game starts with {list(rules.vetoes)}. "
            "Give fewer, or set the parameter vetoes."
        )
    state = dealt(rules, [set_of(hand) for hand in hands])
    gone = set_of([*dead, *(card for hand in rules.hands or () for card in hand)])
    gone &= state.position.deck
    rounds_left = given.get("rounds_left", rules.rounds)
    history = state.history
    if gone:
        history += f" dead:{written(gone, '')}"
    if rounds_left != rules.rounds:
        history += f" rounds_left:{rounds_left}"
    if vetoes != rules.vetoes:
        history += f" vetoes:{','.join(map(str, vetoes))}"
    position = Position(state.position.hands, state.position.deck ^ gone, rounds_left, vetoes)
    if position.deck.bit_count() < (needed := rounds_left + sum(vetoes)):
        raise SituationError(
            f"The deck could run out: it has {position.deck.bit_count()} cards with the turned "
            f"one, and the rounds and vetoes left may need {needed}. Check dead and rounds_left."
        )
    return Turning(rules, position, history)


def turn(state: Turning, card: int) -> Deciding:
    if not state.position.deck >> card & 1:
        holders = [seat for seat, hand in enumerate(state.position.hands) if hand >> card & 1]
        where = f"in seat {holders[0]}'s hand" if holders else "already dead"
        if NAMES[card][0] not in state.rules.ranks:
            where = f"not in a deck with the ranks {state.rules.ranks}"
        raise SituationError(f"The turned card {NAMES[card]} is {where}. Check it.")
    return state.child(NAMES[card])


def past_vetoes(state: Deciding, until: int | None = None) -> Deciding:
    """Let the seats pass that are asked before `until`, or all of them."""
    while isinstance(state, Asking) and state.askers[0] != until:
        after = state.child(PASS)
        assert not isinstance(after, Turning)
        state = after
    return state


def replay(rules: Rules, history: str) -> Deciding:
    """Play a history through. Passes before a bid may be left out."""
    before, *parts = _STEP.split(history.strip().lstrip("\ufeff"))
    if before or not parts:
        raise SituationError(
            f"Cannot read the history {short_repr(history)}. Write it as {_EXAMPLE}."
        )
    pairs = zip(parts[::2], parts[1::2], strict=True)
    steps = [(key.lower(), said.strip(" ,;\r\n\t")) for key, said in pairs]
    readers = start_readers(rules)
    start: dict[str, object] = {}
    while steps and steps[0][0] in readers and steps[0][0] not in start:
        start.update([steps.pop(0)])
    state: Turning | Deciding = starting_state(
        rules, read_all("step", start, readers, SituationError)
    )
    for number, (key, said) in enumerate(steps, len(start) + 1):
        try:
            state = _step(state, key, said)
        except SituationError as error:
            raise SituationError(f"Step {number}, {short_repr(f'{key}:{said}')}: {error}") from None
    if state.current_player() == TERMINAL:
        raise SituationError("The hand is over after this history. Leave out its last step.")
    if isinstance(state, Turning):
        raise SituationError("A card is turned after this history. Add it, as in turn:Qh.")
    return state


def _step(state: Turning | Deciding, key: str, said: str) -> Turning | Deciding:
    if state.current_player() == TERMINAL:
        raise SituationError("The hand is already over. End the history earlier.")
    if isinstance(state, Turning) and key == "turn":
        return turn(state, read("turn", said, read_card, SituationError))
    if isinstance(state, Asking) and key == "veto":
        return state.child(read("veto", said, one_of(*state.legal_actions()), SituationError))
    if not isinstance(state, Turning) and key == "bid":
        bids = read("bid", said.replace("/", " "), read_cards, SituationError)
        if len(bids) != state.rules.players:
            raise SituationError("Give one card for each seat, in their order.")
        for seat, (bid, hand) in enumerate(zip(bids, state.position.hands, strict=True)):
            if not hand >> bid & 1:
                raise SituationError(f"Seat {seat} holds {written(hand)}. Give one of these.")
        bidding = past_vetoes(state)
        assert isinstance(bidding, Bidding)
        return bidding.shown(bids)
    due = {Turning: "turn", Asking: "veto", Bidding: "bid"}[type(state)]
    raise SituationError(f"A {due} comes next. Write a history as {_EXAMPLE}.")


def full_history(target: Deciding) -> str:
    """Find a history from the deal that ends in the same decision. It suits small games only."""
    rules, goal = target.rules, target.position
    if not re.search("dead:|rounds_left:|vetoes:", target.history):
        return target.history
    stack: list[Any] = [first_state(rules)]
    seen = set()
    while stack:
        state = stack.pop()
        if isinstance(state, Dealing):
            if (sum(state.hands) | state.hand) & goal.deck:
                continue
        else:
            here, key = state.position, replace(state, history="")
            if key == replace(target, history=""):
                return str(state.history)
            spent = any(left < kept for left, kept in zip(here.vetoes, goal.vetoes, strict=True))
            if (
                goal.deck & ~here.deck
                or here.rounds_left < goal.rounds_left
                or spent
                or key in seen
            ):
                continue
            seen.add(key)
        moves = state.legal_actions() or [card for card, _ in state.chance_outcomes()]
        stack += map(state.child, moves)
    raise SituationError(
        "No history of this game leads to this position. List every card that has left play in "
        "dead, or solve with the method 'auto', which answers for any position."
    )
