"""The answer to "what do I do here?"."""

import random
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bluffsolve.analysis.text import amount, paragraph, percent, table
from bluffsolve.games.protocol import Action, Game, span
from bluffsolve.games.values import number, read
from bluffsolve.solver.arrays import Floats
from bluffsolve.solver.best_response import EXACT

BLUFF_THRESHOLD = 0.05
OWN_SLIP = (
    "The strategy would not have played your earlier moves with these cards, so this is the best "
    "reply to the beliefs below."
)
_BELIEFS_SHOWN = 20


@dataclass(frozen=True, slots=True)
class ActionAdvice:
    """One legal action. `ev` and `ev_loss` are in the game's payoff units, for the asker."""

    action: Action
    label: str
    probability: float
    ev: float
    ev_loss: float
    likelihood: float | None
    bluff: bool | None


@dataclass(frozen=True, kw_only=True)
class Advice:
    """What to play at one decision, what each action is worth, and what the others may hold.

    `error` is the measured NashConv of the profile that the advice comes from. `note` states
    what was assumed after a move that this profile does not make.
    """

    seat: int
    history: str
    actions: tuple[ActionAdvice, ...]
    beliefs: Mapping[Hashable, float]
    quality: str
    error: float
    note: str | None
    _span: float = field(repr=False)
    _hidden: str = field(repr=False)

    def sample(self, rng: np.random.Generator | random.Random | int | None = None) -> Action:
        """Draw an action with its probability, from a generator or a seed."""
        source = rng if isinstance(rng, random.Random) else np.random.default_rng(rng)
        totals = np.cumsum([entry.probability for entry in self.actions])
        return self.actions[np.searchsorted(totals, source.random() * totals[-1], "right")].action

    def to_dict(self) -> dict[str, Any]:
        """Return what `bluffsolve advise --json` prints."""
        return {
            "seat": self.seat,
            "history": self.history,
            "quality": self.quality,
            "error": self.error,
            "note": self.note,
            "beliefs": {_word(held): chance for held, chance in self.beliefs.items()},
            "actions": [asdict(entry) for entry in self.actions],
        }

    def __str__(self) -> str:
        rows = [
            (
                entry.label,
                percent(entry.probability) if entry.probability else "-",
                amount(entry.ev, self._span),
                amount(entry.ev_loss, self._span, signed=False),
                "" if entry.likelihood is None else percent(entry.likelihood),
                "bluff" if entry.bluff else "",
            )
            for entry in self.actions
        ]
        played = sorted(self.actions, key=lambda entry: -entry.probability)
        mix = [f"{e.label} ({percent(e.probability)})" for e in played if e.probability >= 0.0005]
        likely = sorted(self.beliefs.items(), key=lambda item: -item[1])[:_BELIEFS_SHOWN]
        held = [f"{_word(key)} ({percent(chance)})" for key, chance in likely if chance >= 0.0005]
        parts = [
            f"Seat {self.seat} to act after: {self.history}\n"
            + paragraph(f"Play {', '.join(mix)}."),
            self.note and paragraph(self.note),
            table(("action", "probability", "EV", "EV loss", "likelihood", "bluff"), rows, (0, 5)),
            held and paragraph(f"Beliefs about {self._hidden}: {', '.join(held)}."),
            f"Quality: {self.quality}, NashConv {self.error:.3g}.",
        ]
        return "\n\n".join(part for part in parts if isinstance(part, str))


class Decision(NamedTuple):
    """What a strategy knows about one decision. The sequences run over the legal actions."""

    seat: int
    history: str
    actions: Sequence[Action]
    labels: Sequence[str]
    probabilities: Floats
    values: Floats
    likelihoods: Sequence[float | None]
    beliefs: Mapping[Hashable, float]
    nash_conv: float
    notes: Sequence[str]


def quality_of(game: Game, nash_conv: float) -> str:
    return "exact" if nash_conv < EXACT * span(game) else "bounded"


def read_threshold(threshold: object) -> float:
    return read("bluff_threshold", threshold, number("from 0 to 1", lambda x: 0 <= x <= 1))


def make_advice(game: Game, decision: Decision, threshold: float) -> Advice:
    values = decision.values.tolist()
    best = max(values)
    entries = zip(
        decision.actions,
        decision.labels,
        decision.probabilities.tolist(),
        values,
        decision.likelihoods,
        strict=True,
    )
    return Advice(
        seat=decision.seat,
        history=decision.history,
        actions=tuple(
            ActionAdvice(
                action,
                label,
                played,
                ev,
                best - ev,
                true,
                None if true is None else true < threshold,
            )
            for action, label, played, ev, true in entries
        ),
        beliefs=decision.beliefs,
        quality=quality_of(game, decision.nash_conv),
        error=decision.nash_conv,
        note=" ".join(decision.notes) or None,
        _span=span(game),
        _hidden=game.describe_hidden(decision.history),
    )


def _word(held: Hashable) -> str:
    return "/".join(map(str, held)) if isinstance(held, tuple) else str(held)
