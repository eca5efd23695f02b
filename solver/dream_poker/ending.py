"""The last round for any number of sides, and the bids of the round before it, as kernels.

In the last round, most turned cards give the same bids the same worth. Such cards form a *class*.
The classes depend on the hands alone, so they are remembered for all decks and vetoes.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.games.dream_poker.position import BURY, Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.sides import WASH, Sides, list_outcomes, make_sides, value_bids
from bluffsolve.solver.dream_poker.stage import Worth
from bluffsolve.solver.dream_poker.tables import cards_above, rank_of, row_of
from bluffsolve.solver.normal_form.n_player import MULTIPLIER, TIE
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import kernel, lean_inner_kernel, lean_kernel
from bluffsolve.solver.runtime.simd import count_of, lowest_bit

Classes = list[tuple[int, Worth]]  # sets of turned cards, and what the bids on them are worth
MAX_VETOES = 5  # in all. A kernel cannot be stopped, and more would keep it too long.
_VETO_BITS = 3  # for each seat's
_HANDS_BITS, _ROWS, _DECKS_BITS = 17, 1 << 19, 12  # the sizes of the memo


class Memo(NamedTuple):
    """Some hands have a run of rows: their showdown as they are, and then each class."""

    firsts: Ints  # by a hash of some hands: their first row, or 0
    hands: Ints  # (rows, seats + 1). In a first row: those hands, and where their rows end.
    cards: Ints  # (rows,)
    worths: Floats  # (rows, 2 * seats)
    counts: Ints  # the rows in use, and the last rounds that were valued
    decks: Ints  # (slots, 2). Within one last round: a deck, and a tag for that round and vetoes.
    known: Floats  # (slots, 2 * seats). What these are worth.
    stack: Floats  # room for two worths for each veto
    captains: Ints  # by seat: the first of its side
    deck: int  # all cards that are not dead
    buries: bool  # whether a veto may


class Ending:
    """Values the end of a hand exactly. Each thread needs its own."""

    def __init__(self, rules: Rules) -> None:
        seats, self._sides = rules.players, make_sides(rules)
        self._memo = Memo(
            np.zeros(1 << _HANDS_BITS, np.int64),
            np.empty((_ROWS, seats + 1), np.int64),
            np.empty(_ROWS, np.int64),
            np.empty((_ROWS, 2 * seats)),
            np.ones(2, np.int64),
            np.zeros((1 << _DECKS_BITS, 2), np.int64),
            np.empty((1 << _DECKS_BITS, 2 * seats)),
            np.empty((2 * MAX_VETOES + 2, 2 * seats)),
            np.array([side[0] for side in rules.side_of]),
            rules.deck,
            BURY in rules.veto_kinds,
        )

    def last_round(self, position: Position) -> Worth:
        """The position may have `MAX_VETOES`."""
        worth = np.empty(2 * len(position.hands))
        _value_last_round(self._sides, self._memo, *_unpacked(position), worth)
        found: Worth = worth.tolist()
        return found

    def last_bids(self, hands: tuple[int, ...]) -> Classes:
        memo, first = self._memo, _find_classes(self._sides, self._memo, np.array(hands))
        rows = slice(first + 1, memo.hands[first, -1])
        return list(zip(memo.cards[rows].tolist(), memo.worths[rows].tolist(), strict=True))

    def second_last_bids(self, position: Position, cards: int) -> list[Worth]:
        """Value the bids on some cards of the deck, from the lowest on. See `last_round`."""
        worths = _value_second_last(self._sides, self._memo, *_unpacked(position), cards)
        found: list[Worth] = worths.tolist()
        return found


def _unpacked(position: Position) -> tuple[Ints, int, int]:
    vetoes = sum(held << _VETO_BITS * seat for seat, held in enumerate(position.vetoes))
    return np.array(position.hands), position.deck, vetoes


@kernel(error_model="numpy")
def _value_second_last(
    sides: Sides, memo: Memo, hands: Ints, deck: int, vetoes: int, cards: int
) -> Floats:
    seats, outcomes = len(hands), np.empty(sides.profiles, np.int64)
    possible = list_outcomes(sides.beaten_by, sides.seats, hands, outcomes)
    found, worths = np.empty((count_of(cards), 2 * seats)), np.empty((WASH + 1, 2 * seats))
    after = np.empty(seats, np.int64)
    for row in range(len(found)):
        card, cards, left = cards & -cards, cards & cards - 1, possible
        while left:
            bid, left = lowest_bit(left), left & left - 1
            for seat in range(seats):
                after[seat] = hands[seat] ^ (1 << bid | card if hands[seat] >> bid & 1 else 0)
            _value_last_round(sides, memo, after, deck ^ card, vetoes, worths[bid])
        value_bids(sides, outcomes, worths, found[row])
    return found


@kernel(error_model="numpy")
def _value_last_round(
    sides: Sides, memo: Memo, hands: Ints, deck: int, vetoes: int, worth: Floats
) -> None:
    first = _find_classes(sides, memo, hands)
    stop = memo.hands[first, len(hands)]
    memo.counts[1] += 1
    tag = memo.counts[1] << _VETO_BITS * len(hands)
    cards, worths = memo.cards[first:stop], memo.worths[first:stop]
    _turn_a_card(
        cards, worths, deck, vetoes, memo.buries, memo.captains,
        tag, memo.decks, memo.known, memo.stack,
    )  # fmt: skip
    _copy(memo.stack[0], worth)


@lean_kernel
def _turn_a_card(
    cards: Ints,
    worths: Floats,
    deck: int,
    vetoes: int,
    buries: bool,
    captains: Ints,
    tag: int,
    decks: Ints,
    known: Floats,
    stack: Floats,
) -> None:
    """Put the last round's worth into `stack[0]`. The first two are the rows of some hands."""
    total, worth, slot = stack[0], stack[1], _slot(deck * MULTIPLIER + vetoes, len(decks))
    if decks[slot, 0] == deck and decks[slot, 1] == tag | vetoes:
        _copy(known[slot], total)
        return
    for place in range(len(total)):
        total[place] = 0.0
    for row in range(1, len(cards)):
        left = cards[row] & deck
        _copy(worths[row], worth)
        for seat in range(len(captains) - 1 if left else -1, -1, -1):
            if vetoes >> _VETO_BITS * seat & (1 << _VETO_BITS) - 1:
                # Always taking a class's lowest card merges the decks that differ within classes.
                rest, fewer = deck ^ left & -left, vetoes - (1 << _VETO_BITS * seat)
                _turn_a_card(
                    cards, worths, rest, fewer, buries, captains, tag, decks, known, stack[2:]
                )
                _offer_veto(stack[2], captains[seat], worth)
                if buries:
                    _offer_veto(worths[0], captains[seat], worth)
        share = count_of(left) / count_of(deck)
        for place in range(len(total)):
            total[place] += share * worth[place]
    decks[slot, 0], decks[slot, 1] = deck, tag | vetoes
    _copy(total, known[slot])


@lean_inner_kernel
def _offer_veto(vetoed: Floats, captain: int, worth: Floats) -> None:
    """Let a side choose between `worth` and a veto, as `solve_vetoes` does."""
    response = len(worth) // 2 + captain
    best = max(worth[response], vetoed[response])
    if vetoed[captain] > worth[captain] + TIE:
        _copy(vetoed, worth)
    worth[response] = best


@kernel(error_model="numpy")
def _find_classes(sides: Sides, memo: Memo, hands: Ints) -> int:
    """Return the first row of some hands. It holds until the next call."""
    seats, word, held = len(hands), 0, 0
    for seat in range(seats):
        word, held = (word ^ word >> 29) * MULTIPLIER + hands[seat], held | hands[seat]
    slot = _slot(word, len(memo.firsts))
    first = memo.firsts[slot]
    for seat in range(seats):
        first = first if memo.hands[first, seat] == hands[seat] else 0
    if first:
        return first
    if memo.counts[0] + WASH > len(memo.cards):
        memo.firsts[:], memo.counts[0] = 0, 1
    first = memo.firsts[slot] = memo.counts[0]
    stop = first + _solve_classes(
        sides, hands, memo.deck & ~held, memo.cards[first:], memo.worths[first:]
    )
    for seat in range(seats):
        memo.hands[first, seat] = hands[seat]
    memo.hands[first, seats] = memo.counts[0] = stop
    return first


@kernel(inline="always")
def _solve_classes(sides: Sides, hands: Ints, deck: int, cards: Ints, worths: Floats) -> int:
    """Write the rows of some hands, and return their number."""
    seats, outcomes = len(hands), np.empty(sides.profiles, np.int64)
    possible = list_outcomes(sides.beaten_by, sides.seats, hands, outcomes)
    ends, paid = np.zeros((WASH + 1, 4), np.int64), np.empty((WASH + 1, 2 * seats))
    _list_showdowns(sides.draws, hands, possible, ends)
    count = 1
    while deck:
        alike, card, left = deck, deck & -deck, possible | 1 << WASH
        while left:
            bid, left = lowest_bit(left), left & left - 1
            wins, ties, own, rivals = ends[bid, 0], ends[bid, 1], ends[bid, 2], ends[bid, 3]
            alike &= wins if card & wins else ties if card & ties else ~(wins | ties)
            leaders = own if card & wins else own | rivals if card & ties else rivals
            for seat in range(seats):
                paid[bid, seat] = paid[bid, seats + seat] = sides.payoffs[leaders, seat]
        value_bids(sides, outcomes, paid, worths[count])
        row, cards[count], deck = 1, 0, deck ^ alike
        while not _is_same(worths[row], worths[count]):
            row += 1
        cards[row] |= alike
        count += row == count
    _copy(paid[WASH], worths[0])
    return count


@lean_inner_kernel
def _list_showdowns(draws: Ints, hands: Ints, possible: int, ends: Ints) -> None:
    """Fill in four sets for each outcome.

    They are the turned cards with which the bidder would lead, those with which it would tie, its
    own seat, and the seats of its best rivals. After a wash, all seats are the rivals.
    """
    for bidder in range(len(hands) + 1):
        best, rivals = -1, 0
        for seat in range(len(hands)):
            rank = rank_of(draws, hands[seat]) if seat != bidder else -1
            rivals = 1 << seat if rank > best else rivals | (rank == best) << seat
            best = max(best, rank)
        left = hands[bidder] & possible if bidder < len(hands) else 0
        ends[WASH, 3] = rivals
        while left:
            bid, left = lowest_bit(left), left & left - 1
            row = row_of(hands[bidder] ^ 1 << bid)
            ends[bid, 0] = cards_above(draws, row, best)
            ends[bid, 1] = cards_above(draws, row, best - 1) ^ ends[bid, 0]
            ends[bid, 2], ends[bid, 3] = 1 << bidder, rivals


@lean_inner_kernel
def _slot(word: int, slots: int) -> int:
    return (word ^ word >> 29) * MULTIPLIER >> 32 & slots - 1


@lean_inner_kernel
def _is_same(first: Floats, second: Floats) -> bool:
    is_same = True
    for place in range(len(first)):
        is_same &= not abs(first[place] - second[place]) > 1e-14
    return is_same


@lean_inner_kernel
def _copy(source: Floats, target: Floats) -> None:
    for place in range(len(source)):
        target[place] = source[place]
