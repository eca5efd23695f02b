"""The rest of an auction's last round as a public game, and a network's play in it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bluffsolve.games.auction.table import Table
from bluffsolve.games.auction.view import View
from bluffsolve.games.protocol import CHANCE
from bluffsolve.games.tuples import put
from bluffsolve.solver.auction.beliefs import log_likelihoods
from bluffsolve.solver.auction.deals import possible_deals
from bluffsolve.solver.auction.layout import encode_moves
from bluffsolve.solver.auction.positions import AuctionPosition, Dealing, Holding
from bluffsolve.solver.auction.replay import replay_view
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.simulator import Actor
from bluffsolve.solver.public_tree.places import Place
from bluffsolve.solver.public_tree.positions import Branch, Position, PublicGame, Trail
from bluffsolve.solver.public_tree.tree import PublicTree
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints

_DRAWS, _MAX_ORDERS = 2048, 256  # of each seat's cards; and the different ones that are weighed
NEXT_TO_NOTHING = 1e-200  # the chance of a holding that the network never comes here with
_DOUBT = 1e-3  # just enough to leave a belief after a move that the network never makes


class Cards(NamedTuple):
    """The orders that one source's cards may have, as in `possible_deals`, with their chances."""

    orders: Ints
    chances: Floats

    def holdings(self, table: Table, seat: int) -> list[Holding]:
        sources, deck = table.rules.sources, np.array(table.rules.deck)
        rounds = [slot // sources for slot in table.face_down() if slot % sources == seat]
        return [Holding((), tuple(kinds)) for kinds in deck[self.orders[:, rounds]].tolist()]


class _Line(NamedTuple):
    """Some public moves, with each source's cards and a state for each order of a seat's."""

    view: View
    cards: tuple[Cards, ...]
    states: list[Ints]


def onlooker(view: View, moves: int) -> View:
    """Return what was public after so many of a view's moves, at a bid of the last round."""
    table = view.moves[moves][0] if moves < len(view.moves) else view.table
    hidden, first = table.face_down(), view.start.table.round * table.rules.sources
    known = tuple(None if slot in hidden else kind for slot, kind in enumerate(view.known))
    start = view.start._replace(hand=(), known=known[:first], words="")
    made = view.moves[:moves]
    return View(seat=0, start=start, table=table, hand=(), known=known, history="", moves=made)


def are_shown(cards: Ints, table: Table, branch: Branch) -> Flags:
    """Mark the cards of the deck that a branch turns up."""
    words = np.array([f"show:{table.rules.names[kind]}" for kind in table.rules.deck])
    return np.isin(words[cards], [*map(str, branch.signs)])


class Ending(PublicGame):
    """The game from a public view on. A seat holds what a network would have played so with."""

    def __init__(self, simulator: AuctionSimulator, actor: Actor, public: View) -> None:
        self.game, self._simulator, self._actor, self._view = (
            simulator.game,
            simulator,
            actor,
            public,
        )
        drawn, loose = possible_deals(public, _DRAWS, 0)
        self._loose, self._cards = loose[:_MAX_ORDERS], tuple[Cards, ...]()
        for orders in drawn.swapaxes(0, 1):
            firsts = np.sort(np.unique(orders, axis=0, return_index=True)[1])[:_MAX_ORDERS]
            self._cards += (Cards(orders[firsts], np.ones(len(firsts))),)
        seats = range(simulator.players)
        deals = self._deals(self._cards, max(len(self._cards[seat].orders) for seat in seats))
        fits = log_likelihoods(simulator, public, [actor], *deals, seats, _DOUBT)
        for seat in seats:
            own = fits[seat, 0, : len(orders := self._cards[seat].orders)]
            weights = np.exp(own - own.max())
            self._cards = put(self._cards, seat, Cards(orders, weights / weights.sum()))

    def _deals(self, cards: Sequence[Cards], count: int) -> tuple[Ints, Ints]:
        """A seat's play depends on its own cards alone, so any orders may stand side by side."""
        orders = [own.orders[np.arange(count) % len(own.orders)] for own in cards]
        return np.stack(orders, 1), self._loose[:count]

    def root(self) -> Position:
        table, ranges = self._view.table, []
        for seat, cards in enumerate(self._cards[: self.game.players]):
            chances = dict.fromkeys(sorted(holdings := cards.holdings(table, seat)), 0.0)
            for holding, chance in zip(holdings, cards.chances.tolist(), strict=True):
                chances[holding] += chance
            ranges.append(chances)
        return Dealing(table, table.face_down(), ranges)

    def _view_of(self, seat: int, history: str) -> View:
        return self._simulator.game.parse({"seat": seat, "history": history}).view

    def trail(self, seat: int, history: str) -> Trail:
        view = self._view_of(seat, history)
        words, sources = view.history.split(), view.table.rules.sources
        moves = [at for at, word in enumerate(words) if word.startswith(("pass", "bid:", "open:"))]
        later = moves[len(self._view.moves) :]
        own = [view.known[slot] for slot in view.table.face_down() if slot % sources == seat]
        return Trail(tuple(words[later[0] :]) if later else (), lambda _: ((), tuple(own)))

    def network_profile(self, tree: PublicTree) -> Floats:
        """Return the network's play at each node that is not settled."""
        profile, start = np.zeros(tree.sequences), Place(self.root(), tree.root).child(0)
        if tree.sequences:
            self._fill(profile, start, self._line(self._view, self._cards))
        return profile

    def _line(self, view: View, cards: tuple[Cards, ...]) -> _Line:
        deals = (self._deals(cards, len(own.orders)) for own in cards[: self.game.players])
        return _Line(view, cards, [replay_view(view, *some, False).states[-1] for some in deals])

    def _fill(self, profile: Floats, place: Place, line: _Line) -> None:
        node, position, simulator = place.node, place.position, self._simulator
        assert isinstance(position, AuctionPosition)
        assert place.step
        table, (view, cards, states) = position.table, line
        unsettled = [branch for branch, (child, _) in enumerate(node.edges) if child.sequences]
        if node.mover == CHANCE:  # a card is shown
            assert table.showing is not None
            round_, seat = divmod(table.showing, table.rules.sources)
            for branch in unsettled:
                kept = are_shown(cards[seat].orders[:, round_], table, place.step.branches[branch])
                left = put(cards, seat, Cards(cards[seat].orders[kept], cards[seat].chances[kept]))
                self._fill(profile, place.child(branch), self._line(view, left))
            return
        seat, moves = node.mover, place.step.actions[0]
        codes = encode_moves(table, moves)
        stands_for = simulator.moves(states[seat])[..., None] == codes
        mixes = np.einsum("do,doa->ad", self._actor(simulator.observe(states[seat])), stands_for)
        plans = mixes * cards[seat].chances
        if node.own_sequences:
            held = [*map(position.holdings[seat].index, cards[seat].holdings(table, seat))]
            own = profile[place.first :][: node.own_sequences].reshape(len(moves), -1)
            np.add.at(own.T, held, (plans + NEXT_TO_NOTHING * mixes.astype(float)).T)
        for branch in unsettled:
            after = _Line(
                replace(view, moves=(*view.moves, (table, moves[branch]))),
                put(cards, seat, cards[seat]._replace(chances=plans[branch])),
                [
                    simulator.play(s, np.arange(len(s)), np.full(len(s), codes[branch]))
                    for s in states
                ],
            )
            self._fill(profile, place.child(branch), after)
