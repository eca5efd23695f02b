"""`episodes` for a GPU: thousands of tables in one compiled program, where no table ever waits.

A table whose game ends is dealt the next. A batch is some moves of every table, and the critic
values what follows them. Moves that are not the learner's choice stay in it, with a weight of 0.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.learning.episodes import Batch, Play, Sampling
from bluffsolve.solver.learning.simulator import NetworkActor, Traced
from bluffsolve.solver.learning.updates import FACTORS, GPU_OPTIONS, jax_forward

_LOOKS = 8  # the options of a decision that the critic values


class _Settings(NamedTuple):
    """What the program reads of a `Play`."""

    policy: Any
    critic: Any
    other: Any  # the policy of the rivals or of the explorer
    rare: float
    has_rivals: bool
    has_explorer: bool
    sampling: Sampling
    scale: float


class _Room(NamedTuple):
    """What lasts from one batch to the next."""

    states: Any
    wildness: Array  # by seat and table: its exploration in this game, as a multiple of the mean
    reach: Array


class _Step(NamedTuple):
    """What Retrace needs of one move of all tables. What goes by seat has the seats first."""

    batch: Batch
    movers: Array
    played: Array
    chances: Array
    traces: Array
    expected: Array
    taken: Array
    ends: Array


class Stream:
    """Some tables that go on playing. `games` and `decisions` count all batches but the last."""

    worth = 0.25  # a guess: its gradient steps are eight times as large as the CPU's

    def __init__(self, traced: Traced, tables: int = 8192, moves: int = 32) -> None:
        self._traced, self._tables, self._moves = traced, tables, moves
        self._rooms: dict[bool, _Room] = {}  # an exploiter has tables of its own
        self.step = 2 * tables
        self.games = self.decisions = 0
        self._counts: Any = 0, 0

    def batch(self, play: Play, rng: np.random.Generator) -> Batch:
        """Start the next batch on the GPU, and do not wait for it."""
        first, key = rng.integers(1 << 32, size=(2, 2), dtype=np.uint32)
        games, decisions = jax.device_get(self._counts)
        self.games, self.decisions = self.games + int(games), self.decisions + int(decisions)
        other = play.rivals or play.explorer or NetworkActor(play.policy, 0.0)
        assert isinstance(other, NetworkActor)
        settings = _Settings(
            policy=play.policy,
            critic=play.critic,
            other=other.policy,
            rare=other.rare,
            has_rivals=play.rivals is not None,
            has_explorer=play.explorer is not None,
            sampling=play.sampling,
            scale=play.scale,
        )
        traced, players, role = self._traced, play.simulator.players, settings.has_rivals
        room = self._rooms.get(role) or _new_room(traced, players, self._tables, first)
        batch: Batch
        self._rooms[role], batch, self._counts = _play(traced, self._moves, room, settings, key)
        return batch


@partial(jax.jit, static_argnums=(0, 1, 2))
def _new_room(traced: Traced, players: int, tables: int, key: Array) -> _Room:
    cards, moods = jax.random.split(key)
    wildness = jax.random.exponential(moods, (players, tables))
    return _Room(traced.deal(tables, cards), wildness, jnp.ones_like(wildness))


@partial(jax.jit, static_argnums=(0, 1), compiler_options=GPU_OPTIONS)
def _play(traced: Traced, moves: int, room: _Room, settings: _Settings, key: Array) -> Any:
    (players, tables), keys = room.reach.shape, jax.random.split(key, moves + 1)
    fresh = _new_room(traced, players, tables, keys[0])

    def move(room: _Room, key: Array) -> tuple[_Room, _Step]:
        room, step = _move(traced, room, settings, key)
        return jax.tree.map(partial(jnp.where, step.ends), fresh, room), step

    room, steps = jax.lax.scan(move, room, keys[1:])
    batch = _with_returns(steps, settings.sampling)
    by_table = jax.tree.map(lambda part: part.swapaxes(0, 1).reshape(-1, *part.shape[2:]), batch)
    return room, by_table, (steps.ends.sum(), (batch.weights > 0).sum())


def _move(traced: Traced, room: _Room, settings: _Settings, key: Array) -> tuple[_Room, _Step]:
    states, (players, tables) = room.states, room.reach.shape
    movers, features = traced.seats(states), traced.observe(states).astype(FACTORS).T
    moves, prior = (part.T for part in traced.options(states))
    is_mover, numbers = jnp.arange(players)[:, None] == movers, jnp.arange(tables)
    visiting = movers == numbers % players
    is_rival = settings.has_rivals & ~visiting
    is_led = settings.has_explorer & visiting & (numbers // players % 2 == 0)
    learns = ~is_rival & ((prior > 0).sum(1) > 1)

    mix, other = (_mix(network, features, prior) for network in (settings.policy, settings.other))
    other = _normalised(other * (other >= settings.rare * other.max(1, keepdims=True)))
    wild = _normalised(jnp.sqrt(prior))
    rates = jnp.minimum(settings.sampling.exploration * (room.wildness * is_mover).sum(0), 1.0)
    behaviour = jnp.where((is_rival | is_led)[:, None], other, mix + rates[:, None] * (wild - mix))
    playing, looking = jax.random.split(key)
    played = jax.random.categorical(playing, jnp.log(behaviour))
    is_played = jnp.arange(prior.shape[1]) == played[:, None]
    options, looks = _looks(behaviour + mix + wild / _LOOKS, is_played, looking)

    # A look of weight 0 may be at an option that is not legal, so it repeats the played move.
    tried = jnp.take_along_axis(moves, jnp.where(looks > 0, options, played[:, None]), 1)
    after, revealed, worth = _look_ahead(traced, states, tried, settings)

    shares = _normalised(jnp.take_along_axis(mix, options, 1) * looks).T
    is_option = options.T[:, :, None] == jnp.arange(prior.shape[1])
    values, looks = (
        (is_option * part[:, :, None]).sum(0)
        for part in ((worth * is_mover[:, None]).sum(0), looks.T)
    )
    weights = learns * jnp.maximum((room.reach * is_mover).sum(0), settings.sampling.min_weight)
    chances = (behaviour * is_played).sum(1)
    traces = jnp.where(learns, jnp.minimum((mix * is_played).sum(1) / chances, 1.0), 1.0)
    ends = traced.seats(after) == TERMINAL
    revealed *= ~ends[:, None]
    seen = features, prior, traced.is_secret(states)
    batch = Batch._make((*seen, values, looks, weights, revealed, None))  # the returns come later
    step = _Step(batch, movers, played, chances, traces, (shares * worth).sum(1), worth[:, 0], ends)
    return _Room(after, room.wildness, room.reach * jnp.where(is_mover, 1.0, traces)), step


def _look_ahead(traced: Traced, states: Any, moves: Array, settings: _Settings) -> Any:
    """Make each of some moves, which are (tables, looks).

    Return the states after the first, the critic's features there, and what every move is worth,
    as (seats, looks, tables).
    """
    tables, movers = len(moves), _repeated(traced.seats(states))
    after = traced.play(jax.tree.map(_repeated, states), moves.T.ravel())
    after = jax.lax.optimization_barrier(after)  # or XLA repeats the rules for each feature
    revealed, payoffs = traced.reveal(after, movers).astype(FACTORS).T, traced.payoffs(after)
    payoffs = (payoffs + settings.sampling.hint * (traced.hints(after) - payoffs)) / settings.scale
    guesses = _rotated(jax_forward(settings.critic, revealed).T, -movers)
    worth = jnp.where(traced.seats(after) == TERMINAL, payoffs, guesses)
    first = jax.tree.map(lambda part: part[..., :tables], after)
    return first, revealed[:tables], worth.reshape(-1, _LOOKS, tables)


def _looks(sizes: Array, is_played: Array, key: Array) -> tuple[Array, Array]:
    """Choose the played option, and others by priority sampling (Duffield et al., 2007).

    Return them, and 1 over the chance of each to be chosen, or 0 if there are too few.
    """
    rolled = jax.random.uniform(key, sizes.shape, minval=1e-6)
    priorities, options = jax.lax.top_k(jnp.where(is_played, jnp.inf, sizes / rolled), _LOOKS + 1)
    chosen = jnp.take_along_axis(sizes, options[:, :-1], 1)
    looks = jnp.where(chosen > 0, jnp.maximum(priorities[:, -1:] / chosen, 1.0), 0.0)
    return options[:, :-1], looks.at[:, 0].set(1.0)


def _with_returns(steps: _Step, sampling: Sampling) -> Batch:
    """Go back from the end of the batch, and from each payoff. See `episodes`."""

    def back(known: tuple[Array, Array], step: _Step) -> Any:
        later, is_known = known
        later = jnp.where(is_known & ~step.ends, later, step.taken)
        learns = step.batch.weights > 0
        before = step.expected + step.traces * sampling.trace * (later - step.taken)
        return (jnp.where(learns, before, later), is_known | learns | step.ends), later

    unknown = jnp.zeros_like(steps.taken[0]), jnp.zeros_like(steps.ends[0])
    _, later = jax.lax.scan(back, unknown, steps, reverse=True, unroll=8)
    surprises = jax.vmap(_rotated)(sampling.trace * (later - steps.taken), steps.movers)[:, 0]
    corrections = surprises / jnp.maximum(steps.chances, sampling.min_chance)
    is_played = jnp.arange(steps.batch.prior.shape[-1]) == steps.played[..., None]
    returns: Any = jax.vmap(_rotated)(later, steps.movers).swapaxes(1, 2)
    return steps.batch._replace(
        values=steps.batch.values + is_played * corrections[..., None],
        returns=returns,
    )


def _mix(policy: Any, features: Array, prior: Array) -> Array:
    """As `network.mix_of`."""
    logits = jax_forward(policy, features)
    missing = [(0, 0), (0, prior.shape[1] - logits.shape[1])]
    return jax.nn.softmax(jnp.pad(logits, missing, constant_values=-jnp.inf) + jnp.log(prior))


def _normalised(rows: Array) -> Array:
    return rows / (rows.sum(1, keepdims=True) + 1e-30)


def _repeated(part: Array) -> Array:
    return jnp.tile(part, _LOOKS)


def _rotated(by_seat: Array, firsts: Array) -> Array:
    """Turn each column so that it starts at one of its seats."""
    seats = (jnp.arange(len(by_seat))[:, None] + firsts) % len(by_seat)
    return jnp.asarray(sum((seats == seat) * row for seat, row in enumerate(by_seat)))
