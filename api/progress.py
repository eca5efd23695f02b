"""Shows a solve's progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bluffsolve.solver.runtime.budget import Watcher

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.0  # shorter work shows nothing
_LINE_SECONDS = 5.0
_COMPILING = (
    "First run of this kind: compiling numerical kernels, which takes some seconds. "
    "They are cached for later runs."
)


@contextmanager
def watching(progress: bool | None) -> Iterator[Watcher]:
    """Show a bar on a terminal, or a line now and then elsewhere. None: only on a terminal."""
    terminal = sys.stderr is not None and sys.stderr.isatty()
    display = _Bar() if terminal else _Lines()
    try:
        yield Watcher() if progress is False else display if progress or terminal else _Notice()
    finally:
        display.close()


class _Notice(Watcher):
    """Says, once in a process, why a first run is slow."""

    said = False

    def compiling(self) -> None:
        if not _Notice.said:
            _Notice.said = True
            print(_COMPILING, file=sys.stderr, flush=True)

    def close(self) -> None:
        pass


class _Lines(_Notice):
    """Prints a line now and then, where standard error is no terminal."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _QUIET_SECONDS

    def progress(self, stage: str, done: float | None, gap: float | None) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _LINE_SECONDS
            share = "" if done is None else f" {done:.0%}"
            print(f"{stage}{share} {_gap(gap)}".rstrip(), file=sys.stderr, flush=True)


class _Bar(_Notice):
    """Draws a progress bar on a terminal."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._bar: Progress | None = None

    def progress(self, stage: str, done: float | None, gap: float | None) -> None:
        if self._bar is None:
            if time.monotonic() < self._start + _QUIET_SECONDS:
                return
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TimeElapsedColumn

            self._bar = Progress(
                "{task.description}",
                BarColumn(),
                "{task.fields[gap]}",
                TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(stage, total=None, gap="")
            self._bar.start()
        self._bar.update(
            self._bar.task_ids[0],
            description=stage,
            total=None if done is None else 1.0,
            completed=min(done or 0.0, 0.999),
            gap=_gap(gap),
        )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


def _gap(gap: float | None) -> str:
    return "" if gap is None else f"gap {gap:.3g}"
