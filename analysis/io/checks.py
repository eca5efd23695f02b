"""Checks of the arrays in a saved file. Kernels check no bounds, so all that is read is checked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.errors import FileError
from bluffsolve.games.protocol import Game


def require(condition: object) -> None:
    if not condition:
        raise ValueError("The file's content does not fit the game.")


def checked(array: NDArray[Any], shape: tuple[int, ...], signed: bool = False) -> NDArray[Any]:
    """Return an array of finite numbers in this shape, ready for a kernel."""
    require(array.shape == shape and array.dtype.name in ("uint16", "float32", "float64"))
    if array.dtype.kind == "f":
        require(np.isfinite(array).all() and (signed or (array >= 0).all()))
    return np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("="))


def other_rules(game: Game, what: str) -> FileError:
    return FileError(
        f"The saved solution does not fit {game!r}, in {what}. It was edited, or is for other "
        "rules. Load it with the game that it was solved for, or solve again."
    )
