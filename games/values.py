"""Readers that turn a Python value, JSON or typed text into a value of a declared type.

A reader raises `ValueError` with a description of what it expects; `read` adds the name.
"""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeVar

from bluffsolve.games.errors import BluffsolveError, ParameterError, short_repr, unknown

T = TypeVar("T")
Reader = Callable[[Any], T]
MAX_ITEMS = 100_000  # in a list


def read(
    name: str, value: object, reader: Reader[T], error: type[BluffsolveError] = ParameterError
) -> T:
    try:
        return reader(value)
    except ValueError as expected:
        raise error(f"{name} must be {expected}, not {_quoted(value)}.") from None


def _quoted(value: object) -> str:
    try:
        return short_repr(value)
    except ValueError:  # Python refuses to write out thousands of digits
        return "so large a number"


def read_all(
    kind: str,
    given: Mapping[str, object],
    readers: Mapping[str, Reader[Any]],
    error: type[BluffsolveError] = ParameterError,
) -> dict[str, Any]:
    """Read named values. A name may differ in case, or have hyphens for underscores."""
    values = {}
    for typed, value in given.items():
        name = canonical(typed)
        if name not in readers:
            raise error(unknown(kind, typed, readers))
        if name in values:
            raise error(f"{name} is given twice. Give it once.")
        values[name] = read(name, value, readers[name], error)
    return values


def canonical(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def decoded(value: object) -> object:
    """Decode text that is JSON, and strip any other text."""
    if not isinstance(value, str):
        return value
    text = value.strip().lstrip("\ufeff")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def integer(minimum: int | None = None, maximum: int | None = None) -> Reader[int]:
    expected = "a whole number"
    if minimum is not None:
        expected += (
            f" of at least {minimum}" if maximum is None else f" from {minimum} to {maximum}"
        )

    def reader(value: object) -> int:
        value = decoded(value)
        if isinstance(value, str) and re.fullmatch(r"[+-]?[0-9]{1,18}", value):
            value = int(value)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise ValueError(expected)
        result = int(value)
        if (minimum is not None and result < minimum) or (maximum is not None and result > maximum):
            raise ValueError(expected)
        return result

    return reader


def number(
    expected: str = "a number", valid: Callable[[float], bool] = math.isfinite
) -> Reader[float]:
    def reader(value: object) -> float:
        value = decoded(value)
        if isinstance(value, bool) or not isinstance(value, Real | str):
            raise ValueError(expected)
        try:
            result = float(value)
        except (ValueError, OverflowError):
            hint = " (write a point for decimals, and no commas)" if "," in str(value) else ""
            raise ValueError(expected + hint) from None
        if not valid(result):
            raise ValueError(expected)
        return result

    return reader


not_negative = number("a number of at least 0", lambda x: 0 <= x < math.inf)


def flag(value: object) -> bool:
    word = str(decoded(value)).lower()
    if word in ("true", "yes", "on", "1"):
        return True
    if word in ("false", "no", "off", "0"):
        return False
    raise ValueError("true or false")


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("text")
    return str(value)


def one_of(*words: str) -> Reader[str]:
    def reader(value: object) -> str:
        word = str(decoded(value)).strip("'").lower()
        if word not in words:
            raise ValueError(" or ".join(map(repr, words)))
        return word

    return reader


def optional(inner: Reader[T]) -> Reader[T | None]:
    def reader(value: object) -> T | None:
        plain = decoded(value)
        if plain is None or (isinstance(plain, str) and plain.lower() in ("none", "no limit")):
            return None
        return inner(value)

    return reader


def items_of(value: Iterable[T]) -> list[T]:
    """List an iterable, but refuse a huge one before it fills the memory."""
    if len(items := list(islice(value, MAX_ITEMS + 1))) > MAX_ITEMS:
        raise ValueError(f"a list of at most {MAX_ITEMS:,} items")
    return items


def list_of(inner: Reader[T]) -> Reader[tuple[T, ...]]:
    """Read a list, one item alone, or items parted by commas, semicolons or spaces."""

    def reader(value: object) -> tuple[T, ...]:
        value = decoded(value)
        if isinstance(value, str):
            items: Iterable[object] = re.findall(r"[^\s,;]+", value.strip("[]()"))
        elif isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
            items = items_of(value)
        else:
            items = () if value is None else (value,)
        try:
            return tuple(inner(item) for item in items)
        except ValueError as expected:
            raise ValueError(f"a list in which each item is {expected}") from None

    return reader


def as_path(name: str | os.PathLike[str]) -> Path:
    """Expand `~`. `Path.expanduser` would raise on the name of a user who does not exist."""
    return Path(os.path.expanduser(name))  # noqa: PTH111
