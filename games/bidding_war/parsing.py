"""Reads the keywords of `recommend`, for any battle of any variant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bluffsolve.games.bidding_war.present import Present, read_present
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.situation import (
    BattleView,
    check_cards,
    read_battle,
    read_keywords,
)
from bluffsolve.games.bidding_war.standing import Standing, is_match, standing_at
from bluffsolve.games.bidding_war.state import event
from bluffsolve.games.errors import SituationError
from bluffsolve.games.protocol import Situation


@dataclass(frozen=True, kw_only=True)
class BiddingSituation(Situation):
    """A guess or a bid, and what is known of the game around its battle."""

    seat: int
    battle: BattleView
    present: Present | None = None  # None with battles=1, or in a match that was only summed up
    standing: Standing | None = None  # in a match
    seen: tuple[int, ...] = ()  # in a match; empty with independent draws, where they say nothing


def parse(rules: Rules, keywords: Mapping[str, object]) -> BiddingSituation:
    values, words = read_keywords(rules, keywords)
    seat, seen, score = values.pop("seat", None), values.pop("seen", ()), values.pop("score", ())
    summed_up = bool(seen or any(score))
    if rules.battles == 1:
        if summed_up:
            raise SituationError(
                "With battles=1 there is no earlier battle. Leave out seen and score."
            )
        battle = read_battle(rules, values, words, 0, seat)
        return BiddingSituation(seat=battle.seat, history=battle.history(), battle=battle)
    if (seen or score) and sum(word.startswith("card:") for word in words) > 1:
        raise SituationError("history already says everything. Leave out seen and score.")
    if summed_up and is_match(rules):
        return _from_score(rules, values, words, seat, seen, score)
    present = read_present(rules, values, words, seat, seen)
    found = BiddingSituation(
        seat=present.seat,
        history=present.history,
        from_the_deal=not summed_up,
        battle=present.battle,
        present=present,
    )
    if not is_match(rules):
        return found
    start, table = present.start, present.start.table
    won = len(table.face_up[start.seat_at(0)])
    return replace(
        found,
        battle=replace(found.battle, war_cards=tuple(sorted(found.battle.war_cards))),
        standing=standing_at(rules, table.dealt[0], won, start.number),
        seen=_counted(rules, table.face_up[0] + table.face_up[1]),
    )


def _counted(rules: Rules, seen: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(seen)) if rules.draws == "deck" else ()


def _from_score(
    rules: Rules,
    values: Mapping[str, Any],
    words: Sequence[str],
    seat: int | None,
    seen: Sequence[int],
    score: Sequence[int],
) -> BiddingSituation:
    moves = [word for word in words if word.startswith(("guess:", "bid:"))]
    place = len(moves or values.get("bids", ()) or values.get("guesses", ())) % 2
    first = 0 if seat is None else (seat - place) % 2
    battle = read_battle(rules, values, words, first, seat)
    score, notes = _checked_score(rules, seen, score)
    if score[0] != score[1] and seat is None:
        raise SituationError("Say which of the two numbers in score is yours: seat=0 or seat=1.")
    standing = standing_at(rules, (rules.stack or 0) - sum(score) // 2, score[first])
    seen = _counted(rules, seen)
    fresh = battle.war_cards if standing.left > 2 else ()  # later ones may be face-up cards
    check_cards(rules, [*seen, *(battle.shown or [battle.card]), *fresh])
    told = [
        event("score", score)[1],
        replace(battle, shown=battle.shown[:: 1 - 2 * first]).history(),
    ]
    return BiddingSituation(
        seat=(first + battle.seat) % 2,
        history=" ".join([event("seen", seen)[1], *told] if seen else told),
        notes=notes,
        from_the_deal=False,
        battle=battle,
        standing=standing,
        seen=seen,
    )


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
