"""Samples the public tree of a game that declares no keys, before all its histories are visited."""

import random
from typing import NamedTuple

from bluffsolve.solver.public_tree.discovered import FoundGame, FoundPosition

_PATHS, _MAX_VISITS = 20, 200_000
_BYTES_PER_INFOSET = 32  # in the index, while it is sorted


class Probe(NamedTuple):
    """Estimates for the whole tree."""

    width: float  # the histories at a position
    sequences: float  # before any node is settled
    bytes: float  # that reading takes


def probe(source: FoundGame, histories: float) -> Probe:
    """Follow some paths. The seed is fixed, so that the same game always gets the same method."""
    rng, first = random.Random(0), source.root().step()
    positions = worlds = moves = sequences = infosets = 0
    for _ in range(_PATHS):
        step = first
        while step and moves < _MAX_VISITS:
            position = rng.choice(step.branches).position
            assert isinstance(position, FoundPosition)
            if step := position.step():
                actions = max(map(len, step.actions))
                positions, worlds = positions + 1, worlds + len(position.worlds.states)
                moves += actions * len(position.worlds.states)
                sequences += actions * len(step.actions)
                infosets += len(step.actions)
    share = histories / max(moves, 1)
    return Probe(
        worlds / max(positions, 1), sequences * share, infosets * share * _BYTES_PER_INFOSET
    )
