"""The tree on which strategies are compared with a solution, and that solution's profile in it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from bluffsolve.analysis.advice import Decision, quality_of
from bluffsolve.analysis.families.bidding_war.battle_policy import BattlePolicy
from bluffsolve.analysis.families.bidding_war.guess_game import GuessGame
from bluffsolve.analysis.families.bidding_war.match_policy import MatchPolicy
from bluffsolve.analysis.families.dream_poker.policy import PokerPolicy
from bluffsolve.analysis.families.dream_poker.round_game import RoundGame, just_turned
from bluffsolve.analysis.opponents.strategies import GivenPolicy, Strategy, Table
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.tree.policy import TreePolicy, profile_by
from bluffsolve.games.bidding_war.parsing import parse
from bluffsolve.games.bidding_war.situation import read_keywords
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.dream_poker.situation import read_situation
from bluffsolve.games.dream_poker.state import Deciding
from bluffsolve.games.errors import ParameterError, SolverError, TooLargeError, short_repr
from bluffsolve.games.protocol import Game
from bluffsolve.games.values import integer, read
from bluffsolve.solver.extensive.best_response import best_values, certify
from bluffsolve.solver.extensive.size import measure
from bluffsolve.solver.extensive.tree import Tree, compile_game
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

if TYPE_CHECKING:
    from bluffsolve.solver.extensive.safe_plans import SafePlans

MAX_REBUILT = 200_000  # histories of a tree that the solution did not need itself


@dataclass(frozen=True)
class Subgame:
    solution: Solution
    tree: Tree
    profile: Floats
    quality: str
    error: float
    checked: bool = True  # whether a table may name only histories of this tree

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
            choices = GivenPolicy(strategy)
            for infoset in self.infosets(seat):
                if (row := choices.at(seat, tree.keys[infoset], tree.actions[infoset])) is not None:
                    profile[self.part(infoset)] = row
            self.check_histories(choices)
        return profile

    def with_strategies(self, strategies: Sequence[Strategy]) -> Floats:
        profile = self.profile
        for seat, strategy in enumerate(strategies):
            profile = self.with_strategy(profile, seat, strategy)
        return profile

    def check_histories(self, choices: GivenPolicy) -> None:
        if self.checked and (
            stray := choices.histories - {" ".join(key.split()) for key in self.tree.keys}
        ):
            raise ParameterError(
                f"No decision of {self.tree.game!r} has the history {short_repr(min(stray))}. "
                f"Write it as advice does, such as {short_repr(self.tree.keys[-1])}."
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


def check_solution(solution: object) -> Solution:
    if not isinstance(solution, Solution):
        raise ParameterError(f"{short_repr(solution)} is not a solution. Solve the game first.")
    return solution


At = Mapping[str, object] | None


def subgame_of(solution: Solution, at: At = None) -> Subgame:
    """Return the whole game's field, or that of the turned card or the battle in a situation."""
    play, game = check_solution(solution)._play, solution.game
    if at is None:
        return _subgame_of(solution)
    if not isinstance(at, Mapping):
        raise ParameterError(f"at takes the keywords of recommend as a dict, not {short_repr(at)}.")
    if isinstance(game, DreamPoker):
        state = read_situation(game.rules, at).state
        return replace(on_one_card(solution, state, Request()), checked=True)
    if not isinstance(play, MatchPolicy):
        raise ParameterError(
            f"at picks a turned card of dream poker, or a battle of a match solved without a tree. "
            f"Leave it out for {game!r}."
        )
    left = play.rules.counts - Counter(read_keywords(play.rules, at)[0].get("seen", ()))
    found = parse(play.rules, at if "history" in at else {"card": max(left, default=0), **at})
    guesses = play.guesses_at(found.standing, found.seen)
    return _rebuilt(solution, GuessGame(game, guesses), guesses.read_and_decide)


def has_subgame(solution: Solution) -> bool:
    play = check_solution(solution)._play
    if isinstance(play, TreePolicy | BattlePolicy | MatchPolicy):
        return True
    return isinstance(play, PokerPolicy) and measure(solution.game).histories <= MAX_REBUILT


@lru_cache(maxsize=1)
def _subgame_of(solution: Solution) -> Subgame:
    play, game = solution._play, solution.game
    if isinstance(play, TreePolicy):
        return Subgame(solution, play.tree, play.answer.profile, solution.quality, solution._gap)
    if not has_subgame(solution):
        fix = (
            "Pick one turned card with at={...}"
            if isinstance(game, DreamPoker)
            else "Solve a reduction with the method 'dcfr' or 'lp'"
        )
        raise TooLargeError(f"This needs a tree, and the solution of {game!r} has none. {fix}.")
    if isinstance(play, BattlePolicy | MatchPolicy) and measure(game).histories > MAX_REBUILT:
        game = GuessGame(game, play.first_guesses())
    return _rebuilt(solution, game, play.decide)


def _rebuilt(
    solution: Solution, game: Game, decide: Callable[[Mapping[str, object]], Decision]
) -> Subgame:
    tree = compile_game(game)
    return Subgame(solution, tree, profile_by(tree, decide), solution.quality, solution._gap)


def on_one_card(solution: Solution, state: Deciding, request: Request) -> Subgame:
    return _on_one_card(solution, just_turned(state), request)


@lru_cache(maxsize=64)
def _on_one_card(solution: Solution, root: Deciding, request: Request) -> Subgame:
    budget = Budget()
    with budget.running():
        game = RoundGame(root, PokerPolicy(root.rules).evaluate(root, request, budget))
    tree = compile_game(game)
    firsts = np.unique(tree.codes, return_index=True)[1][-len(tree.keys) :].tolist()
    states: dict[int, Any] = dict(zip(sorted(firsts), tree.states(sorted(firsts)), strict=True))
    profile = np.concatenate([np.ones(game.players), *(game.advised(states[h]) for h in firsts)])
    if game.evaluation.basis:
        return Subgame(solution, tree, profile, "estimated", game.evaluation.error, checked=False)
    gap = certify(tree.form, profile).nash_conv
    return Subgame(solution, tree, profile, quality_of(game, gap), gap, checked=False)
