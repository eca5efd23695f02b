"""Finds the deals and holdings of any game from its information-state strings alone."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from cachetools import LRUCache

from bluffsolve.analysis.line import Line, possible_moves
from bluffsolve.analysis.mapper import Deal, Holding, HoldingList, Mapper
from bluffsolve.analysis.playouts import infoset_of
from bluffsolve.games.protocol import TERMINAL, Game

MAX_WORLDS = 3000  # lines that are followed beside the one that is asked about
MAX_SEARCHED = 200_000  # states, in the search for a history
_PIECES = re.compile(r"[0-9]+|[^\W\d]+|.", re.DOTALL)


class TreeMapper(Mapper):
    """A position's holdings are the infosets of its public state.

    Two lines share a public state if a chain of lines links them, in which some seat cannot tell
    each from the next.
    """

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._known = LRUCache[str, list[Line]](256)

    def deal(self, state: Any) -> Deal:
        outcomes = possible_moves(state)
        return Deal("Chance's move", [(outcome, _in_words(outcome)) for outcome in outcomes])

    def holdings(self, situation: Any, line: Line | None) -> HoldingList:
        histories = [*self._lines_by_history(line)] if line else [situation.history]
        labels = _differences(histories := sorted(histories))
        rows = [Holding(label, key, label) for label, key in zip(labels, histories, strict=True)]
        return HoldingList("Has seen", rows)

    def line_to(self, seat: int, history: str, near: Line | None = None) -> Line | None:
        if near and near.mover == seat and (found := self._lines_by_history(near).get(history)):
            return found
        lines = islice(_all_lines(Line.of(self.game)), MAX_SEARCHED)
        acting = (line for line in lines if line.mover == seat)
        return next((line for line in acting if infoset_of(line.state)[1] == history), None)

    def _lines_by_history(self, line: Line) -> dict[str, Line]:
        """Give each holding the line that is most like this one."""
        acting = [other for other in self._worlds(line) if other.mover == line.mover]
        acting.sort(key=lambda other: sum(map(operator.eq, other.moves, line.moves)))
        return {infoset_of(other.state)[1]: other for other in acting}

    def _worlds(self, line: Line) -> list[Line]:
        """List the lines of the same length in the same public state. The line itself is first."""
        worlds = [line.until(0)]
        for count in range(1, len(line.moves) + 1):
            if (key := repr(line.moves[:count])) not in self._known:
                children = (child for world in worlds for child in _children(world))
                found = [line.until(count), *islice(children, MAX_WORLDS)]
                self._known[key] = found if found[0].mover < 0 else self._linked(found)
            worlds = self._known[key]
        return worlds

    def _linked(self, lines: list[Line]) -> list[Line]:
        seen = [self._strings(line.state) for line in lines]
        alike = defaultdict[tuple[int, str], list[int]](list)
        for place, strings in enumerate(seen):
            for string in strings:
                alike[string].append(place)
        reached = dict.fromkeys(queue := [0])
        for place in queue:
            new = [other for key in seen[place] for other in alike.pop(key, ())]
            queue += [other for other in dict.fromkeys(new) if other not in reached]
            reached |= dict.fromkeys(new)
        return [lines[place] for place in reached]

    def _strings(self, state: Any) -> list[tuple[int, str]]:
        strings = []
        for seat in range(self.game.players):
            with suppress(LookupError):  # a game need not have a string before the cards are dealt
                strings.append((seat, state.information_state_string(seat)))
        return strings


def _children(line: Line) -> Iterator[Line]:
    """Yield the lines that are one move longer, and not over."""
    children = map(line.after, possible_moves(line.state))
    return (child for child in children if child.mover != TERMINAL)


def _all_lines(first: Line) -> Iterator[Line]:
    for line in (queue := [first]):
        yield line
        if len(queue) < MAX_SEARCHED:
            queue += _children(line)


def _in_words(outcome: object) -> str:
    if isinstance(outcome, tuple | list):
        return " and ".join(map(_in_words, outcome))
    return str(outcome)


def _differences(histories: Sequence[str]) -> list[str]:
    """Cut from some histories the start and the end that all of them share."""
    if len(histories) == 1:
        return ["all that is public"]
    pieces = [_PIECES.findall(history) for history in histories]
    for _ in ("start", "end"):
        shared = len([*takewhile(lambda column: len({*column}) == 1, zip(*pieces, strict=False))])
        pieces = [own[shared:][::-1] for own in pieces]
    return ["".join(own).strip() or "nothing more" for own in pieces]
