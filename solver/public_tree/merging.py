"""Merges the ways into each holding, and splits their chances between links and a position."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.public_tree.positions import Link
from bluffsolve.solver.runtime.arrays import Floats

Flow = tuple[int, Hashable]  # the source of a link's entry, and the holding that it leads to
_ROUNDING = 1e-9


class Merged(NamedTuple):
    """The lists are by seat."""

    links: list[Link]
    holdings: list[list[Hashable]]
    firsts: list[list[int]]  # for each holding, the first flow into it
    chances: Floats  # by holdings. The largest is 1.
    misfit: tuple[int, ...] | None  # flows whose chance is lost, if the merge is not lossless


def merge(flows: Sequence[Sequence[Flow]], chances: Floats) -> Merged:
    """A merge is lossless if the flows into a holding all say the same of the others' holdings.

    Args:
        chances: the joint chance of each combination of the seats' flows.
    """
    links, holdings, firsts, merged, axes = [], [], [], chances, range(chances.ndim)
    for seat, own in enumerate(flows):
        sources, afters = zip(*own, strict=True)
        numbers = {after: number for number, after in enumerate(dict.fromkeys(afters))}
        targets = np.array([numbers[after] for after in afters])
        totals = chances.sum(tuple(axis for axis in axes if axis != seat))
        weights = totals / np.bincount(targets, totals)[targets]
        links.append(Link(sources, tuple(targets.tolist()), tuple(weights.tolist())))
        holdings.append([*numbers])
        firsts.append(np.unique(targets, return_index=True)[1].tolist())
        if len(numbers) < len(own):
            merged = merged.take(firsts[-1], seat) / _along(weights[firsts[-1]], seat, axes)
    misfit = None if merged is chances else _misfit(chances, merged, links)
    scale = float(merged.max())
    links[0] = links[0]._replace(weights=tuple([scale * weight for weight in links[0].weights]))
    return Merged(links, holdings, firsts, merged / scale, misfit)


def _misfit(chances: Floats, merged: Floats, links: Sequence[Link]) -> tuple[int, ...] | None:
    restored = merged[np.ix_(*(link.targets for link in links))]
    for seat, link in enumerate(links):
        restored *= _along(np.array(link.weights), seat, range(chances.ndim))
    misses = np.abs(restored - chances)
    is_lossless = misses.max() <= _ROUNDING * chances.max()
    return None if is_lossless else place_of_largest(np.where(chances > 0, misses, -1.0))


def _along(vector: Floats, seat: int, axes: range) -> Floats:
    return vector.reshape([-1 if axis == seat else 1 for axis in axes])


def place_of_largest(values: Floats) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(values.argmax(), values.shape)))
