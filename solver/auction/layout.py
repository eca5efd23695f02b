"""An auction's rules and a state of it, each as one flat array, and the ways to and from these.

In the kernels a card is its place in the whole hand, and a hand is a set of such places.
"""

import statistics
from collections.abc import Sequence
from functools import cache

import numpy as np

from bluffsolve.games.auction.rules import MAX_CARDS, AuctionRules
from bluffsolve.games.auction.table import PASS, Due, Table
from bluffsolve.games.cabernet.rules import Rules as CabernetRules
from bluffsolve.games.cabernet.table import CabernetTable
from bluffsolve.games.felix.rules import BIG_DOG, LITTLE_DOG
from bluffsolve.games.felix.rules import Rules as FelixRules
from bluffsolve.games.felix.table import FelixTable
from bluffsolve.games.protocol import Action
from bluffsolve.solver.runtime.arrays import Ints

FINE = 16  # an expected value is kept in whole sixteenths of a point
_DOG_SIGNS: dict[Action, int] = {BIG_DOG: 1, LITTLE_DOG: -1}

# The rules. A table by card has MAX_CARDS entries.
IS_FELIX, PLAYERS, SOURCES, ROUNDS, CARDS, DEALT, KINDS, FOR_THE_WIN = range(8)
FIRST_MONEY, UNIT, LOT_LOW, LOT_STEP, OPENING, LITERAL, TO_BANK = range(8, 15)
ALWAYS_REFILL, ALL_REWARDS, REWARD = range(15, 18)  # there are up to four rewards
SCALE, BACKS = 21, 22  # the largest card, in points; the number of different backs
KIND, VALUE, DOG, BACK_MEAN, BACK, _END = range(23, 23 + 6 * MAX_CARDS, MAX_CARDS)

# A state. What goes by seat or source has six entries.
ROUND, BIDDING, TURN, START, ACTIVE, TOP, PASSES, FACE_UP, BANK, REWARDED = range(10)
MONEY, PILE, CLAIMANT, HAND = range(10, 34, 6)
POINTS, GUESS = 34, 40  # what a seat's won cards are worth, and FINE times what they seem to be
UNSEEN_SUM, UNSEEN_COUNT = 46, 52  # Felix: the cards that a source has not shown in earlier rounds
SLOT = 58  # then, for each slot, its card and who has it unopened


@cache
def encode_rules(rules: AuctionRules) -> Ints:
    spec, cards = np.zeros(_END, dtype=np.int64), len(rules.deck)
    values = [rules.lot_worth([kind]) for kind in rules.deck]
    backs = [rules.back(kind) for kind in rules.deck]
    spec[:FIRST_MONEY] = (
        isinstance(rules, FelixRules),
        rules.players,
        rules.sources,
        rules.length,
        cards,
        rules.dealt,
        len(rules.kinds),
        rules.payoff == "win",
    )
    spread = (
        statistics.pstdev(values) * (rules.sources if isinstance(rules, FelixRules) else 2) ** 0.5
    )
    step = max(round(FINE * spread / 3.5), 1)
    middle = round(FINE * rules.sources * statistics.mean(values))
    spec[FIRST_MONEY:OPENING] = (
        rules.money,
        max(round(rules.money / 15), 1),
        middle - 7 * step,
        step,
    )
    if isinstance(rules, FelixRules):
        spec[ALWAYS_REFILL] = rules.refill == "always"
        spec[ALL_REWARDS : REWARD + rules.players - 1] = sum(rules.rewards), *rules.rewards
        spec[DOG : DOG + cards] = [_DOG_SIGNS.get(card, 0) for card in rules.cards]
    elif isinstance(rules, CabernetRules):
        spec[OPENING:ALWAYS_REFILL] = (
            rules.opening,
            rules.claim == "literal",
            rules.unclaimed == "bank",
        )
    for card, back in enumerate(backs):
        alike = [value for value, other in zip(values, backs, strict=True) if other == back]
        spec[KIND + card], spec[VALUE + card] = rules.deck[card], values[card]
        spec[BACK_MEAN + card] = round(FINE * statistics.mean(alike))
        spec[BACK + card] = [*dict.fromkeys(backs)].index(back)
    spec[SCALE], spec[BACKS] = max(1, *map(abs, values)), len(set(backs))
    return spec


def encode_table(table: Table) -> Ints:
    """Write all that is public. The hands and the slots' cards are left at 0."""
    rules, seats = table.rules, table.rules.players
    state = np.zeros(SLOT + 2 * rules.length * rules.sources, dtype=np.int64)
    state[ROUND:START] = table.round, table.offered, table.turn if table.offered else 0
    state[ACTIVE:FACE_UP] = (
        sum(1 << s for s in table.active),
        max(table.piles),
        seats - len(table.active),
    )
    state[MONEY : MONEY + seats], state[PILE : PILE + seats] = table.money, table.piles
    state[CLAIMANT : CLAIMANT + seats] = state[SLOT + 1 :: 2] = -1
    if isinstance(table, FelixTable):
        state[START] = table.start
        state[FACE_UP:MONEY] = table.face_up, table.bank, bool(table.rewards)
        state[POINTS : POINTS + seats] = table.cats
        state[GUESS : GUESS + seats] = FINE * state[POINTS : POINTS + seats]
        in_row = [*range(seats, rules.sources), *((table.start + s) % seats for s in range(seats))]
        for source, seen in enumerate(table.seen):
            unseen = rules.unseen(seen[:-1] if source in in_row[: len(table.row)] else seen)
            state[UNSEEN_SUM + source] = sum(rules.lot_worth([kind]) for kind in unseen)
            state[UNSEEN_COUNT + source] = len(unseen)
    elif isinstance(table, CabernetTable):
        state[START], state[CLAIMANT : CLAIMANT + seats] = table.round % seats, table.claims
        state[SLOT + 1 :: 2][: len(table.owners)] = table.owners
    return state


def encode_moves(table: Table, actions: Sequence[Action]) -> list[int]:
    """Number actions: an offer by its kind, a pass 0, a bid by itself, an opening -1 - slot."""
    if table.due is Due.OFFERS:
        return [table.rules.names.index(action) for action in actions]
    slots = table.openings() if isinstance(table, CabernetTable) else {}
    return [0 if a == PASS else a if isinstance(a, int) else -1 - slots[a] for a in actions]
