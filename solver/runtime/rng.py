"""Dice for kernels. A roll is a hash of a counter, so that two lines of play can share it."""

import numpy as np

from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.kernels import bare_kernel


@bare_kernel
def roll(counter: int) -> float:
    """Return a number from 0 to 1, by the mixer of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) / 2.0**53


@bare_kernel
def pick(chances: Floats, count: int, rolled: float) -> int:
    found = 0
    for option in range(count):
        if chances[option] > 0:
            found, rolled = option, rolled - chances[option]
            if rolled < 0:
                break
    return found
