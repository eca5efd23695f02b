"""Our parameters as OpenSpiel's, which are whole numbers, floats, flags or strings.

A string must survive `str(game)`: no comma, `=` or round bracket, and not digits alone.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from bluffsolve.games.parameters import bracketed
from bluffsolve.games.protocol import Game

LEFT_OUT = -1  # for a whole number. For a string it is the empty one.
INT32 = 2**31 - 1


def specification(kind: type[Game]) -> dict[str, Any]:
    """Return each parameter's default, which also tells OpenSpiel its type."""
    usual, defaults = kind().params if kind.parameters else {}, dict[str, Any]()
    for name, declared in kind.parameters.items():
        if isinstance(value := usual.get(name), bool | float):
            defaults[name] = value
        elif isinstance(value, int) or declared.annotation == int | None:
            defaults[name] = LEFT_OUT
        else:
            defaults[name] = ""
    return defaults


def identity(game: Game) -> str:
    """Return what tells a game from others of its class: its `params`, or else its attributes."""
    cached = {
        name for name in vars(game) if isinstance(getattr(type(game), name, 0), cached_property)
    }
    return repr(game.params or {name: v for name, v in vars(game).items() if name not in cached})


def is_declared(game: Game) -> bool:
    """Say whether a game's declared parameters are all that it takes to make it again."""
    with suppress(TypeError):  # its class needs other arguments
        return identity(to_ours(type(game), to_theirs(game))) == identity(game)
    return False


def to_ours(kind: type[Game], given: Mapping[str, Any]) -> Game:
    left_out = specification(kind)
    return kind(**{name: value for name, value in given.items() if value != left_out[name]})


def to_theirs(game: Game) -> dict[str, Any]:
    stated, params = {}, game.params
    for name, declared in type(game).parameters.items():
        if (value := params.get(name)) in (None, []):
            continue
        if declared.to_text:
            value = declared.to_text(value)
        stated[name] = bracketed(value) if isinstance(value, list) else value
    return stated
