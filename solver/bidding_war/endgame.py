"""The last three cards of a two-player match from a deck, on the rules' own states.

No war then has a battle after it, so each has two outcomes, and the bounds carry through. A war
is solved only once the strategies above it would fight it.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from bluffsolve.games.bidding_war.rules import closest
from bluffsolve.games.bidding_war.state import Arming, Battle, Bidding, Dealing, Over, Phase
from bluffsolve.solver.bidding_war.guesses import Guesses
from bluffsolve.solver.bidding_war.war_subgame import WarSubgame, solve_war_subgame, war_at
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget, OutOfTimeError

MAX_LEFT = 3
WAR_TOL = 0.01  # of a win, for a war that is too large for the LP
_NO_GAP = 1e-11
_REMEMBERED = 500


class Ending(NamedTuple):
    sides: list[Guesses]  # with the least that each outcome is worth to the first guesser; the most
    bounds: Floats  # on the first guesser's value, without the stake


class Endgame:
    """Remembers what it has solved, so that a later question goes on from there."""

    def __init__(self) -> None:
        self._fights: dict[tuple[object, ...], WarSubgame] = {}
        self._values: dict[Battle, Floats] = {}

    def fight(self, state: Arming, budget: Budget, seed: int) -> WarSubgame:
        """Return a solved war. One that the budget cut short is not remembered."""
        key = state.battle.table, state.fighters
        if key in self._fights:
            return self._fights[key]
        found = solve_war_subgame(war_at(state), budget.part(WAR_TOL, 1.0, budget.watcher), seed)
        if not budget.spent:
            self._fights = self._fights if len(self._fights) < _REMEMBERED else {}
            self._fights[key] = found
        return found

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
        due = list(wars) * every_war
        while True:
            for a, b in due:
                won, lost_ = war_stakes(state := wars.pop((a, b))) / rules.stake
                chances = (1 + np.array(self.fight(state, budget, seed).bounds)) / 2
                stakes[:, 2, :, a, b] = (lost_ + chances * (won - lost_))[:, None]
                _keep_time(budget)
            sides, none = [plain.for_stakes(side) for side in stakes], plain.each_war(0.0)
            plays = [side.solve(seat, none) for seat, side in enumerate(sides)]
            bounds = np.array([sides[seat].bound(seat, plays[seat], none) for seat in range(2)])
            fought = plain.ties(plays[1].first, plays[0].second)
            due = [cards for cards in wars if fought[cards] > _NO_GAP]
            if not due or np.ptp(bounds) < _NO_GAP:
                return Ending(sides, np.sort(bounds))

    def _worth(self, state: Phase, seat: int, budget: Budget, seed: int) -> Floats:
        """Return the least and the most that a seat wins from the end of a battle's guesses."""
        start = state.battle
        if isinstance(state, Over):
            return np.full(2, state.returns()[seat] / start.rules.stake)
        if not isinstance(state, Dealing):
            cards, chances = zip(*state.chance_outcomes(), strict=True)
            worths = [self._worth(state.child(card), seat, budget, seed) for card in cards]
            return np.asarray(np.dot(chances, worths))
        if start not in self._values:
            _keep_time(budget)
            self._values[start] = self.battle(start, budget, seed, every_war=False).bounds
        return -self._values[start][::-1]


def war_stakes(state: Arming, seat: int | None = None) -> Floats:
    """Return a seat's payoffs if the game ended with this war: the opener wins it, or loses."""
    drawn: Phase = state
    while not isinstance(drawn, Bidding):
        drawn = drawn.child(drawn.chance_outcomes()[0][0])
    seat, pay = state.fighters[0] if seat is None else seat, state.battle.rules.payoffs
    return np.array([pay(drawn.won_by(winner).battle.scores)[seat] for winner in state.fighters])


def _keep_time(budget: Budget) -> None:
    if budget.spent:
        raise OutOfTimeError


def _outcomes(start: Battle, plain: Guesses) -> Iterator[tuple[tuple[int, int], int, int, Phase]]:
    """Yield a state for each deal and each way that its guesses can end."""
    rules, values = start.rules, list(start.rules.counts)
    pairs = [(g, h) for g, h in product(rules.guesses, repeat=2) if abs(g - h) > 1]
    for a, b in np.argwhere(plain.deals).tolist():
        state: Phase = Dealing(start, ())
        for card in [values[a], values[b]][:: 1 - 2 * start.seat_at(0)]:
            state = state.child(card)
        total, ways = values[a] + values[b], {}
        for pair in pairs:
            winner, *tied = closest(pair, total)
            ways[2 if tied else int(total in pair), winner] = pair
        for (outcome, lost), (first, second) in ways.items():
            yield (a, b), outcome, lost, state.child(first).child(second)
