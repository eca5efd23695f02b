"""Finds a mixed equilibrium of a small simultaneous game, at the end of its logit equilibria."""

import numpy as np

from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import kernel

_GOAL = 1e-11  # the NashConv at which to stop
_MAX_STEPS, _MAX_PRECISION = 600, 1e11


@kernel(error_model="numpy", no_cpython_wrapper=True)
def trace_logit(profiles: Ints, payoffs: Floats, starts: Ints) -> Floats:
    """Follow the logit equilibria from uniform play to a Nash equilibrium. Return the best met.

    Turocy (2005), "A dynamic homotopy interpretation of the logistic quantal response
    equilibrium correspondence". Regret matching would circle in games like rock-paper-scissors.

    Args:
        profiles: (profiles, players). Each player's action, numbered through all players.
        payoffs: (profiles, players).
        starts: (players + 1,). Player p owns the actions starts[p]:starts[p + 1].
    """
    size = starts[-1]
    point, heading = np.zeros(size + 1), np.zeros(size + 1)  # log-probabilities, then precision
    for player in range(len(starts) - 1):
        for action in range(starts[player], starts[player + 1]):
            point[action] = -np.log(starts[player + 1] - starts[player])
    heading[size] = 1.0
    system = np.zeros((size + 1, size + 2))
    best, best_gap, step = np.zeros(size), np.inf, 0.3
    trial = point.copy()
    for _ in range(_MAX_STEPS):
        reached, corrections, allowed = False, 0, 0.3 * min(step, 3.0 + 0.1 * step)
        while corrections < 8:
            _linearise(profiles, payoffs, starts, trial, heading, system)
            _eliminate(system)
            moved = 0.0
            for place in range(size + 1):
                trial[place] -= system[place, size + 1]
                moved += system[place, size + 1] ** 2
            corrections += 1
            reached = moved < 1e-12 + (1e-9 * point[size]) ** 2
            if reached or not moved < allowed**2:
                break
            allowed = 0.7 * np.sqrt(moved)
        if reached and trial[size] >= 0:
            point = trial.copy()
            for cut in (1e-5, 0.0):
                mix = _rounded(point, starts, cut)
                gap = nash_conv(profiles, payoffs, starts, mix)
                if gap < best_gap:
                    best, best_gap = mix, gap
            if best_gap < _GOAL or point[size] > _MAX_PRECISION:
                break
            _linearise(profiles, payoffs, starts, point, heading, system)
            for place in range(size + 1):
                system[place, size + 1] = place == size
            _eliminate(system)
            length = 0.0
            for place in range(size + 1):
                length += system[place, size + 1] ** 2
            for place in range(size + 1):
                heading[place] = system[place, size + 1] / np.sqrt(length)
            step *= 2.0 if corrections <= 3 else 1.2 if corrections == 4 else 0.9
        else:
            step /= 3
            if step < 1e-9:
                break
        for place in range(size + 1):
            trial[place] = point[place] + step * heading[place]
    return best


@kernel(error_model="numpy", no_cpython_wrapper=True)
def _linearise(
    profiles: Ints, payoffs: Floats, starts: Ints, point: Floats, heading: Floats, system: Floats
) -> None:
    """Fill `system` with the Jacobian of the logit equations, `heading`, and their residuals."""
    size, players = starts[-1], len(starts) - 1
    chance, values, slopes = np.zeros(size), np.zeros(size), np.zeros((size, size))
    for action in range(size):
        chance[action] = np.exp(min(point[action], 1.0))
    for profile in range(len(profiles)):
        for player in range(players):
            part = payoffs[profile, player]
            for other in range(players):
                part *= chance[profiles[profile, other]] if other != player else 1.0
            values[profiles[profile, player]] += part
            for other in range(players):
                if other != player:
                    slopes[profiles[profile, player], profiles[profile, other]] += part
    system[:] = 0.0
    for player in range(players):
        base = starts[player]  # the likeliest action, with which the others are compared
        for action in range(starts[player], starts[player + 1]):
            base = action if point[action] > point[base] else base
        system[base, size + 1] = -1.0
        for action in range(starts[player], starts[player + 1]):
            system[base, action] = chance[action]
            system[base, size + 1] += chance[action]
            if action != base:
                lead = values[action] - values[base]
                for other in range(size):
                    slope = slopes[base, other] - slopes[action, other]
                    system[action, other] = point[size] * slope
                system[action, action], system[action, base] = 1.0, -1.0
                system[action, size] = -lead
                system[action, size + 1] = point[action] - point[base] - point[size] * lead
    for place in range(size + 1):
        system[size, place] = heading[place]


@kernel(error_model="numpy", no_cpython_wrapper=True)
def _eliminate(system: Floats) -> None:
    """Solve a square system in place, into its last column. A singular one gives NaN."""
    size = len(system)
    for column in range(size):
        pivot = column
        for row in range(column, size):
            pivot = row if abs(system[row, column]) > abs(system[pivot, column]) else pivot
        inverse = 1 / system[pivot, column]
        for place in range(column, size + 1):
            entry = system[pivot, place] * inverse
            system[pivot, place] = system[column, place]
            system[column, place] = entry
        for row in range(size):
            factor = system[row, column]
            if row != column and factor != 0:
                for place in range(column, size + 1):
                    system[row, place] -= factor * system[column, place]


@kernel(error_model="numpy", no_cpython_wrapper=True)
def _rounded(point: Floats, starts: Ints, cut: float) -> Floats:
    mix = np.zeros(starts[-1])
    for player in range(len(starts) - 1):
        total = 0.0
        for action in range(starts[player], starts[player + 1]):
            chance = np.exp(point[action])
            mix[action] = chance if chance > max(cut, 1e-15) else 0.0
            total += mix[action]
        for action in range(starts[player], starts[player + 1]):
            mix[action] /= total
    return mix


@kernel(error_model="numpy", no_cpython_wrapper=True)
def nash_conv(profiles: Ints, payoffs: Floats, starts: Ints, mix: Floats) -> float:
    gap, values = 0.0, np.zeros(len(mix))
    for player in range(len(starts) - 1):
        for profile in range(len(profiles)):
            part = payoffs[profile, player]
            for other in range(len(starts) - 1):
                part *= mix[profiles[profile, other]] if other != player else 1.0
            values[profiles[profile, player]] += part
        best = -np.inf
        for action in range(starts[player], starts[player + 1]):
            best = max(best, values[action])
            gap -= mix[action] * values[action]
        gap += best
    return gap
