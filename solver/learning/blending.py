"""Blends several policies into one network, which plays as their mixture does.

Self-play drifts from one set of habits to the next, and each has a weakness of its own. The mixture
has only a part of each, like the average strategy of fictitious play (Heinrich and Silver, 2016).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.learning.network import Network, as_numpy, halved, mix_of, resized
from bluffsolve.solver.learning.simulator import Simulator, draw_options
from bluffsolve.solver.learning.training import Training
from bluffsolve.solver.runtime.arrays import Singles

_GAMES_AT_ONCE, _STEP = 500, 2048  # the latter in decisions
_RATE = 0.003  # at first; it falls to 0
_EXPLORATION = 0.05  # the mean share of random moves, after which the mixes must be known too


def blend(
    simulator: Simulator, start: Training, policies: Sequence[Network], games: int
) -> Training:
    """Teach the policy of `start` to imitate a seat that draws one of `policies` for each game.

    These may be exploiters, which then do without the options that `simulator` lacks.
    """
    from bluffsolve.solver.learning.updates import Imitator, rows_by_step  # slow to import

    imitator, rng = Imitator(start.policy), np.random.default_rng([start.seed, 4])
    policies = [as_numpy(resized(own, simulator.inputs, simulator.options)) for own in policies]
    for played in range(0, games, _GAMES_AT_ONCE):
        features, prior, mixes = _examples(simulator, policies, rng)
        for rows in rows_by_step(len(mixes), _STEP, rng):
            imitator.learn(features[rows], prior[rows], mixes[rows], _RATE * (1 - played / games))
    return replace(start, policy=halved(imitator.policy))


def _examples(
    simulator: Simulator, policies: Sequence[Network], rng: np.random.Generator
) -> list[Singles]:
    """Play some games. Return each decision's features, its prior, and the mix of who made it."""
    states, games, seen = simulator.deal(_GAMES_AT_ONCE, rng), np.arange(_GAMES_AT_ONCE), []
    seating = rng.integers(len(policies), size=(len(games), simulator.players))
    rates = np.minimum(rng.exponential(_EXPLORATION, seating.shape), 1.0)
    while (goes_on := simulator.seats(states) != TERMINAL).any():
        states, games = states[goes_on], games[goes_on]
        turns, seats = simulator.observe(states), simulator.seats(states)
        mixes, acting = np.empty_like(turns.prior), seating[games, seats]
        for number in np.unique(acting).tolist():
            rows = acting == number
            mixes[rows] = mix_of(policies[number], turns.features[rows], turns.prior[rows])
        free = np.count_nonzero(turns.prior, axis=1) > 1
        seen.append((turns.features[free], turns.prior[free], mixes[free]))
        is_wild = rng.random(len(games)) < rates[games, seats]
        behaviour = np.where(is_wild[:, None], np.sqrt(turns.prior), mixes)
        options = draw_options(behaviour, rng.random(len(games)))
        states = simulator.step(states, np.arange(len(games)), options)
    return [np.concatenate(column) for column in zip(*seen, strict=True)]
