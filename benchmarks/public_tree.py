"""Measures the engine for public trees. Run it on an idle machine.

python benchmarks/public_tree.py [targets] [inner_loop] [sizes] [largest] [learned] [last_round]
"""

import importlib.util
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from run import AUCTIONS, alone, report

sys.path.append(str(Path(__file__).parents[1] / "examples"))
TOL = 1e-3  # of the payoff range, or as it is where peers run
# A game, with its seconds and its megabytes.
TARGETS: dict[str, tuple[tuple[str, dict[str, Any]], int, int]] = {
    "cabernet, one round": (("cabernet", {"players": 2, "rounds": 1}), 60, 2000),
    "cabernet duel, three rounds": (("cabernet", {"preset": "duel", "rounds": 3}), 60, 2000),
    "felix, one round": (("felix", {"players": 2, "rounds": 1}), 180, 4000),
    "liar's dice, two against one": (("dice", {"dice": (2, 1)}), 120, 2000),
}
GIVE_UP = 4.0  # seconds, after which a solver is not tried on the next size
# By game, how seldom a network must play a line for its best response to be only bounded.
UNLIKELY = dict(zip(TARGETS, (2e-5, 1e-4, 1e-4), strict=False))
TRAINING = 500  # iterations of self-play


def _game(name: str, params: dict[str, Any]) -> Any:
    import bluffsolve as bs

    if name != "dice":
        return bs.load_game(name, **params)
    from liars_dice import LiarsDice

    return LiarsDice(**params)


def solve(
    name: str, params: dict[str, Any], limits: dict[str, Any]
) -> tuple[float, Any, float, str]:
    """Return the seconds with reading, the bounds, the NashConv and the method."""
    import bluffsolve as bs

    game, start = _game(name, params), time.perf_counter()
    solution = bs.solve(game, **limits, progress="max_seconds" in limits)
    return time.perf_counter() - start, solution.bounds, solution.nash_conv, solution.method


def predicted(name: str, params: dict[str, Any]) -> dict[str, Any]:
    from bluffsolve.analysis.request import Request
    from bluffsolve.analysis.solving.planning import choose_plan, task_for

    return choose_plan(task_for(_game(name, params), Request())).to_dict()


def _measure(what: str, game: tuple[str, dict[str, Any]], limit: int, megabytes: int) -> None:
    plan, limits = alone(predicted, *game)[0], {"tol": 2 * TOL, "max_seconds": limit}
    print(f"{what}: about {plan['histories']:.0e} histories, by {plan['method']}")
    (seconds, (low, high), gap, _), peak = alone(solve, *game, limits)
    report("value", f"{low:.4f} to {high:.4f}", f"{2 * TOL} wide", gap <= 2 * TOL)
    report("time, with reading", f"{seconds:.1f} s", f"{limit} s", seconds <= limit)
    report("peak memory", f"{peak:.0f} MB", f"{megabytes:,} MB", peak <= megabytes)
    ratio = plan["memory_bytes"] / 1e6 / peak
    report("--dry-run, over that", f"{ratio:.2f}", "0.75 to 1.25", abs(ratio - 1) <= 0.25)


def targets() -> None:
    alone(solve, "dice", {"dice": (1, 1), "faces": 8}, {"max_iterations": 1})  # compiles kernels
    for what, target in TARGETS.items():
        _measure(what, *target)


def largest() -> None:
    _measure("liar's dice, two against two", ("dice", {"dice": (2, 2)}), 1800, 12_000)


def full_pass(threads: int) -> tuple[float, float]:
    """Return the bytes a second that CFR moves where it can skip nothing, and that numpy does."""
    os.environ["BLUFFSOLVE_THREADS"] = str(threads)
    from bluffsolve.solver.public_tree.cfr import PublicCfr, blank_memory
    from bluffsolve.solver.public_tree.declared import DeclaredGame
    from bluffsolve.solver.public_tree.engine import VARIANT
    from bluffsolve.solver.public_tree.tree import read_tree

    tree, ours, plain = read_tree(DeclaredGame(_game("dice", {"dice": (2, 2), "faces": 5}))), [], []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            (memory := blank_memory(tree))[1:] = 1e3  # every action then stays in play
            learner, start = PublicCfr(tree, VARIANT, memory, 1000), time.perf_counter()
            learner.step(pool)
            # The profile is read twice and written, and the other two rows are read and written.
            ours.append(7 * memory[0].nbytes / (time.perf_counter() - start))
            parts, start = np.array_split(memory.ravel(), threads), time.perf_counter()
            [*pool.map(lambda part: np.negative(part, out=part), parts)]
            plain.append(2 * memory.nbytes / (time.perf_counter() - start))
    return max(ours), max(plain)


def inner_loop() -> None:
    print("an iteration that skips nothing, against negating the same arrays in place")
    (one, _), (two, _) = found = [alone(full_pass, threads)[0] for threads in (1, 2)]
    for threads, (ours, plain) in enumerate(found, 1):
        report(
            f"{threads} threads", f"{ours / 1e9:.1f} of {plain / 1e9:.1f} GB/s, {ours / plain:.0%}"
        )
    report("two threads, over one", f"{two / one:.2f}", "1.6", two >= 1.6 * one)


def by_baseline(folder: str, name: str) -> tuple[float, Any, float, str]:
    sys.path.insert(0, folder)
    solve("openspiel:kuhn_poker", {}, {"method": "dcfr", "tol": TOL})
    return solve(name, {}, {"tol": TOL})


def warm_solve(name: str, params: dict[str, Any], method: str) -> tuple[float, Any, float, str]:
    """Leave out the imports and the loading of kernels, as for the peers."""
    solve("openspiel:liars_dice(dice_sides=4)", {}, {"method": method, "tol": TOL})
    return solve(name, params, {"method": method, "tol": TOL})


def sizes() -> None:
    import peers
    from ordinary_tree import BASELINE, check_out

    def ours(job: Callable[..., Any], *args: Any) -> tuple[float, float]:
        (seconds, *_), peak = alone(job, *args)
        return seconds, peak

    def theirs(job: Callable[[str], Any], name: str) -> tuple[float, float]:
        timing, peak = peers.noregret(name) if job is peers.noregret else alone(job, name)
        return timing.whole, peak

    with tempfile.TemporaryDirectory() as folder:
        check_out(folder)
        slow = set() if importlib.util.find_spec("LiteEFG") else {"LiteEFG"}
        slow |= set() if peers.NOREGRET_PYTHON else {"noregret"}
        for faces in range(4, 11):
            name, histories = f"liars_dice(dice_sides={faces})", faces**2 * 2 ** (2 * faces + 1)
            print(f"{name}, {histories:.0e} histories: to NashConv {TOL}, with reading")
            keys, native = {"dice": (1, 1), "faces": faces}, f"openspiel:{name}"
            runs = {
                "public tree, with keys": partial(ours, warm_solve, "dice", keys, "public"),
                "public tree, found": partial(ours, warm_solve, native, {}, "public"),
                "ordinary tree": partial(ours, warm_solve, native, {}, "auto"),
                f"commit {BASELINE}": partial(ours, by_baseline, folder, native),
                "OpenSpiel": partial(theirs, peers.openspiel, name),
                "LiteEFG": partial(theirs, peers.liteefg, name),
                "noregret": partial(theirs, peers.noregret, name),
            }
            for solver in [solver for solver in runs if solver not in slow]:
                seconds, peak = runs[solver]()
                report(solver, f"{seconds:.3g} s, {peak:.0f} MB")
                slow |= {solver} if seconds > GIVE_UP and "keys" not in solver else set()


def learned() -> None:
    import learned as jobs

    print(
        f"a network after {TRAINING} iterations: its NashConv, and what a learned exploiter finds"
    )
    for what, ((name, params), *_) in TARGETS.items():
        if name in AUCTIONS:
            unlikely = UNLIKELY[what]
            (low, high, found), _ = alone(
                jobs.measured, name, params, "estimate", TRAINING, unlikely
            )
            report(what, f"{low:.3f} to {high:.3f}; {found:.3f}")


def last_round() -> None:
    import learned as jobs

    print("a network's exact NashConv, without and with its last round solved again")
    for name, preset in (("cabernet", "tiny"), ("felix", "tiny"), ("felix", "duel")):
        (before, after), _ = alone(jobs.with_last_round, name, preset, 600, 0)
        report(f"{name} {preset}", f"{before:.4f}, {after:.4f}", "no higher", after < before + 1e-4)
    for name in AUCTIONS:
        (share, slowest), _ = alone(jobs.real_last_rounds, name, 25)
        measured = f"{share:.0%}, in {slowest:.1f} s at most"
        report(f"real {name}: decisions that are solved", measured, "all", share > 0.95)


if __name__ == "__main__":
    parts = {
        job.__name__: job for job in (targets, inner_loop, sizes, largest, learned, last_round)
    }
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"Unknown part {unknown.pop()!r}. Choose from: {', '.join(parts)}.")
    for name in sys.argv[1:] or parts:
        parts[name]()
