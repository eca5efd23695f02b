"""What OpenSpiel must know of a game in advance: numbers for its actions, and a tensor's size."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.table import PASS, Due
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.rules import CALL
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.dream_poker.cards import NAMES
from bluffsolve.games.dream_poker.position import BURY, REPLACE
from bluffsolve.games.protocol import Action, Game
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.extensive.walk import LEAF

Tensor = NDArray[np.float32]


class Encoding(ABC):
    game: Game
    actions: int
    outcomes: int  # of one chance move, at most
    length: int  # of a history, with its chance moves
    shape: tuple[int, ...]  # of a seat's history as a tensor
    constant_sum: float | None = 0.0

    @abstractmethod
    def number(self, state: Any, action: Action) -> int: ...

    @abstractmethod
    def write(self, seat: int, history: str, tensor: Tensor) -> None:
        """Write a history into zeros."""

    def numbered(self, state: Any) -> dict[int, Action]:
        return {self.number(state, action): action for action in state.legal_actions()}


def encoding_of(game: Game) -> Encoding:
    if isinstance(game, BiddingWar):
        return _BiddingWar(game)
    if isinstance(game, DreamPoker):
        return _DreamPoker(game)
    return _Auction(game) if isinstance(game, Auction) else _ByTree(game)


def digest_of(encoding: Encoding) -> str:
    """Tell apart the games of one name: by their trees, or else by what they were made of."""
    game = encoding.game
    content = encoding.content if isinstance(encoding, _ByTree) else game.params or vars(game)
    # With a letter in front, OpenSpiel cannot read it as a number.
    return "g" + hashlib.sha256(repr((game.name, game.params, content)).encode()).hexdigest()[:16]


class _ByWords(Encoding):
    """A row for each item: its word's kind, whether it starts the word, and its value in bits."""

    _item = re.compile(r"[^+,]+")

    def _lay_out(self, kinds: str, values: Iterable[object], items: int) -> None:
        self._kinds = {kind: place for place, kind in enumerate(kinds.split())}
        self._values = {
            value: at for at, value in enumerate(dict.fromkeys(map(str, ["", *values])))
        }
        self._bits = np.arange(len(self._values).bit_length())
        self.shape = items, len(self._kinds) + 1 + len(self._bits)

    def write(self, seat: int, history: str, tensor: Tensor) -> None:
        items = [
            (self._kinds[kind], not place, self._values[value])
            for kind, _, said in (word.partition(":") for word in history.split())
            for place, value in enumerate(self._item.findall(said) or [""])
        ]
        kinds, starts, values = np.array(items, dtype=np.int64).reshape(-1, 3).T
        tensor[np.arange(len(items)), kinds] = 1.0
        tensor[: len(items), len(self._kinds)] = starts
        tensor[: len(items), len(self._kinds) + 1 :] = values[:, None] >> self._bits & 1


class _BiddingWar(_ByWords):
    def __init__(self, game: BiddingWar) -> None:
        self.game, rules, seats = game, game.rules, game.players
        stack, self._guesses, self._bids = rules.stack or 0, rules.guesses, rules.bids
        battles = (rules.battles or 0) if rules.continuous else min(rules.battles or stack, stack)
        wars = min(battles, -(-stack // 3)) if seats == 2 and not rules.continuous else battles
        bids = min(rules.max_bids or len(rules.bids), len(rules.bids))
        self.actions = len(rules.guesses) + len(rules.bids) + 1
        self.outcomes = (len(rules.counts) * seats) ** 2
        self.length = battles * (1 + 3 * seats) + wars * (bids + 11)
        highest = max(rules.guesses[-1], rules.bids[-1])
        self._lay_out("card guess shown bonus war from bid call", range(highest + 1), self.length)

    def number(self, state: Any, action: Action) -> int:
        if action == CALL:
            return self.actions - 1
        if hasattr(state, "bids"):
            return len(self._guesses) + self._bids.index(action)
        return self._guesses.index(action)


class _DreamPoker(_ByWords):
    _item = re.compile(r"[2-9TJQKA][cdhs]|[a-z]+")
    _vetoes = (PASS, REPLACE, BURY)

    def __init__(self, game: DreamPoker) -> None:
        self.game, rules, seats = game, game.rules, game.players
        cards = rules.rounds + sum(rules.vetoes)
        self.actions = len(self._vetoes) + len(NAMES) ** max(map(len, rules.sides))
        self.outcomes = len(NAMES)
        self.length = seats * (rules.hand_size + rules.rounds) + cards * (1 + seats)
        self._lay_out("hands turn veto bid sealed", [*NAMES, *self._vetoes], self.length)

    def number(self, state: Any, action: Action) -> int:
        if action in self._vetoes:
            return self._vetoes.index(action)
        cards = map(NAMES.index, action.split("+"))
        return len(self._vetoes) + reduce(lambda before, card: len(NAMES) * before + card, cards)


class _Auction(_ByWords):
    def __init__(self, game: Auction) -> None:
        self.game, rules, seats = game, game.rules, game.players
        slots = [f"{r + 1}.{seat}" for r in range(rules.length) for seat in range(seats)]
        moves: Sequence[Action] = [PASS, *range(1, game.most_money + 1)]
        moves = [*moves, *(f"open:{slot}" for slot in slots if getattr(rules, "opening", False))]
        self._names = rules.names
        self._moves = {move: place for place, move in enumerate(moves, len(rules.names))}
        self.actions, self.outcomes = len(rules.names) + len(moves), len(rules.names)
        self.length = seats * len(rules.deck) + rules.length * (game.most_money + 4 * seats + 2)
        values = [*range(game.most_money + 1), *rules.names, *map(rules.back, rules.deck), *slots]
        self._lay_out("hand offer backs show bid pass open", values, self.length)

    def number(self, state: Any, action: Action) -> int:
        return self._names.index(action) if state.table.due is Due.OFFERS else self._moves[action]


class _ByTree(Encoding):
    """Any other game is read whole. Its tensor marks one of its infosets."""

    def __init__(self, game: Game) -> None:
        self.game, tree = game, compile_game(game)
        known = dict.fromkeys(action for actions in tree.actions for action in actions)
        self._actions = {action: place for place, action in enumerate(known)}
        places = zip(tree.seats.tolist(), tree.keys, strict=True)
        self._infosets = {place: infoset for infoset, place in enumerate(places)}
        self.actions, self.outcomes = len(known), max(LEAF - int(tree.codes.min()), 0)
        ended = np.cumsum(np.bincount(tree.ends))[:-1]
        self.length = int((np.arange(len(tree.ends)) - ended).max())
        self.shape = (len(tree.keys),)
        content = hashlib.sha256(repr((tree.seats.tolist(), tree.keys, tree.actions)).encode())
        for array in (tree.codes, tree.chances, tree.payoffs):
            content.update(array.tobytes())
        self.content = content.hexdigest()
        self.constant_sum = float(tree.payoffs[0].sum()) if tree.form.constant_sum else None

    def number(self, state: Any, action: Action) -> int:
        return self._actions[action]

    def write(self, seat: int, history: str, tensor: Tensor) -> None:
        if (seat, history) in self._infosets:
            tensor[self._infosets[seat, history]] = 1.0
