"""Plays hands out with a heuristic policy, where no induction is in reach.

The policy guesses each seat's chance of winning from the ranks of the hands, and bids by a few
steps of fictitious play on these guesses. It vetoes a card that would cost it enough.
"""

from collections.abc import Sequence

import numpy as np

from bluffsolve.games.dream_poker.cards import cards_in
from bluffsolve.games.dream_poker.position import BURY, Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.tables import (
    Tables,
    make_tables,
    rank_of,
    rank_scores,
    row_of,
    team_mates,
)
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel, kernel
from bluffsolve.solver.runtime.simd import count_of, lowest_bit

_LOGIT_PRECISION = 3.5  # log-odds of winning for a lead of one category, with one round to follow
_VETO_PRICE = 0.06  # of the point, for each round in which the veto could still be used
_STEPS, _TIE = 10, 1e-9


def play_out(
    rules: Rules, positions: Sequence[Position], games: int, rng: np.random.Generator
) -> Floats:
    """Return each seat's mean payoff from positions that share a deck. All meet the same cards."""
    seats, deck = rules.players, cards_in(positions[0].deck)
    team = team_mates(rules)
    decks = rng.permuted(np.tile(deck, (games, 1)), axis=1)
    uniforms = rng.random((games, rules.rounds + 1, seats))
    fixed = make_tables(rules), rank_scores(rules), team / team.sum(0), BURY in rules.veto_kinds
    shares = [
        _mean_shares(*fixed, np.array(hands), rounds, np.array(vetoes), decks, uniforms)
        for hands, _, rounds, vetoes in positions
    ]
    return np.array((seats * np.array(shares) - 1) / (seats - 1))


@kernel
def _mean_shares(
    tables: Tables,
    scores: Floats,
    team: Floats,
    may_bury: bool,
    first_hands: Ints,
    first_round: int,
    first_vetoes: Ints,
    decks: Ints,
    uniforms: Floats,
) -> Floats:
    seats, size = len(first_hands), count_of(first_hands[0])
    cards, held = np.zeros((seats, size), dtype=np.int64), np.zeros(seats)
    gains, mixes = np.zeros((seats, size, seats)), np.zeros((seats, size))
    standing, expected, total = np.zeros(seats), np.zeros(seats), np.zeros(seats)
    bids = np.zeros(seats, dtype=np.int64)
    for game in range(len(decks)):
        hands, vetoes, rounds = first_hands.copy(), first_vetoes.copy(), first_round
        for turned in decks[game]:
            if rounds == 0:
                break
            precision = _LOGIT_PRECISION / np.sqrt(rounds - 1 + 1e-18)
            for seat in range(seats):
                held[seat] = scores[rank_of(tables.draws, hands[seat])]
            _shares(held, precision, team, standing)
            for seat in range(seats):
                left, before = hands[seat], held[seat]
                for bid in range(size):
                    cards[seat, bid], left = lowest_bit(left), left & left - 1
                    row = row_of(hands[seat] ^ 1 << cards[seat, bid])
                    held[seat] = scores[tables.draws[row + turned]]
                    _shares(held, precision, team, gains[seat, bid])
                    for other in range(seats):
                        gains[seat, bid, other] -= standing[other]
                held[seat] = before
            _bid_mixes(tables, cards, gains, mixes, expected)

            for step in range(seats):
                seat = (rounds - 1 + step) % seats
                bury = may_bury and held[seat] == held.max()
                hopeless = rounds == 1 and not bury and standing[seat] + expected[seat] < 0.05
                costly = expected[seat] < -_VETO_PRICE * (rounds - vetoes[seat]) - 1e-9
                if vetoes[seat] and (costly or hopeless):
                    vetoes[seat] -= 1
                    if bury:
                        rounds -= 1
                    break
            else:
                for seat in range(seats):
                    bid, uniform = 0, uniforms[game, rounds, seat]
                    while bid < size - 1 and uniform >= mixes[seat, bid]:
                        bid, uniform = bid + 1, uniform - mixes[seat, bid]
                    bids[seat] = cards[seat, bid]
                for seat in range(seats):
                    beaten = 0
                    for other in range(seats):
                        beaten += tables.chart[bids[seat], bids[other]]
                    if beaten == seats - 1:
                        hands[seat] ^= 1 << bids[seat] | 1 << turned
                rounds -= 1
        for seat in range(seats):
            held[seat] = rank_of(tables.draws, hands[seat])
        _shares(held, 1e9, team, standing)
        for seat in range(seats):
            total[seat] += standing[seat] / len(decks)
    return total


@bare_kernel
def _shares(held: Floats, precision: float, team: Floats, shares: Floats) -> None:
    """Share the point by a softmax of the hands' scores, and pool it within a team."""
    best, total = -np.inf, 0.0
    for seat in range(len(held)):
        best, shares[seat] = max(best, held[seat]), 0.0
    for seat in range(len(held)):
        weight = np.exp(max(precision * (held[seat] - best), -100.0))
        total += weight
        for other in range(len(held)):
            shares[other] += weight * team[seat, other]
    for seat in range(len(held)):
        shares[seat] /= total


@kernel(error_model="numpy")
def _bid_mixes(tables: Tables, cards: Ints, gains: Floats, mixes: Floats, expected: Floats) -> None:
    """Fill `mixes` by fictitious play, and `expected` with what each seat then gains.

    Args:
        gains: (seats, cards, seats). What each seat gains if a seat wins with one of its cards.
    """
    seats, size = cards.shape
    under = np.ones((seats, size, seats))  # the chance that a card beats another seat's bid
    mixes[:] = 1 / size
    for step in range(_STEPS + 1):
        for seat in range(seats):
            if step:
                best, maximum = 0, -np.inf  # the best bids, as bits
                expected[seat] = 0.0
                for bid in range(size):
                    value = 0.0
                    for winner in range(seats):
                        for card in range(size):
                            if winner == seat:
                                chance = 1.0 if card == bid else 0.0
                            else:
                                wins = tables.chart[cards[winner, card], cards[seat, bid]] > 0
                                chance = mixes[winner, card] if wins else 0.0
                            if chance > 0:
                                for other in range(seats):
                                    chance *= under[winner, card, other] if other != seat else 1.0
                                value += chance * gains[winner, card, seat]
                    expected[seat] += mixes[seat, bid] * value
                    if value > maximum + _TIE:
                        best, maximum = 0, value
                    if value >= maximum - _TIE:
                        best |= 1 << bid
                rate = 2 / (step + 1.5)
                for bid in range(size):
                    mixes[seat, bid] += rate * (
                        (best >> bid & 1) / count_of(best) - mixes[seat, bid]
                    )
            for winner in range(seats):
                for card in range(size if winner != seat else 0):
                    under[winner, card, seat] = 0.0
                    for bid in range(size):
                        wins = tables.chart[cards[winner, card], cards[seat, bid]] > 0
                        under[winner, card, seat] += mixes[seat, bid] if wins else 0.0
