"""Every error that a user can cause. A message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class BluffsolveError(Exception):
    """The base of all errors that a user can cause."""


class ParameterError(BluffsolveError, ValueError):
    """A game, parameter, method or option is unknown, or its value cannot be used."""


class SituationError(BluffsolveError, ValueError):
    """A situation or a move cannot occur in the game."""


class RulesError(BluffsolveError):
    """A game's rules break the protocol."""


class TooLargeError(BluffsolveError):
    """A game does not fit the memory, the time or the method."""


class SolverError(BluffsolveError):
    """A method does not apply to a game, or ended without an answer."""


class FileError(BluffsolveError):
    """A file cannot be read or written."""


class MissingError(BluffsolveError, ImportError):
    """An optional library is not installed."""


def unknown(kind: str, name: object, known: Iterable[str], *, listed: int = 15) -> str:
    """Word the message for an unknown name, with the nearest known one."""
    names = list(known)
    message = f"Unknown {kind} {short_repr(name)}."
    if nearest := get_close_matches(str(name).lower()[:200], names, n=1, cutoff=0.5):
        message += f" Did you mean {nearest[0]!r}?"
    if not names:
        return f"{message} There are none to choose from."
    return f"{message} Choose from: {', '.join(names)}." if len(names) <= listed else message


def short_repr(value: object) -> str:
    """Quote a user's value, cut to a length that suits a message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
