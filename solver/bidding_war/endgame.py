"""The last three cards of a two-player match from a deck, on the rules' own states.

No war then has a battle after it, so each has two outcomes, and the bounds carry through. A war
is solved only once the strategies above it would fight it.
"""

from collections.abc import Hashable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from bluffsolve.games.bidding_war.rules import closest
from bluffsolve.games.bidding_war.state import Arming, Battle, Bidding, Dealing, Over, Phase
from bluffsolve.solver.bidding_war.guesses import Guesses
from bluffsolve.solver.bidding_war.war_subgame import WarCache, work_key
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.bounds import ordered_bounds
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError

MAX_LEFT, MAX_UNSEEN = 3, 10  # cards in a stack, and in all
_NO_GAP = 1e-11
_MAX_REMEMBERED = 100_000


class Ending(NamedTuple):
    """A battle near the end of a match, with all that follows it valued."""

    sides: list[Guesses]  # with the least that each outcome is worth to the first guesser; the most
    bounds: Floats  # on the first guesser's value, without the stake


class Endgame:
    """Solves last battles, and remembers them so that a later question goes on from there."""

    def __init__(self) -> None:
        self.wars = WarCache()
        self._values: LRUCache[Hashable, Floats] = LRUCache(_MAX_REMEMBERED)

    def battle(self, start: Battle, budget: Budget, seed: int, every_war: bool = True) -> Ending:
        """Raises `OutOfTimeError` if the budget ends first."""
        rules, first = start.rules, start.seat_at(0)
        unseen = list(start.table.unseen)
        seen = tuple(v for v, n in rules.counts.items() for _ in range(n - unseen.count(v)))
        plain, wars = Guesses(rules, seen), dict[tuple[int, int], Arming]()
        stakes = np.zeros((2, 3, 2, *plain.deals.shape))
        for (a, b), outcome, lost, state in _outcomes(start, plain):
            if isinstance(state, Arming):
                wars[a, b] = state
                stakes[:, outcome, :, a, b] = np.sort(war_stakes(state))[:, None] / rules.stake
            else:
                stakes[:, outcome, lost, a, b] = self._worth(state, first, budget, seed)
        due = list(wars) if every_war else []
        while True:
            for a, b in due:
                won, loss = war_stakes(state := wars.pop((a, b))) / rules.stake
                chances = (1 + np.array(self.wars.solve(state, budget, seed).bounds)) / 2
                stakes[:, 2, :, a, b] = (loss + chances * (won - loss))[:, None]
                _check_time(budget)
            sides, none = [plain.for_stakes(side) for side in stakes], plain.each_war(0.0)
            policies = [side.solve(seat, none) for seat, side in enumerate(sides)]
            low, high = (sides[seat].bound(seat, policies[seat], none) for seat in range(2))
            bounds = np.array(ordered_bounds(low, high, max(side.scale for side in sides)))
            fought = plain.ties(policies[1].first, policies[0].second)
            due = [cards for cards in wars if fought[cards] > _NO_GAP]
            if not due or np.ptp(bounds) < _NO_GAP:
                return Ending(sides, bounds)

    def _worth(self, state: Phase, seat: int, budget: Budget, seed: int) -> Floats:
        """Return the least and the most that a seat wins from the end of a battle's guesses."""
        start = state.battle
        if isinstance(state, Over):
            return np.full(2, state.returns()[seat] / start.rules.stake)
        if not isinstance(state, Dealing):
            cards, chances = zip(*state.chance_outcomes(), strict=True)
            worths = [self._worth(state.child(card), seat, budget, seed) for card in cards]
            return np.asarray(np.dot(chances, worths))
        key = start, work_key(budget, seed)
        if key not in self._values:
            _check_time(budget)
            self._values[key] = self.battle(start, budget, seed, every_war=False).bounds
        return -self._values[key][::-1]


def war_stakes(state: Arming, seat: int | None = None) -> Floats:
    """Return a seat's payoffs if the game ended with this war: the opener wins it, or loses."""
    drawn: Phase = state
    while not isinstance(drawn, Bidding):
        drawn = drawn.child(drawn.chance_outcomes()[0][0])
    seat, pay = state.fighters[0] if seat is None else seat, state.battle.rules.payoffs
    return np.array([pay(drawn.won_by(winner).battle.scores)[seat] for winner in state.fighters])


def _check_time(budget: Budget) -> None:
    if budget.spent:
        raise OutOfTimeError


def _outcomes(start: Battle, plain: Guesses) -> Iterator[tuple[tuple[int, int], int, int, Phase]]:
    """Yield a state for each deal and each way that its guesses can end."""
    rules, values = start.rules, list(start.rules.counts)
    pairs = [(g, h) for g, h in product(rules.guesses, repeat=2) if abs(g - h) > 1]
    for a, b in np.argwhere(plain.deals).tolist():
        state: Phase = Dealing(start, ())
        for card in (b, a) if start.seat_at(0) else (a, b):
            state = state.child(values[card])
        total, ways = values[a] + values[b], {}
        for pair in pairs:
            winner, *tied = closest(pair, total)
            ways[2 if tied else int(total in pair), winner] = pair
        for (outcome, lost), (first, second) in ways.items():
            yield (a, b), outcome, lost, state.child(first).child(second)
