"""The answer to "what do I do here?"."""

import random
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bluffsolve.analysis.text import amount, odds, paragraph, percent, quality_line, table
from bluffsolve.games.markup import html_paragraph, html_table
from bluffsolve.games.protocol import Action, Game, span
from bluffsolve.games.values import number, read
from bluffsolve.solver.extensive.best_response import EXACT
from bluffsolve.solver.runtime.arrays import Floats

BLUFF_THRESHOLD = 0.05
OWN_DEVIATION = (
    "The strategy would not have played your earlier moves with these cards, so this is the best "
    "reply to the beliefs below."
)
_BELIEFS_SHOWN = 20
_COLUMNS = ("action", "probability", "EV", "EV loss", "likelihood", "bluff")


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

    `error` is the measured NashConv of the profile that the advice comes from. In an estimate it
    is the 95% margin of the EVs, and `basis` says what they rest on. `note` states what was
    assumed. `follow_up` is the advice for the bid that follows if nobody vetoes.
    """

    seat: int
    history: str
    actions: tuple[ActionAdvice, ...]
    beliefs: Mapping[Hashable, float]
    quality: str
    error: float
    note: str | None
    basis: str | None
    win_chance: float | None
    match_odds: float | None
    follow_up: "Advice | None"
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
            "basis": self.basis,
            "win_chance": self.win_chance,
            "match_odds": self.match_odds,
            "beliefs": {_word(held): chance for held, chance in self.beliefs.items()},
            "actions": [asdict(entry) for entry in self.actions],
            "follow_up": self.follow_up and self.follow_up.to_dict(),
        }

    def __str__(self) -> str:
        parts = self._parts(paragraph, lambda names, rows: table(names, rows, (0, 5)))
        return f"Seat {self.seat} to act after: {self.history}\n" + "\n\n".join(parts)

    def _repr_html_(self) -> str:
        title = html_paragraph(f"Seat {self.seat} to act after: {self.history}")
        return title + "".join(self._parts(html_paragraph, html_table))

    def _parts(self, say: Callable[[str], str], lay_out: Callable[..., str]) -> list[str]:
        parts = self._body("Play", say, lay_out)
        if self.follow_up:
            parts += self.follow_up._body("If nobody vetoes, bid", say, lay_out)
        return [*parts, say(quality_line(self.quality, self.error, self.basis))]

    def _body(self, verb: str, say: Callable[[str], str], lay_out: Callable[..., str]) -> list[str]:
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
        columns = 6 if any(entry.likelihood is not None for entry in self.actions) else 4
        parts = [
            say(f"{verb} {', '.join(mix)}.{odds(self.win_chance, self.match_odds)}"),
            self.note and say(self.note),
            lay_out(_COLUMNS[:columns], [row[:columns] for row in rows]),
            held and say(f"Beliefs about {self._hidden}: {', '.join(held)}."),
        ]
        return [part for part in parts if isinstance(part, str)]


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
    error: float
    notes: Sequence[str]
    basis: str | None = None
    win_chance: float | None = None
    match_odds: float | None = None
    follow_up: "Decision | None" = None
    hidden: str | None = None  # what the beliefs are about, if not what the game says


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
        quality="estimated" if decision.basis else quality_of(game, decision.error),
        error=decision.error,
        note=" ".join(decision.notes) or None,
        basis=decision.basis,
        win_chance=decision.win_chance,
        match_odds=decision.match_odds,
        follow_up=decision.follow_up and make_advice(game, decision.follow_up, threshold),
        _span=span(game),
        _hidden=decision.hidden or game.describe_hidden(decision.history),
    )


def _word(held: Hashable) -> str:
    return "/".join(map(str, held)) if isinstance(held, tuple) else str(held)
