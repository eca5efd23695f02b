"""What the two ways to read a public tree from a game's own states have in common.

One step is a seat's move with all the moves of chance after it.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bluffsolve.games.errors import RulesError, short_repr
from bluffsolve.games.protocol import CHANCE, Action, Game, State
from bluffsolve.solver.extensive.walk import CHANCE_SLACK
from bluffsolve.solver.public_tree.positions import Branch, Step, too_large

MAX_OUTCOMES = 2_000_000  # of one step from one state
MAX_JOINT = 50_000_000  # combinations of all seats' holdings at a position
Moves = tuple[Action, ...]


class Outcome(NamedTuple):
    """A state in which chance has no more to do, and the way there."""

    state: State
    chance: float
    moves: Moves


def fault(game: Game, moves: Moves, problem: str) -> RulesError:
    return RulesError(f"{game.name}, at the history {list(moves)}: {problem}")


def outcomes_of(game: Game, state: State, moves: Moves) -> Iterator[Outcome]:
    """Make chance's moves from a state in every way. `moves` leads to that state."""
    waiting, count = [Outcome(state, 1.0, moves)], 0
    while waiting:
        state, chance, moves = found = waiting.pop()
        if (count := count + 1) > MAX_OUTCOMES:
            raise too_large(game, f"a deal with more than {MAX_OUTCOMES:,} outcomes")
        if state.current_player() != CHANCE:
            yield found
            continue
        outcomes = state.chance_outcomes()
        shares = [share for _, share in outcomes]
        if not (abs(math.fsum(shares) - 1) <= CHANCE_SLACK and min(shares) >= 0):
            rule = "must be non-negative and add up to 1"
            raise fault(game, moves, f"the chance probabilities {short_repr(shares)} {rule}.")
        waiting += [
            Outcome(state.child(move), chance * share, (*moves, move))
            for move, share in reversed(outcomes)
            if share
        ]


def checked_actions(game: Game, state: State, moves: Moves) -> Sequence[Action]:
    if not 0 <= (seat := state.current_player()) < game.players:
        problem = f"{seat} is to act. Return a seat below {game.players}, CHANCE or TERMINAL."
        raise fault(game, moves, problem)
    if not (actions := state.legal_actions()) or len(set(actions)) != len(actions):
        problem = (
            f"seat {seat} has the actions {short_repr(list(actions))}. Give one or more, each once."
        )
        raise fault(game, moves, problem)
    return actions


def check_joint(game: Game, sizes: Sequence[int]) -> None:
    if math.prod(sizes) > MAX_JOINT:
        raise too_large(game, f"a position with {' by '.join(map(str, sizes))} holdings")


def step_of(mover: int, branches: Sequence[Branch], actions: Sequence[Sequence[Action]]) -> Step:
    """Make a step, open if it can be, from branches whose mover's links start from sequences."""
    size, opened = len(actions), []
    if set(map(len, actions)) != {len(branches)}:
        return Step(mover, branches, actions)
    for action, branch in enumerate(branches):
        link = branch.links[mover]
        assert link
        sources = tuple([source - action * size for source in link.sources])
        if min(sources) < 0 or max(sources) >= size:
            return Step(mover, branches, actions)
        links = [*branch.links]
        links[mover] = link._replace(sources=sources)
        opened.append(branch._replace(links=links))
    return Step(mover, opened, actions, is_open=True)
