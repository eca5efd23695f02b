"""Our parameters as OpenSpiel's, which are whole numbers, floats, flags or strings.

A string must survive `str(game)`: no comma, `=` or round bracket, and not digits alone.
"""

from collections.abc import Mapping
from typing import Any

from bluffsolve.games.protocol import Game

LEFT_OUT = -1  # for a whole number. For a string it is the empty one.
_LISTS = {"deck", "ranks", "vetoes", "hands", "dead", "coalition", "bottles", "cards", "rewards"}


def specification(kind: Any) -> dict[str, Any]:
    def default(name: str, value: object) -> object:
        if name in _LISTS or name == "preset" or isinstance(value, str):
            return ""
        return value if isinstance(value, bool | float) else LEFT_OUT

    usual = kind().params
    return {name: default(name, usual.get(name)) for name in kind.parameters}


def is_declared(game: Game) -> bool:
    """Say whether a game's declared parameters are all that it takes to make it again."""
    return set(game.params) <= set(getattr(game, "parameters", ()))


def to_ours(kind: Any, given: Mapping[str, Any]) -> Game:
    left_out = specification(kind)
    game: Game = kind(**{name: value for name, value in given.items() if value != left_out[name]})
    return game


def to_theirs(game: Game) -> dict[str, Any]:
    stated = {name: value for name, value in game.params.items() if value not in (None, [])}
    return {name: _spelt(name, value) for name, value in stated.items()}


def _spelt(name: str, value: Any) -> Any:
    if name == "hands":
        return "/".join(value)
    if name == "bottles":
        value = ["{}@{}-{}".format(*bottle) for bottle in value]
    return f"[{' '.join(map(str, value))}]" if name in _LISTS else value
