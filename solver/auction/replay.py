"""Plays a history again in the kernels: a seat's view in deals that fit it, or a Python state."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bluffsolve.games.auction.state import Playing
from bluffsolve.games.auction.view import View
from bluffsolve.games.cabernet.table import CabernetTable
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction import memory
from bluffsolve.solver.auction.rules import copy, deal, stock
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.kernels import kernel

_MOVE = re.compile(r" (?:bid:(\d+)|open:(\d+)\.(\d+)|pass)")


class Trail(NamedTuple):
    """A history in some deals. The same seat acts at a step in all of them."""

    states: Ints  # (steps + 1, deals, width). The last is at the decision.
    moves: Ints  # (steps, deals)


def replay_view(view: View, orders: Ints, loose: Ints, whole: bool = True) -> Trail:
    """Play a view's history in some of `possible_deals`. Without `whole`, keep only its end."""
    table, seats = view.start.table, view.table.rules.players
    start = np.pad(at.encode_table(table), (0, memory.SIZE))
    start[memory.LOOSE] = table.loose if isinstance(table, CabernetTable) else 0
    moves = np.array([at.encode_moves(then, [move])[0] for then, move in view.moves], np.int64)
    offers = (view.table.round - table.round) * seats + (seats if view.table.offered else view.seat)
    spec, steps = at.encode_rules(table.rules), len(moves) + offers
    return Trail(*_replay(spec, start, orders, loose, moves, steps, whole))


def replay_state(spec: Ints, start: Ints, state: Playing, later: Sequence[int] = ()) -> Ints:
    """Write a state in which a seat is to act.

    Args:
        later: the kinds that the extra hand will show after this round, if they matter.
    """
    rules, orders = state.table.rules, []
    for source in range(rules.sources):
        kinds = [*state.cards[source :: rules.sources]]
        kinds += state.hands[source] if source < rules.players else later
        places = [rules.deck.index(kind) + kinds[:n].count(kind) for n, kind in enumerate(kinds)]
        orders.append(places + [card for card in range(len(rules.deck)) if card not in places])
    moves = [
        -1 - (int(round_) - 1) * rules.players - int(seat) if round_ else int(bid or 0)
        for bid, round_, seat in _MOVE.findall(state.views[0])
    ]
    offers = sum(slot % rules.sources < rules.players for slot in range(len(state.cards)))
    return np.asarray(replay_orders(spec, start, np.array([orders]), moves, offers)[0])


def replay_orders(spec: Ints, start: Ints, orders: Ints, moves: Sequence[int], offers: int) -> Ints:
    """Return the state of each deal after some public moves and so many offers."""
    arrays = orders, np.zeros((len(orders), 0), np.int64), np.array(moves, np.int64)
    return np.asarray(_replay(spec, start, *arrays, len(moves) + offers, False)[0][0])


@kernel(error_model="numpy")
def _replay(
    spec: Ints, start: Ints, orders: Ints, loose: Ints, public: Ints, steps: int, whole: bool
) -> tuple[Ints, Ints]:
    states = np.empty((steps + 1 if whole else 1, len(orders), len(start)), np.int64)
    moves = np.empty((steps, len(orders)), np.int64)
    for world in range(len(orders)):
        state, made = states[-1, world], 0
        copy(start, state)
        stock(spec, state, loose[world])
        deal(spec, state, orders[world])
        for source in range(spec[at.SOURCES]):
            for card in orders[world, source, : state[at.ROUND]]:
                state[memory.OFFERED + source] |= 1 << card
                if spec[at.IS_FELIX]:
                    memory.show(spec, state, source, card)
        for step in range(steps):
            if state[at.BIDDING]:
                moves[step, world], made = public[made], made + 1
            else:
                moves[step, world] = spec[at.KIND + orders[world, state[at.TURN], state[at.ROUND]]]
            if whole:
                copy(state, states[step, world])
            memory.advance(spec, state, moves[step, world])
    return states, moves
