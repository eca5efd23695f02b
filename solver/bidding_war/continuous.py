"""What the rest of a continuous game is worth, by playing out the sizes of the stacks.

A later battle ends by fixed chances. Those change once the dealt cards are gone: won cards come
round again in small packets that everyone has seen, and the sum is then far easier to guess.
"""

import random
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.games.bidding_war.state import Battle, first_state
from bluffsolve.solver.bidding_war.crowd import FEW_PLACES, first_spot, solve_guesses
from bluffsolve.solver.bidding_war.guess_round import make_guess_round
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.kernels import kernel
from bluffsolve.solver.runtime.statistics import margin_of

_HORIZON = 10_000  # battles
_WORK, _LEAST_GAMES, _MOST_GAMES = 8_000_000, 64, 20_000  # work is in battles, times seats
_PACKET_BATTLES = {2: 200, 3: 24, FEW_PLACES: 12}  # that are solved, by the players
_PACKET_TOL, _RESTARTS = 0.005, 50


class Worth(NamedTuple):
    """Mean payoffs of sampled games, and their widest 95% margin."""

    payoffs: Floats  # (..., players)
    margin: float


@dataclass(frozen=True, eq=False)
class Future:
    """The chance of each ending of a later battle.

    An *ending* is the winner's place, the place that it beat in a war or else its own again, and
    whether the guess was exact.
    """

    dealt: Floats  # while most seats draw cards from the deal
    returned: Floats  # once they draw won cards
    seed: int

    def value(self, start: Battle) -> Worth:
        """Return what the game is worth to each seat, at the start of a battle."""
        payoffs = self._payoffs(start, np.full((1, 3), -1))[:, 0]
        return Worth(payoffs.mean(0), margin_of(payoffs, _width(start.rules)))

    def after(self, start: Battle) -> Worth:
        """Return what the game is worth to each place, by the ending of this battle."""
        players = start.rules.players
        places = np.arange(players)
        possible = np.stack([np.ones((players, players), bool), np.eye(players, dtype=bool)], 2)
        payoffs = self._payoffs(start, np.argwhere(possible))
        worth = np.zeros((*possible.shape, players))
        worth[possible] = payoffs.mean(0)[:, (start.number + places) % players]
        worth[:, :, 1] += worth[:, :, 0] * ~possible[:, :, 1:]
        return Worth(worth, margin_of(payoffs, _width(start.rules)) if len(payoffs) > 1 else 0.0)

    def _payoffs(self, start: Battle, endings: Ints) -> Floats:
        """Return payoffs by game, first ending and seat. All endings meet the same luck."""
        rules, table, players = start.rules, start.table, start.rules.players
        assert rules.battles
        left = rules.battles - start.number
        left = min(left, _HORIZON + (left - _HORIZON) % players)
        stacks = np.array([table.face_down(seat) for seat in range(players)])
        work = len(endings) * players * min(left, int(stacks.max()) ** 2)
        is_known = left == 1 and endings.min() >= 0
        games = 1 if is_known else int(np.clip(_WORK // work, _LEAST_GAMES, _MOST_GAMES))
        luck = np.random.default_rng(self.seed).integers(2**64, size=games, dtype=np.uint64)
        chances = np.array([each.cumsum() / each.sum() for each in (self.dealt, self.returned)])
        held = np.array([stacks, table.dealt])
        scores = _play(held, start.number % players, left, endings, chances, luck)
        different, which = np.unique(scores.reshape(-1, players), axis=0, return_inverse=True)
        paid = np.array([rules.payoffs(row) for row in different.tolist()])
        return np.asarray(paid[which.ravel()].reshape(scores.shape))


def with_wars_decided(results: Floats, opener_wins: float) -> Floats:
    """Turn chances that are indexed as `GuessRound.pay` into those of endings."""
    wars = results * ~np.eye(len(results), dtype=bool)[:, :, None]
    return np.asarray(results + (1 - opener_wins) * (wars.swapaxes(0, 1) - wars))


def with_wars_open(worth: Floats, opener_wins: float) -> Floats:
    """Turn payoffs by ending into those of `GuessRound.pay`."""
    return np.asarray(opener_wins * worth + (1 - opener_wins) * worth.swapaxes(0, 1))


def learn_future(rules: Rules, results: Floats, opener_wins: float, seed: int) -> Future:
    """Take the first battle's `results`, and solve a sample of the battles with won cards."""
    dealt = with_wars_decided(results, opener_wins)
    future, returned = Future(dealt, dealt, seed), list[Floats]()
    if rules.draws != "deck" or rules.players not in _PACKET_BATTLES:
        return future
    rng, wanted = random.Random(seed), _PACKET_BATTLES[rules.players]
    for _ in range(_RESTARTS):
        start: Battle | None = first_state(rules).battle
        while start and len(returned) < wanted:
            chances = dealt
            if _has_returned(np.array(start.table.dealt)):
                guessing = make_guess_round(start, opener_wins)
                budget = Budget(tol=_PACKET_TOL * float(np.ptp(guessing.pay)), max_iterations=1)
                found = solve_guesses(first_spot(guessing), budget, seed).measure.results
                returned.append(chances := with_wars_decided(found, opener_wins))
            [drawn] = rng.choices(list(np.ndindex(chances.shape)), chances.ravel().tolist())
            start = _next_battle(start, drawn, rng)
    return replace(future, returned=np.mean(returned, 0)) if returned else future


def _next_battle(start: Battle, ending: tuple[int, ...], rng: random.Random) -> Battle | None:
    """Draw the cards that an ending moves. Return None if the game is then over."""
    rules, table, (winner, beaten, exact) = start.rules, start.table, ending
    won = []
    for place in range(rules.players):
        seat, fights = start.seat_at(place), winner != beaten and place in (winner, beaten)
        if fights and table.face_down(seat) < 3:
            return None
        for _ in range(min(1 + exact + 2 * fights, table.face_down(seat))):
            draws, chances = zip(*table.draws(rules, seat), strict=True)
            [draw] = rng.choices(draws, chances)
            table = table.without(rules, seat, draw)
            won.append(draw.value)
    table = table.with_won(rules, start.seat_at(winner), tuple(won))
    scores = tuple(map(table.face_down, range(rules.players)))
    goes_on = all(scores) and start.number + 1 != rules.battles
    return Battle(rules, table, scores, start.number + 1) if goes_on else None


def _width(rules: Rules) -> float | None:
    return 2 * rules.stake if rules.payoff == "win" else None


@kernel(inline="always")
def _has_returned(dealt: Ints) -> bool:
    return bool(2 * np.count_nonzero(dealt) <= len(dealt))


@kernel
def _play(held: Ints, first: int, left: int, endings: Ints, chances: Floats, luck: Ints) -> Ints:
    """Return the final stacks. A first ending of -1 is drawn like the later ones."""
    players = held.shape[1]
    scores, now = np.zeros((len(luck), len(endings), players), np.int64), held.copy()
    for game, index in np.ndindex(len(luck), len(endings)):
        now[:], state = held, np.uint64(luck[game])
        for battle in range(left):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            uniform, era = (state >> np.uint64(11)) * 2.0**-53, int(_has_returned(now[1]))
            drawn = 0
            for below in range(chances.shape[1] - 1):
                drawn += chances[era, below] <= uniform
            winner, beaten, exact = drawn // (2 * players), drawn // 2 % players, drawn % 2
            if battle == 0 and endings[index, 0] >= 0:
                winner, beaten, exact = endings[index, 0], endings[index, 1], endings[index, 2]
            if not _settle(now, first + battle, winner, beaten, exact):
                break
        scores[game, index] = now[0]
    return scores


@kernel(inline="always")
def _settle(held: Ints, first: int, winner: int, beaten: int, exact: int) -> bool:
    """Move the cards of one battle. Return whether the game goes on."""
    stacks, dealt, players, short = held[0], held[1], held.shape[1], -1
    if winner != beaten:
        for place in (max(winner, beaten), min(winner, beaten)):  # the opener's lack counts first
            short = place if stacks[(first + place) % players] < 3 else short
    if short == winner:
        winner, beaten = beaten, winner
    won = 0
    for place in range(players):
        seat = (first + place) % players
        fights = winner != beaten and (place == beaten or (place == winner and short < 0))
        given = min(1 + exact + 2 * fights, stacks[seat])
        stacks[seat], dealt[seat] = stacks[seat] - given, max(dealt[seat] - given, 0)
        won += given
    stacks[(first + winner) % players] += won
    return bool(stacks.min() > 0)
