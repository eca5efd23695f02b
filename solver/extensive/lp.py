"""The sequence-form linear programme of a two-player constant-sum game, on HiGHS.

An equilibrium may answer a move that the opponent never makes in any way that is bad enough for
the opponent, a dominated one included. So a second objective picks among the equilibria: the
opponent is made to tremble into every move, as in Miltersen and Sorensen (2010), "Computing a
Quasi-Perfect Equilibrium of a Two-Player Game". The result is kept only if it guarantees as much.
"""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import highspy
import numpy as np
from scipy.sparse import block_array, csr_array

from bluffsolve.games.errors import SolverError
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints
from bluffsolve.solver.runtime.budget import Budget

TREMBLES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)
GUARANTEE_SLACK = 1e-12
_OPTIONS = {
    "output_flag": False,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}
_PRIMAL_SIMPLEX = 4
_STATUS = highspy.HighsBasisStatus


class Basis(NamedTuple):
    """What is basic in one player's LP. Both arrays run over the sequences."""

    sequences: Flags  # the column of each of the player's own, and the row of each of the other's
    infosets: Flags  # at its first sequence: the row of an own infoset, or the column of another


def solve_lp(
    form: SequenceForm,
    budget: Budget,
    ranks: Ints | None = None,
    bases: Sequence[Basis | None] = (None, None),
) -> tuple[Floats, Floats]:
    """Return an equilibrium profile, and each seat as the other's strategy expects it to play."""
    profile, expected = np.ones(form.sequences), np.ones(form.sequences)
    for player in range(2):
        both = maximin(form, player, budget, ranks, bases[player])
        own, other = form.sequences_of(player), form.sequences_of(1 - player)
        profile[own], expected[other] = both[own], both[other]
    return profile, expected


def maximin(
    form: SequenceForm,
    player: int,
    budget: Budget,
    ranks: Ints | None = None,
    basis: Basis | None = None,
) -> Floats:
    """Return a profile: the player's safest strategy, and a trembling opponent that it answers.

    Args:
        ranks: the order in which HiGHS gets the sequences, which picks among tied solutions.
        basis: a feasible one to start from.

    Raises:
        SolverError: HiGHS did not prove a solution optimal within the budget.
    """
    highs, own, other, payoffs, _ = security_programme(form, player, ranks)

    def read(trembling: Floats) -> tuple[float, Floats]:
        solution, plans = highs.getSolution(), np.zeros(form.sequences)
        columns, duals = np.array(solution.col_value), np.array(solution.row_dual)
        plans[own] = np.where(columns[: len(own)] > 1e-13, columns[: len(own)], 0.0)
        plans[other] = np.abs(duals[: len(other)]) + trembling
        return columns[len(own)], form.normalised(plans)

    if basis:
        _start_from(highs, basis, own, other, *_infosets(form, player, ranks))
    run(highs, budget)
    uniform = form.plan(form.uniform())[other]
    security_level, plain = read(1e-9 * uniform)
    highs.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)
    for tremble in TREMBLES:
        _add_trembles(highs, uniform @ payoffs, tremble)
        try:
            run(highs, budget)
        except SolverError:
            break
        kept, refined = read(uniform)
        if kept >= security_level - GUARANTEE_SLACK:
            return refined
    return plain


def trembling_basis(
    form: SequenceForm, player: int, budget: Budget, ranks: Ints | None
) -> tuple[Basis, Floats]:
    """Return the optimal basis against the largest tremble, and a multiple of the other's plan."""
    highs, own, other, payoffs, _ = security_programme(form, player, ranks)
    _add_trembles(highs, form.plan(form.uniform())[other] @ payoffs, TREMBLES[0])
    run(highs, budget)
    found, plan = highs.getBasis(), np.zeros(form.sequences)
    columns, rows = (
        np.array([status.value for status in each]) == _STATUS.kBasic.value
        for each in (found.col_status, found.row_status)
    )
    own_infosets, other_infosets = _infosets(form, player, ranks)
    basis = Basis(*np.zeros((2, form.sequences), dtype=bool))
    basis.sequences[own], basis.infosets[other_infosets] = np.split(columns, [len(own)])
    basis.sequences[other], basis.infosets[own_infosets] = np.split(rows, [len(other)])
    plan[other] = np.abs(highs.getSolution().row_dual[: len(other)])
    return basis, plan


def _start_from(
    highs: Any, basis: Basis, own: Ints, other: Ints, own_infosets: Ints, other_infosets: Ints
) -> None:
    def statuses(basic: Flags, otherwise: Any) -> list[Any]:
        return [*map((otherwise, _STATUS.kBasic).__getitem__, basic.tolist())]

    start, (sequences, infosets) = highspy.HighsBasis(), basis
    start.col_status = statuses(sequences[own], _STATUS.kLower) + statuses(
        infosets[other_infosets], _STATUS.kZero
    )
    start.row_status = statuses(sequences[other], _STATUS.kUpper) + statuses(
        infosets[own_infosets], _STATUS.kLower
    )
    start.valid, start.alien = True, False
    highs.setBasis(start)
    highs.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)


def _add_trembles(highs: Any, against_uniform: Floats, tremble: float) -> None:
    # Divided by the tremble, so that rare decisions weigh more than HiGHS's tolerances.
    costs = np.append(against_uniform, 1 / tremble)
    highs.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), -costs)


def _infosets(form: SequenceForm, player: int, ranks: Ints | None) -> list[Ints]:
    """Return the first sequences of the player's infosets and the other's, in the LP's order."""
    found = [np.append(p, form.starts[slice(*form.owned[p : p + 2])]) for p in (player, 1 - player)]
    return found if ranks is None else [firsts[np.argsort(ranks[firsts])] for firsts in found]


def security_programme(
    form: SequenceForm, player: int, ranks: Ints | None = None
) -> tuple[Any, Any, Any, csr_array, float]:
    """Return the LP, both players' sequences, its payoffs, and their unit in scaled payoffs."""
    ranks = np.arange(form.sequences) if ranks is None else ranks
    (own, own_flow), (other, other_flow) = (_flow(form, p, ranks) for p in (player, 1 - player))
    unit, leaves = float(np.abs(form.weights[player]).max()) or 1.0, form.leaves.astype(np.int64)
    entries = form.weights[player] / unit, (leaves[:, 1 - player], leaves[:, player])
    payoffs = csr_array(entries, shape=(form.sequences,) * 2)[other][:, own]
    return _programme(own_flow, other_flow, payoffs), own, other, payoffs, unit


def _flow(form: SequenceForm, player: int, ranks: Ints) -> tuple[Any, csr_array]:
    """Return a player's sequences, and the matrix that maps a legal plan to (1, 0, 0, ...)."""
    part = form.sequences_of(player)
    sequences = np.concatenate([[player], np.arange(part.start, part.stop)])
    low, high = int(form.owned[player]), int(form.owned[player + 1])
    infosets = np.arange(1, high - low + 1)
    rows = np.concatenate(
        [[0], np.repeat(infosets, np.diff(form.starts[low : high + 1])), infosets]
    )
    columns = np.concatenate([sequences, form.parents[low:high]])
    entries = np.concatenate([np.ones(len(sequences)), -np.ones(high - low)])
    flow = csr_array((entries, (rows, columns)), shape=(high - low + 1, form.sequences))
    sequences = sequences[np.argsort(ranks[sequences])]
    return sequences, flow[np.argsort(ranks[np.append(player, form.starts[low:high])])][
        :, sequences
    ]


def _programme(own_flow: csr_array, other_flow: csr_array, payoffs: csr_array) -> Any:
    """Maximise what is guaranteed. The columns are the plan, then the other's infoset values."""
    matrix = block_array([[-payoffs, other_flow.T], [own_flow, None]], format="csc")
    plan, values = own_flow.shape[1], other_flow.shape[0]
    flows = np.eye(1, own_flow.shape[0])[0]
    lp = highspy.HighsLp()
    lp.num_row_, lp.num_col_ = matrix.shape
    lp.col_cost_ = -np.eye(1, plan + values, plan)[0]
    lp.col_lower_ = np.concatenate([np.zeros(plan), np.full(values, -np.inf)])
    lp.col_upper_ = np.full(plan + values, np.inf)
    lp.row_lower_ = np.concatenate([np.full(payoffs.shape[0], -np.inf), flows])
    lp.row_upper_ = np.concatenate([np.zeros(payoffs.shape[0]), flows])
    lp.a_matrix_.start_, lp.a_matrix_.index_ = matrix.indptr, matrix.indices
    lp.a_matrix_.value_ = matrix.data
    highs = highspy.Highs()
    for option, value in _OPTIONS.items():
        highs.setOptionValue(option, value)
    highs.passModel(lp)
    return highs


def run(highs: Any, budget: Budget) -> None:
    """Run HiGHS until it ends or the budget is spent. It never runs on after this call."""
    highs.setOptionValue("time_limit", highs.getRunTime() + max(budget.remaining, 0.0))
    budget.report("linear programme")
    # `startSolve` keeps Ctrl-C alive, but its lock allows one solve in the whole process. Ctrl-C
    # only reaches the main thread, so any other thread solves in place.
    if threading.current_thread() is threading.main_thread() and not highs.is_solver_running():
        highs.HandleUserInterrupt = True
        try:
            highs.startSolve()
            while not budget.spent and not highs.wait(0.05)[0]:
                budget.report("linear programme")
        finally:
            highs.cancelSolve()
            highs.wait()
    else:
        highs.cbSimplexInterrupt.clear()
        highs.cbSimplexInterrupt.subscribe(lambda event: event.interrupt(budget.spent))
        highs.run()
        highs.resetThreadScheduler(False)  # as `startSolve` does, against a deadlock on Windows
    status = highs.getModelStatus()
    if status == highspy.HighsModelStatus.kOptimal:
        return
    if budget.interrupted:
        cause = "was interrupted"
    elif budget.spent or status == highspy.HighsModelStatus.kTimeLimit:
        cause = f"did not finish in max_seconds={budget.max_seconds:g}"
    else:
        cause = f"failed ({highs.modelStatusToString(status)})"
    raise SolverError(
        f"The LP {cause}, so it has no answer. The method 'dcfr' gives a bounded one at any time."
    )
