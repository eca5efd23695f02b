"""The war that advice plays in a match from a deck, and what a best response gains from it."""

from dataclasses import replace

import numpy as np

from bluffsolve.games.bidding_war.rules import Rules
from bluffsolve.solver.bidding_war.deck_values import SHORT_STACK
from bluffsolve.solver.bidding_war.growth import THOROUGH, stand_in
from bluffsolve.solver.bidding_war.match import one_battle
from bluffsolve.solver.bidding_war.solve import GROWN, WarMethod, solve_war
from bluffsolve.solver.bidding_war.war import WarKey, make_war
from bluffsolve.solver.bidding_war.war_subgame import WAR_TOL
from bluffsolve.solver.bidding_war.wars import Plans, war_bounds
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

USUAL_ROUNDS = THOROUGH  # of growth: about a second on two cores
_AMPLE_SECONDS = 4.0
_SAMPLES, _ITERATIONS_A_SAMPLE = 8, 8


def solve_counted_war(
    battle: Rules, gone: WarKey, budget: Budget, seed: int, rounds: int = USUAL_ROUNDS
) -> Plans:
    """If the limits leave room for the thorough round, the quick one before it is skipped."""
    part, start = budget.part(WAR_TOL * battle.war_worth, 1.0, budget.watcher).untraced(), None
    part.max_iterations = rounds
    if rounds == THOROUGH and budget.max_seconds >= _AMPLE_SECONDS:
        part.max_iterations, war = 1, make_war(battle, gone)
        start = {(gone, owner): stand_in(war, owner) for owner in range(2)}
    return solve_war(battle, gone, WarMethod(GROWN, grown=True, fall_back=True), part, seed, start)


def sampled_gaps(rules: Rules, budget: Budget, seed: int) -> Floats:
    """Return the NashConv of some wars from random stages of a match, where a win is 1."""
    battle, stack = replace(one_battle(rules), draws="deck"), rules.stack or 0
    rng, gaps = np.random.default_rng([seed, 2]), list[float]()
    while len(gaps) < _SAMPLES and budget.allows((len(gaps) + 1) * _ITERATIONS_A_SAMPLE - 1):
        fought = rng.integers(min(stack - SHORT_STACK, rules.battles or stack))
        gone = tuple(sorted(rng.permutation(rules.deck)[: 2 * fought + 2].tolist()))
        plans = solve_counted_war(battle, gone, budget.part(0.0, 1.0), seed)
        if not budget.spent:
            gaps.append(float(np.ptp(war_bounds(plans, [gone]))))
    return np.array(gaps)
