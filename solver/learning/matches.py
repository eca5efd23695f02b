"""Plays whole games between actors, with no learning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.learning.simulator import Actor, Simulator, States, Turns, draw_options
from bluffsolve.solver.runtime.arrays import Floats, Ints, Singles

_GAMES_AT_ONCE = 1024


class Played(NamedTuple):
    """The results of some games."""

    payoffs: Floats  # (games, players)
    decisions: int  # in all of them, with more than one legal option


def by_prior(turns: Turns) -> Singles:
    """Play as a policy does before any training."""
    return np.asarray(turns.prior / turns.prior.sum(1, keepdims=True))


def greedy(actor: Actor) -> Actor:
    """Return an actor that always takes another's likeliest option."""

    def act(turns: Turns) -> Singles:
        mix = np.zeros_like(turns.prior)
        mix[np.arange(len(mix)), actor(turns).argmax(1)] = 1.0
        return mix

    return act


def move_all(
    simulator: Simulator, states: States, actors: Sequence[Actor], acting: Ints, rolled: Floats
) -> tuple[States, int]:
    """Make one move in each state by `actors[acting]`. Also count the moves that were a choice."""
    turns = simulator.observe(states)
    options, free = turns.prior.argmax(1), np.count_nonzero(turns.prior, axis=1) > 1
    for number in np.unique(acting[free]).tolist():
        rows = free & (acting == number)
        options[rows] = draw_options(actors[number](turns.only(rows)), rolled[rows])
    return simulator.step(states, np.arange(len(states)), options), int(free.sum())


def play_games(
    simulator: Simulator, actors: Sequence[Actor], seating: Ints, rng: np.random.Generator
) -> Played:
    """Play a game for each row of `seating`, which gives each seat's number in `actors`."""
    payoffs, decisions = np.zeros(seating.shape), 0
    for first in range(0, len(seating), _GAMES_AT_ONCE):
        games = np.arange(first, min(first + _GAMES_AT_ONCE, len(seating)))
        states = simulator.deal(len(games), rng)
        while len(games):
            seats = simulator.seats(states)
            if (over := seats == TERMINAL).any():
                payoffs[games[over]] = simulator.payoffs(states[over])
                states, games = states[~over], games[~over]
                continue
            acting, rolled = seating[games, seats], rng.random(len(games))
            states, choices = move_all(simulator, states, actors, acting, rolled)
            decisions += choices
    return Played(payoffs, decisions)


def play_alike(simulator: Simulator, actor: Actor, games: int, rng: np.random.Generator) -> Played:
    return play_games(simulator, [actor], np.zeros((games, simulator.players), np.int64), rng)


def visit(
    simulator: Simulator, visitor: Actor, hosts: Actor, games: int, rng: np.random.Generator
) -> Floats:
    """Return a lone visitor's payoffs at a table of hosts, as (games, seats): so many a seat."""
    return visit_by_seat(simulator, [visitor] * simulator.players, hosts, games, rng)


def visit_by_seat(
    simulator: Simulator,
    visitors: Sequence[Actor],
    hosts: Actor,
    games: int,
    rng: np.random.Generator,
) -> Floats:
    """As `visit`, with a visitor of its own for each seat."""
    seating = np.tile(np.diag(np.arange(1, simulator.players + 1)), (games, 1))
    payoffs = play_games(simulator, [hosts, *visitors], seating, rng).payoffs
    return np.asarray(payoffs[seating > 0].reshape(games, simulator.players))
