"""Advice in any battle of a two-player match."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.bidding_war.battle_policy import (
    GuessPolicy,
    WarPolicy,
    war_decision,
)
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.search import Search
from bluffsolve.analysis.storage import store_match
from bluffsolve.games.bidding_war.parsing import BiddingSituation, parse
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.standing import WAR, Standing, opening
from bluffsolve.games.bidding_war.state import Battle
from bluffsolve.solver.bidding_war import growth
from bluffsolve.solver.bidding_war.counting import MAX_UNSEEN, Cards, counted_battle
from bluffsolve.solver.bidding_war.endgame import MAX_LEFT, Endgame, war_stakes
from bluffsolve.solver.bidding_war.guesses import Guesses
from bluffsolve.solver.bidding_war.match import MatchAnswer, one_battle, stakes_of
from bluffsolve.solver.bidding_war.solve import GROWN, WarMethod, solve_battle, solve_war
from bluffsolve.solver.bidding_war.war import make_war
from bluffsolve.solver.bidding_war.war_subgame import is_small
from bluffsolve.solver.bidding_war.wars import war_bounds
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError

DEFAULT_SECONDS = 0.7
ONE_WAR_SECONDS, ALL_WARS_SECONDS = 2.0, 15.0  # with so much time, wars count cards too
_REMEMBERED = 64
_GROWN = WarMethod(GROWN, grown=True, fall_back=True)
_INDEPENDENT = "the match with independent draws"
_SHORT = "The stacks are too short for a war, whose cards are taken to come from a full deck."


class MatchPolicy(Search):
    def __init__(self, rules: Rules, answer: MatchAnswer, counting_bound: Floats | None) -> None:
        """`counting_bound` is `measure_counting_bound`'s, for the real deck."""
        self.rules, self.answer, self.counting_bound = rules, answer, counting_bound
        self._war = WarPolicy(one_battle(rules), (), answer.plans)
        self._battles: dict[tuple[Standing, Cards, float], tuple[GuessPolicy, str]] = {}
        self._endgame, self._endings = Endgame(), dict[Battle, GuessPolicy]()

    @property
    def _from_deck(self) -> Rules:
        return replace(self._war.rules, draws="deck")

    def store(self) -> tuple[dict[str, Any], Arrays]:
        return store_match(self.answer, self.counting_bound)

    def first_guesses(self) -> GuessPolicy:
        return self.guesses_at(opening(self.rules), ())

    def guesses_at(self, now: Standing, seen: Cards) -> GuessPolicy:
        return self._solved(now, seen, 0, Budget(0, DEFAULT_SECONDS))[0]

    def search(self, situation: Mapping[str, object], request: Request, budget: Budget) -> Decision:
        found, stake = parse(self.rules, situation), self.rules.stake
        budget.tol, budget.max_seconds = 0.0, request.max_seconds or DEFAULT_SECONDS
        if self.counting_bound is not None and (
            exact := self._in_endgame(found, request.seed, budget)
        ):
            return exact._replace(seat=found.seat, history=found.history)
        if found.battle.war_cards:
            decision, basis = self._bid(found, request, budget)
        else:
            key = found.standing, found.seen, budget.max_seconds
            if key not in self._battles:
                self._battles = self._battles if len(self._battles) < _REMEMBERED else {}
                self._battles[key] = self._solved(found.standing, found.seen, request.seed, budget)
            play, basis = self._battles[key]
            decision = play.decide(found.battle)
        counting_bound = (
            0.0
            if self.counting_bound is None
            else stake * float(self.counting_bound[found.standing.left])
        )
        return decision._replace(
            seat=found.seat,
            history=found.history,
            error=decision.error + counting_bound,
            notes=(*found.notes, *decision.notes),
            basis=None if self.counting_bound is None else basis,
        )

    def _in_endgame(self, found: BiddingSituation, seed: int, budget: Budget) -> Decision | None:
        """Decide by the rest of the game, if it is short, the piles are known and time allows."""
        rules, present = self.rules, found.present
        if not present or found.standing.left > MAX_LEFT:
            return None
        if war := present.war:
            fight = self._endgame.fight(war, budget, seed)
            return war_decision(rules, fight, present, war_stakes(war, found.seat))
        if present.start not in self._endings:
            quick = is_small(self._war.war) or budget.remaining >= 0.9 * ONE_WAR_SECONDS
            if not quick or len(present.start.table.unseen) > MAX_UNSEEN:
                return None
            try:
                sides, bounds = self._endgame.battle(present.start, budget.part(0, 0.7), seed)
            except OutOfTimeError:
                return None
            none, gap = sides[0].each_war(0.0), rules.stake * float(np.ptp(bounds))
            self._endings = self._endings if len(self._endings) < _REMEMBERED else {}
            self._endings[present.start] = _guess_play(rules, sides, np.array([none] * 2), gap)
        return self._endings[present.start].decide(found.battle)

    def _solved(
        self, now: Standing, seen: Cards, seed: int, budget: Budget
    ) -> tuple[GuessPolicy, str]:
        rules, answer = self.rules, self.answer
        gap = rules.stake * float(np.ptp(answer.bounds[now]))
        if self.counting_bound is None:
            sides = [
                Guesses(rules).for_stakes(side) for side in stakes_of(rules, answer.bounds, now)
            ]
            return _guess_play(rules, sides, answer.war[:, None], gap), ""
        guesses, to_the_end = counted_battle(rules, answer, now, seen, budget.part(0, 0.6))
        wars = np.array([guesses.each_war(answer.war.mean())] * 2)
        counted = "every battle" if to_the_end else "this battle"
        if budget.remaining >= 0.9 * ALL_WARS_SECONDS and now.left > 2 and guesses.wars:
            part = budget.part(0, 0.95, budget.watcher)
            plans = solve_battle(self._from_deck, _GROWN, part, seed, None, guesses).plans
            wars, counted = war_bounds(plans, guesses.wars), f"{counted} and the next war"
        basis = f"{_INDEPENDENT}, with {counted} solved for the cards that remain"
        return _guess_play(rules, [guesses] * 2, wars, gap), basis

    def _counted_war(self, key: Cards, seed: int, budget: Budget) -> tuple[WarPolicy, str]:
        """Solve a war without some cards if time allows, or else lend it the independent plans."""
        if budget.remaining >= 0.9 * ONE_WAR_SECONDS:
            plans, done = solve_war(self._from_deck, key, _GROWN, budget, seed), "solved"
        else:
            war, plans, done = make_war(self._from_deck, key), {}, "valued"
            columns = np.searchsorted(self._war.war.sums, war.sums)
            for owner, plan in enumerate(self._war.plans):
                by_pair = replace(plan, weights=np.ascontiguousarray(plan.weights[:, columns]))
                plans[key, owner] = growth.borrowed(by_pair, war, owner)
        basis = f"{_INDEPENDENT}, with this war {done} for the cards that remain"
        return WarPolicy(self._from_deck, key, plans), basis

    def _bid(
        self, found: BiddingSituation, request: Request, budget: Budget
    ) -> tuple[Decision, str]:
        rules, now, play, basis = self.rules, found.standing, self._war, _INDEPENDENT
        if counts := self.counting_bound is not None and now.left > 2:
            key = tuple(sorted(found.seen + found.battle.shown))
            play, basis = self._counted_war(key, request.seed, budget)
        decision = play.decide(found.battle)
        low, high = rules.stake * stakes_of(rules, self.answer.bounds, now)[:, WAR]
        (win, loss), sign = (low + high) / 2, 1 - 2 * found.battle.seat
        scale = (win - loss) / 2 / play.rules.war_worth
        return decision._replace(
            values=sign * (win + loss) / 2 + scale * decision.values,
            error=float(scale * decision.error + (high - low).max()),
            notes=[*decision.notes, *[_SHORT] * (self.counting_bound is not None and not counts)],
        ), basis


def _guess_play(rules: Rules, sides: list[Guesses], wars: Floats, gap: float) -> GuessPolicy:
    first, second = (side.solve(seat, wars[seat]) for seat, side in enumerate(sides))
    sure = sides[0].payoffs(wars[0]), -sides[1].payoffs(wars[1])
    return GuessPolicy(rules, sides[0], (first, second), sure, gap)
