"""Makes a two-player game of payoff matrices. Seat 0 picks a row, and seat 1 a column."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.efg.game import EfgGame
from bluffsolve.games.efg.strategic import MAX_ENTRIES, StrategicForm, check_entries
from bluffsolve.games.efg.tokens import read_number
from bluffsolve.games.errors import ParameterError, short_repr
from bluffsolve.games.values import optional, read_all

_NO_ACTION = re.compile(r"(grand |sub|row |col\w* )?(total|sum)s?:?|unnamed: \d+|index|id")
_STATISTIC = re.compile(r"(row |col\w* )?(all|mean|average|avg|m(in|ax)(imum|ima)?):?|")


def skipped(value: object) -> set[str]:
    """Read the parameter `skip`: line numbers and labels, with commas between them, or none."""
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    if optional(str)(value) is None:
        return set()
    return {str(item).strip().lower() for item in items}


def matrix_of(values: Any, **params: object) -> EfgGame:
    """Read lists, an array or a frame. It may hold pairs, or be a pair of matrices."""
    skip = read_all("parameter", params, {"skip": skipped}).get("skip")
    try:
        payoffs = np.array(_numbers(values, 0, [3 * MAX_ENTRIES]), float)
    except (TypeError, ValueError):
        payoffs = np.empty(0)
    parts = [values]
    if payoffs.ndim == 3 and len(payoffs) == 2 and _is_two_matrices(values, payoffs.shape):
        parts, payoffs = [*values], np.moveaxis(payoffs, 0, -1)
    if payoffs.ndim < 2 or payoffs.shape[2:] not in ((), (2,)) or not payoffs.size:
        raise ParameterError(
            f"{short_repr(values)} is no game. Give a game's name, a file, or a payoff matrix: "
            "rows of equal length, with a number or a pair of numbers in each place."
        )
    labels = [([*part.index], [*part.columns]) for part in parts if hasattr(part, "iloc")]
    if labels[1:] and labels[0] != labels[1]:
        raise ParameterError("The two frames differ in their labels. Give both the same, in order.")
    rows, columns = labels[0] if labels else ((), ())
    return matrix_game(payoffs, rows, columns, skip, [])


def _numbers(values: Any, depth: int, room: list[int]) -> Any:
    """Copy nested values into lists of floats. `room` counts down the items still allowed."""
    if hasattr(values, "shape"):
        check_entries(int(np.prod(values.shape)) // (2 if len(values.shape) == 3 else 1))
        if hasattr(values, "to_numpy") or isinstance(values, np.matrix):
            values = np.asarray(values)
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        if (number := read_number(str(values))) is None:
            raise ValueError
        return number
    if depth == 3:
        raise ValueError
    items = [*islice(values, MAX_ENTRIES + 1)]
    room[0] -= len(items)
    if room[0] < -MAX_ENTRIES or len(items) > MAX_ENTRIES:
        check_entries(MAX_ENTRIES + 1)
    if not depth and items and isinstance(items[0], list | tuple):
        check_entries(len(items) * len(items[0]))
    return [_numbers(item, depth + 1, room) for item in items]


def _is_two_matrices(values: Any, shape: tuple[int, ...]) -> bool:
    """Tell (A, B) from two rows of pairs."""
    if not isinstance(values, Sequence | np.ndarray):
        return False
    if shape[2] != 2 or (isinstance(values, Sequence) and hasattr(values[0], "shape")):
        return True
    pairs = isinstance(values[0], Sequence) and isinstance(values[0][0], tuple)
    if isinstance(values, tuple) == pairs:
        raise ParameterError(
            "This may be a matrix for each player, or two rows of pairs. Give matrices as a tuple "
            "of arrays, (A, B), or pairs as tuples in lists, [[(4, 4), (0, 6)], ...]."
        )
    return not pairs


def matrix_game(
    payoffs: NDArray[np.float64],
    rows: Sequence[object],
    columns: Sequence[object],
    skip: Collection[str] | None,
    notes: list[str],
) -> EfgGame:
    """Make the game, which is zero-sum unless `payoffs` has a third axis for the seats."""
    check_entries(payoffs.shape[0] * payoffs.shape[1])
    if payoffs.ndim == 2:
        payoffs = np.stack([payoffs, -payoffs], axis=-1)
    actions, unused = [], set(skip or ())
    for kind, labels in (("row", rows), ("column", columns)):
        if skip is None:
            _check_totals(kind, labels, payoffs[..., 0], notes)
        if left_out := [at for at, x in enumerate(labels) if str(x).lower() in (skip or ())]:
            notes += [f"The {kind} {short_repr(labels[at])} is left out." for at in left_out]
            unused -= {str(labels[at]).lower() for at in left_out}
            labels = [label for at, label in enumerate(labels) if at not in left_out]
            payoffs = np.delete(payoffs, left_out, axis=0)
        actions.append(labels or range(1, len(payoffs) + 1))
        payoffs = payoffs.swapaxes(0, 1)
    if unused or not payoffs.size:
        raise ParameterError("skip must name lines or labels of the table, and leave some payoffs.")
    title = "{} by {} matrix".format(*payoffs.shape)
    return StrategicForm(title, ("row", "column"), actions, payoffs).game(notes)


def _check_totals(
    kind: str, labels: Sequence[object], paid: NDArray[np.float64], notes: list[str]
) -> None:
    """Ask about a row that seems to sum up the others, or to number them."""
    names = [str(label).lower() for label in labels]
    doubtful = [name for name in names if _NO_ACTION.fullmatch(name)]
    others, last = paid[:-1], paid[-1]
    if len(others) > 1 and last.any():
        found = (others.sum(0), others.mean(0), others.min(0), others.max(0))
        matches = [np.allclose(last, statistic, rtol=0.02, atol=0) for statistic in found]
        if any(matches) and names and _STATISTIC.fullmatch(names[-1]):
            doubtful.append(names[-1])
        elif matches[0]:
            notes.append(f"The last {kind} is the sum of the others, and is read as an action.")
    if doubtful:
        raise ParameterError(
            f"The {kind} {short_repr(labels[names.index(doubtful[0])])} may be an action, or only "
            f"sum up or number the others. Give -p skip=none to keep it, or "
            f"-p {short_repr('skip=' + doubtful[0])} to leave it out."
        )
