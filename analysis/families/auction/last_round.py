"""Solves the last round of a two-player auction at the question, where its public tree is small.

The solve begins at the round's earliest move from which the rest fits the limits. That depends on
what both seats know when they bid, so both, and all later questions, get the same solution.
"""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.claims import likelihoods
from bluffsolve.analysis.public_tree.policy import PublicPolicy
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.table import PASS
from bluffsolve.games.auction.view import View
from bluffsolve.games.errors import SituationError, TooLargeError
from bluffsolve.games.protocol import Action
from bluffsolve.games.tuples import put
from bluffsolve.solver.auction.closing import (
    Closing,
    can_close,
    cap_of,
    free_openings,
    well_informed,
)
from bluffsolve.solver.auction.endings import Ending, onlooker
from bluffsolve.solver.auction.positions import AuctionPosition
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.simulator import Actor
from bluffsolve.solver.public_tree.resolving import solve_safely
from bluffsolve.solver.public_tree.tree import Limits, read_tree

LIMITS = Limits(positions=4_000, sequences=15_000)
_BASIS = "the last round, solved on its public tree with the trained strategy's beliefs"
_SAFE = "The mix allows for a rival that holds other cards than these beliefs say."
_NEEDLESS = "An opening gains nothing here. Its EV assumes a rival that ignores what it shows."
_OPEN_FIRST = (
    "In the last round it never costs to open the rival's bottles. Do that before you bid."
)
_OVERBID = "The bid is at least half of what the lot can be worth, so no raise beats a pass."


class _Solved(PublicPolicy):
    """A solved ending, whose tree may lack moves that gain nothing."""

    game: Auction

    def decision_for(self, view: View) -> Decision:
        """The beliefs take account of every card that was shown, even where the tree does not."""
        (place, holding), rival = self._find(view.seat, view.history), 1 - view.seat
        now, reaches, actions = place.position, self._reaches(place), view.legal_actions()
        assert isinstance(now, AuctionPosition)
        known = [view.known[slot] for slot in now.slots if view.table.source_of(slot) == rival]
        reaches[rival] = reaches[rival] * [
            all(seen in (None, kind) for seen, kind in zip(known, held.offers, strict=True))
            for held in now.holdings[rival]
        ]
        found = self._decision(place, holding, view.history, reaches)
        mix, values = (
            dict(zip(found.actions, some.tolist(), strict=True))
            for some in (found.probabilities, found.values)
        )
        lacking = [action for action in actions if action not in mix]
        bids = [action for action in lacking if isinstance(action, int)]
        values |= dict.fromkeys(lacking, found.values.max())
        own = put(now.holdings, view.seat, (now.holdings[view.seat][holding],))
        for bid in bids:  # the rival would pass
            end = AuctionPosition(now.table.after_move(bid).after_pass(), now.slots, own)
            values[bid] = np.average(end.payoffs()[view.seat].ravel(), weights=reaches[rival])
        gap, notation = self.accuracy.error, self.game.notation
        return found._replace(
            actions=actions,
            labels=[notation.label(view.table, action) for action in actions],
            probabilities=np.array([mix.get(action, 0.0) for action in actions]),
            values=np.array([values[action] for action in actions]),
            beliefs={worth: chance for worth, chance in found.beliefs.items() if chance},
            likelihoods=likelihoods(view.table, view.seat, view.offer, actions),
            accuracy=Accuracy(basis=_BASIS, remainder=gap, remainder_is="that round's NashConv"),
            notes=[_SAFE] * bool(self.tree.sequences) + [_NEEDLESS] * (lacking != bids),
        )


class LastRound:
    """Answers the decisions of the last round that it can, and remembers its solutions."""

    def __init__(self, simulator: AuctionSimulator, actor: Actor) -> None:
        self._simulator, self._actor = simulator, actor
        self._solved = lru_cache(64)(self._solve)

    def __reduce__(self) -> tuple[type, tuple[AuctionSimulator, Actor]]:
        return LastRound, (self._simulator, self._actor)

    def mix(self, view: View) -> dict[Action, float] | None:
        """Return the advised probabilities alone, which need no EVs."""
        if policy := self._policy_for(view):
            with suppress(SituationError):
                found = policy.action_probabilities(view.seat, view.history) or {}
                return _padded(view, found)
        sure = sure_mix(view)
        return sure and sure[0]

    def decide(self, view: View) -> Decision | None:
        if policy := self._policy_for(view):
            with suppress(SituationError):  # the tree lacks an overbid, or the seat's own cards
                return policy.decision_for(view)
        return None

    def _policy_for(self, view: View) -> _Solved | None:
        table, now = view.table, len(view.moves)
        if not _is_last_bidding(view) or None in map(table.source_of, table.face_down()):
            return None
        if can_close(table) and free_openings(table):
            return None
        public = well_informed if can_close(table) else onlooker
        first = sum(then.round < table.round for then, _ in view.moves)
        found = self._solved(public(view, first))
        if found or not self._solved(public(view, now)):  # the smallest tree of all
            return found
        policies = (self._solved(public(view, moves)) for moves in range(first, now + 1))
        return next(filter(None, policies))

    def _solve(self, public: View) -> _Solved | None:
        kind = Closing if can_close(public.table) else Ending
        ending = kind(self._simulator, self._actor, public)
        try:
            tree = read_tree(ending, LIMITS)
        except TooLargeError:
            return None
        return _Solved(tree, solve_safely(tree, ending.network_profile(tree)))


def sure_mix(view: View) -> tuple[dict[Action, float], str] | None:
    """Play a move of Cabernet's last round that no other beats, and give the reason."""
    if not _is_last_bidding(view) or not can_close(table := view.table):
        return None
    if max(table.piles) >= cap_of(onlooker(view, len(view.moves))):
        return _padded(view, {PASS: 1.0}), _OVERBID
    if openings := free_openings(table):
        return _padded(view, {openings[0]: 1.0}), _OPEN_FIRST
    return None


def _padded(view: View, mix: dict[Action, float]) -> dict[Action, float]:
    return {action: mix.get(action, 0.0) for action in view.legal_actions()}


def _is_last_bidding(view: View) -> bool:
    return view.table.offered and view.table.round + 1 == view.table.rules.length
