"""Advice for an auction too large for a tree: a trained strategy, checked by a search."""

import random
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.claims import likelihoods
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.search import Search
from bluffsolve.analysis.storage import store_training
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.state import Playing
from bluffsolve.games.auction.view import View
from bluffsolve.games.payoffs import win_share
from bluffsolve.games.protocol import Action
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.abstraction import MAX_OPTIONS, strategy
from bluffsolve.solver.auction.search import DEALS, USUAL_STYLES, Sample, Searcher
from bluffsolve.solver.auction.training import Training, train
from bluffsolve.solver.auction.value_function import fit
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import gather, margin_of
from bluffsolve.solver.runtime.workers import working

TRAINED_SECONDS, UNTRAINED_SECONDS = 0.5, 1.8
_TRAINING_SHARE = 0.7
_CANDIDATES = 2000
_SLACK = 0.01  # a loss that a mix may take for being hard to read, as a share of a typical payoff
_RARE = 0.02
_HURRIED = "This had a second of training. A saved solution, or more max_seconds, advises better."


class TrainedPolicy(Search):
    def __init__(self, game: Auction) -> None:
        self.game = game
        self.training: Training | None = None  # without one, each search begins with a short one
        self.styles = USUAL_STYLES  # what rivals are expected to play
        self.spec = layout.encode_rules(game.rules)
        self.start = layout.encode_table(game.notation.table_at(0, {})[0])

    def store(self) -> tuple[dict[str, Any], Arrays]:
        assert self.training
        return store_training(self.training)

    def mix(self, state: Playing) -> Floats:
        """Return the trained strategy alone, by legal action."""
        assert self.training
        moves, chances = np.zeros(MAX_OPTIONS, np.int64), np.zeros(MAX_OPTIONS)
        strategy(self.spec, self.training.average, layout.encode_state(state), moves, chances)
        legal = np.array(layout.encode_moves(state.table, state.legal_actions()))
        return np.asarray((legal[:, None] == moves) @ chances)

    def move(self, state: Playing, rng: random.Random) -> Action:
        return rng.choices(state.legal_actions(), self.mix(state).tolist())[0]

    def search(self, situation: Mapping[str, object], request: Request, budget: Budget) -> Decision:
        parsed = self.game.parse(situation, request.seed)
        view, notes = parsed.view, parsed.notes
        default = TRAINED_SECONDS if self.training else UNTRAINED_SECONDS
        budget.tol, budget.max_seconds = request.tol or 0.0, request.max_seconds or default
        with budget.interruptible(), working(budget, "training") as workers:
            training = self.training or Training.blank(self.spec, request.seed)
            if not self.training:
                train(self.spec, self.start, training, workers, budget.part(0, _TRAINING_SHARE))
            searcher = Searcher(view, training.average, request.seed, _CANDIDATES, self.styles)
            workers.stage, samples = "searching", dict[int, Sample]()

            def draw(number: int) -> Floats:
                samples[number] = searcher.sample(number)
                return samples[number].values

            values = {number: draw(number) for number in range(4)}  # an answer, even with no time
            gather(draw, values, workers, budget, np.zeros(1, dtype=np.bool_))
        found = decide(self.game, view, training, [samples[number] for number in sorted(values)])
        return found._replace(
            notes=notes if self.training or request.max_seconds else (*notes, _HURRIED)
        )


def decide(game: Auction, view: View, training: Training, samples: list[Sample]) -> Decision:
    """Keep the trained mix, less the actions that the playouts show to be clearly worse."""
    values, actions = np.array([sample.values for sample in samples]), view.legal_actions()
    means, for_the_win = values.mean(0), game.rules.payoff == "win"
    losses = values[:, [means.argmax()]] - values
    proven = losses.mean(0) - 2 * losses.std(0, ddof=1) / len(losses) ** 0.5
    slack = _SLACK * (1.0 if for_the_win else fit(training.moments)[0, -1])
    mix = samples[0].chances * (samples[0].chances > _RARE) * (proven <= slack)
    mix = mix / mix.sum() if mix.any() else np.eye(len(means))[means.argmax()]
    lots = Counter[Hashable](np.concatenate([sample.lots for sample in samples]).tolist())
    return Decision(
        seat=view.seat,
        history=view.history,
        actions=actions,
        labels=[game.notation.label(view.table, action) for action in actions],
        probabilities=mix,
        values=means,
        likelihoods=likelihoods(view.table, view.seat, view.offer, actions),
        beliefs={worth: count / lots.total() for worth, count in lots.most_common()},
        error=margin_of(values),
        notes=(),
        basis=f"{DEALS * len(samples):,} playouts of each action, in which the seats play a "
        f"strategy trained on {training.games:,} games, or bid plainly if their moves suggest it",
        win_chance=win_share(float(mix @ means), game.players) if for_the_win else None,
    )
