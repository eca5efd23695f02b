"""The public tree for the auctions: when `auto` takes it, and what it leaves to a network."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.method import AuctionSelfPlay, has_no_tree
from bluffsolve.analysis.method import DEFAULT_SECONDS, Plan, Task
from bluffsolve.analysis.policy import Policy
from bluffsolve.analysis.public_tree.method import PublicMethod
from bluffsolve.analysis.public_tree.policy import PublicPolicy
from bluffsolve.analysis.request import AUTO, Request
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.situation import AuctionSituation
from bluffsolve.games.errors import TooLargeError
from bluffsolve.games.protocol import Game
from bluffsolve.solver.auction.positions import PublicAuction
from bluffsolve.solver.extensive.size import MAX_HISTORIES
from bluffsolve.solver.public_tree.engine import PublicAnswer
from bluffsolve.solver.public_tree.positions import PublicGame, too_large
from bluffsolve.solver.public_tree.tree import Limits, PublicTree
from bluffsolve.solver.runtime.budget import Budget, Watcher

# What `auto` takes on for each second that is allowed. One round for two seats has few positions.
HISTORIES_A_SECOND, ONE_ROUND_HISTORIES_A_SECOND = 5e6, 2e9
POSITIONS_A_SECOND, SEQUENCES_A_SECOND = 6_000, 500_000
_SECONDS_FOR_A_TOL, _HOPELESS = 600.0, 1e13
_IN_USE = WeakValueDictionary[int, PublicTree]()  # a tree keeps its game, and so its id, alive
_TRAINING = Request(max_iterations=100)


class AuctionPublicPolicy(PublicPolicy):
    """Only a network can adapt, or advise from a summary of earlier rounds. One is trained then."""

    can_adapt = True

    @cached_property
    def _learned(self) -> Policy:
        with (budget := _TRAINING.budget()).running():
            return AuctionSelfPlay().for_advice(Task(self.game, _TRAINING), budget)

    def decide(self, situation: AuctionSituation, request: Request, budget: Budget) -> Decision:  # type: ignore[override]
        if situation.adapt or not situation.from_the_deal:
            return self._learned.decide(situation, request, budget)
        return super().decide(situation, request, budget)

    def adapted(self, moves: Sequence[tuple[int, str]]) -> Policy:
        return self._learned.adapted(moves)


class AuctionPublicMethod(PublicMethod):
    """Reads the positions from the public table, with no state for any deal."""

    def source(self, game: Any) -> PublicGame:
        return PublicAuction(game) if _has_our_states(game) else super().source(game)

    def read(self, game: Game, limits: Limits, watcher: Watcher) -> PublicTree:
        """A question plans its solve and then opens the cached solution. Both need the tree."""
        if (tree := _IN_USE.get(id(game))) is None:
            tree = _IN_USE[id(game)] = super().read(game, limits, watcher)
        return tree

    def policy(self, tree: PublicTree, answer: PublicAnswer) -> PublicPolicy:
        return AuctionPublicPolicy(tree, answer)

    def plan(self, task: Task) -> Plan | None:
        try:
            return super().plan(task)
        except TooLargeError:
            if task.request.method != AUTO or task.start:
                raise
        return None

    def wins(self, task: Task) -> bool:
        game = task.game
        assert isinstance(game, Auction)
        if not _has_our_states(game):
            return False
        is_short = game.players == 2 and game.rules.length == 1
        pace = ONE_ROUND_HISTORIES_A_SECOND if is_short else HISTORIES_A_SECOND
        histories = task.size.histories
        needed = histories > MAX_HISTORIES or has_no_tree(task)
        return needed and histories <= pace * _seconds_allowed(task.request)

    def limits(self, task: Task) -> Limits:
        if task.size.histories >= _HOPELESS:
            raise too_large(task.game, str(task.size))
        if task.request.method != AUTO:
            return Limits()
        seconds = _seconds_allowed(task.request)
        return Limits(POSITIONS_A_SECOND * seconds, SEQUENCES_A_SECOND * seconds)


def _has_our_states(game: Auction) -> bool:
    return type(game).new_initial_state is Auction.new_initial_state


def _seconds_allowed(request: Request) -> float:
    usual = DEFAULT_SECONDS if request.tol is None else math.inf
    return min(request.max_seconds or usual, _SECONDS_FOR_A_TOL)
