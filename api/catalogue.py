"""Finds a game by its name or its file."""

import codecs
import os
import tomllib
from pathlib import Path
from typing import Any

from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.cabernet import Cabernet
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.errors import FileError, ParameterError, shown, unknown
from bluffsolve.games.felix import Felix
from bluffsolve.games.protocol import Game
from bluffsolve.games.values import canonical

GAMES = {game.name: game for game in (BiddingWar, DreamPoker, Cabernet, Felix)}
OPENSPIEL = "openspiel:"
MOST_TOML_BYTES = 1_000_000


def load_game(name: str | os.PathLike[str], /, **params: object) -> Game:
    """Make a game: `"bidding_war"`, `"openspiel:leduc_poker"`, or a TOML file's path.

    A parameter may be a Python value or text, as on the command line. It overrides the file's.
    """
    if not isinstance(name, str | os.PathLike):
        raise ParameterError(f"A game is named by text, such as 'bidding_war', not {shown(name)}.")
    words = os.fspath(name).strip()
    if words.lower().endswith(".toml"):
        words, stated = _read_toml(Path(words).expanduser())
        overridden = set(map(canonical, params))
        params = {key: v for key, v in stated.items() if canonical(key) not in overridden} | params
    return named_game(words, params)


def is_game_name(words: str) -> bool:
    return canonical(words) in GAMES or words.strip().lower().startswith(OPENSPIEL)


def named_game(name: str, params: dict[str, Any]) -> Game:
    if name.lower().startswith(OPENSPIEL):
        from bluffsolve.openspiel import OpenSpielGame

        return OpenSpielGame(name[len(OPENSPIEL) :], **params)
    if canonical(name) in GAMES:
        return GAMES[canonical(name)](**params)
    import pyspiel

    if name.partition("(")[0].lower() in pyspiel.registered_names():
        raise ParameterError(f"Unknown game {shown(name)}. Did you mean {OPENSPIEL + name!r}?")
    raise ParameterError(unknown("game", name, [*GAMES, f"{OPENSPIEL}NAME"]))


def _read_toml(path: Path) -> tuple[str, dict[str, Any]]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_TOML_BYTES + 1)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MOST_TOML_BYTES:
        raise FileError(f"{path} is over {MOST_TOML_BYTES:,} bytes, too large for a game file.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # A comment in a legacy encoding does no harm, and a value in one is refused by its reader.
    text = data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    try:
        stated = tomllib.loads("\n".join(text.replace("\xa0", " ").splitlines()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(f"{path} is not valid TOML: {error}. Correct it there.") from None
    keys = [key for key in stated if canonical(key) == "game"]
    if len(keys) != 1 or not isinstance(stated[keys[0]], str):
        raise FileError(f'{path} must name its game once, in a line such as game = "bidding_war".')
    return stated.pop(keys[0]).strip(), stated
