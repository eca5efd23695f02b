"""Draws samples on all cores until their mean is good enough, or the budget is spent."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from bluffsolve.solver.runtime.arrays import Flags, Floats
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import THREADS, Workers

CONFIDENCE = 0.95
_TRUSTED, _TRUSTED_IF_EQUAL = 8, 200  # fewer samples never end the drawing
_BATCH_SECONDS = 0.5


def margin_of(samples: Floats) -> float:
    """Return the widest of the 95% intervals for the means over the first axis, by Student's t."""
    from scipy.special import stdtrit

    spread = float(samples.std(0, ddof=1).max() / np.sqrt(len(samples)))
    return spread * float(stdtrit(len(samples) - 1, (1 + CONFIDENCE) / 2))


def ratio_of(tallies: Sequence[Counter[str]], part: str, whole: str) -> tuple[float, float] | None:
    """Return one count over another, with its margin. Games are independent, and moves are not."""
    above, below = (np.array([tally[key] for tally in tallies]) for key in (part, whole))
    if not below.any():
        return None
    ratio = float(above.sum() / below.sum())
    return ratio, float(1.96 * np.linalg.norm(above - ratio * below) / below.sum())


def stacked(found: dict[int, Floats]) -> Floats:
    return np.array([found[number] for number in sorted(found)])


def gather(
    draw: Callable[[int], Floats],
    found: dict[int, Floats],
    workers: Workers,
    budget: Budget,
    halt: Flags,
    *,
    allowance: float = 0.0,
    most: float = np.inf,
) -> None:
    """Add the next samples to `found`, by number, until `half_width + allowance` is within tol."""

    def keep(number: int) -> None:
        sample = draw(number)
        if not halt[0]:  # a kernel that was halted returns nonsense
            found[number] = sample

    batch = 2 * THREADS
    while len(found) < most and not budget.spent:
        numbers, start = range(len(found), int(min(len(found) + batch, most))), time.perf_counter()
        if workers.map_until(keep, numbers, budget, halt) is None:
            break
        if time.perf_counter() - start < _BATCH_SECONDS:
            batch *= 2
        if len(found) >= _TRUSTED:
            margin = margin_of(stacked(found))
            budget.report(workers.stage, margin + allowance)
            if margin + allowance <= budget.tol and (margin or len(found) >= _TRUSTED_IF_EQUAL):
                break
