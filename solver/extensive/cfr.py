"""Counterfactual regret minimisation on the sequence form, for any number of players.

The variants are settings of one loop, in which the players update in turn:

- CFR: Zinkevich et al. (2007), "Regret Minimization in Games with Incomplete Information".
- CFR+: Tammelin (2014), "Solving Large Imperfect Information Games Using CFR+".
- DCFR: Brown and Sandholm (2019), "Solving Imperfect-Information Games via Discounted Regret
  Minimization", with alpha = 1.5, beta = 0 and gamma = 2.
- Predictive CFR+: Farina, Kroer and Sandholm (2021), "Faster Game Solving via Predictive
  Blackwell Approachability".
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.extensive.packing import Packing, pack
from bluffsolve.solver.extensive.sequence_form import SequenceForm, add_leaf_values
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.kernels import kernel
from bluffsolve.solver.runtime.simd import (
    DOUBLES,
    above,
    aligned_zeros,
    if_positive,
    load,
    lowest_bit,
    spread,
    store,
)


class Variant(NamedTuple):
    """The settings that make the one loop a variant of CFR."""

    alpha: float  # after iteration t, positive regrets shrink by t^alpha / (t^alpha + 1); 0: never
    negative: float  # the share of a negative regret that outlives an iteration
    gamma: float  # iteration t counts t^gamma times in the average
    prediction: float  # the weight of the last regret, as a guess at the next


VARIANTS = {
    "cfr": Variant(alpha=0.0, negative=1.0, gamma=0.0, prediction=0.0),
    "cfr+": Variant(alpha=0.0, negative=0.0, gamma=1.0, prediction=0.0),
    "dcfr": Variant(alpha=1.5, negative=0.5, gamma=2.0, prediction=0.0),
    "pcfr+": Variant(alpha=0.0, negative=0.0, gamma=2.0, prediction=1.0),
}


@dataclass(slots=True)
class Memory:
    """All that a regret minimiser needs to go on where it stopped. Each array is by sequence."""

    regrets: Floats
    current: Floats  # the profile that the next iteration plays
    average: Floats  # the weighted sum of the plans played
    iterations: int = 0


class Cfr:
    """Runs a variant of CFR on a sequence form."""

    def __init__(self, form: SequenceForm, method: str, memory: Memory | None = None) -> None:
        blank = np.zeros(form.sequences)
        memory = memory or Memory(blank, form.uniform(), blank)
        self.iterations = memory.iterations
        self._variant = VARIANTS[method]
        self._packing, self._slots = pack(form)
        self._regrets = self._packed(memory.regrets)
        self._current = self._packed(memory.current)
        self._average = self._packed(memory.average)
        self._plan = self._packed(form.plan(memory.current))
        self._values = self._packed(blank)
        self._lanes = aligned_zeros(DOUBLES, np.float64)

    def _packed(self, by_sequence: Floats) -> Floats:
        by_slot = aligned_zeros(int(self._packing.starts[-1]), np.float64)
        by_slot[self._slots] = by_sequence
        return by_slot

    def step(self, iterations: int) -> None:
        first, self.iterations = self.iterations + 1, self.iterations + iterations
        arrays = self._regrets, self._current, self._average, self._plan, self._values
        _iterate(first, self.iterations, *self._variant, self._packing, *arrays, self._lanes)

    def average(self) -> Floats:
        return self._average.take(self._slots)

    def current(self) -> Floats:
        return self._current.take(self._slots)

    def memory(self) -> Memory:
        slots = self._slots
        return Memory(self._regrets[slots], self.current(), self.average(), self.iterations)


@kernel
def _iterate(
    first: int,
    last: int,
    alpha: float,
    negative: float,
    gamma: float,
    prediction: float,
    packing: Packing,
    regrets: Floats,
    current: Floats,
    average: Floats,
    plan: Floats,
    counterfactual_values: Floats,
    lanes: Floats,
) -> None:
    """Run the iterations first to last.

    Args:
        regrets, current, average: (slots,). As in `Memory`. Updated.
        plan: (slots,). The plan of `current`, and kept so.
        counterfactual_values: (slots,). Scratch; zero in every pack, before and after.
        lanes: (DOUBLES,). Scratch.
    """
    players = len(packing.owned) - 1
    for t in range(first, last + 1):
        grown = float(t - 1) ** alpha
        positive = grown / (grown + 1) if alpha > 0 else 1.0
        weight = float(t) ** gamma
        for player in range(players):
            if players == 2:
                _add_matrix_values(1 - player, packing, plan, counterfactual_values)
            else:
                add_leaf_values(
                    player, packing.leaves, packing.weights, plan, counterfactual_values
                )
            _match_regrets(
                player,
                packing,
                positive,
                negative,
                prediction,
                counterfactual_values,
                regrets,
                current,
                lanes,
            )
            _follow(player, packing, weight, current, plan, average, lanes)


@kernel(fastmath={"contract"})
def _add_matrix_values(
    other: int, packing: Packing, plan: Floats, counterfactual_values: Floats
) -> None:
    """Add what is earned against the other player's plan, skipping the many unplayed sequences."""
    rows, columns, entries = packing.rows, packing.columns, packing.entries

    def add(slot: np.uint64) -> None:
        reach = spread(plan[slot])
        for block in range(rows[slot], rows[slot + np.uint64(1)]):
            column = columns[block]
            store(
                counterfactual_values,
                column,
                load(counterfactual_values, column) + reach * load(entries, block * DOUBLES),
            )

    add(np.uint64(other))
    first, stop = packing.starts[packing.owned[other]], packing.starts[packing.owned[other + 1]]
    for row in range(first, stop, DOUBLES):
        played = above(load(plan, row), spread(0.0))
        while played:
            add(np.uint64(row + lowest_bit(played)))
            played &= played - 1


@kernel(error_model="numpy")
def _match_regrets(
    player: int,
    packing: Packing,
    positive: float,
    negative: float,
    prediction: float,
    counterfactual_values: Floats,
    regrets: Floats,
    current: Floats,
    lanes: Floats,
) -> None:
    """Update a player's regrets and strategy from the leaves up, and clear the values."""
    starts, parents, zero = packing.starts, packing.parents, spread(0.0)
    for index in range(packing.owned[player + 1] - 1, packing.owned[player] - 1, -1):
        first, stop = starts[index], starts[index + 1]
        value = total = zero
        for row in range(first, stop, DOUBLES):
            value = value + load(current, row) * load(counterfactual_values, row)
        store(lanes, 0, value)
        for lane in range(DOUBLES):
            counterfactual_values[parents[np.uint64(index * DOUBLES + lane)]] += lanes[lane]
        for row in range(first, stop, DOUBLES):
            regret, old = load(counterfactual_values, row) - value, load(regrets, row)
            new = old * if_positive(old, spread(positive), spread(negative)) + regret
            share = if_positive(new, new, zero) + spread(prediction) * regret
            share = if_positive(share, share, zero)
            total = total + share
            store(counterfactual_values, row, zero)
            store(regrets, row, new)
            store(current, row, share)
        even = spread(DOUBLES / (stop - first))
        for row in range(first, stop, DOUBLES):
            store(current, row, if_positive(total, load(current, row) / total, even))


@kernel
def _follow(
    player: int,
    packing: Packing,
    weight: float,
    current: Floats,
    plan: Floats,
    average: Floats,
    lanes: Floats,
) -> None:
    """Work out a player's plan from the root down, and add it to the average."""
    starts, parents = packing.starts, packing.parents
    for index in range(packing.owned[player], packing.owned[player + 1]):
        for lane in range(DOUBLES):
            lanes[lane] = plan[parents[np.uint64(index * DOUBLES + lane)]]
        reach = load(lanes, 0)
        for row in range(starts[index], starts[index + 1], DOUBLES):
            played = reach * load(current, row)
            store(plan, row, played)
            store(average, row, load(average, row) + spread(weight) * played)
