"""Finds a game by its name or its file."""

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.cabernet import Cabernet
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.efg import matrix
from bluffsolve.games.efg.game import MAX_BYTES, EfgGame
from bluffsolve.games.errors import FileError, ParameterError, short_repr, unknown
from bluffsolve.games.felix import Felix
from bluffsolve.games.protocol import Game
from bluffsolve.games.text_files import read_text
from bluffsolve.games.values import canonical

GAMES = {game.name: game for game in (BiddingWar, DreamPoker, Cabernet, Felix)}
OPENSPIEL = "openspiel:"
MAX_TOML_BYTES = 1_000_000
MATRIX_FILES = (".csv", ".tsv", ".txt")
GAME_FILES = (".toml", ".efg", *MATRIX_FILES)


def load_game(name: str | os.PathLike[str] | Iterable[Any], /, **params: object) -> Game:
    """Make a game of a name, an `openspiel:` name, a TOML, .efg or CSV file, or a payoff matrix.

    A parameter may be a Python value or text, as on the command line. It overrides a TOML file's.
    """
    words = os.fspath(name).strip() if isinstance(name, str | os.PathLike) else None
    if words is None or words.lower().endswith(GAME_FILES[1:]):
        if params:
            raise ParameterError(
                f"A matrix or an .efg file has no parameters. Leave out {min(params)}."
            )
        if words is None:
            return matrix.matrix_of(name)
        if words.lower().endswith(MATRIX_FILES):
            return matrix.read_matrix(read_text(Path(words).expanduser(), matrix.MAX_BYTES), words)
        return EfgGame(read_text(Path(words).expanduser(), MAX_BYTES), words)
    if words.lower().endswith(".toml"):
        words, stated = _read_toml(Path(words).expanduser())
        overridden = set(map(canonical, params))
        params = {key: v for key, v in stated.items() if canonical(key) not in overridden} | params
    return named_game(words, params)


def is_game_name(words: str) -> bool:
    return canonical(words) in GAMES or words.strip().lower().startswith(OPENSPIEL)


def is_saved_solution(words: str) -> bool:
    """Say whether what a user named is to be opened as a solution."""
    like_a_path = "." in words or os.sep in words or os.path.isfile(words)  # noqa: PTH113
    if words.strip().lower().endswith(GAME_FILES):  # a solution may have been saved by any name
        return is_zipfile(Path(words).expanduser())
    return like_a_path and not is_game_name(words)


def named_game(name: str, params: dict[str, Any]) -> Game:
    if name.lower().startswith(OPENSPIEL):
        from bluffsolve.openspiel.game import OpenSpielGame

        return OpenSpielGame(name[len(OPENSPIEL) :], **params)
    if canonical(name) in GAMES:
        return GAMES[canonical(name)](**params)
    import pyspiel

    if name.partition("(")[0].lower() in pyspiel.registered_names():
        raise ParameterError(f"Unknown game {short_repr(name)}. Did you mean {OPENSPIEL + name!r}?")
    raise ParameterError(unknown("game", name, [*GAMES, f"{OPENSPIEL}NAME"]))


def _read_toml(path: Path) -> tuple[str, dict[str, Any]]:
    text = read_text(path, MAX_TOML_BYTES)
    try:
        stated = tomllib.loads("\n".join(text.replace("\xa0", " ").splitlines()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(f"{path} is not valid TOML: {error}. Correct it there.") from None
    keys = [key for key in stated if canonical(key) == "game"]
    if len(keys) != 1 or not isinstance(stated[keys[0]], str):
        raise FileError(f'{path} must name its game once, in a line such as game = "bidding_war".')
    return stated.pop(keys[0]).strip(), stated
