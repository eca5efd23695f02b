"""Reads decisions off a profile of a compiled game."""

import random
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import takewhile

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.tree.decisions import TreeDecisions
from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.protocol import Action, State
from bluffsolve.solver.extensive.engine import Answer
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.runtime.arrays import Floats


class TreePolicy:
    def __init__(self, tree: Tree, answer: Answer) -> None:
        self.tree, self.answer = tree, answer
        self._decisions = TreeDecisions(tree, answer)

    @cached_property
    def _infosets(self) -> dict[tuple[int, str], int]:
        places = zip(self.tree.seats.tolist(), self.tree.keys, strict=True)
        return {place: infoset for infoset, place in enumerate(places)}

    def mix(self, seat: int, history: str) -> dict[Action, float]:
        infoset = self._find(seat, history)
        chances = self.answer.profile[slice(*self.tree.form.starts[infoset : infoset + 2])]
        return dict(zip(self.tree.actions[infoset], chances.tolist(), strict=True))

    def move(self, state: State, rng: random.Random) -> Action:
        mix = self.mix(seat := state.current_player(), state.information_state_string(seat))
        return rng.choices([*mix], [*mix.values()])[0]

    def decide(self, situation: Mapping[str, object]) -> Decision:
        game = self.tree.game
        decision = self._decisions.at(self._find(*game.locate(situation)))
        return decision._replace(notes=[*game.check_situation(situation), *decision.notes])

    def _find(self, seat: int | None, key: str) -> int:
        seats = range(self.tree.form.players) if seat is None else [seat]
        found = [self._infosets[place] for s in seats if (place := (s, key)) in self._infosets]
        if len(found) > 1:
            raise SituationError(
                f"Several seats may act after {short_repr(key)}. Say which: seat=N."
            )
        if found:
            return found[0]
        keys = [known for owner, known in self._infosets if owner in seats]
        message = (
            f"No decision{'' if seat is None else f' of seat {seat}'} follows {short_repr(key)}."
        )
        if keys:
            nearest = max(keys, key=lambda known: (_shared(known, key), -len(known)))
            message += f" The nearest history that has one is {nearest!r}."
        raise SituationError(message)


def profile_by(tree: Tree, decide: Callable[[Mapping[str, object]], Decision]) -> Floats:
    """Ask a strategy about every infoset of a tree."""
    places = zip(tree.seats.tolist(), tree.keys, strict=True)
    rows = (decide({"history": key, "seat": seat}).probabilities for seat, key in places)
    return np.concatenate([np.ones(tree.form.players), *rows])


def _shared(first: str, second: str) -> int:
    """Count the characters with which both strings begin."""
    return sum(takewhile(bool, map(str.__eq__, first, second)))
