"""Values and plays hands of dream poker with a fixed amount of work."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bluffsolve.analysis.families.dream_poker.round_game import acting_seat
from bluffsolve.analysis.families.dream_poker.stage import Stage, successors
from bluffsolve.games.dream_poker.cards import NAMES, cards_in
from bluffsolve.games.dream_poker.position import PASS, REPLACE, Position
from bluffsolve.games.dream_poker.ranking import strength
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.dream_poker.state import Asking, Bidding, Deciding, Turning, dealt
from bluffsolve.games.protocol import TERMINAL
from bluffsolve.solver.dream_poker.evaluation import Evaluation
from bluffsolve.solver.dream_poker.guided import GuidedPlay, luck_for
from bluffsolve.solver.dream_poker.n_player import NPlayerSolver
from bluffsolve.solver.dream_poker.networks import trained_for
from bluffsolve.solver.dream_poker.playouts import play_out
from bluffsolve.solver.dream_poker.two_player import TwoPlayerSolver
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget

GROUPS = 4
_PLAYOUTS, _GUIDED_PLAYOUTS = 128, 2
SimpleBot = Callable[[Deciding, random.Random], str]


class Valuer:
    """Values positions exactly where they are shallow, and else by a seeded sample."""

    def __init__(self, rules: Rules, seed: int) -> None:
        self.rules, self._seed, self._drawn = rules, seed, 0
        self._two_player = TwoPlayerSolver(rules, np.zeros(1, dtype=np.bool_))
        trained = trained_for(rules, [rules.start(rules.deal(random.Random(seed)))])
        self._guided = GuidedPlay(rules, trained.network) if trained else None

    def is_exact(self, position: Position) -> bool:
        if self.rules.players > 2:
            return position.rounds_left <= 1
        return position.rounds_left <= (2 if any(position.vetoes) else 3)

    def values(
        self, positions: Sequence[Position], rotations: int = 1, *, network: bool = True
    ) -> Floats:
        """Return each seat's value in positions that share a deck. Each call draws a new sample."""
        rules, exact = self.rules, all(map(self.is_exact, positions))
        self._drawn += 1
        rng = np.random.default_rng([self._seed, self._drawn])
        if network and self._guided and not exact:
            lucks = [luck_for(positions[0].deck, rng) for _ in range(_GUIDED_PLAYOUTS)]
            found = [[self._guided.play_out(at, luck) for at in positions] for luck in lucks]
            return np.asarray(np.mean(found, axis=0))
        if rules.players == 2:
            groups = None if exact else GROUPS
            return np.outer(
                self._two_player.sample(positions, groups, self._seed, self._drawn, rotations),
                (1, -1),
            )
        if exact:
            solver = NPlayerSolver(rules, Budget())
            return np.array([solver.worth(position)[: rules.players] for position in positions])
        return play_out(rules, positions, _PLAYOUTS, rng)

    def to_play_by(self, positions: Sequence[Position]) -> Floats:
        """Return values with little noise, though they may have more bias."""
        if self._guided and not all(map(self.is_exact, positions)):
            return np.array([*map(self._guided.look, positions)])
        return self.values(positions, 3)


class Hand(NamedTuple):
    """What happened in one hand."""

    payoffs: Sequence[float]
    lost: float  # the EV that the bot's moves gave away
    biddings: int
    stalemates: int


def play_hand(valuer: Valuer, hands: Sequence[int], bots: dict[int, SimpleBot], seed: str) -> Hand:
    """The seats without a bot play the advice."""
    state: Any = dealt(valuer.rules, hands)
    deck, rng = cards_in(state.position.deck), random.Random(seed)
    lost, biddings, stalemates = 0.0, 0, 0
    rng.shuffle(deck)
    while state.current_player() != TERMINAL:
        if isinstance(state, Turning):
            state = state.child(NAMES[deck.pop()])
            card = Stage(state, Evaluation(np.tile(valuer.to_play_by(successors(state)), 2)))
        seat, found = state.current_player(), card.decide(state, acting_seat(state))
        if seat in bots:
            action = bots[seat](state, rng)
            lost += float(found.values.max() - found.values[found.actions.index(action)])
        else:
            [action] = rng.choices(found.actions, found.probabilities.tolist())
        before, state = state, state.child(action)
        if isinstance(before, Bidding) and isinstance(state, Turning):
            biddings += 1
            stalemates += state.position.hands == before.position.hands
    return Hand(state.returns(), lost, biddings, stalemates)


def at_random(state: Deciding, rng: random.Random) -> str:
    return PASS if isinstance(state, Asking) else rng.choice(state.legal_actions())


def lowest_card(state: Deciding, rng: random.Random) -> str:
    return PASS if isinstance(state, Asking) else state.legal_actions()[-1]


def matching(state: Deciding, rng: random.Random) -> str:
    """Bid the card that is best swapped. Replace a card that pairs only with the opponent's."""
    seat, turned = state.current_player(), state.turned
    own, other = state.position.hands[seat], state.position.hands[1 - seat]
    if isinstance(state, Asking):
        pairs = [any(card // 4 == turned // 4 for card in cards_in(hand)) for hand in (own, other)]
        return REPLACE if pairs == [False, True] else PASS
    return NAMES[max(cards_in(own), key=lambda card: strength(own ^ 1 << card | 1 << turned))]
