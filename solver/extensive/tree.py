"""Compiles a game's rules to arrays, and checks that its players have perfect recall."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bluffsolve.games.protocol import Action, Game, State
from bluffsolve.solver.extensive.reading import read_game
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.extensive.size import Size
from bluffsolve.solver.extensive.walk import LEAF, Column, Walk, branches
from bluffsolve.solver.extensive.walk import Codes as Codes
from bluffsolve.solver.runtime.arrays import Floats, Indices, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.kernels import lean_kernel

_UNSET = np.iinfo(np.uint32).max


@dataclass(frozen=True, kw_only=True)
class Tree:
    """A compiled game: its sequence form, and its histories, each before its children.

    History h's first child is h + 1, and the next sibling of a child c is ends[c].
    """

    game: Game
    form: SequenceForm
    keys: list[str]  # an infoset: its string
    actions: list[Sequence[Action]]  # an infoset: its actions
    codes: Codes  # (histories,). An infoset's number, LEAF, or below LEAF for chance.
    ends: Codes  # (histories,). One past the last history below it.
    chances: Floats  # (histories,). The probability of the chance move into it, or 1.
    payoffs: Floats  # (leaves, players). In the game's units.

    @cached_property
    def seats(self) -> Ints:
        """The seat that acts at each infoset."""
        return np.repeat(np.arange(self.form.players), np.diff(self.form.owned))

    @cached_property
    def leaf_numbers(self) -> Ints:
        """For a history that is a leaf, its row in `payoffs`."""
        return np.asarray(np.cumsum(self.codes == LEAF) - 1)

    def ranks(self) -> Ints:
        """Number the sequences by their names, so that the order of the rules does not matter."""
        starts, order = self.form.starts.tolist(), list(range(self.form.players))
        for infoset in sorted(range(len(self.keys)), key=self.keys.__getitem__):
            names = [*map(str, self.actions[infoset])]
            order += [starts[infoset] + i for i in sorted(range(len(names)), key=names.__getitem__)]
        return np.argsort(order)

    def children(self, history: int) -> list[int]:
        found, child = [], history + 1
        while child < self.ends[history]:
            found.append(child)
            child = int(self.ends[child])
        return found

    def states(self, histories: Sequence[int]) -> list[State]:
        """Play the rules again to each of some histories, given in rising order."""
        path, found = [(0, self.game.new_initial_state())], []
        for target in histories:
            while self.ends[path[-1][0]] <= target:
                path.pop()
            while path[-1][0] != target:
                history, state = path[-1]
                for child, move in zip(self.children(history), branches(state), strict=True):
                    if target < self.ends[child]:
                        path.append((child, state.child(move)))
                        break
            found.append(path[-1][1])
        return found


def compile_game(game: Game, budget: Budget | None = None, size: Size | None = None) -> Tree:
    """Compile a game, or refuse it if it is too large or breaks the protocol."""
    return _compile(read_game(game, budget or Budget(), size))


def _compile(walk: Walk) -> Tree:
    players, seats = walk.game.players, np.asarray(walk.seats, dtype=np.int64)
    order = np.argsort(seats, kind="stable")
    actions, keys = _reordered(walk.actions, order), _reordered(walk.keys, order)
    starts = np.cumsum(np.append(players, np.fromiter(map(len, actions), int)), dtype=np.uint32)
    codes, numbers = np.array(walk.codes, dtype=np.int32), np.empty_like(order)
    numbers[order] = np.arange(len(order))
    decisions = np.flatnonzero(codes >= 0)
    codes[decisions] = numbers[codes[decisions]]
    payoffs = np.asarray(walk.payoffs).reshape(-1, players)
    if not np.isfinite(payoffs).all():
        leaf = int(np.flatnonzero(~np.isfinite(payoffs).all(axis=1))[0])
        problem = f"the payoffs are {payoffs[leaf].tolist()}. They must be finite."
        raise walk.fault(int(np.flatnonzero(codes == LEAF)[leaf]), problem)

    parents = np.full(len(actions), _UNSET, dtype=np.uint32)
    leaves, reaches = np.empty(payoffs.shape, dtype=np.uint32), np.empty(len(payoffs))
    ends, chances = np.empty_like(codes), np.ones(len(codes))
    _find_ends(codes, starts, ends)
    filled = chances, parents, leaves, reaches
    scratch = np.empty((len(codes), players), dtype=np.uint32), np.ones(len(codes))
    forgetful = _link(codes, ends, seats[order], starts, np.array(walk.chances), *filled, *scratch)
    del scratch
    if forgetful >= 0:
        infoset = codes[forgetful]
        raise walk.fault(
            forgetful,
            f"the game lacks perfect recall. The infoset {keys[infoset]!r} also holds the history "
            f"{walk.moves(int(np.argmax(codes == infoset)))}, before which its player saw or did "
            f"something else. {walk.game.how_to_restore_recall()}",
        )
    form = SequenceForm.build(
        owned=np.searchsorted(seats[order], np.arange(players + 1)).astype(np.uint32),
        starts=starts,
        parents=parents,
        leaves=leaves,
        chances=reaches,
        payoffs=np.ascontiguousarray(payoffs.T),
    )
    return Tree(
        game=walk.game,
        form=form,
        keys=keys,
        actions=actions,
        codes=codes,
        ends=ends,
        chances=chances,
        payoffs=payoffs,
    )


def _reordered(items: Column, order: Ints) -> list[Any]:
    array = items if isinstance(items, np.ndarray) else np.fromiter(items, object)
    reordered: list[Any] = array[order].tolist()
    return reordered


@lean_kernel
def _find_ends(codes: Codes, starts: Indices, ends: Codes) -> None:
    for history in range(len(codes) - 1, -1, -1):
        code = codes[history]
        count = np.int64(starts[code + 1] - starts[code]) if code >= 0 else LEAF - code
        end = history + 1
        for _ in range(count):
            end = ends[end]
        ends[history] = end


@lean_kernel
def _link(
    codes: Codes,
    ends: Codes,
    seats: Ints,
    starts: Indices,
    outcomes: Floats,
    chances: Floats,
    parents: Indices,
    leaves: Indices,
    reaches: Floats,
    last: Indices,
    reach: Floats,
) -> int:
    """Carry each player's last sequence, and the product of chance, down the tree.

    Args:
        outcomes: the probabilities of all chance moves, in the order of their histories.
        chances, parents, leaves: filled, as in `Tree` and `SequenceForm`.
        reaches: (leaves,). Filled with the chance of each leaf.
        last, reach: (histories, players) and (histories,), ones. Scratch.

    Returns:
        The first history whose infoset was met before by another sequence, or -1.
    """
    players = leaves.shape[1]
    for player in range(players):
        last[0, player] = player
    leaf = outcome = 0
    for history in range(len(codes)):
        code = codes[history]
        if code == LEAF:
            for player in range(players):
                leaves[leaf, player] = last[history, player]
            reaches[leaf] = reach[history]
            leaf += 1
        elif code >= 0:
            if parents[code] != _UNSET and parents[code] != last[history, seats[code]]:
                return history
            parents[code] = last[history, seats[code]]
        child, branch = history + 1, 0
        while child < ends[history]:
            for player in range(players):
                last[child, player] = last[history, player]
            if code >= 0:
                last[child, seats[code]] = starts[code] + branch
            else:
                chances[child] = outcomes[outcome]
                outcome += 1
            reach[child] = reach[history] * chances[child]
            child, branch = ends[child], branch + 1
    return -1
