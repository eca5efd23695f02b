"""Both auctions' rules again, as kernels. A test holds them to the Python states, move by move."""

import numpy as np

from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.kernels import bare_kernel
from bluffsolve.solver.runtime.simd import count_of, lowest_bit


@bare_kernel
def play(spec: Ints, state: Ints, move: int) -> None:
    """Make a move, as `layout.encode_moves` numbers it."""
    seat = state[at.TURN]
    if not state[at.BIDDING]:
        _offer(spec, state, seat, move)
    elif move < 0:
        slot = at.SLOT + 2 * (-1 - move)
        _shelve(spec, state, state[slot], seat, -1)
        state[at.MONEY + seat] += spec[at.VALUE + state[slot]]
        state[slot + 1] = -1
    elif state[at.ACTIVE] == 1 << seat:  # Felix: nobody has bid, and the last seat may buy
        state[at.TOP] = move
        _sell_row(spec, state, seat if move else -1)
    else:
        if move:
            state[at.PILE + seat] = state[at.TOP] = move
        else:
            _pass(spec, state, seat)
        later = state[at.ACTIVE] >> seat + 1 << seat + 1
        state[at.TURN] = lowest_bit(later if later else state[at.ACTIVE])
        if count_of(state[at.ACTIVE]) == 1:
            if not spec[at.IS_FELIX]:
                _sell_bottles(spec, state, state[at.TURN])
            elif state[at.TOP]:
                _sell_row(spec, state, state[at.TURN])


@bare_kernel
def lot_slot(spec: Ints, state: Ints, source: int) -> int:
    """Return where a source's card in this round's lot is kept."""
    return at.SLOT + 2 * (state[at.ROUND] * spec[at.SOURCES] + source)


@bare_kernel
def _offer(spec: Ints, state: Ints, seat: int, kind: int) -> None:
    left = state[at.HAND + seat]
    while spec[at.KIND + lowest_bit(left)] != kind:
        left &= left - 1
    state[at.HAND + seat] ^= left & -left
    state[lot_slot(spec, state, seat)] = lowest_bit(left)
    state[at.TURN] += 1
    if state[at.TURN] == spec[at.PLAYERS]:
        state[at.BIDDING], state[at.TURN] = 1, state[at.START]
        if spec[at.IS_FELIX]:
            state[at.FACE_UP] = 1


@bare_kernel
def claimable(spec: Ints, state: Ints) -> int:
    """Return the seat whose pile a pass would claim in Cabernet, or -1."""
    first = second = -1
    for seat in range(spec[at.PLAYERS]):
        if state[at.PILE + seat] and state[at.CLAIMANT + seat] < 0:
            if first < 0 or state[at.PILE + seat] > state[at.PILE + first]:
                first, second = seat, first
            elif second < 0 or state[at.PILE + seat] > state[at.PILE + second]:
                second = seat
    return second if spec[at.LITERAL] and state[at.PASSES] and second >= 0 else first


@bare_kernel
def _pass(spec: Ints, state: Ints, seat: int) -> None:
    state[at.ACTIVE] ^= 1 << seat
    if spec[at.IS_FELIX]:
        reward = spec[at.REWARD + state[at.PASSES]] if state[at.REWARDED] else 0
        state[at.MONEY + seat] += reward
        state[at.BANK] -= reward
        state[at.PILE + seat] = 0
        state[at.FACE_UP] += 1
        if count_of(state[at.ACTIVE]) == 1:
            state[at.FACE_UP], state[at.REWARDED] = spec[at.SOURCES], 0
    else:
        pile = claimable(spec, state)
        if pile >= 0:
            state[at.CLAIMANT + pile] = seat
    state[at.PASSES] += 1


@bare_kernel
def _shelve(spec: Ints, state: Ints, card: int, seat: int, count: int) -> None:
    state[at.POINTS + seat] += count * spec[at.VALUE + card]
    state[at.GUESS + seat] += count * spec[at.BACK_MEAN + card]


@bare_kernel
def _sell_bottles(spec: Ints, state: Ints, buyer: int) -> None:
    for seat in range(spec[at.PLAYERS]):
        pile, claimant = state[at.PILE + seat], state[at.CLAIMANT + seat]
        if claimant >= 0:
            state[at.MONEY + claimant] += pile
        if claimant >= 0 or seat == buyer or spec[at.TO_BANK]:
            state[at.MONEY + seat] -= pile
        slot = lot_slot(spec, state, seat)
        _shelve(spec, state, state[slot], buyer, 1)
        state[slot + 1] = buyer
    _next_round(spec, state, (state[at.ROUND] + 1) % spec[at.PLAYERS])


@bare_kernel
def is_face_up(spec: Ints, state: Ints, source: int) -> bool:
    """Say whether a source's card in Felix's row has been shown."""
    seats, place = spec[at.PLAYERS], source - state[at.START]
    if place < 0:
        place += seats
    return source == seats or place + spec[at.SOURCES] - seats < state[at.FACE_UP]


@bare_kernel
def lot_guess(spec: Ints, state: Ints, seat: int) -> int:
    """Return FINE times the lot's worth, with a card that the seat cannot see at its mean.

    Seat -1 sees every card.
    """
    total, dogs, dog, highest, lowest = 0, 0, 0, -(1 << 30), 1 << 30
    for source in range(spec[at.SOURCES]):
        card = state[lot_slot(spec, state, source)]
        if seat in (-1, source) or (spec[at.IS_FELIX] and is_face_up(spec, state, source)):
            value = at.FINE * spec[at.VALUE + card]
            dogs, dog = dogs + abs(spec[at.DOG + card]), dog + spec[at.DOG + card]
        elif spec[at.IS_FELIX]:
            value = int(at.FINE * state[at.UNSEEN_SUM + source] / state[at.UNSEEN_COUNT + source])
        else:
            value = spec[at.BACK_MEAN + card]
        if value:
            total, highest, lowest = total + value, max(highest, value), min(lowest, value)
    if dogs == 1 and lowest <= highest:
        total -= highest if dog > 0 else lowest
    return total


@bare_kernel
def _sell_row(spec: Ints, state: Ints, buyer: int) -> None:
    if buyer >= 0:
        worth = lot_guess(spec, state, np.int64(-1))
        state[at.POINTS + buyer] += worth // at.FINE
        state[at.GUESS + buyer] += worth
        state[at.MONEY + buyer] -= state[at.TOP]
        state[at.BANK] += state[at.TOP]
    for source in range(spec[at.SOURCES]):
        state[at.UNSEEN_SUM + source] -= spec[at.VALUE + state[lot_slot(spec, state, source)]]
        state[at.UNSEEN_COUNT + source] -= 1
    refilled = buyer >= 0 or spec[at.ALWAYS_REFILL] != 0
    state[at.REWARDED] = refilled and state[at.BANK] >= spec[at.ALL_REWARDS]
    _next_round(spec, state, buyer if buyer >= 0 else state[at.START])


@bare_kernel
def _next_round(spec: Ints, state: Ints, start: int) -> None:
    state[at.ROUND] += 1
    state[at.START], state[at.ACTIVE] = start, (1 << spec[at.PLAYERS]) - 1
    state[at.BIDDING] = state[at.TURN] = state[at.TOP] = state[at.PASSES] = 0
    state[at.FACE_UP] = 0
    for seat in range(spec[at.PLAYERS]):
        state[at.PILE + seat], state[at.CLAIMANT + seat] = 0, -1


@bare_kernel
def total_of(state: Ints, seat: int) -> int:
    return state[at.MONEY + seat] + state[at.POINTS + seat]


@bare_kernel
def payoff(spec: Ints, state: Ints, seat: int) -> float:
    """Return a seat's payoff, if the game ends in this state."""
    seats, margin, leaders = spec[at.PLAYERS], 0, 0
    for other in range(seats):
        lead = total_of(state, seat) - total_of(state, other)
        margin += lead
        if lead == 0 and spec[at.IS_FELIX]:
            lead = state[at.POINTS + seat] - state[at.POINTS + other]
        if lead < 0 and spec[at.FOR_THE_WIN]:
            return -1 / (seats - 1)
        leaders += lead == 0
    return (seats / leaders - 1 if spec[at.FOR_THE_WIN] else margin) / (seats - 1)


@bare_kernel
def deal(spec: Ints, state: Ints, orders: Ints) -> None:
    """Give out the cards, at the start of a round.

    Args:
        orders: (sources, cards). A source's cards: those of earlier rounds, those that it holds,
            and the removed ones. The extra hand gives its cards in this order.
    """
    for source in range(spec[at.SOURCES]):
        state[at.HAND + source] = 0
        for place in range(state[at.ROUND], spec[at.DEALT]):
            if source < spec[at.PLAYERS]:
                state[at.HAND + source] |= 1 << orders[source, place]
            elif place < spec[at.ROUNDS]:
                state[at.SLOT + 2 * (place * spec[at.SOURCES] + source)] = orders[source, place]


@bare_kernel
def copy(source: Ints, target: Ints) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@bare_kernel
def stock(spec: Ints, state: Ints, cards: Ints) -> None:
    """Fill the first slots with bottles, which go to the owners that the state already names."""
    for slot in range(len(cards)):
        state[at.SLOT + 2 * slot] = cards[slot]
        if state[at.SLOT + 2 * slot + 1] >= 0:
            _shelve(spec, state, cards[slot], state[at.SLOT + 2 * slot + 1], 1)
