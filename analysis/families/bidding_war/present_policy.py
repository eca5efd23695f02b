"""Advice on the present battle alone, for more than two players or the continuous game."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from cachetools import LRUCache

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.bidding_war.war_policy import war_decision
from bluffsolve.analysis.policy import Policy
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.text import percent
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.parsing import BiddingSituation
from bluffsolve.games.bidding_war.present import Present, place_battle
from bluffsolve.games.bidding_war.state import first_state
from bluffsolve.games.errors import TooLargeError
from bluffsolve.solver.bidding_war.counted_war import USUAL_ROUNDS
from bluffsolve.solver.bidding_war.endgame import war_stakes
from bluffsolve.solver.bidding_war.guess_round import make_guess_round, weighted_deals
from bluffsolve.solver.bidding_war.guesses import MAX_GUESSES, MAX_VALUES
from bluffsolve.solver.bidding_war.n_player import NPlayerGuesses, Spot
from bluffsolve.solver.bidding_war.war import make_war
from bluffsolve.solver.bidding_war.war_subgame import WAR_TOL, WarCache, solve_war_subgame
from bluffsolve.solver.runtime.budget import Budget

DEFAULT_SECONDS = 10.0
_WAR_SHARE = 0.1
_ENOUGH_VISITS = 20_000  # with fewer, the guesses from there on are trained by themselves
_DEALS = 20_000  # behind the EVs that are shown
_REMEMBERED = 8
_ALONE = "EVs are what this battle adds to your lead in cards. Later battles are left out."
WEIGHED = "EVs are for the whole game. Later battles are played out by fixed chances."
OFF_PATH = "The strategy never makes one of these guesses. Assumed: it says nothing about the card."


class PresentBattlePolicy(Policy):
    """Solves the war or trains the guesses that a question is about, and looks no further.

    Its sampled CFR serves any number of players. `CrowdPolicy` is far more exact, for up to six.
    """

    game: BiddingWar

    def __init__(self, game: BiddingWar) -> None:
        if len(game.rules.counts) > MAX_VALUES or len(game.rules.guesses) > 2 * MAX_GUESSES:
            raise TooLargeError(
                f"This battle is too large. It may have {MAX_VALUES} different card values and "
                f"{2 * MAX_GUESSES} possible guesses. Use fewer players, or closer values."
            )
        self.game, self._wars = game, WarCache()
        self._opener_wins = LRUCache[Request, float](_REMEMBERED)
        self._trainings = LRUCache[Any, NPlayerGuesses](_REMEMBERED)

    def decide(self, situation: BiddingSituation, request: Request, budget: Budget) -> Decision:
        rules = self.game.rules
        found = situation.present or place_battle(first_state(rules), situation.battle)
        budget.max_seconds = request.time_limit(DEFAULT_SECONDS)
        with budget.interruptible():
            decision = (self._bid if found.war else self._guess)(found, request, budget)
        whole = rules.battles == 1 or WEIGHED in decision.notes
        notes = decision.notes if whole else (_ALONE, *decision.notes)
        return decision._replace(seat=found.seat, history=found.history, notes=notes)

    @property
    def hidden(self) -> str:
        return "the opponent's card" if self.game.players == 2 else "the sum of the others' cards"

    def opener_wins(self, request: Request, budget: Budget) -> float:
        """Return how often a war's opener wins, by the war with independent draws."""
        if request not in self._opener_wins:
            war = make_war(replace(self.game.rules, draws="independent"), ())
            part = budget.part(WAR_TOL, _WAR_SHARE)
            part.max_iterations = min(budget.max_iterations, USUAL_ROUNDS)
            bounds = solve_war_subgame(war, part, request.seed).bounds
            self._opener_wins[request] = (2 + sum(bounds)) / 4
        return self._opener_wins[request]

    def _bid(self, found: Present, request: Request, budget: Budget) -> Decision:
        assert found.war
        rules, war = self.game.rules, found.war
        counted = rules if rules.battles == 1 else replace(rules, payoff="cards")
        level = replace(war.battle, rules=counted, scores=(0,) * rules.players)
        stakes = war_stakes(replace(war, battle=level), found.seat)
        decision = war_decision(rules, self._wars.solve(war, budget, request.seed), found, stakes)
        if rules.battles == 1:
            return decision
        alone = Accuracy(remainder=decision.accuracy.error, basis="this war, solved by itself")
        return decision._replace(accuracy=alone)

    def _guess(self, found: Present, request: Request, budget: Budget) -> Decision:
        rules, place = self.game.rules, found.battle.seat
        trained, spot = self._trained(found, request, budget)
        names, guessing = list(rules.counts), trained.guess_round
        card, actions = names.index(found.battle.card), rules.legal_guesses(found.battle.guesses)
        legal = np.array(actions) - rules.guesses[0]
        valued, mix = trained.guess_values(spot, card, _DEALS), trained.mix(spot, card)[legal]
        if place + 1 == rules.players and trained.visits(spot) < _ENOUGH_VISITS:
            mix = np.eye(len(legal))[valued.values[legal].argmax()]
        others = np.take(names, valued.deals).sum(1) - found.battle.card
        beliefs: defaultdict[Hashable, float] = defaultdict(float)
        for total, chance in sorted(zip(others.tolist(), valued.chances.tolist(), strict=True)):
            beliefs[total] += chance
        own = np.ones_like(guessing.counts)
        own[place] = np.arange(len(names)) == card
        deals, chances = weighted_deals(guessing, own, 10 * _DEALS, np.random.default_rng(0))
        sums = np.bincount(guessing.values[deals].sum(1), chances, guessing.guesses)
        accuracy = Accuracy(
            sampling_margin=trained.nash_conv_margin,
            remainder=trained.sampled_nash_conv,
            remainder_is="the sampled NashConv of the last "
            f"{rules.players - len(trained.root.made)} guesses",
            basis=f"sampled CFR on {trained.deals:,} deals, in which a war's opener wins "
            f"{percent(self.opener_wins(request, budget))} of the time",
        )
        return Decision(
            seat=found.seat,
            history=found.history,
            actions=actions,
            labels=list(map(str, actions)),
            probabilities=mix,
            values=valued.values[legal],
            loss_margins=valued.loss_margins[legal],
            likelihoods=sums[legal].tolist(),
            beliefs=dict(beliefs),
            accuracy=accuracy,
            notes=[OFF_PATH] if spot.off_path else [],
            hidden=self.hidden,
        )

    def _trained(
        self, found: Present, request: Request, budget: Budget
    ) -> tuple[NPlayerGuesses, Spot]:
        """Train the battle, and again from each spot on the way that it has seldom been to."""
        rules, start = self.game.rules, found.start
        guessing = make_guess_round(start, self.opener_wins(request, budget))
        made = tuple(guess - rules.guesses[0] for guess in found.battle.guesses)

        def from_here(spot: Spot | None) -> NPlayerGuesses:
            before = spot.made if spot else ()
            if (key := (request, start, before)) not in self._trainings:
                stages = min(len(made), rules.players - 2) + 1 - len(before)
                if rules.players <= 3:  # a later stage is then quick
                    stages = min(stages, 1.25)  # type: ignore[assignment]
                part = budget.part(0, 0.9 / stages, budget.watcher)
                self._trainings[key] = NPlayerGuesses(guessing, spot, part, request.seed)
            return self._trainings[key]

        trained = from_here(None)
        spot = trained.root
        for guess in made:
            spot = trained.after(spot, guess)
            if len(spot.made) + 1 < rules.players and trained.visits(spot) < _ENOUGH_VISITS:
                trained = from_here(spot)
                spot = trained.root
        return trained, spot
