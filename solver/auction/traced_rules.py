"""`rules`, `memory` and `options` in JAX. With no branches, each table tries every sort of move."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.options import OPENING_PRIOR, RAISE_PRIOR, RARE_PRIOR
from bluffsolve.solver.auction.traced_tables import (
    Tables,
    lowest,
    of_card,
    pick,
    places,
    sets_by,
    where,
)
from bluffsolve.solver.runtime.arrays import Ints

_BIDS_OF_A_ROUND = "pile", "first_bid", "last_bid", "bids", "last_raise", "passed_at", "openings"


def play(spec: Ints, now: Tables, move: Array) -> Tables:
    """Make a move, as `layout.encode_moves` numbers it."""
    mover = places(spec[at.PLAYERS]) == now.turn
    after = where(move > 0, _bid(now, mover, move), _pass(spec, now, mover))
    was_alone, is_alone = now.active.sum(0) == 1, after.active.sum(0) <= 1
    next_turn = now.turn
    for distance in range(spec[at.PLAYERS] - 1, 0, -1):
        seat = (now.turn + distance) % int(spec[at.PLAYERS])
        next_turn = jnp.where(pick(after.active, seat), seat, next_turn)
    after = after._replace(turn=next_turn)
    if spec[at.IS_FELIX]:  # if nobody has bid, the last seat may buy
        after = where(is_alone & (was_alone | (after.top > 0)), _sell_row(spec, after), after)
    else:
        after = where(is_alone, _sell_bottles(spec, after), after)
    if spec[at.OPENING]:
        after = where(move < 0, _open(spec, now, mover, -1 - move), after)
    return where(now.bidding, after, _offer(spec, now, mover, move))


def _offer(spec: Ints, now: Tables, mover: Array, kind: Array) -> Tables:
    card = lowest(pick(now.hand, now.turn) & pick(sets_by(spec, at.KIND), kind))
    is_last = now.turn == spec[at.PLAYERS] - 1
    return now._replace(
        hand=now.hand ^ mover << card,
        lot=jnp.where(places(spec[at.SOURCES]) == now.turn, card, now.lot),
        bidding=is_last,
        turn=jnp.where(is_last, now.start, now.turn + 1),
        face_up=is_last * np.int32(spec[at.IS_FELIX]),
    )


def _bid(now: Tables, mover: Array, bid: Array) -> Tables:
    return now._replace(
        top=bid,
        pile=jnp.where(mover, bid, now.pile),
        first_bid=jnp.where(mover & (now.bids == 0), bid, now.first_bid),
        last_bid=jnp.where(mover, bid, now.last_bid),
        last_raise=jnp.where(mover, bid - now.top, now.last_raise),
        bids=now.bids + mover,
    )


def _pass(spec: Ints, now: Tables, mover: Array) -> Tables:
    after = now._replace(
        active=now.active & ~mover,
        passes=now.passes + 1,
        passed_at=jnp.where(mover, now.top, now.passed_at),
    )
    if not spec[at.IS_FELIX]:
        claimed = places(spec[at.PLAYERS]) == claimable(spec, now)
        return after._replace(claimant=jnp.where(claimed, now.turn, now.claimant))
    reward, is_last = now.rewarded * reward_at(spec, now.passes), sum(after.active) <= 1
    return after._replace(
        money=now.money + mover * reward,
        bank=now.bank - reward,
        pile=now.pile * ~mover,
        face_up=jnp.where(is_last, int(spec[at.SOURCES]), now.face_up + 1),
        rewarded=now.rewarded & ~is_last,
    )


def reward_at(spec: Ints, passes: Array) -> Array:
    """Return Felix's reward for the pass after so many, which is 0 for the last seat."""
    rewards = spec[at.REWARD : at.REWARD + spec[at.PLAYERS] - 1].tolist()
    return pick([*rewards, 0, 0], passes)


def claimable(spec: Ints, now: Tables) -> Array:
    """Return the seat whose pile a pass would claim in Cabernet, or -1."""
    seats, piles = places(spec[at.PLAYERS]), now.pile * (now.claimant < 0)

    def highest(piles: Array) -> Array:  # no two piles are equal
        return ((piles == piles.max(0)) * (piles > 0) * (seats + 1)).sum(0) - 1

    first = highest(piles)
    if not spec[at.LITERAL]:
        return first
    second = highest(piles * (seats != first))
    return jnp.where((now.passes > 0) & (second >= 0), second, first)


def claims_of(now: Tables) -> Array:
    """Return the sum of the piles that each seat has claimed."""
    seats = len(now.pile)
    return jnp.asarray(
        sum((places(seats) == now.claimant[seat]) * now.pile[seat] for seat in range(seats))
    )


def _first_unshown(spec: Ints, now: Tables, card: Array) -> Array:
    """By source, return the set of the one card that stands for a card, as in `memory.show`."""
    alike = pick(sets_by(spec, at.KIND), of_card(spec, at.KIND, card)) & ~now.shown
    return alike & -alike


def _open(spec: Ints, now: Tables, mover: Array, slot: Array) -> Tables:
    card = jnp.take_along_axis(now.cards, slot[None], 0, mode="clip")[0]
    source = places(spec[at.SOURCES]) == slot % int(spec[at.SOURCES])
    value = mover * of_card(spec, at.VALUE, card)
    return now._replace(
        money=now.money + value,
        points=now.points - value,
        openings=now.openings + mover,
        shown=now.shown | source * _first_unshown(spec, now, card),
        owners=jnp.where(places(len(now.owners)) == slot, -1, now.owners),
        cellars=now.cellars & ~(source << card),
    )


def _sell_bottles(spec: Ints, now: Tables) -> Tables:
    seats = int(spec[at.PLAYERS])
    buyer = places(seats) == now.turn
    loses = (now.claimant >= 0) | buyer | bool(spec[at.TO_BANK])
    in_lot = places(len(now.cards)) // seats == now.round
    sold = now._replace(
        money=now.money + claims_of(now) - loses * now.pile,
        points=now.points + buyer * sum(of_card(spec, at.VALUE, now.lot)),
        paid=now.paid + buyer * now.last_bid,
        cards=jnp.where(in_lot, jnp.tile(now.lot, (spec[at.ROUNDS], 1)), now.cards),
        owners=jnp.where(in_lot, now.turn, now.owners),
        cellars=now.cellars | buyer[:, None] << now.lot,
    )
    return _next_round(sold, buyer, (now.round + 1) % seats)


def row_worth(spec: Ints, lot: Array) -> Array:
    """Return what Felix's row is worth, after its dogs."""
    values, dogs = of_card(spec, at.VALUE, lot), of_card(spec, at.DOG, lot)
    best, worst = (
        values.max(0, where=values != 0, initial=-999),
        values.min(0, where=values != 0, initial=999),
    )
    chased = (sum(abs(dogs)) == 1) & (worst <= best)
    return values.sum(0) - chased * jnp.where(sum(dogs) > 0, best, worst)


def _sell_row(spec: Ints, now: Tables) -> Tables:
    is_sold, bank = now.top > 0, now.bank + now.top
    buyer = (places(spec[at.PLAYERS]) == now.turn) & is_sold
    sold = now._replace(
        money=now.money - buyer * now.top,
        points=now.points + buyer * row_worth(spec, now.lot),
        bank=bank,
        rewarded=(is_sold | bool(spec[at.ALWAYS_REFILL])) & (bank >= spec[at.ALL_REWARDS]),
        shown=now.shown | _first_unshown(spec, now, now.lot),
    )
    after = _next_round(sold, buyer, jnp.where(is_sold, now.turn, now.start))
    by_round = now.cards.reshape(spec[at.ROUNDS], *now.lot.shape)
    return after._replace(lot=pick(by_round, after.round))


def _next_round(now: Tables, buyer: Array, start: Array) -> Tables:
    cleared = (*_BIDS_OF_A_ROUND, "bidding", "turn", "top", "passes", "face_up")
    return now._replace(
        **{name: jnp.zeros_like(getattr(now, name)) for name in cleared},
        round=now.round + 1,
        start=start,
        active=jnp.ones_like(now.active),
        claimant=jnp.full_like(now.claimant, -1),
        offered=now.offered | 1 << now.lot,
        bid_before=now.last_bid,
        bought_before=(buyer & (now.last_bid > 0)).astype(jnp.int32),
    )


def payoffs(spec: Ints, now: Tables) -> Array:
    """Return each seat's payoff, if the game ends in this state."""
    seats, totals = int(spec[at.PLAYERS]), now.money + now.points
    if not spec[at.FOR_THE_WIN]:
        return (seats * totals - totals.sum(0)) / (seats - 1)
    leads = totals == totals.max(0)
    if spec[at.IS_FELIX]:
        leads &= now.points == now.points.max(0, where=leads, initial=-(1 << 30))
    return (seats * leads / leads.sum(0) - 1) / (seats - 1)


def options(spec: Ints, now: Tables, raises: int, by_slot: bool) -> tuple[Array, Array]:
    """Return the move and the prior of each option.

    Args:
        by_slot: whether each slot of a bottle has an option.
    """
    money, rivals = pick(now.money, now.turn), now.active & (places(len(now.active)) != now.turn)
    money = jnp.where(rivals.any(0), money, jnp.minimum(money, 1))
    held = now.money * (rivals & (now.money <= money))
    richest = held.max(0)
    is_shared = (held == richest).sum(0) > 1
    next_richest = jnp.where(is_shared, richest, (held * (held < richest)).max(0))
    jumps, sizes = jnp.stack([money, richest, next_richest]), places(raises) + 1
    has_kind = pick(now.hand, now.turn) & sets_by(spec, at.KIND)[:, None] != 0
    groups: list[tuple[Array, Array]] = [
        (jnp.zeros_like(money)[None], now.bidding * 1.0),
        (jumps, (now.bidding & (jumps > now.top + 1)) * RARE_PRIOR),
        (places(spec[at.KINDS]) * has_kind, (~now.bidding & has_kind) * 1.0),
        (now.top + sizes, (now.bidding & (now.top + sizes <= money)) * RAISE_PRIOR / sizes**2),
    ]
    if not spec[at.IS_FELIX]:
        slots = places(len(now.cards))
        is_own = (now.owners == now.turn) & now.bidding & bool(spec[at.OPENING])
        sort = jnp.where(
            slots % spec[at.SOURCES] == now.turn,
            of_card(spec, at.KIND, now.cards),
            int(spec[at.KINDS]) + of_card(spec, at.BACK, now.cards),
        )
        sorts = places(spec[at.KINDS] + spec[at.BACKS])[:, None]
        moves = ((-1 - slots) * (is_own & (sort == sorts))).min(1)
        groups.insert(3, (moves, (moves < 0) * OPENING_PRIOR))
        if by_slot:
            groups.append(((-1 - slots) * is_own, is_own * RARE_PRIOR**2))
    priors = [jnp.broadcast_to(prior, moves.shape) for moves, prior in groups]
    return jnp.concatenate([moves for moves, _ in groups]), jnp.concatenate(priors, dtype="f4")
