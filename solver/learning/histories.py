"""Finds histories of any game in which a seat has a given information-state string.

This is a beam search from the start, which prefers the states in which the seat's string is most
like the one that is sought. The beam is thinned by priority sampling (Duffield et al., 2007), so
the weights of the histories that arrive are unbiased, and exact if the beam held them all.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from bluffsolve.games.protocol import CHANCE, TERMINAL, Game, State
from bluffsolve.solver.extensive.size import MAX_MOVES
from bluffsolve.solver.learning.python_states import WORDS

Likeness = Callable[[str], float]  # the logarithm of a string's priority
_WIDTHS, _ENOUGH = (256, 4096), 32  # of the beam, the second if the first finds nothing; histories
_FOR_ONE = (4, 32, *_WIDTHS, 65_536)
_PATIENCE = 8  # moves, for which the search goes on after its first find


class History(NamedTuple):
    """A way to the infoset."""

    state: State
    weight: float  # the logarithm of chance's part in it, over its chance of staying in the beam
    moves: tuple[tuple[State, int], ...]  # the other seats' decisions, with each action's place
    likeness: float = 0.0
    before: tuple[State, ...] = ()  # the earlier states


def find_histories(
    game: Game, seat: int, key: str, rng: np.random.Generator, one_will_do: bool = False
) -> list[History]:
    """Return some of the histories, or none if the search fails."""
    matcher = SequenceMatcher(b=WORDS.findall(key), autojunk=False)

    def by_start(text: str) -> float:
        """Suits a string that grows at its end."""
        shared = sum(takewhile(bool, map(str.__eq__, text, key)))
        return 0.0 if shared == len(text) else 4.0 * (shared - len(key) - 1)

    @cache
    def by_words(text: str) -> float:
        """Suits a string of fields, such as "pot: 4 round: 2"."""
        matcher.set_seq1(words := WORDS.findall(text))
        return 2.0 * sum(block.size for block in matcher.get_matching_blocks()) - len(words)

    found: list[History] = []
    widths, enough, patience = (_FOR_ONE, 1, 1) if one_will_do else (_WIDTHS, _ENOUGH, _PATIENCE)
    for width in widths:
        for likeness in (by_start, by_words):
            if len(found) < enough:
                found = max(
                    found, _search(game, seat, key, likeness, width, patience, rng), key=len
                )
        if found:
            break
    return found


def _search(
    game: Game,
    seat: int,
    key: str,
    likeness: Likeness,
    width: int,
    patience: int,
    rng: np.random.Generator,
) -> list[History]:
    beam, found = [History(game.new_initial_state(), 0.0, ())], []
    for _ in range(MAX_MOVES):
        children: list[History] = []
        for history in beam:
            mover = history.state.current_player()
            if mover == seat and history.state.information_state_string(seat) == key:
                found.append(history)
            elif mover != TERMINAL:
                children += _children(history, seat, likeness)
        if not children or not (patience := patience - bool(found)):
            break
        beam = _thinned(children, width, rng)
    return found


def _children(history: History, seat: int, likeness: Likeness) -> Iterator[History]:
    state, weight, moves, alike, before = history
    mover = state.current_player()
    branches = (
        state.chance_outcomes() if mover == CHANCE else [(a, 1.0) for a in state.legal_actions()]
    )
    for place, (action, chance) in enumerate(branches):
        child, score = state.child(action), alike
        with suppress(LookupError):  # a game need not have a string before the cards are dealt
            score = likeness(child.information_state_string(seat))
        if chance and child.current_player() != TERMINAL:
            made = moves if mover in (CHANCE, seat) else (*moves, (state, place))
            yield History(child, weight + np.log(chance), made, score, (*before, state))


def _thinned(histories: list[History], width: int, rng: np.random.Generator) -> list[History]:
    """Keep so many, by priority. One that was lucky to stay weighs more."""
    if len(histories) <= width:
        return histories
    priorities = np.array([history.weight + history.likeness for history in histories])
    drawn = priorities + rng.exponential(size=len(histories))
    *kept, last = np.argsort(-drawn)[: width + 1]
    luck = np.maximum(drawn[last] - priorities, 0.0)
    return [histories[at]._replace(weight=histories[at].weight + luck[at]) for at in kept]
