"""A game's tree, or the part of it that a solution reaches, as a networkx graph."""

import math
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

import networkx as nx

from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.games.errors import ParameterError, TooLargeError, short_repr
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action, Game
from bluffsolve.games.values import integer, not_negative, optional, read
from bluffsolve.solver.extensive.size import measure

MAX_NODES, MAX_SEARCHES = 300_000, 1000
_MOVE_ITERATIONS = 4
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_graph(
    subject: Game | Solution, *, depth: int | None = None, least: float = 0.0
) -> "nx.DiGraph[int]":
    """Return the histories as nodes, numbered breadth first from 0, and the moves as edges.

    Args:
        depth: stop after so many moves, chance's included.
        least: leave out what is reached with a lower probability. For a game, chance alone counts.
    """
    if not isinstance(subject, Game | Solution):
        raise ParameterError(f"{short_repr(subject)} is neither a game nor a solution. Give one.")
    depth, least = read("depth", depth, optional(integer(0))), read("least", least, not_negative)
    adviser = Adviser(subject, Request(max_iterations=_MOVE_ITERATIONS))
    game, graph = adviser.game, nx.DiGraph(game=_plain(repr(adviser.game)))  # type: ignore[var-annotated]
    too_large = TooLargeError(
        f"The graph of {game!r} is too large: the limit is {MAX_NODES:,} nodes, or "
        f"{MAX_SEARCHES:,} estimated decisions. Give a smaller depth, or a larger least."
    )
    if subject is game and depth is None and not least and measure(game).histories > 2 * MAX_NODES:
        raise too_large

    def moves(state: Any, seat: int) -> Iterator[tuple[Action, float | None]]:
        if seat == CHANCE:
            yield from state.chance_outcomes()
        elif subject is game:
            yield from ((action, None) for action in state.legal_actions())
        else:
            yield from adviser.mix(seat, state.information_state_string(seat)).items()

    graph.add_node(0, depth=0, reach=1.0)
    waiting = deque([(0, game.new_initial_state())])
    while waiting:
        node, state = waiting.popleft()
        facts, seat = graph.nodes[node], state.current_player()
        facts["kind"] = {CHANCE: "chance", TERMINAL: "end"}.get(seat, "decision")
        if seat == TERMINAL:
            facts |= {f"payoff_{at}": float(paid) for at, paid in enumerate(state.returns())}
        elif seat != CHANCE:
            facts |= {"seat": int(seat), "history": _plain(state.information_state_string(seat))}
        if seat == TERMINAL or facts["depth"] >= (math.inf if depth is None else depth):
            continue
        for move, chance in moves(state, seat):
            reach, child = facts["reach"] * (1.0 if chance is None else chance), len(graph)
            if reach and reach >= least:
                graph.add_node(child, depth=facts["depth"] + 1, reach=float(reach))
                graph.add_edge(node, child, action=_plain(move))
                graph[node][child].update({} if chance is None else {"probability": float(chance)})
                waiting.append((child, state.child(move)))
        searches = adviser.advise.cache_info().misses if "estimated" in adviser.qualities else 0
        if len(graph) > MAX_NODES or searches > MAX_SEARCHES:
            raise too_large
    return graph


def _plain(label: object) -> str:
    return _NOT_XML.sub("\ufffd", str(label))
