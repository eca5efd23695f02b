"""A multilayer perceptron of numpy arrays, so that playing needs no training library."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from bluffsolve.solver.learning.sparse import WIDTH, hidden_layer
from bluffsolve.solver.runtime.arrays import Singles
from bluffsolve.solver.runtime.simd import aligned_zeros

Network = list[tuple[Singles, Singles]]  # each layer's weights, (inputs, outputs), and its biases
HIDDEN = (WIDTH,) * 3


def new_network(inputs: int, outputs: int, rng: np.random.Generator) -> Network:
    """Return random layers whose outputs start at 0."""
    layers = []
    for rows, columns in itertools.pairwise((inputs, *HIDDEN, outputs)):
        weights = rng.normal(0.0, np.sqrt(2 / rows), (rows, columns)).astype(np.float32)
        layers.append((weights, np.zeros(columns, np.float32)))
    layers[-1][0][:] = 0.0
    return layers


def forward(network: Network, features: Singles) -> Singles:
    for weights, biases in network[:-1]:
        features = hidden_layer(features, weights, biases)
    weights, biases = network[-1]
    return np.asarray(features @ weights + biases)


def resized(network: Network, inputs: int, outputs: int) -> Network:
    """Return a copy with its last inputs and outputs cut off, or with new ones of weight 0."""
    (first, first_biases), *middle, (last, last_biases) = network
    return [
        (_fitted(first, (inputs, first.shape[1])), first_biases),
        *middle,
        (_fitted(last, (len(last), outputs)), _fitted(last_biases, (outputs,))),
    ]


def _fitted(array: Singles, shape: Sequence[int]) -> Singles:
    kept = array[tuple(map(slice, shape))]
    return np.pad(kept, [(0, size - have) for size, have in zip(shape, kept.shape, strict=True)])


def mean_of(networks: Sequence[Network], shares: Sequence[float]) -> Network:
    """Average the weights of networks that have a common origin."""
    return as_numpy(
        [np.average(arrays, 0, shares) for arrays in zip(*layers, strict=True)]
        for layers in zip(*networks, strict=True)
    )


def halved(network: Network) -> Network:
    """Round the weights to 16 bits."""
    return as_numpy([[array.astype(np.float16) for array in layer] for layer in network])


def as_numpy(network: Any) -> Network:
    """Copy a network's arrays of any library to where the kernel reads them fastest."""

    def aligned(array: Any) -> Singles:
        copy = aligned_zeros(array.size, np.float32).reshape(array.shape)
        copy[:] = array
        return copy

    return [(aligned(weights), aligned(biases)) for weights, biases in network]


def mix_of(network: Network, features: Singles, prior: Singles) -> Singles:
    """Return a policy's probabilities: the prior, times the exponential of the network's logits.

    A network with fewer outputs than `prior` never takes the last options.
    """
    logits = forward(network, features)
    width = logits.shape[1]
    logits[prior[:, :width] == 0] = -np.inf
    logits -= logits.max(1, keepdims=True)
    mix = np.zeros_like(prior)
    mix[:, :width] = np.exp(np.maximum(logits, -40.0)) * prior[:, :width]  # no denormals
    mix /= mix.sum(1, keepdims=True)
    return mix
