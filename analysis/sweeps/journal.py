"""Keeps a sweep's finished points, one JSON line each, so that it can resume."""

import json
import os
from pathlib import Path
from typing import Any

from bluffsolve.analysis.io.archive import check_writable
from bluffsolve.games.errors import FileError

_HEADER = json.dumps({"format": "bluffsolve-sweep", "version": 1}).encode() + b"\n"


class Journal:
    def __init__(self, path: Path | None) -> None:
        self._path, self.points = path, dict[str, dict[str, Any]]()
        if path is None:
            return
        check_writable(path)
        if not (path.exists() and path.stat().st_size):
            self._append(_HEADER)
        with path.open("rb") as file:
            if file.readline(len(_HEADER)) != _HEADER:
                raise FileError(
                    f"{path} is not a sweep's checkpoint, and stays as it is. Name another."
                )
            for line in file:
                try:
                    self.points.update([json.loads(line)])
                except (ValueError, TypeError):
                    continue  # a kill cut this line short, and its point is worked out again

    def keep(self, key: str, result: dict[str, Any]) -> None:
        self.points[key] = result
        self._append(b"\n" + json.dumps([key, result]).encode())

    def _append(self, data: bytes) -> None:
        if self._path:
            try:
                with self._path.open("ab") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError as error:
                raise FileError(
                    f"Cannot save to {self._path}: {error.strerror}. Mend that, and run again."
                ) from None
