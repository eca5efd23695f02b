"""What is known of a result's error, and how that is put into words."""

import math
import statistics
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from bluffsolve.analysis.text import paragraph, percent
from bluffsolve.games.protocol import Game, span
from bluffsolve.solver.extensive.best_response import EXACT

_KEYS = ("nash_conv", "bounds", "sampling_margin", "bias_allowance", "gain_found")
_KEYS_OF_GAIN = ("gain_margin", "gain_games")
_TOO_WIDE = 0.5  # an interval of chances that is wider than this has no headline figure


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """A certificate, or the parts of an estimate's error. All are in the game's payoff units.

    Attributes:
        nash_conv: the sum of all seats' gains from an exact best response.
        bounds: the least and most that the game is worth to seat 0, by exact best responses.
        sampling_margin: the 95% margin of sampling noise, and nothing else.
        bias_allowance: room for the method's bias. None in an estimate whose bias is unknown.
        gain_found: by seat, what the strongest exploiter that was tried gains.
        gain_margin: the 95% margin of each of those gains, if they were sampled.
        gain_games: the games that it was trained on. With more, it may gain more.
        basis: what an estimate rests on. None in a certified result.
        remainder: the rest of an estimate's error, which `remainder_is` names.
        span: the payoffs' spread, against which `nash_conv` counts as none. See `within`.
    """

    nash_conv: float | None = None
    bounds: tuple[float, float] | None = None
    sampling_margin: float | None = None
    bias_allowance: float | None = None
    gain_found: tuple[float, ...] | None = None
    gain_margin: float | None = None
    gain_games: int | None = None
    basis: str | None = None
    remainder: float = 0.0
    remainder_is: str = "the NashConv of the simpler game that was solved"
    span: float = math.inf

    @property
    def quality(self) -> str:
        if self.nash_conv is None:
            return "estimated"
        return "exact" if self.nash_conv < EXACT * self.span else "bounded"

    @property
    def error(self) -> float:
        """The NashConv, or the sum of all known parts of an estimate's error."""
        if self.nash_conv is not None:
            return self.nash_conv
        return (self.sampling_margin or 0.0) + (self.bias_allowance or 0.0) + self.remainder

    @property
    def bias_is_unknown(self) -> bool:
        return self.nash_conv is None and self.bias_allowance is None

    def within(self, game: Game) -> Self:
        """Return this with the game's spread as `span`, unless a narrower one is known."""
        return self if self.span <= span(game) else replace(self, span=span(game))

    def plus(self, gap: float) -> Self:
        """Add the NashConv of something that was solved on top of this result."""
        if self.nash_conv is None:
            return replace(self, remainder=self.remainder + gap)
        return replace(self, nash_conv=self.nash_conv + gap, bounds=None, gain_found=None)

    def with_gain_of(self, other: "Accuracy") -> Self:
        """Take over what a learned exploiter found."""
        return replace(self, **{key: getattr(other, key) for key in ("gain_found", *_KEYS_OF_GAIN)})

    def to_dict(self) -> dict[str, Any]:
        values = ((key, getattr(self, key)) for key in (*_KEYS, *_KEYS_OF_GAIN))
        return {key: list(value) if isinstance(value, tuple) else value for key, value in values}

    def __str__(self) -> str:
        if self.nash_conv is not None:
            return f"Quality: {self.quality}, NashConv {self.nash_conv:.3g}."
        parts = {
            "the 95% margin of sampling": self.sampling_margin,
            "an allowance for bias": self.bias_allowance,
            self.remainder_is: self.remainder,
        }
        known = ", plus ".join(f"{size:.2g} ({name})" for name, size in parts.items() if size)
        words = f"Quality: estimated, from {self.basis}. Known error: {known or 'none'}."
        if self.bias_is_unknown:
            words += " The method's bias is unknown, so the true error may be larger."
        if self.gain_found and self.gain_margin is not None:
            trained = f" trained on {self.gain_games:,} games" if self.gain_games else ""
            words += (
                f" An exploiter{trained} gains "
                f"{statistics.fmean(self.gain_found):+.3f} from the strategy, on average over the "
                f"seats (each +/- {self.gain_margin:.3f}). A better one may gain more."
            )
        return paragraph(words)


class Chance(NamedTuple):
    """A probability, with the least and the most that its known error allows."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float) -> Self:
        return cls(min(value, 1.0), max(value - error, 0.0), min(value + error, 1.0))

    def __str__(self) -> str:
        low, high = f"{self.low:.1%}", f"{self.high:.1%}"
        if self.high - self.low < EXACT:  # rounding could still print two figures
            return percent(self.value)
        if self.high - self.low > _TOO_WIDE:
            return f"too uncertain to say ({low} to {high})"
        return percent(self.value) if low == high else f"{percent(self.value)} ({low} to {high})"
