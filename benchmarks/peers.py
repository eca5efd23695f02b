"""Times one solver on one OpenSpiel game. Each function runs in a process of its own.

A peer is charged for its iterations alone. bluffsolve is charged for its best responses too.
"""

import contextlib
import importlib
import io
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pyspiel

TOL = 1e-3
REPEATS = 9
NOREGRET_PYTHON = os.environ.get("NOREGRET_PYTHON")  # an interpreter that has noregret


class Timing(NamedTuple):
    solving: float
    whole: float  # with reading the game
    nash_conv: float
    method: str


def bluffsolve(name: str) -> Timing:
    import bluffsolve as bs
    from bluffsolve.solver.extensive.engine import solve_tree
    from bluffsolve.solver.extensive.tree import compile_game
    from bluffsolve.solver.runtime.budget import Budget

    game = bs.load_game(f"openspiel:{name}")
    solution, tree = bs.solve(game, tol=TOL), compile_game(game)  # also loads the kernels
    solving = _median(lambda: solve_tree(tree, "auto", Budget(TOL)))
    whole = _median(lambda: bs.solve(game, tol=TOL))
    return Timing(solving, whole, solution.nash_conv, solution.method)


def openspiel(name: str) -> Timing:
    game = pyspiel.load_game_as_turn_based(name)
    start = time.perf_counter()
    solver = pyspiel.CFRPlusSolver(game)
    reading = time.perf_counter() - start
    solving, gap = _iterate(
        solver.evaluate_and_update_policy, lambda: pyspiel.nash_conv(game, solver.average_policy())
    )
    return Timing(solving, reading + solving, gap, "CFR+")


def liteefg(name: str) -> Timing:
    """Return the best of three algorithms, on one thread or all. A slower one is given up."""
    best = Timing(float("inf"), float("inf"), float("inf"), "")
    with tempfile.TemporaryDirectory() as home, contextlib.redirect_stdout(io.StringIO()):
        os.environ["HOME"] = home  # it writes each game to a file there
        cores = os.cpu_count() or 1
        for algorithm, threads in (
            ("DCFR", cores),
            ("DCFR", 1),
            ("CFRplus", cores),
            ("PCFR", cores),
        ):
            timing = _liteefg(name, algorithm, threads, best.solving)
            if timing.nash_conv <= TOL and timing.solving < best.solving:
                best = timing
    return best


def noregret(name: str) -> tuple[Timing, float]:
    """Return the better of two algorithms, and the peak of its process in MB."""
    script = Path(__file__).with_name("noregret_peer.py")
    game = str(pyspiel.load_game_as_turn_based(name))
    timing, peak = json.loads(subprocess.check_output([str(NOREGRET_PYTHON), script, game]))
    return Timing(*timing), peak


def _liteefg(name: str, algorithm: str, threads: int, limit: float) -> Timing:
    library: Any = importlib.import_module("LiteEFG")
    library.set_threads(threads)
    start = time.perf_counter()
    env = library.OpenSpielEnv(pyspiel.load_game(name), traverse_type="Enumerate")
    graph = importlib.import_module(f"LiteEFG.baselines.{algorithm}").graph()
    env.set_graph(graph)
    reading = time.perf_counter() - start
    # Its DCFR keeps an average of its own; for the others the environment keeps one.
    own = algorithm == "DCFR"
    strategy = graph.current_strategy("average-iterate") if own else graph.current_strategy()

    def step() -> None:
        graph.update_graph(env)
        if not own:
            env.update_strategy(strategy)

    def measure() -> float:
        return float(sum(env.exploitability(strategy, "default" if own else "linear-avg-iterate")))

    solving, gap = _iterate(step, measure, limit)
    return Timing(solving, reading + solving, gap, f"{algorithm}, threads={threads}")


def _iterate(
    step: Callable[[], object], measure: Callable[[], float], limit: float = float("inf")
) -> tuple[float, float]:
    seconds, gap = 0.0, float("inf")
    while gap > TOL and seconds < limit:
        start = time.perf_counter()
        for _ in range(5 if gap < 1.5 * TOL else 25):
            step()
        seconds += time.perf_counter() - start
        gap = measure()
    return seconds, gap


def _median(job: Callable[[], object]) -> float:
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)
