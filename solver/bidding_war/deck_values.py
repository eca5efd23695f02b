"""What the rest of a two-player match is worth, for the deck that it will be played with.

A value is that of the match with independent draws, plus the mean of a learned table over all pairs
of the deck's cards. Taking out cards at random does not change such a mean on average. So bonus
cards and war cards need no listing: the deck before them stands for all the decks after them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.standing import WAR, Standing, after, final_payoff
from bluffsolve.solver.bidding_war.match import MatchAnswer, one_battle
from bluffsolve.solver.bidding_war.quick_guesses import QuickAnswer, QuickGuesses
from bluffsolve.solver.runtime.arrays import Floats, Ints

Stage = tuple[int, int]  # a standing's cards left and battles left
SMALL_DECK = 10  # cards. A war from more is worth about the same, whatever they are.
SHORT_STACK = 2  # with no more cards than this, a war draws on the face-up piles


class Fit(NamedTuple):
    """A table over pairs of card values, and how far it misses on decks that it has not seen."""

    table: Floats
    miss: float


@dataclass(frozen=True, kw_only=True)
class DeckValues:
    """Values for the seat that guesses first, without the stake. A deck is a count by card value.

    Attributes:
        shifts: what a standing is worth beyond the independent match, whatever the deck.
        stages: what a deck adds to a standing's value, in units of that standing's `slopes`.
        wars: by the cards left in a stack before the battle, what its war is worth to the opener.
        misses: by the cards left, the typical error of a value for one deck.
        lasting: by the cards left, an allowance for those errors of all later stages that do not
            average out over the decks.
    """

    rules: Rules
    answer: MatchAnswer
    shifts: dict[Standing, float]
    stages: dict[Stage, Floats]
    wars: dict[int, Fit]
    misses: Floats
    lasting: Floats

    @cached_property
    def battles(self) -> QuickGuesses:
        return QuickGuesses(one_battle(self.rules))

    @cached_property
    def slopes(self) -> dict[Standing, float]:
        """What one more card in the lead is worth at each standing."""
        slopes = dict[Standing, float]()
        for group in by_stage(self.answer.bounds).values():
            values = [sum(self.answer.bounds[now]) / 2 for now in group]
            rises = np.gradient(values, 4.0).tolist() if group[1:] else [1.0]
            slopes |= zip(group, rises, strict=True)
        return slopes

    def value(self, now: Standing, deck: Ints) -> float:
        if now.is_over:
            return final_payoff(self.rules, now)
        table = self.stages.get(stage_of(now))
        added = 0.0 if table is None else float((table * deals_of(deck)).sum())
        return self._base(now) + self.slopes[now] * added

    def _base(self, now: Standing) -> float:
        return sum(self.answer.bounds[now]) / 2 + self.shifts.get(now, 0.0)

    def stakes(self, now: Standing, deck: Ints) -> Floats:
        """Return the first guesser's value by outcome, by a win or a loss, and by both cards."""
        stakes = np.zeros((3, 2, len(deck), len(deck)))
        for outcome, lost in np.ndindex(3, 2):
            later = after(self.rules, now, outcome, not lost)
            if later.is_over:
                stakes[outcome, lost] = -final_payoff(self.rules, later)
                continue
            table = self.stages.get(stage_of(later))
            added = 0.0 if table is None else _after_each_deal(table, deck)
            stakes[outcome, lost] = -self._base(later) - self.slopes[later] * added
        return stakes

    def war_stakes(self, now: Standing, deck: Ints) -> Floats:
        """Return what a win and a loss are worth to a war's opener, by the cards not yet seen."""
        laters = (after(self.rules, now, WAR, wins) for wins in (True, False))
        return -np.array([self.value(later, deck) for later in laters])

    def war(self, now: Standing, deck: Ints) -> Fit:
        """Return what the war after each deal is worth to its opener, where a win is 1."""
        if now.left in self.wars:
            table, miss = self.wars[now.left]
            return Fit(_after_each_deal(table, deck).clip(-1.0, 1.0), miss)
        # A war from a large deck, or from the piles, is much like one with independent draws.
        miss = self.wars[max(self.wars)].miss if self.wars else 0.0
        if now.left <= SHORT_STACK and 2 * ((self.rules.stack or 0) - now.left) <= SMALL_DECK:
            miss = 1.0
        table = np.full((len(deck), len(deck)), self.answer.war.mean())
        return Fit(table, max(miss, float(np.ptp(self.answer.war)) / 2))

    def solve(self, now: Standing, deck: Ints, stakes: Floats) -> QuickAnswer:
        return self.battles.solve(deals_of(deck), by_result(stakes, self.war(now, deck).table))

    def alike(self, now: Standing) -> Standing:
        """Return one standing for all those whose battles differ by a constant alone."""
        other = 2 * ((self.rules.stack or 0) - now.left) - now.won
        enough = min(now.won, other) >= SHORT_STACK  # for any war that draws on the piles
        return now._replace(won=SHORT_STACK) if enough and self.rules.payoff == "cards" else now


def unlearned_values(rules: Rules, answer: MatchAnswer) -> DeckValues:
    """Return the values of the match with independent draws, for every deck."""
    misses, lasting = np.zeros((2, (rules.stack or 0) + 1))
    return DeckValues(
        rules=rules, answer=answer, shifts={}, stages={}, wars={}, misses=misses, lasting=lasting
    )


def stage_of(now: Standing) -> Stage:
    return now.left, now.battles


def by_stage(standings: Iterable[Standing]) -> dict[Stage, list[Standing]]:
    """Group standings, the last stage of a match first, and within a stage by the score."""
    groups = defaultdict[Stage, list[Standing]](list)
    for now in sorted(standings):
        groups[stage_of(now)].append(now)
    return dict(sorted(groups.items()))


def deck_without(rules: Rules, seen: Iterable[int]) -> Ints:
    gone = Counter(seen)
    return np.array([count - gone[value] for value, count in rules.counts.items()])


def deals_of(deck: Ints) -> Floats:
    ways = np.outer(deck, deck) - np.diag(deck)
    return np.asarray(ways / ways.sum())


def by_result(stakes: Floats, wars: Floats) -> Floats:
    """Turn stakes into those of `QuickGuesses`, given what each war is worth to its opener."""
    won, lost = stakes[WAR]
    return np.array([*stakes[0], *stakes[1], (won + lost) / 2 + (won - lost) / 2 * wars])


def _after_each_deal(table: Floats, deck: Ints) -> Floats:
    """Return a table's mean over the pairs of a deck, less each two cards that may be dealt."""
    rows, left = table @ deck - table.diagonal(), deck.sum() - 2
    return np.asarray((deck @ rows - 2 * (rows[:, None] + rows - table)) / (left * (left - 1)))
