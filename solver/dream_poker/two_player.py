"""Runs the two-player induction: exactly on all cores, or on one sample of the deck."""

import random
import threading
from collections.abc import Sequence

import numpy as np

from bluffsolve.games.dream_poker.cards import cards_in, set_of
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker.induction import (
    ANY_CARD,
    ENTRY,
    Shared,
    make_stack,
    position_value,
)
from bluffsolve.solver.dream_poker.last_round import make_notes
from bluffsolve.solver.dream_poker.tables import make_tables
from bluffsolve.solver.dream_poker.work import positions_ahead, seconds_ahead
from bluffsolve.solver.normal_form.zero_sum import Workspace, make_workspace
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import Workers

MAX_MEMO_BYTES = 1 << 29
_RECORD_BITS = 17
_MAX_JOBS = 1000
_WORTH_A_JOB = 1e-3  # seconds
_ONE_CARD_EACH = np.array([[1 << card, card] for card in range(52)])


class TwoPlayerSolver:
    """Values two-player positions, with one workspace for each thread that asks."""

    def __init__(self, rules: Rules, halt: Flags) -> None:
        self._rules, self._halt, self._tables = rules, halt, make_tables(rules)
        self._own = threading.local()
        self._workspaces: list[Workspace] = []

    @property
    def worst_gap(self) -> float:
        """The largest NashConv measured in any one matrix so far."""
        return max((float(workspace.worst_gap[0]) for workspace in self._workspaces), default=0.0)

    def exact(
        self, positions: Sequence[Position], workers: Workers, budget: Budget
    ) -> Floats | None:
        """Return seat 0's value in each position, or None if the budget ends first."""
        shared = self._shared(positions, _ONE_CARD_EACH, None)
        parts = [(place, ANY_CARD) for place in range(len(positions))]
        longest = max(seconds_ahead(self._rules, position) for position in positions[:_MAX_JOBS])
        if len(positions) * 52 <= _MAX_JOBS and longest > 52 * _WORTH_A_JOB:
            parts = [(place, card) for card in range(52) for place in range(len(positions))]
        count = min(int(longest * len(positions) / _WORTH_A_JOB) + 1, len(parts), _MAX_JOBS)
        found = np.zeros(len(parts))

        def work(job: int) -> None:
            for part in range(job, len(parts), count):
                place, card = parts[part]
                found[part] = 0.0 if self._halt[0] else self._value(shared, positions[place], card)

        if workers.map_until(work, range(count), budget, self._halt) is None:
            return None
        return np.bincount([place for place, _ in parts], found).astype(np.float64)

    def sample(
        self,
        positions: Sequence[Position],
        groups: int | None,
        seed: int,
        number: int,
        rotations: int | None = None,
    ) -> Floats:
        """Value positions that share a deck, by one random parting of it into groups, or exactly.

        Each card of a group stands for it in turn, so every card is as likely to come next.
        """
        partings = _parted(positions, groups, seed, number) if groups else [_ONE_CARD_EACH]
        partings, total = partings[:rotations], np.zeros(len(positions))
        for dealt in partings:
            shared = self._shared(positions, dealt, groups)
            for place, position in enumerate(positions):
                total[place] += 0.0 if self._halt[0] else self._value(shared, position, ANY_CARD)
        return total / len(partings)

    def _shared(self, positions: Sequence[Position], dealt: Ints, groups: int | None) -> Shared:
        some = positions[:_MAX_JOBS]
        entries = sum(positions_ahead(self._rules, position, groups) for position in some)
        wanted = min(2 * entries * len(positions) / len(some) * ENTRY, MAX_MEMO_BYTES / 8 - 1)
        memo = np.zeros(1 << int(max(wanted, 1000)).bit_length(), dtype=np.int64)
        return Shared(memo, dealt, groups is not None, self._halt)

    def _value(self, shared: Shared, position: Position, only: int) -> float:
        rules, own = self._rules, self._own
        if not hasattr(own, "room"):
            self._workspaces.append(workspace := make_workspace(rules.hand_size, rules.hand_size))
            own.room = (
                make_notes(_RECORD_BITS),
                workspace,
                make_stack(rules.rounds + sum(rules.vetoes)),
            )
        hands, deck, rounds, vetoes = position
        return float(
            position_value(self._tables, shared, *own.room, *hands, deck, rounds, *vetoes, only)
        )


class CardByCard(TwoPlayerSolver):
    """Values positions for one next card at a time, with one memo."""

    def __init__(self, rules: Rules, positions: Sequence[Position]) -> None:
        super().__init__(rules, np.zeros(1, dtype=np.bool_))
        self._positions, self._memo = positions, self._shared(positions, _ONE_CARD_EACH, None)

    def share(self, card: int) -> list[float]:
        """Return what a card adds to each position's value, and then the worst gap."""
        shares = [self._value(self._memo, position, card) for position in self._positions]
        return [*shares, self.worst_gap]


def two_player_worths(values: Floats, worst_gap: float, positions: Sequence[Position]) -> Floats:
    gain = worst_gap * max(position.rounds_left for position in positions) / 2
    return np.column_stack([values, -values, gain + values, gain - values])


def _parted(positions: Sequence[Position], groups: int, seed: int, number: int) -> list[Ints]:
    """Part the deck into groups of ranks that help the same seat. List each rotation of them."""
    rng, deck = random.Random(f"{seed} {groups} {number}"), cards_in(positions[0].deck)
    helps = [0.1 * rng.random() for _ in range(13)]
    for sign, hand in zip((3, -2), positions[0].hands, strict=True):
        for card in cards_in(hand):
            helps[card // 4] += sign
    rng.shuffle(deck)
    deck.sort(key=lambda card: helps[card // 4])
    size = -(-len(deck) // groups)
    parts = [deck[start : start + size] for start in range(0, len(deck), size)]
    dealt = np.zeros((size, len(parts), 1 + size), dtype=np.int64)
    for group, cards in enumerate(parts):
        turns = np.add.outer(range(size), range(size)) % len(cards)
        dealt[:, group, 0] = set_of(cards)
        dealt[:, group, 1:] = np.array(rng.sample(cards, len(cards)))[turns]
    return list(dealt)
