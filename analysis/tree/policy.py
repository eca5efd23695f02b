"""Reads decisions off a profile of a compiled game."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from itertools import takewhile

import numpy as np

from bluffsolve.analysis.advice import OWN_DEVIATION, Decision
from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.protocol import Action, State
from bluffsolve.solver.extensive.best_response import best_values
from bluffsolve.solver.extensive.engine import Answer
from bluffsolve.solver.extensive.off_path import NEVER
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.runtime.arrays import Floats

_OFF_PATH = (
    "The equilibrium never makes the other side's moves here. Assumed: a slip, as likely with one "
    "holding as with another, unless a holding would gain from being taken for a slip."
)


class TreePolicy:
    def __init__(self, tree: Tree, answer: Answer) -> None:
        self.tree, self.answer = tree, answer

    @cached_property
    def _infosets(self) -> dict[tuple[int, str], int]:
        places = zip(self.tree.seats.tolist(), self.tree.keys, strict=True)
        return {place: infoset for infoset, place in enumerate(places)}

    @cached_property
    def _values(self) -> tuple[Floats, Floats]:
        form, answer = self.tree.form, self.answer
        return best_values(form, answer.profile), best_values(form, answer.expected)

    def mix(self, seat: int, history: str) -> dict[Action, float]:
        infoset = self._find(seat, history)
        chances = self.answer.profile[slice(*self.tree.form.starts[infoset : infoset + 2])]
        return dict(zip(self.tree.actions[infoset], chances.tolist(), strict=True))

    def move(self, state: State, rng: random.Random) -> Action:
        mix = self.mix(seat := state.current_player(), state.information_state_string(seat))
        return rng.choices([*mix], [*mix.values()])[0]

    def decide(self, situation: Mapping[str, object]) -> Decision:
        tree, game, answer = self.tree, self.tree.game, self.answer
        infoset = self._find(*game.locate(situation))
        seat, actions = int(tree.seats[infoset]), tree.actions[infoset]
        histories = np.flatnonzero(tree.codes == infoset).tolist()
        chances, own, others = zip(*(self._way_to(h, seat) for h in histories), strict=True)
        if not any(chances):
            raise SituationError(
                f"Chance never leads to {short_repr(tree.keys[infoset])}. Check it."
            )

        on_path = any(
            chance > 0 and (answer.profile[moves] > NEVER).all()
            for chance, moves in zip(chances, others, strict=True)
        )
        assumed = answer.profile if on_path else answer.expected
        reach = np.array(chances) * [assumed[moves].prod() for moves in others]
        part = slice(*tree.form.starts[infoset : infoset + 2])
        values = self._values[not on_path][part] / reach.sum()

        states = tree.states(histories)
        beliefs: defaultdict[Hashable, float] = defaultdict(float)
        for state, belief in zip(states, (reach / reach.sum()).tolist(), strict=True):
            if game.players > 1 and (held := game.hidden(state, seat)) is not None:
                beliefs[held] += belief
        claims = ([game.claim_holds(state, action) for state in states] for action in actions)
        slipped = (answer.profile[own[0]] <= NEVER).any()
        return Decision(
            seat=seat,
            history=tree.keys[infoset],
            actions=actions,
            labels=[game.label(states[0], action) for action in actions],
            probabilities=answer.profile[part],
            values=tree.form.shift[seat] + tree.form.scale * values,
            likelihoods=[
                None if None in held else float(np.average(np.array(held), weights=chances))
                for held in claims
            ],
            beliefs=dict(beliefs),
            error=answer.certificate.nash_conv,
            notes=[*game.check_situation(situation)]
            + [_OFF_PATH] * (not on_path)
            + [OWN_DEVIATION] * bool(slipped),
        )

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

    def _way_to(self, target: int, seat: int) -> tuple[float, list[int], list[int]]:
        """Return the chance of a history, and the seat's and the others' sequences on the way."""
        tree, history, chance = self.tree, 0, 1.0
        own: list[int] = []
        others: list[int] = []
        while history != target:
            code, child, branch = tree.codes[history], history + 1, 0
            while tree.ends[child] <= target:
                child, branch = int(tree.ends[child]), branch + 1
            if code >= 0:
                moves = own if tree.seats[code] == seat else others
                moves.append(int(tree.form.starts[code]) + branch)
            history, chance = child, chance * float(tree.chances[child])
        return chance, own, others


def profile_by(tree: Tree, decide: Callable[[Mapping[str, object]], Decision]) -> Floats:
    """Ask a strategy about every infoset of a tree."""
    places = zip(tree.seats.tolist(), tree.keys, strict=True)
    rows = (decide({"history": key, "seat": seat}).probabilities for seat, key in places)
    return np.concatenate([np.ones(tree.form.players), *rows])


def _shared(first: str, second: str) -> int:
    """Count the characters with which both strings begin."""
    return sum(takewhile(bool, map(str.__eq__, first, second)))
