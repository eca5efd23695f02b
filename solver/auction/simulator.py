"""The auctions for the learner: compiled rules and compact features."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bluffsolve.games.auction.game import Auction
from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction import memory
from bluffsolve.solver.auction.features import MAX_FEATURES, VERSION, write_features
from bluffsolve.solver.auction.options import USUAL_RAISES, first_raise, list_options
from bluffsolve.solver.auction.replay import replay_state
from bluffsolve.solver.auction.rules import copy, deal, lot_guess, payoff
from bluffsolve.solver.learning.simulator import Simulator, Traced, Turns
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints, Singles
from bluffsolve.solver.runtime.kernels import kernel

_TYPICAL_LEAD = 1.5  # in largest cards


class AuctionSimulator(Simulator):
    """A state is a row of `layout`, followed by `memory`. The deal fixes all moves of chance."""

    game: Auction

    def __init__(self, game: Auction, wide: bool = False) -> None:
        rules, self._wide = game.rules, wide
        self.game, self.players, self.spec = game, game.players, at.encode_rules(rules)
        self.start = np.pad(at.encode_table(game.notation.table_at(0, {})[0]), (0, memory.SIZE))
        self.has_secrets = not self.spec[at.IS_FELIX]  # Felix shows each offer within its round
        self.raises = max(game.max_money, USUAL_RAISES) if wide else USUAL_RAISES
        self._slots = rules.length * rules.sources if wide and self.spec[at.OPENING] else 0
        self.options = int(first_raise(self.spec)) + self.raises + self._slots
        self.inputs, self.critic_inputs = _count_features(self.spec, self.start)

    def widened(self) -> "AuctionSimulator":
        return AuctionSimulator(self.game, wide=True)

    def traced(self) -> Traced:
        from bluffsolve.solver.auction.traced import TracedAuction  # imports JAX

        spec, start, lead = self.spec, self.start, _TYPICAL_LEAD * int(self.spec[at.SCALE])
        both = spec.tobytes() + start.tobytes()
        return TracedAuction(spec, start, both, self.raises, self._slots > 0, lead)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self._wide)

    def details(self) -> dict[str, Any]:
        return {"features": VERSION}

    def encode(self, states: Sequence[Any]) -> tuple[Ints, Ints]:
        flat = np.array([replay_state(self.spec, self.start, state) for state in states])
        places, prior = _options(self.spec, flat, self.raises, self.options)
        for row, state in zip(places, states, strict=True):
            legal = np.array(at.encode_moves(state.table, state.legal_actions()))
            row[:] = (row[:, None] == legal).argmax(1)
        return flat, np.where(prior > 0, places, -1)

    def deal(self, games: int, rng: np.random.Generator) -> Ints:
        orders = np.tile(np.arange(self.spec[at.CARDS]), (games, self.spec[at.SOURCES], 1))
        return _deal(self.spec, self.start, rng.permuted(orders, axis=2))

    def seats(self, states: Ints) -> Ints:
        return np.where(states[:, at.ROUND] < self.spec[at.ROUNDS], states[:, at.TURN], TERMINAL)

    def observe(self, states: Ints) -> Turns:
        viewers = np.ascontiguousarray(states[:, at.TURN])
        features = _features(self.spec, states, viewers, False, self.inputs)
        return Turns(states, features, _options(self.spec, states, self.raises, self.options)[1])

    def moves(self, states: Ints) -> Ints:
        """Return the move of each legal option, as `layout.encode_moves` numbers it."""
        return _options(self.spec, states, self.raises, self.options)[0]

    def step(self, states: Ints, rows: Ints, options: Ints) -> Ints:
        return self.play(states, rows, self.moves(states)[rows, options])

    def play(self, states: Ints, rows: Ints, moves: Ints) -> Ints:
        """Make a move in each of `states[rows]`, whether or not it has an option."""
        return _play(self.spec, states, np.ascontiguousarray(rows), moves)

    def reveal(self, states: Ints, movers: Ints) -> Singles:
        return _features(self.spec, states, movers, True, self.critic_inputs)

    def payoffs(self, states: Ints) -> Floats:
        return _payoffs(self.spec, states)

    def is_secret(self, states: Ints) -> Flags:
        return np.asarray((states[:, at.BIDDING] == 0) & self.has_secrets)

    def is_past(self, round_: int, states: Ints) -> Flags:
        return np.asarray(states[:, at.ROUND] > round_)

    def lots(self, states: Ints) -> Ints:
        """Return what the lot is worth, in states that have one."""
        return np.array([lot_guess(self.spec, state, -1) // at.FINE for state in states])

    def hints(self, states: Ints) -> Floats:
        if not self.spec[at.FOR_THE_WIN]:
            return self.payoffs(states)
        seats = np.arange(self.players)
        totals = states[:, at.MONEY + seats] + states[:, at.POINTS + seats]
        return np.asarray(totals - totals.mean(1, keepdims=True)) / (
            _TYPICAL_LEAD * self.spec[at.SCALE]
        )


def _count_features(spec: Ints, start: Ints) -> tuple[int, int]:
    room = np.zeros(6), np.zeros(MAX_FEATURES, np.float32)
    return write_features(spec, start, 0, False, *room), write_features(spec, start, 0, True, *room)


@kernel
def _deal(spec: Ints, start: Ints, orders: Ints) -> Ints:
    states = np.empty((len(orders), len(start)), np.int64)
    for game in range(len(orders)):
        copy(start, states[game])
        deal(spec, states[game], orders[game])
    return states


@kernel(error_model="numpy")
def _features(spec: Ints, states: Ints, viewers: Ints, sees_all: bool, count: int) -> Singles:
    features, totals = np.zeros((len(states), count), np.float32), np.zeros(spec[at.PLAYERS])
    for row in range(len(states)):
        if states[row, at.ROUND] < spec[at.ROUNDS]:
            write_features(spec, states[row], viewers[row], sees_all, totals, features[row])
    return features


@kernel(error_model="numpy")
def _options(spec: Ints, states: Ints, raises: int, count: int) -> tuple[Ints, Singles]:
    moves = np.zeros((len(states), count), np.int64)
    prior = np.zeros((len(states), count), np.float32)
    for row in range(len(states)):
        list_options(spec, states[row], raises, moves[row], prior[row])
    return moves, prior


@kernel(error_model="numpy")
def _play(spec: Ints, states: Ints, rows: Ints, moves: Ints) -> Ints:
    after = np.empty((len(rows), states.shape[1]), np.int64)
    for place in range(len(rows)):
        copy(states[rows[place]], after[place])
        memory.advance(spec, after[place], moves[place])
    return after


@kernel(error_model="numpy")
def _payoffs(spec: Ints, states: Ints) -> Floats:
    payoffs = np.empty((len(states), spec[at.PLAYERS]))
    for row in range(len(states)):
        for seat in range(spec[at.PLAYERS]):
            payoffs[row, seat] = payoff(spec, states[row], seat)
    return payoffs
