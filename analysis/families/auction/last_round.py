"""Solves the last round of a two-player auction at the question, where its public tree is small.

The solve begins at the round's earliest bid from which the rest fits the limits. That depends on
public facts alone, so both seats, and all later questions, get the same solution.
"""

from functools import lru_cache

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.public_tree.policy import PublicPolicy
from bluffsolve.games.auction.view import View
from bluffsolve.games.errors import SituationError, TooLargeError
from bluffsolve.solver.auction.endings import Ending, onlooker
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.simulator import Actor
from bluffsolve.solver.public_tree.resolving import solve_safely
from bluffsolve.solver.public_tree.tree import Limits, read_tree

LIMITS = Limits(positions=4_000, sequences=15_000)
MAX_FACE_DOWN = 5  # cards. With more, the orders in which bottles may be opened are too many.
_BASIS = "the last round, solved on its public tree with the trained strategy's beliefs"
_SAFE = "The mix allows for a rival that holds other cards than these beliefs say."


class LastRound:
    """Answers the decisions of the last round that it can, and remembers its solutions."""

    def __init__(self, simulator: AuctionSimulator, actor: Actor) -> None:
        self._simulator, self._actor = simulator, actor
        self._solved = lru_cache(64)(self._solve)

    def __reduce__(self) -> tuple[type, tuple[AuctionSimulator, Actor]]:
        return LastRound, (self._simulator, self._actor)

    def decide(self, view: View) -> Decision | None:
        if not (policy := self._policy_for(view)):
            return None
        try:
            found = policy.decision_at(view.seat, view.history)
        except SituationError:  # the sample of the seat's possible cards lacks its own
            return None
        gap = policy.accuracy.error
        accuracy = Accuracy(basis=_BASIS, remainder=gap, remainder_is="that round's NashConv")
        return found._replace(accuracy=accuracy, notes=[_SAFE] if policy.tree.sequences else [])

    def _policy_for(self, view: View) -> PublicPolicy | None:
        table, now = view.table, len(view.moves)
        if not table.offered or table.round + 1 < table.rules.length:
            return None
        first = sum(then.round < table.round for then, _ in view.moves)
        found = self._solved(onlooker(view, first))
        if found or not self._solved(onlooker(view, now)):  # the smallest tree of all
            return found
        policies = (self._solved(onlooker(view, moves)) for moves in range(first, now + 1))
        return next(filter(None, policies))

    def _solve(self, public: View) -> PublicPolicy | None:
        slots = public.table.face_down()
        if len(slots) > MAX_FACE_DOWN or None in map(public.table.source_of, slots):
            return None
        ending = Ending(self._simulator, self._actor, public)
        try:
            tree = read_tree(ending, LIMITS)
        except TooLargeError:
            return None
        return PublicPolicy(tree, solve_safely(tree, ending.network_profile(tree)))
