"""Runs a job that counts its work on two very different machines."""

import itertools
import random
import sys

from bluffsolve.solver.runtime.budget import Budget


def jittery_clock(seed, pace):
    """Return a clock that jumps by up to `pace` seconds at each reading."""
    rng = random.Random(seed)
    readings = list(itertools.accumulate(pace * rng.random() for _ in range(1000)))
    ticks = itertools.count()

    def clock():
        laps, place = divmod(next(ticks), len(readings))
        return laps * readings[-1] + readings[place]

    return clock


def on_two_machines(monkeypatch, job, max_iterations, tol=0.0):
    """Return `job(budget)` with one thread and a crawling clock, and with five and a racing one."""
    results = []
    for threads, pace in ((1, 1e-7), (5, 500.0)):
        for name, module in list(sys.modules.items()):
            if name.startswith("bluffsolve.") and "THREADS" in vars(module):
                monkeypatch.setattr(module, "THREADS", threads)
        clock = jittery_clock(threads, pace)
        results.append(job(Budget(tol, max_iterations=max_iterations, clock=clock)))
    return results
