"""Compares our reading and writing of .efg and .nfg files with Gambit's own.

python benchmarks/gambit.py FOLDER    such as a clone of github.com/gambitproject/gambit
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pygambit

import bluffsolve as bs
from bluffsolve.games.efg.strategic import MAX_ENTRIES, strategic_form
from bluffsolve.games.protocol import span


def their_game(path: Path) -> pygambit.Game:
    return (pygambit.read_nfg if path.suffix == ".nfg" else pygambit.read_efg)(str(path))


def compare_tables(path: Path, again: Path) -> str:
    """Compare every payoff, as we read it and as Gambit reads the file and our copy of it."""
    try:
        theirs = np.stack(their_game(path).to_arrays(), axis=-1).astype(float)
    except ValueError:
        theirs = None
    try:
        game = bs.load_game(path)
    except bs.BluffsolveError as error:
        return "refused by both" if theirs is None else f"REFUSED: {error}"
    if theirs is None:
        return "read by us alone"
    bs.export(game, again)
    written = np.stack(their_game(again).to_arrays(), axis=-1).astype(float)
    ours = strategic_form(game, MAX_ENTRIES).payoffs
    same = np.array_equal(ours, theirs) and np.array_equal(written, theirs)
    return "the same payoffs in every outcome" if same else "DIFFERENT"


def their_values(path: Path) -> tuple[list[float], float | None]:
    """Return the payoffs of uniform play, and the value if an LP has one."""
    game = their_game(path)
    uniform = game.mixed_behavior_profile(rational=True)
    paid = [float(uniform.payoffs[player]) for player in game.players]
    if len(paid) != 2 or not game.is_const_sum:
        return paid, None
    found = pygambit.nash.lp_solve(game, rational=True).equilibrium
    return paid, float(found.payoffs[next(iter(game.players))])


def compare(path: Path, again: Path) -> str:
    try:
        game = their_game(path)
    except ValueError:
        game = None
    try:
        solution = bs.solve(bs.load_game(path), max_seconds=0.5, tol=0, progress=False)
    except bs.BluffsolveError as error:
        if game is None or not game.is_perfect_recall:
            return (
                "refused by both"
                if game is None
                else "refused for imperfect recall, as Gambit has it"
            )
        return f"REFUSED: {error}"
    if game is None:
        return "read by us alone"

    def evenly(seat: int, history: str, actions: list[str]) -> dict[str, float]:
        return dict.fromkeys(actions, 1 / len(actions))

    bs.export(solution, again)
    uniform = bs.payoffs(solution, *[evenly] * solution.game.players)
    for paid, value in map(their_values, (path, again)):
        if value is not None and solution.method != "lp":  # half a second was too little
            solution = bs.solve(solution.game, "lp", progress=False)
        misses = [ours - theirs for ours, theirs in zip(uniform, paid, strict=True)]
        if max(
            map(abs, [*misses, 0.0 if value is None else value - solution.value[0]])
        ) > 1e-9 * span(solution.game):
            return "DIFFERENT"
    return "the same uniform payoffs" if value is None else "the same value and uniform payoffs"


if __name__ == "__main__":
    outcomes = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for sample in sorted(Path(sys.argv[1]).rglob("*.[en]fg")):
            check = compare_tables if sample.suffix == ".nfg" else compare
            outcome = check(sample, Path(folder, f"again{sample.suffix}"))
            outcomes[f"{sample.suffix} files: {outcome}"] += 1
            if not outcome.startswith(("the same", "refused")):
                print(sample, outcome)
    print(*(f"{count} {outcome}" for outcome, count in outcomes.most_common()), sep="\n")
