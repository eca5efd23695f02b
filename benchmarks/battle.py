"""Times the real battle and the command line. Each function runs in a process of its own."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import bluffsolve as bs
from bluffsolve.analysis.advice import OWN_DEVIATION
from bluffsolve.solver.bidding_war.counted_match import measure_match
from bluffsolve.solver.runtime.budget import Budget

DEALS = 1000


class Solved(NamedTuple):
    seconds: float
    bounds: tuple[float, float]
    megabytes: float  # of the file


def solve(tol: float, max_seconds: float, path: str) -> Solved:
    game = bs.load_game("bidding_war", battles=1)
    start = time.perf_counter()
    solution = bs.solve(game, tol=tol, max_seconds=max_seconds, progress=False)
    seconds = time.perf_counter() - start
    solution.save(path)
    assert solution.bounds is not None
    return Solved(seconds, solution.bounds, Path(path).stat().st_size / 1e6)


def answers(path: str) -> dict[str, list[tuple[float, float]]]:
    """Ask a loaded solution about random deals, against an equilibrium and a haphazard bidder.

    Returns:
        By its kind, each answer's seconds, and the EV that its mix loses under its own beliefs.
    """
    solution, rng = bs.load_solution(path, progress=False), np.random.default_rng(0)
    found: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)

    def ask(kind: str, **situation: Any) -> bs.Advice:
        start = time.perf_counter()
        advice = solution.recommend(**situation)
        seconds, where = time.perf_counter() - start, "off" if _is_off_path(advice) else "on"
        loss = sum(entry.probability * entry.ev_loss for entry in advice.actions)
        found[f"{kind} {where} the path"].append((seconds, loss))
        return advice

    for deal in range(DEALS):
        cards = rng.permutation(solution.game.params["deck"])[:6].tolist()
        ask("guess", card=cards[0])
        ask("guess", card=cards[1], guesses=[int(rng.integers(2, 21))])
        bids: list[int] = []
        while 2 < cards[0] + cards[1] < 20:
            seat = len(bids) % 2
            if seat == deal % 3:
                bid = bids[-1] + int(rng.geometric(0.4)) if bids else int(rng.integers(15, 30))
            else:
                hand = cards[2 + 2 * seat : 4 + 2 * seat]
                shown = {"card": cards[seat], "opponent_card": cards[1 - seat]}
                bid = ask("bid", **shown, war_cards=hand, bids=bids).sample(rng)
            if bid == "call" or bid > 36:
                break
            bids.append(bid)
    return dict(found)


def _is_off_path(advice: bs.Advice) -> bool:
    return "Assumed:" in (note := advice.note or "") or OWN_DEVIATION in note


def match(params: dict[str, Any], path: str) -> tuple[float, str]:
    """Solve a whole match with the defaults. Return the seconds, and the value with its error."""
    solution = bs.solve(bs.load_game("bidding_war", **params), progress=False)
    solution.save(path)
    print(solution.accuracy)
    return solution.seconds, f"{solution.value[0]:+.4f} ± {solution.error:.4f}"


def counted_answers(path: str) -> dict[str, list[tuple[float, float, float]]]:
    """Ask for a guess, and for a reply to a bid, at each stage of random real matches.

    Returns:
        By its kind, each answer's seconds, its battle's NashConv, and its whole error.
    """
    solution, rng = bs.load_solution(path, progress=False), np.random.default_rng(0)
    found: defaultdict[str, list[tuple[float, float, float]]] = defaultdict(list)
    solution.recommend(card=7, opponent_card=5, war_cards=[2, 3], bids=[12])  # loads the kernels
    for used in range(0, 52, 2):
        deck = rng.permutation(solution.game.params["deck"]).tolist()
        said = {"seen": deck[:used], "score": [used, 0], "card": deck[used], "seat": 0}
        war = {"opponent_card": deck[used + 1], "war_cards": deck[used + 2 : used + 4]}
        war |= {"bids": [int(rng.integers(18, 28))], "seat": 1}
        may_tie = used < 48 and 2 < sum(deck[used : used + 2]) < 20
        for kind, more in [("guess", {}), ("bid", war)][: 1 + may_tie]:
            start = time.perf_counter()
            accuracy = solution.recommend(**said | more).accuracy
            found[kind].append((time.perf_counter() - start, accuracy.remainder, accuracy.error))
    return dict(found)


def worth_of_counting(path: str) -> tuple[float, float]:
    """Return what counting wins from the strategy for independent draws, and the margin."""
    values, seats = bs.load_solution(path, progress=False).policy.values, (True, False)
    first, second = (
        measure_match(values, Budget(0.2), seed, counts)
        for seed, counts in enumerate((seats, seats[::-1]))
    )
    return (first.value - second.value) / 2, float(np.hypot(first.margin, second.margin)) / 2


def help_seconds() -> float:
    return statistics.median(_command("--help") for _ in range(7))


def first_run_seconds() -> float:
    """Time the main job with no compiled kernel in the cache."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        return _command("solve", "bidding_war", "-p", "battles=1")


def _command(*words: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "bluffsolve", *words], check=True, capture_output=True)
    return time.perf_counter() - start


def crowd(players: int) -> tuple[float, float, float]:
    """Solve a real battle with the defaults. Return its NashConv, any margin, and the seconds."""
    bs.solve(bs.load_game("bidding_war", players=3, battles=1), "estimate", max_iterations=1)
    solution = bs.solve(bs.load_game("bidding_war", players=players, battles=1), "estimate")
    return solution.accuracy.remainder, solution.accuracy.sampling_margin or 0.0, solution.seconds


def question_seconds(params: list[str]) -> tuple[float, float]:
    """Time a question with an empty cache. Return that, and the median of five more."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        seconds = [_command("advise", "bidding_war", *params, "-s", "card=7") for _ in range(6)]
    return seconds[0], statistics.median(seconds[1:])
