"""Finds the crib sheet of a two-player Bidding War, and measures one battle of it exactly."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bluffsolve.analysis.crib.coach import RANDOM, SHEET, Losses, SheetCoach
from bluffsolve.analysis.crib.search import Draft, Search, anneal, anneal_best_of
from bluffsolve.analysis.crib.sheet import Rules as SheetRules
from bluffsolve.analysis.crib.sheet import Sheet, chances_of, rolled
from bluffsolve.analysis.crib.tree_coach import TreeJudge, decisions_of, exact_loss
from bluffsolve.analysis.crib_words import BARRED, read_each, readings_of
from bluffsolve.analysis.families.bidding_war.battle_policy import BattlePolicy
from bluffsolve.analysis.families.bidding_war.crib_wars import WarJudge, WarTable
from bluffsolve.analysis.families.bidding_war.crib_words import BiddingWarWords
from bluffsolve.analysis.families.bidding_war.guess_game import opening_profile
from bluffsolve.analysis.families.bidding_war.guess_policy import solved_guesses
from bluffsolve.analysis.families.bidding_war.match_policy import MatchPolicy
from bluffsolve.analysis.policy import Policy
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.solver.bidding_war.guesses import Guesses, Guessing
from bluffsolve.solver.bidding_war.habit import calls_by_sum, respond, value_against
from bluffsolve.solver.bidding_war.match import one_battle
from bluffsolve.solver.bidding_war.war import War, make_war
from bluffsolve.solver.bidding_war.wars import Plans, war_bounds
from bluffsolve.solver.extensive.best_response import EXACT
from bluffsolve.solver.runtime.arrays import Floats

_GUESS_TRIES, _GUESS_EFFORT = 2, 2  # the second guess has many rules that must fit together
_WARS_SHARE = 1 / 3  # of the rules


def two_player_coach(words: BiddingWarWords, policy: Policy) -> SheetCoach | None:
    if isinstance(policy, BattlePolicy):
        return _BattleCoach(words, policy)
    if isinstance(policy, MatchPolicy):
        return _TwoPlayerCoach(words, one_battle(policy.game.rules), policy.answer.plans)
    return None


def guessing_of(words: BiddingWarWords, draft: Sequence[SheetRules]) -> Guessing:
    """Tabulate the rules for the guesses."""
    rules, found = words.game.rules, []
    cases = [words.guess_case(card, ()) for card in rules.counts]
    cases += [words.guess_case(card, [guess]) for card in rules.counts for guess in rules.guesses]
    for topic, _, table in readings_of((case, rules.guesses) for case in cases):
        if topic:
            table.actions[np.abs(table.actions + rules.guesses[0] - table.terms[1]) < 2] = BARRED
        found.append(chances_of(rolled(table, draft[topic]), len(rules.guesses)))
    return Guessing(found[0], found[1].reshape(len(rules.counts), len(rules.guesses), -1))


class _TwoPlayerCoach(SheetCoach):
    """Searches the wars and the guesses apart, each against an exact best response in a battle."""

    words: BiddingWarWords

    def __init__(self, words: BiddingWarWords, battle: Rules, plans: Plans) -> None:
        """`battle` has the rules of one battle, and `plans` are the solution's for its wars."""
        self.words, self._battle, self._plans = words, battle, plans
        self._guesses, self._table = Guesses(battle), WarTable(words)
        self._bounds = war_bounds(plans, self._guesses.wars)

    @cached_property
    def _wars(self) -> list[War]:
        return [make_war(self._battle, key) for key in self._guesses.wars]

    def find(self, search: Search) -> Sheet:
        for_wars = max(round(_WARS_SHARE * search.rules), 2)
        wars = self._find_wars(search._replace(rules=min(for_wars, search.rules - 2)))
        left = min(search.rules - sum(map(len, wars)), max(search.rules - for_wars, 2))
        return Sheet(self.words, [*self._find_guesses(search._replace(rules=left)), *wars])

    def _find_wars(self, search: Search) -> Draft:
        table, keys = self._table, self._guesses.wars
        key = max(keys, key=lambda key: self._plans[key, 0].level)
        war = self._wars[keys.index(key)]
        played = np.add(*(table.played(war, self._plans[key, side], side) for side in range(2)))
        typical = make_war(replace(self._battle, draws="independent"), ())
        return anneal(WarJudge(table, typical, played, search.rng), search, "rules for the wars")

    def _find_guesses(self, search: Search) -> Draft:
        game = BiddingWar(**{key: getattr(self._battle, key) for key in self.words.game.params})
        solved = solved_guesses(game.rules, [self._guesses] * 2, self._bounds)
        found = opening_profile(game, solved)
        infosets, states = decisions_of(found.tree)
        readings = read_each(
            states, lambda s: self.words.guess_case(s.cards[s.current_player()], s.guesses)
        )
        judge = TreeJudge(found, self.words, infosets, readings, search.rng)
        judge.steps *= _GUESS_EFFORT
        return anneal_best_of(_GUESS_TRIES, judge, search, "rules for the guesses")


class _BattleCoach(_TwoPlayerCoach):
    """One battle, in which everything is summed over all deals."""

    def __init__(self, words: BiddingWarWords, policy: BattlePolicy) -> None:
        super().__init__(words, policy.game.rules, policy.answer.plans)
        self._answer = policy.answer

    def measure(self, sheet: Sheet) -> Losses:
        guesses, table, (low, high) = self._guesses, self._table, self._bounds
        guessing, wars = (
            guessing_of(self.words, sheet.rules),
            table.habit_of(tuple(sheet.rules[2:])),
        )
        in_wars, middle = self._in_wars(wars), (low + high) / 2
        even = guesses.legal / guesses.legal.sum(1, keepdims=True)
        cards = len(guesses.deals)
        blind = Guessing(np.full((cards, len(even)), 1 / len(even)), np.array([even] * cards))
        guesses_alone = self._losses(guessing, np.array([[middle, low], [middle, high]]))
        first, second = self._answer.guessing
        fought = guesses.war_chances(first.first, second.second) + 1e-12
        by_war = self._battle.war_worth * np.array([1, -1])[:, None, None] * (middle - in_wars)
        wars_alone = np.average(by_war, 2, fought)
        rows = {
            SHEET: self._losses(guessing, in_wars).mean(0),
            "its guesses, in the first seat": guesses_alone[0],
            "its guesses, in the second seat": guesses_alone[1],
            "a war that it opens": wars_alone[0],
            "a war that it answers": wars_alone[1],
            RANDOM: self._losses(blind, self._in_wars(table.at_random())).mean(0),
        }
        errors = dict.fromkeys(rows, self._answer.gap / 2)
        war_error = self._battle.war_worth * np.average(high - low, weights=fought) / 2
        errors |= {part: war_error for part in rows if part.startswith("a war")}
        least = EXACT * self._battle.war_worth
        return Losses(
            [
                exact_loss(
                    part, pair[0], pair[1], float(errors[part]) if errors[part] > least else 0.0
                )
                for part, pair in rows.items()
            ],
            "The one who knows it plays an exact best response, in the guesses and in every war. "
            "In the rows for its guesses, the solution plays the sheet's wars. The rows for a war "
            "are for each one that is fought.",
        )

    def _in_wars(self, habit: Floats) -> Floats:
        """Return each war's value to its opener, by the habit's side, the rival and the war.

        The rivals are the solution and a best response.
        """
        graph, found = self._table.graph(habit), []
        for key, war in zip(self._guesses.wars, self._wars, strict=True):
            levels = respond(habit, graph, calls_by_sum(war, habit.shape[1]))
            played = [value_against(habit, s, war, self._plans[key, 1 - s]) for s in range(2)]
            found.append([[played[0], levels[0]], [-played[1], -levels[1]]])
        return np.moveaxis(np.array(found), 0, -1)

    def _losses(self, guessing: Guessing, wars: Floats) -> Floats:
        """Return the losses by seat and rival. `wars` is as from `_in_wars`."""
        guesses, (first, second), found = self._guesses, self._answer.guessing, []
        for seat, (a, b) in enumerate([(guessing, second), (first, guessing)]):
            paid = guesses.payoffs(wars[seat, 0])
            played = np.einsum("ab,ag,bgh,abgh->", guesses.deals, a.first, b.second, paid)
            values = self._battle.stake * np.array(
                [played, guesses.bound(seat, guessing, wars[seat, 1])]
            )
            found.append((1 - 2 * seat) * (sum(self._answer.bounds) / 2 - values))
        return np.array(found)
