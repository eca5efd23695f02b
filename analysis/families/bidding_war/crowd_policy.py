"""Advice for up to six players, and in the continuous game, from the guesses' public tree."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.bidding_war.present_policy import OFF_PATH, PresentBattlePolicy
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.text import percent
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.present import Present
from bluffsolve.games.bidding_war.state import first_state
from bluffsolve.solver.bidding_war.crowd import (
    Measure,
    Player,
    Solved,
    Spot,
    first_spot,
    solve_guesses,
)
from bluffsolve.solver.bidding_war.crowd_cfr import UNSTORED
from bluffsolve.solver.bidding_war.guess_round import GuessRound, make_guess_round
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

USUAL_TOL = 0.0015  # as a share of the spread of a battle's payoffs
_QUESTION_TOL, _STAGE_SHARE = 2 * USUAL_TOL, 0.7
_REMEMBERED = 16
# By the places still to guess: the seconds, and the iterations, below which no solve is begun.
_LEAST_EFFORT = {5: (1.5, 30), 6: (8.0, 160)}
_UNCOUNTED = (
    "The limit is too low to solve this battle for the cards that remain. So the advice, its "
    "beliefs and its error are those of the first battle."
)


class FirstBattle(NamedTuple):
    """The solved guesses of a game's first battle."""

    solved: Solved
    opener_wins: float  # the chance that they assume, of a war


class _Stage:
    """A profile from one spot on, and the decisions that were read off it."""

    def __init__(self, root: Spot, solved: Solved) -> None:
        self.player, self.measure = Player(root, solved.profile), solved.measure
        self.follow: Callable[[tuple[int, ...]], tuple[Spot, int, bool]]
        self.follow, self.decide = lru_cache(256)(self._follow), lru_cache(256)(self.player.decide)

    def _follow(self, guesses: tuple[int, ...]) -> tuple[Spot, int, bool]:
        """Return the spot after further guesses, its node, and whether the last is off the path."""
        if not guesses:
            return self.player.root, 0, False
        (spot, node, _), guess = self.follow(guesses[:-1]), guesses[-1]
        mix = self.decide(spot, node)[0] if node == UNSTORED else self.player.mix(node)
        if (likelihoods := mix[guess]).any():
            return spot.after(guess, likelihoods), self.player.child(node, guess), False
        return spot.after(guess, np.ones_like(likelihoods)), UNSTORED, True


class CrowdPolicy(PresentBattlePolicy):
    """Solves a battle's guesses for the cards that remain, and again where play leaves the tree."""

    def __init__(self, game: BiddingWar, first: FirstBattle | None = None) -> None:
        super().__init__(game)
        self.first, self._stages = first, LRUCache[Any, _Stage](_REMEMBERED)
        self._stored: dict[Any, _Stage] = {}
        if first:
            guessing = make_guess_round(first_state(game.rules).battle, first.opener_wins)
            self.root = first_spot(guessing)
            self._stored[_key(guessing)] = _Stage(self.root, first.solved)

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        assert self.first
        ((children, weights), measure), opener_wins = self.first
        arrays: Arrays = {"children": children, "weights": weights, "gains": measure.gains}
        arrays |= {"made": measure.made, "results": measure.results}
        return {"kind": "crowd", "opener_wins": opener_wins, "margin": measure.margin}, arrays

    def _guess(self, found: Present, request: Request, budget: Budget) -> Decision:
        rules = self.game.rules
        wins = self.first.opener_wins if self.first else self.opener_wins(request, budget)
        guessing = make_guess_round(found.start, wins)
        notes = []
        if (
            self.first
            and _key(guessing) not in self._stored
            and _is_hurried(request, rules.players)
        ):
            guessing, notes = self.root.guess_round, [_UNCOUNTED]
        stage, made = self._stage(guessing, None, request, budget), tuple[int, ...]()
        spot, node, slipped = *stage.follow(made)[:2], False
        for guess in found.battle.guesses:
            spot, node, off_path = stage.follow(made := (*made, guess - rules.guesses[0]))
            slipped |= off_path
            hurried = _is_hurried(request, spot.places_left)
            if node == UNSTORED and spot.places_left > 1 and not hurried:
                stage, made = self._stage(guessing, spot, request, budget), ()
                spot, node, _ = stage.follow(made)

        card, place = list(rules.counts).index(found.battle.card), len(spot.made)
        actions = rules.legal_guesses(found.battle.guesses)
        legal, (mixes, values) = np.array(actions) - rules.guesses[0], stage.decide(spot, node)
        totals = spot.holdings.totals(guessing, place, spot.reach, card).tolist()
        others = (total - found.battle.card for total in rules.guesses)
        return Decision(
            seat=found.seat,
            history=found.history,
            actions=actions,
            labels=list(map(str, actions)),
            probabilities=mixes[legal, card],
            values=values[legal, card].astype(np.float64),
            likelihoods=likelihoods_at(spot, place, card)[legal].tolist(),
            beliefs={held: chance for held, chance in zip(others, totals, strict=True) if chance},
            accuracy=guess_accuracy(stage.measure, stage.player.root.places_left, wins),
            notes=notes + [OFF_PATH] * slipped,
            hidden=self.hidden,
        )

    def _stage(
        self, guessing: GuessRound, spot: Spot | None, request: Request, budget: Budget
    ) -> _Stage:
        if spot is None and (stored := self._stored.get(_key(guessing))):
            return stored
        limits = request.max_seconds, request.max_iterations, request.seed
        if (key := (_key(guessing), spot.made if spot else (), limits)) not in self._stages:
            tol = _QUESTION_TOL * float(np.ptp(guessing.pay))
            part, root = (
                budget.part(tol, _STAGE_SHARE, budget.watcher),
                spot or first_spot(guessing),
            )
            start = self.first.solved.profile if self.first and spot is None else None
            self._stages[key] = _Stage(root, solve_guesses(root, part, request.seed, start))
        return self._stages[key]


def _is_hurried(request: Request, places: int) -> bool:
    seconds, iterations = _LEAST_EFFORT.get(places, (0.0, 0))
    return (request.max_seconds or seconds) < seconds or (
        request.max_iterations or iterations
    ) < iterations


def _key(guessing: GuessRound) -> tuple[bytes, ...]:
    return tuple(array.tobytes() for array in (guessing.counts, guessing.shared, guessing.pay))


def likelihoods_at(spot: Spot, place: int, card: int) -> Floats:
    """Return the chance of each sum of all cards, by one place's card alone."""
    reach, cards = np.ones(1), len(spot.guess_round.values)
    for earlier in range(place):
        reach = spot.holdings.next_reach(earlier, reach, np.ones(cards))
    return spot.holdings.totals(spot.guess_round, place, reach, card)


def guess_accuracy(measure: Measure, places: int, opener_wins: float) -> Accuracy:
    how = "sampled" if measure.margin else "exact"
    which = "the guesses" if places == len(measure.gains) else f"the last {places} guesses"
    return Accuracy(
        sampling_margin=measure.margin or None,
        remainder=measure.nash_conv,
        remainder_is=f"the {how} NashConv of {which}",
        basis=f"CFR on a battle in which a war's opener wins {percent(opener_wins)} of the time",
    )
