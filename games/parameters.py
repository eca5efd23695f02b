"""A game's parameters, each declared once, as a field of its rules."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar

from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import Game
from bluffsolve.games.values import Reader, one_of, optional, read_all


def bracketed(items: Iterable[object]) -> str:
    """Write a list with no comma, as OpenSpiel needs it in a game's name."""
    return f"[{' '.join(map(str, items))}]"


def _listed(value: object) -> object:
    return [*map(_listed, value)] if isinstance(value, tuple) else value


@dataclass(frozen=True, slots=True)
class Parameter:
    """How a parameter is read and written, and what `bluffsolve games` says of it."""

    reader: Reader[Any]
    default: str
    meaning: str
    annotation: object = None
    to_json: Callable[[Any], Any] = _listed  # from a value of the rules, unless that is None
    to_text: Callable[[Any], str] | None = None  # from JSON, for a game's name in OpenSpiel


def parameter(default: Any, reader: Reader[Any], meaning: str, shown: str = "", **more: Any) -> Any:
    """Declare a field of a game's rules. `shown` describes a default that is no plain value."""
    declared = Parameter(reader, shown or _described(default), meaning, **more)
    return field(default=default, metadata={"parameter": declared})


def _described(default: object) -> str:
    if isinstance(default, tuple):
        return ", ".join(map(str, default)) or "none"
    if isinstance(default, float):
        return f"{default:g}"
    return default if isinstance(default, str) else str(default).lower()


class DeclaredGame(Game):
    """A game that is made from `rules_type`: a dataclass of which each field is a `parameter`."""

    rules_type: ClassVar[type[Any]]
    presets: ClassVar[Mapping[str, Mapping[str, object]]] = {}
    parameters: ClassVar[Mapping[str, Parameter]]
    rules: Any

    def __init_subclass__(cls) -> None:
        if "rules_type" not in vars(cls):
            return
        found = {
            one.name: replace(one.metadata["parameter"], annotation=one.type)
            for one in fields(cls.rules_type)
        }
        own_first = [n for kind in cls.rules_type.__mro__ for n in inspect.get_annotations(kind)]
        declared = {name: found[name] for name in own_first if name in found}
        if cls.presets:
            meaning = f"a reduction, which the others override: {', '.join(cls.presets)}"
            declared["preset"] = Parameter(optional(one_of(*cls.presets)), "none", meaning)
        cls.parameters = declared

    def __init__(self, /, **params: object) -> None:
        given = self._read(params)
        preset = self.presets.get(given.pop("preset", ""), {})
        self.rules = self.make_rules(self._read(preset) | given)
        self.players = self.rules.players

    def _read(self, params: Mapping[str, object]) -> dict[str, Any]:
        readers = {name: one.reader for name, one in self.parameters.items()}
        return read_all("parameter", params, readers)

    def make_rules(self, values: Mapping[str, Any]) -> Any:
        """Make the rules. A game overrides this if one default depends on another parameter."""
        return self.rules_type(**values)

    def _values(self) -> dict[str, Any]:
        return {one.name: getattr(self.rules, one.name) for one in fields(self.rules)}

    @property
    def params(self) -> dict[str, Any]:
        return {
            name: None if value is None else self.parameters[name].to_json(value)
            for name, value in self._values().items()
        }

    def __repr__(self) -> str:
        for name, preset in self.presets.items():
            if self.make_rules(self._read(preset)) == self.rules:
                return f"{self.name}(preset={name!r})"
        changed = [f"{n}={value!r}" for n, value in self.params.items() if not self._is_default(n)]
        return f"{self.name}({', '.join(changed)})"

    def _is_default(self, name: str) -> bool:
        """Say whether leaving out a parameter gives the same rules."""
        others = {other: value for other, value in self._values().items() if other != name}
        with suppress(ParameterError):
            return bool(self.make_rules(others) == self.rules)
        return False
