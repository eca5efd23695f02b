"""Advice on the present battle alone, for more than two players or the continuous game."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.bidding_war.battle_policy import war_decision
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.search import Search
from bluffsolve.analysis.text import percent
from bluffsolve.games.bidding_war.parsing import parse
from bluffsolve.games.bidding_war.present import Present, place_battle
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.state import Battle, first_state
from bluffsolve.games.errors import TooLargeError
from bluffsolve.solver.bidding_war.endgame import WAR_TOL, Endgame, war_stakes
from bluffsolve.solver.bidding_war.guess_round import make_guess_round, weighted_deals
from bluffsolve.solver.bidding_war.guesses import MAX_GUESSES, MAX_VALUES
from bluffsolve.solver.bidding_war.n_player import NPlayerGuesses, Spot
from bluffsolve.solver.bidding_war.war import make_war
from bluffsolve.solver.bidding_war.war_subgame import solve_war_subgame
from bluffsolve.solver.runtime.budget import Budget

DEFAULT_SECONDS = 10.0
_WAR_SHARE = 0.1
_ENOUGH_VISITS = 20_000  # with fewer, the guesses from there on are trained by themselves
_DEALS = 20_000  # behind the EVs that are shown
_REMEMBERED = 8
_ALONE = "EVs are what this battle adds to your lead in cards. Later battles are left out."
_SLIP = "The strategy never makes one of these guesses. Assumed: it says nothing about the card."


class PresentBattlePolicy(Search):
    def __init__(self, rules: Rules) -> None:
        if len(rules.counts) > MAX_VALUES or len(rules.guesses) > 2 * MAX_GUESSES:
            raise TooLargeError(
                f"This battle is too large. It may have {MAX_VALUES} different card values and "
                f"{2 * MAX_GUESSES} possible guesses. Use fewer players, or closer values."
            )
        self.rules = rules
        self._wars = Endgame()
        self._opener_wins: float | None = None
        self._crowds: dict[tuple[Battle, tuple[int, ...]], NPlayerGuesses] = {}

    def search(self, situation: Mapping[str, object], request: Request, budget: Budget) -> Decision:
        parsed = parse(self.rules, situation)
        found = parsed.present or place_battle(first_state(self.rules), parsed.battle)
        budget.max_seconds = request.max_seconds or DEFAULT_SECONDS
        with budget.interruptible():
            decision = (self._bid if found.war else self._guess)(found, request.seed, budget)
        notes = (*[_ALONE] * (self.rules.battles != 1), *decision.notes)
        return decision._replace(seat=found.seat, history=found.history, notes=notes)

    def _bid(self, found: Present, seed: int, budget: Budget) -> Decision:
        assert found.war
        rules, war = self.rules, found.war
        fight = self._wars.fight(war, budget, seed)
        counted = rules if rules.battles == 1 else replace(rules, payoff="cards")
        level = replace(war.battle, rules=counted, scores=(0,) * rules.players)
        decision = war_decision(
            rules, fight, found, war_stakes(replace(war, battle=level), found.seat)
        )
        alone = rules.battles != 1
        return decision._replace(basis="this war, solved by itself" if alone else None)

    def _guess(self, found: Present, seed: int, budget: Budget) -> Decision:
        rules, place = self.rules, found.battle.seat
        crowd, spot = self._trained(found, seed, budget)
        names, guess_round = list(rules.counts), crowd.guess_round
        card, actions = names.index(found.battle.card), rules.legal_guesses(found.battle.guesses)
        legal = np.array(actions) - rules.guesses[0]
        values, deals, chances = crowd.evaluate(spot, card, _DEALS)
        mix = crowd.mix(spot, card)[legal]
        if place + 1 == rules.players and crowd.visits(spot) < _ENOUGH_VISITS:
            mix = np.eye(len(legal))[values[legal].argmax()]
        others = np.take(names, deals).sum(1) - found.battle.card
        beliefs: defaultdict[Hashable, float] = defaultdict(float)
        for total, chance in sorted(zip(others.tolist(), chances.tolist(), strict=True)):
            beliefs[total] += chance
        own = np.ones_like(guess_round.counts)
        own[place] = np.arange(len(names)) == card
        deals, chances = weighted_deals(guess_round, own, 10 * _DEALS, np.random.default_rng(0))
        sums = np.bincount(guess_round.values[deals].sum(1), chances, guess_round.guesses)
        return Decision(
            seat=found.seat,
            history=found.history,
            actions=actions,
            labels=list(map(str, actions)),
            probabilities=mix,
            values=values[legal],
            likelihoods=sums[legal].tolist(),
            beliefs=dict(beliefs),
            error=crowd.nash_conv,
            notes=[_SLIP] * spot.slipped,
            basis=f"sampled CFR on {crowd.deals:,} deals, in which a war's opener wins "
            f"{percent(self._opener_wins or 0.0)} of the time. The error is the sampled NashConv "
            f"of the last {rules.players - len(crowd.root.made)} guesses",
            hidden="the opponent's card" if rules.players == 2 else "the sum of the others' cards",
        )

    def _trained(self, found: Present, seed: int, budget: Budget) -> tuple[NPlayerGuesses, Spot]:
        """Train the battle, and again from each spot on the way that it has seldom been to."""
        rules, start = self.rules, found.start
        if self._opener_wins is None:
            war = make_war(replace(rules, draws="independent"), ())
            bounds = solve_war_subgame(war, budget.part(WAR_TOL, _WAR_SHARE), seed).bounds
            self._opener_wins = (2 + sum(bounds)) / 4
        guess_round = make_guess_round(start, self._opener_wins)
        made = tuple(guess - rules.guesses[0] for guess in found.battle.guesses)

        def from_here(spot: Spot | None) -> NPlayerGuesses:
            key = start, spot.made if spot else ()
            if key not in self._crowds:
                stages = min(len(made), rules.players - 2) + 1 - len(key[1])
                share = 0.9 / (stages if rules.players > 3 else 1.0 + (stages > 1) / 4)
                kept = list(self._crowds.items())[1 - _REMEMBERED :]
                part = budget.part(0, share, budget.watcher)
                self._crowds = dict(kept) | {key: NPlayerGuesses(guess_round, spot, part, seed)}
            return self._crowds[key]

        crowd = from_here(None)
        spot = crowd.root
        for guess in made:
            spot = crowd.after(spot, guess)
            if len(spot.made) + 1 < rules.players and crowd.visits(spot) < _ENOUGH_VISITS:
                crowd = from_here(spot)
                spot = crowd.root
        return crowd, spot
