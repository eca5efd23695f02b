"""95% margins of sampled means, and the loop that draws samples on all cores."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import Workers

CONFIDENCE = 0.95
MIN_SAMPLES = 2  # for a margin
_MIN_BATCH, _MAX_BATCH = 8, 1024
_TRUSTED_IF_EQUAL, _ROUNDING = 200, 1e-12


def margins_of(
    samples: Floats, width: float | None = None, confidence: float = CONFIDENCE
) -> Floats:
    """Return the margin of each mean over the first axis, by default at 95%.

    Args:
        width: of the range that a sample lies in. With it, the margin also covers an outcome that
            is too rare to have been drawn. Without it, the margin is Student's, which suits
            samples that are themselves means.
    """
    count, variance = len(samples), samples.var(0)
    if width is None:
        if count < MIN_SAMPLES:
            return np.full(samples.shape[1:], np.inf)
        return np.asarray(_student(count, confidence) * np.sqrt(variance / (count - 1)))
    mean, low, high = samples.mean(0), samples.min(0), samples.max(0)
    distance = np.maximum(width, high - low) - np.minimum(mean - low, high - mean)
    return _score_margin(variance, distance, count, confidence)


def margin_of(samples: Floats, width: float | None = None) -> float:
    """Return the widest of `margins_of`."""
    return float(margins_of(samples, width).max())


def loss_margins(samples: Floats) -> Floats:
    """Return the 95% margin of each column's loss against the best column, from paired rows."""
    return margins_of(samples[:, [samples.mean(0).argmax()]] - samples)


def ratio_of(tallies: Sequence[Counter[str]], part: str, whole: str) -> tuple[float, float] | None:
    """Return one count over another with its 95% margin, or None if too few games have a case.

    Games are independent, and the moves of one game are not. If `part` never exceeds `whole`, the
    ratio is a share, and its margin is honest even if none or all of the cases were seen.
    """
    counts = [(tally[part], tally[whole]) for tally in tallies if tally[whole]]
    if not counts:
        return None
    above, below = np.array(counts, dtype=np.float64).T
    ratio = sum(tally[part] for tally in tallies) / float(below.sum())
    residuals = (above - ratio * below) / below.mean()
    if ((above >= 0) & (above <= below)).all():
        weight = (below**2).mean() / below.mean() ** 2  # of the game that a random case lies in
        distance = np.array(weight * max(ratio, 1 - ratio))
        return ratio, min(float(_score_margin(residuals.var(), distance, len(counts))), 1.0)
    return (ratio, margin_of(residuals)) if len(counts) >= MIN_SAMPLES else None


def _student(count: int, confidence: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, (1 + confidence) / 2))


def _score_margin(
    variance: Floats, distance: Floats, count: int, confidence: float = CONFIDENCE
) -> Floats:
    """Return the longer arm of Wilson's score interval, widened from two outcomes to any number.

    If an unseen outcome at `distance` from the mean moves the mean by m, the variance becomes
    v(m) = variance + m (distance - variance / distance) - m^2. The margin solves n m^2 = t^2 v(m).
    """
    if count < MIN_SAMPLES:
        return np.asarray(distance)
    share = 1 / (1 + count / _student(count, confidence) ** 2)
    half = share * (distance - variance / np.maximum(distance, 1e-300)) / 2
    return np.asarray(half + np.sqrt(half**2 + share * variance))


def may_agree_by_chance(samples: Floats) -> bool:
    """Say whether samples are all equal, and too few for their margin of 0 to be trusted."""
    return len(samples) < _TRUSTED_IF_EQUAL and bool(np.ptp(samples, axis=0).max() < _ROUNDING)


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
    limit: float = math.inf,
) -> None:
    """Add numbered samples to `found`, until their margin plus `allowance` is within tol.

    An iteration is one sample, but a budget always allows two. The margin is looked at after fixed
    counts of samples, so where the drawing stops depends neither on speed nor on the threads.
    """

    def keep(number: int) -> None:
        sample = draw(number)
        if not halt[0]:  # a kernel that was halted returns nonsense
            found[number] = sample

    limit = min(limit, max(budget.max_iterations, MIN_SAMPLES))
    while len(found) < limit and not budget.spent:
        batch = min(_MIN_BATCH * (1 + len(found) // 32), _MAX_BATCH)
        numbers = range(len(found), int(min(len(found) + batch, limit)))
        if workers.map_until(keep, numbers, budget, halt) is None:
            break
        margin = margin_of(samples := stacked(found))
        budget.trace.iterations += len(numbers)
        budget.report(workers.stage, margin + allowance)
        if margin + allowance <= budget.tol and not may_agree_by_chance(samples):
            break


def even_out(
    draw: Callable[[int, int, int], Floats],
    samples: Floats,
    workers: Workers,
    budget: Budget,
    halt: Flags,
    allowance: float = 0.0,
) -> Ints:
    """Draw again and again for the column whose margin is then the widest, while the budget lasts.

    Args:
        draw: takes a row, a column, and the number of draws that their cell has had.
        samples: (rows, columns, values). Each cell is kept as the mean of its draws.

    Returns:
        Each column's draws.
    """
    counts = np.ones(samples.shape[:2], np.int64)

    def add(column: int, row: int) -> None:
        sample = draw(row, column, int(counts[row, column]))
        if not halt[0]:
            counts[row, column] += 1
            samples[row, column] += (sample - samples[row, column]) / counts[row, column]

    while not budget.spent:
        margins = margins_of(samples).max(1)
        budget.report(workers.stage, margins.max() + allowance)
        if margins.max() <= max(budget.tol - allowance, _ROUNDING):
            break
        workers.map_until(partial(add, int(margins.argmax())), range(len(samples)), budget, halt)
    return np.asarray(counts.sum(0))
