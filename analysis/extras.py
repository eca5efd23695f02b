"""Imports a library that is not installed by default."""

from importlib import import_module
from typing import Any

from bluffsolve.games.errors import MissingError


def extra(module: str, name: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingError(
            f"This needs {name}, which is not installed. In the clone of bluffsolve, run: "
            f"pip install -e '.[{name}]'"
        ) from error
