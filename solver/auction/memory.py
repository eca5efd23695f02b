"""What the seats remember of the play, which the rules do not need. It follows a state's slots."""

from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.rules import lot_slot, play
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.kernels import bare_kernel

# Places are counted from the end of a state, and each has an entry for six seats or sources.
# In this round: a seat's first and last bids, how many it made, its last raise, the bid that it
# passed to, and the number of bottles that it opened.
FIRST_BID, LAST_BID, BIDS, LAST_RAISE, PASSED_AT, OPENINGS = range(-72, -36, 6)
# In the round before: its last bid, and whether it bought.
BID_BEFORE, BOUGHT_BEFORE = -36, -30
# A source's cards of earlier rounds, and those that all have seen, as sets.
OFFERED, SHOWN = -24, -18
# Cabernet: the sum of the prices that a seat has paid.
PAID = -12
LOOSE = -6  # so many first slots hold bottles of no known source
SIZE = 72


@bare_kernel
def advance(spec: Ints, state: Ints, move: int) -> None:
    """Make a move, and remember it."""
    seat, round_, first = state[at.TURN], state[at.ROUND], lot_slot(spec, state, 0)
    if state[at.BIDDING] and move > 0:
        if not state[BIDS + seat]:
            state[FIRST_BID + seat] = move
        state[BIDS + seat] += 1
        state[LAST_BID + seat], state[LAST_RAISE + seat] = move, move - state[at.TOP]
    elif state[at.BIDDING] and move == 0:
        state[PASSED_AT + seat] = state[at.TOP]
    elif state[at.BIDDING]:
        slot = -1 - move
        state[OPENINGS + seat] += 1
        if slot >= state[LOOSE]:
            show(spec, state, slot % spec[at.SOURCES], state[at.SLOT + 2 * slot])
    play(spec, state, move)
    if state[at.ROUND] == round_:
        return
    for source in range(spec[at.SOURCES]):
        state[OFFERED + source] |= 1 << state[first + 2 * source]
        if spec[at.IS_FELIX]:
            show(spec, state, source, state[first + 2 * source])
        state[BID_BEFORE + source] = state[LAST_BID + source]
        buyer = state[at.START] if spec[at.IS_FELIX] else state[first + 1]
        state[BOUGHT_BEFORE + source] = source == buyer and state[LAST_BID + source] > 0
        if source == buyer and not spec[at.IS_FELIX]:
            state[PAID + source] += state[LAST_BID + source]
    for place in range(FIRST_BID, BID_BEFORE):
        state[place] = 0


@bare_kernel
def show(spec: Ints, state: Ints, source: int, card: int) -> None:
    """Note that all have seen a card. Of equal cards, the first that was not seen stands for it."""
    for place in range(spec[at.CARDS]):
        if spec[at.KIND + place] == spec[at.KIND + card] and not state[SHOWN + source] >> place & 1:
            state[SHOWN + source] |= 1 << place
            return
