"""Where points are worked out: in local processes, or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import psutil

from bluffsolve.analysis.extras import extra
from bluffsolve.games.errors import ParameterError, SolverError, short_repr
from bluffsolve.solver.runtime.workers import cpu_count

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 30.0  # how long a cluster may have no worker, or give no answer
_POLL_SECONDS = 0.5
_LOST = "The Dask scheduler has stopped answering. Restart it, and run again."


def _end_with(pid: int) -> None:
    """Let no worker outlive a sweep that is killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Processes(Executor):
    """Each process has a pool of its own, so that one that dies takes only its own job along."""

    def __init__(self, workers: int) -> None:
        self._threads, self._own = ThreadPoolExecutor(workers), threading.local()
        self._pools: list[Any] = []
        self._env = {"BLUFFSOLVE_THREADS": str(max(cpu_count() // workers, 1))}

    def submit(self, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._run, job, *args, **kwargs)

    def _run(self, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        import loky

        if not hasattr(self._own, "pool"):
            self._own.pool = loky.ProcessPoolExecutor(
                1, initializer=_end_with, initargs=(os.getpid(),), env=self._env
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


class Cluster(Executor):
    """A Dask client's executor, whose jobs fail with a reason where Dask would wait for ever."""

    def __init__(self, client: Any, patience: float) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._patience, self._closed = patience, threading.Event()
        self._pending = set[Future[Any]]()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        ours = Future[Any]()
        if self._client.status != "running":
            ours.set_exception(SolverError(_LOST))
            return ours
        theirs = self._executor.submit(job, *args, **kwargs)
        self._pending.add(ours)
        ours.add_done_callback(self._pending.discard)
        ours.add_done_callback(lambda _: ours.cancelled() and theirs.cancel())
        theirs.add_done_callback(partial(_pass_on, ours))
        return ours

    def _watch(self) -> None:
        answered = staffed = time.monotonic()
        max_silence = max(self._patience, _CONNECT_SECONDS)
        while not self._closed.wait(_POLL_SECONDS):
            with suppress(Exception):  # any failure counts as no answer
                workers = self._client.nthreads(callback_timeout=max_silence)
                answered = time.monotonic()
                if workers or not self._pending:
                    staffed = answered
            if answered - staffed > self._patience:
                self._fail_all(
                    f"The Dask cluster has had no workers for {self._patience:g} s. Start one "
                    "with `dask worker ADDRESS`, and run again."
                )
            elif time.monotonic() - answered > max_silence:
                self._fail_all(_LOST)

    def _fail_all(self, message: str) -> None:
        for future in self._pending.copy():
            with suppress(InvalidStateError):
                future.set_exception(SolverError(message))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        with suppress(OSError):
            self._client.close(timeout=_CONNECT_SECONDS)


def _pass_on(ours: Future[Any], theirs: Future[Any]) -> None:
    """Copy a job's outcome. Dask cancels every job when it loses its scheduler."""
    with suppress(InvalidStateError):
        if error := SolverError(_LOST) if theirs.cancelled() else theirs.exception():
            ours.set_exception(error)
        else:
            ours.set_result(theirs.result())


@contextmanager
def executing(
    scheduler: str | None, workers: int | None, patience: float = _PATIENCE_SECONDS
) -> Iterator[Executor]:
    if scheduler is None:
        with Processes(workers or cpu_count()) as pool:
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
    with Cluster(client, patience) as cluster:
        yield cluster
