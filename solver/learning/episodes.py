"""Plays games for training, with a lookahead of one move at each of the learner's decisions.

The critic sees the hidden cards, and values the state after a move. So a move that the policy
never makes still gets a signal, with little noise, as in ESCHER (McAleer et al., 2022). Its targets
are Retrace returns (Munos et al., 2016), which stay those of the policy however the games explore.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.learning.network import Network, forward, mix_of
from bluffsolve.solver.learning.simulator import Actor, Simulator, States, Turns, draw_options
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints, Singles

# An option is looked at with a chance of _LOOK times its probability, plus its part of _RARE_LOOKS.
_LOOK, _RARE_LOOKS = 12.0, 1.5


class Batch(NamedTuple):
    """Training data, with a row for each decision. Values are in units of `Play.scale`."""

    features: Singles
    prior: Singles
    is_secret: Flags  # whether the rivals may never learn of the move
    values: Singles  # by option: what it is worth to the seat that acts
    looks: Singles  # by option: 1 over the chance that it was looked at, or 0 if it was not
    weights: Singles  # how likely the other seats' policy was to lead here, against their play
    revealed: Singles  # the critic's features after the move that was played
    returns: Singles  # the critic's targets there, by seat from the mover on


class Step(NamedTuple):
    """What Retrace needs of the learner's decisions at one move of all games."""

    games: Ints
    movers: Ints
    played: Ints
    chances: Singles  # with which those options were played
    traces: Singles
    expected: Singles  # by seat: the policy's mean over the lookahead
    taken: Singles  # by seat: the lookahead's value of the played option
    batch: Batch


class Sampling(NamedTuple):
    """How games explore, and how far their returns are trusted."""

    exploration: float  # the mean share of the learner's moves that are made at random
    trace: float  # Retrace's lambda
    hint: float  # the share of the simulator's `hints` in the payoff
    min_chance: float = 0.25  # caps the importance weight of the played move's return
    min_weight: float = 0.3  # of a decision that only exploration leads to, so that it is learned
    greed: float = 1.0  # the critic values the policy's mix to this power. Not on a GPU.


@dataclass(frozen=True, kw_only=True)
class Play:
    """How one batch of games is played. In each game one seat, in turn, is the *visitor*.

    Attributes:
        rivals: plays all other seats, so that only the visitor learns. None in self-play.
        explorer: in self-play, makes the visitor's moves in half of the games.
        scale: the size of a typical payoff.
    """

    simulator: Simulator
    policy: Network
    critic: Network
    rivals: Actor | None = None
    explorer: Actor | None = None
    sampling: Sampling
    scale: float

    def batch(self, count: int, rng: np.random.Generator) -> Batch:
        simulator, players = self.simulator, self.simulator.players
        states, games, steps = simulator.deal(count, rng), np.arange(count), list[Step]()
        rates = np.minimum(rng.exponential(self.sampling.exploration, (count, players)), 1.0)
        returns, reach = np.zeros((count, players), np.float32), np.ones((count, players))
        while True:
            seats = simulator.seats(states)
            if (over := seats == TERMINAL).any():
                returns[games[over]] = self._payoffs(states[over], games[over])
                states, games, seats = states[~over], games[~over], seats[~over]
            if not len(games):
                return self._with_returns(steps, returns)
            turns = simulator.observe(states)
            played, learns = turns.prior.argmax(1), np.count_nonzero(turns.prior, axis=1) > 1
            visiting = seats == games % players
            if self.rivals and (theirs := learns & self._is_rival(visiting)).any():
                mix = self.rivals(turns.only(theirs))
                played[theirs], learns = draw_options(mix, rng.random(len(mix))), learns & ~theirs
            if learns.any():
                at, movers = games[learns], seats[learns]
                led = visiting[learns] & (2 * at < count)
                step = self._decide(turns.only(learns), at, movers, rates[at, movers], led, rng)
                step.batch.weights[:] = np.maximum(reach[at, movers], self.sampling.min_weight)
                reach[at] *= np.where(
                    np.arange(players) == movers[:, None], 1, step.traces[:, None]
                )
                played[learns] = step.played
                steps.append(step)
            states = simulator.step(states, np.arange(len(games)), played)

    def _decide(
        self,
        turns: Turns,
        games: Ints,
        movers: Ints,
        rates: Floats,
        led: np.ndarray,
        rng: np.random.Generator,
    ) -> Step:
        mix, each = mix_of(self.policy, turns.features, turns.prior), np.arange(len(games))
        wild = np.sqrt(turns.prior)
        wild /= wild.sum(1, keepdims=True)
        behaviour = (mix + rates[:, None] * (wild - mix)).astype(np.float32)
        if self.explorer and led.any():
            behaviour[led] = self.explorer(turns.only(led))
        played = draw_options(behaviour, rng.random(len(games)))

        chances = np.minimum(_LOOK * behaviour + _LOOK * mix + _RARE_LOOKS * wild, 1.0)
        looked = rng.random(mix.shape, dtype=np.float32) < chances
        looked[each, played] = looked[each, mix.argmax(1)] = True
        rows, options = np.nonzero(looked)
        after = self.simulator.step(turns.states, rows, options)
        revealed = self._reveal(after, games[rows], movers[rows])
        worth = rotated(forward(self.critic, revealed), -movers[rows])
        if (over := self.simulator.seats(after) == TERMINAL).any():
            worth[over] = self._payoffs(after[over], games[rows[over]])

        values, looks = np.zeros_like(mix), np.zeros_like(mix)
        values[rows, options] = worth[np.arange(len(rows)), movers[rows]]
        looks[rows, options] = 1 / chances[rows, options]
        mix = _sharpened(mix, self.sampling.greed)
        shares, firsts = (mix * looks)[rows, options, None], np.searchsorted(rows, each)
        expected: Singles = np.add.reduceat(shares * worth, firsts)
        expected /= np.add.reduceat(shares, firsts)
        taken, chance = options == played[rows], behaviour[each, played]
        weights, returns = np.empty(len(games), np.float32), np.empty_like(expected)
        seen = turns.features, turns.prior, self.simulator.is_secret(turns.states)
        batch = Batch(*seen, values, looks, weights, revealed[taken], returns)
        traces = np.minimum(mix[each, played] / chance, 1.0)
        return Step(games, movers, played, chance, traces, expected, worth[taken], batch)

    def _is_rival(self, visiting: Flags) -> Flags:
        return ~visiting

    def _reveal(self, states: States, games: Ints, movers: Ints) -> Singles:
        return self.simulator.reveal(states, movers)

    def _payoffs(self, states: States, games: Ints) -> Floats:
        payoffs, hints = self.simulator.payoffs(states), self.simulator.hints(states)
        return (payoffs + self.sampling.hint * (hints - payoffs)) / self.scale

    def _with_returns(self, steps: list[Step], returns: Singles) -> Batch:
        """Go back from the payoffs. Fill in the targets, and correct each played move's value."""
        for step in reversed(steps):
            each, later = np.arange(len(step.games)), returns[step.games]
            step.batch.returns[:] = rotated(later, step.movers)
            surprise = self.sampling.trace * (later - step.taken)
            chances = np.maximum(step.chances, self.sampling.min_chance)
            step.batch.values[each, step.played] += surprise[each, step.movers] / chances
            returns[step.games] = step.expected + step.traces[:, None] * surprise
        return Batch(*map(np.concatenate, zip(*(step.batch for step in steps), strict=True)))


def _sharpened(mix: Singles, power: float) -> Singles:
    if power == 1:
        return mix
    odds = np.maximum(mix / mix.max(1, keepdims=True), 1e-3) ** power * (mix > 0)  # no denormals
    return np.asarray(odds / odds.sum(1, keepdims=True))


def rotated(by_seat: Singles, firsts: Ints) -> Singles:
    """Turn each row so that it starts at one of its seats."""
    seats = by_seat.shape[1]
    columns = (np.arange(seats) + firsts[:, None]) % seats
    return np.asarray(by_seat[np.arange(len(by_seat))[:, None], columns])
