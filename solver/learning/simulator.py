"""What the learner asks of a game: many states at once, as arrays.

An *option* is one output of the policy network. In a state it stands for one legal action, or for
none. Two options may stand for the same action, such as "raise by 3" and "bid everything".
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.protocol import Game, State
from bluffsolve.solver.learning.network import Network, mix_of
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints, Singles

States = NDArray[Any]  # the first axis runs over games
RARE = 0.02


class Turns(NamedTuple):
    """Some states in which a seat is to act, and what that seat sees."""

    states: States
    features: Singles
    prior: Singles  # by option: its weight before any training, or 0 if it is not legal

    def only(self, rows: NDArray[Any]) -> "Turns":
        return Turns(self.states[rows], self.features[rows], self.prior[rows])


Actor = Callable[[Turns], Singles]  # gives a probability for each option


class Traced(Protocol):
    """A simulator's rules and features as functions that JAX can trace, so that a GPU can play.

    States are a tree of arrays. The last axis of every array, here and in the results, runs over
    the games. There must be over eight options. Compiled programs are kept by this object's hash.
    """

    def deal(self, tables: int, key: Any) -> Any: ...

    def seats(self, states: Any) -> Any: ...

    def observe(self, states: Any) -> Any:
        """Return the policy's features."""

    def options(self, states: Any) -> tuple[Any, Any]:
        """Return each option's move, as `play` takes it, and its prior."""

    def play(self, states: Any, moves: Any) -> Any: ...

    def reveal(self, states: Any, movers: Any) -> Any: ...

    def payoffs(self, states: Any) -> Any: ...

    def hints(self, states: Any) -> Any: ...

    def is_secret(self, states: Any) -> Any: ...


class Simulator(ABC):
    """A game's rules and features, in batches. No method changes the states that it is given."""

    game: Game
    players: int
    inputs: int  # of the policy
    critic_inputs: int
    options: int
    has_secrets = False  # whether `is_secret` marks any state

    @abstractmethod
    def deal(self, games: int, rng: np.random.Generator) -> States:
        """Start games, each at its first decision."""

    @abstractmethod
    def seats(self, states: States) -> Ints:
        """Return the seat that acts in each state, or TERMINAL."""

    @abstractmethod
    def observe(self, states: States) -> Turns: ...

    @abstractmethod
    def step(self, states: States, rows: Ints, options: Ints) -> States:
        """Take an option in each of `states[rows]`, and then any moves of chance."""

    @abstractmethod
    def reveal(self, states: States, movers: Ints) -> Singles:
        """Return the critic's features, hidden cards included, from the side of who just moved."""

    @abstractmethod
    def payoffs(self, states: States) -> Floats:
        """Return each seat's payoff in games that are over."""

    @abstractmethod
    def encode(self, states: Sequence[State]) -> tuple[States, Ints]:
        """Take over some of the game's own states, in each of which a seat is to act.

        Also return, by state and option, the option's place among the legal actions.
        """

    @abstractmethod
    def details(self) -> dict[str, Any]:
        """Return what a saved network depends on, as JSON values."""

    def hints(self, states: States) -> Floats:
        """Return payoffs of the same size that are easier to learn from, such as a lead."""
        return self.payoffs(states)

    def is_secret(self, states: States) -> Flags:
        """Mark the states whose move may stay hidden from the rivals to the end of the game."""
        return np.zeros(len(states), np.bool_)

    def widened(self) -> "Simulator":
        """Return this simulator with further options, so that every legal action has one."""
        return self

    def traced(self) -> Traced | None:
        return None


@dataclass(frozen=True, eq=False)
class NetworkActor:
    """Plays a network's mix, less the options with under `rare` of the likeliest one's chance."""

    policy: Network
    rare: float

    def __call__(self, turns: Turns) -> Singles:
        mix = mix_of(self.policy, turns.features, turns.prior)
        mix[mix < self.rare * mix.max(1, keepdims=True)] = 0.0
        return np.asarray(mix / mix.sum(1, keepdims=True))


def actor_of(policy: Network, rare: float = RARE) -> Actor:
    return NetworkActor(policy, rare)


def draw_options(mix: Singles, rolled: Floats) -> Ints:
    totals = np.cumsum(mix, axis=1)
    return np.asarray((totals <= (rolled * totals[:, -1])[:, None]).sum(1))


def by_action(mix: Singles, places: Ints, actions: int) -> Floats:
    """Turn one state's mix over options into one over its legal actions. See `encode`."""
    chances = np.bincount(places[places >= 0], mix[places >= 0], actions)
    return np.asarray(chances / chances.sum())
