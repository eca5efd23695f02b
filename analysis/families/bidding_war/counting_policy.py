"""Advice in any battle of a two-player match from a deck, solved for the cards that remain."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from cachetools import LRUCache

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.bidding_war.guess_policy import GuessPolicy, solved_guesses
from bluffsolve.analysis.families.bidding_war.match_policy import REMEMBERED, MatchPolicy, bid_for
from bluffsolve.analysis.families.bidding_war.storage import dump_counting
from bluffsolve.analysis.families.bidding_war.war_policy import WarPolicy, war_decision
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.request import Request
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.parsing import BiddingSituation
from bluffsolve.games.bidding_war.standing import PLAIN, WAR, Standing, after
from bluffsolve.solver.bidding_war.counted_battle import Lookahead, war_ranges
from bluffsolve.solver.bidding_war.counted_match import Measured
from bluffsolve.solver.bidding_war.counted_war import USUAL_ROUNDS, solve_counted_war
from bluffsolve.solver.bidding_war.deck_values import (
    SHORT_STACK,
    DeckValues,
    by_result,
    deals_of,
    deck_without,
)
from bluffsolve.solver.bidding_war.endgame import MAX_LEFT, MAX_UNSEEN, Endgame, war_stakes
from bluffsolve.solver.bidding_war.guesses import Guesses
from bluffsolve.solver.bidding_war.solve import GROWN, WarMethod, solve_battle, solve_war
from bluffsolve.solver.bidding_war.war_subgame import is_small
from bluffsolve.solver.bidding_war.wars import war_bounds
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError

_MAX_SECONDS = 5.0  # by default. The usual work is fixed, and with the real deck takes far less.
_ENDING_SECONDS = 0.7
_FEW_WITH_SCORES = 8  # cards from which all later battles are solved, if each score needs its own
# With so many seconds, or iterations, the present war or all of the battle's wars get that work.
ONE_WAR, ALL_WARS = (2.0, 20), (15.0, 200)
_GROWN = WarMethod(GROWN, grown=True, fall_back=True)
_SHORT = "The stacks are too short for a war, whose cards are taken to come from a full deck."


class CountingPolicy(MatchPolicy):
    """Solves each battle and war when it is asked about, on learned values of the later ones."""

    def __init__(self, game: BiddingWar, values: DeckValues, measured: Measured) -> None:
        super().__init__(game, values.answer)
        self.values, self.measured, self._endgame = values, measured, Endgame()
        self._from_deck = replace(self._war.rules, draws="deck")
        self._wars = LRUCache[Any, WarPolicy](REMEMBERED)

    @property
    def value(self) -> float:
        return self.game.rules.stake * self.measured.value

    @property
    def accuracy(self) -> Accuracy:
        stake, found = self.game.rules.stake, self.measured
        gain, margin = found.gain or (None, None)
        unlearned = 0.0 if self.values.stages else super().accuracy.error / 2
        return Accuracy(
            sampling_margin=stake * found.margin or None,
            gain_found=None if gain is None else (stake * gain,) * 2,
            gain_margin=None if margin is None else stake * margin,
            remainder=unlearned + stake * found.doubt,
            remainder_is="the doubt about what its wars are worth",
            basis=f"{found.orders:,} orders of the deck, with each battle solved for its cards",
        )

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return dump_counting(self.values, self.measured)

    def guesses_at(self, now: Standing, seen: tuple[int, ...]) -> GuessPolicy:
        return self._guesses(now, seen, Request(), Budget(0, _MAX_SECONDS))

    def decide(self, situation: BiddingSituation, request: Request, budget: Budget) -> Decision:
        budget.tol, budget.max_seconds = 0.0, request.time_limit(_MAX_SECONDS)
        now, view = situation.standing, situation.battle
        assert now
        found = self._in_endgame(situation, request, budget) if now.left <= MAX_LEFT else None
        if found is None and view.war_cards:
            found = self._bid(situation, now, request, budget)
        elif found is None:
            found = self._guesses(now, situation.seen, request, budget).decide(view)
        return found._replace(seat=situation.seat, history=situation.history)

    def _in_endgame(
        self, situation: BiddingSituation, request: Request, budget: Budget
    ) -> Decision | None:
        """Decide by the rest of the game, if the piles are known and the budget allows."""
        rules, present = self.game.rules, situation.present
        if not present:
            return None
        budget = budget.within(request.time_limit(_ENDING_SECONDS))
        if war := present.war:
            solved = self._endgame.wars.solve(war, budget, request.seed)
            return war_decision(rules, solved, present, war_stakes(war, situation.seat))
        if (key := (present.start, _limits(request))) not in self._battles:
            quick = is_small(self._war.war) or _affords(request, *ONE_WAR)
            if not quick or len(present.start.table.unseen) > MAX_UNSEEN:
                return None
            try:
                sides, bounds = self._endgame.battle(
                    present.start, budget.part(0, 0.7), request.seed
                )
            except OutOfTimeError:
                return None
            no_wars = np.array([sides[0].each_war(0.0)] * 2)
            self._battles[key] = solved_guesses(rules, sides, no_wars, float(np.ptp(bounds)))
        return self._battles[key].decide(situation.battle)

    def _guesses(
        self, now: Standing, seen: tuple[int, ...], request: Request, budget: Budget
    ) -> GuessPolicy:
        if (key := (now, tuple(sorted(seen)), _limits(request))) in self._battles:
            return self._battles[key]
        rules, deck = self.game.rules, deck_without(self.game.rules, seen)
        stakes, allowance, counted = self.later(now, deck, budget.part(0, 0.6))
        plain = Guesses(rules, seen)
        if _affords(request, *ALL_WARS) and now.left > SHORT_STACK and plain.wars:
            part, guesses = budget.part(0, 0.95, budget.watcher), plain.for_stakes(stakes)
            plans = solve_battle(self._from_deck, _GROWN, part, request.seed, None, guesses).plans
            sides, wars = [guesses] * 2, war_bounds(plans, plain.wars)
            counted += " and the next war"
        else:
            ranges = war_ranges(self.values, now, deck, stakes, budget.part(0, 0.8), request.seed)
            results = (by_result(stakes, side)[[0, 1, 2, 3, 4, 4]] for side in ranges)
            sides = [plain.for_stakes(side.reshape(stakes.shape)) for side in results]
            wars = np.array([plain.each_war(0.0)] * 2)
        policy = self._battles[key] = solved_guesses(rules, sides, wars)
        policy.accuracy = self._estimate(policy.accuracy.error, allowance, counted)
        return policy

    def later(self, now: Standing, deck: Ints, budget: Budget) -> tuple[Floats, float, str]:
        """Return a battle's stakes, how far off they may be, and which battles were solved."""
        values, learned = self.values, self.values.stakes(now, deck)
        if now.battles == 1:
            return learned, 0.0, "every battle"
        lasting = float(values.lasting[now.left])
        few = deck.sum() <= (MAX_UNSEEN if values.rules.payoff == "cards" else _FEW_WITH_SCORES)
        with suppress(OutOfTimeError):
            stakes = Lookahead(values, few, budget).stakes(now, deck)
            if few:
                return stakes, lasting, "every battle"
            change = np.abs((deals_of(deck) * (stakes - learned)[PLAIN]).sum((1, 2))).max()
            return (
                stakes,
                lasting + values.misses[now.left - 2] + change,
                "this battle and the next",
            )
        return learned, lasting + 2 * values.misses[now.left - 1], "this battle"

    def _bid(
        self, situation: BiddingSituation, now: Standing, request: Request, budget: Budget
    ) -> Decision:
        rules, values, view = self.game.rules, self.values, situation.battle
        gone = tuple(sorted(situation.seen + view.shown))
        if now.left <= SHORT_STACK:
            deck = deck_without(rules, situation.seen)
            stakes = rules.stake * values.war_stakes(now, deck)
            found, miss = bid_for(self._war, situation, stakes), values.war(now, deck).miss
            gap = found.accuracy.error + miss * float(np.ptp(stakes)) / 2
            accuracy = Accuracy(remainder=gap, basis="a war with independent draws")
            return found._replace(accuracy=accuracy, notes=[*found.notes, _SHORT])
        deck, later = deck_without(rules, gone + view.war_cards), after(rules, now, WAR, True)
        allowance = 0.0 if later.is_over else values.lasting[now.left] + values.misses[later.left]
        try:
            stakes = Lookahead(values, False, budget.part(0, 0.2)).war_stakes(now, deck)
        except OutOfTimeError:
            stakes, allowance = values.war_stakes(now, deck), 2 * allowance
        found = bid_for(self._counted_war(gone, request, budget), situation, rules.stake * stakes)
        return found._replace(accuracy=self._estimate(found.accuracy.error, allowance, "this war"))

    def _counted_war(self, gone: tuple[int, ...], request: Request, budget: Budget) -> WarPolicy:
        if (key := (gone, _limits(request))) not in self._wars:
            if _affords(request, *ONE_WAR):
                plans = solve_war(self._from_deck, gone, _GROWN, budget.part(0, 0.9), request.seed)
            else:
                rounds = min(request.max_iterations or USUAL_ROUNDS, USUAL_ROUNDS)
                plans = solve_counted_war(self._from_deck, gone, budget, request.seed, rounds)
            self._wars[key] = WarPolicy(self._from_deck, gone, plans)
        return self._wars[key]

    def _estimate(self, gap: float, allowance: float, counted: str) -> Accuracy:
        """A file of an earlier release has learned nothing, so its allowances cover no position."""
        later, learned = self.game.rules.stake * float(allowance), bool(self.values.stages)
        return Accuracy(
            bias_allowance=later if learned else None,
            remainder=gap if learned else gap + later,
            remainder_is="this battle's NashConv"
            + ("" if learned else ", and the later ones' drift"),
            basis=f"{counted} solved for the cards that remain",
        )


def _limits(request: Request) -> tuple[float | None, int | None, int]:
    return request.max_seconds, request.max_iterations, request.seed


def _affords(request: Request, seconds: float, iterations: int) -> bool:
    work = request.max_iterations or math.inf
    return request.time_limit(0.0) >= 0.9 * seconds and work >= iterations
