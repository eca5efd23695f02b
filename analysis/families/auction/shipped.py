"""Finds the strategies that ship with the package: saved solutions of the rulebooks' games."""

from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("strategies")


def path_of(game: Any) -> Path:
    """Return the file for the rulebook's game with as many players."""
    return FOLDER / f"{game.name}-{game.players}.bluff"


def rulebook_of(game: Any) -> Any:
    return type(game)(players=game.players)


def is_shipped(game: Any) -> bool:
    return game.rules == rulebook_of(game).rules and path_of(game).exists()


def has_relative(game: Any) -> bool:
    """Say whether a shipped network has this game's features, which follow the kinds of card."""
    return game.rules.kinds == rulebook_of(game).rules.kinds and path_of(game).exists()
