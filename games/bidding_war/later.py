"""Reads a decision in any battle of a two-player match."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from bluffsolve.games.bidding_war.rules import CALL, Rules
from bluffsolve.games.bidding_war.situation import READERS, Situation, check_cards, read_situation
from bluffsolve.games.bidding_war.standing import Standing, opening, standing_at
from bluffsolve.games.bidding_war.state import Arming, Dealing, Phase, event, first_state
from bluffsolve.games.errors import SituationError, shown
from bluffsolve.games.values import read_all


class InMatch(NamedTuple):
    battle: Situation  # as if it were the first: its seat is the place in the guessing order
    seat: int
    standing: Standing
    seen: tuple[int, ...]  # empty with independent draws, where they say nothing
    history: str
    notes: tuple[str, ...] = ()


def read_in_match(rules: Rules, keywords: Mapping[str, object]) -> InMatch:
    values = read_all("situation keyword", keywords, READERS, SituationError)
    seat, words = values.pop("seat", None), [word.lower() for word in values.pop("history", ())]
    if seat not in (None, 0, 1):
        raise SituationError(f"There is no seat {seat}. Seats run from 0 to 1.")
    while words and (key := words[0].partition(":")[0]) in ("seen", "score") and key not in values:
        told = {key: words.pop(0).partition(":")[2].replace("+", " ")}
        values |= read_all("word", told, READERS, SituationError)
    seen, score = values.pop("seen", ()), values.pop("score", ())
    starts = [place for place, word in enumerate(words) if word.startswith("card:")]
    if len(starts) > 1:
        if seen or score:
            raise SituationError("history already says everything. Leave out seen and score.")
        return _after_battles(rules, words[: starts[-1]], words[starts[-1] :], values, seat)
    if not (seen or any(score)):
        battle = _battle(rules, values, words, 0, seat)
        return InMatch(battle, battle.seat, opening(rules), (), battle.history())

    moves = [word for word in words if word.startswith(("guess:", "bid:"))]
    place = len(moves or values.get("bids", ()) or values.get("guesses", ())) % 2
    first = 0 if seat is None else (seat - place) % 2
    battle = _battle(rules, values, words, first, seat)
    score, notes = _checked_score(rules, seen, score)
    if score[0] != score[1] and seat is None:
        raise SituationError("Say which of the two numbers in score is yours: seat=0 or seat=1.")
    standing = standing_at(rules, (rules.stack or 0) - sum(score) // 2, score[first])
    seen = tuple(sorted(seen)) if rules.draws == "deck" else ()
    before = [event("seen", seen)[1]] * bool(seen) + [event("score", score)[1]]
    found = _placed(rules, battle, first, standing, seen, before)
    return found._replace(notes=notes)


def _checked_score(
    rules: Rules, seen: Sequence[int], score: Sequence[int]
) -> tuple[Sequence[int], tuple[str, ...]]:
    stack, notes = rules.stack or 0, ()
    if (rules.battles or stack) < stack:
        raise SituationError("With a limit on battles, their number matters. Give the history.")
    if len(seen) % 2:
        raise SituationError(
            f"seen has {len(seen)} cards, and battles use them in pairs. List the battle, bonus "
            "and war cards of every earlier battle."
        )
    if not score:
        score = (len(seen) // 4 * 2, len(seen) - len(seen) // 4 * 2)
        if score[0] != score[1] or rules.payoff == "win":
            raise SituationError("Give score too: each seat's face-up cards, such as score=2,0.")
        return score, ("No score was given, so it is taken to be level.",)
    if len(score) != 2 or score[0] % 2 or score[1] % 2 or sum(score) >= 2 * stack:
        raise SituationError(
            f"score is {list(score)}. Give the two seats' face-up cards: even numbers, which add "
            f"up to less than {2 * stack}."
        )
    if len(seen) != sum(score) and (seen or rules.draws == "deck"):
        raise SituationError(
            f"score counts {sum(score)} face-up cards, and seen lists {len(seen)}. List them all, "
            "or use the parameter draws=independent, which counts no cards."
        )
    return score, notes


def _battle(
    rules: Rules, values: Mapping[str, Any], words: Sequence[str], first: int, seat: int | None
) -> Situation:
    """Read the present battle, with the first guesser's card first among those shown."""
    swapped = [
        "shown:" + "+".join(word[6:].split("+")[::-1]) if first and word[:6] == "shown:" else word
        for word in words
        if not word.startswith("from:")
    ]
    found = read_situation(replace(rules, battles=1), {**values, "history": swapped})
    assert isinstance(found, Situation)
    if seat not in (None, (first + found.seat) % 2):
        raise SituationError(
            f"It is seat {1 - (seat or 0)}'s turn, not seat {seat}'s. "
            "Give every guess and bid made so far, by all players."
        )
    return found


def _placed(
    rules: Rules,
    battle: Situation,
    first: int,
    standing: Standing,
    seen: tuple[int, ...],
    before: Sequence[str],
) -> InMatch:
    fresh = battle.war_cards if standing.left > 2 else ()  # later ones may be face-up cards
    check_cards(rules, [*seen, *(battle.shown or [battle.card]), *fresh])
    history = replace(battle, shown=battle.shown[:: 1 - 2 * first]).history()
    return InMatch(battle, (first + battle.seat) % 2, standing, seen, " ".join([*before, history]))


def _after_battles(
    rules: Rules,
    earlier: Sequence[str],
    words: Sequence[str],
    values: Mapping[str, Any],
    seat: int | None,
) -> InMatch:
    state: Phase = first_state(rules)
    for place, word in enumerate(earlier):
        try:
            state = _replayed(state, word, earlier[place:])
        except (SituationError, ValueError, LookupError, StopIteration):
            raise SituationError(
                f"Word {place + 1} of the history, {shown(word)}, cannot follow those before it. "
                "Check it, and the cards that its battle shows."
            ) from None
    if not isinstance(state, Dealing) or state.battle.cards:
        raise SituationError("No battle begins at the last card: of the history. Check the end.")
    table, first = state.battle.table, state.battle.number % 2
    battle = _battle(rules, values, words, first, seat)
    view = state.information_state_string((first + battle.seat) % 2).split()
    for place, (word, expected) in enumerate(zip(earlier, view, strict=False)):
        if Counter(word) != Counter(expected):  # a pair of war cards may be in either order
            raise SituationError(
                f"Word {place + 1} of the history is {shown(word)}, where the seat that is to act "
                f"has seen {shown(expected)}. Check it."
            )
    standing = standing_at(rules, table.dealt[0], len(table.face_up[first]), state.battle.number)
    seen = tuple(sorted(table.face_up[0] + table.face_up[1])) if rules.draws == "deck" else ()
    return _placed(rules, battle, first, standing, seen, view)


def _replayed(state: Phase, word: str, ahead: Sequence[str]) -> Phase:
    """Make a word's moves. The cards that it hides are found in the next `shown`."""

    def numbers(text: str) -> list[int]:
        return [int(number) for number in text.partition(":")[2].split("+")]

    kind = word.partition(":")[0]
    moves: Sequence[Any] = ()
    if kind == "card":
        moves = numbers(next(later for later in ahead if later.startswith("shown:")))
    elif kind == "war":
        cards = numbers(next(later for later in ahead if later.startswith("shown:")))
        for hand in (cards[:2], cards[2:]):
            pairs = (
                [pair for pair, _ in state.chance_outcomes()] if isinstance(state, Arming) else []
            )
            state = state.child(
                next(p for p in pairs if sorted(d.value for d in p) == sorted(hand))
            )
    elif kind != "shown":
        moves = [CALL] if word == CALL else numbers(word)
    for move in moves:
        state = state.child(move)
    return state
