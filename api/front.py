"""The public functions that solve, advise and load."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from bluffsolve.analysis import loading, solving
from bluffsolve.analysis.advice import BLUFF_THRESHOLD, Advice, read_threshold
from bluffsolve.analysis.archive import check_writable
from bluffsolve.analysis.request import ESTIMATE, Request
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
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> Solution:
    """Solve a game, or continue a solution. Ctrl-C returns the best certified one so far.

    Args:
        method: `auto`, `lp`, `cfr`, `cfr+`, `dcfr`, `pcfr+`, `mccfr`, `induction` or `estimate`.
        tol: the NashConv to reach, in the game's payoff units. 0 asks for an exact answer.
        max_seconds: when to stop short of `tol`. Given without `tol`, all of it may be used.
        checkpoint: a file to which an auction's training is saved every few seconds. If it
            exists, the training resumes from it, and its time counts towards `max_seconds`.
        progress: whether to show progress on standard error; by default, if that is a terminal.
    """
    request, subject = Request.read(method, tol, max_seconds, seed), _checked(game)
    if checkpoint is not None:
        request, subject = _resumed(Path(checkpoint).expanduser(), request, subject)
    with watching(progress) as watcher:
        return solving.solve(subject, request, watcher)


def _resumed(
    path: Path, request: Request, subject: Game | Solution
) -> tuple[Request, Game | Solution]:
    check_writable(path)
    if not path.exists():
        return replace(request, checkpoint=path), subject
    game, before = (
        (subject.game, subject.seconds) if isinstance(subject, Solution) else (subject, 0.0)
    )
    saved = load_solution(path, game=game, progress=False)
    if saved.method != ESTIMATE:
        raise FileError(
            f"{path} holds a solution by {saved.method}, not a checkpoint. Name another."
        )
    done = max(saved.seconds - before, 0.0)
    return replace(request, checkpoint=path, seconds_done=done), saved if done else subject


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
