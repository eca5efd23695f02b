"""Actions as a person types and reads them."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.protocol import Action, Game
from bluffsolve.games.values import integer

_MIN_RUN = 12  # of numbers that are listed by their ends


def typed_action(game: Game, actions: Sequence[Action], labels: Sequence[str], typed: str) -> int:
    """Return the place of the action that a person means, by its string or its label."""
    for names in ([*map(str, actions)], labels):
        if typed in names:
            return names.index(typed)
    meant = {name.lower() for name in type(game).read_action(game, typed.strip())}
    with suppress(ValueError):
        meant.add(str(integer()(typed)))
    for place, (action, label) in enumerate(zip(actions, labels, strict=True)):
        if meant & {str(action).lower(), label.lower()}:
            return place
    raise SituationError(f"{short_repr(typed)} is not legal here. Choose from: {listed(labels)}.")


def listed(labels: Sequence[str]) -> str:
    """List actions, with a long run of numbers cut to its ends."""
    words = [label for label in labels if not re.fullmatch(r"-?[0-9]+", label)]
    numbers = [int(label) for label in labels if label not in words]
    if len(numbers) < _MIN_RUN or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return ", ".join(labels)
    return ", ".join([*words, f"{numbers[0]} to {numbers[-1]}"])
