"""The ways in which a rival may play: as some training does, plainly, or noisily."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.options import OFFERS, PASS, first_raise
from bluffsolve.solver.auction.rules import lot_guess
from bluffsolve.solver.learning.network import Network
from bluffsolve.solver.learning.simulator import Actor, Turns, actor_of
from bluffsolve.solver.runtime.arrays import Floats, Ints, Singles
from bluffsolve.solver.runtime.kernels import kernel

_SHARES = np.arange(40, 121, 10) / 100  # of a lot's worth, up to which a plain bidder goes
_NOISES = (0.3, 1.0)
_FAMILIES = {"plays like a trained strategy": 0.5, "bids plainly": 0.3, "plays noisily": 0.2}


class Population(NamedTuple):
    """Some styles. The first is the asker's own."""

    actors: list[Actor]
    families: Ints  # by style: its place in _FAMILIES
    prior: Floats

    def likeliest(self, chances: Floats) -> str:
        by_family = np.bincount(self.families, chances)
        return f"{[*_FAMILIES][by_family.argmax()]} ({by_family.max():.0%})"


def population_of(spec: Ints, own: Actor, peers: Sequence[Network]) -> Population:
    members: list[list[Actor]] = [
        [own, *map(actor_of, peers)],
        [partial(bid_plainly, spec, share) for share in _SHARES],
        [partial(bid_noisily, own, noise) for noise in _NOISES],
    ]
    sizes = np.array([*map(len, members)])
    families = np.arange(len(members)).repeat(sizes)
    prior = ([*_FAMILIES.values()] / sizes)[families]
    return Population([actor for family in members for actor in family], families, prior)


def bid_plainly(spec: Ints, share: float, turns: Turns) -> Singles:
    """Offer any card. Raise by 1 up to a share of the lot's worth, and open a bottle to do so."""
    return _plain_mix(spec, share, turns.states, turns.prior)


def bid_noisily(actor: Actor, noise: float, turns: Turns) -> Singles:
    """Follow an actor, but make a share of the moves at random, with a taste for small raises."""
    wild = np.sqrt(turns.prior)
    wild *= noise / wild.sum(1, keepdims=True)
    return wild + (1 - noise) * actor(turns) if noise < 1 else wild


@kernel(error_model="numpy")
def _plain_mix(spec: Ints, share: float, states: Ints, prior: Singles) -> Singles:
    mix, by_one = np.zeros_like(prior), first_raise(spec)
    for row in range(len(states)):
        state, choice = states[row], PASS
        if not state[at.BIDDING]:
            held = prior[row].sum()
            for option in range(OFFERS, OFFERS + spec[at.KINDS]):
                mix[row, option] = prior[row, option] / held
            continue
        if at.FINE * (state[at.TOP] + 1) <= share * lot_guess(spec, state, state[at.TURN]):
            for option in range(OFFERS + spec[at.KINDS], by_one + 1):
                choice = option if prior[row, option] else choice
        mix[row, choice] = 1.0
    return mix
