"""Threads for kernels that release the GIL. The caller's thread stays free for Ctrl-C."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import psutil
from threadpoolctl import ThreadpoolController

from bluffsolve.solver.runtime.arrays import Flags
from bluffsolve.solver.runtime.budget import Budget

T = TypeVar("T")
R = TypeVar("R")
MAX_THREADS = 8


def cpu_count(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Count the cores that this process may use, by its affinity and its container's quota."""
    cores = os.cpu_count() or 1
    with suppress(AttributeError):  # macOS has no affinity
        cores = len(psutil.Process().cpu_affinity())
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # v2, v1
        with suppress(OSError, ValueError):  # no limit is written "max", or -1
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return cores


_ASKED = os.environ.get("BLUFFSOLVE_THREADS", "").strip()
THREADS = min((int(_ASKED) if _ASKED.isdecimal() else 0) or cpu_count(), MAX_THREADS)


@dataclass
class Workers:
    """A pool of threads that reports progress while it waits for them."""

    pool: ThreadPoolExecutor
    budget: Budget
    stage: str  # what the progress bar calls the work

    def map(self, job: Callable[[T], R], items: Iterable[T]) -> list[R]:
        futures = [self.pool.submit(job, item) for item in items]
        while wait(futures, timeout=0.1).not_done:
            self.budget.report(self.stage)
        return [future.result() for future in futures]

    def map_until(
        self, job: Callable[[T], R], items: Iterable[T], budget: Budget, halt: Flags
    ) -> list[R] | None:
        """Map, or return None if the budget ends first. Jobs must return once halt[0] is set."""
        halt[0] = False
        futures = [self.pool.submit(job, item) for item in items]
        try:
            while wait(futures, timeout=min(max(budget.remaining, 0.001), 0.1)).not_done:
                self.budget.report(self.stage)
                if budget.spent:
                    return None
            return [future.result() for future in futures]
        finally:
            halt[0] = True
            wait([future for future in futures if not future.cancel()])


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """The search for BLAS takes milliseconds, and can find more only after an import."""
    return ThreadpoolController()


@contextmanager
def working(budget: Budget, stage: str) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(THREADS)
    try:
        with _libraries(len(sys.modules)).limit(limits=1, user_api="blas"):  # it would compete
            yield Workers(pool, budget, stage)
    except BaseException:
        budget.interrupt()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
