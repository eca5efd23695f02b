"""A simulator for any game, on its Python states.

A seat's features are the game's `infoset_features`, or else the words of its information-state
string, hashed. The critic sees all seats' features and their last moves.
"""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from bluffsolve.games.errors import RulesError
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game, State
from bluffsolve.games.values import integer
from bluffsolve.solver.extensive.size import MAX_MOVES, measure
from bluffsolve.solver.learning.nodes import Menu, Node, Room
from bluffsolve.solver.learning.simulator import Simulator, States, Turns
from bluffsolve.solver.learning.tabulation import MAX_HISTORIES
from bluffsolve.solver.runtime.arrays import Floats, Ints, Singles

VERSION = 1  # of the features, on which saved networks depend
HASHED = 256  # features, where the game gives none
MAX_NAMED = 256  # actions with an option of their own. Any other takes one that is free.
MAX_OPTIONS = 1 << 14
WORDS = re.compile(r"-?\d+|[^\W\d_]+")
_PROBES, _REMEMBERED = 300, 1 << 25  # random games that show the actions; numbers in the cache
_KEPT_NODES = 200_000  # of a small game. Each takes under 1 kB.


class StateSimulator(Simulator):
    """A state is a record of `fields`. An action has the same option wherever it is legal."""

    def __init__(self, game: Game, details: dict[str, Any] | None = None) -> None:
        """Find the game's actions in some random games, unless saved `details` list them."""
        self.game, self.players = game, game.players
        self._details: dict[str, Any] = (details or _probe(game)) | {"features": VERSION}
        self._named = {name: option for option, name in enumerate(self._details["actions"])}
        self.options = integer(len(self._named) or 1, MAX_OPTIONS)(self._details["options"])
        self._seen: dict[tuple[int, str], bytes] = {}
        self._menus: dict[tuple[Action, ...], Menu] = {}
        first = Node(game.new_initial_state()).settled(0)[0].state
        self._tensors = game.infoset_features(first, 0) is not None
        self.inputs = len(np.frombuffer(self._features_now(first, 0), np.float32))
        self.critic_inputs = self.players * (self.inputs + self.options + 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self._details)

    def details(self) -> dict[str, Any]:
        return self._details

    def fields(self) -> list[Any]:
        return [
            ("node", object),
            ("seat", np.int64),
            ("dice", np.uint64),  # for the moves of chance that are still to come
            ("moves", np.int64),
            ("last", np.int64, (self.players,)),  # each seat's last option, or -1
        ]

    @cached_property
    def _root(self) -> Node:
        """Only a small game comes back to its histories, and surely has states that are small."""
        is_small = measure(self.game).histories <= MAX_HISTORIES
        return Node(self.game.new_initial_state(), Room(_KEPT_NODES if is_small else 0))

    def deal(self, games: int, rng: np.random.Generator) -> States:
        return self._started([self._root] * games, rng)

    def start_at(self, states: Sequence[State], rng: np.random.Generator) -> States:
        return self._started([*map(Node, states)], rng)

    def _started(self, nodes: list[Node], rng: np.random.Generator) -> States:
        states = np.zeros(len(nodes), self.fields())
        states["dice"], states["last"] = rng.integers(1 << 63, size=len(nodes)), -1
        return _moved_to(nodes, states)

    def encode(self, states: Sequence[State]) -> tuple[States, Ints]:
        places = np.array([self.menu(state).places for state in states])
        return self.start_at(states, np.random.default_rng(0)), places

    def own_states(self, states: States) -> list[State]:
        return [node.state for node in states["node"]]

    def seats(self, states: States) -> Ints:
        return states["seat"]

    def menus(self, states: States) -> list[Menu]:
        return [node.menu or self._menu_at(node) for node in states["node"]]

    def _menu_at(self, node: Node) -> Menu:
        node.menu = self.menu(node.state)
        return node.menu

    def menu(self, state: State) -> Menu:
        actions = tuple(state.legal_actions())
        if (menu := self._menus.get(actions)) is None:
            if len(self._menus) * self.options > _REMEMBERED:
                self._menus.clear()
            menu = self._menus[actions] = Menu(actions, self._places(actions))
        return menu

    def _places(self, actions: Sequence[Action]) -> Ints:
        if len(actions) > self.options:
            raise RulesError(
                f"A decision of {self.game!r} has {len(actions):,} actions, and its network has "
                f"{self.options:,} outputs. Split that decision into several."
            )
        options = [self._named.get(str(action), -1) for action in actions]
        places = np.full(self.options, -1)
        for place, option in enumerate(options):
            if option >= 0 and places[option] < 0:
                places[option] = place
        unnamed = np.setdiff1d(np.arange(len(actions)), places)
        places[np.flatnonzero(places < 0)[::-1][: len(unnamed)]] = unnamed
        return places

    def observe(self, states: States) -> Turns:
        return Turns(states, self.features(states), self.legal(states))

    def features(self, states: States) -> Singles:
        views = [
            node.views[node.seat] if node.views else self._features(node.state, node.seat)
            for node in states["node"]
        ]
        return self._stacked(views)

    def legal(self, states: States) -> Singles:
        return (np.array([menu.places for menu in self.menus(states)]) >= 0).astype(np.float32)

    def step(self, states: States, rows: Ints, options: Ints) -> States:
        if (states["moves"] > MAX_MOVES).any():
            raise RulesError(f"{self.game!r} went on for over {MAX_MOVES:,} moves. Give it an end.")
        menus, nodes, after = self.menus(states), states["node"].tolist(), states[rows]
        after["last"][np.arange(len(rows)), after["seat"]] = options
        after["moves"] += 1
        children = [
            nodes[row].child(menus[row].actions[menus[row].places[option]])
            for row, option in zip(rows.tolist(), options.tolist(), strict=True)
        ]
        return _moved_to(children, after)

    def reveal(self, states: States, movers: Ints) -> Singles:
        features = np.zeros((len(states), self.players, self.inputs + self.options + 1), np.float32)
        rows, seats = np.flatnonzero(states["seat"] != TERMINAL)[:, None], np.arange(self.players)
        live, turns = states[rows[:, 0]], (seats - movers[rows]) % self.players
        views = [view for node in live["node"] for view in node.views or self._views_at(node)]
        features[rows, turns, : self.inputs] = self._stacked(views).reshape(
            *turns.shape, self.inputs
        )
        features[rows, turns, self.inputs + live["last"]] += live["last"] >= 0
        features[rows, turns, -1] = live["seat"][:, None] == seats
        return features.reshape(len(states), -1)

    def payoffs(self, states: States) -> Floats:
        return np.array([state.returns() for state in self.own_states(states)], np.float64)

    def _stacked(self, views: Sequence[bytes]) -> Singles:
        if {*map(len, views)} - {4 * self.inputs}:
            raise RulesError(
                f"The `infoset_features` of {self.game!r} must have the same length in every state."
            )
        return np.frombuffer(bytearray().join(views), np.float32).reshape(-1, self.inputs)

    def _views_at(self, node: Node) -> Sequence[bytes]:
        node.views = tuple([self._features(node.state, seat) for seat in range(self.players)])
        return node.views

    def _features(self, state: State, seat: int) -> bytes:
        """Return 32-bit floats, as bytes, since those are the quickest to join."""
        key = seat, state.information_state_string(seat)
        if (features := self._seen.get(key)) is None:
            if len(self._seen) * self.inputs > _REMEMBERED:
                self._seen.clear()
            features = self._seen[key] = self._features_now(state, seat)
        return features

    def _features_now(self, state: State, seat: int) -> bytes:
        if self._tensors:
            seen = np.array(self.game.infoset_features(state, seat), np.float64).ravel()
        else:
            seen = hashed_words(state.information_state_string(seat))
        return np.concatenate([np.arange(self.players) == seat, seen], dtype=np.float32).tobytes()


def _moved_to(nodes: list[Node], states: States) -> States:
    """Put a node in each of these records, and then make any moves of chance."""
    for row, node in enumerate(nodes):
        if node.seat == CHANCE:
            nodes[row], states["dice"][row] = node.settled(int(states["dice"][row]))
    states["node"], states["seat"] = np.fromiter(nodes, object), [node.seat for node in nodes]
    return states


def hashed_words(history: str) -> Floats:
    """Count each word at its place from the start, after the word before it, and near the end."""
    words = WORDS.findall(history)
    facts = [f"{place} {word}" for place, word in enumerate(words)]
    facts += [f"{before}, {word}" for before, word in zip(["", *words], words, strict=False)]
    facts += [f"{word} {place}." for place, word in enumerate(words[:-5:-1])]
    if len(words) < 3:  # a short string may be all one word, such as "Kpb"
        facts += [f"{place}: {letter}" for place, letter in enumerate(history[:32])]
    facts.append(history)
    codes = np.array([zlib.crc32(fact.encode(errors="replace")) for fact in facts])
    counts = np.bincount(codes % HASHED, np.where(codes >> 31, 1.0, -1.0), HASHED)
    return np.asarray(counts * min(1.0, 4 / np.sqrt(len(facts))))


def _probe(game: Game) -> dict[str, Any]:
    """Return the most usual actions of some random games, and enough options for any decision."""
    rng, names, widest = np.random.default_rng(0), Counter[str](), 1
    for _ in range(_PROBES):
        node, dice = Node(game.new_initial_state()).settled(int(rng.integers(1 << 63)))
        for moves in count():
            if node.seat == TERMINAL or moves > MAX_MOVES:
                break
            actions = node.state.legal_actions()
            names.update(map(str, actions))
            widest = max(widest, len(actions))
            node, dice = node.child(actions[rng.integers(len(actions))]).settled(dice)
    named = sorted(name for name, _ in names.most_common(MAX_NAMED))
    return {"actions": named, "options": min(max(len(named), 2 * widest), MAX_OPTIONS)}
