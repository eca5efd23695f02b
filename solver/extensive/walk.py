"""Walks every history of a game once, and writes down the least that describes it.

This loop is most of the time that a small game takes, so it leaves to `tree` every check that
can be made on arrays.
"""

import gc
import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.errors import RulesError, short_repr
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game, State
from bluffsolve.solver.runtime.garbage import collection_paused

LEAF = -1  # a history's code: an infoset's number, LEAF, or LEAF - n for n chance outcomes
CHANCE_SLACK = 1e-9
BATCH = 20_000  # histories between two reports of progress
Codes = NDArray[np.int32]
Column = Any  # a sequence that a walk appends to, or the numpy array that a graph makes


@dataclass(slots=True)
class Walk:
    """The histories of a game, each before its children. Infosets are numbered as they are met."""

    game: Game
    codes: Column = field(default_factory=lambda: array("i"))
    chances: Column = field(default_factory=lambda: array("d"))  # of each chance history's moves
    payoffs: Column = field(default_factory=lambda: array("d"))  # by leaf, then by seat
    seats: Column = field(default_factory=list)  # by infoset, as are the next two
    keys: Column = field(default_factory=list)
    actions: Column = field(default_factory=list)

    def fault(self, history: int, problem: str) -> RulesError:
        return RulesError(f"{self.game.name}, at the history {self.moves(history)}: {problem}")

    def moves(self, history: int) -> list[Action]:
        """Return the moves that lead to a history, by its number."""
        path: list[list[int]] = []  # for each ancestor: the branch taken, and how many it has
        for code in self.codes[:history]:
            if code != LEAF:
                path.append([0, len(self.actions[code]) if code >= 0 else LEAF - code])
                continue
            while path[-1][0] + 1 == path[-1][1]:
                path.pop()
            path[-1][0] += 1
        state, moves = self.game.new_initial_state(), []
        for branch, _ in path:
            moves.append(branches(state)[branch])
            state = state.child(moves[-1])
        return moves


def branches(state: State) -> Sequence[Action]:
    """Return the actions or the chance outcomes of a state."""
    player = state.current_player()
    if player == CHANCE:
        return [outcome for outcome, _ in state.chance_outcomes()]
    return () if player == TERMINAL else state.legal_actions()


@collection_paused()
def walk_game(game: Game, on_batch: Callable[[int], None]) -> Walk:
    """Walk a game. `on_batch` hears the count of histories now and then, and may raise."""
    walk, players = Walk(game), game.players
    codes, actions_of = walk.codes, walk.actions
    numbers: list[dict[str, int]] = [{} for _ in range(players)]
    stack = [game.new_initial_state()]
    note, pay, pop, push = codes.append, walk.payoffs.extend, stack.pop, stack.extend
    while stack:
        for _ in range(BATCH):
            if not stack:
                break
            state = pop()
            player = state.current_player()
            if player == TERMINAL:
                payoffs = state.returns()
                if len(payoffs) != players:
                    problem = f"{len(payoffs)} payoffs for {players} players. Give one a seat."
                    raise walk.fault(len(codes), problem)
                pay(payoffs)
                note(LEAF)
            elif 0 <= player < players:
                key, actions = state.information_state_string(player), state.legal_actions()
                infoset = numbers[player].get(key)
                if infoset is None:
                    infoset = numbers[player][key] = _add_infoset(walk, player, key, actions)
                elif actions != actions_of[infoset] and list(actions) != list(actions_of[infoset]):
                    raise _unequal_actions(walk, infoset, actions)
                note(infoset)
                push(map(state.child, reversed(actions)))
            elif player == CHANCE:
                outcomes = state.chance_outcomes()
                _add_chance(walk, [chance for _, chance in outcomes])
                push([state.child(outcome) for outcome, _ in reversed(outcomes)])
            else:
                problem = f"{player} is to act. Return a seat below {players}, CHANCE or TERMINAL."
                raise walk.fault(len(codes), problem)
        gc.collect(0)  # the young objects only
        on_batch(len(codes))
    return walk


def _add_infoset(walk: Walk, seat: int, key: str, actions: Sequence[Action]) -> int:
    if not actions or len(set(actions)) != len(actions):
        problem = (
            f"seat {seat} has the actions {short_repr(list(actions))}. Give one or more, each once."
        )
        raise walk.fault(len(walk.codes), problem)
    walk.seats.append(seat)
    walk.keys.append(key)
    walk.actions.append(actions)
    return len(walk.keys) - 1


def _add_chance(walk: Walk, chances: list[float]) -> None:
    if not (abs(math.fsum(chances) - 1) <= CHANCE_SLACK and min(chances) >= 0):
        problem = (
            f"the chance probabilities {short_repr(chances)} add up to {math.fsum(chances):.12g}. "
            "They must be non-negative and add up to 1."
        )
        raise walk.fault(len(walk.codes), problem)
    walk.chances.extend(chances)
    walk.codes.append(LEAF - len(chances))


def _unequal_actions(walk: Walk, infoset: int, actions: Sequence[Action]) -> RulesError:
    return walk.fault(
        len(walk.codes),
        f"the infoset {walk.keys[infoset]!r} has the actions {short_repr(list(actions))} here, but "
        f"{short_repr(list(walk.actions[infoset]))} at the history "
        f"{walk.moves(walk.codes.index(infoset))}. An infoset must offer the same actions, in "
        "the same order, at all its histories.",
    )
