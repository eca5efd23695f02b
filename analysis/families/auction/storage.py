"""A training as the arrays of a saved file. docs/files.md gives the format."""

from typing import Any

import numpy as np

from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.io.checks import checked, require
from bluffsolve.analysis.policy import Saved
from bluffsolve.games.values import integer
from bluffsolve.solver.auction.abstraction import ROW, VERSION
from bluffsolve.solver.auction.training import Training

_COUNTS = ("iterations", "games", "seed")


def dump_training(training: Training) -> tuple[dict[str, Any], Arrays]:
    regrets, average = (table.reshape(-1, ROW) for table in (training.regrets, training.average))
    rows = np.flatnonzero(average.any(1) | regrets.any(1))
    counts = {name: getattr(training, name) for name in _COUNTS}
    arrays = {"rows": rows, "regrets": regrets[rows], "average": average[rows]}
    details = {"kind": "training", "abstraction": VERSION, **counts}
    return details, arrays | {"moments": training.moments}


def load_training(blank: Training, saved: Saved) -> None:
    details, arrays, rows = saved.details, saved.arrays, saved.arrays["rows"]
    require(details["abstraction"] == VERSION and rows.ndim == 1 and rows.dtype.kind == "i")
    for name in ("regrets", "average"):
        stored = checked(arrays[name], (len(rows), ROW), signed=name == "regrets")
        getattr(blank, name).reshape(-1, ROW)[rows] = stored
    blank.moments[:] = checked(arrays["moments"], blank.moments.shape, signed=True)
    blank.iterations, blank.games, blank.seed = (integer(0)(details[name]) for name in _COUNTS)
