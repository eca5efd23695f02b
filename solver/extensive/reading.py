"""Chooses how to read a game: by a walk of its states, or from a graph if it is built in."""

from functools import cache
from importlib import import_module

from bluffsolve.games.parameters import DeclaredGame
from bluffsolve.games.protocol import Game
from bluffsolve.solver.extensive.graph import Graph
from bluffsolve.solver.extensive.size import Size, check_size, measure
from bluffsolve.solver.extensive.walk import Walk, walk_game
from bluffsolve.solver.runtime.budget import Budget

WORTH_MEASURING = 400_000  # histories. Up to here, sampling their number is much of the work.


def read_game(game: Game, budget: Budget, size: Size | None) -> Walk:
    """List a game's histories, or refuse it if it is too large."""

    @cache
    def expected() -> float:
        found = size or measure(game)
        check_size(game, found, budget.max_seconds)
        return found.histories

    def on_batch(histories: int) -> None:
        if histories > expected():
            check_size(game, Size(histories, exact=False))
        budget.watcher.progress("reading the game", min(histories / expected(), 0.99), None)

    def once_large(histories: int) -> None:
        if histories > WORTH_MEASURING:
            on_batch(histories)

    graph = graph_type(game)
    if size is None and graph and graph.can_try(game) and graph.is_compiled():
        return graph(game, once_large).walk(WORTH_MEASURING)
    histories = expected()
    if graph and (histories >= graph.worth_compiling or graph.is_compiled()):
        return graph(game, on_batch).walk(histories)
    return walk_game(game, on_batch)


def graph_type(game: Game) -> type[Graph] | None:
    """Find `GameGraph` in solver/NAME/graph.py, for a game whose states are in games/NAME/.

    A user's subclass has none, since it may play by other rules. Nor has a game whose rules or
    first state were replaced.
    """
    if not (
        type(game).__module__.startswith("bluffsolve.games.")
        and isinstance(game, DeclaredGame)
        and type(game.rules) is game.rules_type
        and "new_initial_state" not in vars(game)
    ):
        return None
    folder = type(game.new_initial_state()).__module__.split(".")[-2]
    found: type[Graph] = import_module(f"bluffsolve.solver.{folder}.graph").GameGraph
    return found
