"""The auctions in JAX, for a training on a GPU. A test holds them to the kernels."""

from dataclasses import dataclass, field

import jax
import jax.numpy as jnp
from jax import Array

from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction import traced_rules as rules
from bluffsolve.solver.auction.traced_features import features
from bluffsolve.solver.auction.traced_tables import Tables, dealt
from bluffsolve.solver.runtime.arrays import Ints


@dataclass(frozen=True)
class TracedAuction:
    """Two of these are equal if they compile to the same program."""

    spec: Ints = field(compare=False)
    start: Ints = field(compare=False)
    both: bytes  # of these arrays, which have no hash
    raises: int
    by_slot: bool
    typical_lead: float  # in points

    def deal(self, tables: int, key: Array) -> Tables:
        spec = self.spec
        rolled = jax.random.uniform(key, (spec[at.CARDS], spec[at.SOURCES], tables))
        return dealt(spec, self.start, rolled.argsort(0))

    def seats(self, states: Tables) -> Array:
        return jnp.where(states.round < self.spec[at.ROUNDS], states.turn, TERMINAL)

    def observe(self, states: Tables) -> Array:
        return features(self.spec, states, states.turn, sees_all=False)

    def options(self, states: Tables) -> tuple[Array, Array]:
        return rules.options(self.spec, states, self.raises, self.by_slot)

    def play(self, states: Tables, moves: Array) -> Tables:
        return rules.play(self.spec, states, moves)

    def reveal(self, states: Tables, movers: Array) -> Array:
        last = int(self.spec[at.ROUNDS]) - 1
        states = states._replace(round=jnp.minimum(states.round, last))
        return features(self.spec, states, movers, sees_all=True)

    def payoffs(self, states: Tables) -> Array:
        return rules.payoffs(self.spec, states)

    def hints(self, states: Tables) -> Array:
        spec, totals = self.spec, states.money + states.points
        if not spec[at.FOR_THE_WIN]:
            return self.payoffs(states)
        return (totals - totals.mean(0)) / self.typical_lead

    def is_secret(self, states: Tables) -> Array:
        return ~states.bidding & (not self.spec[at.IS_FELIX])
