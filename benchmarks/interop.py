"""Tries every OpenSpiel game, and times exports and sweeps."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack
from pathlib import Path

import bluffsolve as bs

_REASONS = (
    "too large",
    "more than 2,000 moves",
    "no information-state",
    "samples its chance",
    "perfect recall",
    "mean-field",
    "cannot load",
)


def registered() -> list[str]:
    import pyspiel

    return list(pyspiel.registered_names())


def attempt(name: str) -> tuple[str, float]:
    """Run the command line on a game. An outcome in capitals is a fault of ours."""
    line, start = ["solve", f"openspiel:{name}", "--max-seconds", "5"], time.perf_counter()
    try:
        ended = subprocess.run(
            [sys.executable, "-m", "bluffsolve", *line], capture_output=True, text=True, timeout=40
        )
        reason = next((reason for reason in _REASONS if reason in ended.stderr), "OTHER")
        outcome = {0: "solved", 2: reason}.get(ended.returncode, "CRASHED")
    except subprocess.TimeoutExpired:
        outcome = "HUNG"
    return outcome, time.perf_counter() - start


def export(saved: str, out: str | None) -> tuple[float, float]:
    """Return an export's seconds and megabytes. Without `out`, only load the solution."""
    solution, start = bs.load_solution(saved, progress=False), time.perf_counter()
    if out:
        bs.export(solution, out)
    return time.perf_counter() - start, Path(out or saved).stat().st_size / 1e6


def javascript(path: str) -> str:
    bot = Path(__file__).parent.parent / "examples" / "battle_bot.mjs"
    return subprocess.check_output(["node", bot, path, "10000000"], text=True).strip()


def grid(executor: Executor) -> None:
    params = {"deck": [1, 1, 2, 2, 3, 3], "battles": 1, "max_bids": 3}
    stakes = {"stake": range(1, 17)}
    rows = bs.sweep("bidding_war", stakes, params=params, method="dcfr", executor=executor)
    assert not any(row["failure"] for row in rows)


def deep_position(executor: Executor, rounds: int = 4) -> None:
    said = {"hands": "As Ks Qs Th Td/2c 2d 7h 8h Kd", "turned": "Kh", "vetoes": [1, 0]}
    bs.recommend(bs.load_game("dream_poker"), **said, rounds_left=rounds, executor=executor)


def timed_on(work: Callable[[Executor], None], kind: str, workers: int) -> float:
    """Time some work on workers of one thread each, once they have started."""
    from distributed import Client

    from bluffsolve.analysis.sweeps.executors import Processes

    os.environ["BLUFFSOLVE_THREADS"] = "1"
    with ExitStack() as stack:
        if kind == "dask":
            client = Client(n_workers=workers, threads_per_worker=1, dashboard_address=None)
            executor = stack.enter_context(client).get_executor(pure=False)
        else:
            executor = stack.enter_context(Processes(workers))
        deep_position(executor, 2)
        start = time.perf_counter()
        work(executor)
        return time.perf_counter() - start
