"""Finds the public tree of a game that declares none, from its information-state strings.

Two histories lie in one position if some seat cannot tell them apart. Every history is visited, so
nothing is assumed, but only those of the positions on one path are held in memory.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from bluffsolve.games.errors import SolverError, short_repr
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game, State
from bluffsolve.solver.public_tree.from_states import (
    MAX_OUTCOMES,
    Moves,
    check_joint,
    checked_actions,
    fault,
    outcomes_of,
    step_of,
)
from bluffsolve.solver.public_tree.infoset_index import InfosetIndex
from bluffsolve.solver.public_tree.positions import (
    Branch,
    Link,
    Position,
    PublicGame,
    Step,
    Trail,
    too_large,
)
from bluffsolve.solver.runtime.arrays import Floats

Holding = tuple[int, str]  # the source of its link's entry, and the seat's string


class Worlds(NamedTuple):
    """Some histories, as parallel lists."""

    states: list[State]
    chances: list[float]
    moves: list[Moves]
    sources: list[list[int]]  # by seat and history: the holding, or the sequence, before the step

    def extend(self, more: "Worlds") -> None:
        self.states.extend(more.states)
        self.chances.extend(more.chances)
        self.moves.extend(more.moves)
        for own, added in zip(self.sources, more.sources, strict=True):
            own.extend(added)

    def take(self, places: Sequence[int]) -> "Worlds":
        states, chances, moves, sources = self
        return Worlds(
            [states[at] for at in places],
            [chances[at] for at in places],
            [moves[at] for at in places],
            [[own[at] for at in places] for own in sources],
        )


class FoundPosition(Position):
    """A position with all its histories."""

    holdings: list[list[Holding]]
    way_in = (-1, 0)  # its parent's number in the index, and that parent's branch

    def __init__(self, source: "FoundGame", worlds: Worlds, strings: list[list[str]]) -> None:
        self._source, self.worlds, self.holdings, self._held = source, worlds, [], []
        for sources, own in zip(worlds.sources, strings, strict=True):
            numbers: dict[Holding, int] = {}
            pairs = zip(sources, own, strict=True)
            self._held.append([numbers.setdefault(pair, len(numbers)) for pair in pairs])
            self.holdings.append([*numbers])
        check_joint(source.game, [*map(len, self.holdings)])

    def _summed(self, weights: Floats) -> Floats:
        shape = [*map(len, self.holdings)]
        places = np.ravel_multi_index(self._held, shape)
        return np.bincount(places, weights, int(np.prod(shape))).reshape(shape).astype(np.float64)

    def chances(self) -> Floats:
        return self._summed(np.array(self.worlds.chances))

    def payoffs(self) -> Floats:
        game, paid = self._source.game, [state.returns() for state in self.worlds.states]
        if set(map(len, paid)) != {game.players} or not np.isfinite(rows := np.array(paid)).all():
            sound = [len(row) == game.players and np.isfinite(row).all() for row in paid]
            problem = f"the payoffs are {[*paid[sound.index(False)]]}. Give a finite one a seat."
            raise fault(game, self.worlds.moves[sound.index(False)], problem)
        return np.array([self._summed(own * self.worlds.chances) for own in rows.T])

    def states(self, held: tuple[int, ...]) -> list[tuple[State, float]]:
        fitting = self.worlds.take(
            np.flatnonzero((np.transpose(self._held) == held).all(1)).tolist()
        )
        total = sum(fitting.chances)
        return [
            (s, chance / total) for s, chance in zip(fitting.states, fitting.chances, strict=True)
        ]

    def step(self) -> Step | None:
        states, chances, moves, _ = self.worlds
        if (mover := states[0].current_player()) == TERMINAL:
            return None
        if mover == CHANCE:
            return Step(mover, self._branches([Worlds(states, chances, moves, self._held)]))
        actions, parts, held = self._actions(mover), [], self._held[mover]
        for place in range(max(map(len, actions))):
            able = Worlds(states, chances, moves, self._held)
            if place >= min(map(len, actions)):
                able = able.take([at for at, own in enumerate(held) if place < len(actions[own])])
            made, sources = [actions[own][place] for own in able.sources[mover]], [*able.sources]
            sources[mover] = [place * len(actions) + own for own in sources[mover]]
            after = [state.child(move) for state, move in zip(able.states, made, strict=True)]
            ways = [(*way, move) for way, move in zip(able.moves, made, strict=True)]
            parts.append(Worlds(after, able.chances, ways, sources))
        return step_of(mover, self._branches(parts), actions)

    def _actions(self, mover: int) -> list[Sequence[Action]]:
        game, worlds, actions = self._source.game, self.worlds, list[Sequence[Action]]()
        for state, moves, own in zip(worlds.states, worlds.moves, self._held[mover], strict=True):
            if own == len(actions):
                actions.append(checked_actions(game, state, moves))
            elif (legal := state.legal_actions()) != actions[own] and [*legal] != [*actions[own]]:
                raise fault(
                    game,
                    moves,
                    f"the actions are {short_repr([*legal])}, but {short_repr([*actions[own]])} "
                    "elsewhere in the infoset. Give the same at all its histories.",
                )
        return actions

    def _branches(self, parts: list[Worlds]) -> list[Branch]:
        """Sort the histories after each action into positions. Each action has its own ending."""
        seats, branches = range(self._source.game.players), list[tuple[int, Branch]]()
        going = Worlds([], [], [], [[] for _ in seats])
        places: list[int] = []
        for place, part in enumerate(parts):
            movers = [state.current_player() for state in part.states]
            if CHANCE in movers:
                part = self._past_chance(part)
                movers = [state.current_player() for state in part.states]
            if TERMINAL in movers:
                ended = part.take([at for at, mover in enumerate(movers) if mover == TERMINAL])
                branches.append(
                    (place, self._branch(ended, [[""] * len(ended.states)] * len(seats)))
                )
                part = part.take([at for at, mover in enumerate(movers) if mover != TERMINAL])
            going.extend(part)
            places += [place] * len(part.states)
        strings = [[state.information_state_string(s) for state in going.states] for s in seats]
        for group in _connected(strings):
            worlds = going.take(group)
            if len({state.current_player() for state in worlds.states}) > 1:
                raise self._source.unfit("not every seat can tell whose turn it is")
            branch = self._branch(worlds, [[own[at] for at in group] for own in strings])
            branches.append((places[group[0]], branch))
        return self._numbered([branch for _, branch in sorted(branches, key=lambda pair: pair[0])])

    def _numbered(self, branches: list[Branch]) -> list[Branch]:
        """Enter this position in the index. A branch's sign is its number."""
        mover = self.worlds.states[0].current_player()
        strings = [] if mover == CHANCE else [string for _, string in self.holdings[mover]]
        own = self._source.index.add(*self.way_in, mover, strings)
        for number, (position, *_) in enumerate(branches):
            assert isinstance(position, FoundPosition)
            position.way_in = own, number
        return [branch._replace(signs=(number,)) for number, branch in enumerate(branches)]

    def _past_chance(self, part: Worlds) -> Worlds:
        game, found = self._source.game, []
        for at, (state, moves) in enumerate(zip(part.states, part.moves, strict=True)):
            found += [(at, *outcome) for outcome in outcomes_of(game, state, moves)]
            if len(found) > MAX_OUTCOMES:
                raise too_large(game, f"a step with more than {MAX_OUTCOMES:,} outcomes")
        parents, states, shares, ways = map(list, zip(*found, strict=True))
        before = part.take(parents)
        return Worlds(states, np.multiply(before.chances, shares).tolist(), ways, before.sources)

    def _branch(self, worlds: Worlds, strings: list[list[str]]) -> Branch:
        position = FoundPosition(self._source, worlds, strings)
        links = [
            Link(tuple([source for source, _ in own]), tuple(range(len(own))), (1.0,) * len(own))
            for own in position.holdings
        ]
        return Branch(position, links)


def _connected(strings: list[list[str]]) -> list[list[int]]:
    """Group histories, given each seat's string in each, so that equal strings share a group."""
    leaders = {string: string for string in strings[0]}

    def leader_of(string: str) -> str:
        while (above := leaders[string]) != string:
            leaders[string] = string = leaders[above]
        return string

    for others in strings[1:]:
        met: dict[str, str] = {}
        for own, other in zip(strings[0], others, strict=True):
            if leaders[first := met.setdefault(other, own)] is not leaders[own]:
                leaders[leader_of(own)] = leader_of(first)
    groups, final = defaultdict(list), {string: leader_of(string) for string in leaders}
    for place, string in enumerate(strings[0]):
        groups[final[string]].append(place)
    return [*groups.values()]


class FoundGame(PublicGame):
    """Any game in which all seats know whose turn it is. It has trails once it has been read."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.index = InfosetIndex()

    def root(self) -> FoundPosition:
        state, seats = self.game.new_initial_state(), range(self.game.players)
        acts = state.current_player() >= 0
        strings = [[state.information_state_string(seat) if acts else ""] for seat in seats]
        return FoundPosition(self, Worlds([state], [1.0], [()], [[0] for _ in seats]), strings)

    @contextmanager
    def reading(self) -> Iterator[None]:
        self.index = InfosetIndex()
        yield
        if not self.index.close():
            raise self.unfit("a seat cannot always tell how many moves were made, or forgets some")

    def unfit(self, reason: str) -> SolverError:
        return SolverError(
            f"{self.game!r} has no public tree that we can find: {reason}. Use the method 'dcfr', "
            "or 'selfplay' if the game is too large for that."
        )

    def trail(self, seat: int, history: str) -> Trail | None:
        def holding(position: Position) -> Hashable:
            assert isinstance(position, FoundPosition)
            return next((own for own in position.holdings[seat] if own[1] == history), None)

        return None if (path := self.index.path(seat, history)) is None else Trail(path, holding)
