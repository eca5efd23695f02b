"""The tree on which strategies are compared with a solution, and that solution's profile in it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bluffsolve.analysis.opponents.strategies import GivenPolicy, Strategy, Table
from bluffsolve.analysis.policy import Entry, TreeProfile, played
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution, check_solution
from bluffsolve.games.errors import ParameterError, SolverError, TooLargeError, short_repr
from bluffsolve.games.values import integer, read
from bluffsolve.solver.extensive.best_response import best_values
from bluffsolve.solver.runtime.arrays import Floats

if TYPE_CHECKING:
    from bluffsolve.solver.extensive.safe_plans import SafePlans

At = Mapping[str, object] | None


class Subgame:
    """A solution's whole game, or a part of it, as a tree with the solution's profile."""

    def __init__(self, solution: Solution, found: TreeProfile, checked: bool = True) -> None:
        """`checked` says that a user's table may name only histories of this tree."""
        self.solution, self.checked = solution, checked
        self.tree, self.profile, accuracy, self.note = found
        self.accuracy = (accuracy or solution.accuracy).within(solution.game)
        self.quality, self.error = self.accuracy.quality, self.accuracy.error

    def seat(self, seat: object) -> int:
        return read("seat", seat, integer(0, self.tree.form.players - 1))

    def part(self, infoset: int) -> slice:
        return slice(*self.tree.form.starts[infoset : infoset + 2].tolist())

    def infosets(self, seat: int) -> range:
        return range(*self.tree.form.owned[seat : seat + 2].tolist())

    def with_strategy(self, profile: Floats, seat: int, strategy: Strategy) -> Floats:
        """Let a seat play a strategy, and as the solution does where that says nothing."""
        tree, profile, own = self.tree, profile.copy(), self.tree.form.sequences_of(seat)
        profile[own] = self.profile[own]
        if strategy is not self.solution:
            given = GivenPolicy(strategy)
            for infoset in self.infosets(seat):
                if (row := given.at(seat, tree.keys[infoset], tree.actions[infoset])) is not None:
                    profile[self.part(infoset)] = row
            self.check_histories(given)
        return profile

    def with_strategies(self, strategies: Sequence[Strategy]) -> Floats:
        profile = self.profile
        for seat, strategy in enumerate(strategies):
            profile = self.with_strategy(profile, seat, strategy)
        return profile

    def check_histories(self, given: GivenPolicy) -> None:
        if self.checked and (
            stray := given.histories - {" ".join(key.split()) for key in self.tree.keys}
        ):
            raise ParameterError(
                f"No decision of {self.tree.game!r} has the history {short_repr(min(stray))}. "
                f"Write it as advice does, such as {short_repr(self.tree.keys[-1])}."
            )

    def entries(self, profile: Floats, seat: int) -> Iterator[Entry]:
        for infoset in self.infosets(seat):
            chances = profile[self.part(infoset)].tolist()
            yield self.tree.keys[infoset], played(self.tree.actions[infoset], chances)

    def table(self, profile: Floats, seat: int) -> Table:
        return {key: dict(mix) for key, mix in self.entries(profile, seat)}

    def replies(self, profile: Floats) -> Floats:
        """Return each seat's best response to the others' parts of a profile."""
        best, replies = best_values(self.tree.form, profile), np.zeros(len(profile))
        for part in map(self.part, range(len(self.tree.keys))):
            replies[part.start + best[part].argmax()] = 1.0
        return replies

    @property
    def is_two_player_zero_sum(self) -> bool:
        return self.tree.form.players == 2 and self.tree.form.constant_sum

    def safe_plans(self, seat: int) -> "SafePlans":
        from bluffsolve.solver.extensive.safe_plans import SafePlans  # loads HiGHS and scipy

        if not self.is_two_player_zero_sum:
            raise SolverError(
                f"A seat of {self.tree.game!r} has no one value to be safe about. "
                "This needs two players and a constant sum."
            )
        return SafePlans(self.tree.form, seat)


def subgame_of(solution: Solution, at: At = None) -> Subgame:
    """Return the whole game or its opening, or the part of the game that a situation picks."""
    check_solution(solution)
    if isinstance(at, Mapping) and solution.policy.has_parts:
        return Subgame(solution, solution.policy.subgame_at(solution.game.parse(at)))
    if isinstance(at, Mapping):
        return Subgame(solution, solution.family.subgame_at(solution, at))
    if at is not None:
        raise ParameterError(f"at takes the keywords of recommend as a dict, not {short_repr(at)}.")
    if on := whole_subgame(solution):
        return on
    fix = "Solve a reduction with the method 'dcfr' or 'lp'"
    if solution.policy.has_rounds:
        fix = "Pick one round with at={...}"
    elif solution.policy.has_parts:
        fix = "Pick a position with at={...}"
    raise TooLargeError(
        f"This needs a tree, and the solution of {solution.game!r} has none. {fix}."
    )


@lru_cache(maxsize=1)
def whole_subgame(solution: Solution) -> Subgame | None:
    found = solution.policy.subgame()
    return found and Subgame(solution, found)


def round_subgame(solution: Solution, history: str, request: Request) -> Subgame:
    return Subgame(solution, solution.policy.round_subgame(history, request), checked=False)
