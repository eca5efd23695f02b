"""How the learner's settings change as it trains: in short games, long ones, and as an exploiter.

A training's *age* follows the decisions that were learned from, and never the clock. So it may stop
and go on at any point, and a seed repeats it.
"""

import math
from typing import NamedTuple

from bluffsolve.solver.learning.episodes import Sampling
from bluffsolve.solver.learning.lessons import Rates
from bluffsolve.solver.learning.training import Training

MATURE = 80  # the age from which a long game's steps are larger, and exploiters explore
_ROUGH_BATCHES = 100  # that an exploiter of a short game begins with, which find the large errors
_EXPLOITER_RATE = 0.005  # its first learning rate, unless it starts from an old policy
_AGE_UNIT = 100_000  # decisions


class Settings(NamedTuple):
    """All that the schedule sets for one batch."""

    sampling: Sampling
    size: int  # the decisions in a gradient step
    rates: Rates


def age_of(training: Training, worth: float) -> float:
    """`worth` is what one decision teaches. See `Source`."""
    return 1 + (training.head_start + worth * training.decisions) / _AGE_UNIT


def for_short_game(training: Training, age: float, min_size: int) -> Settings:
    """Bias is soon the larger error here, so this accepts more noise.

    With two seats the floor sinks, since many bad options that each stay at it add up to frequent
    mistakes. With more, a sinking floor stalls Cabernet `trio`, and a looser magnet is faster.
    """
    grip, sinking = (1.0, age**-0.6) if training.players < 3 else (0.5, 1.0)
    sampling = Sampling(
        exploration=max(0.2 * age**-0.25, 0.38 / training.players),
        trace=1.0,
        hint=0.5 / age,
        min_chance=0.05,
        min_weight=0.3 * age**-0.7,
    )
    heat, size = 0.05 * age**-0.45, max(512, min_size)
    rates = _rates(
        training,
        size,
        rate=0.006 * age**-0.5,
        heat=heat,
        secret_heat=heat,
        grip=grip,
        mean=0.008,
    )
    return Settings(sampling, size, rates._replace(floor=rates.floor * sinking))


def for_long_game(training: Training, age: float, min_size: int) -> Settings:
    """A policy that cools quickly becomes predictable here before it is good.

    Where rivals never see a move, self-play settles on a habit that they come to trust. To break
    it pays only over several moves, so those moves are kept hotter still.
    """
    sampling = Sampling(exploration=0.2 * age**-0.25, trace=0.97, hint=0.5 / age)
    size, mean = (1024, 0.008) if age < MATURE else (2048, 0.016)
    size = max(size, min_size)
    rates = _rates(
        training,
        size,
        rate=0.006 * age**-0.3,
        heat=0.04 * age**-0.2,
        secret_heat=0.3 * age**-0.35,
        grip=age**-0.25,
        mean=mean,
    )
    return Settings(sampling, size, rates)


def for_selfplay(training: Training, age: float, min_size: int) -> Settings:
    schedule = for_short_game if training.is_short else for_long_game
    sampling, size, rates = schedule(training, age, min_size)
    return Settings(sampling, size, _near_anchor(rates) if training.is_anchored else rates)


def _near_anchor(rates: Rates) -> Rates:
    """An anchor that plays well adds little bias, so the heat is high enough to stop a drift."""
    return rates._replace(
        heat=7.5 * rates.heat, secret_heat=10.5 * rates.heat, result=min(3 * rates.result, 0.2)
    )


def for_exploiter(start: Training, progress: float, batches: int, min_size: int) -> Settings:
    """Return the settings of a best response that has had some batches, and ends at `progress` 1.

    One that starts from an old policy takes small steps. Large ones lose more of that policy's
    skill than they find of its weakness.
    """
    left, pull = 1 - progress, math.sqrt(start.stake)
    hint = 0.0 if start.games else 0.5 * left**4
    sampling = Sampling(exploration=0.06 * (0.3 + 0.7 * left), trace=0.85, hint=hint)
    first_rate = min(0.016 * age_of(start, 1.0) ** -0.3, _EXPLOITER_RATE)
    is_careful = first_rate < _EXPLOITER_RATE
    rates = Rates(
        critic=(rate := first_rate * (0.1 + 0.9 * left)),
        policy=rate,
        heat=(heat := 0.03 * pull * left**2),
        secret_heat=heat,
        magnet=(0.5 if is_careful else 0.05) * pull,
        slack=0.15,
        revival=0.2,
        floor=0.005,
        mean=0.02,
        result=0.05,
    )
    if start.is_short and batches >= _ROUGH_BATCHES:
        return _for_fine_exploiter(sampling, rates, left, min_size)
    return Settings(sampling, max(128 if start.is_short else 1024, min_size), rates)


def _for_fine_exploiter(sampling: Sampling, rates: Rates, left: float, min_size: int) -> Settings:
    """What is left to find in a short game is many small errors, some far from the usual play.

    So this explores widely, and shuts out noise: an option's value is the critic's alone.
    """
    rate, heat = _EXPLOITER_RATE * (0.02 + 0.98 * left), 0.005 + 0.025 * left
    return Settings(
        sampling._replace(exploration=0.2 + 0.4 * left, trace=0.6, min_chance=math.inf, greed=4.0),
        max(1024, min_size),
        rates._replace(
            critic=rate,
            policy=rate,
            heat=heat,
            secret_heat=heat,
            magnet=0.3,
            floor=1e-6,
            result=0.02,
        ),
    )


def _rates(
    training: Training,
    size: int,
    *,
    rate: float,
    heat: float,
    secret_heat: float,
    grip: float,
    mean: float,
) -> Rates:
    """The more hangs on one decision, the harder the magnet pulls. `grip` multiplies that."""
    stake = training.stake
    return Rates(
        critic=rate,
        policy=1.2 * rate,
        heat=heat,
        secret_heat=secret_heat,
        magnet=(0.9 + stake) * math.sqrt(stake) * grip,
        slack=stake**2,
        revival=0.05 + stake**2,
        floor=0.05 * stake**2,
        mean=mean,
        result=min(5 * size / (training.decisions + 1), 0.2),
    )
