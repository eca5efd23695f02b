"""Values a seat's actions by rollouts from deals that fit all that it has seen.

A rival's moves depend on its own cards alone, so the belief about each rival is found apart: its
possible cards and styles are weighted by how likely it would have moved as it did. A style is the
trained policy, or plain bidding up to some share of the lot's expected worth.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.games.auction.view import View
from bluffsolve.games.cabernet.table import CabernetTable
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.abstraction import MAX_OPTIONS, NO_MOVE, nearest, strategy
from bluffsolve.solver.auction.playout import play_on
from bluffsolve.solver.auction.rules import copy, deal, lot_guess, payoff, play, stock
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel, kernel
from bluffsolve.solver.runtime.rng import pick, roll
from bluffsolve.solver.runtime.simd import count_of, lowest_bit

DEALS = 32  # in one sample
STYLES = np.array([0, *range(40, 121)])  # 0 is the trained policy; the others are percentages
USUAL_STYLES = np.where(STYLES, 0.3 / (len(STYLES) - 1), 0.7)
DOUBT = 0.15  # the share of a rival's moves that are taken to say nothing of its cards


class Past(NamedTuple):
    """The public moves from the start of a history to a decision."""

    spec: Ints
    start: Ints
    moves: Ints
    bidding: bool
    seat: int


class Sample(NamedTuple):
    """The results of rollouts in `DEALS` deals."""

    values: Floats  # by legal action: the mean payoff
    chances: Floats  # by legal action: how often the trained policy takes it
    lots: Ints  # by deal: what the lot is worth, if there is one


class Searcher:
    """A belief over the rivals' cards and styles, as weighted particles, to draw samples from."""

    def __init__(
        self, view: View, table: Floats, seed: int, candidates: int, styles: Floats = USUAL_STYLES
    ) -> None:
        """Draw `candidates` sets of cards for each rival, and weigh them.

        Args:
            styles: the chance of each of `STYLES`, before any move is seen.
        """
        self._table, self._seed, self._past = table, seed, _past(view)
        self._actions = np.array(at.encode_moves(view.table, view.legal_actions()))
        orders, self._loose = possible_deals(view, candidates, seed)
        rng, shape = np.random.default_rng([seed, 0, 0]), orders.shape[:2]
        drawn = rng.choice(STYLES, shape, p=styles)
        drawn[:, view.seat] = 0
        self._orders = np.dstack([orders, drawn])
        weights = _weigh(self._past, table, self._orders, self._loose)
        weights = np.exp(weights - weights.max(0))
        self._totals = np.cumsum(weights / weights.sum(0), axis=0).T

    def sample(self, number: int) -> Sample:
        rng = np.random.default_rng([self._seed, number])
        chosen = [np.searchsorted(totals[:-1], rng.random(DEALS)) for totals in self._totals]
        orders = np.stack([self._orders[picks, s] for s, picks in enumerate(chosen)], axis=1)
        loose, seeds = rng.choice(self._loose, DEALS), rng.integers(1 << 62, size=DEALS)
        return Sample(*_try(self._past, self._table, orders, loose, seeds, self._actions))


def _past(view: View) -> Past:
    moves = [at.encode_moves(then, [move])[0] for then, move in view.moves]
    spec, start = at.encode_rules(view.table.rules), at.encode_table(view.start.table)
    return Past(spec, start, np.array(moves, dtype=np.int64), view.table.offered, view.seat)


def fit_styles(view: View, table: Floats) -> Floats:
    """Return the logarithm of how well each of `STYLES` explains the view's own seat's moves."""
    orders, loose = possible_deals(view, len(STYLES), 0)
    styled = np.dstack([orders, np.tile(STYLES[:, None], orders.shape[1])])
    return np.asarray(_weigh(_past(view), table, styled, loose)[:, view.seat])


def possible_deals(view: View, count: int, seed: int) -> tuple[Ints, Ints]:
    """Draw evenly from what a seat cannot rule out: `rules.deal`'s orders, and loose bottles."""
    allowed, loose = _allowed(view)
    orders = np.zeros((count, *allowed.shape), dtype=np.int64)
    bottles = np.zeros((count, len(loose)), dtype=np.int64)
    _draw(allowed, loose, int(np.random.default_rng(seed).integers(1 << 62)), orders, bottles)
    return orders, bottles


def _allowed(view: View) -> tuple[Ints, Ints]:
    """Return the set of cards that may be at each place of a source's order, or in a loose slot."""
    table, rules, first = view.table, view.table.rules, view.start.table

    def fitting(kind: int | None, back: str | None = None) -> int:
        return sum(
            1 << card
            for card, its_kind in enumerate(rules.deck)
            if kind in (None, its_kind) and back in (None, rules.back(its_kind))
        )

    allowed = np.full((rules.sources, len(rules.deck)), fitting(None))
    for source, seen in enumerate(first.seen):
        allowed[source, : len(seen)] = [fitting(kind) for kind in seen]
    slots = [fitting(kind, table.back_of(slot)) for slot, kind in enumerate(view.known)]
    for slot in range(first.round * rules.sources, len(slots)):
        allowed[slot % rules.sources, slot // rules.sources] = slots[slot]
    held = rules.dealt - len(view.hand)
    allowed[view.seat, held : rules.dealt] = [fitting(kind) for kind in view.hand]
    loose = table.loose if isinstance(table, CabernetTable) else 0
    return allowed, np.array(slots[:loose], dtype=np.int64)


@bare_kernel
def _any_of(cards: int, rolled: float) -> int:
    for _ in range(int(rolled * count_of(cards))):
        cards &= cards - 1
    return lowest_bit(cards)


@bare_kernel
def _draw(allowed: Ints, loose: Ints, seed: int, orders: Ints, bottles: Ints) -> None:
    """Draw orders evenly among those allowed. The sets nest, so the smallest are filled first."""
    for world in range(len(orders)):
        for source in range(len(allowed)):
            left = -1
            for size in range(1, allowed.shape[1] + 1):
                for place in range(allowed.shape[1]):
                    if count_of(allowed[source, place]) == size:
                        seed += 1
                        card = _any_of(allowed[source, place] & left, roll(seed))
                        orders[world, source, place], left = card, left ^ 1 << card
        for slot in range(len(loose)):
            seed += 1
            bottles[world, slot] = _any_of(loose[slot], roll(seed))


@bare_kernel
def _replay(
    past: Past,
    table: Floats,
    orders: Ints,
    loose: Ints,
    state: Ints,
    moves: Ints,
    chances: Floats,
    weights: Floats,
) -> None:
    """Put `state` at the decision. If `weights` has room, add to it each seat's log-likelihood."""
    spec, made = past.spec, 0
    copy(past.start, state)
    stock(spec, state, loose)
    deal(spec, state, orders)
    for seat in range(spec[at.PLAYERS]):
        state[at.STYLE + seat] = orders[seat, spec[at.CARDS]]
    while made < len(past.moves) or (past.bidding and not state[at.BIDDING]):
        seat = state[at.TURN]
        if state[at.BIDDING]:
            move, made = past.moves[made], made + 1
        else:
            move = spec[at.KIND + orders[seat, state[at.ROUND]]]
        if len(weights):
            count, available, copies = strategy(spec, table, state, moves, chances), 0, 0
            for option in range(count):
                available += moves[option] != NO_MOVE
            for card in range(0 if state[at.BIDDING] else spec[at.CARDS]):
                if spec[at.KIND + card] == move:
                    copies += state[at.HAND + seat] >> card & 1
            option = nearest(state, moves, count, move)
            chance = DOUBT / available
            if option >= 0:
                chance += (1 - DOUBT) * chances[option]
            weights[seat] += np.log(chance / max(copies, 1))
        play(spec, state, move)


@kernel(error_model="numpy")
def _weigh(past: Past, table: Floats, orders: Ints, loose: Ints) -> Floats:
    weights, state = np.zeros((len(orders), orders.shape[1])), past.start.copy()
    moves, chances = np.zeros(MAX_OPTIONS, np.int64), np.zeros(MAX_OPTIONS)
    for world in range(len(orders)):
        _replay(past, table, orders[world], loose[world], state, moves, chances, weights[world])
    return weights


@kernel(error_model="numpy")
def _try(
    past: Past, table: Floats, orders: Ints, loose: Ints, seeds: Ints, actions: Ints
) -> tuple[Floats, Floats, Ints]:
    """Try every action in every deal, with common random numbers. Return a `Sample`'s fields."""
    spec, state, line = past.spec, past.start.copy(), past.start.copy()
    moves, chances = np.zeros(MAX_OPTIONS, np.int64), np.zeros(MAX_OPTIONS)
    values, taken = np.zeros(len(actions)), np.zeros(len(actions))
    lots, no_weights = np.zeros(len(seeds) if past.bidding else 0, np.int64), np.zeros(0)
    for world in range(len(seeds)):
        _replay(past, table, orders[world], loose[world], state, moves, chances, no_weights)
        while state[at.TURN] != past.seat:  # the offers of earlier seats, which nobody sees
            count = strategy(spec, table, state, moves, chances)
            play(spec, state, moves[pick(chances, count, roll(seeds[world] - 1 - state[at.TURN]))])
        if past.bidding:
            lots[world] = lot_guess(spec, state, np.int64(-1)) // at.FINE
        for option in range(strategy(spec, table, state, moves, chances)):
            for place in range(len(actions)):
                if moves[option] == actions[place]:
                    taken[place] += chances[option] / len(seeds)
        for place in range(len(actions)):
            copy(state, line)
            play(spec, line, actions[place])
            play_on(spec, table, line, spec[at.ROUNDS], seeds[world], moves, chances)
            values[place] += payoff(spec, line, past.seat) / len(seeds)
    return values, taken, lots
