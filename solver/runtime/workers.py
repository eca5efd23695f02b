"""Threads for kernels that release the GIL. The caller's thread stays free for Ctrl-C."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from bluffsolve.solver.runtime.arrays import Flags
from bluffsolve.solver.runtime.budget import Budget

T = TypeVar("T")
R = TypeVar("R")
_ASKED = os.environ.get("BLUFFSOLVE_THREADS", "").strip()
THREADS = min((int(_ASKED) if _ASKED.isdecimal() else 0) or os.cpu_count() or 1, 8)


@dataclass
class Workers:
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
