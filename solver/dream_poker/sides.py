"""The sealed bids of any number of sides, as kernels. An *outcome* is the winning card, or WASH."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.dream_poker.cards import set_of
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.tables import make_tables, team_mates
from bluffsolve.solver.normal_form.n_player import Paths, make_paths, stage_mixes
from bluffsolve.solver.normal_form.zero_sum import Workspace, make_workspace, solve_matrix
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import kernel, lean_inner_kernel
from bluffsolve.solver.runtime.simd import count_of, lowest_bit

WASH = 52


class Sides(NamedTuple):
    """The rules as these kernels read them, with room to work. Each thread needs its own."""

    draws: NDArray[np.int16]  # as in `Tables`
    beaten_by: Ints  # by card: the bids that beat it
    seats: Ints  # in the order of their sides
    counts: Ints  # by side: its bids
    captains: Ints  # by side: its first seat
    payoffs: Floats  # by the set of seats that hold the best hand, and by seat
    profiles: int  # the ways in which all seats may bid
    paths: Paths
    workspace: Workspace  # for two sides


def make_sides(rules: Rules) -> Sides:
    (draws, chart), seats, team = make_tables(rules), rules.players, team_mates(rules)
    leads = np.arange(1 << seats)[:, None] >> np.arange(seats) & 1
    shares = leads / np.maximum(leads.sum(1, keepdims=True), 1) @ team / team.sum(0)
    counts = [rules.hand_size ** len(side) for side in rules.sides]
    return Sides(
        draws,
        np.array([set_of(np.flatnonzero(column > 0).tolist()) for column in chart.T]),
        np.concatenate(rules.sides),
        np.array(counts),
        np.array([side[0] for side in rules.sides]),
        (seats * shares - 1) / (seats - 1),
        rules.hand_size**seats,
        make_paths(len(counts)),
        make_workspace(*counts[:2]),
    )


@lean_inner_kernel
def list_outcomes(beaten_by: Ints, seats: Ints, hands: Ints, outcomes: Ints) -> int:
    """Fill in the outcome of each profile, with a hand's highest card first. Return their set."""
    outcomes[0], count, possible = -1, 1, 0  # until the end: the cards that beat all bids so far
    for place in range(len(seats)):
        hand = hands[seats[place]]
        for profile in range(count - 1, -1, -1):
            unbeaten, left = outcomes[profile], hand
            while left:
                bid, left = lowest_bit(left), left & left - 1
                rivals = beaten_by[bid] & ~hand
                outcomes[profile * count_of(hand) + count_of(left)] = unbeaten & (rivals | 1 << bid)
        count *= count_of(hand)
    held = 0
    for seat in range(len(hands)):
        held |= hands[seat]
    for profile in range(count):
        outcomes[profile] = lowest_bit(outcomes[profile] & held | 1 << WASH)
        possible |= 1 << outcomes[profile]
    return possible


@kernel(error_model="numpy", no_cpython_wrapper=True)
def value_bids(sides: Sides, outcomes: Ints, worths: Floats, worth: Floats) -> None:
    """Fill in the `Worth` of the bids in equilibrium, given that of each outcome."""
    captains, counts, workspace = sides.captains, sides.counts, sides.workspace
    if len(captains) == 2:
        for profile in range(len(outcomes)):
            row, column = profile // counts[1], profile % counts[1]
            workspace.payoffs[row, column] = worths[outcomes[profile], 0]
        solve_matrix(workspace)
        mixes = workspace.mixes
    else:
        payoffs = np.empty(len(outcomes) * len(captains))
        for profile in range(len(outcomes)):
            for side in range(len(captains)):
                payoffs[profile * len(captains) + side] = worths[outcomes[profile], captains[side]]
        mixes = stage_mixes(payoffs, counts, sides.paths)
    room = np.empty(len(outcomes), np.int64), np.empty(len(outcomes))
    _measure(counts, captains, mixes, outcomes, worths, worth, room[0], room[1])


@lean_inner_kernel
def _measure(
    counts: Ints,
    captains: Ints,
    mixes: Floats,
    outcomes: Ints,
    worths: Floats,
    worth: Floats,
    profiles: Ints,
    chances: Floats,
) -> None:
    """The last two are room for the profiles that the other sides play, with their chances."""
    seats = len(worth) // 2
    for place in range(2 * seats):
        worth[place] = 0.0
    for side in range(len(counts)):
        count = _list_played(counts, mixes, side, profiles, chances)
        stride, column, best = 1, seats + captains[side], -np.inf
        for later in range(side + 1, len(counts)):
            stride *= counts[later]
        for bid in range(counts[side]):
            value = 0.0
            for played in range(count):
                outcome = outcomes[profiles[played] + bid * stride]
                value += chances[played] * worths[outcome, column]
                for seat in range(seats if side == 0 and mixes[side, bid] else 0):
                    worth[seat] += mixes[side, bid] * chances[played] * worths[outcome, seat]
            best = max(best, value)
        worth[column] = best


@lean_inner_kernel
def _list_played(counts: Ints, mixes: Floats, side: int, profiles: Ints, chances: Floats) -> int:
    """List the profiles that have a chance if one side makes its first bid, and count them."""
    profiles[0], chances[0], count = 0, 1.0, 1
    for other in range(len(counts)):
        used = 0
        for bid in range(counts[other] - 1, -1, -1):
            used += bid == 0 if other == side else mixes[other, bid] > 0
        place = count * used
        for played in range(count - 1, -1, -1):
            first, chance = profiles[played] * counts[other], chances[played]
            for bid in range(counts[other]):
                share = 1.0 * (bid == 0) if other == side else mixes[other, bid]
                if share > 0:
                    place -= 1
                    profiles[place], chances[place] = first + bid, chance * share
        count *= used
    return count
