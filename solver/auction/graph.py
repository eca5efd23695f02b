"""An auction's graph, written by the compiled rules.

A menu packs the top bid, the number of moves that pass or bid, and a set of bits: the slots that
may be opened, or where no seat bids the kinds that may be offered. A word packs what a seat says,
and then the cards or backs that this shows. A word's code is negative, since the others are
the base class's.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.rules import MAX_CARDS
from bluffsolve.games.auction.state import Playing, Removing
from bluffsolve.games.auction.table import PASS, word_of
from bluffsolve.games.cabernet.table import OPEN
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.rules import copy, lot_slot, payoff, play
from bluffsolve.solver.extensive.graph import Graph
from bluffsolve.solver.extensive.unfolding import COUNT, FIRST, MENU, PLAYER, WORDS
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import lean_inner_kernel, lean_kernel
from bluffsolve.solver.runtime.simd import count_of, lowest_bit

_FIELD, _CARD = 15, 5  # bits for an amount of money or for what is said, and for a card
_MAX_SLOTS = 32  # with more that may be opened, the orders of opening them exceed any size limit
# What is said: 0 for nothing, an offer by its kind, an opening by its slot, a pass or a bid.
_OFFER, _MOVE = 1, 1 + MAX_CARDS + _MAX_SLOTS
_UNDRAWN = -1


@lean_kernel
def _expand(
    spec: Ints, states: Ints, rows: Ints, chances: Floats, payoffs: Floats, row: int, used: int
) -> int:
    """Write a state and all that follows it.

    Args:
        states: (depth, size). The state, and then scratch.
        rows, chances, payoffs, used: as in `Graph`.

    Returns:
        The rows in use afterwards, or -1 if they do not fit.
    """
    state, child, seats = states[0], states[1], spec[at.PLAYERS]
    if state[at.ROUND] == spec[at.ROUNDS]:
        rows[row, PLAYER] = TERMINAL
        _pay(spec, state, payoffs[row])
        return used
    extra = lot_slot(spec, state, seats)
    draws = state[at.BIDDING] != 0 and spec[at.SOURCES] > seats and state[extra] == _UNDRAWN
    seat = seats if draws else state[at.TURN]
    top = bids = bits = 0
    if draws or not state[at.BIDDING]:
        for card in range(spec[at.CARDS]):
            bits |= (state[at.HAND + seat] >> card & 1) << spec[at.KIND + card]
    else:
        top, limit = state[at.TOP], state[at.MONEY + seat]
        if state[at.ACTIVE] == 1 << seat and limit:
            limit = 1
        bids = 1 + limit - top if limit > top else 1
        for slot in range(state[at.ROUND] * seats * spec[at.OPENING]):
            bits |= (state[at.SLOT + 2 * slot + 1] == seat) << slot
    first, count = used, bids + count_of(bits)
    rows[row, PLAYER], rows[row, FIRST], rows[row, COUNT] = CHANCE if draws else seat, first, count
    rows[row, MENU] = (bits << _FIELD | bids) << _FIELD | top
    used += count
    if used > len(rows):
        return -1
    for branch in range(count):
        move = top + branch if branch else 0
        if branch >= bids:
            move = -1 - lowest_bit(bits) if bids else lowest_bit(bits)
            bits &= bits - 1
        copy(state, child)
        if draws:
            chances[first + branch] = _draw(spec, child, move)
        else:
            play(spec, child, move)
        shown = _shown(spec, state, child, move) << _FIELD
        for viewer in range(seats):
            said = _MOVE + move if bids else _OFFER + move if viewer == seat else 0
            rows[first + branch, WORDS + viewer] = -(shown | said)
        used = _expand(spec, states[1:], rows, chances, payoffs, first + branch, used)
        if used < 0:
            break
    return used


@lean_inner_kernel
def _draw(spec: Ints, state: Ints, kind: int) -> float:
    """Put a card of the extra hand into the lot, and return the chance of its kind."""
    hand, alike = state[at.HAND + spec[at.PLAYERS]], 0
    for card in range(spec[at.CARDS]):
        alike |= hand & (spec[at.KIND + card] == kind) << card
    state[lot_slot(spec, state, spec[at.PLAYERS])] = lowest_bit(alike)
    state[at.HAND + spec[at.PLAYERS]] ^= alike & -alike
    return count_of(alike) / count_of(hand)


@lean_inner_kernel
def _shown(spec: Ints, before: Ints, after: Ints, move: int) -> int:
    """Pack the kinds or the backs that a move shows, each plus 1, the first in the lowest bits."""
    if move < 0:
        return spec[at.KIND + before[at.SLOT + 2 * (-1 - move)]] + 1
    seats, extras, shown = spec[at.PLAYERS], spec[at.SOURCES] - spec[at.PLAYERS], 0
    if not spec[at.IS_FELIX]:
        for seat in range(seats if after[at.BIDDING] > before[at.BIDDING] else 0):
            shown |= spec[at.BACK + after[lot_slot(spec, before, seat)]] + 1 << _CARD * seat
        return shown
    extra = lot_slot(spec, before, seats)
    start = 0 if extras and before[extra] == _UNDRAWN else before[at.FACE_UP]
    stop = after[at.FACE_UP] if after[at.ROUND] == before[at.ROUND] else spec[at.SOURCES]
    for place in range(start, stop):
        source = seats if place < extras else (before[at.START] + place - extras) % seats
        card = after[lot_slot(spec, before, source)]
        if card != _UNDRAWN:
            shown |= spec[at.KIND + card] + 1 << _CARD * (place - start)
    return shown


@lean_inner_kernel
def _pay(spec: Ints, state: Ints, payoffs: Floats) -> None:
    """Do what `rules.payoff` does, but round as the Python states do."""
    seats, winners = len(payoffs), 0
    for seat in range(seats):
        payoffs[seat] = payoff(spec, state, seat)
        winners += payoffs[seat] >= 0
    for seat in range(seats * spec[at.FOR_THE_WIN]):
        if payoffs[seat] >= 0:
            payoffs[seat] = (seats * (1 / winners) - 1) / (seats - 1)


class GameGraph(Graph):
    """The graph of Cabernet or Felix. No rows are shared."""

    kernels, worth_compiling = (_expand,), 150_000
    game: Auction

    @classmethod
    def can_try(cls, game: Auction) -> bool:
        return len(game.rules.offers) <= _MAX_SLOTS

    def fill(self) -> None:
        for row, state in self.deal(self.game.new_initial_state(), Removing):
            while (used := self._expand(row, state)) < 0:
                self.on_batch(len(self.rows))
                self.reserve(2 * len(self.rows))
            self.add_rows(used - self.used)

    @cached_property
    def _states(self) -> Ints:
        """The state after a deal, but for the seats' hands, and room for those of a history."""
        rules, table = self.game.rules, self.game.notation.table_at(0, {})[0]
        start = at.encode_table(table)
        start[at.SLOT :: 2] = _UNDRAWN
        start[at.HAND + rules.players] = (1 << len(rules.deck)) - 1
        longest = rules.length * (3 * rules.sources + self.game.max_money)
        states = np.empty((longest + 2, len(start)), dtype=np.int64)
        states[0] = start
        return states

    def _expand(self, row: int, state: Playing) -> int:
        spec, deck = at.encode_rules(self.game.rules), self.game.rules.deck
        for seat, hand in enumerate(state.hands):
            cards = (deck.index(kind) + hand[:n].count(kind) for n, kind in enumerate(hand))
            self._states[0, at.HAND + seat] = sum(1 << card for card in cards)
        used: int = _expand(
            spec, self._states, self.rows, self.chances, self.payoffs, row, self.used
        )
        return used

    def menu(self, code: int) -> Sequence[Action]:
        rest, top = divmod(code, 1 << _FIELD)
        bits, bids = divmod(rest, 1 << _FIELD)
        chosen = [bit for bit in range(bits.bit_length()) if bits >> bit & 1]
        if not bids:
            return [self.game.rules.names[kind] for kind in chosen]
        return [PASS, *range(top + 1, top + bids), *map(self._opening, chosen)]

    def word(self, code: int) -> str:
        if code >= 0:
            return super().word(code)
        rules, (shown, said) = self.game.rules, divmod(-code, 1 << _FIELD)
        cards = [(shown >> at) % (1 << _CARD) - 1 for at in range(0, shown.bit_length(), _CARD)]
        if said >= _OFFER + MAX_CARDS:
            move = said - _MOVE
            text = f" {word_of(self._opening(-1 - move) if move < 0 else move or PASS)}"
        else:
            text = f" offer:{rules.names[said - _OFFER]}" if said else ""
            if cards and any(backs := [*dict.fromkeys(map(rules.back, rules.deck))]):
                return f"{text} backs:{','.join(backs[back] for back in cards)}"
        return text + "".join(f" show:{rules.names[kind]}" for kind in cards)

    def _opening(self, slot: int) -> str:
        return OPEN + self.game.rules.offers[slot]
