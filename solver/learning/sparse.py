"""A network's hidden layer, as a kernel that skips zeros.

Most inputs of a layer are 0. And the states of a lookahead come in runs that differ in a few
features, so a row's sums can often start from those of the row before, as in a chess engine's NNUE.
"""

import numpy as np

from bluffsolve.solver.runtime.arrays import Singles
from bluffsolve.solver.runtime.kernels import bare_kernel
from bluffsolve.solver.runtime.simd import (
    SINGLES,
    above,
    count_of,
    if_positive,
    load,
    lowest_bit,
    spread,
    store,
)

WIDTH = 2 * SINGLES  # the outputs of a hidden layer, which stay in registers


def hidden_layer(inputs: Singles, weights: Singles, biases: Singles) -> Singles:
    """Return `max(inputs @ weights + biases, 0)`."""
    if weights.shape != (inputs.shape[1], WIDTH):
        raise ValueError(f"A layer of {weights.shape} does not fit {inputs.shape[1]} inputs.")
    outputs = np.empty((len(inputs), WIDTH), np.float32)
    room = np.zeros((3, -(-len(weights) // SINGLES) * SINGLES), np.float32)
    _fill(np.ascontiguousarray(inputs, np.float32), weights.ravel(), biases, outputs.ravel(), *room)
    return outputs


@bare_kernel
def _fill(
    inputs: Singles,
    weights: Singles,
    biases: Singles,
    outputs: Singles,
    now: Singles,
    before: Singles,
    terms: Singles,
) -> None:
    """The last three are room for a row of inputs, padded with zeros to whole vectors."""
    zero = spread(np.float32(0))
    low, high = load(biases, 0), load(biases, SINGLES)
    for row in range(len(inputs)):
        for place in range(inputs.shape[1]):
            now[place] = inputs[row, place]
        saved = 0  # terms, by going on from the row before
        for first in range(0, len(now), SINGLES):
            new, old = load(now, first), load(before, first)
            saved += count_of(above(new, zero) | above(zero, new))
            saved -= count_of(above(new, old) | above(old, new))
        if saved <= 0:
            low, high = load(biases, 0), load(biases, SINGLES)
        for first in range(0, len(now), SINGLES):
            new = load(now, first)
            change = new - load(before, first) if saved > 0 else new
            store(before, first, new)
            store(terms, 0, change)
            left = above(change, zero) | above(zero, change)
            while left:
                size, start = spread(terms[lowest_bit(left)]), (first + lowest_bit(left)) * WIDTH
                low = low + size * load(weights, start)
                high = high + size * load(weights, start + SINGLES)
                left &= left - 1
        store(outputs, row * WIDTH, if_positive(low, low, zero))
        store(outputs, row * WIDTH + SINGLES, if_positive(high, high, zero))
