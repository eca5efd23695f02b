"""Measures the engine for ordinary trees against an earlier commit. Run it on an idle machine.

python benchmarks/ordinary_tree.py [speed] [race] [threads] [exact]
"""

import hashlib
import io
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from run import AUCTIONS, GAMES, alone, report

BASELINE = "5aee48e"
TOL = 1e-3
_SIX = [1, 1, 2, 2, 3, 3]
_GOOFSPIEL = "openspiel:goofspiel(num_cards={},imp_info=true,{})"
_BATTLESHIP = (
    "openspiel:battleship(board_width=2,board_height=2,ship_sizes=[2],ship_values=[1],"
    "num_shots=3,allow_repeated_shots=false)"
)
WIDER: dict[str, tuple[str, dict[str, Any]]] = {
    **{name.partition("(")[0]: (f"openspiel:{name}", {}) for name in GAMES},
    **{f"{name} {p}": (name, {"preset": p}) for name in AUCTIONS for p in ("duel", "trio")},
    "Bidding War, 2 battles": ("bidding_war", {"deck": _SIX, "battles": 2, "max_bids": 1}),
    "Bidding War, 8 cards": ("bidding_war", {"deck": [*_SIX, 4, 4], "battles": 1, "max_bids": 2}),
    "Bidding War, 3 players": (
        "bidding_war",
        {"deck": [1, 2, 3] * 3, "players": 3, "battles": 1, "max_bids": 1},
    ),
    "goofspiel, random order": (_GOOFSPIEL.format(4, "points_order=random"), {}),
    "goofspiel, 3 players": (_GOOFSPIEL.format(4, "points_order=descending,players=3"), {}),
    "kuhn_poker, 4 players": ("openspiel:kuhn_poker(players=4)", {}),
    "liars_dice, 5 sides": ("openspiel:liars_dice(dice_sides=5)", {}),
    "battleship": (_BATTLESHIP, {}),
    "blotto": ("openspiel:blotto(coins=12,fields=3)", {}),
    "sheriff": ("openspiel:sheriff", {}),
}
LARGE = {
    "goofspiel, 6 cards": _GOOFSPIEL.format(6, "points_order=descending"),
    "liars_dice, 7 sides": "openspiel:liars_dice(dice_sides=7)",
    "leduc_poker, 3 players": "openspiel:leduc_poker(players=3)",
}


def check_out(folder: str) -> str:
    """Put the baseline into a folder, as a package that can be imported from there."""
    root, package = Path(__file__).parents[1], Path(folder, "bluffsolve")
    for tree, paths in ((f"{BASELINE}:api", []), (BASELINE, ["analysis", "games", "solver"])):
        archive = subprocess.check_output(["git", "archive", tree, *paths], cwd=root)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(package, filter="data")
    return folder


def _engine(baseline: str | None = None) -> SimpleNamespace:
    """Import this checkout's engine, or the baseline's. Call it once, in a fresh process."""
    modules = ["extensive.tree", "extensive.engine", "extensive.refinement", "runtime.budget"]
    if baseline:
        sys.path.insert(0, baseline)
        modules = ["tree", "engine", "refine", "budget"]
    names = {"load_game": import_module("bluffsolve").load_game}
    for module in modules:
        names |= vars(import_module(f"bluffsolve.solver.{module}"))
    return SimpleNamespace(**names)


def _median(job: Callable[[], object], repeats: int) -> float:
    job()  # loads the kernels
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def seconds_to_tol(name: str, baseline: str | None, threads: int) -> tuple[float, str]:
    """Time what `auto` does once the game is read. Also return a hash of the profile."""
    os.environ["BLUFFSOLVE_THREADS"] = str(threads)
    engine, method = _engine(baseline), "dcfr" if baseline else "auto"
    tree = engine.compile_game(engine.load_game(name))
    answer = engine.solve_tree(tree, method, engine.Budget(TOL))
    assert answer.certificate.nash_conv <= TOL
    repeats = 15 if len(tree.codes) < 500_000 else 5
    seconds = _median(lambda: engine.solve_tree(tree, method, engine.Budget(TOL)), repeats)
    return seconds, hashlib.sha256(answer.profile.tobytes()).hexdigest()


def seconds_by_method(name: str, params: dict[str, Any], share: float) -> dict[str, float]:
    """Time each method to a share of the payoffs' spread. It is given up after a second."""
    engine, found = _engine(), {}
    tree = engine.compile_game(engine.load_game(name, **params))
    for method in ("auto", *engine.ENTRANTS, "pcfr+", "dcfr"):
        engine.solve_tree(tree, method, engine.Budget(share * tree.form.span, max_iterations=1))
        budget = engine.Budget(share * tree.form.span, max_seconds=1)
        with budget.running():
            engine.solve_tree(tree, method, budget)
        found[method] = budget.seconds
    return found


def seconds_to_exact(name: str, baseline: str | None) -> tuple[float, float, float]:
    """Return the seconds of reading a duel and of the rest of its solve, and the NashConv."""
    engine = _engine(baseline)
    for preset in ("tiny", "duel"):  # the first loads the kernels and HiGHS
        budget = engine.Budget(2e-4)
        with budget.running():
            tree = engine.compile_game(engine.load_game(name, preset=preset))
            reading = budget.seconds
            answer = engine.solve_tree(tree, "lp", budget, fall_back=True)
            gap = engine.refine(tree, answer, budget.tol).certificate.nash_conv
    return reading, budget.seconds - reading, gap


def speed(baseline: str) -> None:
    print(f"to NashConv {TOL} on one thread, against {BASELINE}")
    for game in GAMES:
        # The two take turns, and each keeps its best median, since the machine's speed drifts.
        turns = [
            alone(seconds_to_tol, f"openspiel:{game}", b, 1)[0][0] for b in [baseline, None] * 3
        ]
        old, new = min(turns[::2]), min(turns[1::2])
        measured = f"{1e3 * old:.1f} to {1e3 * new:.1f} ms: {new / old:.2f}"
        for target in (0.5, 0.2) if game == "liars_dice" else (0.5,):
            report(game.partition("(")[0], measured, f"{target}", new <= target * old)


def race(baseline: str) -> None:
    for share in (1e-4, 1e-6):
        print(
            f"to {share} of the spread: auto's time, over the best named method's and over dcfr's"
        )
        ratios = []
        for what, (name, params) in WIDER.items():
            found = alone(seconds_by_method, name, params, share)[0]
            auto = found.pop("auto")
            best = min(found, key=found.__getitem__)
            ratios.append((auto / found[best], auto / found["dcfr"]))
            report(what, "{:.0f} ms, {:.2f}, {:.2f}".format(1e3 * auto, *ratios[-1]), best)
        means = map(statistics.geometric_mean, zip(*ratios, strict=True))
        report("geometric mean", "{:.2f}, {:.2f}".format(*means))


def threads(baseline: str) -> None:
    print(f"to NashConv {TOL} on one thread and on two")
    for what, name in LARGE.items():
        (one, first), (two, second) = (alone(seconds_to_tol, name, None, n)[0] for n in (1, 2))
        report(what, f"{one:.3f}, {two:.3f} s: {one / two:.2f} times", "1.6", one >= 1.6 * two)
        report("  the same result, bit for bit", str(first == second), "True", first == second)


def exact(baseline: str) -> None:
    print(f"the duels, exactly, against {BASELINE}")
    for name in AUCTIONS:
        old, new = (alone(seconds_to_exact, name, b)[0] for b in (baseline, None))
        for what, first in (("after reading the game", 1), ("with reading the game", 0)):
            before, after = sum(old[first:2]), sum(new[first:2])
            measured = f"{before:.1f} to {after:.1f} s: {after / before:.2f}, gap {new[2]:.0e}"
            report(f"{name}, {what}", measured, "0.33", after <= before / 3 and new[2] < 1e-9)


def main() -> None:
    parts = {part.__name__: part for part in (speed, race, threads, exact)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"Unknown part {unknown.pop()!r}. Choose from: {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as folder:
        baseline = check_out(folder)
        for name in sys.argv[1:] or parts:
            parts[name](baseline)


if __name__ == "__main__":
    main()
