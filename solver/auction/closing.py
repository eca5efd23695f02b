"""The last round of Cabernet for two seats, without the moves that can gain nothing.

The game is zero-sum, and an opened bottle counts as much as a closed one. So:

- A seat opens the bottles that its rival offered at once. That tells the rival nothing new.
- Nobody bids over the *cap*, which is half of the most that the lot may be worth. The loser is paid
  the bid, so a bid of the cap does as well whatever follows, and after it a pass does.
- A seat opens a bottle that it offered itself only while it has less than the cap.

So whoever bids knows all bottles that changed hands, and each set of their values is a small game.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bluffsolve.games.auction.table import NOBODY, PASS, Table, word_of
from bluffsolve.games.auction.view import View
from bluffsolve.games.cabernet.table import CabernetTable
from bluffsolve.games.protocol import Action
from bluffsolve.solver.auction.endings import NEXT_TO_NOTHING, Ending, are_shown, onlooker
from bluffsolve.solver.auction.layout import encode_moves
from bluffsolve.solver.auction.positions import AuctionPosition
from bluffsolve.solver.auction.replay import replay_view
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.simulator import Actor
from bluffsolve.solver.public_tree.places import Place
from bluffsolve.solver.public_tree.positions import Trail
from bluffsolve.solver.public_tree.tree import PublicTree
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints

_WORLDS = 48  # about so many are followed for each order of a seat's cards


def can_close(table: Table) -> bool:
    return isinstance(table, CabernetTable) and table.rules.unclaimed == "return"


def free_openings(table: Table) -> list[Action]:
    """List the moves that open a bottle which the rival offered."""
    assert isinstance(table, CabernetTable)
    rival = 1 - table.turn
    return [move for move, slot in table.openings().items() if table.source_of(slot) == rival]


def cap_of(view: View) -> int:
    """Return the cap, for an onlooker that knows some of the face-down bottles."""
    table, rules = view.table, view.table.rules
    seen = tuple(
        (*shown, *(kind for kind in _hidden_of(view, seat) if kind is not None))
        for seat, shown in enumerate(table.seen)
    )
    best = (max(table.changed(seen=seen).candidates(seat)) for seat in range(rules.players))
    return math.ceil(rules.lot_worth([*best]) / 2)


def _hidden_of(view: View, seat: int) -> list[int | None]:
    return [view.known[slot] for slot in view.table.face_down() if slot % 2 == seat]


def well_informed(view: View, moves: int) -> View:
    """Return an `onlooker` that also knows the bottles that changed hands and may be opened."""
    public = onlooker(view, moves)
    table, known = public.table, [*public.known]
    assert isinstance(table, CabernetTable)
    for slot, owner in enumerate(table.owners if table.rules.opening else ()):
        if owner not in (NOBODY, table.source_of(slot)):
            known[slot] = view.known[slot]
    return replace(public, known=tuple(known))


@dataclass(frozen=True, kw_only=True)
class ClosingTable(CabernetTable):
    """A table at which only the moves that may gain something are legal."""

    cap: int

    def legal_moves(self) -> list[Action]:
        money, top = self.money[self.turn], max(self.piles)
        openings = [*self.openings()] if max(money, top) < self.cap else []
        return free_openings(self)[:1] or [
            PASS,
            *range(top + 1, min(money, self.cap) + 1),
            *openings,
        ]


class _Worlds(NamedTuple):
    """Some ways in which one seat's network may have come to a node."""

    states: Ints
    orders: Ints  # (worlds, seats, cards)
    owns: Ints  # the number of that seat's order
    weights: Floats  # the chance of its moves

    @property
    def totals(self) -> Floats:
        """The sum of the weights, for each of the seat's orders."""
        return np.asarray(np.bincount(self.owns, self.weights), dtype=np.float64)

    def taken(self, rows: Ints | Flags) -> "_Worlds":
        return _Worlds(*(array[rows] for array in self))  # type: ignore[arg-type]


class Closing(Ending):
    """The game from a `well_informed` view on."""

    def __init__(self, simulator: AuctionSimulator, actor: Actor, public: View) -> None:
        self._cap, self._rng = cap_of(public), np.random.default_rng(0)
        table = ClosingTable(**vars(public.table), cap=self._cap)
        super().__init__(simulator, actor, replace(public, table=table))

    def trail(self, seat: int, history: str) -> Trail:
        """Put each seat's free openings at its first turn, and leave the needless ones out."""
        view, table, signs = self._view_of(seat, history), self._view.table, list[str]()
        later = view.moves[len(self._view.moves) :]
        chosen = [move for then, move in later if move not in free_openings(then)]
        while moves := free_openings(table) or chosen:
            if isinstance(move := moves.pop(0), str) and move not in table.legal_moves():
                continue
            table = table.after_move(move)
            signs.append(word_of(move))
            if table.showing is not None and (kind := view.known[table.showing]) is not None:
                table = table.after_show(kind)
                signs.append(f"show:{table.rules.names[kind]}")
        own = tuple(_hidden_of(replace(view, table=table), seat))
        return Trail(tuple(signs), lambda _: ((), own))

    def network_profile(self, tree: PublicTree) -> Floats:
        """Return the network's play, as a rival sees it who overlooks the openings not in the tree.

        Such a rival wins no more than one who sees them. So what is safe against it is safe.
        """
        profile = np.full(tree.sequences, NEXT_TO_NOTHING)
        start, money = Place(self.root(), tree.root).child(0), self._view.table.money
        for seat in range(2 if tree.sequences else 0):
            own, other = self._cards[seat].orders, self._cards[1 - seat].orders
            other = other if money[1 - seat] < self._cap else other[:1]  # if it may show its own
            owns, others = np.indices((len(own), len(other))).reshape(2, -1)
            orders = np.stack([own[owns], other[others]][:: -1 if seat else 1], 1)
            loose = np.zeros((len(orders), 0), np.int64)
            states = replay_view(self._view, orders, loose, False).states[-1]
            self._follow(profile, start, seat, _Worlds(states, orders, owns, np.ones(len(owns))))
        return profile

    def _follow(self, profile: Floats, place: Place, seat: int, worlds: _Worlds) -> None:
        node, position, step = place.node, place.position, place.step
        if not node.sequences or not len(worlds.owns):
            return
        assert isinstance(position, AuctionPosition)
        assert step
        table = position.table
        if table.showing is not None:
            round_, source = divmod(table.showing, 2)
            for branch, shown in enumerate(step.branches):
                kept = are_shown(worlds.orders[:, source, round_], table, shown)
                self._follow(profile, place.child(branch), seat, worlds.taken(kept))
            return
        if node.mover == seat and free_openings(table):  # the network opens it when it likes
            self._follow(profile, place.child(0), seat, worlds)
            return
        codes = np.array(encode_moves(table, step.actions[0]))
        chances = np.ones((len(worlds.owns), len(codes)))
        if node.mover == seat:
            worlds, chances = self._choices(worlds, codes)
            cards = self._cards[seat]
            numbers = {holding: number for number, holding in enumerate(position.holdings[seat])}
            held = np.array([numbers.get(holding, -1) for holding in cards.holdings(table, seat)])
            weights = cards.chances[worlds.owns] * worlds.weights
            plans = profile[place.first :][: node.own_sequences].reshape(len(codes), -1)
            np.add.at(plans.T, held[worlds.owns], chances * weights[:, None])
        for branch, code in enumerate(codes):
            if node.edges[branch].child.sequences:
                moved = worlds._replace(weights=worlds.weights * chances[:, branch])
                after = self._played(moved, np.full(len(worlds.owns), code), moved.totals)
                self._follow(profile, place.child(branch), seat, after)

    def _choices(self, worlds: _Worlds, codes: Ints) -> tuple[_Worlds, Floats]:
        """Follow the openings that some moves lack. Return each world's chance of those moves."""
        simulator, totals, found = self._simulator, worlds.totals, []
        while len(worlds.owns):
            mixes = self._actor(simulator.observe(worlds.states))
            moves = simulator.moves(worlds.states).clip(None, self._cap)
            stands_for = moves[..., None] == codes
            found.append((*worlds, np.einsum("wo,woa->wa", mixes, stands_for)))
            rows, options = np.nonzero((mixes > 0) & (moves < 0) & ~stands_for.any(2))
            going_on = worlds.taken(rows)
            going_on = going_on._replace(weights=going_on.weights * mixes[rows, options])
            worlds = self._played(going_on, moves[rows, options], totals)
        *columns, chances = map(np.concatenate, zip(*found, strict=True))
        return _Worlds(*columns), chances

    def _played(self, worlds: _Worlds, moves: Ints, totals: Floats) -> _Worlds:
        """Make a move in each world. Of those that are unlikely, a sample stands for all."""
        least = totals[worlds.owns] / _WORLDS
        rows = np.flatnonzero(worlds.weights > least * self._rng.random(len(least)))
        states = self._simulator.play(worlds.states, rows, moves[rows])
        return (
            worlds._replace(weights=worlds.weights.clip(least)).taken(rows)._replace(states=states)
        )
