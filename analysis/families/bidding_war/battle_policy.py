"""Reads decisions off a solved two-player battle and its wars."""

from collections.abc import Mapping, Sequence

import numpy as np

from bluffsolve.analysis.advice import OWN_DEVIATION, Decision
from bluffsolve.analysis.families.bidding_war.beliefs import (
    Reader,
    Reading,
    Source,
    chances_of,
    follow,
    is_complete,
)
from bluffsolve.analysis.families.bidding_war.war_bluffs import count_bids
from bluffsolve.analysis.tree.decisions import BY_PRIOR, FITTED, is_best_reply, loss_notes
from bluffsolve.games.bidding_war.parsing import parse
from bluffsolve.games.bidding_war.present import Present
from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.situation import Situation
from bluffsolve.solver.bidding_war.guesses import Guesses, Guessing
from bluffsolve.solver.bidding_war.solve import BattleAnswer
from bluffsolve.solver.bidding_war.war import War, WarKey, make_war, war_key
from bluffsolve.solver.bidding_war.war_subgame import WarSubgame
from bluffsolve.solver.bidding_war.wars import Plans, war_bounds
from bluffsolve.solver.extensive.off_path import NEVER
from bluffsolve.solver.extensive.refinement import drop_dominated
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget

_RARE_BIDS = 1e-4  # of all wars fought
_RARE = "The solution seldom or never makes one of the other side's bids."
_NOTES: dict[Source, str] = {
    "prior": f"{_RARE} {BY_PRIOR}",
    "fitted": f"{_RARE} {FITTED}",
    "similar": "The solution seldom or never makes these bids. Assumed: the other side holds, and "
    "goes on, as after the most similar bids that it does make. A very low bid says nothing.",
}


class BattlePolicy:
    def __init__(self, rules: Rules, answer: BattleAnswer) -> None:
        self.rules, self.answer, self.guesses = rules, answer, Guesses(rules)
        self._wars = {key: WarPolicy(rules, key, answer.plans) for key in self.guesses.wars}
        low, high = war_bounds(answer.plans, self.guesses.wars)
        sure = self.guesses.payoffs(low), -self.guesses.payoffs(high)
        self._guess_play = GuessPolicy(rules, self.guesses, answer.guessing, sure, answer.gap)

    def warm_up(self, budget: Budget) -> None:
        """Do now, as time allows, what the first question about each war would wait for."""
        for war in self._wars.values():
            war.warm_up()
            if budget.spent:
                break
        self.decide({"card": self.rules.deck[0]})

    def first_guesses(self) -> "GuessPolicy":
        return self._guess_play

    def war_bluff_rate(self, threshold: float) -> float | None:
        """Estimate the share of war bids that are bluffs, by leaving out rare bid sequences."""
        first, second = self.answer.guessing
        chances, counts = self.guesses.war_chances(first.first, second.second), np.zeros(2)
        for play, chance in zip(self._wars.values(), chances, strict=True):
            if chance > NEVER:
                least = _RARE_BIDS * chances.sum() / chance
                counts += chance * np.array(count_bids(play.war, play.plans, threshold, least))
        return float(counts[1] / counts[0]) if counts[0] else None

    def decide(self, keywords: Mapping[str, object]) -> Decision:
        situation = parse(self.rules, keywords).battle
        if situation.war_cards:
            return self._wars[war_key(self.rules, *situation.shown)].decide(situation)
        return self._guess_play.decide(situation)


class GuessPolicy:
    def __init__(
        self,
        rules: Rules,
        guesses: Guesses,
        guessing: tuple[Guessing, Guessing],
        sure: tuple[Floats, Floats],
        gap: float,
    ) -> None:
        """`sure` has each seat's payoffs by (a, b, g, h), with all that follows at its least."""
        self.rules, self.guesses, self._guessing, self._gap = rules, guesses, guessing, gap
        self._sure, self.expected = sure, (sure[0] - sure[1]) / 2
        self._places = {value: place for place, value in enumerate(rules.counts)}

    def value_of(self, cards: Sequence[int], guesses: Sequence[int]) -> float:
        """Return what seat 0 expects after both guesses."""
        at = *(self._places[card] for card in cards), *(g - self.rules.guesses[0] for g in guesses)
        return self.rules.stake * float(self.expected[at])

    def read_and_decide(self, keywords: Mapping[str, object]) -> Decision:
        """Decide as if this were the first battle, in which seat 0 guesses first."""
        situation = parse(self.rules, keywords).battle
        return self.decide(situation)

    def decide(self, situation: Situation) -> Decision:
        rules, legal, (first, second) = self.rules, self.guesses.legal, self._guessing
        card, notes = self._places[situation.card], []
        prior = self.guesses.deals[card] / self.guesses.deals[card].sum()
        spread = rules.stake * float(np.ptp(self.expected))
        if situation.seat == 0:
            beliefs, probabilities = prior, first.first[card].copy()
            values = np.einsum("b,bgh,bgh->g", beliefs, second.second, self.expected[card])
            sure = self._sure[0][card, prior > 0]
            worst = np.where(legal, sure, np.inf).min(axis=2).T.copy()
            best = np.where(legal, sure, -np.inf).max(axis=2).T.copy()
        else:
            guess = situation.guesses[0] - rules.guesses[0]
            probabilities = second.second[card, guess, legal[guess]]
            payoffs = -self.expected[:, card, guess, legal[guess]]
            beliefs = prior * first.first[:, guess]
            if beliefs.sum() <= NEVER:
                loss = rules.stake * _loss(prior @ payoffs, probabilities)
                by_prior = is_best_reply(loss, spread, self._gap)
                beliefs = prior if by_prior else prior * second.first[:, guess]
                notes.append(
                    f"The solution never guesses {situation.guesses[0]}. "
                    + (BY_PRIOR if by_prior else FITTED)
                )
            beliefs = beliefs / beliefs.sum()
            values = beliefs @ payoffs
            worst = best = self._sure[1][prior > 0, card, guess][:, legal[guess]].T.copy()
        drop_dominated(worst, best, values, probabilities)
        loss = rules.stake * _loss(values, probabilities)
        notes += loss_notes(loss, spread, self._gap, on_path=not notes)
        actions = rules.legal_guesses(situation.guesses)
        chances = dict(zip(rules.counts, prior.tolist(), strict=True))
        return Decision(
            seat=situation.seat,
            history=situation.history(),
            actions=actions,
            labels=list(map(str, actions)),
            probabilities=probabilities,
            values=rules.stake * values,
            likelihoods=[chances.get(guess - situation.card, 0.0) for guess in actions],
            beliefs={v: b for v, b in zip(chances, beliefs.tolist(), strict=True) if chances[v]},
            error=self._gap,
            notes=notes,
        )


def _loss(values: Floats, probabilities: Floats) -> float:
    return float(values.max() - values @ probabilities)


def war_decision(rules: Rules, fight: WarSubgame, found: Present, stakes: Floats) -> Decision:
    """Decide in a war that pays the asker `stakes`, as the opener wins or loses."""
    decision = WarPolicy(rules, (), fight.plans, fight.war).decide(found.battle)
    half = float(np.ptp(stakes)) / 2
    return decision._replace(
        values=stakes.mean() + half * decision.values / rules.war_worth,
        error=half * float(np.ptp(fight.bounds)),
    )


class WarPolicy:
    def __init__(self, rules: Rules, key: WarKey, plans: Plans, war: War | None = None) -> None:
        self.rules, self.war = rules, war or make_war(rules, key)
        self.plans = plans[key, 0], plans[key, 1]
        self._reader = Reader(self.war, self.plans)

    def warm_up(self) -> None:
        self._reader.warm_up()

    def decide(self, situation: Situation) -> Decision:
        rules, war, lowest = self.rules, self.war, self.rules.bids[0]
        bids = [bid - lowest for bid in situation.bids]
        hand = war.hand_of(len(bids) % 2, situation.war_cards)
        actions = rules.legal_war_moves(situation.bids)
        calls = min(len(bids), 1)  # the call comes first, and stands for the last bid

        # By action and by the other side's sum: whether the bid is true.
        claims = np.arange(len(actions)) + (bids[-1] if bids else 0)
        prior = np.bincount(war.sums, war.joint[hand])
        sums = np.flatnonzero(prior)
        true = sums + war.sums[hand] >= claims[:, None]
        if_called = np.where(true, 1.0, -1.0)
        if_called[:calls] *= -1
        final = (claims == war.bids - 1) | (len(bids) + 1 == war.max_bids)
        final[:calls] = True
        worst, best = (np.where(final[:, None], if_called, limit) for limit in (-1.0, 1.0))
        gap = max(-sum(plan.security_level for plan in self.plans), 0.0)
        planned, deviated = self._planned(hand, bids, claims)

        def under(reading: Reading) -> tuple[Floats, Floats, Floats]:
            beliefs = np.bincount(war.sums, reading.beliefs)[sums].astype(float)
            values = np.where(final, if_called @ beliefs, reading.values[claims])
            if planned is not None and (not deviated or _loss(values, planned) < 1e-9):
                probabilities = planned.copy()
            else:  # Of raises that are valued alike, the highest is the one that the tree has.
                probabilities = np.eye(len(values))[len(values) - 1 - values[::-1].argmax()]
            drop_dominated(worst, best, values, probabilities)
            return beliefs, values, probabilities

        tried = []
        for reading in self._reader.readings(hand, bids):
            beliefs, values, probabilities = under(reading)
            tried.append(
                (_loss(values, probabilities), reading.source, beliefs, values, probabilities)
            )
            if is_best_reply(tried[-1][0], 2.0, gap):
                break
        loss, source, beliefs, values, probabilities = min(tried, key=lambda found: found[0])
        notes = [_NOTES[source]] if source in _NOTES else []
        worth = rules.war_worth
        notes += loss_notes(worth * loss, worth * 2, worth * gap, on_path=not notes)
        if deviated:
            notes.append(OWN_DEVIATION)

        likelihoods = np.minimum(true @ prior[sums] / prior.sum(), 1.0).tolist()
        return Decision(
            seat=situation.seat,
            history=situation.history(),
            actions=actions,
            labels=list(map(str, actions)),
            probabilities=probabilities,
            values=rules.war_worth * values,
            likelihoods=[None] * calls + likelihoods[calls:],
            beliefs=dict(zip((sums + lowest // 2).tolist(), beliefs.tolist(), strict=True)),
            error=worth * gap,
            notes=notes,
        )

    def _planned(self, hand: int, bids: list[int], claims: Ints) -> tuple[Floats | None, bool]:
        """Return the plan's mix, if it has one, and whether this hand's bids left the plan."""
        seat = len(bids) % 2
        plan = self.plans[seat]
        path = follow(plan, seat, bids)
        deviated = not path or not all(chances_of(plan, node)[hand] for node in path.own)
        if not path or (deviated and not is_complete(plan)):
            return None, True
        probabilities = np.zeros(len(claims))
        children = slice(plan.tree.first[path.node], plan.tree.first[path.node + 1])
        if children.start == children.stop:
            probabilities[0] = 1.0
            return probabilities, deviated
        places = np.maximum(plan.tree.bids[children] - claims[0], 0)
        probabilities[places] = plan.weights[children, hand]
        return probabilities / float(probabilities.sum()), deviated
