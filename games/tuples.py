"""Changed copies of the tuples in which immutable states keep one entry a seat."""

from typing import TypeVar

T = TypeVar("T")


def put(items: tuple[T, ...], place: int, item: T) -> tuple[T, ...]:
    return (*items[:place], item, *items[place + 1 :])


def add(items: tuple[int, ...], place: int, amount: int) -> tuple[int, ...]:
    return put(items, place, items[place] + amount)


def without(items: tuple[T, ...], item: T) -> tuple[T, ...]:
    place = items.index(item)
    return items[:place] + items[place + 1 :]
