"""Reads a decision in any battle of a two-player match."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bluffsolve.games.bidding_war.present import Present, read_battle, read_keywords, read_present
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.situation import Situation, check_cards
from bluffsolve.games.bidding_war.standing import Standing, standing_at
from bluffsolve.games.bidding_war.state import event
from bluffsolve.games.errors import SituationError


class InMatch(NamedTuple):
    battle: Situation  # as if it were the first: its seat is the place in the guessing order
    seat: int
    standing: Standing
    seen: tuple[int, ...]  # empty with independent draws, where they say nothing
    history: str
    notes: tuple[str, ...] = ()
    present: Present | None = None  # if all is known since the deal


def read_in_match(rules: Rules, keywords: Mapping[str, object]) -> InMatch:
    values, words = read_keywords(rules, keywords)
    seat, seen, score = values.pop("seat", None), values.pop("seen", ()), values.pop("score", ())
    if not (seen or any(score)) or sum(word.startswith("card:") for word in words) > 1:
        return _told_whole(rules, read_present(rules, keywords))

    moves = [word for word in words if word.startswith(("guess:", "bid:"))]
    place = len(moves or values.get("bids", ()) or values.get("guesses", ())) % 2
    first = 0 if seat is None else (seat - place) % 2
    battle = read_battle(rules, values, words, first, seat)
    score, notes = _checked_score(rules, seen, score)
    if score[0] != score[1] and seat is None:
        raise SituationError("Say which of the two numbers in score is yours: seat=0 or seat=1.")
    standing = standing_at(rules, (rules.stack or 0) - sum(score) // 2, score[first])
    seen = tuple(sorted(seen)) if rules.draws == "deck" else ()
    before = [event("seen", seen)[1]] * bool(seen) + [event("score", score)[1]]
    found = _placed(rules, battle, first, standing, seen, before)
    return found._replace(notes=notes)


def _told_whole(rules: Rules, found: Present) -> InMatch:
    start, table = found.start, found.start.table
    standing = standing_at(
        rules, table.dealt[0], len(table.face_up[start.seat_at(0)]), start.number
    )
    seen = tuple(sorted(table.face_up[0] + table.face_up[1])) if rules.draws == "deck" else ()
    battle = replace(found.battle, war_cards=tuple(sorted(found.battle.war_cards)))
    return InMatch(battle, found.seat, standing, seen, found.history, (), found)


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
