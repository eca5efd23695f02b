"""The public tree of a game that says what is public and what is private.

One state stands for all that have the same keys. `checks` holds that against the game itself.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from bluffsolve.games.errors import RulesError, short_repr
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game, State
from bluffsolve.solver.learning.histories import find_histories
from bluffsolve.solver.public_tree.checks import check_keys, holdings_in, public_sign
from bluffsolve.solver.public_tree.from_states import (
    Moves,
    check_joint,
    checked_actions,
    fault,
    outcomes_of,
    step_of,
)
from bluffsolve.solver.public_tree.merging import Flow, merge, place_of_largest
from bluffsolve.solver.public_tree.positions import Branch, Position, PublicGame, Step, Trail
from bluffsolve.solver.runtime.arrays import Floats

MAX_TRIED = 2_000  # combinations of holdings, up to which a move is tried in each of them
_KEYS = ("public_key", "private_key")
Held = tuple[int, ...]


class Example(NamedTuple):
    """A state, and the moves to it."""

    state: State
    moves: Moves


def declares_keys(game: Game) -> bool:
    kind = type(game)
    return all(_has_own(kind, name) for name in _KEYS)


def _has_own(kind: type[Game], name: str) -> bool:
    return callable(own := getattr(kind, name)) and own is not getattr(Game, name)


def check_both_keys(game: Game) -> None:
    if sum(_has_own(type(game), name) for name in _KEYS) == 1:
        raise RulesError(f"Give {game.name} both public_key and private_key, or neither.")


class DeclaredPosition(Position):
    """`example` finds a state for any combination of holdings that has a chance."""

    def __init__(
        self,
        game: Game,
        sign: tuple[int, Hashable],
        holdings: Sequence[Sequence[Hashable]],
        chances: Floats,
        example: Callable[[Held], Example],
    ) -> None:
        self.game, self.sign, self.holdings, self._chances = game, sign, holdings, chances
        self.example = cache(example)

    @cached_property
    def key(self) -> Hashable:  # type: ignore[override]
        digest = hashlib.sha256(self._chances.round(13).tobytes()).digest()
        return self.sign, tuple(map(tuple, self.holdings)), digest

    def chances(self) -> Floats:
        return self._chances

    def states(self, held: Held) -> list[tuple[State, float]]:
        return [(self.example(held).state, 1.0)]

    def _possible(self) -> list[Held]:
        return [*map(tuple, np.argwhere(self._chances).tolist())]

    def payoffs(self) -> Floats:
        game, shape = self.game, (self.game.players, *self._chances.shape)
        state, moves = self.example(place_of_largest(self._chances))
        if (given := type(game).payoff_array(game, state, self.holdings)) is None:
            paid = np.zeros(shape)
            for held in self._possible():
                state, moves = self.example(held)
                if len(returns := state.returns()) != game.players:
                    problem = f"{len(returns)} payoffs for {game.players} players. Give one a seat."
                    raise fault(game, moves, problem)
                paid.T[held[::-1]] = returns
        elif (paid := np.asarray(given, dtype=np.float64)).shape != shape:
            raise fault(
                game,
                moves,
                f"payoff_array has the shape {paid.shape}. It needs {shape}: the seat that is "
                "paid, and then each seat's holdings.",
            )
        if not np.isfinite(paid := np.where(self._chances > 0, paid, 0.0)).all():
            moves = self.example(place_of_largest(~np.isfinite(paid.sum(0)) * 1.0)).moves
            raise fault(game, moves, "the payoffs must be finite.")
        return np.asarray(paid * self._chances)

    def step(self) -> Step | None:
        mover = self.sign[0]
        if mover == TERMINAL:
            return None
        if mover == CHANCE:
            return Step(mover, self._by_trying_all(()))
        examples = [self.example(held) for held in _one_for_each(self._chances, mover).values()]
        actions = [checked_actions(self.game, *example) for example in examples]
        branches = None if self._chances.size <= MAX_TRIED else self._by_seat(examples, actions)
        return step_of(mover, branches or self._by_trying_all(actions), actions)

    def _by_trying_all(self, actions: Sequence[Sequence[Action]]) -> list[Branch]:
        """Make each move with each combination of holdings."""
        game, mover = self.game, self.sign[0]
        found = defaultdict[tuple[int, Hashable], list[tuple[tuple[Flow, ...], float, Example]]](
            list
        )
        for held in self._possible():
            (state, moves), weight, sources = self.example(held), self._chances[held], [*held]
            starts = [(state, moves)]
            if mover != CHANCE:
                if [*state.legal_actions()] != [*(own := actions[held[mover]])]:
                    raise fault(game, moves, _other_actions(state, own))
                starts = [(state.child(action), (*moves, action)) for action in own]
            for place, start in enumerate(starts):
                if mover != CHANCE:
                    sources[mover] = place * len(actions) + held[mover]
                for after, chance, way in outcomes_of(game, *start):
                    flows = tuple(zip(sources, holdings_in(game, after), strict=True))
                    entry = flows, weight * chance, Example(after, way)
                    found[public_sign(game, after)].append(entry)
        return [self._tried_branch(sign, entries) for sign, entries in found.items()]

    def _tried_branch(
        self, sign: tuple[int, Hashable], entries: list[tuple[tuple[Flow, ...], float, Example]]
    ) -> Branch:
        flows, weights, examples = zip(*entries, strict=True)
        by_seat = [*zip(*flows, strict=True)]
        numbers = [{flow: n for n, flow in enumerate(dict.fromkeys(own))} for own in by_seat]
        places = [[own[flow] for flow in some] for own, some in zip(numbers, by_seat, strict=True)]
        check_joint(self.game, shape := [*map(len, numbers)])
        np.add.at(chances := np.zeros(shape), tuple(places), weights)
        by_place = dict(zip(zip(*places, strict=True), examples, strict=True))
        return self._merged(sign, [[*own] for own in numbers], chances, by_place.__getitem__)

    def _by_seat(
        self, examples: Sequence[Example], actions: Sequence[Sequence[Action]]
    ) -> list[Branch] | None:
        """Try each holding once. That will do if what is seen of a move shows only the mover's."""
        game, mover, size = self.game, self.sign[0], len(actions)
        found = defaultdict[tuple[int, Hashable], list[Flow]](list)
        for holding, (state, _) in enumerate(examples):
            for place, after in enumerate(map(state.child, actions[holding])):
                if after.current_player() == CHANCE:
                    return None
                flow = place * size + holding, game.private_key(after, mover)
                found[public_sign(game, after)].append(flow)
        branches = [self._seat_branch(sign, flows, actions) for sign, flows in found.items()]
        return None if None in branches else [branch for branch in branches if branch]

    def _seat_branch(
        self, sign: tuple[int, Hashable], own: list[Flow], actions: Sequence[Sequence[Action]]
    ) -> Branch | None:
        game, mover = self.game, self.sign[0]
        places, holdings = zip(*(divmod(source, len(actions)) for source, _ in own), strict=True)
        check_joint(game, [self._chances.size // len(actions), len(own)])
        chances, flows = self._chances.take(holdings, mover), list[list[Flow]]()

        def after(at: Held) -> Example:
            holding = holdings[at[mover]]
            state, moves = self.example((*at[:mover], holding, *at[mover + 1 :]))
            action = actions[holding][places[at[mover]]]
            return Example(state.child(action), (*moves, action))

        for seat in range(game.players):
            tried = {} if seat == mover else _one_for_each(chances, seat)
            states = {holding: after(at).state for holding, at in tried.items()}
            if any(
                s.current_player() == CHANCE or public_sign(game, s) != sign
                for s in states.values()
            ):
                return None
            flows.append([(h, game.private_key(s, seat)) for h, s in states.items()] or own)
        kept = [
            range(len(own)) if seat == mover else [source for source, _ in some]
            for seat, some in enumerate(flows)
        ]

        def example(at: Held) -> Example:
            return after(tuple(some[place] for some, place in zip(kept, at, strict=True)))

        return self._merged(sign, flows, chances[np.ix_(*kept)], example)

    def _merged(
        self,
        sign: tuple[int, Hashable],
        flows: Sequence[Sequence[Flow]],
        chances: Floats,
        example: Callable[[Held], Example],
    ) -> Branch:
        """Merge the flows into each holding. `chances` and `example` go by each seat's flows."""
        links, holdings, firsts, merged, misfit = merge(flows, chances)
        if misfit:
            raise fault(
                self.game,
                example(misfit).moves,
                "the keys forget something that tells a seat about the others' holdings. Put it "
                "in that seat's private_key, or in public_key if all have seen it.",
            )

        def first(held: Held) -> Example:
            return example(tuple([own[number] for own, number in zip(firsts, held, strict=True)]))

        return Branch(DeclaredPosition(self.game, sign, holdings, merged, first), links, (sign,))


def _one_for_each(chances: Floats, seat: int) -> dict[int, Held]:
    """For each holding of a seat that has a chance, pick a combination that has it."""
    turned = np.moveaxis(chances, seat, 0)
    rows = turned.reshape(len(turned), -1)
    others = np.transpose(np.unravel_index(rows.argmax(1), turned.shape[1:])).tolist()
    return {
        holding: (*others[holding][:seat], holding, *others[holding][seat:])
        for holding in np.flatnonzero(rows.any(1)).tolist()
    }


def _other_actions(state: State, expected: Sequence[Action]) -> str:
    return (
        f"the actions are {short_repr([*state.legal_actions()])}, but {short_repr([*expected])} in "
        "a state with the same keys. Put all that they depend on in public_key or private_key."
    )


class DeclaredGame(PublicGame):
    """A game with `public_key` and `private_key`."""

    def root(self) -> DeclaredPosition:
        game, state = self.game, self.game.new_initial_state()
        dealing = state.current_player() == CHANCE
        sign = (CHANCE, None) if dealing else public_sign(game, state)
        held = (None,) * game.players if dealing else holdings_in(game, state)
        chances = np.ones((1,) * game.players)
        return DeclaredPosition(
            game, sign, [[h] for h in held], chances, lambda _: Example(state, ())
        )

    @contextmanager
    def reading(self) -> Iterator[None]:
        check_keys(self.game, self.root())
        yield

    def trail(self, seat: int, history: str) -> Trail | None:
        """Only the game can read its strings, so its states are searched for this one."""
        found = find_histories(self.game, seat, history, np.random.default_rng(0), one_will_do=True)
        return self.trail_along([*found[0].before, found[0].state]) if found else None

    def trail_along(self, states: Sequence[State]) -> Trail:
        game, last = self.game, states[-1]
        signs = (public_sign(game, s) for s in states[1:] if s.current_player() != CHANCE)
        return Trail(tuple(signs), lambda _: game.private_key(last, last.current_player()))

    def hidden(self, state: State, seat: int) -> Hashable:
        """By default it is the others' holdings, since one state stands for several histories."""
        if type(self.game).hidden is not Game.hidden:
            return self.game.hidden(state, seat)
        held = holdings_in(self.game, state)
        return " / ".join(str(holding) for other, holding in enumerate(held) if other != seat)
