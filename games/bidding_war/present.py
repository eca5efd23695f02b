"""Reads a decision in any battle of any variant, with the table at which that battle began."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from bluffsolve.games.bidding_war.rules import CALL, Rules
from bluffsolve.games.bidding_war.situation import BattleView, check_cards, read_battle, rotated
from bluffsolve.games.bidding_war.state import Arming, Battle, Dealing, Phase, event, first_state
from bluffsolve.games.bidding_war.table import Table
from bluffsolve.games.errors import SituationError, short_repr


class Present(NamedTuple):
    """A decision, with the table at which its battle began."""

    battle: BattleView  # as if it were the first: its seat is the place in the guessing order
    seat: int
    start: Battle  # before its cards are dealt
    war: Arming | None  # in a war: the state before the war cards are drawn
    history: str


def read_present(
    rules: Rules, values: Mapping[str, Any], words: list[str], seat: int | None, seen: Sequence[int]
) -> Present:
    starts = [place for place, word in enumerate(words) if word.startswith("card:")]
    earlier, words = (words[: starts[-1]], words[starts[-1] :]) if starts[1:] else ([], words)
    state = _replayed(rules, tuple(earlier)) if earlier else _without(rules, seen)
    battle = read_battle(rules, values, words, state.battle.seat_at(0), seat)
    return place_battle(state, battle, earlier, words)


def place_battle(
    state: Dealing, battle: BattleView, earlier: Sequence[str] = (), words: Sequence[str] = ()
) -> Present:
    """Check a battle against the state in which it began, and the history that led there."""
    first, seat = state.battle.seat_at(0), state.battle.seat_at(battle.seat)
    view = state.information_state_string(seat).split()
    for place, (word, expected) in enumerate(zip(earlier, view, strict=False)):
        if Counter(word) != Counter(expected):  # a pair of war cards may be in either order
            raise SituationError(
                f"Word {place + 1} of the history is {short_repr(word)}, where the seat that is "
                f"to act has seen {short_repr(expected)}. Check it."
            )
    cards = rotated(battle.shown, -first)
    told = replace(battle, shown=cards).history().split()
    if not battle.war_cards:
        _check_draw(state.battle, seat, battle.card)
        return Present(battle, seat, state.battle, None, " ".join(view + told))
    war = _to_war(state, cards, battle.guesses)
    if not war.from_one_deck:  # the order of the cards, and whose piles gave them, matter
        drawn = [_numbers(word) for word in words if word.startswith("war:")]
        battle, told = replace(battle, war_cards=(drawn or [battle.war_cards])[0]), [*words] or told
    else:
        _check_unseen(war.battle, battle.war_cards)
    return Present(battle, seat, state.battle, war, " ".join(view + told))


def _numbers(word: str) -> tuple[int, ...]:
    return tuple(int(number) for number in word.partition(":")[2].split("+"))


def _without(rules: Rules, seen: Sequence[int]) -> Dealing:
    """Start a battle from a deck less some cards, with stacks that are deep enough for a war."""
    state = first_state(rules)
    if not seen or rules.draws != "deck":
        return state
    check_cards(rules, seen)
    unseen = tuple((rules.counts - Counter(seen)).elements())
    if len(unseen) < rules.players:
        raise SituationError(
            f"seen leaves {len(unseen)} cards for {rules.players} players. Check it. Once won "
            "cards come round again, give the history."
        )
    table = Table.deal(rules)._replace(unseen=unseen)
    return Dealing(replace(state.battle, table=table), (event("seen", sorted(seen)),))


def _check_draw(battle: Battle, seat: int, card: int) -> None:
    possible = sorted({draw.value for draw, _ in battle.table.draws(battle.rules, seat)})
    if card not in possible:
        raise SituationError(
            f"Seat {seat} cannot hold a {card} here: the cards that it can draw are "
            f"{', '.join(map(str, possible))}. Check the card, and the earlier battles."
        )


def _check_unseen(battle: Battle, cards: Sequence[int]) -> None:
    rules = battle.rules
    check_cards(rules, [*(rules.counts - Counter(battle.table.unseen)).elements(), *cards])


def _to_war(state: Phase, cards: Sequence[int], guesses: Sequence[int]) -> Arming:
    for seat, card in enumerate(cards):
        _check_draw(state.battle, seat, card)
        state = state.child(card)
    for guess in guesses:
        state = state.child(guess)
    if not isinstance(state, Arming):
        raise SituationError("A player has too few cards for this war, so the game is over.")
    return state


@lru_cache(maxsize=256)
def _replayed(rules: Rules, words: tuple[str, ...]) -> Dealing:
    state: Phase = first_state(rules)
    for place, word in enumerate(words):
        try:
            state = _after_word(state, word, words[place:])
        except (SituationError, ValueError, LookupError, StopIteration):
            raise SituationError(
                f"Word {place + 1} of the history, {short_repr(word)}, cannot follow those "
                "before it. Check it, and the cards that its battle shows."
            ) from None
    if not isinstance(state, Dealing) or state.battle.cards:
        raise SituationError("No battle begins at the last card: of the history. Check the end.")
    return state


def _after_word(state: Phase, word: str, ahead: Sequence[str]) -> Phase:
    """Make a word's moves. The cards that it hides are found in the next `shown`."""
    kind, showings = word.partition(":")[0], (w for w in ahead if w.startswith("shown:"))
    moves: Sequence[Any] = ()
    if kind == "card":
        moves = _numbers(next(showings))
    elif kind in ("war", "bid") and isinstance(state, Arming):
        cards = _numbers(next(showings))
        for hand in (cards[:2], cards[2:]):
            pairs = {tuple(d.value for d in pair): pair for pair, _ in state.chance_outcomes()}
            state = state.child(pairs.get(hand) or pairs[hand[::-1]])
        moves = _numbers(word) if kind == "bid" else ()
    elif kind != "shown":
        moves = [CALL] if word == CALL else _numbers(word)
    for move in moves:
        state = state.child(move)
    return state
