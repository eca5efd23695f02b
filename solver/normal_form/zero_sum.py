"""An exact solver for small zero-sum matrix games, quick enough to call millions of times."""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import kernel

TIE = 1e-13  # payoffs of about 1 that differ by less are equal
_TRIES, _GOOD_GAP = 6, 1e-12
_BASIC, _FREE, _TIGHT, _USED = range(2, 6)  # rows of `lines`


class Workspace(NamedTuple):
    """A matrix, its solution and the room to work it out. Each thread needs its own."""

    payoffs: Floats  # (rows, columns), to the row player
    mixes: Floats  # (2, the larger of these): the row player's, then the column player's
    tableau: Floats
    lines: Ints  # the rows and columns that survive, then the simplex's labels and marks
    worst_gap: Floats  # (1,): the largest NashConv of any matrix solved here


def make_workspace(rows: int, columns: int) -> Workspace:
    size = max(rows, columns)
    return Workspace(
        np.zeros((rows, columns)),
        np.zeros((2, size)),
        np.zeros((rows + 1, columns + 1)),
        np.zeros((6, size), dtype=np.int64),
        np.zeros(1),
    )


@kernel(_nrt=False)
def matrix_value(workspace: Workspace) -> float:
    """Return the game's value. A saddle point gives it at once, and leaves `mixes` as they were."""
    payoffs = workspace.payoffs
    low, high = -np.inf, np.inf
    for row in range(payoffs.shape[0]):
        minimum = np.inf
        for column in range(payoffs.shape[1]):
            minimum = min(minimum, payoffs[row, column])
        low = max(low, minimum)
    for column in range(payoffs.shape[1]):
        maximum = -np.inf
        for row in range(payoffs.shape[0]):
            maximum = max(maximum, payoffs[row, column])
        high = min(high, maximum)
    if high - low > TIE:
        return solve_matrix(workspace)
    workspace.worst_gap[0] = max(workspace.worst_gap[0], high - low)
    return low


@kernel(_nrt=False)
def solve_matrix(workspace: Workspace) -> float:
    """Fill `mixes` with an equilibrium that plays no dominated action, and return its value.

    The mixes are measured against the whole matrix, so a fault shows in `worst_gap`.
    """
    rows, columns = _drop_dominated(workspace.payoffs, workspace.lines)
    low = high = 0.0
    for attempt in range(_TRIES):
        _set_up(workspace, rows, columns, attempt > 0)
        _simplex(workspace.tableau, workspace.lines, rows, columns)
        _read_mixes(workspace, rows, columns)
        low, high = _security_levels(workspace.payoffs, workspace.mixes)
        if high - low <= _GOOD_GAP:
            break
    workspace.worst_gap[0] = max(workspace.worst_gap[0], high - low)
    return (low + high) / 2


@kernel(_nrt=False)
def _drop_dominated(payoffs: Floats, lines: Ints) -> tuple[int, int]:
    """List the rows and columns that survive iterated weak dominance, and return their counts."""
    rows, columns = payoffs.shape
    for line in range(lines.shape[1]):
        lines[0, line] = lines[1, line] = line
    while True:
        # Both sides judge the same matrix. A dropped line moves just past the end of its list.
        kept_rows = _drop(payoffs, lines, 0, rows, columns)
        kept_columns = _drop(payoffs, lines, 1, columns, rows)
        if kept_rows + kept_columns == rows + columns:
            return rows, columns
        rows, columns = kept_rows, kept_columns


@kernel(_nrt=False)
def _drop(payoffs: Floats, lines: Ints, side: int, count: int, others: int) -> int:
    for place in range(count - 1, -1, -1):
        own = lines[side, place]
        for rival_place in range(count):
            rival = lines[side, rival_place]
            dominated = rival != own
            for other_place in range(others):
                other = lines[1 - side, other_place]
                if side == 0:
                    dominated &= payoffs[own, other] <= payoffs[rival, other] + TIE
                else:
                    dominated &= payoffs[other, own] >= payoffs[other, rival] - TIE
                if not dominated:
                    break
            if dominated:
                count -= 1
                lines[side, place], lines[side, count] = lines[side, count], own
                break
    return count


@kernel(_nrt=False)
def _set_up(workspace: Workspace, rows: int, columns: int, keep_basis: bool) -> None:
    """Write the LP: maximise sum(y) with Ay <= 1, for A scaled to [1, 2].

    Going back to the last basis by the largest pivots sheds the rounding errors of the way there.
    """
    payoffs, _, tableau, lines, _ = workspace
    for line in range(lines.shape[1]):
        lines[_TIGHT, line] = lines[_USED, line] = 0
    if keep_basis:
        for column in range(columns):
            if lines[_FREE, column] >= columns:
                lines[_TIGHT, lines[_FREE, column] - columns] = 1
        for row in range(rows):
            if lines[_BASIC, row] < columns:
                lines[_USED, lines[_BASIC, row]] = 1
    low, high = np.inf, -np.inf
    for row in range(rows):
        for column in range(columns):
            entry = tableau[row, column] = payoffs[lines[0, row], lines[1, column]]
            low, high = min(low, entry), max(high, entry)
    scale = 1 / max(high - low, TIE)
    for row in range(rows):
        for column in range(columns):
            tableau[row, column] = 1 + (tableau[row, column] - low) * scale
        tableau[row, columns], lines[_BASIC, row] = 1.0, columns + row
    for column in range(columns):
        tableau[rows, column], lines[_FREE, column] = -1.0, column
    tableau[rows, columns] = 0.0
    while keep_basis:
        largest, leaves, enters = TIE, -1, -1
        for row in range(rows):
            for column in range(columns):
                size = abs(tableau[row, column])
                if lines[_TIGHT, row] and lines[_USED, column] and size > largest:
                    largest, leaves, enters = size, row, column
        if leaves < 0:
            break
        lines[_TIGHT, leaves] = lines[_USED, enters] = 0
        _pivot(tableau, lines, rows, columns, leaves, enters)


@kernel(_nrt=False)
def _simplex(tableau: Floats, lines: Ints, rows: int, columns: int) -> None:
    """Pivot to the optimum. A dual step mends a basis that rounding has made infeasible.

    The ratio test is that of Harris (1973): of nearly tied pivots it takes the largest.
    """
    for _ in range(20 * (rows + columns)):
        worst, leaves, enters = -TIE, -1, -1
        for column in range(columns):
            if tableau[rows, column] < worst:
                worst, enters = tableau[rows, column], column
        for row in range(rows):
            if tableau[row, columns] < worst:
                worst, leaves, enters = tableau[row, columns], row, -1
        if enters < 0 and leaves < 0:
            return
        dual, bound, largest = enters < 0, np.inf, 0.0
        for choosing in (False, True):
            for line in range(columns if dual else rows):
                pivot = -tableau[leaves, line] if dual else tableau[line, enters]
                room = max(tableau[rows, line] if dual else tableau[line, columns], 0.0)
                if pivot > TIE and not choosing:
                    bound = min(bound, (room + TIE) / pivot)
                elif pivot > max(TIE, largest) and room / pivot <= bound:
                    largest, leaves, enters = (
                        pivot,
                        leaves if dual else line,
                        line if dual else enters,
                    )
        if not largest:
            return
        _pivot(tableau, lines, rows, columns, leaves, enters)


@kernel(_nrt=False)
def _read_mixes(workspace: Workspace, rows: int, columns: int) -> None:
    _, mixes, tableau, lines, _ = workspace
    for line in range(mixes.shape[1]):
        mixes[0, line] = mixes[1, line] = 0.0
    for column in range(columns):
        if lines[_FREE, column] >= columns:
            mixes[0, lines[0, lines[_FREE, column] - columns]] = tableau[rows, column]
    for row in range(rows):
        if lines[_BASIC, row] < columns:
            mixes[1, lines[1, lines[_BASIC, row]]] = tableau[row, columns]
    for side in range(2):
        total = 0.0
        for line in range(mixes.shape[1]):
            mixes[side, line] = mixes[side, line] if mixes[side, line] > TIE else 0.0
            total += mixes[side, line]
        if not total:
            mixes[side, 0] = total = 1.0
        for line in range(mixes.shape[1]):
            mixes[side, line] /= total


@kernel(_nrt=False)
def _pivot(tableau: Floats, lines: Ints, rows: int, columns: int, leaves: int, enters: int) -> None:
    lines[_BASIC, leaves], lines[_FREE, enters] = lines[_FREE, enters], lines[_BASIC, leaves]
    inverse = 1 / tableau[leaves, enters]
    tableau[leaves, enters] = 1.0
    for column in range(columns + 1):
        tableau[leaves, column] *= inverse
    for row in range(rows + 1):
        if row != leaves:
            factor = tableau[row, enters]
            tableau[row, enters] = 0.0
            for column in range(columns + 1):
                tableau[row, column] -= factor * tableau[leaves, column]


@kernel(_nrt=False)
def _security_levels(payoffs: Floats, mixes: Floats) -> tuple[float, float]:
    """Return the least that the row player's mix wins, and the most that the other's loses."""
    low, high = np.inf, -np.inf
    for column in range(payoffs.shape[1]):
        total = 0.0
        for row in range(payoffs.shape[0]):
            total += mixes[0, row] * payoffs[row, column]
        low = min(low, total)
    for row in range(payoffs.shape[0]):
        total = 0.0
        for column in range(payoffs.shape[1]):
            total += mixes[1, column] * payoffs[row, column]
        high = max(high, total)
    return low, high
