"""Ranks the decisions of a log by the EV that they lost."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from bluffsolve.analysis.advice import Advice
from bluffsolve.analysis.arena.logs import Log, Move, Row
from bluffsolve.analysis.arena.typed_actions import typed_action
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.analysis.text import amount, paragraph
from bluffsolve.games.errors import BluffsolveError, SituationError
from bluffsolve.games.protocol import Action, span
from bluffsolve.solver.extensive.best_response import EXACT
from bluffsolve.solver.runtime.budget import Watcher

_DEAREST = 5
Fault = Callable[[int, str], BluffsolveError]  # makes the error for a line whose move cannot be


@dataclass(frozen=True)
class Reviewed:
    """One move of a log, beside the best one."""

    line: int
    player: str
    seat: int
    history: str
    action: Action
    best: Action
    times: int
    ev_loss: float  # each time
    ev_loss_margin: float  # a loss within it may be sampling noise
    quality: str
    error: float
    note: str | None


@dataclass(frozen=True)
class Review:
    """What the moves of a log lost."""

    decisions: list[Reviewed]  # mistakes come first, by what they lost in all
    span: float
    top: int
    place: str = "line"  # what a decision's `line` counts

    def to_dict(self) -> dict[str, Any]:
        return {
            "moves": sum(entry.times for entry in self.decisions),
            "ev_loss": sum(entry.times * entry.ev_loss for entry in self.decisions),
            "decisions": [asdict(entry) for entry in self.decisions[: self.top]],
        }

    def _quality(self) -> str:
        qualities = sorted({entry.quality for entry in self.decisions})
        words = f"The advice is {' or '.join(qualities)}"
        error = max(entry.error for entry in self.decisions)
        if "estimated" in qualities:
            return f"{words}. Its known error is up to {error:.2g}, and the true one may be larger."
        if "bounded" in qualities:
            return f"{words}, with a NashConv of up to {error:.2g}."
        return f"{words}."

    def __str__(self) -> str:
        def written(value: float) -> str:
            return amount(value, self.span, signed=False)

        moves, loss, _ = self.to_dict().values()
        margin = sum(entry.times * entry.ev_loss_margin for entry in self.decisions)
        noise = (
            f" Sampling noise may account for up to {written(margin)} of that." if margin else ""
        )
        parts = [
            paragraph(
                f"{moves:,} {'move' if moves == 1 else 'moves'} lost {written(loss)} in all "
                f"against the best ones, or {written(loss / moves)} a move.{noise} "
                + self._quality()
            )
        ]
        for entry in self.decisions[: self.top]:
            if entry.ev_loss > entry.ev_loss_margin + EXACT * self.span:
                often = f", {entry.times:,} times" if entry.times > 1 else ""
                who = f"{entry.player}, seat {entry.seat}" if entry.player else f"seat {entry.seat}"
                mistake = (
                    f"Lost {written(entry.ev_loss)}{often}: {entry.action} in place of {entry.best}"
                )
                where = paragraph(f"{mistake} ({who}, {self.place} {entry.line})")
                parts.append(f"{where}\n{paragraph(f'After {entry.history}')}")
        return "\n\n".join(parts)


def advised_moves(
    adviser: Adviser, log: Log, watcher: Watcher, fault: Fault
) -> Iterator[tuple[Move, Advice, int]]:
    """Yield each different move, with the advice there and the move's place in it."""
    line = 0
    try:  # a wrong history is refused before any work
        for move, (_, line) in log.items():  # noqa: B007
            adviser.situation(move.seat, move.history)
        for done, (move, (_, line)) in enumerate(log.items()):  # noqa: B007
            watcher.progress("reading the moves", done / len(log), None)
            advice = adviser.advise(move.seat, move.history)
            actions, labels = zip(*((e.action, e.label) for e in advice.actions), strict=True)
            yield move, advice, typed_action(adviser.game, actions, labels, move.action)
    except SituationError as error:
        raise fault(line, str(error)) from None


def review(adviser: Adviser, log: Log, top: int, watcher: Watcher, fault: Fault) -> Review:
    found = []
    for move, advice, place in advised_moves(adviser, log, watcher, fault):
        (times, line), made = log[move], advice.actions[place]
        best = max(advice.actions, key=lambda entry: (entry.ev, entry.probability))
        found.append(
            Reviewed(
                line=line,
                player=move.player,
                seat=advice.seat,
                history=advice.history,
                action=made.action,
                best=best.action,
                times=times,
                ev_loss=made.ev_loss,
                ev_loss_margin=made.ev_loss_margin,
                quality=advice.quality,
                error=advice.error,
                note=advice.note,
            )
        )
    found.sort(key=lambda e: (e.ev_loss <= e.ev_loss_margin, -e.times * e.ev_loss))
    return Review(found, span(adviser.game), top)


def review_rows(adviser: Adviser, rows: Sequence[Row]) -> Review:
    """Review the moves that a person has just made, numbered from 1."""
    log = {
        Move("", row.seat, row.history, str(row.action)): [1, n] for n, row in enumerate(rows, 1)
    }
    found = review(adviser, log, _DEAREST, Watcher(), lambda _, why: SituationError(why))
    return replace(found, place="your move")
