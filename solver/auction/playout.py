"""Rollouts by a table's policy."""

from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.abstraction import strategy
from bluffsolve.solver.auction.rules import play
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel
from bluffsolve.solver.runtime.rng import pick, roll


@bare_kernel
def play_on(
    spec: Ints, table: Floats, state: Ints, until: int, seed: int, moves: Ints, chances: Floats
) -> None:
    """Play until a round starts. Each round's random numbers start afresh from the seed."""
    while state[at.ROUND] < until:
        round_, step = state[at.ROUND], 0
        while state[at.ROUND] == round_:
            count, step = strategy(spec, table, state, moves, chances), step + 1
            play(spec, state, moves[pick(chances, count, roll(seed + (round_ << 16) + step))])
