"""The states of many tables, in JAX. The last axis of every array runs over the tables."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.runtime.arrays import Ints


class Tables(NamedTuple):
    """The fields are those of `layout` and `memory`. A set of cards is a bit mask."""

    round: Array
    bidding: Array
    turn: Array
    start: Array
    top: Array
    passes: Array
    face_up: Array
    bank: Array
    rewarded: Array
    # By seat
    active: Array
    money: Array
    pile: Array
    claimant: Array
    hand: Array
    points: Array
    first_bid: Array
    last_bid: Array
    bids: Array
    last_raise: Array
    passed_at: Array
    openings: Array
    bid_before: Array
    bought_before: Array
    paid: Array
    # By source
    lot: Array
    offered: Array
    shown: Array
    # By slot
    cards: Array
    owners: Array
    cellars: Array  # by owner and source: the set of unopened bottles


def dealt(spec: Ints, start: Ints, orders: Array) -> Tables:
    """Start games from a first state of the kernels.

    Args:
        orders: (cards, sources, tables), as `rules.deal` reads them.
    """
    seats, sources, count = spec[at.PLAYERS], spec[at.SOURCES], orders.shape[-1]

    def filled(value: Any, *shape: int) -> Array:
        return jnp.full((*shape, count), value)

    is_extra, nothing = places(sources) >= seats, filled(0, seats)
    cards = jnp.where(is_extra, orders[: spec[at.ROUNDS]], 0)
    tables = Tables._make([nothing] * len(Tables._fields))._replace(
        **dict.fromkeys(("round", "turn", "start", "top", "passes", "face_up"), filled(0)),
        bidding=filled(False),
        bank=filled(int(start[at.BANK])),
        rewarded=filled(bool(start[at.REWARDED])),
        active=filled(True, seats),
        money=filled(int(start[at.MONEY]), seats),
        claimant=filled(-1, seats),
        hand=(1 << orders[: spec[at.DEALT], :seats]).sum(0),
        lot=cards[0],
        offered=filled(0, sources),
        shown=filled(0, sources),
        cards=cards.reshape(-1, count),
        owners=filled(-1, spec[at.ROUNDS] * sources),
        cellars=filled(0, seats, seats),
    )
    return Tables._make(field.astype(field.dtype) for field in tables)  # no weak types


def places(count: int) -> Any:
    """Return 0, 1 and so on as a column, which spreads over the tables."""
    return np.arange(count, dtype=np.int32)[:, None]


def pick(rows: Any, place: Any) -> Array:
    """Return each table's entry at a place. Unlike an index, this fuses with what is around it."""
    found = jnp.where(place == 1, rows[min(1, len(rows) - 1)], rows[0])
    for other in range(2, len(rows)):
        found = jnp.where(place == other, rows[other], found)
    return found


def of_card(spec: Ints, field: int, card: Array) -> Array:
    """Read one of the rules' tables by card."""
    return jnp.asarray(by_card(spec, field), jnp.int32).at[card].get(mode="clip")


def by_card(spec: Ints, field: int) -> Ints:
    return spec[field : field + spec[at.CARDS]]


def sets_by(spec: Ints, field: int) -> Any:
    """Return the set of the cards of each kind, or of each back."""
    groups = by_card(spec, field)
    return np.bincount(groups, 2.0 ** np.arange(len(groups))).astype(np.int32)


def count(cards: Array) -> Array:
    return jax.lax.population_count(cards)


def total(cards: Array, values: Ints) -> Array:
    """Add up some value of each card in a set."""
    found = jnp.zeros_like(cards)
    for value in sorted(set(values.tolist()) - {0}):
        found += value * count(cards & int((1 << np.flatnonzero(values == value)).sum()))
    return found


def lowest(cards: Array) -> Array:
    """Return the first card of a set."""
    return count((cards & -cards) - 1)


def where(chosen: Array, these: Tables, others: Tables) -> Tables:
    pairs = zip(these, others, strict=True)
    return Tables._make(a if a is b else jnp.where(chosen, a, b) for a, b in pairs)
