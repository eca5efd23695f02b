"""A game in sequence form, and the sums over it that every solver needs.

Koller, Megiddo and von Stengel (1996), "Efficient Computation of Equilibria for Extensive
Two-Person Games".

A *profile* is one array with the probability of each sequence's last action. A *plan* holds
the product of a player's own probabilities along each sequence.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bluffsolve.solver.runtime.arrays import Floats, Indices
from bluffsolve.solver.runtime.kernels import kernel, lean_kernel


def has_constant_sum(payoffs: Floats) -> bool:
    """Say whether payoffs, of shape (players, leaves), add up to one total, but for rounding."""
    gains = payoffs - payoffs.min(axis=1, keepdims=True)
    spread, rounding = gains.max(), len(payoffs) * np.spacing(np.abs(payoffs).max())
    return bool(np.ptp(gains.sum(axis=0)) <= 1e-12 * spread + min(rounding, 1e-4 * spread))


@dataclass(frozen=True, kw_only=True)
class SequenceForm:
    """All players' infosets and sequences, and the leaves that pay them.

    Sequence p, for p below the number of players, is player p's empty sequence. Infosets are
    sorted by player, and an infoset comes after the one that holds its parent sequence.
    """

    owned: Indices  # (players + 1,). Player p owns the infosets owned[p]:owned[p + 1].
    starts: Indices  # (infosets + 1,). Infoset i owns the sequences starts[i]:starts[i + 1].
    parents: Indices  # (infosets,). The sequence that leads to each infoset.
    leaves: Indices  # (leaves, players). Each player's sequence at a leaf.
    chances: Floats  # (leaves,). The product of the chance moves to each leaf.
    weights: Floats  # (players, leaves). Chance probability times scaled payoff.
    shift: Floats  # (players,). A payoff is shift + scale * scaled payoff.
    scale: float
    spreads: Floats  # (players,). A player's best payoff less its worst, in the game's units.
    constant_sum: bool

    @classmethod
    def build(
        cls,
        *,
        owned: Indices,
        starts: Indices,
        parents: Indices,
        leaves: Indices,
        chances: Floats,
        payoffs: Floats,
    ) -> Self:
        """Scale the payoffs, of shape (players, leaves), to at most 1. Zeros stay zeros."""
        shift = np.clip(0.0, payoffs.min(axis=1), payoffs.max(axis=1))
        shifted = payoffs - shift[:, None]
        scale = float(np.abs(shifted).max()) or 1.0
        return cls(
            owned=owned,
            starts=starts,
            parents=parents,
            leaves=leaves,
            chances=chances,
            weights=np.ascontiguousarray(shifted / scale * chances),
            shift=shift,
            scale=scale,
            spreads=np.ptp(payoffs, axis=1),
            constant_sum=has_constant_sum(payoffs),
        )

    @property
    def span(self) -> float:
        """The smallest spread that is not 0: the unit of a tolerance that must suit every seat."""
        return float(min(self.spreads[self.spreads > 0], default=1.0))

    @property
    def players(self) -> int:
        return len(self.owned) - 1

    @property
    def sequences(self) -> int:
        return int(self.starts[-1])

    def sequences_of(self, player: int) -> slice:
        """Return a player's sequences, all but the empty one."""
        return slice(int(self.starts[self.owned[player]]), int(self.starts[self.owned[player + 1]]))

    def uniform(self) -> Floats:
        return self.normalised(np.zeros(self.sequences))

    def normalised(self, weights: Floats) -> Floats:
        """Return the profile that plays in proportion to positive weights, or evenly if none."""
        profile = np.ones(self.sequences)
        _normalise(self.starts, weights, profile)
        return profile

    def plan(self, profile: Floats) -> Floats:
        plan = np.ones(self.sequences)
        _realise(self.starts, self.parents, profile, plan)
        return plan

    def counterfactual_values(self, plan: Floats) -> Floats:
        """Return what each sequence earns at its own leaves, against the others' plans."""
        counterfactual_values = np.zeros(self.sequences)
        for player in range(self.players):
            add_leaf_values(player, self.leaves, self.weights, plan, counterfactual_values)
        return counterfactual_values


@lean_kernel
def _normalise(starts: Indices, weights: Floats, profile: Floats) -> None:
    for infoset in range(len(starts) - 1):
        first, stop = starts[infoset], starts[infoset + 1]
        total = 0.0
        for sequence in range(first, stop):
            total += max(weights[sequence], 0.0)
        for sequence in range(first, stop):
            share = max(weights[sequence], 0.0)
            profile[sequence] = share / total if total > 0 else 1 / (stop - first)


@lean_kernel
def _realise(starts: Indices, parents: Indices, profile: Floats, plan: Floats) -> None:
    for infoset in range(len(parents)):
        reach = plan[parents[infoset]]
        for sequence in range(starts[infoset], starts[infoset + 1]):
            plan[sequence] = reach * profile[sequence]


@kernel
def add_leaf_values(
    player: int, leaves: Indices, weights: Floats, plan: Floats, counterfactual_values: Floats
) -> None:
    """Add what each of a player's sequences earns at its leaves, against any number of others."""
    if leaves.shape[1] == 2:  # without the inner loop, this takes half the time
        own, others, paid = leaves[:, player], leaves[:, 1 - player], weights[player]
        for leaf in range(len(leaves)):
            counterfactual_values[own[leaf]] += paid[leaf] * plan[others[leaf]]
        return
    for leaf in range(len(leaves)):
        earned = weights[player, leaf]
        for other in range(leaves.shape[1]):
            if other != player:
                earned *= plan[leaves[leaf, other]]
        counterfactual_values[leaves[leaf, player]] += earned
