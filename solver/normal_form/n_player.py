"""An equilibrium of a small game in which any number of players move once, at the same time."""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.normal_form.logit_path import nash_conv, trace_logit
from bluffsolve.solver.normal_form.zero_sum import make_workspace, solve_matrix
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints
from bluffsolve.solver.runtime.kernels import kernel, lean_inner_kernel

TIE = 1e-11
_ENOUGH = 1e-7  # the NashConv at which no other path is tried
_PATHS = 8
_SLOT_BITS, _MAX_REMEMBERED = 10, 16  # of the memo; the actions of a game in it, of all players
MULTIPLIER = -0x61C8864680B583EB  # 2^64 over the golden ratio, which mixes bits


class Paths(NamedTuple):
    """The logit paths to try, and a memo of where they led. Each thread needs its own."""

    scales: Floats  # (paths, players). Scaled payoffs change the path, and no equilibrium.
    hashes: Ints  # (slots,). Of a game without its dominated actions, which is often met again.
    mixes: Floats  # (slots, actions)


def make_paths(players: int) -> Paths:
    others = np.random.default_rng(0).lognormal(size=(_PATHS, players))
    scales, slots = np.vstack([np.ones(players), others])[:_PATHS], 1 << _SLOT_BITS
    return Paths(scales, np.zeros(slots, np.int64), np.empty((slots, _MAX_REMEMBERED)))


def solve_zero_sum(payoffs: Floats) -> list[Floats]:
    """Return both mixes of a matrix game, given the row player's payoffs."""
    workspace = make_workspace(*payoffs.shape)
    workspace.payoffs[:] = payoffs
    solve_matrix(workspace)
    return [workspace.mixes[side, :count] for side, count in enumerate(payoffs.shape)]


def solve_stage(payoffs: Floats) -> list[Floats]:
    """Return a mix for each player, with no dominated action. The caller measures their NashConv.

    A player with nothing at stake between actions plays them evenly, and so favours nobody.

    Args:
        payoffs: (actions of player 0, ..., actions of the last player, players), of about 1.
    """
    counts = np.array(payoffs.shape[:-1])
    mixes = stage_mixes(payoffs.astype(np.float64).ravel(), counts, make_paths(len(counts)))
    return [mix[:count] for mix, count in zip(mixes, counts, strict=True)]


@kernel(error_model="numpy")
def stage_mixes(payoffs: Floats, counts: Ints, paths: Paths) -> Floats:
    """Do what `solve_stage` does, on flat payoffs, which are overwritten. A mix is a padded row."""
    players, widest, sizes = len(counts), 0, np.empty(len(counts), np.int64)
    for player in range(players):
        sizes[player], widest = counts[player], max(widest, counts[player])
    kept = np.zeros((players, widest * widest))  # each row of a square mixes the original actions
    for player in range(players):
        for action in range(counts[player]):
            kept[player, action * widest + action] = 1.0
    covers, groups = np.empty((widest, widest), np.bool_), np.empty((widest, widest), np.bool_)
    player = unchanged = 0
    while unchanged < players:
        outer = inner = 1
        for other in range(players):
            outer *= sizes[other] if other < player else 1
            inner *= sizes[other] if other > player else 1
        size, inner, unchanged = sizes[player], inner * players, unchanged + 1
        _compare(payoffs[player:], outer, size, inner, players, covers)
        left = _group(covers, size, groups)
        if 0 < left < size:
            _merge(payoffs, outer, size, inner, groups[:left])
            _merge(kept[player], np.int64(1), size, widest, groups[:left])
            sizes[player], unchanged = left, 0
        player = (player + 1) % players

    reduced, mixes, place = _solve_reduced(payoffs, sizes, paths), np.zeros((players, widest)), 0
    for player in range(players):
        for row in range(sizes[player]):
            for action in range(widest):
                mixes[player, action] += reduced[place] * kept[player, row * widest + action]
            place += 1
    return mixes


@lean_inner_kernel
def _compare(own: Floats, outer: int, size: int, inner: int, step: int, covers: Flags) -> None:
    """Mark where one action is never worse than another. `own` is as (outer, size, inner)."""
    for first in range(size):
        for second in range(size):
            holds, block, shift = True, 0, (second - first) * inner
            while holds and shift and block < outer:
                place = (block * size + first) * inner
                stop, block = place + inner, block + 1
                while holds and place < stop:
                    holds, place = own[place] >= own[place + shift] - TIE, place + step
            covers[first, second] = holds


@lean_inner_kernel
def _group(covers: Flags, size: int, groups: Flags) -> int:
    """List the sets of equal actions that are not dominated, and return their number."""
    count = 0
    for action in range(size):
        stays = True
        for other in range(size):
            groups[count, other] = covers[action, other] and covers[other, action]
            if covers[other, action] and (other < action or not covers[action, other]):
                stays = False
        count += stays
    return count


@lean_inner_kernel
def _merge(table: Floats, outer: int, size: int, inner: int, groups: Flags) -> None:
    """Replace the middle axis of (outer, size, inner) by the means over its groups, in place."""
    for block in range(outer):
        for group in range(len(groups)):
            target, members = (block * len(groups) + group) * inner, 0
            for action in range(size):
                if groups[group, action]:
                    source, members = (block * size + action) * inner, members + 1
                    means, row = table[target : target + inner], table[source : source + inner]
                    share, is_first = 1 / members, members == 1
                    for place in range(inner):
                        step = share * (row[place] - means[place])
                        means[place] = row[place] if is_first else means[place] + step


@kernel(inline="always")
def _solve_reduced(flat: Floats, sizes: Ints, paths: Paths) -> Floats:
    """Return each action's probability, with the actions numbered through all players."""
    players, count, starts = len(sizes), 1, np.zeros(len(sizes) + 1, np.int64)
    for player in range(players):
        count, starts[player + 1] = count * sizes[player], starts[player] + sizes[player]
    profiles, payoffs = np.empty((count, players), np.int64), np.empty((count, players))
    mix, appeal, word = np.zeros(starts[-1]), np.zeros(starts[-1]), 1
    for profile in range(count):
        rest = profile
        for player in range(players - 1, -1, -1):
            action, rest = starts[player] + rest % sizes[player], rest // sizes[player]
            profiles[profile, player] = action
            payoffs[profile, player] = payoff = flat[profile * players + player]
            appeal[action] += payoff * sizes[player] / count
            word = ((word ^ word >> 29) + np.float64(payoff).view(np.int64) + action) * MULTIPLIER
    pure = _best_pure(profiles, payoffs, starts, appeal)
    if pure >= 0:
        for player in range(players):
            mix[profiles[pure, player]] = 1.0
        return mix

    slot, fits = word >> 64 - _SLOT_BITS & (1 << _SLOT_BITS) - 1, len(mix) <= _MAX_REMEMBERED
    if fits and paths.hashes[slot] == word:
        return paths.mixes[slot][: len(mix)]
    mix = _best_traced(profiles, payoffs, starts, paths.scales)
    for action in range(len(mix) if fits else 0):
        paths.hashes[slot], paths.mixes[slot, action] = word, mix[action]
    return mix


@lean_inner_kernel
def _best_pure(profiles: Ints, payoffs: Floats, starts: Ints, appeal: Floats) -> int:
    """Return the pure equilibrium that does best against random play, or -1 if there is none."""
    best, most = -1, -np.inf
    for profile in range(len(profiles)):
        is_stable, total, stride = True, 0.0, len(profiles)
        for player in range(len(starts) - 1):
            own, stride = profiles[profile, player], stride // (starts[player + 1] - starts[player])
            total += np.rint(1e9 * appeal[own]) / 1e9
            for action in range(starts[player], starts[player + 1]):
                other = payoffs[profile + (action - own) * stride, player]
                is_stable &= payoffs[profile, player] >= other - TIE
        if is_stable and total > most:
            best, most = profile, total
    return best


@kernel(inline="always")
def _best_traced(profiles: Ints, payoffs: Floats, starts: Ints, scales: Floats) -> Floats:
    found, scaled, best_gap = np.empty(starts[-1]), np.empty(payoffs.shape), np.inf
    for player in range(len(starts) - 1):
        for action in range(starts[player], starts[player + 1]):
            found[action] = 1 / (starts[player + 1] - starts[player])
    for path in range(len(scales)):
        for profile in range(len(profiles)):
            for player in range(len(starts) - 1):
                scaled[profile, player] = payoffs[profile, player] * scales[path, player]
        traced = trace_logit(profiles, scaled, starts)
        gap = nash_conv(profiles, payoffs, starts, traced)
        if gap < best_gap:
            found, best_gap = traced, gap
        if best_gap < _ENOUGH:
            break
    return found
