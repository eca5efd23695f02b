"""Checks the errors that are claimed for a Bidding War match from a deck.

python benchmarks/counting.py

A match from a tiny deck is held against its whole tree. A real position is held against solving all
its later battles, which is slow from 12 cards on.
"""

import numpy as np

import bluffsolve as bs
from bluffsolve.games.bidding_war.standing import standing_at
from bluffsolve.solver.bidding_war.counted_battle import Lookahead
from bluffsolve.solver.bidding_war.deck_values import deck_without
from bluffsolve.solver.runtime.budget import Budget

TINY_DECKS = [1, 1, 1, 3, 3, 3], [1, 1, 3, 3, 3, 3], [1, 1, 1, 2, 3, 3]
POSITIONS = {12: 20, 14: 10}  # by the cards unseen


def check_tiny(deck: list[int], payoff: str) -> None:
    game = bs.load_game("bidding_war", deck=deck, payoff=payoff, max_bids=1)
    truth, found = bs.solve(game, "dcfr", tol=1e-3), bs.solve(game, "estimate")
    print(
        f"deck {deck}, payoff {payoff}: {truth.value[0]:+.3f} on the tree, "
        f"{found.value[0]:+.3f} ± {found.error:.3f} estimated"
    )


def check_real(solution: bs.Solution, cards: int, count: int) -> None:
    rules, values, found = solution.game.rules, solution.policy.values, []
    rng, lookahead = np.random.default_rng(cards), Lookahead(values, True, Budget())
    for _ in range(count):
        seen = tuple(rng.permutation(rules.deck)[cards:].tolist())
        now, deck = standing_at(rules, cards // 2, len(seen) // 4 * 2), deck_without(rules, seen)
        truth = values.solve(now, deck, lookahead.stakes(now, deck)).value
        advised = solution.policy.guesses_at(now, seen)
        value = values.solve(now, deck, solution.policy.later(now, deck, Budget())[0]).value
        found.append((abs(value - truth), advised.accuracy.error))
    misses, errors = np.transpose(found)
    print(
        f"{cards} cards: mean miss {misses.mean():.3f}, largest {misses.max():.3f}. The claimed "
        f"error, {errors.mean():.3f} on average, covers {np.sum(misses <= errors)} of {count}."
    )


if __name__ == "__main__":
    for tiny in TINY_DECKS:
        for kind in ("cards", "win"):
            check_tiny(tiny, kind)
    real = bs.solve(bs.load_game("bidding_war"))
    for unseen, positions in POSITIONS.items():
        check_real(real, unseen, positions)
