"""The exact best response on a public tree, in float64. It shares no arithmetic with CFR.

A *profile* has a weight for each sequence. A holding plays in proportion to its weights, or evenly
if they are all 0.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from bluffsolve.solver.extensive.best_response import Certificate
from bluffsolve.solver.public_tree.nodes import Node
from bluffsolve.solver.public_tree.program import (
    BY_SEAT,
    COUNT,
    FORK,
    LEAF,
    LINK,
    OPEN,
    REST,
    SEAT,
    SIZE,
    TABLE,
)
from bluffsolve.solver.public_tree.tree import PublicTree
from bluffsolve.solver.public_tree.walk import Reals
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import kernel
from bluffsolve.solver.runtime.simd import SHORT, short_load, short_spread, store

Mapper = Callable[[Callable[[int], Any], Iterable[int]], Iterable[Any]]
TREMBLE = 1e-13  # the share of even play that gives a belief after a move that is never made
_RESPONDER, _REACH = range(2)  # in a frame. Each seat's reach follows the other's.


def certify(tree: PublicTree, profile: Reals, each: Mapper = map) -> Certificate:
    """Measure a profile. `each` may give the seats to threads."""
    ones = [np.ones(1)] * tree.players
    found = [*each(partial(respond, tree, profile, tree.root, 0, ones), range(tree.players))]
    gains = tuple(max(float(best[0] - played[0]), 0.0) for best, played in found)
    value = tuple(float(played[0]) for _, played in found)
    bounds = None
    if tree.is_zero_sum:
        bounds = (value[0] - gains[1], value[0] + gains[0])
    return Certificate(value, gains, bounds)


def reply_after_deviations(tree: PublicTree, profile: Reals, never: float) -> None:
    """Make each seat play a best reply wherever its own moves lead with a chance under `never`."""
    for seat in reversed(range(tree.players)):
        respond(tree, profile, tree.root, 0, [np.ones(1)] * tree.players, seat, never)


def respond(
    tree: PublicTree,
    profile: Reals,
    node: Node,
    first: int,
    reaches: Sequence[Floats],
    seat: int,
    never: float = 0.0,
) -> tuple[Floats, Floats]:
    """Return a seat's counterfactual values at a node: with best play, and by the profile."""
    program, width = tree.program, tree.program.width
    stack = np.zeros(program.stack + (tree.players + 2) * width)
    for owner, reach in enumerate(reaches):
        stack[owner * width :][: len(reach)] = reach
    frame, out = np.array([seat, *range(0, tree.players * width, width)]), tree.players * width
    arrays = program.code, program.numbers, profile, stack, frame
    _respond(*arrays, never, program.addresses[node], first, out, out + width, out + 2 * width)
    best, played = stack[out : out + 2 * width].reshape(2, -1)[:, : node.sizes[seat]]
    return best * program.scale, played * program.scale


@kernel(_nrt=False, error_model="numpy", fastmath={"contract"})
def _respond(
    code: Ints,
    numbers: Floats,
    profile: Reals,
    stack: Floats,
    frame: Ints,
    never: float,
    node: int,
    first: int,
    best: int,
    played: int,
    top: int,
) -> None:
    """Add a subtree's two kinds of values to the vectors at `best` and `played`.

    The responder's own reach is the largest of the holdings that were merged, without chance.
    """
    kind, seat, size, count = code[node], code[node + SEAT], code[node + SIZE], code[node + COUNT]
    own, rest, table, reach = (
        frame[_RESPONDER],
        node + REST,
        code[node + TABLE],
        frame[_REACH + seat],
    )
    if kind == LEAF:
        _add_leaf(code, numbers, stack, frame, node, best, played, top)
        return
    if kind in (FORK, BY_SEAT):
        for branch in range(count if kind == FORK else 1):
            child = code[rest + (2 * branch if kind == FORK else own)]
            start = first + code[rest + 2 * branch + 1] if kind == FORK else first
            _respond(code, numbers, profile, stack, frame, never, child, start, best, played, top)
        return
    width = -(-(code[rest + 1] if kind == LINK else size) // SHORT) * SHORT
    block = width if kind == LINK else count * width  # the reach, and then both kinds of values
    for at in range(top, top + (3 if seat == own else 1) * block):
        stack[np.uint64(at)] = 0.0
    if kind == LINK:
        for entry in range(count):
            source, target = reach + code[rest + 2 + 2 * entry], top + code[rest + 3 + 2 * entry]
            if seat == own:
                stack[target] = max(stack[target], stack[source])
            else:
                stack[target] += stack[source] * numbers[table + entry]
    else:
        for holding in range(size):
            total = _total(profile, first + holding, size, count)
            for action in range(count):
                share = _share(numbers, profile, table, first, size, width, action, holding, total)
                if never > 0 and seat != own:
                    share += TREMBLE * numbers[table + action * width + holding]
                stack[top + action * width + holding] = stack[reach + holding] * share

    for branch in range(count if kind == OPEN else 1):
        child, start = code[rest + 2 * branch], first
        if kind != LINK:
            start += code[rest + 2 * branch + 1]
        frame[_REACH + seat] = row = top + branch * width
        into, beside = (row + block, row + 2 * block) if seat == own else (best, played)
        free = top + 3 * block
        _respond(code, numbers, profile, stack, frame, never, child, start, into, beside, free)
    frame[_REACH + seat] = reach

    if seat == own and kind == LINK:
        for entry in range(count):
            source, target = code[rest + 2 + 2 * entry], top + code[rest + 3 + 2 * entry]
            stack[best + source] += stack[target + block] * numbers[table + entry]
            stack[played + source] += stack[target + 2 * block] * numbers[table + entry]
    elif seat == own:
        for holding in range(size):
            total, most, choice = _total(profile, first + holding, size, count), -np.inf, 0
            for action in range(count):
                at = action * width + holding
                share = _share(numbers, profile, table, first, size, width, action, holding, total)
                stack[played + holding] += share * stack[top + 2 * block + at]
                if numbers[table + at] == 0:
                    stack[played + holding] += np.nan if share else 0.0  # an illegal move
                elif stack[top + block + at] > most:
                    most, choice = stack[top + block + at], action
            stack[best + holding] += most
            for action in range(count if stack[reach + holding] < never else 0):
                profile[first + action * size + holding] = 1.0 if action == choice else 0.0


@kernel(_nrt=False, error_model="numpy", forceinline=True)
def _total(profile: Reals, first: int, size: int, count: int) -> float:
    total = 0.0
    for action in range(count):
        total += profile[np.uint64(first + action * size)]
    return total


@kernel(_nrt=False, error_model="numpy", forceinline=True)
def _share(
    numbers: Floats,
    profile: Reals,
    table: int,
    first: int,
    size: int,
    width: int,
    action: int,
    holding: int,
    total: float,
) -> float:
    if total > 0:
        return profile[np.uint64(first + action * size + holding)] / total
    return numbers[table + action * width + holding]


@kernel(_nrt=False, error_model="numpy", fastmath={"contract"})
def _add_leaf(
    code: Ints,
    numbers: Floats,
    stack: Floats,
    frame: Ints,
    node: int,
    best: int,
    played: int,
    top: int,
) -> None:
    players, own = len(frame) - _REACH, frame[_RESPONDER]
    size, table, rows = code[node + REST + own], code[node + REST + players + own], 1
    stack[top] = 1.0
    for seat in range(players):
        others = code[node + REST + seat]
        for row in range(rows - 1 if seat != own else -1, -1, -1):
            before = stack[top + row]
            for holding in range(others):
                stack[top + row * others + holding] = before * stack[frame[_REACH + seat] + holding]
        rows *= others if seat != own else 1
    width = -(-size // SHORT) * SHORT
    for lane in range(0, width, SHORT):
        values = short_spread(stack, 0)
        for row in range(rows):
            paid = short_load(numbers, table + row * width + lane)
            values = values + short_spread(stack, stack[top + row]) * paid
        store(stack, best + lane, short_load(stack, best + lane) + values)
        store(stack, played + lane, short_load(stack, played + lane) + values)
