"""The compiled auctions, with a Python state for a user's bot wherever one is asked for."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bluffsolve.games.auction.state import Playing
from bluffsolve.games.protocol import CHANCE, State
from bluffsolve.solver.auction import layout as at
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.learning.nodes import Menu
from bluffsolve.solver.learning.simulator import Actor, States, Turns
from bluffsolve.solver.learning.sparring import Sparring
from bluffsolve.solver.runtime.arrays import Floats, Ints, Singles


class _Twin:
    """The Python state after a move. It is made only if needed, which a lookahead never is."""

    __slots__ = ("extra", "made", "move", "parent")

    def __init__(self, parent: "_Twin | None", move: int, extra: Sequence[Any]) -> None:
        self.parent, self.move = parent, move
        self.extra = extra  # by round: the card of the extra hand
        self.made: Playing | None = None

    def state(self) -> Playing:
        if self.made is None:
            assert self.parent
            before = self.parent.state()
            actions = before.legal_actions()
            state = before.child(actions[at.encode_moves(before.table, actions).index(self.move)])
            while state.current_player() == CHANCE:
                state = state.child(self.extra[state.table.round])
            self.made, self.parent = state, None
        return self.made


class AuctionSparring(Sparring):
    """A state is a record of the compiled state and its twin."""

    def __init__(self, simulator: AuctionSimulator, advice: Actor) -> None:
        self._inner = inner = simulator.widened()
        self.game, self.players, self.options = inner.game, inner.players, inner.options
        self.inputs, self.critic_inputs, self._advice = inner.inputs, inner.critic_inputs, advice
        self._record = np.dtype([("flat", np.int64, len(inner.start)), ("twin", object)])

    def _paired(self, flat: Ints, twins: Sequence[_Twin]) -> States:
        states = np.empty(len(flat), self._record)
        states["flat"], states["twin"] = flat, twins
        return states

    def deal(self, games: int, rng: np.random.Generator) -> States:
        flat = self._inner.deal(games, rng)
        return self._paired(flat, [*map(self._dealt, flat.tolist())])

    def _dealt(self, flat: list[int]) -> _Twin:
        rules, state = self._inner.game.rules, self.game.new_initial_state()
        names = [rules.names[kind] for kind in rules.deck]
        removed = [
            [name for card, name in enumerate(names) if not hand >> card & 1]
            for hand in flat[at.HAND : at.HAND + rules.players]
        ]
        for one_each in zip(*removed, strict=True):
            for name in one_each:
                state = state.child(name)
        return self._twin_of(state, flat)

    def _twin_of(self, state: Any, flat: list[int]) -> _Twin:
        rules, extra = self._inner.game.rules, []
        if rules.sources > rules.players:
            cards = flat[at.SLOT :: 2][rules.players :: rules.sources][: rules.length]
            extra = [rules.names[rules.deck[card]] for card in cards]
        twin = _Twin(None, 0, extra)
        twin.made = state
        return twin

    def step(self, states: States, rows: Ints, options: Ints) -> States:
        moves = self._inner.moves(flat := _flat(states))[rows, options]
        made = zip(states["twin"][rows], moves.tolist(), strict=True)
        twins = [_Twin(twin, move, twin.extra) for twin, move in made]
        return self._paired(self._inner.play(flat, rows, moves), twins)

    def own_states(self, states: States) -> list[State]:
        return [twin.state() for twin in states["twin"]]

    def menus(self, states: States) -> list[Menu]:
        menus, flat = [], _flat(states)
        is_legal = self._inner.observe(flat).prior > 0
        for twin, moves, legal in zip(
            states["twin"], self._inner.moves(flat), is_legal, strict=True
        ):
            actions = twin.state().legal_actions()
            numbers = np.array(at.encode_moves(twin.state().table, actions))
            menus.append(Menu(actions, np.where(legal, (moves[:, None] == numbers).argmax(1), -1)))
        return menus

    def advised(self, turns: Turns) -> Singles:
        return self._advice(turns._replace(states=_flat(turns.states)))

    def observe(self, states: States) -> Turns:
        return self._inner.observe(_flat(states))._replace(states=states)

    def seats(self, states: States) -> Ints:
        return self._inner.seats(states["flat"])

    def reveal(self, states: States, movers: Ints) -> Singles:
        return self._inner.reveal(_flat(states), movers)

    def payoffs(self, states: States) -> Floats:
        return self._inner.payoffs(_flat(states))

    def hints(self, states: States) -> Floats:
        return self._inner.hints(_flat(states))

    def encode(self, states: Sequence[Any]) -> tuple[States, Ints]:
        flat, places = self._inner.encode(states)
        return self._paired(flat, [*map(self._twin_of, states, flat.tolist())]), places

    def details(self) -> dict[str, Any]:
        return self._inner.details()


def _flat(states: States) -> Ints:
    return np.array(states["flat"], order="C")
