"""Tells a seat what a move has shown it, from the words that its own history gained."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from bluffsolve.games.auction.state import Playing
from bluffsolve.games.bidding_war.state import Phase
from bluffsolve.games.dream_poker import state as poker
from bluffsolve.games.dream_poker.cards import NAMES
from bluffsolve.server.views import suited

_SENTENCES = {
    "card": "Your card: {said}.",
    "guess": "{who} guessed {said}.",
    "shown": "Cards shown: {said}.",
    "bonus": "An exact guess. Bonus cards: {said}.",
    "war": "A tie, so war. Your war cards: {said}.",
    "from": "A short stack drew from the pile of seat {said}.",
    "bid": "{who} bid {said}.",
    "call": "{who} called.",
    "turn": "Turned: {said}.",
    "veto": "{who} chose to {said}.",
    "offer": "You put in {said}.",
    "backs": "The backs in the lot: {said}.",
    "show": "Turned up: {said}.",
    "pass": "{who} passed.",
    "open": "{who} opened a bottle.",
}


def narrate(before: Any, after: Any, seat: int, names: Sequence[str]) -> list[str]:
    old, new = (state.information_state_string(seat).split() for state in (before, after))
    names = [*names[:seat], "You", *names[seat + 1 :]]
    who, told = names[max(before.current_player(), 0)], []
    for word in new[sum(takewhile(bool, map(str.__eq__, old, new))) :]:
        kind, _, said = word.partition(":")
        if isinstance(before, poker.Turning | poker.Bidding):
            said = re.sub("[2-9TJQKA][cdhs]", lambda name: suited(name[0]), said)
        if kind == "shown" and isinstance(before, Phase):
            said += f" = {sum(map(int, said.split('+')))}"
        if kind == "bid" and isinstance(before, poker.Bidding):
            told.append(f"Bids shown: {said.replace('/', ', ')}.")
        elif kind in _SENTENCES and isinstance(
            before, Phase | Playing | poker.Turning | poker.Asking
        ):
            told.append(
                _SENTENCES[kind].format(who=who, said=said.replace("+", " + ").replace("_", " "))
            )
    return told + _outcome(before, after, names)


def _outcome(before: Any, after: Any, names: Sequence[str]) -> list[str]:
    if isinstance(before, Phase) and after.battle.number > before.battle.number:
        gains = [
            now - then for now, then in zip(after.battle.scores, before.battle.scores, strict=True)
        ]
        return [f"{names[gains.index(max(gains))]} won the battle."]
    if isinstance(before, poker.Bidding) and isinstance(after, poker.Turning):
        winners = [
            names[s] for s, hand in enumerate(after.position.hands) if hand >> before.turned & 1
        ]
        return [f"{winners[0] if winners else 'Nobody'} took {suited(NAMES[before.turned])}."]
    if isinstance(before, Playing) and after.table.round > before.table.round:
        sale = after.table.sale
        return [
            f"{names[sale.buyer]} won the lot for {sale.price}." if sale else "Nobody took the lot."
        ]
    return []
