"""Equilibrium strategies, with certified bounds, for bidding and bluffing card games.

Only the names in `__all__` are public. They load on first use, so that importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bluffsolve.analysis.advice import Advice
    from bluffsolve.analysis.scoring import nash_conv
    from bluffsolve.analysis.solution import Solution
    from bluffsolve.catalogue import load_game
    from bluffsolve.front import load_solution, recommend, solve
    from bluffsolve.games.errors import BluffsolveError
    from bluffsolve.games.protocol import CHANCE, TERMINAL, Game

__all__ = [
    "CHANCE",
    "TERMINAL",
    "Advice",
    "BluffsolveError",
    "Game",
    "Solution",
    "load_game",
    "load_solution",
    "nash_conv",
    "recommend",
    "solve",
]

_HOMES = {
    "CHANCE": "games.protocol",
    "TERMINAL": "games.protocol",
    "Advice": "analysis.advice",
    "BluffsolveError": "games.errors",
    "Game": "games.protocol",
    "Solution": "analysis.solution",
    "load_game": "catalogue",
    "load_solution": "front",
    "nash_conv": "analysis.scoring",
    "recommend": "front",
    "solve": "front",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bluffsolve' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"bluffsolve.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
