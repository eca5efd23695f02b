"""The threads that share the work on one sequence form."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

R = TypeVar("R")


class Threads:
    """The caller's thread and some more. They last, since a new one is slow to get a core."""

    def __init__(self, count: int) -> None:
        self.count = count

    def map(self, job: Callable[[int], R], jobs: int) -> list[R]:
        """Run the jobs 0 to jobs - 1."""
        if self.count == 1 or jobs == 1:
            return [job(number) for number in range(jobs)]
        others = self._pool.map(job, range(1, jobs))
        return [job(0), *others]

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.count - 1)
