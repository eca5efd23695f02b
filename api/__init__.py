"""Equilibrium strategies, with certified bounds, for bidding and bluffing card games.

Only the names in `__all__` are public. They load on first use, so that importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bluffsolve.analysis.advice import Advice
    from bluffsolve.analysis.export.exporting import export
    from bluffsolve.analysis.export.frames import to_frame
    from bluffsolve.analysis.export.graph import to_graph
    from bluffsolve.analysis.export.rounding import simplify
    from bluffsolve.analysis.opponents.bluffing import bluffing
    from bluffsolve.analysis.opponents.locking import lock
    from bluffsolve.analysis.opponents.scores import exploit, payoffs, score
    from bluffsolve.analysis.report.page import figures, report
    from bluffsolve.analysis.scoring import nash_conv
    from bluffsolve.analysis.solution import Solution
    from bluffsolve.catalogue import load_game
    from bluffsolve.front import fit, load_solution, recommend, solve
    from bluffsolve.games.errors import BluffsolveError
    from bluffsolve.games.protocol import CHANCE, TERMINAL, Game
    from bluffsolve.spiel.adapter import openspiel_game, register_openspiel
    from bluffsolve.spiel.policies import from_openspiel, openspiel_bot, openspiel_policy
    from bluffsolve.sweeping import sweep

__all__ = [
    "CHANCE",
    "TERMINAL",
    "Advice",
    "BluffsolveError",
    "Game",
    "Solution",
    "bluffing",
    "exploit",
    "export",
    "figures",
    "fit",
    "from_openspiel",
    "load_game",
    "load_solution",
    "lock",
    "nash_conv",
    "openspiel_bot",
    "openspiel_game",
    "openspiel_policy",
    "payoffs",
    "recommend",
    "register_openspiel",
    "report",
    "score",
    "simplify",
    "solve",
    "sweep",
    "to_frame",
    "to_graph",
]

_HOMES = {
    "CHANCE": "games.protocol",
    "TERMINAL": "games.protocol",
    "Advice": "analysis.advice",
    "BluffsolveError": "games.errors",
    "Game": "games.protocol",
    "Solution": "analysis.solution",
    "bluffing": "analysis.opponents.bluffing",
    "exploit": "analysis.opponents.scores",
    "fit": "front",
    "load_game": "catalogue",
    "load_solution": "front",
    "lock": "analysis.opponents.locking",
    "nash_conv": "analysis.scoring",
    "payoffs": "analysis.opponents.scores",
    "recommend": "front",
    "score": "analysis.opponents.scores",
    "solve": "front",
    "figures": "analysis.report.page",
    "report": "analysis.report.page",
    "export": "analysis.export.exporting",
    "simplify": "analysis.export.rounding",
    "to_frame": "analysis.export.frames",
    "to_graph": "analysis.export.graph",
    "sweep": "sweeping",
    "register_openspiel": "spiel.adapter",
    "openspiel_game": "spiel.adapter",
    "openspiel_policy": "spiel.policies",
    "openspiel_bot": "spiel.policies",
    "from_openspiel": "spiel.policies",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bluffsolve' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"bluffsolve.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
