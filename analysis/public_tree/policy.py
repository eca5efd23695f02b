"""Reads decisions off a profile of a public tree."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import OWN_DEVIATION, Decision
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.playouts import draw, infoset_of
from bluffsolve.analysis.policy import Locked, Policy, TreeProfile
from bluffsolve.analysis.public_tree.parts import Part, profile_on, ways_to
from bluffsolve.analysis.public_tree.reply import reply_by_playouts
from bluffsolve.analysis.public_tree.storage import dump_answer
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.tree.decisions import FITTED, OFF_PATH, ev_loss, loss_notes
from bluffsolve.games.errors import SituationError, TooLargeError, short_repr
from bluffsolve.games.protocol import Action, Situation, State, span
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.off_path import NEVER
from bluffsolve.solver.extensive.size import measure
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.public_tree.best_response import TREMBLE
from bluffsolve.solver.public_tree.engine import PublicAnswer
from bluffsolve.solver.public_tree.places import (
    Place,
    Places,
    action_values,
    joint_reach,
    reaches_at,
)
from bluffsolve.solver.public_tree.tree import PublicTree
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

MAX_TABULATED = 2_000_000  # histories
_REMEMBERED = 20_000
_BELIEFS = "Assumed: each seat has come to this position as the solution does."


class PublicPolicy(Policy):
    """A probability for every action of every holding at every public node."""

    can_reply = has_parts = True

    def __init__(self, tree: PublicTree, answer: PublicAnswer) -> None:
        self.game, self.tree, self.answer = tree.source.game, tree, answer
        self.blueprint, self._places = self._move, Places(tree)
        self._trail = lru_cache(_REMEMBERED)(tree.source.trail)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tree, self.answer)

    @cached_property
    def accuracy(self) -> Accuracy:
        found = self.answer.certificate
        return Accuracy(
            nash_conv=found.nash_conv,
            bounds=found.bounds,
            gain_found=found.gains,
            span=span(self.game),
        )

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return dump_answer(self.tree, self.answer)

    def action_probabilities(self, seat: int, history: str) -> dict[Action, float] | None:
        return self._mix(*self._find(seat, history))

    def mix_along(self, states: Sequence[State]) -> dict[Action, float]:
        """Return the mix at a decision, given the states that lead to it. That needs no search."""
        if found := self._find_along(states):
            return self._mix(*found)
        return dict.fromkeys(
            legal := states[-1].legal_actions(), 1 / len(legal)
        )  # chance never leads here

    def _find_along(self, states: Sequence[State]) -> tuple[Place, int] | None:
        trail = self.tree.source.trail_along(states)
        return self._places.find(states[-1].current_player(), trail) if trail else None

    def _place_along(self, states: Sequence[State]) -> Place | None:
        return found[0] if (found := self._find_along(states)) else None

    def _mix(self, place: Place, holding: int) -> dict[Action, float]:
        assert place.step
        chances = place.mixes(self.answer.profile)[:, holding].tolist()
        return dict(zip(place.step.actions[holding], chances, strict=False))

    def _move(self, state: State, rng: random.Random) -> Action:
        return draw(self._mix(*self._find(*infoset_of(state))), rng)

    def _find(self, seat: int | None, history: str) -> tuple[Place, int]:
        seats = range(self.game.players) if seat is None else [seat]
        trails = ((at, self._trail(at, history)) for at in seats)
        found = [place for at, trail in trails if trail and (place := self._places.find(at, trail))]
        if len(found) > 1:
            raise SituationError(
                f"Several seats may act after {short_repr(history)}. Say which: seat=N."
            )
        if not found:
            raise SituationError(
                f"No decision{'' if seat is None else f' of seat {seat}'} was found that follows "
                f"{short_repr(history)}. Give the history exactly as the game writes it."
            )
        return found[0]

    def decide(self, situation: Situation, request: Request, budget: Budget) -> Decision:
        return self.decision_at(*situation.infoset())

    def decision_at(self, seat: int | None, history: str) -> Decision:
        place, holding = self._find(seat, history)
        return self._decision(place, holding, history, self._reaches(place))

    def _reaches(self, place: Place) -> list[Floats]:
        profile = self.answer.profile
        return reaches_at(place, lambda at: at.mixes(profile) + TREMBLE * at.node.legal())

    def _decision(
        self, place: Place, holding: int, history: str, reaches: list[Floats]
    ) -> Decision:
        game, profile, seat = self.game, self.answer.profile, place.node.mover
        mix = self._mix(place, holding)
        weights = joint_reach(place, reaches, holding)
        values = action_values(self.tree, profile, place, reaches)[: len(mix), holding]
        values, probabilities = values / weights.sum(), np.array([*mix.values()])

        by_chance = joint_reach(place, reaches_at(place, lambda at: at.node.ones()), holding)
        beliefs, states, priors = defaultdict[Hashable, float](float), [], []
        for at in map(tuple, np.argwhere(by_chance).tolist()):
            for state, share in place.position.states((*at[:seat], holding, *at[seat + 1 :])):
                if (held := self.tree.source.hidden(state, seat)) is not None:
                    beliefs[held] += float(share * weights[at] / weights.sum())
                states.append(state)
                priors.append(share * by_chance[at])
        claims = ([game.claim_holds(state, action) for state in states] for action in mix)
        return Decision(
            seat=seat,
            history=history,
            actions=[*mix],
            labels=[game.label(states[0], action) for action in mix],
            probabilities=probabilities,
            values=values,
            likelihoods=[
                None if None in held else float(np.average(np.array(held), weights=priors))
                for held in claims
            ],
            beliefs=dict(beliefs),
            accuracy=self.accuracy,
            notes=self._notes(place, holding, ev_loss(values, probabilities)),
        )

    def _notes(self, place: Place, holding: int, loss: float) -> list[str]:
        kept = reaches_at(place, lambda at: np.where(at.mixes(self.answer.profile) > NEVER, 1.0, 0))
        on_path, seat = bool(joint_reach(place, kept, holding).any()), place.node.mover
        deviated, spread = not kept[seat][holding], self.game.payoff_spreads[seat]
        short = loss_notes(loss, spread, self.accuracy.error, on_path=on_path and not deviated)
        notes = [] if on_path else [f"{OFF_PATH} {FITTED}"]
        return notes + (short or ([OWN_DEVIATION] if deviated else []))

    def reply(
        self, situation: Situation, locked: Locked, request: Request, budget: Budget
    ) -> Decision:
        found = self.decide(situation, request, budget)
        return reply_by_playouts(self.game, found, self.mix_along, locked, request.seed, budget)

    def subgame(self) -> TreeProfile | None:
        return self.tabulated() if measure(self.game).histories <= MAX_TABULATED else None

    def tabulated(self) -> TreeProfile:
        tree = compile_game(self.game)
        return TreeProfile(tree, profile_on(tree, self.mix_along))

    def subgame_at(self, situation: Situation) -> TreeProfile:
        place, _ = self._find(*situation.infoset())
        part = Part(self.game, [*ways_to(self.game, place, self._place_along, self.mix_along)])
        if (size := measure(part)).histories > MAX_TABULATED:
            raise TooLargeError(
                f"{part!r} is too large: it has {size}, and the limit is {MAX_TABULATED:,}. "
                + part.how_to_shrink()
            )
        tree = compile_game(part, size=size)
        profile = profile_on(tree, lambda way: self.mix_along(part.whole_way(way)))
        accuracy = Accuracy(nash_conv=certify(tree.form, profile).nash_conv)
        return TreeProfile(tree, profile, accuracy, _BELIEFS)
