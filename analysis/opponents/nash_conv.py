"""Measures how far a user's own profile is from equilibrium."""

from collections.abc import Mapping, Sequence

import numpy as np

from bluffsolve.analysis.opponents.strategies import checked_mix
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import Action, Game
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.tree import compile_game


def nash_conv(game: Game, profile: Sequence[Mapping[str, Mapping[Action, float]]]) -> float:
    """Return the sum of all seats' gains from an exact best response to a profile.

    Args:
        profile: as from `Solution.profile`. An action that is left out has probability 0.
    """
    if not isinstance(profile, Sequence) or len(profile) != game.players:
        raise ParameterError(f"A profile is a list of {game.players} strategies, one a seat.")
    tree = compile_game(game)
    chances = [1.0] * game.players
    for seat, key, actions in zip(tree.seats.tolist(), tree.keys, tree.actions, strict=True):
        if key not in profile[seat]:
            raise ParameterError(f"The strategy of seat {seat} lacks the history {key!r}. Add it.")
        chances += checked_mix(seat, key, actions, profile[seat][key]).tolist()
    return certify(tree.form, tree.form.normalised(np.array(chances, dtype=float))).nash_conv
