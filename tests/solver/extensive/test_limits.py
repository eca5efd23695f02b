"""Limits in work repeat a result on any load, and HiGHS stops when it is told to."""

import itertools
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bluffsolve as bs
from bluffsolve.solver.extensive import lp
from bluffsolve.solver.extensive.correlated import correlate
from bluffsolve.solver.extensive.engine import solve_tree
from bluffsolve.solver.extensive.size import Size, check_size, measure
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget


def clocks():
    """A clock that stands still, and two that jump by anything from a microsecond to a minute."""
    yield lambda: 0.0
    for rng in map(random.Random, range(2)):
        yield itertools.accumulate(10 ** rng.uniform(-6, 2) for _ in itertools.count()).__next__


@pytest.fixture(scope="module")
def tree(leduc):
    return compile_game(leduc)


@pytest.mark.parametrize("method", ["cfr", "dcfr", "mccfr"])
@pytest.mark.parametrize("limits", [{"max_iterations": 777}, {"tol": 0.1}])
def test_the_pace_changes_nothing(tree, method, limits):
    first, *others = (solve_tree(tree, method, Budget(**limits, clock=c)) for c in clocks())
    assert first.memory.iterations == limits.get("max_iterations", first.memory.iterations)
    for other in others:
        assert np.array_equal(first.profile, other.profile)
        assert other.memory.iterations == first.memory.iterations


def test_max_iterations_counts_this_run_and_does_not_cut_the_lp_short(tree, monkeypatch):
    start = solve_tree(tree, "dcfr", Budget(max_iterations=5))
    assert solve_tree(tree, "dcfr", Budget(max_iterations=7), start=start).memory.iterations == 12
    exact = solve_tree(tree, "lp", Budget(max_iterations=1), fall_back=True)
    assert exact.certificate.nash_conv < 1e-12
    monkeypatch.setitem(lp._OPTIONS, "simplex_iteration_limit", 3)
    answer = solve_tree(tree, "lp", Budget(max_iterations=130), fall_back=True)
    assert (answer.method, answer.memory.iterations) == ("sapdcfr", 130)


def test_the_correlated_gap_repeats(tree):
    memory = solve_tree(tree, "cfr", Budget(max_iterations=20)).memory

    def gap(iterations, clock):
        return correlate(tree.form, "cfr", memory, Budget(max_iterations=iterations, clock=clock))

    assert len({gap(40, clock) for clock in clocks()}) == 1
    assert gap(40, float) != gap(41, float)


def test_a_refusal_depends_on_the_size_alone(leduc):
    assert measure(leduc) == measure(leduc)
    check_size(leduc, Size(400 * 400, exact=False), 0.001)
    with pytest.raises(bs.BluffsolveError, match="12 s or more to read"):
        check_size(leduc, Size(6e6, exact=False), 1)


def test_several_threads_solve_lps_at_once(tree):
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(solve_tree, tree, "lp", Budget()) for _ in range(2)]
        answers = [solve_tree(tree, "lp", Budget()), *(job.result() for job in jobs)]
    assert all(answer.certificate.nash_conv < 1e-12 for answer in answers)


CTRL_C = """
import signal, sys, threading
import numpy as np
from bluffsolve.games.errors import SolverError
from bluffsolve.solver.extensive.lp import maximin
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.budget import Budget, Watcher

class PressWhileRunning(Watcher):
    def progress(self, stage, done, gap):
        if threading.active_count() > 1:
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
n = 700
paid = np.random.default_rng(0).normal(size=n * n)
form = SequenceForm.build(
    owned=np.uint32([0, 1, 2]), starts=np.uint32([2, 2 + n, 2 + 2 * n]), parents=np.uint32([0, 1]),
    leaves=np.uint32(np.argwhere(np.ones((n, n))) + [2, 2 + n]), chances=np.ones(n * n),
    payoffs=np.array([paid, -paid]),
)
budget = Budget(watcher=PressWhileRunning())
try:
    if sys.argv[1] == "in order":
        with budget.interruptible():
            maximin(form, 0, budget)
    else:
        maximin(form, 0, budget)
except (SolverError, KeyboardInterrupt) as error:
    print(repr(error), "threads:", threading.active_count())
"""


@pytest.mark.parametrize(
    ("how", "words"), [("in order", "was interrupted"), ("at once", "KeyboardInterrupt")]
)
def test_ctrl_c_stops_highs_before_the_process_exits(how, words):
    done = subprocess.run(
        [sys.executable, "-c", CTRL_C, how], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert words in done.stdout
    assert done.stdout.endswith("threads: 1\n")
