"""Advice by seat and history, for any game, remembered for when it is asked again."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from bluffsolve.analysis import solving
from bluffsolve.analysis.advice import BLUFF_THRESHOLD, Advice, make_advice
from bluffsolve.analysis.families.bidding_war.present_policy import PresentBattlePolicy
from bluffsolve.analysis.families.dream_poker.policy import PokerPolicy
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.routing import is_by_battles
from bluffsolve.analysis.search import Search
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.tree.policy import TreePolicy
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.dream_poker.cards import NAMES, read_cards
from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.protocol import Action, Game, State
from bluffsolve.games.values import integer
from bluffsolve.solver.runtime.budget import Watcher

_REMEMBERED = 20_000
_LISTED = 12


class Adviser:
    def __init__(
        self,
        subject: Game | Solution,
        request: Request,
        watcher: Watcher,
        solve_seconds: float | None = None,
    ) -> None:
        """The request's time is for one answer. A game is solved when it is first asked about."""
        self._solve_seconds = solve_seconds
        self.game = subject.game if isinstance(subject, Solution) else subject
        self.qualities: set[str] = set()  # of the advice given so far
        self._subject, self.request, self._watcher = subject, request, watcher
        self.advise = lru_cache(_REMEMBERED)(self._advise)

    def solution(self) -> Solution:
        if not isinstance(self._subject, Solution):
            request = Request(max_seconds=self._solve_seconds, seed=self.request.seed)
            self._subject = solving.solve(self._subject, request, self._watcher)
        return self._subject

    @cached_property
    def _search(self) -> Search | None:
        """What advises with no solution, if that is how this game is advised."""
        if isinstance(self._subject, DreamPoker):
            return PokerPolicy(self._subject.rules)
        if isinstance(self._subject, BiddingWar) and is_by_battles(self._subject, Request()):
            return PresentBattlePolicy(self._subject.rules)
        return None

    def prepare(self) -> None:
        if not self._search:
            self.solution()

    def mix(self, seat: int, history: str) -> dict[Action, float]:
        """Return the advised probabilities alone, which a tree gives far more quickly."""
        if not self._search and isinstance(play := self.solution()._play, TreePolicy):
            return play.mix(seat, history)
        return {entry.action: entry.probability for entry in self.advise(seat, history).actions}

    def _advise(self, seat: int | None, history: str) -> Advice:
        return self.ask(situation_of(seat, history), self.request, BLUFF_THRESHOLD)

    def ask(self, situation: Mapping[str, object], request: Request, threshold: float) -> Advice:
        if self._search:
            advice = make_advice(self.game, self._search.decide(situation, request), threshold)
        else:
            advice = solving.recommend(self.solution(), situation, threshold, request, Watcher())
        self.qualities.add(advice.quality)
        return advice


def advice_at(adviser: Adviser, state: State) -> Advice:
    seat = state.current_player()
    return adviser.advise(seat, state.information_state_string(seat))


def situation_of(seat: int | None, history: str) -> dict[str, object]:
    return {"history": history} if seat is None else {"history": history, "seat": seat}


def typed_action(game: Game, actions: Sequence[Action], labels: Sequence[str], typed: str) -> int:
    """Return the place of the action that a person means: by itself, its label or its card."""
    words = {
        typed.strip().lower(),
        re.sub(r"^(bid|guess|offer|veto)[:\s]+", "", typed.strip().lower()),
    }
    words.add(re.sub(r"^open\s+", "open:", typed.strip().lower()))
    with suppress(ValueError):
        words.add(str(integer()(typed)))
    with suppress(ValueError):
        if isinstance(game, DreamPoker):
            words.add("+".join(NAMES[card] for card in read_cards(typed)).lower())
        elif isinstance(game, Auction):
            words.add(str(game.rules.names[game.rules.read_card(typed)]))
    for names in ([*map(str, actions)], labels):
        if typed in names:
            return names.index(typed)
    for place, (action, label) in enumerate(zip(actions, labels, strict=True)):
        if words & {str(action).lower(), label.lower()}:
            return place
    raise SituationError(f"{short_repr(typed)} is not legal here. Choose from: {listed(labels)}.")


def listed(labels: Sequence[str]) -> str:
    """List actions, with a long run of numbers cut to its ends."""
    numbers = [int(label) for label in labels if re.fullmatch(r"-?[0-9]+", label)]
    if len(numbers) < _LISTED or numbers != list(range(numbers[0], numbers[-1] + 1)):
        return ", ".join(labels)
    words = [label for label in labels if not re.fullmatch(r"-?[0-9]+", label)]
    return ", ".join([*words, f"{numbers[0]} to {numbers[-1]}"])
