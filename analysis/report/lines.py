"""Plays as much of a game as fits a page: whole games first, and then more of the ways to go."""

import random
from dataclasses import dataclass, field
from typing import Any

from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action
from bluffsolve.solver.runtime.budget import Budget

MAX_NODES, MAX_ASKED = 20_000, 3000
_WIDENING = 0.6  # a node with n visits has up to n to this power children
_CURIOSITY = 0.02  # the weight of a move that is never played


@dataclass(eq=False)
class _Node:
    """A history that the page holds."""

    number: int
    state: Any
    moves: list[tuple[Action, float]]
    asked: int = -1  # its place in the list of decisions
    visits: int = 0
    children: dict[int, "_Node"] = field(default_factory=dict)  # by the place of the move
    whole: bool = False


class Lines:
    """A sample of a game's tree, with the advice at each decision. An iteration is one game."""

    def __init__(self, adviser: Adviser, seed: int, budget: Budget) -> None:
        self._adviser, self._rng = adviser, random.Random(seed)
        self._nodes, self._asked = list[_Node](), dict[tuple[int, str], int]()
        self._decisions: list[dict[str, Any]] = []
        # Where each answer needs a search, a few deals with several lines beat many with one.
        self._by_chance = 0.0 if adviser.solution().basis else _WIDENING
        root = self._node(adviser.game.new_initial_state())
        while not (root.whole or len(self._nodes) > MAX_NODES or len(self._asked) > MAX_ASKED):
            self._play(root)
            if not budget.allows(root.visits):
                break

    def to_dict(self) -> dict[str, Any]:
        def written(node: _Node) -> dict[str, Any]:
            if not node.moves:
                return {"paid": [*map(float, node.state.returns())]}
            kept = {"next": {place: child.number for place, child in node.children.items()}}
            if node.asked >= 0:
                return {"asked": node.asked, **kept}
            dealt = {
                at: [_outcome(node.moves[at][0]), round(node.moves[at][1], 4)]
                for at in node.children
            }
            return {"dealt": dealt, "of": len(node.moves), **kept}

        return {"nodes": [*map(written, self._nodes)], "decisions": self._decisions}

    def _node(self, state: Any) -> _Node:
        self._nodes.append(node := _Node(len(self._nodes), state, []))
        if (seat := state.current_player()) == CHANCE:
            node.moves = [outcome for outcome in state.chance_outcomes() if outcome[1]]
        elif seat != TERMINAL:
            advice = self._adviser.advise(*(key := (seat, state.information_state_string(seat))))
            node.moves = [(entry.action, entry.probability) for entry in advice.actions]
            node.asked = self._asked.setdefault(key, len(self._asked))
            if node.asked == len(self._decisions):
                actions = [
                    [
                        e.label,
                        round(e.probability, 4),
                        float(f"{e.ev_loss:.3g}"),
                        int(bool(e.bluff)),
                    ]
                    for e in advice.actions
                ]
                self._decisions.append(
                    {"seat": seat, "seen": key[1], "note": advice.note, "actions": actions}
                )
        return node

    def _play(self, node: _Node) -> None:
        path = [node]
        while node.moves:
            node.visits += 1
            curiosity = _CURIOSITY if node.visits > 1 else 0.0
            weights = {at: chance + curiosity for at, (_, chance) in enumerate(node.moves)}
            known = [at for at, child in node.children.items() if not child.whole]
            widening = self._by_chance if node.asked < 0 else _WIDENING
            new = [at for at in weights if at not in node.children]
            places = (
                new if new and (not known or len(node.children) < node.visits**widening) else known
            )
            [at] = self._rng.choices(places, [weights[place] for place in places])
            if at not in node.children:
                node.children[at] = self._node(node.state.child(node.moves[at][0]))
            path.append(node := node.children[at])
        for node in reversed(path):
            node.whole = sum(child.whole for child in node.children.values()) == len(node.moves)


def _outcome(move: object) -> str:
    if isinstance(move, tuple):
        return " and ".join(str(getattr(part, "value", part)) for part in move)
    return str(move)
