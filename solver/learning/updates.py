"""The gradient steps, in JAX with Optax. Only a training imports this.

The policy's logits follow each option's regularised advantage, as in magnetic mirror descent
(Sokota et al., 2023). The magnet is a running mean of the policy's own weights.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from llvmlite.binding import get_host_cpu_features

from bluffsolve.solver.learning.episodes import Batch
from bluffsolve.solver.learning.lessons import Rates
from bluffsolve.solver.learning.network import Network, as_numpy
from bluffsolve.solver.runtime.arrays import Ints, Singles

# Muon (Jordan et al., 2024) evens out each layer's step. Here it learns more from a game than Adam.
_OPTIMISER = optax.contrib.muon(1.0, ns_steps=3, beta=0.9, weight_decay=0.03, consistent_rms=0.2)
HAS_GPU = jax.default_backend() != "cpu"
# To search for the fastest product of each shape would take longer than it saves.
GPU_OPTIONS = {"xla_gpu_enable_triton_gemm": False, "xla_gpu_autotune_level": 0}
# A processor that has no bfloat16 takes half as long again to imitate it.
_HAS_BFLOAT16 = HAS_GPU or get_host_cpu_features().get("avx512bf16")
FACTORS = jnp.bfloat16 if _HAS_BFLOAT16 else jnp.float32


class Learner:
    """A policy and its critic in training, with two running means of the policy's weights."""

    def __init__(self, policy: Network, critic: Network, anchor: Network | None = None) -> None:
        """The heat pulls the policy towards `anchor`, or else towards the prior."""
        weights = {"policy": policy, "critic": critic}
        self._state = jax.device_put((weights, _OPTIMISER.init(weights), anchor, policy, policy))
        self.policy, self.critic, self.result = policy, critic, policy

    def learn(self, batch: Batch, size: int, rates: Rates, rng: np.random.Generator) -> None:
        """Go through a batch once, in steps of `size` decisions."""
        count = len(batch.weights)
        if isinstance(batch.weights, jax.Array):
            self._state = jax.block_until_ready(_steps(self._state, batch, rates, count // size))
            return
        for rows in rows_by_step(count, size, rng):
            self._state = _step(self._state, Batch._make(part[rows] for part in batch), rates)
        jax.block_until_ready(self._state)

    def publish(self) -> None:
        """Bring the numpy networks up to date."""
        weights, result = jax.device_get((self._state[0], self._state[-1]))
        self.policy, self.critic = as_numpy(weights["policy"]), as_numpy(weights["critic"])
        self.result = as_numpy(result)


class Imitator:
    """A policy that learns to give the mixes that it is shown."""

    def __init__(self, policy: Network) -> None:
        self._state = jax.device_put((policy, _OPTIMISER.init(policy)))

    def learn(self, features: Singles, prior: Singles, mixes: Singles, rate: float) -> None:
        self._state = _imitate(self._state, features, prior, mixes, rate)

    @property
    def policy(self) -> Network:
        return as_numpy(jax.device_get(self._state[0]))


def rows_by_step(count: int, size: int, rng: np.random.Generator) -> Ints:
    """Shuffle a batch's rows into steps of one size, so that one compiled step serves them all."""
    return np.resize(rng.permutation(count), (max(round(count / size), 1), size))


def jax_forward(network: Any, features: Any) -> Any:
    """Return the outputs of `network.forward`, in a form that JAX can differentiate."""
    for weights, biases in network[:-1]:
        factors = features.astype(FACTORS), weights.astype(FACTORS)
        features = jax.nn.relu(jnp.dot(*factors, preferred_element_type=jnp.float32) + biases)
    # XLA would fuse the last product with the softmax, and take several times as long.
    return jax.lax.optimization_barrier(features @ network[-1][0]) + network[-1][1]


def _log(prior: Any) -> Any:
    return jnp.where(prior > 0, jnp.log(prior), -1e4)


def _loss(weights: Any, anchor: Any, mean: Any, batch: Batch, rates: Rates) -> Any:
    log_prior = _log(batch.prior)
    logits = jax_forward(weights["policy"], batch.features)
    log_mix = jax.nn.log_softmax(logits + log_prior)
    mean_mix = jax.nn.softmax(jax_forward(mean, batch.features) + log_prior)
    drift = jnp.log((jnp.exp(log_mix) + rates.slack) / (mean_mix + rates.slack))
    heat = jnp.where(batch.is_secret[:, None], rates.secret_heat, rates.heat)
    strayed = logits - jax_forward(anchor, batch.features) if anchor else logits
    pulls = heat * strayed + rates.magnet * drift
    shares, gains = jnp.exp(log_mix) * batch.looks, batch.values - pulls
    gains -= (shares * gains).sum(1, keepdims=True) / (shares.sum(1, keepdims=True) + 1e-9)
    revived = (batch.looks > 0) & ((log_mix > jnp.log(rates.floor)) | (gains > 0))
    steps = jax.lax.stop_gradient(
        batch.weights[:, None] * (shares + rates.revival * revived) * gains
    )
    misses = jax_forward(weights["critic"], batch.revealed) - batch.returns
    misses *= batch.weights[:, None] > 0
    return (misses**2).sum(1).mean() - (steps * log_mix).sum(1).mean()


@jax.jit
def _step(state: Any, batch: Batch, rates: Rates) -> Any:
    weights, moments, anchor, mean, result = state
    slopes = jax.grad(_loss)(weights, anchor, mean, batch, rates)
    with jax.disable_jit():  # unrolls Muon's loops, which a GPU would start one by one
        steps, moments = _OPTIMISER.update(slopes, moments, weights)
    weights = {
        name: optax.tree.add_scale(network, getattr(rates, name), steps[name])
        for name, network in weights.items()
    }
    mean = optax.incremental_update(weights["policy"], mean, rates.mean)
    result = optax.incremental_update(weights["policy"], result, rates.result)
    return weights, moments, anchor, mean, result


@partial(jax.jit, static_argnums=3, compiler_options=GPU_OPTIONS)
def _steps(state: Any, batch: Batch, rates: Rates, count: int) -> Any:
    parts = jax.tree.map(lambda column: column.reshape(count, -1, *column.shape[1:]), batch)
    return jax.lax.scan(lambda state, part: (_step(state, part, rates), None), state, parts)[0]


@jax.jit
def _imitate(state: Any, features: Any, prior: Any, mixes: Any, rate: float) -> Any:
    def loss(policy: Any) -> Any:
        logits = jax_forward(policy, features) + _log(prior)
        return optax.softmax_cross_entropy(logits, mixes).mean()

    policy, moments = state
    steps, moments = _OPTIMISER.update(jax.grad(loss)(policy), moments, policy)
    return optax.tree.add_scale(policy, rate, steps), moments
