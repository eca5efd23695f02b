"""`features` in JAX, as blocks of rows. A block for the seats has them as its first axis."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bluffsolve.solver.auction import features as knots
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.traced_rules import claimable, claims_of, reward_at, row_worth
from bluffsolve.solver.auction.traced_tables import (
    Tables,
    by_card,
    count,
    of_card,
    pick,
    places,
    sets_by,
    total,
)
from bluffsolve.solver.runtime.arrays import Ints

_BY_SLOT = "cards", "owners"


class _Own(NamedTuple):
    """What only one of the two games has."""

    table: list[Array]
    seats: list[Array]
    lot: Array  # its worth, as the viewer expects it
    totals: Array  # likewise, by seat


def features(spec: Ints, now: Tables, viewer: Array, sees_all: bool) -> Array:
    """Return (features, tables). The critic sees all."""
    seats, scale = int(spec[at.PLAYERS]), int(spec[at.SCALE])
    has_offered = now.bidding | ((places(seats) + viewer) % seats < now.turn)
    now = _from_side_of(now, viewer)
    now, has_offered = jax.lax.optimization_barrier((now, has_offered))  # or XLA repeats the rules
    own = _felix(spec, now) if spec[at.IS_FELIX] else _cabernet(spec, now, sees_all)
    own = jax.lax.optimization_barrier(own)
    lot, totals, table = own.lot, own.totals, [*own.table]
    if sees_all:
        table.append(_rows(lot / scale))
        lot = now.bidding * row_worth(spec, now.lot)
    after, kinds = int(spec[at.ROUNDS]) - 1 - now.round, places(spec[at.KINDS])
    doubt, best_rival = scale * (0.15 + 0.45 * jnp.sqrt(after)), totals[1:].max(0)
    lead = totals[0] - best_rival
    table += [
        _rows(now.bidding, lot / scale, now.top / scale, after / 4),
        _spread(after, knots.ROUND_KNOTS),
        now.bidding * _spread(now.top, knots.AMOUNT_KNOTS),
        now.bidding * _spread(lot - now.top, knots.SURPLUS_KNOTS),
        now.bidding & (places(3) + 1 == jnp.minimum(sum(now.active), 3)),
        _count_kinds(spec, now.hand[0]),
        has_offered[0] & (kinds == of_card(spec, at.KIND, now.lot[0])),
        _squash(_rows(lead, lead + lot - now.top - 1) / doubt),
    ]
    ahead = totals - jnp.where(places(seats) > 0, totals[0], best_rival)
    gain = now.bidding * (lot - jnp.maximum(now.pile, now.top))
    leads = (ahead / doubt, (ahead + gain) / doubt, (ahead - gain) / doubt)
    by_seat = [
        *_bidders(now, scale),
        _rows(*map(_squash, (*leads, (now.money - now.money[0]) / 2)), ahead / (2 * scale)),
        *own.seats,
    ]
    rivals = [block[1:] for block in by_seat]
    if sees_all:
        value, dog = (of_card(spec, field, now.lot[1:seats]) for field in (at.VALUE, at.DOG))
        offer = _rows(*(has_offered[1:] * fact for fact in (1, value / scale, dog)))
        rivals += [_count_kinds(spec, now.hand[1:]), offer]
    others = jnp.concatenate(rivals, 1, dtype="f4").reshape(-1, len(viewer))
    return jnp.concatenate([*table, *(block[0] for block in by_seat), others], dtype="f4")


def _from_side_of(now: Tables, viewer: Array) -> Tables:
    """Number the seats from the viewer on. The slots, which no feature reads, stay as they are."""
    seats = len(now.money)

    def turned(rows: Array) -> Array:
        place = places(len(rows))
        place = jnp.where(place < seats, (place + viewer) % seats, place)
        return pick(rows, place[:, None] if rows.ndim > 2 else place)

    def renumbered(seat: Array) -> Array:
        return jnp.where(seat < 0, seat, (seat + seats - viewer) % seats)

    now = now._replace(
        cellars=pick(now.cellars.swapaxes(0, 1)[:, :, None], (places(seats) + viewer) % seats),
        **{name: renumbered(getattr(now, name)) for name in ("turn", "start", "claimant")},
    )
    fields = {name: field for name, field in now._asdict().items() if name not in _BY_SLOT}
    return now._replace(**{name: turned(field) for name, field in fields.items() if field.ndim > 1})


def _rows(*features: Any) -> Array:
    return jnp.stack(features, -2, dtype="f4")


def _spread(value: Array, at_knots: Sequence[float]) -> Array:
    """Share a weight of 1 between the two knots around a value."""
    edges, value = np.array([-1e9, *at_knots, 1e9], np.float32)[:, None], value[..., None, :]
    rising = (value - edges[:-2]) * (1 / (edges[1:-1] - edges[:-2]))
    falling = (edges[2:] - value) * (1 / (edges[2:] - edges[1:-1]))
    return jnp.minimum(rising, falling).clip(0.0, 1.0)


def _squash(value: Array) -> Array:
    return 1.5 * value * jax.lax.rsqrt(1 + value * value)


def _count_kinds(spec: Ints, cards: Array) -> Array:
    return 0.5 * count(cards[..., None, :] & sets_by(spec, at.KIND)[:, None])


def _bidders(now: Tables, scale: int) -> list[Array]:
    seats = places(len(now.money))
    amounts = now.money, now.first_bid, now.last_bid, now.passed_at, now.bid_before
    facts = _rows(
        now.bidding & (now.turn == seats),
        now.start == seats,
        (now.top > 0) & (now.pile == now.top),
        now.bought_before,
        jnp.minimum(now.bids, 4) / 2,
        jnp.sqrt(now.last_raise) / 2,
        jnp.sqrt(now.money / scale),
        *(amount / scale for amount in amounts),
    )
    room = _spread(now.money - now.top, knots.ROOM_KNOTS)
    return [facts, (now.bidding & now.active)[:, None] * room]


def _cabernet(spec: Ints, now: Tables, sees_all: bool) -> _Own:
    scale, backs = int(spec[at.SCALE]), sets_by(spec, at.BACK)
    values, back = by_card(spec, at.VALUE), of_card(spec, at.BACK, now.lot)
    unshown = [~now.shown & cards for cards in backs.tolist()]
    means = [total(cards, values) / jnp.maximum(count(cards), 1) for cards in unshown]
    offers = now.bidding * pick(means, back)
    lot = now.bidding * of_card(spec, at.VALUE, now.lot[0]) + offers[1:].sum(0)
    pile = claimable(spec, now)
    claimed, public = (pile >= 0) * pick(now.pile, pile), offers.sum(0)
    is_own = _count_kinds(spec, now.cellars[0, 0])
    is_away = _count_kinds(spec, now.cellars[1:, 0].sum(0))
    table = [
        _rows(public / scale, (lot - public) / scale, claimed / scale, pile == 0),
        now.bidding * _spread(claimed, knots.BID_KNOTS),
        jnp.stack([is_away, is_own], 1).reshape(-1, len(lot)),
    ]

    claims = claims_of(now)
    totals = now.money + claims - ((now.claimant >= 0) & ~now.active) * now.pile
    if sees_all:
        totals += now.points
    else:
        totals += total(now.cellars[:, 0], values)
        for cards, mean in zip(backs.tolist(), means, strict=True):
            totals += (count(now.cellars[:, 1:] & cards) * mean[1:]).sum(1)
    cellar = total(now.cellars, by_card(spec, at.BACK_MEAN)).sum(1) / at.FINE
    by_seat = [
        now.bidding & (back[:, None] == places(len(backs))),
        0.3 * count(~now.offered[:, None] & backs[:, None]),
        0.3 * count(now.cellars[:, :, None] & backs[:, None]).sum(1),
        _rows(
            offers / scale,
            now.claimant >= 0,
            now.claimant == 0,
            claims / scale,
            cellar / (2 * scale),
            _squash((now.money + cellar - now.top) / 4),
            now.paid / (3 * scale),
            jnp.minimum(now.openings, 4) / 2,
        ),
        _count_kinds(spec, now.shown),
    ]
    return _Own(table, by_seat, lot, totals)


def _felix(spec: Ints, now: Tables) -> _Own:
    scale, seats, sources = int(spec[at.SCALE]), len(now.money), places(len(now.lot))
    in_row = (sources + seats - now.start) % seats + len(sources) - seats
    is_up = now.bidding & ((sources == seats) | (in_row < now.face_up))
    unshown, values, dogs = ~now.shown, by_card(spec, at.VALUE), by_card(spec, at.DOG)
    left = jnp.maximum(total(unshown, np.ones_like(values)), 1)
    mean, square, big, little = (
        total(unshown, fact) / left for fact in (values, values**2, 1 * (dogs > 0), 1 * (dogs < 0))
    )
    value, dog = of_card(spec, at.VALUE, now.lot), of_card(spec, at.DOG, now.lot)

    def row(is_known: Array) -> tuple[Array, ...]:
        """Follows `features._expect_row`."""
        means = jnp.where(is_known, value, mean)
        spreads = ~is_known * jnp.sqrt(jnp.maximum(square - mean * mean, 0.0))
        bigs, littles = jnp.where(is_known, dog > 0, big), jnp.where(is_known, dog < 0, little)
        is_cat = (means != 0) | (spreads > 0)
        best = (means + spreads / 2).max(0, where=is_cat, initial=-1e9)
        worst = (means - spreads / 2).min(0, where=is_cat, initial=1e9)
        no_dog, only_big, only_little = jnp.ones_like(best), 0 * best, 0 * best
        for its_big, its_little in zip(bigs, littles, strict=True):
            cat = 1 - its_big - its_little
            only_big = only_big * cat + no_dog * its_big
            only_little, no_dog = only_little * cat + no_dog * its_little, no_dog * cat
        worth = means.sum(0) - (worst <= best) * (only_big * best + only_little * worst)
        known = is_known * value
        sizes = jnp.sqrt((spreads**2).sum(0)), known.max(0, initial=0), known.min(0, initial=0)
        return worth, *(size / scale for size in sizes), bigs.sum(0), littles.sum(0)

    (lot, *facts), public = row(is_up | (sources == 0)), row(is_up)[0]
    rewards = (3 * now.rewarded * reward_at(spec, now.passes + later) / scale for later in (0, 1))
    surplus = now.bank + now.top - int(spec[at.ALL_REWARDS])
    kinds = places(spec[at.KINDS])[:, None] == of_card(spec, at.KIND, now.lot)
    table = [
        _rows(*rewards, now.rewarded, _squash(surplus / 4), surplus / (2 * scale)),
        (len(sources) > seats) * _rows(mean[-1] / scale, 3 * big[-1], 3 * little[-1]),
        now.bidding * _rows(public / scale, 2 * (lot - public) / scale, *facts),
        0.5 * (kinds & is_up).sum(1),
    ]
    shown = (fact[:seats] for fact in (is_up, is_up * value / scale, 2 * mean / scale))
    by_seat = [
        _rows(*shown, (now.points - now.money) / (3 * scale)),
        _count_kinds(spec, unshown[:seats]),
    ]
    return _Own(table, by_seat, now.bidding * lot, now.money + now.points)
