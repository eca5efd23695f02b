"""Times noregret on an OpenSpiel game, and prints the fields of `peers.Timing` as JSON.

It needs Python 3.12 and an older OpenSpiel than ours, so it runs in an environment of its own.
"""

import json
import resource
import sys
import time
from functools import partial
from typing import Any

import noregret as nr

TOL, BATCH = 1e-3, 10
METHODS = {"DCFR": (nr.DCFR, False), "PCFR+": (partial(nr.CFR_plus, gamma=2), True)}


def solve(kernel: Any, game: Any, method: str, limit: float) -> tuple[float, float]:
    """Return the seconds in iterations, and the NashConv."""
    kind, predicts = METHODS[method]
    polytopes = game.row_sequence_form_polytope, game.column_sequence_form_polytope
    learners = [kind(kernel, polytope) for polytope in polytopes]
    plans = [learner.output(predicts) for learner in learners]
    seconds, gap = 0.0, float("inf")
    while gap > TOL and seconds < limit:
        start = time.perf_counter()
        for seat in [0, 1] * BATCH:
            learners[seat].observe(game.utility(seat, plans[1 - seat]))
            plans[seat] = learners[seat].output(predicts)
        seconds += time.perf_counter() - start
        gap = 2 * float(game.exploitability(*(learner.average_strategy for learner in learners)))
    return seconds, gap


def main(name: str) -> None:
    kernel, start = nr.FPKer(), time.perf_counter()
    game = nr.to_efg(kernel, nr.OpenSpielGame(kernel, name))
    reading, best = time.perf_counter() - start, (float("inf"), float("inf"), "")
    for method in METHODS:
        seconds, gap = solve(kernel, game, method, best[0])
        best = min(best, (seconds, gap, method)) if gap <= TOL else best
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(json.dumps([[best[0], reading + best[0], *best[1:]], peak]))


if __name__ == "__main__":
    main(sys.argv[1])
