"""Advice in any battle of a two-player match."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from cachetools import LRUCache

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.bidding_war.guess_game import opening_profile
from bluffsolve.analysis.families.bidding_war.guess_policy import GuessPolicy
from bluffsolve.analysis.families.bidding_war.listing import list_battles
from bluffsolve.analysis.families.bidding_war.storage import dump_match
from bluffsolve.analysis.families.bidding_war.war_policy import WarPolicy, war_decision
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.policy import Listing, Policy, TreeProfile
from bluffsolve.analysis.request import Request
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.parsing import BiddingSituation
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.standing import WAR, Standing, opening
from bluffsolve.solver.bidding_war import growth
from bluffsolve.solver.bidding_war.counting import MAX_UNSEEN, Cards, CountingEffect, counted_battle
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
# With so many seconds, or iterations, the present war or all of the battle's wars count cards too.
ONE_WAR, ALL_WARS = (2.0, 20), (15.0, 200)
_REMEMBERED = 64
_GROWN = WarMethod(GROWN, grown=True, fall_back=True)
_INDEPENDENT = "the match with independent draws"
_SHORT = "The stacks are too short for a war, whose cards are taken to come from a full deck."


class MatchPolicy(Policy):
    """Bounds for every standing, from which a battle is solved again when it is asked about."""

    game: BiddingWar

    def __init__(
        self, game: BiddingWar, answer: MatchAnswer, counting: CountingEffect | None
    ) -> None:
        """`counting` is None with independent draws, where counting cards changes nothing."""
        self.game, self.answer, self.counting = game, answer, counting
        self._war = WarPolicy(one_battle(game.rules), (), answer.plans)
        self._endgame = Endgame()
        self._battles = LRUCache[Any, tuple[GuessPolicy, str]](_REMEMBERED)
        self._endings = LRUCache[Any, GuessPolicy](_REMEMBERED)

    @cached_property
    def _from_deck(self) -> Rules:
        """Only for a match that counts cards: any other may have too small a deck to deal from."""
        return replace(self._war.rules, draws="deck")

    @property
    def accuracy(self) -> Accuracy:
        rules = self.game.rules
        low, high = (rules.stake * bound for bound in self.answer.bounds[opening(rules)])
        if self.counting is None:
            return Accuracy(nash_conv=high - low, bounds=(low, high))
        basis = f"{_INDEPENDENT}, checked in {self.counting.matches:,} matches that count cards"
        return self._estimate((high - low) / 2, 0, basis)

    def _estimate(self, gap: float, left: int, basis: str) -> Accuracy:
        assert self.counting
        stake = self.game.rules.stake
        return Accuracy(
            sampling_margin=stake * float(self.counting.margin[left]) or None,
            remainder=gap + stake * float(self.counting.shift[left]),
            remainder_is="that match's own gap, and what counting cards changed in sampled matches",
            basis=basis,
        )

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return dump_match(self.answer, self.counting)

    def subgame(self) -> TreeProfile:
        first = opening(self.game.rules)
        return super().subgame() or opening_profile(self.game, self.guesses_at(first, ()))

    def table(self) -> Listing:
        """List the strategy for independent draws, since counting cards needs a search."""
        rules = replace(self.game.rules, draws="independent")
        solve = partial(_independent, rules, self.answer)
        battles = {
            f"left:{now.left} won:{now.won} battles:{now.battles} ": partial(solve, now)
            for now in sorted(self.answer.bounds, reverse=True)
        }
        return list_battles("match", self._war.rules, battles, self.answer.plans)

    def guesses_at(self, now: Standing, seen: Cards) -> GuessPolicy:
        return self._solved(now, seen, 0, Budget(0, DEFAULT_SECONDS))[0]

    def decide(self, situation: BiddingSituation, request: Request, budget: Budget) -> Decision:
        budget.tol, budget.max_seconds = 0.0, request.time_limit(DEFAULT_SECONDS)
        now, limits = situation.standing, (budget.max_seconds, budget.max_iterations, request.seed)
        assert now
        ending = self.counting and now.left <= MAX_LEFT
        if ending and (exact := self._in_endgame(situation, limits, request.seed, budget)):
            return exact._replace(seat=situation.seat, history=situation.history)
        if situation.battle.war_cards:
            decision, basis = self._bid(situation, now, request.seed, budget)
        else:
            if (key := (now, situation.seen, limits)) not in self._battles:
                self._battles[key] = self._solved(now, situation.seen, request.seed, budget)
            guesses, basis = self._battles[key]
            decision = guesses.decide(situation.battle)
        if self.counting:
            decision = decision._replace(
                accuracy=self._estimate(decision.accuracy.error, now.left, basis)
            )
        return decision._replace(seat=situation.seat, history=situation.history)

    def _in_endgame(
        self, situation: BiddingSituation, limits: object, seed: int, budget: Budget
    ) -> Decision | None:
        """Decide by the rest of the game, if the piles are known and the budget allows."""
        rules, present = self.game.rules, situation.present
        if not present:
            return None
        if war := present.war:
            solved = self._endgame.wars.solve(war, budget, seed)
            return war_decision(rules, solved, present, war_stakes(war, situation.seat))
        if (key := (present.start, limits)) not in self._endings:
            quick = is_small(self._war.war) or _affords(budget, *ONE_WAR)
            if not quick or len(present.start.table.unseen) > MAX_UNSEEN:
                return None
            try:
                sides, bounds = self._endgame.battle(present.start, budget.part(0, 0.7), seed)
            except OutOfTimeError:
                return None
            no_wars = np.array([sides[0].each_war(0.0)] * 2)
            self._endings[key] = _guess_policy(rules, sides, no_wars, float(np.ptp(bounds)))
        return self._endings[key].decide(situation.battle)

    def _solved(
        self, now: Standing, seen: Cards, seed: int, budget: Budget
    ) -> tuple[GuessPolicy, str]:
        rules, answer = self.game.rules, self.answer
        if self.counting is None:
            return _independent(rules, answer, now), ""
        guesses, to_the_end = counted_battle(rules, answer, now, seen, budget.part(0, 0.6))
        wars = np.array([guesses.each_war(answer.war.mean())] * 2)
        counted = "every battle" if to_the_end else "this battle"
        if _affords(budget, *ALL_WARS) and now.left > 2 and guesses.wars:
            part = budget.part(0, 0.95, budget.watcher)
            plans = solve_battle(self._from_deck, _GROWN, part, seed, None, guesses).plans
            wars, counted = war_bounds(plans, guesses.wars), f"{counted} and the next war"
        basis = f"{_INDEPENDENT}, with {counted} solved for the cards that remain"
        return _guess_policy(rules, [guesses] * 2, wars, float(np.ptp(answer.bounds[now]))), basis

    def _counted_war(self, key: Cards, seed: int, budget: Budget) -> tuple[WarPolicy, str]:
        """Solve a war without some cards if the budget allows, or lend it the independent plans."""
        if _affords(budget, *ONE_WAR):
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
        self, situation: BiddingSituation, now: Standing, seed: int, budget: Budget
    ) -> tuple[Decision, str]:
        rules, view, policy, basis = self.game.rules, situation.battle, self._war, _INDEPENDENT
        if self.counting and now.left > 2:
            policy, basis = self._counted_war(
                tuple(sorted(situation.seen + view.shown)), seed, budget
            )
        low, high = rules.stake * stakes_of(rules, self.answer.bounds, now)[:, WAR]
        (win, loss), sign = (low + high) / 2, 1 if view.seat == 0 else -1
        found = policy.decide(view, float(win - loss) / 2)
        if self.counting and now.left <= 2:
            found = found._replace(notes=[*found.notes, _SHORT])
        accuracy = found.accuracy.plus(float((high - low).max()))
        return found._replace(
            values=sign * (win + loss) / 2 + found.values, accuracy=accuracy
        ), basis


def _affords(budget: Budget, seconds: float, iterations: int) -> bool:
    return budget.max_seconds >= 0.9 * seconds and budget.max_iterations >= iterations


def _independent(rules: Rules, answer: MatchAnswer, now: Standing) -> GuessPolicy:
    sides = [Guesses(rules).for_stakes(side) for side in stakes_of(rules, answer.bounds, now)]
    return _guess_policy(rules, sides, answer.war[:, None], float(np.ptp(answer.bounds[now])))


def _guess_policy(rules: Rules, sides: list[Guesses], wars: Floats, gap: float) -> GuessPolicy:
    """Solve each seat's guesses against its own side of the bounds. `gap` is without the stake."""
    first, second = (side.solve(seat, wars[seat]) for seat, side in enumerate(sides))
    sure = sides[0].payoffs(wars[0]), -sides[1].payoffs(wars[1])
    return GuessPolicy(
        rules, sides[0], (first, second), sure, Accuracy(nash_conv=rules.stake * gap)
    )
