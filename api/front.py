"""The public functions that solve, advise and load."""

import json
import os
from pathlib import Path
from typing import Any

from bluffsolve.analysis import loading, solving
from bluffsolve.analysis.advice import BLUFF_THRESHOLD, Advice, read_threshold
from bluffsolve.analysis.route import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.catalogue import is_game_name, named_game
from bluffsolve.games.errors import FileError, ParameterError, shown
from bluffsolve.games.protocol import Game
from bluffsolve.progress import watching


def solve(
    game: Game | Solution,
    method: str = "auto",
    *,
    tol: float | None = None,
    max_seconds: float | None = None,
    seed: int = 0,
    progress: bool | None = None,
) -> Solution:
    """Solve a game, or continue a solution. Ctrl-C returns the best certified one so far.

    Args:
        method: `auto`, `lp`, `cfr`, `cfr+`, `dcfr`, `pcfr+` or `mccfr`.
        tol: the NashConv to reach, in the game's payoff units. 0 asks for an exact answer.
        max_seconds: when to stop short of `tol`. Given without `tol`, all of it may be used.
        progress: whether to show progress on standard error; by default, if that is a terminal.
    """
    request = Request.read(method, tol, max_seconds, seed)
    with watching(progress) as watcher:
        return solving.solve(_checked(game), request, watcher)


def recommend(
    game: Game | Solution,
    /,
    *,
    tol: float | None = None,
    max_seconds: float | None = None,
    seed: int = 0,
    bluff_threshold: float = BLUFF_THRESHOLD,
    progress: bool | None = None,
    **situation: object,
) -> Advice:
    """Advise the seat that acts in a situation, solving only what that question needs."""
    request, threshold = (
        Request.read("auto", tol, max_seconds, seed),
        read_threshold(bluff_threshold),
    )
    subject = _checked(game)
    if isinstance(subject, Solution):
        return subject.recommend(bluff_threshold=threshold, **situation)
    with watching(progress) as watcher:
        return solving.recommend(subject, situation, threshold, request, watcher)


def load_solution(
    path: str | os.PathLike[str], *, game: Game | None = None, progress: bool | None = None
) -> Solution:
    """Open a saved solution. A file holds no code, so a game of your own is passed as `game`."""

    def make_game(name: str, params: dict[str, Any]) -> Game:
        if game is None and is_game_name(name):
            return named_game(name, params)
        if game is None:
            raise FileError(
                f"{path} solves {shown(name)}, a game that this release does not have. "
                "Open it in Python, with load_solution(path, game=...)."
            )
        if [name, params] != json.loads(json.dumps([game.name, game.params])):
            raise FileError(f"{path} solves {shown(name)} with {shown(params)}, not {game!r}.")
        return game

    with watching(progress) as watcher:
        return loading.load(Path(path).expanduser(), make_game, watcher)


def _checked(game: object) -> Game | Solution:
    if not isinstance(game, Game | Solution):
        raise ParameterError(
            f"{shown(game)} is not a game. Make one with load_game, or subclass bluffsolve.Game."
        )
    if isinstance(game, Game) and not (hasattr(game, "name") and getattr(game, "players", 0) > 0):
        raise ParameterError(f"Give {type(game).__name__} a name and a number of players.")
    return game
