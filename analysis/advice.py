"""The answer to "what do I do here?"."""

import random
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy, Chance
from bluffsolve.analysis.text import amount, paragraph, percent, table
from bluffsolve.games.markup import html_paragraph, html_table
from bluffsolve.games.protocol import Action, Game, span
from bluffsolve.games.values import number, read
from bluffsolve.solver.runtime.arrays import Floats

BLUFF_THRESHOLD = 0.05
OWN_DEVIATION = (
    "The strategy would not have played your earlier moves with these cards, so this is the best "
    "reply to the beliefs below."
)
_BELIEFS_SHOWN = 20


@dataclass(frozen=True, slots=True)
class ActionAdvice:
    """One legal action. The EV and its loss are in the game's payoff units, for the asker."""

    action: Action
    label: str
    probability: float
    ev: float
    ev_loss: float
    likelihood: float | None
    bluff: bool | None
    ev_loss_margin: float = 0.0  # at 95%, from paired samples; 0 where nothing is sampled


@dataclass(frozen=True, kw_only=True)
class Advice:
    """What to play at one decision, what each action is worth, and what the others may hold.

    `accuracy` is that of the strategy behind the advice, or in an estimate that of the EVs.
    `quality`, `error` and `basis` derive from it. `note` states what was assumed. `follow_up` is
    the advice for the seat's next decision, where a game gives the two together.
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
    accuracy: Accuracy
    _span: float = field(repr=False)
    _hidden: str = field(repr=False)
    _verb: str = field(repr=False)
    _odds: str = field(repr=False)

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
            "accuracy": self.accuracy.to_dict(),
            "note": self.note,
            "basis": self.basis,
            "win_chance": self.win_chance,
            "match_odds": self.match_odds,
            "beliefs": {_word(held): chance for held, chance in self.beliefs.items()},
            "actions": [asdict(entry) for entry in self.actions],
            "follow_up": self.follow_up and self.follow_up.to_dict(),
        }

    def __str__(self) -> str:
        parts = self._parts(paragraph, lambda names, rows: table(names, rows, (0,)))
        return f"{paragraph(self._title)}\n" + "\n\n".join(parts)

    def _repr_html_(self) -> str:
        return "".join([html_paragraph(self._title), *self._parts(html_paragraph, html_table)])

    @property
    def _title(self) -> str:
        return f"Seat {self.seat} to act after: {self.history}"

    def _parts(self, say: Callable[[str], str], lay_out: Callable[..., str]) -> list[str]:
        follow_up = self.follow_up._body(say, lay_out) if self.follow_up else []
        return [*self._body(say, lay_out), *follow_up, say(str(self.accuracy))]

    def _body(self, say: Callable[[str], str], lay_out: Callable[..., str]) -> list[str]:
        def loss(size: float) -> str:
            return amount(size, self._span, signed=False)

        entries = self.actions
        columns = {
            "action": [entry.label for entry in entries],
            "probability": [percent(e.probability) if e.probability else "-" for e in entries],
            "EV": [amount(entry.ev, self._span) for entry in entries],
            "EV loss": [loss(entry.ev_loss) for entry in entries],
        }
        if any(entry.ev_loss_margin for entry in entries):
            columns["+/- (95%)"] = [loss(entry.ev_loss_margin) for entry in entries]
        if any(entry.likelihood is not None for entry in entries):
            chances = [entry.likelihood for entry in entries]
            columns["likelihood"] = [
                "" if chance is None else percent(chance) for chance in chances
            ]
            columns["bluff"] = ["bluff" if entry.bluff else "" for entry in entries]
        played = sorted(entries, key=lambda entry: -entry.probability)
        mix = [f"{e.label} ({percent(e.probability)})" for e in played if e.probability >= 0.0005]
        likely = sorted(self.beliefs.items(), key=lambda item: -item[1])[:_BELIEFS_SHOWN]
        held = [f"{_word(key)} ({percent(chance)})" for key, chance in likely if chance >= 0.0005]
        parts = [say(f"{self._verb} {', '.join(mix)}.{self._odds}")]
        if self.note:
            parts.append(say(self.note))
        parts.append(lay_out([*columns], [*zip(*columns.values(), strict=True)]))
        if held:
            parts.append(say(f"Beliefs about {self._hidden}: {', '.join(held)}."))
        return parts


class Decision(NamedTuple):
    """What a policy knows about one decision. The sequences run over the legal actions."""

    seat: int
    history: str
    actions: Sequence[Action]
    labels: Sequence[str]
    probabilities: Floats
    values: Floats
    likelihoods: Sequence[float | None]
    beliefs: Mapping[Hashable, float]
    accuracy: Accuracy
    notes: Sequence[str] = ()
    loss_margins: Floats | None = None  # of each loss against the best action, if sampled
    win_chance: Chance | None = None
    match_odds: Chance | None = None
    follow_up: "Decision | None" = None
    hidden: str | None = None  # what the beliefs are about, if not what the game says
    verb: str = "Play"  # begins the sentence that names the advised moves


def read_threshold(threshold: object) -> float:
    return read("bluff_threshold", threshold, number("from 0 to 1", lambda x: 0 <= x <= 1))


def make_advice(game: Game, decision: Decision, threshold: float) -> Advice:
    values, accuracy = decision.values.tolist(), decision.accuracy.within(game)
    best, hand, match = max(values), decision.win_chance, decision.match_odds
    margins = np.zeros(len(values)) if decision.loss_margins is None else decision.loss_margins
    entries = zip(
        decision.actions,
        decision.labels,
        decision.probabilities.tolist(),
        values,
        decision.likelihoods,
        margins.tolist(),
        strict=True,
    )
    odds = f" Chance of winning: {hand}." if hand else ""
    if match:
        odds = f" Chance of winning this hand: {hand}. Chance of winning the match: {match}."
    return Advice(
        seat=decision.seat,
        history=decision.history,
        actions=tuple(
            ActionAdvice(
                action=action,
                label=label,
                probability=played,
                ev=ev,
                ev_loss=best - ev,
                likelihood=true,
                bluff=None if true is None else true < threshold,
                ev_loss_margin=margin,
            )
            for action, label, played, ev, true, margin in entries
        ),
        beliefs=decision.beliefs,
        accuracy=accuracy,
        quality=accuracy.quality,
        error=accuracy.error,
        basis=accuracy.basis,
        note=" ".join(decision.notes) or None,
        win_chance=hand.value if hand else None,
        match_odds=match.value if match else None,
        follow_up=decision.follow_up and make_advice(game, decision.follow_up, threshold),
        _span=span(game),
        _hidden=decision.hidden or game.describe_hidden(decision.history),
        _verb=decision.verb,
        _odds=odds,
    )


def _word(held: Hashable) -> str:
    return "/".join(map(str, held)) if isinstance(held, tuple) else str(held)
