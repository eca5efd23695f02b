"""Plays on with a table's strategy. Dice are a hash of a counter, so two lines can share them."""

import numpy as np

from bluffsolve.solver.arrays import Floats, Ints
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.abstraction import strategy
from bluffsolve.solver.auction.rules import kernel, play


@kernel
def roll(counter: int) -> float:
    """Return a number from 0 to 1, by the mixer of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) / 2.0**53


@kernel
def pick(chances: Floats, count: int, rolled: float) -> int:
    found = 0
    for option in range(count):
        if chances[option] > 0:
            found, rolled = option, rolled - chances[option]
            if rolled < 0:
                break
    return found


@kernel
def play_on(
    spec: Ints, table: Floats, state: Ints, until: int, dice: int, moves: Ints, chances: Floats
) -> None:
    """Play until a round starts. Each round's dice start afresh, however long the last one was."""
    while state[at.ROUND] < until:
        round_, step = state[at.ROUND], 0
        while state[at.ROUND] == round_:
            count, step = strategy(spec, table, state, moves, chances), step + 1
            play(spec, state, moves[pick(chances, count, roll(dice + (round_ << 16) + step))])
