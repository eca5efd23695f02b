"""What a bid or an offer claims, and how likely that is by the player's own cards alone."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import prod

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.rules import AuctionRules
from bluffsolve.games.auction.table import Table
from bluffsolve.games.auction.view import View
from bluffsolve.games.protocol import Action
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.statistics import loss_margins

MAX_LOTS = 10_000  # past this many possible lots, so many are sampled


def possible_lots(table: Table, seat: int, offer: int, most: int = MAX_LOTS) -> Ints:
    """List what the lot may be worth, each entry equally likely if the others offer at random."""
    choices = (
        (offer,) if source == seat else tuple(table.candidates(source))
        for source in range(table.rules.sources)
    )
    return _worths(table.rules, tuple(sorted(choices)), most)


@lru_cache(maxsize=256)
def _worths(rules: AuctionRules, choices: tuple[tuple[int, ...], ...], most: int) -> Ints:
    if prod(map(len, choices)) <= most:
        return np.array([rules.lot_worth(lot) for lot in product(*choices)])
    rng = random.Random(0)
    lots = zip(*(rng.choices(cards, k=most) for cards in choices), strict=True)
    return np.array([rules.lot_worth(lot) for lot in lots])


def likelihoods(
    table: Table, seat: int, offer: int | None, actions: Sequence[Action]
) -> list[float | None]:
    """A bid claims that the lot is worth as much. An offer claims what its back suggests."""
    if offer is None:
        held = (table.rules.offer_holds(table.rules.names.index(card)) for card in actions)
        return [None if holds is None else float(holds) for holds in held]
    worths = possible_lots(table, seat, offer)
    return [float(np.mean(worths >= bid)) if isinstance(bid, int) else None for bid in actions]


def sampled_decision(
    game: Auction,
    view: View,
    values: Floats,
    lots: Sequence[int],
    basis: str,
    margin: float,
) -> Decision:
    """Advise the best action, from paired samples of each action's value and of the lot's worth."""
    actions, means = view.legal_actions(), values.mean(0)
    return Decision(
        seat=view.seat,
        history=view.history,
        actions=actions,
        labels=[game.notation.label(view.table, action) for action in actions],
        probabilities=np.eye(len(actions))[means.argmax()],
        values=means,
        likelihoods=likelihoods(view.table, view.seat, view.offer, actions),
        beliefs={worth: count / len(lots) for worth, count in Counter(lots).most_common()},
        accuracy=Accuracy(sampling_margin=margin, basis=basis),
        loss_margins=loss_margins(values),
    )
