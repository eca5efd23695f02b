"""A solution of a public tree on an ordinary tree: whole, or from one position on."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bluffsolve.games.base_state import BaseState
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game, ParsingGame, Situation, State
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.extensive.walk import branches
from bluffsolve.solver.public_tree.best_response import TREMBLE
from bluffsolve.solver.public_tree.places import Place
from bluffsolve.solver.runtime.arrays import Floats

Way = list[State]  # from the start of the game
Mix = Callable[[Sequence[State]], Mapping[Action, float]]


def profile_on(tree: Tree, mix: Callable[[Way], Mapping[Action, float]]) -> Floats:
    """Ask for each infoset's mix, given the way to its first history."""
    codes, firsts = np.unique(tree.codes, return_index=True)
    profile, histories, way = np.ones(tree.form.sequences), [0], [tree.game.new_initial_state()]
    for target in np.sort(firsts[codes >= 0]).tolist():
        while tree.ends[histories[-1]] <= target:
            del histories[-1], way[-1]
        while histories[-1] != target:
            children = tree.children(histories[-1])
            branch = bisect_right(children, target) - 1
            way.append(way[-1].child(branches(way[-1])[branch]))
            histories.append(children[branch])
        first, stop = tree.form.starts[tree.codes[target] :][:2]
        profile[first:stop] = [*mix(way).values()]
    return profile


def ways_to(
    game: Game, target: Place, place_of: Callable[[Way], Place | None], mix: Mix
) -> Iterator[tuple[Way, float]]:
    """Yield each history at a decision's place, with the chance that the solution comes there."""
    path, waiting = target.path, [([game.new_initial_state()], 1.0)]
    while waiting:
        way, reach = waiting.pop()
        outcomes: Sequence[tuple[Action, float]] = ()
        if (mover := way[-1].current_player()) == CHANCE:
            outcomes = way[-1].chance_outcomes()
        elif mover != TERMINAL and (place := place_of(way)):
            if place.path == path:
                yield way, reach
            elif place.path == path[: len(place.path)]:
                outcomes = [(action, chance + TREMBLE) for action, chance in mix(way).items()]
        waiting += [([*way, way[-1].child(m)], reach * p) for m, p in reversed(outcomes) if p]


@dataclass(frozen=True)
class _Drawing(BaseState):
    """Chance picks one of some histories."""

    ways: Sequence[Way]
    chances: Sequence[float]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [*enumerate(self.chances)]

    def child(self, action: int, /) -> State:
        return self.ways[action][-1]

    def returns(self) -> Sequence[float]:
        return ()

    def information_state_string(self, player: int, /) -> str:
        return ""


class Part(ParsingGame):
    """A game from some of its histories on. Its states are the game's own, but for the first."""

    def __init__(self, whole: Game, found: Sequence[tuple[Way, float]]) -> None:
        self.name, self.players, self.keywords = whole.name, whole.players, whole.keywords
        self._whole, self.payoff_spreads = whole, whole.payoff_spreads
        ways, total = [way for way, _ in found], sum(reach for _, reach in found)
        self._root = _Drawing(ways, [reach / total for _, reach in found])
        self._ways = {id(way[-1]): way for way in ways}

    def __repr__(self) -> str:
        return f"{self._whole!r}, from this position on"

    def whole_way(self, way: Way) -> Way:
        return [*self._ways[id(way[1])], *way[2:]]

    @property
    def payoff_range(self) -> tuple[float, float]:
        return self._whole.payoff_range

    def new_initial_state(self) -> State:
        return self._root

    def how_to_shrink(self) -> str:
        return "Pick a later position with at."

    def parse(self, keywords: Mapping[str, object], seed: int = 0) -> Situation:
        return self._whole.parse(keywords, seed)

    def label(self, state: Any, action: Action) -> str:
        return self._whole.label(state, action)

    def claim_holds(self, state: Any, action: Action) -> bool | None:
        return self._whole.claim_holds(state, action)

    def hidden(self, state: Any, seat: int) -> Hashable:
        return self._whole.hidden(state, seat)

    def describe_hidden(self, history: str) -> str:
        return self._whole.describe_hidden(history)
