"""Where points are worked out: in local processes, or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import loky

from bluffsolve.analysis.extras import extra
from bluffsolve.games.errors import ParameterError, short_repr

_CONNECT_SECONDS = 10


def _end_with_parent() -> None:
    """Let no worker outlive a sweep that is killed."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Processes(Executor):
    """Each process has a pool of its own, so that one that dies takes only its own job along."""

    def __init__(self, workers: int) -> None:
        self._threads, self._own = ThreadPoolExecutor(workers), threading.local()
        self._pools: list[Any] = []
        self._env = {"BLUFFSOLVE_THREADS": str(max(loky.cpu_count() // workers, 1))}

    def submit(self, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._run, job, *args, **kwargs)

    def _run(self, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if not hasattr(self._own, "pool"):
            self._own.pool = loky.ProcessPoolExecutor(
                1, initializer=_end_with_parent, env=self._env
            )
            self._pools.append(self._own.pool)
        try:
            return self._own.pool.submit(job, *args, **kwargs).result()
        except loky.BrokenProcessPool:
            del self._own.pool
            raise

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for pool in self._pools:
            pool.shutdown(wait, kill_workers=True)


@contextmanager
def executing(scheduler: str | None, workers: int | None) -> Iterator[Executor]:
    if scheduler is None:
        with Processes(workers or loky.cpu_count()) as pool:
            yield pool
        return
    if workers:
        raise ParameterError("A scheduler has its own workers. Leave out --workers.")
    try:
        client = extra("distributed", "dask").Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ParameterError(
            f"Cannot reach a Dask scheduler at {short_repr(scheduler)} ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        yield client.get_executor(pure=False)
