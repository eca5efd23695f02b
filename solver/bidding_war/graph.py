"""Bidding War's graph, written by its states. Those with the same future are played only once."""

from collections.abc import Hashable
from dataclasses import replace

from bluffsolve.games.bidding_war.game import BiddingWar
from bluffsolve.games.bidding_war.state import Arming, Bidding, Phase, first_state
from bluffsolve.games.protocol import CHANCE, TERMINAL
from bluffsolve.solver.extensive.graph import Graph
from bluffsolve.solver.extensive.unfolding import PLAYER


class GameGraph(Graph):
    """The graph of Bidding War."""

    game: BiddingWar

    def fill(self) -> None:
        self._known: dict[Hashable, tuple[tuple[int, ...], int]] = {}
        self._write(0, first_state(self.game.rules), [""] * self.game.players)

    def _write(self, row: int, state: Phase, before: list[str]) -> None:
        """Write a state, and its moves if they are new. `before` has the strings before it."""
        player = state.current_player()
        if player == TERMINAL:
            self.rows[row, PLAYER], self.payoffs[row] = TERMINAL, state.returns()
            return
        views = [*map(state.information_state_string, range(len(before)))]
        words = [self.word_code(new[len(old) :]) for old, new in zip(before, views, strict=True)]
        if known := self._known.get(future := _future(state)):
            self.rows[row] = *known[0], *words
            self.repeats += known[1]
            return
        histories, moves = self.used + self.repeats, state.legal_actions()
        if player == CHANCE:
            moves, chances = zip(*state.chance_outcomes(), strict=True)
        first = self.add_rows(len(moves))
        if player == CHANCE:
            self.chances[first : self.used] = chances
        columns = player, first, len(moves), self.menu_code(moves)
        self.rows[row] = *columns, *words
        for child, move in enumerate(moves, first):
            self._write(child, state.child(move), views)
        self._known[future] = columns, self.used + self.repeats - histories


def _future(state: Phase) -> Hashable:
    """Return all that the later moves, the words that a seat acts on, and the payoffs depend on."""
    battle, rules = state.battle, state.battle.rules
    last = battle.number + 1 == rules.battles  # then the cards that are won are only counted
    if isinstance(state, Bidding):
        bids = len(state.bids) if rules.max_bids else len(state.bids) % 2, state.bids[-1:]
        cards = (battle.scores, state.total) if last else (battle, state.hands)
        return cards, state.fighters, state.owners, bids
    if isinstance(state, Arming) and last:
        return battle.table, battle.scores, state.fighters, state.hands, state.owners
    return replace(state, events=())
