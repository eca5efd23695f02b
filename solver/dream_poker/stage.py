"""The vetoes and bids on one turned card, given what each following position is worth."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bluffsolve.games.dream_poker.cards import cards_in
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.tables import make_tables
from bluffsolve.solver.normal_form.n_player import TIE, solve_stage, solve_zero_sum
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.bounds import ordered_bounds

# Each seat's value under the profile, and then each seat's value if its side alone best-responds.
Worth = Sequence[float]


def nash_conv_of(rules: Rules, worth: Worth) -> float:
    """Return what the sides gain by best responses. None can do worse than the profile."""
    responses = worth[rules.players :]
    pairs = [ordered_bounds(worth[seat], responses[seat], 1.0) for seat, *_ in rules.sides]
    return sum(best - value for value, best in pairs)


class BidEquilibrium(NamedTuple):
    """The solved bids on one card."""

    mixes: list[Floats]  # by side, over `Rules.bids_of`
    values: list[Floats]  # the same: what each bid is worth against the others' mixes
    worth: Worth


class Bids:
    """The sealed bids that some hands can make. An outcome is a winner and its card, or none."""

    def __init__(self, rules: Rules, hands: Sequence[int]) -> None:
        self._rules, chart = rules, make_tables(rules).chart
        cards = np.ix_(*(cards_in(hand)[::-1] for hand in hands))
        codes = np.full((rules.hand_size,) * rules.players, -1)
        for seat, own in enumerate(cards):
            wins = sum(chart[own, other] for other in cards) == rules.players - 1
            codes = np.where(wins, 52 * seat + own, codes)
        codes = codes.transpose([seat for side in rules.sides for seat in side])
        found, places = np.unique(codes, return_inverse=True)
        self.outcomes = [divmod(code, 52) if code >= 0 else None for code in found.tolist()]
        self._places = places.reshape([rules.hand_size ** len(side) for side in rules.sides])

    def successors(self, position: Position, turned: int) -> list[Position]:
        return [
            position.after_win(won[0], won[1], turned) if won else position.after_stalemate()
            for won in self.outcomes
        ]

    def values(self, outcomes: Floats, mixes: list[Floats], side: int) -> Floats:
        """Return what each of a side's bids is worth against the others' mixes."""
        against = np.moveaxis(outcomes[self._places], side, -1)
        for other in mixes[:side] + mixes[side + 1 :]:
            against = other @ against.reshape(len(other), -1)
        return against

    def solve(self, worths: Floats) -> BidEquilibrium:
        """Solve the bids, given the `Worth` of each outcome."""
        rules, table = self._rules, worths[self._places]
        captains = [side[0] for side in rules.sides]
        if len(captains) == 2:
            mixes = solve_zero_sum(table[..., 0])
        else:
            mixes = solve_stage(table[..., captains])
        values, worth = [], np.zeros(2 * rules.players)
        for side, captain in enumerate(captains):
            against = np.moveaxis(table, side, -2)
            for other in mixes[:side] + mixes[side + 1 :]:
                against = other @ against.reshape(len(other), -1)
            against = against.reshape(-1, 2 * rules.players)
            values.append(against[:, captain])
            worth[: rules.players] = mixes[side] @ against[:, : rules.players]
            worth[rules.players + captain] = against[:, rules.players + captain].max()
        return BidEquilibrium(mixes, values, worth.tolist())


class VetoEquilibrium(NamedTuple):
    """The solved vetoes on one card."""

    options: list[Worth]  # for the first seat that is asked: passing, then each kind of veto
    choice: int
    worth: Worth


def solve_vetoes(
    rules: Rules,
    position: Position,
    askers: Sequence[int],
    bidding: Worth,
    worth_of: Callable[[Position], Worth],
) -> VetoEquilibrium:
    """Solve the asking from the last seat back. A seat that gains nothing keeps its veto."""
    options, choice, worth = [bidding], 0, bidding
    for seat in reversed(askers):
        captain = rules.side_of[seat][0]
        options = [worth, *(worth_of(position.after_veto(seat, v)) for v in rules.veto_kinds)]
        choice = 0
        for place, option in enumerate(options):
            choice = place if option[captain] > options[choice][captain] + TIE else choice
        worth = list(options[choice])
        worth[rules.players + captain] = max(option[rules.players + captain] for option in options)
    return VetoEquilibrium(options, choice, worth)
