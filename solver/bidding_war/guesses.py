"""The two guesses of a battle, with each war replaced by a value. Payoffs leave out the stake."""

import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.solver.bidding_war.war import WarKey, war_key
from bluffsolve.solver.extensive.lp import maximin
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

MAX_VALUES, MAX_GUESSES = 15, 61


@dataclass(frozen=True, eq=False)
class Guessing:
    """One seat's guesses, and the other's that they were solved against."""

    first: Floats  # (cards, guesses)
    second: Floats  # (cards, first guesses, guesses); 0 where a guess is illegal


class Guesses:
    """The guessing game of a two-player battle.

    Axes are named a and b for the seats' cards, and g and h for their guesses.
    """

    def __init__(self, rules: Rules, seen: tuple[int, ...] = ()) -> None:
        """Set up a battle that is played alone, with the cards of a deck that were not seen."""
        values, guesses = np.array(list(rules.counts)), np.array(rules.guesses)
        counts = np.array([n - seen.count(value) for value, n in rules.counts.items()], dtype=float)
        ways = np.outer(counts, counts) - (np.diag(counts) if rules.draws == "deck" else 0)
        self.deals: Floats = ways / ways.sum()
        self.legal = np.array([np.isin(guesses, rules.legal_guesses([g])) for g in rules.guesses])

        miss = np.abs((values[:, None] + values)[:, :, None] - guesses)
        first, second = miss[:, :, :, None], miss[:, :, None, :]
        self._exact, self._lost = np.minimum(first, second) == 0, first > second
        unit = replace(rules, stake=1.0)
        self._set_stakes(np.array([unit.payoffs([cards, -cards]) for cards in (1, 2, 3)]))
        self._ties = (first == second) & self.legal

        tied = self._ties.any(axis=(2, 3)) & (self.deals > 0)
        keys = {
            (a, b): war_key(rules, *seen, *values[[a, b]].tolist()) for a, b in np.argwhere(tied)
        }
        self.wars: list[WarKey] = sorted(set(keys.values()))
        self._war_of = np.zeros(tied.shape, dtype=np.int64)
        for cards, key in keys.items():
            self._war_of[cards] = self.wars.index(key)

    def for_stakes(self, stakes: Floats) -> Self:
        """Return this battle with other payoffs for seat 0.

        Args:
            stakes: by outcome (plain, exact, war), by a win or a loss, and perhaps by a and b.
        """
        guesses = copy.copy(self)
        guesses._set_stakes(stakes)
        return guesses

    def _set_stakes(self, stakes: Floats) -> None:
        plain, exact, self._war = stakes.reshape(3, 2, *(stakes.shape[2:] or (1, 1)), 1, 1)
        won, lost = (np.where(self._exact, exact[side], plain[side]) for side in range(2))
        self.scale = float(np.abs(stakes).max())
        self._decided = np.where(self._lost, lost, won)

    def each_war(self, value: float) -> Floats:
        """Return war values that are all the same."""
        return np.full(len(self.wars) or 1, value)

    def payoffs(self, war_values: Floats) -> Floats:
        """Return seat 0's payoff by (a, b, g, h), given what each war is worth to its opener."""
        (won, lost), wars = self._war, war_values[self._war_of][:, :, None, None]
        fought: Floats = (won + lost) / 2 + (won - lost) / 2 * wars
        return np.asarray(np.where(self._ties, fought, self._decided))

    def solve(self, seat: int, war_values: Floats) -> Guessing:
        cards, guesses = len(self.deals), len(self.legal)
        counts = np.concatenate([np.full(cards, guesses), np.tile(self.legal.sum(axis=1), cards)])
        first = 2 + np.arange(cards * guesses).reshape(cards, guesses)
        legal = np.broadcast_to(self.legal, (cards, guesses, guesses))
        second = first[-1, -1] + np.cumsum(legal).reshape(legal.shape)
        a, b, g, h = np.nonzero((self.deals > 0)[:, :, None, None] & self.legal)
        payoffs = self.payoffs(war_values)[a, b, g, h]
        form = SequenceForm.build(
            owned=np.array([0, cards, len(counts)], dtype=np.uint32),
            starts=np.cumsum(np.concatenate([[2], counts])).astype(np.uint32),
            parents=(np.arange(len(counts)) >= cards).astype(np.uint32),
            leaves=np.column_stack([first[a, g], second[b, g, h]]).astype(np.uint32),
            chances=self.deals[a, b],
            payoffs=np.array([payoffs, -payoffs]),
        )
        profile = maximin(form, seat, Budget())
        return Guessing(profile[first], np.where(legal, profile[second], 0.0))

    def bound(self, seat: int, policy: Guessing, war_values: Floats) -> float:
        """Return seat 0's value when the other seat makes its best response to this one."""
        payoffs = self.payoffs(war_values) * self.deals[:, :, None, None]
        if seat == 0:
            replies = np.einsum("ag,abgh->bgh", policy.first, payoffs)
            return float(np.where(self.legal, replies, np.inf).min(axis=2).sum())
        return float(np.einsum("bgh,abgh->ag", policy.second, payoffs).max(axis=1).sum())

    def ties(self, first: Floats, second: Floats) -> Floats:
        """Return the chance of each deal with a war after it."""
        return np.asarray(np.einsum("ag,bgh,abgh->ab", first, second, self._ties) * self.deals)

    def war_chances(self, first: Floats, second: Floats) -> Floats:
        """Return the chance that each war is fought."""
        fought = self.ties(first, second)
        return np.bincount(self._war_of.ravel(), fought.ravel(), len(self.wars)).astype(np.float64)
