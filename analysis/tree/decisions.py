"""Works out the beliefs, the EVs and the notes at an infoset of a solved tree."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

import numpy as np

from bluffsolve.analysis.advice import OWN_DEVIATION, Decision
from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.solver.extensive.best_response import best_values
from bluffsolve.solver.extensive.engine import Answer
from bluffsolve.solver.extensive.off_path import NEVER
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.runtime.arrays import Floats

_OFF_PATH = (
    "The equilibrium never makes the other side's moves here. Assumed: a slip, as likely with one "
    "holding as with another, unless a holding would gain from being taken for a slip."
)


class TreeDecisions:
    """The decision at each infoset of a tree, under one answer."""

    def __init__(self, tree: Tree, answer: Answer) -> None:
        self.tree, self.answer = tree, answer

    @cached_property
    def _values(self) -> tuple[Floats, Floats]:
        form, answer = self.tree.form, self.answer
        return best_values(form, answer.profile), best_values(form, answer.expected)

    def at(self, infoset: int) -> Decision:
        tree, game, answer = self.tree, self.tree.game, self.answer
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
            notes=[_OFF_PATH] * (not on_path) + [OWN_DEVIATION] * bool(slipped),
        )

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
