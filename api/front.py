"""The public functions that solve, advise, load and fit."""

import json
import os
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bluffsolve.analysis import loading, solving
from bluffsolve.analysis.advice import BLUFF_THRESHOLD, Advice, make_advice, read_threshold
from bluffsolve.analysis.arena.adviser import Adviser
from bluffsolve.analysis.arena.logs import read_log
from bluffsolve.analysis.arena.review import advised_moves
from bluffsolve.analysis.io.archive import check_writable
from bluffsolve.analysis.opponents.locking import OpenLock
from bluffsolve.analysis.opponents.models import PRIOR, Model, count_moves, fit_quantal
from bluffsolve.analysis.opponents.replying import Replying, solve_lock
from bluffsolve.analysis.opponents.subgames import check_solution
from bluffsolve.analysis.request import ESTIMATE, Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.catalogue import is_game_name, named_game
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.errors import FileError, ParameterError, short_repr
from bluffsolve.games.protocol import Game, span
from bluffsolve.games.text_files import bad_row
from bluffsolve.games.values import not_negative, read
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
    if isinstance(lock := subject.game if isinstance(subject, Solution) else subject, OpenLock):
        return solve_lock(lock, request)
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
    executor: Executor | None = None,
    **situation: object,
) -> Advice:
    """Advise the seat that acts in a situation, solving only what that question needs.

    Args:
        executor: solves a position of dream poker exactly, in parts, with no default time limit.
    """
    request, threshold = (
        Request.read("auto", tol, max_seconds, seed),
        read_threshold(bluff_threshold),
    )
    subject = _checked(game)
    if executor is not None:
        if not isinstance(subject.game if isinstance(subject, Solution) else subject, DreamPoker):
            raise ParameterError(
                "Only a position of dream poker splits over workers. Leave them out."
            )
        request = replace(request, executor=executor)
    if isinstance(subject, OpenLock):
        return make_advice(subject, Replying(subject).decide(situation, request), threshold)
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
                f"{path} solves {short_repr(name)}, a game that this release does not have. "
                "Open it in Python, with load_solution(path, game=...)."
            )
        if [name, params] != json.loads(json.dumps([game.name, game.params])):
            raise FileError(
                f"{path} solves {short_repr(name)} with {short_repr(params)}, not {game!r}."
            )
        return game

    with watching(progress) as watcher:
        return loading.load(Path(path).expanduser(), make_game, watcher)


def fit(
    solution: Solution,
    log: str | os.PathLike[str],
    *,
    player: str | None = None,
    prior: float = PRIOR,
    quantal: bool = False,
    progress: bool | None = None,
) -> Model:
    """Fit a model to the moves in a log, or to one player's.

    Args:
        prior: how many moves the solution's own mix counts for, at each decision.
        quantal: fit one number instead: how sharply the player prefers a higher EV.
    """
    prior = read("prior", prior, not_negative)
    moves = read_log(path := Path(log).expanduser(), player)
    with watching(progress) as watcher:
        adviser = Adviser(check_solution(solution), Request(), watcher)
        found = advised_moves(adviser, moves, watcher, partial(bad_row, path))
        seen = ((advice, place, moves[move][0]) for move, advice, place in found)
        if quantal:
            return fit_quantal(seen, adviser.advise, span(solution.game))
        return count_moves(seen, prior)


def _checked(game: object) -> Game | Solution:
    if not isinstance(game, Game | Solution):
        raise ParameterError(
            f"{short_repr(game)} is not a game. Make one with load_game, or subclass "
            "bluffsolve.Game."
        )
    if isinstance(game, Game) and not (hasattr(game, "name") and getattr(game, "players", 0) > 0):
        raise ParameterError(f"Give {type(game).__name__} a name and a number of players.")
    return game
