"""What a match of many players is worth if every battle goes as the first."""

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.solver.runtime.arrays import Floats

_MATCHES = 20_000


def sample_matches(
    rules: Rules, results: Floats, values: Floats, opener_wins: float, seed: int
) -> tuple[Floats, float]:
    """Return each seat's payoff in sampled matches, and their mean number of battles.

    Args:
        results: as in `Measure`.
        values: what a battle adds to each place's lead in cards, with the stake.
    """
    rng, players = np.random.default_rng(seed), rules.players
    stacks = np.full((_MATCHES, players), rules.stack)
    scores, expected = stacks.copy(), np.zeros(stacks.shape)
    live, seats, battle, fought = np.arange(_MATCHES), np.arange(players), 0, 0
    while len(live) and battle != rules.battles:
        drawn = rng.choice(results.size, len(live), p=results.ravel() / results.sum())
        first, second, exact = (each[:, None] for each in np.unravel_index(drawn, results.shape))
        places = (seats - battle) % players
        fights = (first != second) & ((places == first) | (places == second))
        given = 1 + 2 * fights + exact * (stacks[live] > 1)
        winner = np.where(rng.random(first.shape) < opener_wins, first, second)
        won = (places == winner) * given.sum(1, keepdims=True)
        scores[live] += won - given
        stacks[live] -= given
        expected[live] += values[places]
        live, battle, fought = live[stacks[live].min(1) > 0], battle + 1, fought + len(live)
    if rules.payoff != "cards":
        expected = np.array([rules.payoffs(row) for row in scores.tolist()])
    return expected, fought / _MATCHES
