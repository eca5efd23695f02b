"""Keeps a sweep's finished points, one JSON line each, so that it can resume."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from bluffsolve.analysis.io.archive import check_writable, reason, write_text
from bluffsolve.games.errors import FileError

_HEADER = json.dumps({"format": "bluffsolve-sweep", "version": 1}) + "\n"


class Journal:
    """A sweep's results by key, each appended to the checkpoint file if there is one."""

    def __init__(self, path: Path | None) -> None:
        self._path, self.points = path, dict[str, dict[str, Any]]()
        if path is None:
            return
        check_writable(path)
        if not (path.exists() and path.stat().st_size):
            write_text(path, [_HEADER])
        with _opened(path) as file:
            if file.readline(len(_HEADER)) != _HEADER.encode():
                raise FileError(
                    f"{path} is not a sweep's checkpoint, and stays as it is. Name another."
                )
            for line in file:
                with suppress(ValueError, RecursionError):  # a broken point is worked out again
                    match json.loads(line):
                        case [str(key), dict(result)]:
                            self.points[key] = result

    def keep(self, key: str, result: dict[str, Any]) -> None:
        self.points[key] = result
        if self._path:
            with _opened(self._path) as file:
                file.write(b"\n" + json.dumps([key, result]).encode())
                file.flush()
                os.fsync(file.fileno())


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """Open a checkpoint to read from its start, and to write at its end."""
    try:
        with path.open("a+b") as file:
            file.seek(0)
            yield file
    except OSError as error:
        raise FileError(
            f"Cannot save to {path}: {reason(error)}. Fix that, and run again to resume."
        ) from None
