"""Reads what a player can see of one battle, from keywords or a history, and checks it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bluffsolve.games.bidding_war.rules import Rules, card_value, closest
from bluffsolve.games.bidding_war.state import event
from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.values import Reader, integer, list_of, optional, read_all, text

READERS: dict[str, Reader[Any]] = {
    "card": optional(card_value),
    "guesses": list_of(integer()),
    "opponent_card": list_of(card_value),
    "war_cards": list_of(card_value),
    "bids": list_of(integer()),
    "seen": list_of(card_value),
    "score": list_of(integer(0)),
    "seat": optional(integer(0)),
    "history": list_of(text),
}
_WORD = re.compile(
    r"call|(card|guess|bid):[0-9]{1,9}|(shown|war|bonus|from):[0-9]{1,9}(\+[0-9]{1,9})*"
)
_FIRST_BATTLE = re.compile(r"card( guess)*( shown war( bid)*)?")
_EXAMPLE = "card:7 guess:13 guess:11 shown:7+5 war:4+10 bid:25"


@dataclass(frozen=True, slots=True, kw_only=True)
class BattleView:
    """What a seat knows of one battle and its war. Seats count from the first guesser."""

    seat: int
    card: int
    guesses: tuple[int, ...]
    shown: tuple[int, ...] = ()  # in a war: the battle cards, by seat
    war_cards: tuple[int, ...] = ()
    bids: tuple[int, ...] = ()

    def history(self) -> str:
        events = [event("card", [self.card]), *(event("guess", [g]) for g in self.guesses)]
        if self.war_cards:
            events += [event("shown", self.shown), event("war", self.war_cards)]
            events += [event("bid", [bid]) for bid in self.bids]
        return " ".join(word for _, word in events)


def read_keywords(rules: Rules, keywords: Mapping[str, object]) -> tuple[dict[str, Any], list[str]]:
    """Return the keywords, with `seen` and `score` from either place, and the history's words."""
    values = read_all("situation keyword", keywords, READERS, SituationError)
    words = [word.lower() for word in values.pop("history", ())]
    if (seat := values.get("seat")) is not None and seat >= rules.players:
        raise SituationError(f"There is no seat {seat}. Seats run from 0 to {rules.players - 1}.")
    while words and (key := words[0].partition(":")[0]) in ("seen", "score") and key not in values:
        told = {key: words.pop(0).partition(":")[2].replace("+", " ")}
        values |= read_all("word", told, READERS, SituationError)
    return values, words


def read_battle(
    rules: Rules, values: Mapping[str, Any], words: Sequence[str], first: int, seat: int | None
) -> BattleView:
    """Read one battle, in which `first` guesses first. Its cards come in the guessing order."""
    words = [
        "shown:" + "+".join(rotated(word[6:].split("+"), first)) if word[:6] == "shown:" else word
        for word in words
        if not word.startswith("from:")
    ]
    for word in words:
        if not _WORD.fullmatch(word):
            raise SituationError(
                f"{short_repr(word)} is not a word of a history. One reads like '{_EXAMPLE}'."
            )
    if words and (extra := [name for name, value in values.items() if value not in (None, ())]):
        raise SituationError(f"history already says everything. Leave out {', '.join(extra)}.")
    found = _from_history(rules, words) if words else _from_keywords(rules, **values)
    if seat not in (None, due := (first + found.seat) % rules.players):
        raise SituationError(
            f"It is seat {due}'s turn, not seat {seat}'s. "
            "Give every guess and bid made so far, by all players."
        )
    return found


def rotated(items: Sequence[Any], first: int) -> tuple[Any, ...]:
    return (*items[first:], *items[:first])


def _from_history(rules: Rules, words: Sequence[str]) -> BattleView:
    kinds = [word.partition(":")[0] for word in words]
    if not _FIRST_BATTLE.fullmatch(" ".join(kinds)):
        raise SituationError(
            f"The history {short_repr(' '.join(words))} does not end at a decision of this game. "
            f"Stop it where the seat must act, as in '{_EXAMPLE}'."
        )
    found: dict[str, tuple[int, ...]] = dict.fromkeys(("guess", "shown", "war", "bid"), ())
    for kind, word in zip(kinds, words, strict=True):
        found[kind] = found.get(kind, ()) + tuple(map(int, word.partition(":")[2].split("+")))
    others = list(found["shown"])
    (card,) = found["card"]
    if card in others:
        others.remove(card)
    if found["shown"] and len(others) == len(found["shown"]):
        raise SituationError(f"The shown cards must include the seat's own card, {card}.")
    situation = _from_keywords(rules, card, found["guess"], others, found["war"], found["bid"])
    if found["shown"] and found["shown"][situation.seat] != card:
        raise SituationError(
            f"It is seat {situation.seat}'s turn, which showed {found['shown'][situation.seat]}, "
            f"not {card}. List the shown cards by seat, and give every bid made so far."
        )
    return BattleView(
        seat=situation.seat,
        card=card,
        guesses=situation.guesses,
        shown=found["shown"],
        war_cards=situation.war_cards,
        bids=situation.bids,
    )


def _from_keywords(
    rules: Rules,
    card: int | None = None,
    guesses: tuple[int, ...] = (),
    opponent_card: Sequence[int] = (),
    war_cards: tuple[int, ...] = (),
    bids: tuple[int, ...] = (),
) -> BattleView:
    if card is None:
        raise SituationError(
            f"Say which card you hold, such as card={rules.deck[len(rules.deck) // 2]}, "
            "and any guesses made so far."
        )
    check_cards(rules, [card, *opponent_card, *war_cards])
    _check_guesses(rules, guesses)
    if not (opponent_card or war_cards or bids or len(guesses) == rules.players):
        return BattleView(seat=len(guesses), card=card, guesses=guesses)

    if len(opponent_card) != rules.players - 1:
        raise SituationError(
            "After the last guess, the only decisions are in a war. Give the shown opponent_card "
            f"({rules.players - 1} in all, by seat) and your war_cards, or only the guesses made "
            "before your turn."
        )
    total = card + sum(opponent_card)
    if not guesses and rules.players == 2:
        guesses = (total - 1, total + 1)
        if not set(guesses) <= set(rules.guesses):
            raise SituationError(f"No two guesses tie on a sum of {total}, so no war follows.")
    if len(guesses) != rules.players:
        raise SituationError(f"A war follows {rules.players} guesses. Give them all, in order.")
    fighters = closest(guesses, total)
    if len(fighters) == 1:
        raise SituationError(
            f"The cards add up to {total}, so the guess {guesses[fighters[0]]} wins and no war "
            "follows. Check the cards and the guesses."
        )
    if len(war_cards) != 2:
        raise SituationError(f"Give your own two war_cards, not {len(war_cards)}.")
    _check_bids(rules, bids)
    seat = fighters[len(bids) % 2]
    return BattleView(
        seat=seat,
        card=card,
        guesses=guesses,
        shown=(*opponent_card[:seat], card, *opponent_card[seat:]),
        war_cards=tuple(sorted(war_cards)),
        bids=bids,
    )


def check_cards(rules: Rules, cards: Sequence[int]) -> None:
    for value, count in Counter(cards).items():
        if value not in rules.counts:
            values = ", ".join(map(str, rules.counts))
            raise SituationError(f"The deck has no card {value}. Its values are {values}.")
        if rules.draws == "deck" and count > rules.counts[value]:
            raise SituationError(
                f"The situation has {count} cards of value {value}, and the deck only "
                f"{rules.counts[value]}. Check the cards."
            )


def _check_guesses(rules: Rules, guesses: Sequence[int]) -> None:
    if len(guesses) > rules.players:
        raise SituationError(f"A battle has {rules.players} guesses, not {len(guesses)}.")
    for place, guess in enumerate(guesses):
        if guess not in rules.guesses:
            low, high = rules.guesses[0], rules.guesses[-1]
            raise SituationError(f"The guess {guess} is illegal: guesses run from {low} to {high}.")
        if guess not in rules.legal_guesses(guesses[:place]):
            raise SituationError(
                f"The guess {guess} is illegal: it must be at least 2 away from "
                f"{' and '.join(map(str, guesses[:place]))}."
            )


def _check_bids(rules: Rules, bids: Sequence[int]) -> None:
    for place, bid in enumerate(bids):
        if bid in rules.legal_raises(bids[:place]):
            continue
        if place == rules.max_bids:
            why = f"with max_bids={place}, a call must follow {bids[place - 1]}"
        elif bid in rules.bids:
            why = f"it must be higher than {bids[place - 1]}"
        else:
            why = f"bids run from {rules.bids[0]} to {rules.bids[-1]}"
        raise SituationError(f"The bid {bid} is illegal: {why}.")
