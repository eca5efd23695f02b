"""Kernels for the last guess of a battle, where a walk of the public tree spends most of its time.

A guess wins the sums between two *borders*, which lie halfway to its neighbours. Borders are
counted in half steps, so that an even one is a sum on which two guesses tie.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.bidding_war.guess_round import GuessRound
from bluffsolve.solver.bidding_war.holdings import LANES, Holdings
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints, Singles
from bluffsolve.solver.runtime.kernels import inner_kernel, kernel

lanes_kernel = kernel(_nrt=False, error_model="numpy", fastmath={"contract", "reassoc", "nsz"})


class Board(NamedTuple):
    """What `value_guesses` finds out about the earlier guesses, by the sum of all cards."""

    chances: Singles  # (sums, LANES). Of the sum, together with the last place's card.
    nearest: Ints  # (2, sums). The place whose guess is nearest, and another as near or the same.
    paid: Singles  # (players, sums). If the last guess is further away.
    room: Singles  # (sums + 1, LANES)


def blank_board(guess_round: GuessRound) -> Board:
    count, players = guess_round.guesses, len(guess_round.counts)
    chances, room = np.zeros((2, count + 1, LANES), np.float32)
    return Board(
        chances, np.zeros((2, count), np.int64), np.zeros((players, count), np.float32), room
    )


@inner_kernel
def _borders(line: Ints, guess: int, count: int) -> tuple[int, int]:
    low, high = -1, 2 * count - 1
    for other in range(len(line) - 1):
        if line[other] < guess:
            low = max(low, line[other] + guess)
        else:
            high = min(high, line[other] + guess)
    return low, high


@inner_kernel
def is_played(mix: Singles, guess: int) -> bool:
    total = np.float32(0)
    for card in range(LANES):
        total += mix[guess, card]
    return bool(total > 0)


@lanes_kernel
def value_guesses(
    guess_round: GuessRound,
    holdings: Holdings,
    line: Ints,
    reach: Singles,
    board: Board,
    legal: Flags,
    worths: Singles,
) -> None:
    """Fill in the board, which guesses are legal, and their counterfactual values by card."""
    count, pay, last = guess_round.guesses, guess_round.pay, len(line) - 1
    values, chances, room = guess_round.values, board.chances, board.room
    nearest, paid = board.nearest, board.paid
    for total in range(count):
        for card in range(LANES):
            room[total, card] = chances[total, card] = 0
    for holding in range(holdings.sizes[last]):
        chance, held = reach[holding], holdings.sums[last, holding]
        if chance > 0:
            for card in range(LANES):
                room[held, card] += chance * holdings.chances[last, holding, card]
    for card in range(len(values)):
        for held in range(count - values[-1]):
            chances[np.uint64(held + values[card]), card] = room[held, card]

    # `room` becomes a running sum of what a win adds. The spare row of `chances` gets the rest.
    wins, exact = np.float32(pay[last, last, 0, last]), np.float32(pay[last, last, 1, last])
    for card in range(LANES):
        room[0, card] = chances[count, card] = 0
    for total in range(count):
        first, second, least = 0, 0, 1 << 30
        for other in range(last):
            miss = abs(line[other] - total)
            if miss < least:
                first, least = other, miss
            if miss == least:
                second = other
        nearest[0, total], nearest[1, total], legal[total] = first, second, least > 1
        for place in range(last + 1):
            paid[place, total] = pay[first, second, int(least == 0), place]
        for card in range(LANES):
            room[total + 1, card] = (
                room[total, card] + (wins - paid[last, total]) * chances[total, card]
            )
            chances[count, card] += paid[last, total] * chances[total, card]
    for guess in range(count):
        if not legal[guess]:
            continue
        low, high = _borders(line, guess, count)
        for card in range(LANES):
            won = room[(high + 1) // 2, card] - room[low // 2 + 1, card]
            worths[guess, card] = chances[count, card] + won + (exact - wins) * chances[guess, card]
        for border in (low, high):
            if border % 2 == 0:
                total = border // 2
                tie = np.float32(pay[nearest[0, total], last, 0, last]) - paid[last, total]
                for card in range(LANES):
                    worths[guess, card] += tie * chances[total, card]


@lanes_kernel
def pay_place(
    guess_round: GuessRound,
    holdings: Holdings,
    line: Ints,
    board: Board,
    mix: Singles,
    place: int,
    payoffs: Singles,
) -> None:
    """Fill in an earlier place's payoff for each holding, when the last place plays a mix."""
    count, values, last, table = guess_round.guesses, guess_round.values, len(line) - 1, board.room
    sums = count - values[-1]  # that the earlier cards can have
    for card in range(len(values)):
        for held in range(sums):
            table[held, card] = board.paid[place, np.uint64(held + values[card])]
    for guess in range(count):
        if not is_played(mix, guess):
            continue
        low, high = _borders(line, guess, count)
        for card in range(len(values)):
            own, stop = values[card], min(high // 2 + 1, sums + values[card])
            for total in range(max((low + 1) // 2, own), stop if mix[guess, card] > 0 else 0):
                first = board.nearest[0, total] if 2 * total in (low, high) else last
                pay = guess_round.pay[first, last, int(total == guess), place]
                table[total - own, card] += mix[guess, card] * (pay - board.paid[place, total])
    for holding in range(holdings.sizes[last]):
        payoff, held = np.float32(0), holdings.sums[last, holding]
        for card in range(LANES):
            payoff += holdings.chances[last, holding, card] * table[held, card]
        payoffs[holding] = payoff


@lanes_kernel
def count_results(line: Ints, board: Board, mix: Singles, results: Floats) -> None:
    """Add the chance of each way that the guesses end, indexed as `GuessRound.pay` is."""
    count, last = board.paid.shape[1], len(line) - 1
    for guess in range(count):
        for total in range(count if is_played(mix, guess) else 0):
            first, second, chance = board.nearest[0, total], board.nearest[1, total], np.float32(0)
            theirs, own = abs(line[first] - total), abs(guess - total)
            if own <= theirs:
                first, second = first if own == theirs else last, last
            for card in range(LANES):
                chance += mix[guess, card] * board.chances[total, card]
            results[first, second, int(min(own, theirs) == 0)] += chance
