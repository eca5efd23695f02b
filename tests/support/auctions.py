"""Random auctions, random play in them, and a policy with no training."""

import random

from hypothesis import strategies as st

import bluffsolve as bs
from bluffsolve.analysis.families.auction.policy import AuctionPolicy
from bluffsolve.analysis.playouts import play_game
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.training import agent_of, blank_training

SHARED = {
    "players": st.integers(2, 5),
    "removed": st.integers(0, 2),
    "payoff": st.sampled_from(["win", "points"]),
}
BOTTLE = st.tuples(st.integers(0, 3), st.integers(0, 1)).map(
    lambda b: [b[0] + b[1], b[1], b[1] + 3]
)
CABERNET = st.fixed_dictionaries(
    SHARED,
    optional={
        "bottles": st.lists(BOTTLE, min_size=3, max_size=6),
        "chips": st.integers(0, 40),
        "opening": st.booleans(),
        "claim": st.just("literal"),
        "unclaimed": st.just("bank"),
    },
).map(lambda params: bs.load_game("cabernet", **params))
CARD = st.sampled_from([-3, -1, 0, 2, 4, "big_dog", "little_dog"])
FELIX = st.fixed_dictionaries(
    SHARED | {"refill": st.sampled_from(["after_sale", "always"])},
    optional={
        "cards": st.lists(CARD, min_size=3, max_size=6),
        "mice": st.integers(0, 6),
        "bank": st.integers(0, 20),
    },
).map(lambda params: bs.load_game("felix", **params))
AUCTIONS, SEEDS = CABERNET | FELIX, st.integers(0, 10**6)


def haphazard(state, rng):
    actions = state.legal_actions()
    return rng.choice([*actions[:3], actions[0], rng.choice(actions), actions[-1]])


def moves_of(game, seed):
    rng = random.Random(seed)
    return list(play_game(game, [haphazard] * game.players, rng, rng))


def untrained(game):
    """A policy that plays by the prior. It needs no training library."""
    simulator = AuctionSimulator(game)
    return AuctionPolicy(agent_of(simulator, blank_training(simulator, 0)))
