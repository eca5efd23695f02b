"""Counterfactual regret minimisation on the sequence form, for any number of players.

The variants are settings of one loop, in which the players update in turn:

- CFR: Zinkevich et al. (2007), "Regret Minimization in Games with Incomplete Information".
- CFR+: Tammelin (2014), "Solving Large Imperfect Information Games Using CFR+".
- DCFR: Brown and Sandholm (2019), "Solving Imperfect-Information Games via Discounted Regret
  Minimization", with alpha = 1.5, beta = 0 and gamma = 2.
- Predictive CFR+: Farina, Kroer and Sandholm (2021), "Faster Game Solving via Predictive
  Blackwell Approachability".
- SAPCFR+: simple asymmetric predictive CFR+, which takes a third of the prediction.
- SAPDCFR: our blend of that damped prediction with DCFR's discounts. Its mild form predicts half
  as much, and averages over more of the past.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.extensive.intrinsics import LANES
from bluffsolve.solver.extensive.layout import Layout
from bluffsolve.solver.extensive.passes import (
    APART,
    State,
    add_values,
    best_response_gain,
    iterate,
)
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Floats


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
    "sapcfr+": Variant(alpha=0.0, negative=0.0, gamma=2.0, prediction=1 / 3),
    "sapdcfr": Variant(alpha=2.0, negative=0.5, gamma=8.0, prediction=1 / 3),
    "sapdcfr-mild": Variant(alpha=1.5, negative=0.5, gamma=4.0, prediction=1 / 6),
}


@dataclass(slots=True)
class Memory:
    """All that a regret minimiser needs to go on where it stopped. Each array is by sequence."""

    regrets: Floats
    current: Floats  # the profile that the next iteration plays
    average: Floats  # the weighted sum of the plans played
    iterations: int = 0


class Cfr:
    """Runs a variant of CFR on a sequence form, or on a layout of one."""

    def __init__(
        self, game: SequenceForm | Layout, method: str, memory: Memory | None = None
    ) -> None:
        self.method, self.iterations = method, memory.iterations if memory else 0
        self._layout = layout = game if isinstance(game, Layout) else Layout(game)
        self._variant, self._shrunk = VARIANTS[method], 1.0
        starts, players = layout.packing.starts, layout.form.players
        self._sizes = sizes = starts[1:] - starts[:-1]
        self._state = state = State(
            *(layout.zeros() for _ in range(5)),
            asleep=np.zeros(len(sizes), dtype=np.int64),
            shrunk=np.ones(len(sizes)),
            reached=np.zeros(len(sizes), dtype=bool),
            played=np.arange(layout.size // LANES, dtype=np.uint32),
            ends=np.zeros_like(layout.packing.owned[:, 1:]),
        )
        state.plan[:players] = 1.0
        if memory:
            self._recall(memory)
        else:
            state.current[starts[0] :] = np.repeat((LANES / sizes).astype(layout.dtype), sizes)
        self._run(0, 0)

    def _recall(self, memory: Memory) -> None:
        """Sequences that share a slot add up their regrets, and play their mean strategy."""
        layout, state, form = self._layout, self._state, self._layout.form
        state.regrets[:] = layout.sum_by_slot(memory.regrets)
        state.current[:] = layout.sum_by_slot(memory.current) / layout.sharing
        state.average[:] = layout.sum_by_slot(memory.average) / layout.sharing
        # Any first infoset holds the sum of all iterations' weights.
        state.average[: form.players] = memory.average[form.starts[0] : form.starts[:2][-1]].sum()

    def _run(self, first: int, last: int) -> None:
        layout = self._layout
        counters = np.zeros((layout.threads + 1) * APART, dtype=np.int64)
        arguments = self._variant, self._shrunk, layout.packing, layout.matrix, self._state
        self._shrunk = layout.map(
            lambda thread: iterate(first, last, *arguments, thread, counters), layout.threads
        )[0]

    def step(self, iterations: int) -> None:
        first, self.iterations = self.iterations + 1, self.iterations + iterations
        self._run(first, self.iterations)

    def gains(self) -> list[float]:
        """Return what each seat's best response to the average would gain, but for rounding.

        This takes a fraction of the time of `certify`, but reads the solver's own matrix.
        """
        layout, average = self._layout, self._state.average
        plan = np.divide(average, average[0] or 1, out=layout.zeros())
        rows, lanes = np.arange(layout.size // LANES, dtype=np.uint32), np.empty(LANES, plan.dtype)

        def gain(player: int) -> float:
            values = layout.zeros()
            for share in range(layout.threads):
                add_values(player, rows, share, layout.threads, layout.matrix, plan, values)
            lost = best_response_gain(player, layout.packing, plan, values, lanes.copy())
            return float(lost) * layout.form.scale

        return layout.map(gain, layout.form.players)

    def average(self) -> Floats:
        return self._state.average.take(self._layout.slots).astype(np.float64, copy=False)

    def current(self) -> Floats:
        layout = self._layout
        return np.where(layout.chosen, self._state.current.take(layout.slots), np.float64(1))

    def memory(self) -> Memory:
        layout, state = self._layout, self._state
        missed = np.where(state.asleep > 0, self.iterations - state.asleep, 0)
        positive = np.repeat(np.where(missed > 0, self._shrunk / state.shrunk, 1.0), self._sizes)
        negative = np.repeat(self._variant.negative**missed, self._sizes)
        regrets = state.regrets / layout.sharing
        packed = regrets[layout.packing.starts[0] :]
        packed *= np.where(packed > 0, positive, negative)
        return Memory(
            regrets[layout.slots] * layout.chosen, self.current(), self.average(), self.iterations
        )
