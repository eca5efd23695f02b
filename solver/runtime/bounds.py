"""The one check on a pair of certified bounds."""

from bluffsolve.games.errors import SolverError

_ROUNDING = 1e-9  # of the scale


def ordered_bounds(low: float, high: float, scale: float) -> tuple[float, float]:
    """Return the bounds with low <= high. Raise if one is NaN, or they cross by more than rounding.

    Args:
        scale: the size of the payoffs that the bounds were computed from.
    """
    if not low - high <= _ROUNDING * scale:
        raise SolverError(
            f"The lower bound {low:.12g} is above the upper bound {high:.12g}, so neither can be "
            "trusted. If they come from a saved file, solve the game afresh. Otherwise this is a "
            "bug in bluffsolve: please report it."
        )
    return float(min(low, high)), float(high)
