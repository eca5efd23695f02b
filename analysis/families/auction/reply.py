"""Advice at the full table against rivals whose moves are partly locked by Python code."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.claims import sampled_decision
from bluffsolve.analysis.playouts import payoff_margin
from bluffsolve.analysis.policy import Locked, locked_already
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.state import Playing, Removing
from bluffsolve.games.auction.table import Due
from bluffsolve.games.auction.view import View
from bluffsolve.games.protocol import CHANCE, Action
from bluffsolve.solver.auction.beliefs import LOOSE, STRAY
from bluffsolve.solver.auction.deals import possible_deals
from bluffsolve.solver.auction.replay import replay_state
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.rollouts import Lines, play_out
from bluffsolve.solver.learning.training import Agent
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget

_CANDIDATES, _MIN_DEALS, _WEIGHING_SHARE = 2000, 8, 0.3
_OFF_PATH = 1e-4  # the likelihood of a move that a locked strategy never makes


@dataclass
class Replier:
    """Plays the present round on the Python states, and leaves the later rounds to the agent."""

    game: Auction
    agent: Agent  # the trained strategy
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
        values, lots = list[Floats](), list[int]()
        while len(values) < _MIN_DEALS or budget.allows(len(values)):
            picks = [rng.choices(range(len(weights)), by_world)[0] for by_world in chances]
            state = self._at_turn(view, deal := orders[picks, range(len(picks))], rng)
            if view.table.offered:
                lots.append(self.game.rules.lot_worth(state.lot))
            shared = rng.getrandbits(60)
            ends = [self._end_of_round(state, action, deal, shared) for action in actions]
            values.append(self._worth(ends, deal, shared)[:, view.seat])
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
                mix, doubt = (self.mix(state), LOOSE + STRAY) if row is None else (row, _OFF_PATH)
                chance = (1 - doubt) * mix[actions.index(move)] + doubt / len(actions)
                if state.table.due is Due.OFFERS:
                    chance /= state.hands[seat].count(self.game.rules.names.index(move))
                weights[seat] += np.log(chance)
        return weights

    def _end_of_round(
        self, state: Playing, action: Action, deal: Ints, seed: int
    ) -> tuple[Playing, int]:
        """Take an action and play the round out. Also return who moved last."""
        rng, rules, round_ = random.Random(seed), self.game.rules, state.table.round
        state, mover = state.child(action), state.current_player()
        while state.table.round == round_:
            if state.current_player() == CHANCE:
                state = state.child(rules.names[rules.deck[deal[-1, round_]]])
            else:
                state, mover = state.child(self._move(state, rng)), state.current_player()
        return state, mover

    def _worth(self, ends: list[tuple[Playing, int]], deal: Ints, seed: int) -> Floats:
        simulator, rules, round_ = self.agent.simulator, self.game.rules, ends[0][0].table.round
        assert isinstance(simulator, AuctionSimulator)
        later = [rules.deck[card] for card in deal[-1, round_:]]
        states = [replay_state(simulator.spec, simulator.start, end, later) for end, _ in ends]
        movers = np.array([mover for _, mover in ends])
        lines = Lines(np.array(states), movers, np.zeros_like(movers))
        horizon = partial(simulator.is_past, round_ - 1)
        return play_out(self.agent, lines, np.random.default_rng(seed), horizon=horizon)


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
