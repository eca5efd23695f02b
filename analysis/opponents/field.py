"""The tree on which strategies are compared with a solution, and that solution's profile in it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bluffsolve.analysis.auction.play import AuctionPlay
from bluffsolve.analysis.battle.guess_game import GuessGame
from bluffsolve.analysis.battle.match_play import MatchPlay
from bluffsolve.analysis.battle.play import BattlePlay
from bluffsolve.analysis.opponents.strategies import Choices, Strategy, Table
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.tree_play import TreePlay
from bluffsolve.games.errors import ParameterError, SolverError, TooLargeError, shown
from bluffsolve.games.values import read, whole
from bluffsolve.solver.arrays import Floats
from bluffsolve.solver.size import measure
from bluffsolve.solver.tree import Tree, compile_game

if TYPE_CHECKING:
    from bluffsolve.solver.safe_plans import SafePlans

MOST_REBUILT = 200_000  # histories of a tree that the solution did not need itself


@dataclass(frozen=True)
class Field:
    solution: Solution
    tree: Tree
    profile: Floats

    def seat(self, seat: object) -> int:
        return read("seat", seat, whole(0, self.tree.form.players - 1))

    def part(self, infoset: int) -> slice:
        return slice(*self.tree.form.starts[infoset : infoset + 2].tolist())

    def infosets(self, seat: int) -> range:
        return range(*self.tree.form.owned[seat : seat + 2].tolist())

    def with_strategy(self, profile: Floats, seat: int, strategy: Strategy) -> Floats:
        """Let a seat play a strategy, and as the solution does where that says nothing."""
        tree, profile, own = self.tree, profile.copy(), self.tree.form.sequences_of(seat)
        profile[own] = self.profile[own]
        if strategy is not self.solution:
            choices = Choices(strategy)
            for infoset in self.infosets(seat):
                if (row := choices.at(seat, tree.keys[infoset], tree.actions[infoset])) is not None:
                    profile[self.part(infoset)] = row
            self.check_histories(choices)
        return profile

    def check_histories(self, choices: Choices) -> None:
        if stray := choices.histories - {" ".join(key.split()) for key in self.tree.keys}:
            raise ParameterError(
                f"No decision of {self.tree.game!r} has the history {shown(min(stray))}. "
                f"Write it as advice does, such as {shown(self.tree.keys[-1])}."
            )

    def table(self, profile: Floats, seat: int) -> Table:
        return {
            self.tree.keys[infoset]: {
                action: chance
                for action, chance in zip(
                    self.tree.actions[infoset], profile[self.part(infoset)].tolist(), strict=True
                )
                if chance
            }
            for infoset in self.infosets(seat)
        }

    def safe_plans(self, seat: int) -> "SafePlans":
        from bluffsolve.solver.safe_plans import SafePlans  # loads HiGHS and scipy

        if self.tree.form.players != 2 or not self.tree.form.constant_sum:
            raise SolverError(
                f"A seat of {self.tree.game!r} has no one value to be safe about. "
                "This needs two players and a constant sum."
            )
        return SafePlans(self.tree.form, seat)


def check_solution(solution: object) -> Solution:
    if not isinstance(solution, Solution):
        raise ParameterError(f"{shown(solution)} is not a solution. Solve the game first.")
    return solution


def field_of(solution: Solution) -> Field:
    return _field_of(check_solution(solution))


@lru_cache(maxsize=1)
def _field_of(solution: Solution) -> Field:
    play, game = solution._play, solution.game
    if isinstance(play, TreePlay):
        return Field(solution, play.tree, play.answer.profile)
    if isinstance(play, AuctionPlay) or measure(game).histories > MOST_REBUILT:
        if not isinstance(play, BattlePlay | MatchPlay):
            raise TooLargeError(
                f"This needs a solution with a tree, and that of {game!r} has none. Solve a "
                "reduction with the method 'dcfr' or 'lp', or let the strategies play a match."
            )
        game = GuessGame(game, play.first_guesses())
    tree = compile_game(game)
    rows = (
        play.decide({"history": key, "seat": seat}).probabilities
        for seat, key in zip(tree.seats.tolist(), tree.keys, strict=True)
    )
    return Field(solution, tree, np.concatenate([np.ones(game.players), *rows]))
