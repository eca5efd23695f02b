"""Values each action of a decision by playing on from it, in the same deals with the same dice."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.learning.episodes import rotated
from bluffsolve.solver.learning.matches import move_all
from bluffsolve.solver.learning.network import forward
from bluffsolve.solver.learning.simulator import Actor, States
from bluffsolve.solver.learning.training import Agent
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints


class Lines(NamedTuple):
    """Games in progress. Those of one deal share their dice."""

    states: States
    movers: Ints  # who moved last
    deals: Ints


def play_out(
    agent: Agent,
    lines: Lines,
    rng: np.random.Generator,
    seats: tuple[Sequence[Actor], Ints] | None = None,
    horizon: Callable[[States], Flags] | None = None,
) -> Floats:
    """Return each line's payoffs, by seat.

    Args:
        seats: some actors, and by deal and seat which of them plays. By default the agent does.
        horizon: marks the states in which the agent's critic, if it has one, values the rest.
    """
    simulator, training, (states, movers, deals) = agent.simulator, agent.training, lines
    count = int(deals.max()) + 1
    actors, seating = seats or ([agent.actor], np.zeros((count, simulator.players), np.int64))
    payoffs, rows = np.zeros((len(states), simulator.players)), np.arange(len(states))
    while True:
        acting = simulator.seats(states)
        if (over := acting == TERMINAL).any():
            payoffs[rows[over]] = simulator.payoffs(states[over])
        if training and horizon and (cut := horizon(states) & ~over).any():
            worth = forward(training.critic, simulator.reveal(states[cut], movers[cut]))
            worth = training.scale * rotated(worth, -movers[cut])
            payoffs[rows[cut]], over = worth.clip(*simulator.game.payoff_range), over | cut
        if over.all():
            return payoffs
        states, rows, movers = states[~over], rows[~over], acting[~over]
        rolled = rng.random(count)[deals[rows]]
        states = move_all(simulator, states, actors, seating[deals[rows], movers], rolled)[0]
