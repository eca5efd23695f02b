"""Reads the nodes of an .efg file, as Gambit's manual specifies version 2 of the format."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import add
from typing import Any

from bluffsolve.games.efg.tokens import Tokens
from bluffsolve.games.protocol import CHANCE, TERMINAL

MAX_DEPTH = 1000
_ROUNDED = 1e-6  # what writing a probability with six decimals may leave of it


@dataclass(slots=True)
class Infoset:
    """An infoset as the file describes it, with the distinct names that it is then given."""

    player: int
    label: str
    labels: tuple[str, ...]
    chances: tuple[float, ...] = ()
    key: str = field(default="", compare=False)
    places: dict[str, int] = field(default_factory=dict, compare=False)


_END = Infoset(TERMINAL, "", ())


@dataclass(slots=True, eq=False)
class Node:
    """A state. It does not change once the file is read."""

    infoset: Infoset
    payoffs: tuple[float, ...]  # of all outcomes on the way here
    children: list["Node"] = field(default_factory=list, repr=False)

    def current_player(self) -> int:
        return self.infoset.player

    def legal_actions(self) -> list[str]:
        return [*self.infoset.places]

    def chance_outcomes(self) -> list[tuple[str, float]]:
        total = math.fsum(chances := self.infoset.chances)
        return [(name, p / total) for name, p in zip(self.infoset.places, chances, strict=True)]

    def child(self, action: str, /) -> "Node":
        return self.children[self.infoset.places[action]]

    def returns(self) -> Sequence[float]:
        return self.payoffs

    def information_state_string(self, player: int, /) -> str:
        return self.infoset.key if player == self.infoset.player else ""


class Reader:
    """Reads a whole file into a tree of nodes."""

    def __init__(self, text: str, source: str) -> None:
        self._tokens = tokens = Tokens(text, source)
        self.title, players = tokens.heading("EFG", "2")
        self.players = len(players)
        tokens.optional_label()  # the comment
        self._infosets: dict[int, dict[int, Infoset]] = {}
        self._outcomes: dict[int, tuple[str, tuple[float, ...]]] = {}
        self.low, self.high = math.inf, -math.inf
        self.root = self._tree()
        for infosets in self._infosets.values():
            keys = distinct({number: infoset.label for number, infoset in infosets.items()})
            for infoset, key in zip(infosets.values(), keys, strict=True):
                names = distinct(dict(enumerate(infoset.labels, 1)))
                infoset.key, infoset.places = key, {name: at for at, name in enumerate(names)}

    def _tree(self) -> Node:
        tokens, path = self._tokens, [root := self._node((0.0,) * self.players)]
        while path:
            if len(path[-1].children) == len(path[-1].infoset.labels):
                path.pop()
            elif len(path) > MAX_DEPTH:
                raise tokens.fault(f"The tree is over {MAX_DEPTH:,} moves deep. Make it shallower.")
            else:
                path[-1].children.append(node := self._node(path[-1].payoffs))
                path.append(node)
        if tokens.ahead:
            raise tokens.fault(
                "The tree is complete, and this is a node too many. Delete it, or add the action "
                "that leads to it."
            )
        return root

    def _node(self, before: tuple[float, ...]) -> Node:
        tokens = self._tokens
        kind = tokens.word("a node: c, p or t", "c", "p", "t")
        tokens.label()
        infoset = _END if kind == "t" else self._infoset(kind == "c")
        payoffs = tuple(map(add, before, paid)) if (paid := self._outcome()) else before
        if kind == "t":
            self.low, self.high = min(self.low, *payoffs), max(self.high, *payoffs)
        return Node(infoset, payoffs)

    def _infoset(self, by_chance: bool) -> Infoset:
        tokens, place = self._tokens, self._tokens.place
        player = CHANCE if by_chance else tokens.integer("a player's number") - 1
        if not (by_chance or 0 <= player < self.players):
            raise tokens.fault(f"There is no player {player + 1}. Give 1 to {self.players}.", place)
        number, given = tokens.integer("an infoset's number"), None
        if tokens.at_label or tokens.ahead == "{":
            label = tokens.optional_label()
            pairs = tokens.listed(lambda: (tokens.label(), tokens.number() if by_chance else 1.0))
            if not pairs:
                raise tokens.fault("The infoset has no actions. Give it one or more.", place)
            labels, chances = zip(*pairs, strict=True)
            if by_chance and (min(chances) < 0 or abs(sum(chances) - 1) > _ROUNDED * len(pairs)):
                problem = f"The probabilities add up to {sum(chances):.9g}."
                raise tokens.fault(f"{problem} Make them non-negative, with a sum of 1.", place)
            given = Infoset(player, label, labels, chances)
        found: Infoset = self._declared(
            "infoset", self._infosets.setdefault(player, {}), number, given, place
        )
        return found

    def _outcome(self) -> tuple[float, ...]:
        tokens, place = self._tokens, self._tokens.place
        number, given = tokens.integer("an outcome's number, or 0"), None
        if tokens.at_label or tokens.ahead == "{":
            label = tokens.optional_label()
            tokens.word("{", "{")
            given = label, tokens.outcome(self.players)
        if number:
            return tuple(self._declared("outcome", self._outcomes, number, given, place)[1])
        if given:
            raise tokens.fault("Outcome 0 means none, and has no payoffs. Number it from 1.", place)
        return ()

    def _declared(
        self, kind: str, known: dict[int, Any], number: int, given: Any, place: int
    ) -> Any:
        if given is None and number not in known:
            if self._tokens.ahead in ("", '"'):
                raise self._tokens.unexpected(f"the {kind}'s description")
            problem = f"The {kind} {number} is used before it is described. Describe it here."
            raise self._tokens.fault(problem, place)
        if given is not None and known.setdefault(number, given) != given:
            problem = f"The {kind} {number} differs from its first description. Make them the same."
            raise self._tokens.fault(problem, place)
        return known[number]


def distinct(labels: Mapping[int, str]) -> list[str]:
    """Put its number after a label that is empty or repeated."""
    times = Counter(labels.values())
    names = [name if name and times[name] == 1 else f"{name}#{n}" for n, name in labels.items()]
    return names if len(set(names)) == len(names) else [f"{x}#{n}" for n, x in labels.items()]
