"""Bidding War's positions, for the explorer and the reports."""

import random
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import combinations_with_replacement

from bluffsolve.analysis.families.bidding_war.locks import FixedMove, LockedView
from bluffsolve.analysis.families.bidding_war.panels import guess_panels, war_panels
from bluffsolve.analysis.line import Line
from bluffsolve.analysis.mapper import Advise, Deal, Holding, HoldingList, Lock, Mapper, Panel
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.parsing import BiddingSituation
from bluffsolve.games.bidding_war.state import Arming, Bidding, Bonus, Dealing, event
from bluffsolve.games.bidding_war.table import STACK, Draw


class BiddingWarMapper(Mapper):
    """A holding is a battle card, or a pair of war cards. Its group is their sum."""

    game: BiddingWar

    def deal(self, state: Dealing | Bonus | Arming) -> Deal:
        outcomes = sorted(outcome for outcome, _ in state.chance_outcomes())
        if isinstance(state, Arming):
            seat = state.fighters[len(state.hands)]
            pairs = [(pair, " + ".join(map(_drawn, pair))) for pair in outcomes]
            return Deal(f"Seat {seat}'s war cards", pairs, seat)
        cards = [(card, str(card)) for card in outcomes]
        if isinstance(state, Bonus):
            return Deal(f"Bonus card from seat {state.givers[len(state.taken)]}", cards)
        return Deal(f"Seat {len(state.battle.cards)}'s card", cards, len(state.battle.cards))

    def holdings(self, situation: BiddingSituation, line: Line | None) -> HoldingList:
        values, words = [*self.game.rules.counts], situation.history.split()
        kind = "war" if situation.battle.war_cards else "card"
        place = max(at for at, word in enumerate(words) if word.startswith(f"{kind}:"))
        own = tuple(map(int, words[place].partition(":")[2].split("+")))

        def holding(cards: tuple[int, ...], main: bool = True) -> Holding:
            history = " ".join([*words[:place], event(kind, cards)[1], *words[place + 1 :]])
            return Holding(" + ".join(map(str, cards)), history, str(sum(cards)), main)

        if kind == "card":
            return HoldingList("Card", [holding((value,)) for value in values])
        pairs: list[tuple[int, ...]] = sorted(combinations_with_replacement(values, 2), key=sum)
        pairs = [own if sorted(own) == [*pair] else pair for pair in pairs]
        by_sum = {sum(pair): pair for pair in [*reversed(pairs), own]}
        return HoldingList(
            "War cards", [holding(pair, by_sum[sum(pair)] == pair) for pair in pairs]
        )

    def panels(self, advise: Advise, rng: random.Random) -> list[Panel]:
        return [*guess_panels(self.game, advise), *war_panels(self.game, advise)]

    def round_start(self, line: Line) -> int:
        """The guesses of a battle are one round, and the bids of its war another."""
        state = line.state
        return len(line.moves) - len(state.bids if isinstance(state, Bidding) else state.guesses)

    def locked_situation(
        self, situation: BiddingSituation, locks: Sequence[Lock]
    ) -> BiddingSituation:
        fixed = tuple(
            FixedMove(line.moves[self.round_start(line) :], action, int(group) if group else None)
            for line, action, group in locks
        )
        known = {
            each.name: getattr(situation.battle, each.name) for each in fields(situation.battle)
        }
        view, present = LockedView(**known, fixed=fixed), situation.present
        if present:  # the order of its war cards may matter
            present = present._replace(battle=replace(view, war_cards=present.battle.war_cards))
        return replace(situation, battle=view, present=present)


def _drawn(card: Draw) -> str:
    return str(card.value) if card.pile == STACK else f"{card.value} (seat {card.pile}'s pile)"
