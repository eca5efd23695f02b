"""The vetoes and bids on one turned card, given what the positions after them are worth."""

import math
from collections.abc import Hashable
from dataclasses import replace
from itertools import product

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy, Chance
from bluffsolve.analysis.advice import Decision
from bluffsolve.games.dream_poker.history import past_vetoes
from bluffsolve.games.dream_poker.match import match_odds
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.dream_poker.state import Asking, Deciding
from bluffsolve.games.payoffs import win_share
from bluffsolve.solver.dream_poker.evaluation import SAMPLES_FOR_OWN_MARGIN, Evaluation
from bluffsolve.solver.dream_poker.stage import Bids, Worth, nash_conv_of, solve_vetoes
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.statistics import loss_margins, margin_of, may_agree_by_chance


def successors(state: Deciding) -> list[Position]:
    """List the positions that may follow a decision: after the bids, and then after a veto."""
    rules, position = state.rules, state.position
    askers = state.askers if isinstance(state, Asking) else ()
    vetoed = [position.after_veto(seat, veto) for seat in askers for veto in rules.veto_kinds]
    return Bids(rules, position.hands).successors(position, state.turned) + vetoed


def accuracy_of(rules: Rules, evaluation: Evaluation, worth: Worth) -> Accuracy:
    if not evaluation.basis:
        return Accuracy(nash_conv=nash_conv_of(rules, worth))
    margin, allowance = evaluation.sampling_margin, evaluation.bias_allowance
    found = Accuracy(sampling_margin=margin, bias_allowance=allowance, basis=evaluation.basis)
    if (facts := evaluation.facts) and rules == Rules(players=rules.players):  # the game measured
        return replace(found, gain_found=tuple(facts.gain_found), gain_margin=facts.gain_margin)
    return found


def win_chance(rules: Rules, value: float, error: float, seats: int = 1) -> Chance:
    """Turn a seat's value and its error into the chance that it, or its team of `seats`, wins."""
    players = rules.players
    return Chance.around(seats * win_share(value, players), seats * error * (players - 1) / players)


def in_a_match(hand: Chance, won: int, lost: int) -> Chance:
    return Chance(*(match_odds(share, won, lost) for share in hand))


def _are_enough(samples: Floats) -> bool:
    return len(samples) >= SAMPLES_FOR_OWN_MARGIN and not may_agree_by_chance(samples)


class Stage:
    """The solved play on one card. It answers for its first decision, and for all later ones."""

    def __init__(self, root: Deciding, evaluation: Evaluation) -> None:
        """`evaluation` is of the root's `successors`."""
        self.rules, self.evaluation = root.rules, evaluation
        self._places = {position: place for place, position in enumerate(successors(root))}
        self._bids = Bids(root.rules, root.position.hands)
        self._equilibrium = self._bids.solve(evaluation.worths[: len(self._bids.outcomes)])

    def worth(self, position: Position) -> Worth:
        worth: Worth = self.evaluation.worths[self._places[position]].tolist()
        return worth

    def decide(self, state: Deciding, seat: int, score: tuple[int, ...] = (0, 0)) -> Decision:
        """Decide for a seat. A veto comes with the bid that follows if nobody vetoes."""
        rules, solved = self.rules, self._equilibrium
        side = rules.sides.index(rules.side_of[seat])
        samples, by_bid, by_veto = self.evaluation.samples, None, None
        if samples is not None:
            by_bid = np.array(
                [self._bids.values(one[:, seat], solved.mixes, side) for one in samples]
            )
        found = solved.mixes[side], solved.values[side], solved.worth, by_bid
        bidding = self._decision(past_vetoes(state), seat, score, *found)
        bidding = bidding._replace(beliefs=self._other_bids(state, side))
        if not isinstance(state, Asking):
            return bidding
        asked = solve_vetoes(rules, state.position, state.askers, solved.worth, self.worth)
        values = np.array([option[seat] for option in asked.options])
        mix = np.eye(len(values))[asked.choice]
        if samples is not None and by_bid is not None:
            by_veto = self._by_veto(state, samples[..., seat], by_bid @ solved.mixes[side])
        vetoing = self._decision(state, seat, score, mix, values, asked.worth, by_veto)
        return vetoing._replace(follow_up=bidding._replace(verb="If nobody vetoes, bid"))

    def _by_veto(self, state: Asking, samples: Floats, passing: Floats) -> Floats:
        """Return each sample's value of passing, as later seats then play, and of the vetoes."""
        rules, position, bidding = self.rules, state.position, self._equilibrium.worth

        def options(seat: int) -> list[Floats]:
            after = (position.after_veto(seat, veto) for veto in rules.veto_kinds)
            return [passing, *(samples[:, self._places[later]] for later in after)]

        for place in range(len(state.askers) - 1, 0, -1):
            choice = solve_vetoes(rules, position, state.askers[place:], bidding, self.worth).choice
            passing = options(state.askers[place])[choice]
        return np.column_stack(options(state.askers[0]))

    def _decision(
        self,
        state: Deciding,
        seat: int,
        score: tuple[int, ...],
        mix: Floats,
        values: Floats,
        worth: Worth,
        samples: Floats | None,
    ) -> Decision:
        """`samples` has each sample's value of each action."""
        rules, team = self.rules, self.rules.side_of[seat]
        accuracy = accuracy_of(rules, self.evaluation, worth)
        if samples is not None and len(rules.sides) > 2 and _are_enough(samples):
            # The widest margin of any seat in any later position says little about these EVs.
            margin = min(margin_of(samples), accuracy.sampling_margin or 0.0)
            accuracy = replace(accuracy, sampling_margin=margin)
        asking = isinstance(state, Asking)
        actions = state.legal_actions() if asking else rules.bids_of(state.position.hands, team)
        hand = win_chance(rules, worth[seat], accuracy.error, len(team))
        return Decision(
            seat=seat,
            history=state.history,
            actions=actions,
            labels=actions,
            probabilities=mix,
            values=values,
            likelihoods=[None] * len(actions),
            beliefs={},
            accuracy=accuracy,
            loss_margins=None if samples is None else loss_margins(samples),
            win_chance=hand,
            match_odds=in_a_match(hand, score[seat], score[1 - seat])
            if rules.players == 2
            else None,
        )

    def _other_bids(self, state: Deciding, side: int) -> dict[Hashable, float]:
        others = []
        for other, seats in enumerate(self.rules.sides):
            if other != side:
                bids = self.rules.bids_of(state.position.hands, seats)
                pairs = zip(bids, self._equilibrium.mixes[other].tolist(), strict=True)
                others.append([(bid, chance) for bid, chance in pairs if chance])
        return {
            "/".join(bid for bid, _ in pairs): math.prod(chance for _, chance in pairs)
            for pairs in product(*others)
        }
