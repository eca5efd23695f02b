"""The auctions for a training on a GPU."""

from dataclasses import dataclass, field

import jax
import jax.numpy as jnp
from jax import Array

from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.simulator import TYPICAL_LEAD, AuctionSimulator
from bluffsolve.solver.auction.traced import rules
from bluffsolve.solver.auction.traced.features import features
from bluffsolve.solver.auction.traced.tables import Tables, dealt


@dataclass(frozen=True)
class TracedAuction:
    """Two of these are equal if they compile to the same program."""

    simulator: AuctionSimulator = field(compare=False)
    program: tuple[bytes, bytes, int]

    def deal(self, tables: int, key: Array) -> Tables:
        spec = self.simulator.spec
        rolled = jax.random.uniform(key, (spec[at.CARDS], spec[at.SOURCES], tables))
        return dealt(spec, self.simulator.start, rolled.argsort(0))

    def seats(self, states: Tables) -> Array:
        return jnp.where(states.round < self.simulator.spec[at.ROUNDS], states.turn, TERMINAL)

    def observe(self, states: Tables) -> Array:
        return features(self.simulator.spec, states, states.turn, sees_all=False)

    def options(self, states: Tables) -> tuple[Array, Array]:
        simulator = self.simulator
        return rules.options(simulator.spec, states, simulator.raises, simulator.slots > 0)

    def play(self, states: Tables, moves: Array) -> Tables:
        return rules.play(self.simulator.spec, states, moves)

    def reveal(self, states: Tables, movers: Array) -> Array:
        last = int(self.simulator.spec[at.ROUNDS]) - 1
        states = states._replace(round=jnp.minimum(states.round, last))
        return features(self.simulator.spec, states, movers, sees_all=True)

    def payoffs(self, states: Tables) -> Array:
        return rules.payoffs(self.simulator.spec, states)

    def hints(self, states: Tables) -> Array:
        spec, totals = self.simulator.spec, states.money + states.points
        if not spec[at.FOR_THE_WIN]:
            return self.payoffs(states)
        return (totals - totals.mean(0)) / (TYPICAL_LEAD * int(spec[at.SCALE]))

    def is_secret(self, states: Tables) -> Array:
        return ~states.bidding & self.simulator.has_secrets
