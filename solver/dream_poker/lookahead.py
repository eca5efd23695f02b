"""Looks one card ahead, with a network's values for the positions that follow.

Values here are *shares* of the win, which sum to 1 over the seats. An *outcome* is what becomes
of a turned card. The outcomes are numbered: each bid's win, a wash, and then each seat's vetoes.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.games.dream_poker.cards import cards_in
from bluffsolve.games.dream_poker.position import BURY, REPLACE, Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.features import (
    HAND,
    Lookups,
    input_count,
    make_lookups,
    write_features,
)
from bluffsolve.solver.dream_poker.induction import value_at_once
from bluffsolve.solver.dream_poker.last_round import Notes, make_notes
from bluffsolve.solver.dream_poker.quick_bids import LANES, solve_bids
from bluffsolve.solver.dream_poker.tables import Tables, make_tables, rank_of
from bluffsolve.solver.learning.network import Network, forward
from bluffsolve.solver.normal_form.zero_sum import Workspace, make_workspace
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints, Singles
from bluffsolve.solver.runtime.kernels import bare_kernel, kernel
from bluffsolve.solver.runtime.simd import lowest_bit

_VETOES = (REPLACE, BURY)
WORTH_A_VETO = 1e-3  # of a share. A seat without hope would otherwise veto on the network's noise.


class Look(NamedTuple):
    """The network's play on each card that may be turned next. The last axis is that card."""

    value: Floats  # (seats,): before the card is turned
    after: Singles  # (outcomes, seats, LANES)
    chances: Singles  # (outcomes, LANES)
    mixes: Singles  # (bids, LANES): if nobody vetoes
    is_exact: bool  # whether every outcome's value is


class Lookahead:
    """Plays by one network. Each thread needs its own."""

    def __init__(self, rules: Rules, network: Network) -> None:
        self.rules, self.network, seats = rules, network, rules.players
        self.tables, self.lookups = make_tables(rules), make_lookups(rules.chart)
        self.wash = seats * HAND
        self._outcomes = self.wash + 1 + seats * len(_VETOES)
        self._room = make_notes(10), make_workspace(HAND, HAND)
        self._features = np.zeros((self._outcomes * 52, input_count(seats)), np.float32)
        self._leaves = np.zeros((self._outcomes * 52, 2 + seats), np.int64)

    def look(self, position: Position) -> Look:
        """The position must have a round left."""
        (hands, deck, rounds, vetoes), seats, wash = position, self.rules.players, self.wash
        beats, askers = self.beats(hands), position.askers()
        possible = np.zeros(self._outcomes, np.bool_)
        possible[:wash] = beats.reshape(wash, seats, HAND).any(2).sum(1) == seats - 1
        possible[wash] = seats > 2 or (beats | beats.T)[:HAND, HAND:].sum() < HAND**2
        for seat in askers:
            possible[self.vetoes_of(seat)] = True
        after = np.zeros((self._outcomes, seats, LANES), np.float32)
        count = _list_leaves(
            self.tables, self.lookups, *self._room, np.array(hands), deck, rounds,
            veto_bits(vetoes), possible, after, self._features, self._leaves,
        )  # fmt: skip
        _share_out(forward(self.network, self._features[:count]), self._leaves, after)

        mixes, wins = solve_bids(beats, after[:wash] - after[wash])
        chances = np.zeros((self._outcomes, LANES), np.float32)
        chances[:wash], chances[wash] = wins, possible[wash] * np.maximum(1 - wins.sum(0), 0)
        asked = [(seat, outcome) for seat in reversed(askers) for outcome in self.vetoes_of(seat)]
        value = _ask(np.array(asked, np.int64).reshape(-1, 2), deck, after, chances)
        return Look(value / deck.bit_count(), after, chances, mixes, not count and seats == 2)

    def beats(self, hands: tuple[int, ...]) -> Flags:
        """Return, by two bids, whether the first beats the second and is another seat's."""
        cards, seats = [c for hand in hands for c in cards_in(hand)], np.arange(self.wash) // HAND
        return np.asarray((self.tables.chart[cards].take(cards, 1) > 0) & (seats[:, None] != seats))

    def vetoes_of(self, seat: int) -> range:
        """Return the outcomes of a seat's vetoes."""
        first = self.wash + 1 + seat * len(_VETOES)
        return range(first, first + len(self.rules.veto_kinds))

    def follow(self, position: Position, card: int, outcome: int) -> Position:
        position = position.without(card)
        if outcome < self.wash:
            seat, bid = divmod(outcome, HAND)
            return position.after_win(seat, cards_in(position.hands[seat])[bid], card)
        if outcome == self.wash:
            return position.after_stalemate()
        seat, kind = divmod(outcome - self.wash - 1, len(_VETOES))
        return position.after_veto(seat, _VETOES[kind])


def veto_bits(vetoes: tuple[int, ...]) -> int:
    return sum(held << seat for seat, held in enumerate(vetoes))


@kernel
def _list_leaves(
    tables: Tables,
    lookups: Lookups,
    notes: Notes,
    workspace: Workspace,
    start: Ints,
    deck: int,
    first_rounds: int,
    first_vetoes: int,
    possible: Flags,
    after: Singles,
    features: Singles,
    leaves: Ints,
) -> int:
    """Fill `after` where no network is needed. List the other positions, and count them.

    A row of `leaves` has the outcome, the turned card, and the seats as the features list them.
    """
    seats, wash, count = len(start), len(start) * HAND, 0
    hands, room = start.copy(), np.zeros((seats, HAND + 1), np.int64)
    for outcome in range(len(possible)):
        rounds, vetoes, seat, bid = first_rounds - 1, first_vetoes, 0, 0
        if outcome > wash:
            seat, buries = divmod(outcome - wash - 1, 2)
            rounds, vetoes = first_rounds - buries, vetoes ^ 1 << seat
        elif outcome < wash:
            seat, bid = outcome // HAND, start[outcome // HAND]
            for _ in range(outcome % HAND):
                bid &= bid - 1
            bid &= -bid
        left = deck if possible[outcome] else 0
        while left:
            card, left = lowest_bit(left), left & left - 1
            rest, value = deck ^ 1 << card, np.nan
            hands[seat] = start[seat] ^ bid ^ 1 << card if bid else start[seat]
            if seats == 2:
                value = value_at_once(
                    tables, notes, workspace, hands[0], hands[1], rest, rounds,
                    vetoes & 1, vetoes >> 1,
                )  # fmt: skip
            if not np.isnan(value):
                after[outcome, 0, card], after[outcome, 1, card] = (1 + value) / 2, (1 - value) / 2
            elif rounds == 0:
                _show_down(tables, hands, after[outcome, :, card])
            else:
                leaves[count, 0], leaves[count, 1], order = outcome, card, leaves[count, 2:]
                write_features(lookups, hands, rest, rounds, vetoes, features[count], order, room)
                count += 1
        hands[seat] = start[seat]
    return count


@bare_kernel
def _show_down(tables: Tables, hands: Ints, shares: Singles) -> None:
    best = winners = 0.0
    for seat in range(len(hands)):
        shares[seat] = rank = rank_of(tables.draws, hands[seat])
        best, winners = max(best, rank), 1 if rank > best else winners + (rank == best)
    for seat in range(len(hands)):
        shares[seat] = (shares[seat] == best) / winners


@bare_kernel
def _share_out(logits: Singles, leaves: Ints, after: Singles) -> None:
    for row in range(len(logits)):
        total = 0.0
        for place in range(logits.shape[1]):
            logits[row, place] = np.exp(min(max(logits[row, place], -30.0), 30.0))
            total += logits[row, place]
        for place in range(logits.shape[1]):
            outcome, card, seat = leaves[row, 0], leaves[row, 1], leaves[row, 2 + place]
            after[outcome, seat, card] = logits[row, place] / total


@kernel
def _ask(asked: Ints, deck: int, after: Singles, chances: Singles) -> Floats:
    """Put the vetoes that pay into `chances`, and return the seats' shares, summed over the cards.

    Args:
        asked: each veto's seat and outcome, from the last seat to be asked back to the first.
    """
    seats = after.shape[1]
    total, worth = np.zeros(seats), np.zeros(seats)
    while deck:
        card, deck, worth[:] = lowest_bit(deck), deck & deck - 1, 0.0
        for outcome in range(len(after)):
            for seat in range(seats):
                worth[seat] += chances[outcome, card] * after[outcome, seat, card]
        for asker, veto in asked:
            if after[veto, asker, card] > worth[asker] + WORTH_A_VETO:
                for outcome in range(len(after)):
                    chances[outcome, card] = outcome == veto
                for seat in range(seats):
                    worth[seat] = after[veto, seat, card]
        for seat in range(seats):
            total[seat] += worth[seat]
    return total
