"""Advice for an auction too large for a tree: a trained strategy, checked by a search."""

import copy
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from bluffsolve.analysis.accuracy import Chance
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.claims import sampled_decision
from bluffsolve.analysis.families.auction.reply import Replier
from bluffsolve.analysis.families.auction.storage import dump_training
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.policy import Locked, Policy
from bluffsolve.analysis.request import Request
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.situation import AuctionSituation
from bluffsolve.games.auction.state import Playing
from bluffsolve.games.auction.view import View
from bluffsolve.games.errors import SituationError
from bluffsolve.games.payoffs import win_share
from bluffsolve.games.protocol import Action
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.abstraction import MAX_OPTIONS, strategy
from bluffsolve.solver.auction.search import DEALS, USUAL_STYLES, Sample, Searcher, fit_styles
from bluffsolve.solver.auction.training import Training
from bluffsolve.solver.auction.value_function import fit
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import gather, margin_of
from bluffsolve.solver.runtime.workers import working

DEFAULT_SECONDS = 0.5
_CANDIDATES, _MIN_SAMPLES = 2000, 4
_SLACK = 0.01  # a loss that a mix may take for being hard to read, as a share of a typical payoff
_RARE = 0.02
_HURRIED = "This had a second of training. A saved solution, or more max_seconds, advises better."


class TrainedPolicy(Policy):
    """A trained table, and a search by playouts from deals that fit what the seat has seen."""

    game: Auction
    can_reply = can_adapt = True
    is_hurried = False  # whether it was trained only for the moment that one question allows

    def __init__(self, game: Auction, seed: int) -> None:
        self.game, self.blueprint = game, self._move
        self.spec = layout.encode_rules(game.rules)
        self.start = layout.encode_table(game.notation.table_at(0, {})[0])
        self.training = Training.blank(self.spec, seed)
        self.styles = USUAL_STYLES  # how likely a rival is to play in each way
        self._style_fits = np.log(USUAL_STYLES)

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return dump_training(self.training)

    def subgame(self) -> None:
        """Even a small game would need a search for each of its infosets."""

    def mix(self, state: Playing) -> Floats:
        """Return the trained strategy alone, by legal action."""
        moves, chances = np.zeros(MAX_OPTIONS, np.int64), np.zeros(MAX_OPTIONS)
        strategy(self.spec, self.training.average, layout.encode_state(state), moves, chances)
        legal = np.array(layout.encode_moves(state.table, state.legal_actions()))
        return np.asarray((legal[:, None] == moves) @ chances)

    def _move(self, state: Playing, rng: random.Random) -> Action:
        return rng.choices(state.legal_actions(), self.mix(state).tolist())[0]

    def decide(self, situation: AuctionSituation, request: Request, budget: Budget) -> Decision:
        budget.tol, budget.max_seconds = request.tol or 0.0, request.time_limit(DEFAULT_SECONDS)
        view, samples = situation.view, dict[int, Sample]()
        with budget.interruptible(), working(budget, "searching") as workers:
            searcher = Searcher(view, self.training.average, request.seed, _CANDIDATES, self.styles)

            def draw(number: int) -> Floats:
                samples[number] = searcher.sample(number)
                return samples[number].values

            values = {number: draw(number) for number in range(_MIN_SAMPLES)}  # even with no time
            gather(draw, values, workers, budget, np.zeros(1, dtype=np.bool_))
        found = self._decision(view, [samples[number] for number in sorted(values)])
        return found._replace(notes=[_HURRIED]) if self.is_hurried else found

    def _decision(self, view: View, samples: list[Sample]) -> Decision:
        """Keep the trained mix, less the actions that the playouts show to be clearly worse."""
        basis = (
            f"{DEALS * len(samples):,} playouts of each action. In them a rival plays a strategy "
            f"trained on {self.training.games:,} games, or bids plainly if its moves suggest that"
        )
        values, seats = np.array([sample.values for sample in samples]), self.game.players
        lots = np.concatenate([sample.lots for sample in samples]).tolist()
        found = sampled_decision(self.game, view, values, lots, basis, margin_of(values))
        for_the_win = self.game.rules.payoff == "win"
        proven = found.values.max() - found.values - found.loss_margins
        slack = _SLACK * (1.0 if for_the_win else fit(self.training.moments)[0, -1])
        mix = np.where((samples[0].chances > _RARE) & (proven <= slack), samples[0].chances, 0.0)
        if mix.any():
            found = found._replace(probabilities=mix / mix.sum())
        if not for_the_win:
            return found
        share = win_share(float(found.probabilities @ found.values), seats)
        margin = found.accuracy.error * (seats - 1) / seats
        return found._replace(win_chance=Chance.around(share, margin))

    def reply(
        self, situation: AuctionSituation, locked: Locked, request: Request, budget: Budget
    ) -> Decision:
        if not situation.from_the_deal:
            raise SituationError("A lock reads whole histories. Give yours, from the deal.")
        replier = Replier(self.game, self.spec, self.training.average, self.mix, locked)
        with budget.interruptible():
            return replier.decide(situation.view, request.seed, budget)

    def adapted(self, moves: Sequence[tuple[int, str]]) -> "TrainedPolicy":
        """Learn which styles the search should expect."""
        policy = copy.copy(self)
        for seat, history in moves:
            view = self.game.parse({"history": history, "seat": seat}).view
            policy._style_fits = policy._style_fits + fit_styles(view, self.training.average)
        weights = np.exp(policy._style_fits - policy._style_fits.max())
        policy.styles = 0.9 * weights / weights.sum() + 0.1 * USUAL_STYLES
        return policy
