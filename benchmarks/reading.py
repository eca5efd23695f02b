"""Times reading the built-in games into a tree, and the compiling of a first solve.

python benchmarks/reading.py [reading] [compiling]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from run import alone, report

PACE, BASELINE, REPEATS = 2e6, "0effc19", 5
ROOT = Path(__file__).parents[1]
_WAR = {"deck": [1, 1, 2, 2, 3, 3]}
_POKER = {"ranks": "23", "hand_size": 2, "rounds": 2}
GAMES: dict[str, tuple[str, dict[str, Any]]] = {
    **{
        f"{name} {preset}": (name, {"preset": preset})
        for name in ("cabernet", "felix")
        for preset in ("tiny", "duel", "trio", "quartet")
    },
    "felix quartet, mice=2": ("felix", {"preset": "quartet", "mice": 2}),
    "bidding_war, a battle": ("bidding_war", _WAR | {"battles": 1}),
    "bidding_war, three players": (
        "bidding_war",
        {"deck": [1, 2, 3] * 3, "players": 3, "battles": 1, "max_bids": 2},
    ),
    "bidding_war, a match": ("bidding_war", _WAR | {"max_bids": 2}),
    "bidding_war, continuous": (
        "bidding_war",
        _WAR | {"max_bids": 1, "continuous": True, "battles": 2},
    ),
    "dream_poker": ("dream_poker", _POKER | {"vetoes": 0}),
    "dream_poker, a veto": ("dream_poker", _POKER | {"vetoes": [1, 0]}),
}
# Runs the command line, and prints the processor's seconds in compiling each kernel.
FIRST_RUN = """
import atexit, gc, sys, time
from numba.core import event

class Timer(event.Listener):
    starts, seconds = [], []
    def on_start(self, _):
        self.starts.append(time.thread_time())
    def on_end(self, _):
        start = self.starts.pop()
        if not self.starts:
            gc.collect(0)  # work that was only put off counts too
            self.seconds.append(time.thread_time() - start)

event.register("numba:compile", Timer())
atexit.register(lambda: print(*Timer.seconds))
from bluffsolve.cli import main
sys.argv[1:] = "solve bidding_war -p battles=1 --tol 1 --max-iterations 1".split()
main()
"""


def read(name: str, params: dict[str, Any]) -> tuple[int, float, float]:
    """Return a game's histories, and the seconds of `compile_game` and of the Python walk."""
    import bluffsolve as bs
    from bluffsolve.solver.extensive.size import Size
    from bluffsolve.solver.extensive.tree import compile_game

    def seconds(game: bs.Game) -> float:
        start = time.process_time()
        compile_game(game)
        return time.process_time() - start

    game = bs.load_game(name, **params)
    histories = len(compile_game(game, size=Size(2e5, exact=False)).codes)  # loads the kernels
    subclass = type("Walked", (type(game),), {})
    return histories, min(seconds(game) for _ in range(REPEATS)), seconds(subclass(**params))


def reading() -> None:
    print("reading a game with compile_game: histories a second, and against the Python walk")
    for what, game in GAMES.items():
        (histories, seconds, walk), _ = alone(read, *game)
        pace = histories / seconds
        measured = f"{pace / 1e6:.1f} million, {walk / seconds:.0f} times"
        report(f"{what} ({histories:,})", measured, f"{PACE / 1e6:.0f} million", pace >= PACE)


def compiling_seconds(source: Path) -> list[float]:
    """Run the main job from a folder of sources, with nothing in any cache."""
    with tempfile.TemporaryDirectory() as folder:
        (package := Path(folder, "bluffsolve")).mkdir()
        for part in (*source.glob("api/*"), *(source / n for n in ("games", "solver", "analysis"))):
            (package / part.name).symlink_to(part)
        caches = {"NUMBA_CACHE_DIR": f"{folder}/numba", "XDG_CACHE_HOME": f"{folder}/cache"}
        command = [sys.executable, "-c", FIRST_RUN]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | caches, check=True, capture_output=True
        )
    return [*map(float, done.stdout.splitlines()[-1].split())]


def compiling() -> None:
    """Each kernel counts at its quickest run, since other work on the machine only adds time."""
    print(f"compiling in a first solve of the real battle, against commit {BASELINE}")
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", BASELINE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)
        runs = [(compiling_seconds(Path(old)), compiling_seconds(ROOT)) for _ in range(REPEATS)]
    before, now = (
        np.min([run[0] for run in runs], 0).sum(),
        np.min([run[1] for run in runs], 0).sum(),
    )
    measured = f"{now:.2f} s of {before:.2f} s: {now / before:.2f}"
    report("the processor's time in the compiler", measured, "0.5", now <= before / 2)


def main() -> None:
    parts = {"reading": reading, "compiling": compiling}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
