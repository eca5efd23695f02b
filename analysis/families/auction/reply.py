"""Advice at the full table against rivals whose moves are partly locked by Python code."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.claims import sampled_decision
from bluffsolve.analysis.playouts import payoff_margin
from bluffsolve.analysis.policy import Locked, locked_already
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.state import Playing, Removing
from bluffsolve.games.auction.table import Due
from bluffsolve.games.auction.view import View
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.abstraction import MAX_OPTIONS
from bluffsolve.solver.auction.playout import play_on
from bluffsolve.solver.auction.rules import payoff
from bluffsolve.solver.auction.search import DOUBT, possible_deals
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget

_CANDIDATES, _MIN_DEALS, _WEIGHING_SHARE = 2000, 8, 0.3
_OFF_PATH = 1e-4  # the likelihood of a move that a locked strategy never makes


@dataclass
class Replier:
    """Plays the present round on the Python states, and the later rounds in the kernels."""

    game: Auction
    spec: Ints
    table: Floats  # the trained strategy
    mix: Callable[[Playing], Floats]  # the same, in a state
    locked: Locked

    def decide(self, view: View, seed: int, budget: Budget) -> Decision:
        """Try each action in deals that fit the history. An iteration is one deal."""
        rng, actions = random.Random(seed), view.legal_actions()
        orders = possible_deals(view, _CANDIDATES, seed)[0]
        if self.locked(self._at_turn(view, orders[0], rng)) is not None:
            raise locked_already(view.seat)
        weighing, weights = budget.part(0, _WEIGHING_SHARE), list[Floats]()
        while len(weights) < (_CANDIDATES if weighing.allows(len(weights)) else _MIN_DEALS):
            weights.append(self._weigh(view, orders[len(weights)]))
        chances = np.exp(np.array(weights) - np.max(weights, axis=0)).T.tolist()
        values, lots = list[list[float]](), list[int]()
        while len(values) < _MIN_DEALS or budget.allows(len(values)):
            picks = [rng.choices(range(len(weights)), by_world)[0] for by_world in chances]
            state = self._at_turn(view, deal := orders[picks, range(len(picks))], rng)
            if view.table.offered:
                lots.append(self.game.rules.lot_worth(state.lot))
            shared = rng.getrandbits(60)
            values.append([self._play_out(state.child(a), view, deal, shared) for a in actions])
            budget.report("searching")
        samples = np.array(values)
        basis = (
            f"{len(values):,} playouts of each action, with the locks in this round and the "
            "trained strategy after it"
        )
        return sampled_decision(
            self.game, view, samples, lots, basis, payoff_margin(self.game, samples)
        )

    def _at_turn(self, view: View, deal: Ints, rng: random.Random) -> Playing:
        *_, (state, _) = _way_to(view, deal)
        while state.current_player() != view.seat:  # earlier seats' offers, which nobody sees
            state = state.child(self._move(state, rng))
        return state

    def _move(self, state: Playing, rng: random.Random) -> Action:
        mix = self.mix(state) if (row := self.locked(state)) is None else row
        return rng.choices(state.legal_actions(), mix.tolist())[0]

    def _weigh(self, view: View, orders: Ints) -> Floats:
        """Return, for each source, the logarithm of how well its cards explain its moves."""
        weights = np.zeros(len(orders))
        for state, move in _way_to(view, orders):
            if move is not None and (seat := state.current_player()) not in (CHANCE, view.seat):
                actions, row = state.legal_actions(), self.locked(state)
                mix, doubt = (self.mix(state), DOUBT) if row is None else (row, _OFF_PATH)
                chance = (1 - doubt) * mix[actions.index(move)] + doubt / len(actions)
                if state.table.due is Due.OFFERS:
                    chance /= state.hands[seat].count(self.game.rules.names.index(move))
                weights[seat] += np.log(chance)
        return weights

    def _play_out(self, state: Playing, view: View, deal: Ints, seed: int) -> float:
        rng, rules = random.Random(seed), self.game.rules
        extra = rules.names[rules.deck[deal[-1, view.table.round]]]
        while state.table.round == view.table.round:
            by_chance = state.current_player() == CHANCE
            state = state.child(extra if by_chance else self._move(state, rng))
        if state.current_player() == TERMINAL:
            return state.returns()[view.seat]
        line, room = layout.encode_state(state), np.zeros(MAX_OPTIONS)
        if rules.sources > rules.players:
            line[layout.SLOT :: 2][rules.players :: rules.sources] = deal[-1, : rules.length]
        until = self.spec[layout.ROUNDS]
        play_on(self.spec, self.table, line, until, seed, room.astype(np.int64), room)
        return float(payoff(self.spec, line, view.seat))


def _way_to(view: View, orders: Ints) -> Iterator[tuple[Playing, Action]]:
    """Yield each state and move of a view, given each source's cards. The last move is None."""
    rules, moves = view.table.rules, [move for _, move in reversed(view.moves)]
    kinds = [[rules.deck[card] for card in order] for order in orders.tolist()]
    hands = tuple(tuple(sorted(order[: rules.dealt])) for order in kinds[: rules.players])
    state = Removing(view.start.table, hands).settled()
    assert isinstance(state, Playing)
    while moves or state.table.due is not view.table.due:
        if state.table.due is Due.MOVE:
            move = moves.pop()
        else:  # chance shows the extra hand's card, and that hand is the last source
            move = rules.names[kinds[state.current_player()][state.table.round]]
        yield state, move
        state = state.child(move)
    yield state, None
