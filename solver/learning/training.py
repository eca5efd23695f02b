"""A training's state, and where one starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.learning.matches import by_prior, play_alike
from bluffsolve.solver.learning.network import Network, new_network, resized
from bluffsolve.solver.learning.simulator import Actor, Simulator, actor_of

_PROBES = 256  # games by the prior, which show a game's length and the size of its payoffs
_HEAD_START = 2_000_000


@dataclass(frozen=True, kw_only=True)
class Training:
    """A policy and its critic, with the work that went into them."""

    policy: Network
    critic: Network
    scale: float  # the size of a typical payoff, which is the critic's unit
    length: float  # the decisions in a typical game
    seed: int
    iterations: int = 0
    games: int = 0
    decisions: int = 0
    head_start: int = 0  # the decisions that the networks of another game's training count for
    is_anchored: bool = False  # whether it was held near a policy, and would drift without one

    @property
    def players(self) -> int:
        return len(self.critic[-1][1])

    @property
    def stake(self) -> float:
        """Roughly the share of a seat's payoff that hangs on one decision."""
        return min(self.players / self.length, 0.5)

    @property
    def is_short(self) -> bool:
        """Whether a batch of games has so few decisions that gradient steps must be small."""
        return self.stake > 0.15


class Agent(NamedTuple):
    """A policy that acts in a simulator's batches, and the training behind it, if there is one."""

    simulator: Simulator
    actor: Actor
    training: Training | None = None
    peers: Sequence[Network] = ()  # the policies of independent trainings


def agent_of(simulator: Simulator, training: Training, peers: Sequence[Network] = ()) -> Agent:
    return Agent(simulator, actor_of(training.policy), training, peers)


def blank_training(simulator: Simulator, seed: int) -> Training:
    rng = np.random.default_rng([seed, 0])
    payoffs, decisions = play_alike(simulator, by_prior, _PROBES, np.random.default_rng(0))
    return Training(
        policy=new_network(simulator.inputs, simulator.options, rng),
        critic=new_network(simulator.critic_inputs, simulator.players, rng),
        scale=math.sqrt(payoffs.var(0).mean()) or 1.0,
        length=max(decisions / _PROBES, 1.0),
        seed=seed,
    )


def borrowed_training(simulator: Simulator, other: Training, seed: int) -> Training:
    """Start from the networks of a like game, whose features come in the same order."""
    return replace(
        blank_training(simulator, seed),
        policy=resized(other.policy, simulator.inputs, simulator.options),
        critic=resized(other.critic, simulator.critic_inputs, simulator.players),
        head_start=min(other.head_start + other.decisions, _HEAD_START),
    )
