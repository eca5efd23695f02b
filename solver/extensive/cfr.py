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

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bluffsolve.solver.extensive.intrinsics import LANES, Reals
from bluffsolve.solver.extensive.layout import Layout
from bluffsolve.solver.extensive.passes import (
    APART,
    State,
    add_values,
    best_response_gain,
    catch_up,
    iterate,
)
from bluffsolve.solver.extensive.sequence_form import SequenceForm
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.simd import aligned_zeros

_BATCH, _TRIAL = 24, 6  # iterations before the number of threads is chosen again; after a change
_RETRY = 0.975  # the pace of the number not chosen is taken to improve so, until it is tried again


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
        self._paces = {layout.threads: 0.0, 1: 0.0}  # seconds an iteration, by number of threads
        self._threads = layout.threads  # whose pace was measured last
        starts, players = layout.packing.starts, layout.form.players
        arrays = aligned_zeros((7 + players) * layout.size, layout.dtype).reshape(-1, layout.size)
        regrets, current, average, plan, values, listed, *scratch = arrays
        self._scratch = scratch  # a plan, and each player's values against it
        sizes = starts[1:] - starts[:-1]
        self._state = state = State(
            regrets,
            current,
            average,
            plan,
            values,
            listed,
            asleep=np.zeros(len(sizes), dtype=np.int64),
            shrunk=np.ones(len(sizes)),
            reached=np.zeros(len(sizes), dtype=bool),
            played=layout.rows.copy(),
            ends=np.zeros_like(layout.packing.owned[:, 1:]),
        )
        state.plan[:players] = state.listed[:players] = 1.0
        if memory:
            self._recall(memory)
        else:
            state.current[starts[0] :] = np.repeat((LANES / sizes).astype(layout.dtype), sizes)
        self._run(0, 0)

    def _recall(self, memory: Memory) -> None:
        """Sequences that share a slot add up their regrets, and play their mean strategy."""
        layout, state, form = self._layout, self._state, self._layout.form
        state.regrets[:] = np.bincount(layout.slots, memory.regrets * layout.chosen, layout.size)
        state.current[:] = np.bincount(layout.slots, memory.current * layout.portions, layout.size)
        state.average[:] = np.bincount(layout.slots, memory.average * layout.portions, layout.size)
        # Any first infoset holds the sum of all iterations' weights.
        state.average[: form.players] = memory.average[form.starts[0] : form.starts[:2][-1]].sum()

    def _run(self, first: int, last: int, threads: int = 1) -> None:
        layout = self._layout
        counters = np.zeros((layout.threads + 1) * APART, dtype=np.int64)
        arguments = self._variant, self._shrunk, layout.packing, layout.matrix, self._state
        self._shrunk = layout.map(lambda k: iterate(first, last, *arguments, k, counters), threads)[
            0
        ]

    def step(self, iterations: int) -> None:
        first, self.iterations = self.iterations + 1, self.iterations + iterations
        if self._layout.threads == 1:
            self._run(first, self.iterations)
            return
        # Threads are slower than one on cores that are busy or share no cache. The result is the
        # same either way, so the clock may choose.
        while first <= self.iterations:
            threads, began = min(self._paces, key=self._paces.__getitem__), time.perf_counter()
            count = min(_BATCH if threads == self._threads else _TRIAL, self.iterations + 1 - first)
            self._run(first, first + count - 1, threads)
            first += count
            if count >= _TRIAL:
                self._threads = threads
                self._paces = {number: pace * _RETRY for number, pace in self._paces.items()}
                self._paces[threads] = (time.perf_counter() - began) / count

    def gains(self) -> list[float]:
        """Return what each seat's best response to the average would gain, but for rounding.

        This takes a fraction of the time of `certify`, but reads the solver's own matrix.
        """
        layout, average = self._layout, self._state.average
        plan, *scratch = self._scratch
        np.divide(average, average[0] or 1, out=plan)

        def gain(player: int) -> float:
            values, threads = scratch[player], layout.threads
            values.fill(0)
            for share in range(threads):
                add_values(player, layout.rows, plan, share, threads, layout.matrix, plan, values)
            return (
                float(best_response_gain(player, layout.packing, plan, values)) * layout.form.scale
            )

        return layout.map(gain, layout.form.players)

    def average(self) -> Reals:
        return self._state.average.take(self._layout.slots)

    def current(self) -> Floats:
        layout = self._layout
        return np.where(layout.chosen, self._state.current.take(layout.slots), np.float64(1))

    def memory(self) -> Memory:
        layout, regrets = self._layout, self._state.regrets.astype(np.float64)
        catch_up(
            self.iterations,
            self._variant.negative,
            self._shrunk,
            layout.packing,
            self._state,
            regrets,
        )
        regrets = regrets.take(layout.slots) * layout.portions
        return Memory(regrets, self.current(), self.average().astype(np.float64), self.iterations)
