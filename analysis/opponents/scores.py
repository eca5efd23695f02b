"""What a user's strategy wins and gives away, and the safe way to beat it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bluffsolve.analysis.opponents.field import Field, field_of
from bluffsolve.analysis.opponents.strategies import Strategy, Table
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import span
from bluffsolve.games.values import list_of, number, read
from bluffsolve.solver.arrays import Floats
from bluffsolve.solver.best_response import EXACT, best_values, certify

_SUSPECTS, _LEAKS = 100, 10


@dataclass(frozen=True, kw_only=True)
class Score:
    """Amounts are in the game's payoff units. `quality` and `error` are the solution's.

    Attributes:
        loss: how much less the seat wins against the solution than the solution itself does.
        exploitability: what best responses win, over the other seats' values in the solution.
        leaks: decisions, each with how far `exploitability` falls if it alone follows the solution.
        best_response: by seat, the table that wins most; empty for the scored seat.
    """

    loss: float
    exploitability: float
    leaks: list[tuple[str, float]]
    quality: str
    error: float
    best_response: list[Table] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Response:
    """A strategy that is exploitable by at most `cap`, and its gain over the solution's."""

    cap: float
    gain: float
    exploitability: float
    quality: str
    error: float
    strategy: Table = field(repr=False)


def payoffs(solution: Solution, *strategies: Strategy) -> tuple[float, ...]:
    """Return what each seat expects, given one strategy a seat."""
    on = field_of(solution)
    if len(strategies) != on.tree.form.players:
        raise ParameterError(
            f"Give {on.tree.form.players} strategies after the solution, one a seat."
        )
    profile = on.profile
    for seat, strategy in enumerate(strategies):
        profile = on.with_strategy(profile, seat, strategy)
    return certify(on.tree.form, profile).value


def score(solution: Solution, strategy: Strategy, seat: int) -> Score:
    """Measure one seat's strategy. Where it names no move, the solution's is played."""
    on = field_of(solution)
    form, seat = on.tree.form, on.seat(seat)
    profile, values = on.with_strategy(on.profile, seat, strategy), certify(form, on.profile).value
    total, plan, leaks = _exploitability(on, profile, seat, values), form.plan(profile), []

    def departure(infoset: int) -> float:
        apart = np.abs(profile[on.part(infoset)] - on.profile[on.part(infoset)]).sum()
        return float(plan[form.parents[infoset]] * apart)

    for infoset in sorted(filter(departure, on.infosets(seat)), key=departure)[-_SUSPECTS:]:
        mended = profile.copy()
        mended[on.part(infoset)] = on.profile[on.part(infoset)]
        saved = total - _exploitability(on, mended, seat, values)
        leaks += [(on.tree.keys[infoset], saved)] * (saved > EXACT * span(solution.game))
    best, replies = best_values(form, profile), np.zeros(form.sequences)
    for infoset in range(len(form.parents)):
        replies[on.part(infoset).start + best[on.part(infoset)].argmax()] = 1.0
    return Score(
        loss=values[seat] - certify(form, profile).value[seat],
        exploitability=total,
        leaks=sorted(leaks, key=lambda leak: -leak[1])[:_LEAKS],
        quality=solution.quality,
        error=solution._gap,
        best_response=[{} if s == seat else on.table(replies, s) for s in range(form.players)],
    )


def _exploitability(on: Field, profile: Floats, seat: int, values: Sequence[float]) -> float:
    form = on.tree.form
    gains = form.shift + form.scale * best_values(form, profile)[: form.players] - values
    return max(float(gains.sum() - gains[seat]), 0.0)


def exploit(
    solution: Solution, opponent: Strategy, seat: int, caps: Sequence[float]
) -> list[Response]:
    """For each cap on a seat's own exploitability, find what wins most against an opponent."""
    on = field_of(solution)
    form, seat = on.tree.form, on.seat(seat)
    caps = read("caps", caps, list_of(number("a number of at least 0", lambda cap: cap >= 0)))
    plans, values = on.safe_plans(seat), certify(form, on.profile).value
    profile, own = on.with_strategy(on.profile, 1 - seat, opponent), form.sequences_of(seat)
    gains, before, responses = form.earnings(form.plan(profile)), certify(form, profile).value, []
    for cap in caps:
        profile[own] = plans.best_for(gains, min(cap, span(solution.game)))[own]
        unreached = np.repeat(form.plan(profile)[form.parents] == 0, np.diff(form.starts))
        at = form.players + np.flatnonzero(unreached)
        at = at[(own.start <= at) & (at < own.stop)]
        profile[at] = on.profile[at]
        response = Response(
            cap=cap,
            gain=certify(form, profile).value[seat] - before[seat],
            exploitability=_exploitability(on, profile, seat, values),
            quality=solution.quality,
            error=solution._gap,
            strategy=on.table(profile, seat),
        )
        responses.append(response)
    return responses
