"""The players that our advice is matched against."""

import random
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyspiel
from numba import njit
from open_spiel.python.algorithms import ismcts, mcts

from bluffsolve.analysis.families.auction.claims import possible_lots
from bluffsolve.games.auction.situation import read_situation
from bluffsolve.games.auction.state import Playing
from bluffsolve.games.auction.table import PASS, Due
from bluffsolve.games.protocol import CHANCE, TERMINAL
from bluffsolve.games.tuples import put
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.rules import payoff, play
from bluffsolve.solver.auction.search import possible_deals
from bluffsolve.solver.runtime.rng import roll

SIMULATIONS = 1000
_TYPE = SimpleNamespace(
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
)


def at_random(state: Playing, rng: random.Random) -> Any:
    return rng.choice(state.legal_actions())


def sensible(state: Playing, rng: random.Random) -> Any:
    """Offer any card. Raise by one up to the lot's expected worth, and open a bottle to do so."""
    table, actions = state.table, state.legal_actions()
    if table.due is Due.OFFERS:
        return rng.choice(actions)
    worth = possible_lots(table, table.turn, state.lot[table.turn], 200).mean()
    return actions[1] if len(actions) > 1 and max(table.piles) + 1 <= worth else PASS


class Ismcts:
    """OpenSpiel's Python information-set MCTS, with one random playout for each simulation."""

    def __init__(self, game: Any) -> None:
        self.game = game

    def __call__(self, state: Playing, rng: random.Random) -> Any:
        seat, rules = state.current_player(), self.game.rules
        view = read_situation(self.game.notation, {"history": state.views[seat], "seat": seat}).view
        deals = iter(np.take(rules.deck, possible_deals(view, SIMULATIONS, rng.getrandbits(32))[0]))

        def resample(*_: object) -> _State:
            orders, slots = next(deals).tolist(), range(len(state.cards))
            cards = tuple(orders[slot % rules.sources][slot // rules.sources] for slot in slots)
            held = (
                order[rules.dealt - len(h) : rules.dealt]
                for order, h in zip(orders, state.hands, strict=False)
            )
            hands = tuple(tuple(sorted(hand)) for hand in held)
            # The public past is the same throughout a search, so a rival's cards name its infoset.
            views = tuple(f"{hand}{cards[s :: rules.sources]}" for s, hand in enumerate(hands))
            return _State(Playing(state.table, hands, cards, put(views, seat, view.history)), rng)

        seeded = np.random.RandomState(rng.getrandbits(32))
        bot = ismcts.ISMCTSBot(None, _Playout(rng), 1.4, SIMULATIONS, random_state=seeded)
        bot.set_resampler(resample)
        return state.legal_actions()[bot.step(_State(state, rng))]


class _State:
    """What the bot asks of an OpenSpiel state. Chance moves are made at once."""

    def __init__(self, state: Playing, rng: random.Random) -> None:
        self.state, self._rng = state, rng

    def get_game(self) -> Any:
        return SimpleNamespace(get_type=lambda: _TYPE)

    def current_player(self) -> int:
        return self.state.current_player()

    def is_chance_node(self) -> bool:
        return False

    def is_terminal(self) -> bool:
        return self.current_player() == TERMINAL

    def returns(self) -> Any:
        return self.state.returns()

    def information_state_string(self) -> str:
        return self.state.views[self.current_player()]

    def legal_actions(self, player: int = 0) -> list[int]:
        return list(range(len(self.state.legal_actions())))

    def apply_action(self, place: int) -> None:
        self.state = self.state.child(self.state.legal_actions()[place])
        if self.current_player() == CHANCE:
            [card] = self._rng.choices(*zip(*self.state.chance_outcomes(), strict=True))
            self.state = self.state.child(card)


class _Playout(mcts.Evaluator):
    """OpenSpiel's `RandomRolloutEvaluator`, compiled so that a match takes minutes, not days."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng

    def prior(self, state: _State) -> list[tuple[int, float]]:
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]

    def evaluate(self, state: _State) -> Any:
        if state.is_terminal():
            return state.returns()
        table, rules, flat = (
            state.state.table,
            state.state.table.rules,
            at.encode_state(state.state),
        )
        if rules.sources > rules.players:
            drawn = len(table.seen[-1])
            cards = self._rng.sample(rules.unseen(table.seen[-1]), rules.length - drawn)
            flat[at.SLOT :: 2][rules.players :: rules.sources][drawn:] = [
                *map(rules.deck.index, cards)
            ]
        return _play_at_random(at.encode_rules(rules), flat, self._rng.getrandbits(60))


@njit
def _play_at_random(spec: Any, state: Any, dice: int) -> Any:
    while state[at.ROUND] < spec[at.ROUNDS]:
        seat, dice = state[at.TURN], dice + 1
        if state[at.BIDDING]:
            most = state[at.MONEY + seat]
            most = min(most, 1) if state[at.ACTIVE] == 1 << seat else most
            moves = [0] + list(range(state[at.TOP] + 1, most + 1))  # noqa: RUF005
            for slot in range(state[at.ROUND] * spec[at.SOURCES] * spec[at.OPENING]):
                if state[at.SLOT + 2 * slot + 1] == seat:
                    moves.append(-1 - slot)
        else:
            hand = state[at.HAND + seat]
            moves = [spec[at.KIND + card] for card in range(spec[at.CARDS]) if hand >> card & 1]
        play(spec, state, moves[int(roll(dice) * len(moves))])
    return [payoff(spec, state, seat) for seat in range(spec[at.PLAYERS])]
