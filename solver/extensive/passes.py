"""The kernels of CFR: the passes over a player's packs, and the loop that threads run together.

They compute in the dtype of their arrays. Packs that play does not reach are skipped, which
changes no result.
"""

from typing import Any, NamedTuple

import numpy as np

from bluffsolve.solver.extensive.intrinsics import (
    LANES,
    Reals,
    any_nonzero,
    atomic_add,
    atomic_load,
    atomic_max,
    do_not_unroll,
    either,
    gather,
    load_row,
    row_like,
    scatter_add,
    store_row,
    yield_core,
)
from bluffsolve.solver.extensive.packing import Packing
from bluffsolve.solver.extensive.payoff_matrix import PayoffMatrix
from bluffsolve.solver.runtime.arrays import Flags, Floats, Indices, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel, inner_kernel
from bluffsolve.solver.runtime.simd import if_positive

APART = 16  # int64s between two threads' counters, so that they share no cache line
_LANES, _ONE = np.uint64(LANES), np.uint64(1)  # an unsigned index needs no test of its sign


class State(NamedTuple):
    """All that an iteration changes."""

    regrets: Reals  # (slots,). Those of a sleeping pack lack the discounts since it fell asleep.
    current: Reals  # (slots,). The profile that the next iteration plays.
    average: Reals  # (slots,). The weighted sum of the plans played.
    plan: Reals  # (slots,). The plan of `current`.
    values: Reals  # (slots,). Scratch for counterfactual values; zero in every pack in between.
    listed: Reals  # (slots,). The rows of `plan` that `played` lists, for other threads to stream.
    # A pack *sleeps* while the others never lead to it.
    asleep: Ints  # (packs,). The iteration in which it fell asleep, or 0.
    shrunk: Floats  # (packs,). The product of all discounts of positive regrets until then.
    reached: Flags  # (packs,). Whether its part of `plan` may be nonzero.
    played: Indices  # (rows,). From each part's first row on, its rows that `plan` plays.
    ends: Ints  # (players, parts). Where that list ends.


class Rule(NamedTuple):
    """How one iteration updates the regrets."""

    iteration: int
    positive: float  # the discount of positive regrets
    negative: float
    prediction: float
    shrunk: float  # the product of `positive` over all iterations so far


@bare_kernel
def iterate(
    first: int,
    last: int,
    variant: tuple[float, float, float, float],
    shrunk: float,
    packing: Packing,
    matrix: PayoffMatrix,
    state: State,
    thread: int,
    counters: Ints,
) -> float:
    """Run the iterations first to last, and return the new `shrunk`. Iteration 0 only plans.

    A player's update has three stages: up the subtrees, up and down the trunk, and down the
    subtrees. Each stage has a task for each share of the parts. A thread claims its own task, and
    then any that is left, so it never waits for a thread that has not begun.

    Args:
        variant: alpha, negative, gamma and prediction, as in `Variant`.
        counters: ((shares + 1) * APART,), zeros. For each share, the last stage that was claimed.
            Then the number of tasks done.
    """
    alpha, negative, gamma, prediction = variant
    players, parts = state.ends.shape
    shares, stages = len(counters) // APART - 1, 0
    for t in range(first, last + 1):
        positive = 1 / (1 + float(t - 1) ** -alpha) if alpha > 0 and t > 1 else 1.0
        shrunk *= positive
        rule, weight = Rule(t, positive, negative, prediction, shrunk), float(t) ** gamma * (t > 0)
        for task in range(3 * players):
            player, stage, stages = task // 3, task % 3, stages + 1
            for turn in range(shares):
                share = (thread + turn) % shares
                if shares > 1 and atomic_max(counters, share * APART, stages) >= stages:
                    continue
                if stage == 0 and t > 0:
                    _add_played_values(player, share, shares, packing, matrix, state)
                for part in range(share, parts, shares):
                    if (part == 0) == (stage == 1):
                        if stage < 2 and t > 0:
                            _match_regrets(player, part, rule, packing, state)
                        if stage > 0:
                            _follow(player, part, weight, packing, state)
                if shares > 1:
                    atomic_add(counters, shares * APART, 1)
            while shares > 1 and atomic_load(counters, shares * APART) < stages * shares:
                yield_core()
    return shrunk


@inner_kernel
def _add_played_values(
    player: int, share: int, shares: int, packing: Packing, matrix: PayoffMatrix, state: State
) -> None:
    """Add what a share of the player's slots earns against the others' plans."""
    other = (player + 1) % len(state.ends)
    for part in range(-1, state.ends.shape[1]):
        begin, end = other // LANES, other // LANES + 1  # the row of the empty sequence
        if part >= 0:
            begin, end = (
                packing.starts[packing.owned[other, part]] // LANES,
                state.ends[other, part],
            )
        rows, listed = state.played[begin:end], state.listed[begin * LANES :]
        add_values(player, rows, listed, share, shares, matrix, state.plan, state.values)


@bare_kernel
def add_values(
    player: int,
    rows: Indices,
    listed: Reals,
    share: int,
    shares: int,
    matrix: PayoffMatrix,
    plan: Reals,
    values: Reals,
) -> None:
    """Add what a share of the player's slots earns against some rows of the next player's plan.

    Args:
        listed: (rows * LANES,). Those rows of `plan`.
    """
    offsets, tiles, entries = matrix.offsets[player], matrix.tiles, matrix.entries

    def reach(row: int, lane: int) -> Any:
        return row_like(plan, listed[row * _LANES + np.uint64(lane)])

    def column(tile: int, lane: int) -> Any:
        return load_row(entries, tiles[tile, lane])

    for row in range(np.uint64(len(rows))):
        run = rows[row] * np.uint64(shares) + np.uint64(share)
        if offsets[run] == offsets[run + _ONE]:
            continue
        a, b, c, d = reach(row, 0), reach(row, 1), reach(row, 2), reach(row, 3)
        e, f, g, h = reach(row, 4), reach(row, 5), reach(row, 6), reach(row, 7)
        for t in range(np.uint64(offsets[run]), np.uint64(offsets[run + _ONE])):
            do_not_unroll()
            earned = a * column(t, 0) + b * column(t, 1) + c * column(t, 2) + d * column(t, 3)
            earned = earned + (
                e * column(t, 4) + f * column(t, 5) + g * column(t, 6) + h * column(t, 7)
            )
            for other in range(LANES + 1, tiles.shape[1]):
                do_not_unroll()
                earned = earned * row_like(plan, plan[tiles[t, other]])
            store_row(values, tiles[t, LANES], load_row(values, tiles[t, LANES]) + earned)


@inner_kernel
def _match_regrets(player: int, part: int, rule: Rule, packing: Packing, state: State) -> None:
    """Update a part's regrets and strategy from the leaves up, and clear its values."""
    if part == 0:
        _pass_up_links(player, packing, state.values)
    for index in range(packing.owned[player, part + 1] - 1, packing.owned[player, part] - 1, -1):
        unsigned = np.uint64(index)
        actions = (packing.starts[unsigned + _ONE] - packing.starts[unsigned]) // LANES
        if actions == 2:  # as a constant, the number keeps a small pack in registers
            _match_pack(unsigned, np.int64(2), rule, packing, state)
        elif actions == 3:
            _match_pack(unsigned, np.int64(3), rule, packing, state)
        else:
            _match_pack(unsigned, actions, rule, packing, state)


@inner_kernel
def _match_pack(index: np.uint64, actions: int, rule: Rule, packing: Packing, state: State) -> None:
    values, regrets, current = state.values, state.regrets, state.current
    first = packing.starts[index]
    zero = bits = value = total = row_like(values, 0)
    for action in range(actions):
        do_not_unroll()
        bits = either(bits, load_row(values, first + action * LANES))
    positive, negative = rule.positive, rule.negative
    if state.asleep[index]:
        if not any_nonzero(bits):
            return
        positive = rule.shrunk / state.shrunk[index]
        negative **= rule.iteration - state.asleep[index]
        state.asleep[index] = 0
    elif not any_nonzero(bits):  # it is updated once more, which drops the last prediction
        state.asleep[index], state.shrunk[index] = rule.iteration, rule.shrunk

    for action in range(actions):
        do_not_unroll()
        row = first + action * LANES
        value = value + load_row(current, row) * load_row(values, row)
    _add_to_parents(index, value, packing, values)
    # Without this, a regret that is halved again and again becomes subnormal, and slow.
    tiny = row_like(values, np.finfo(values.dtype).tiny * 16)
    for action in range(actions):
        do_not_unroll()
        row = first + action * LANES
        regret, old = load_row(values, row) - value, load_row(regrets, row)
        discount = if_positive(old, row_like(values, positive), row_like(values, negative))
        new = old * discount + (regret - tiny)
        share = if_positive(new, new, zero) + row_like(values, rule.prediction) * regret
        share = if_positive(share, share, zero)
        total = total + share
        store_row(values, row, zero)
        store_row(regrets, row, new)
        store_row(current, row, share)
    even = row_like(values, 1 / actions)
    for action in range(actions):
        do_not_unroll()
        row = first + action * LANES
        store_row(current, row, if_positive(total, load_row(current, row) / total, even))


@inner_kernel
def _add_to_parents(index: np.uint64, value: Any, packing: Packing, values: Reals) -> None:
    if packing.aligned[index]:
        above = packing.parents[index * _LANES]
        store_row(values, above, load_row(values, above) + value)
    else:
        scatter_add(values, packing.parents, index * _LANES, value)


@inner_kernel
def _pass_up_links(player: int, packing: Packing, values: Reals) -> None:
    for link in range(packing.linked[player], packing.linked[player + 1]):
        do_not_unroll()
        values[packing.links[link]] += values[link]
        values[link] = 0


@inner_kernel
def _follow(player: int, part: int, weight: float, packing: Packing, state: State) -> None:
    """Work out a part's plan from the root down, add it to the average, and list its rows."""
    starts, parents, plan, average = packing.starts, packing.parents, state.plan, state.average
    low, high = packing.owned[player, part], packing.owned[player, part + 1]
    end = np.uint64(starts[low] // LANES)
    for index in range(np.uint64(low), np.uint64(high)):
        if packing.aligned[index]:
            reach = load_row(plan, parents[index * _LANES])
        else:
            reach = gather(plan, parents, index * _LANES)
        if not (any_nonzero(reach) | state.reached[index]):
            continue
        state.reached[index] = any_nonzero(reach)
        for row in range(starts[index], starts[index + _ONE], LANES):
            do_not_unroll()
            played = reach * load_row(state.current, row)
            store_row(plan, row, played)
            store_row(average, row, load_row(average, row) + row_like(plan, weight) * played)
            state.played[end] = row // LANES
            store_row(state.listed, end * _LANES, played)
            end += np.uint64(any_nonzero(played))
    state.ends[player, part] = end
    if part == 0:
        average[player] += weight
        for link in range(packing.linked[player], packing.linked[player + 1]):
            do_not_unroll()
            plan[link] = plan[packing.links[link]]


@bare_kernel
def best_response_gain(player: int, packing: Packing, plan: Reals, values: Reals) -> float:
    """Return what a player gains by a best response: the sum of what each played action loses.

    Args:
        values: (slots,). What each slot earns at its own leaves. Overwritten.
    """
    lost = row_like(values, 0)
    for part in range(packing.owned.shape[1] - 2, -1, -1):
        if part == 0:
            _pass_up_links(player, packing, values)
        low, high = packing.owned[player, part], packing.owned[player, part + 1]
        for index in range(high - 1, low - 1, -1):
            first, stop = packing.starts[index], packing.starts[index + 1]
            best = load_row(values, first)
            for row in range(first + LANES, stop, LANES):
                do_not_unroll()
                best = if_positive(load_row(values, row) - best, load_row(values, row), best)
            for row in range(first, stop, LANES):
                do_not_unroll()
                lost = lost + load_row(plan, row) * (best - load_row(values, row))
            _add_to_parents(np.uint64(index), best, packing, values)
    store_row(values, 0, lost)
    return float(values[:LANES].sum())


@bare_kernel
def catch_up(
    iteration: int, negative: float, shrunk: float, packing: Packing, state: State, regrets: Floats
) -> None:
    """Apply to a copy of the regrets the discounts that sleeping packs have missed."""
    for index, since in enumerate(state.asleep):
        if since:
            gains, losses = shrunk / state.shrunk[index], negative ** (iteration - since)
            for slot in range(packing.starts[index], packing.starts[index + 1]):
                do_not_unroll()
                regrets[slot] *= gains if regrets[slot] > 0 else losses
