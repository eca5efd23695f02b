"""One seat's pass of CFR over a public tree, in float32 or float64, with SIMD across holdings.

Reaches go down the tree and counterfactual values come up, as vectors in one `stack`. The pass also
adds the next seat's plan to the average. So it can skip whatever that seat hardly reaches, which is
most of a bidding game.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.public_tree.program import (
    BY_SEAT,
    COUNT,
    FORK,
    LEAF,
    LINK,
    OPEN,
    REST,
    SEAT,
    SEQUENCES,
    SIZE,
    TABLE,
)
from bluffsolve.solver.runtime.arrays import Ints
from bluffsolve.solver.runtime.kernels import bare_kernel, inner_kernel
from bluffsolve.solver.runtime.simd import (
    SHORT,
    above,
    if_positive,
    short_load,
    short_load_first,
    short_spread,
    short_store_first,
    store,
)

Reals = NDArray[np.floating[Any]]
# The stack begins with the settings of the iteration.
POSITIVE, NEGATIVE, PREDICTION, WEIGHT, NEGLIGIBLE = range(5)
# A thread's `frame` has these. Then come where each seat's reach is in the stack, and the jobs.
PLAYERS, UPDATED, AVERAGED, LENGTH, WIDTH, PHASE, SMALLEST, LARGEST, JOBS, STORE, REACH = range(11)
# With threads, a first pass lists the subtrees of a middling size as jobs, and changes nothing. The
# jobs are run. A second pass then does all the rest, and takes the jobs' values from the stack.
WHOLE, LISTING, FINISHING = range(3)


@bare_kernel
def walk(
    code: Ints,
    numbers: Reals,
    memory: Reals,
    stack: Reals,
    frame: Ints,
    node: int,
    first: int,
    out: int,
    top: int,
) -> None:
    """Update a subtree, and add its counterfactual values to the vector at `out`.

    Args:
        memory: (3 * sequences,). The current profile, the regrets and the average. Updated.
        first: where the subtree's sequences begin.
        top: where the stack is free.
    """
    kind, seat, size, count = code[node], code[node + SEAT], code[node + SIZE], code[node + COUNT]
    is_own, rest = seat == frame[UPDATED], node + REST
    if frame[PHASE] != WHOLE and _is_handed_over(code, stack, frame, node, first, out):
        return
    if kind == LEAF:
        _add_leaf(code, numbers, stack, frame, node, out, top)
    elif kind == BY_SEAT:
        walk(code, numbers, memory, stack, frame, code[rest + frame[UPDATED]], first, out, top)
    elif kind == FORK:
        for at in range(rest, rest + 2 * count, 2):
            walk(code, numbers, memory, stack, frame, code[at], first + code[at + 1], out, top)
    elif kind == LINK:
        width, weights, reach = _padded(code[rest + 1]), code[node + TABLE], frame[REACH + seat]
        _clear(stack, top, width)
        if not is_own:
            reached = seat != frame[AVERAGED]
            for entry in range(count):
                moved = stack[reach + code[rest + 2 + 2 * entry]] * numbers[weights + entry]
                stack[top + code[rest + 3 + 2 * entry]] += moved
                reached |= moved > 0
            if not reached:
                return
            frame[REACH + seat] = top
        below = top if is_own else out
        walk(code, numbers, memory, stack, frame, code[rest], first, below, top + width)
        frame[REACH + seat] = reach
        for entry in range(count if is_own else 0):
            value = stack[top + code[rest + 3 + 2 * entry]] * numbers[weights + entry]
            stack[out + code[rest + 2 + 2 * entry]] += value
    else:
        width, reach = _padded(size), frame[REACH + seat]
        free = top + count * width
        if is_own:
            _clear(stack, top, count * width)
        for action in range(count):
            row = top + action * width
            if not is_own:
                reached = _follow(
                    memory, stack, frame, seat, first + action * size, size, reach, row
                )
                if kind == OPEN and not reached and seat == frame[AVERAGED]:
                    continue
            if kind != OPEN:
                if action + 1 < count:
                    continue
                row, action = top, 0
            frame[REACH + seat], below = row, row if is_own else out
            child, start = code[rest + 2 * action], first + code[rest + 2 * action + 1]
            if code[child] == LEAF:  # half of all nodes, so a call is worth saving
                _add_leaf(code, numbers, stack, frame, child, below, free)
            else:
                walk(code, numbers, memory, stack, frame, child, start, below, free)
        frame[REACH + seat] = reach
        if is_own and frame[PHASE] != LISTING:
            _match_regrets(code, numbers, memory, stack, frame[LENGTH], node, first, out, top)


@inner_kernel
def _padded(size: int) -> int:
    return (size + SHORT - 1) & -SHORT


@inner_kernel
def _clear(stack: Reals, start: int, width: int) -> None:
    for at in range(start, start + width, SHORT):
        store(stack, at, short_spread(stack, 0))


@inner_kernel
def _follow(
    memory: Reals, stack: Reals, frame: Ints, seat: int, first: int, size: int, reach: int, row: int
) -> bool:
    """Write another seat's reach after an action, and say whether it is more than negligible."""
    reached, average = False, first + 2 * frame[LENGTH]
    for lane in range(0, size, SHORT):
        left = size - lane
        plan = short_load(stack, reach + lane) * short_load_first(memory, first + lane, left)
        store(stack, row + lane, plan)
        if above(plan, short_spread(stack, stack[NEGLIGIBLE])):
            reached = True
            if seat == frame[AVERAGED] and frame[PHASE] != LISTING:
                added = plan * short_spread(stack, stack[WEIGHT])
                total = short_load_first(memory, average + lane, left) + added
                short_store_first(memory, average + lane, left, total)
    return reached


@inner_kernel
def _add_leaf(
    code: Ints, numbers: Reals, stack: Reals, frame: Ints, node: int, out: int, top: int
) -> None:
    players, own = frame[PLAYERS], frame[UPDATED]
    if players == 2:
        reach, rows = frame[REACH + 1 - own], code[node + REST + 1 - own]
    else:
        reach, rows = top, _joint_reach(code, stack, frame, node, top)
    width, table = _padded(code[node + REST + own]), code[node + REST + players + own]
    for lane in range(0, width, SHORT):
        values, others = short_load(stack, out + lane), short_spread(stack, 0)
        for row in range(rows):  # two sums in turn, so that neither waits for the last addition
            paid = short_load(numbers, table + row * width + lane)
            added = values + short_spread(stack, stack[np.uint64(reach + row)]) * paid
            values, others = others, added
        store(stack, out + lane, values + others)


@bare_kernel
def _joint_reach(code: Ints, stack: Reals, frame: Ints, node: int, top: int) -> int:
    """Write the reach of each combination of the other seats' holdings. Return their number."""
    stack[top], rows = 1.0, 1
    for seat in range(frame[PLAYERS]):
        if seat != frame[UPDATED]:
            size, reach = code[node + REST + seat], frame[REACH + seat]
            for row in range(rows - 1, -1, -1):
                before = stack[top + row]
                for holding in range(size):
                    stack[top + row * size + holding] = before * stack[reach + holding]
            rows *= size
    return rows


@inner_kernel
def _match_regrets(
    code: Ints,
    numbers: Reals,
    memory: Reals,
    stack: Reals,
    length: int,
    node: int,
    first: int,
    out: int,
    top: int,
) -> None:
    """Update a node from its actions' values, which are rows of the stack from `top` on.

    A load that overlaps a recent store is slow. So the rows wait in the stack until all are read.
    """
    size, count, zero = code[node + SIZE], code[node + COUNT], short_spread(stack, 0)
    positive, negative = short_spread(stack, stack[POSITIVE]), short_spread(stack, stack[NEGATIVE])
    width, prediction = _padded(size), short_spread(stack, stack[PREDICTION])
    for lane in range(0, size, SHORT):
        left, even, rows, current = size - lane, code[node + TABLE] + lane, top + lane, first + lane
        value = total = zero
        for action in range(count):
            played = short_load_first(memory, current + action * size, left)
            value = value + played * short_load(stack, rows + action * width)
        store(stack, out + lane, short_load(stack, out + lane) + value)
        for action in range(count):
            row = action * width
            regret = if_positive(
                short_load(numbers, even + row), short_load(stack, rows + row) - value, zero
            )
            old = short_load_first(memory, length + current + action * size, left)
            new = old * if_positive(old, positive, negative) + regret
            share = if_positive(new, new, zero) + prediction * regret
            share = if_positive(share, share, zero)
            total = total + share
            store(stack, rows + row, new)
            store(stack, rows + count * width + row, share)
        for action in range(count):
            row, at = action * width, current + action * size
            share = short_load(stack, rows + count * width + row) / total
            share = if_positive(total, share, short_load(numbers, even + row))
            short_store_first(memory, at, left, share)
            short_store_first(memory, length + at, left, short_load(stack, rows + row))


@bare_kernel
def _is_handed_over(code: Ints, stack: Reals, frame: Ints, node: int, first: int, out: int) -> bool:
    """Say whether this phase leaves a subtree alone. If it is a job, list it or take its values."""
    sequences, players, width = code[node + SEQUENCES], frame[PLAYERS], frame[WIDTH]
    if sequences < frame[SMALLEST]:
        return frame[PHASE] == LISTING
    if sequences > frame[LARGEST] or code[node] != OPEN:
        return False
    job, vectors = frame[JOBS], frame[STORE] + frame[JOBS] * players * width
    frame[JOBS] += 1
    frame[REACH + players + 2 * job], frame[REACH + players + 2 * job + 1] = node, first
    for seat in range(players):  # the updated seat's vector is for the values
        for holding in range(width):
            at = vectors + seat * width + holding
            if frame[PHASE] == LISTING:
                stack[at] = 0.0 if seat == frame[UPDATED] else stack[frame[REACH + seat] + holding]
            elif seat == frame[UPDATED]:
                stack[out + holding] += stack[at]
    return True
