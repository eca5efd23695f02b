"""What the routes and the tables ask of an adviser. Each job may run in another process."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from bluffsolve.analysis.arena.bots import make_bot
from bluffsolve.analysis.arena.logs import Row
from bluffsolve.analysis.arena.review import review_rows
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.games.protocol import Action, State


@dataclass(frozen=True)
class Infoset:
    """All that a bot is told. It stands in for a state, and holds no hidden card."""

    seat: int
    history: str
    actions: Sequence[Action]

    def current_player(self) -> int:
        return self.seat

    def information_state_string(self, _: int, /) -> str:
        return self.history

    def legal_actions(self) -> Sequence[Action]:
        return self.actions


def bot_move(adviser: Adviser, kind: str, infoset: Infoset, seed: int) -> Action:
    return make_bot(kind, adviser)(cast(State, infoset), random.Random(seed))


def advice(
    adviser: Adviser, keywords: Mapping[str, object], request: Request, threshold: float
) -> dict[str, Any]:
    return adviser.answer(adviser.game.parse(keywords, request.seed), request, threshold).to_dict()


def hint(adviser: Adviser, seat: int, history: str) -> dict[str, Any]:
    return adviser.advise(seat, history).to_dict()


def review(adviser: Adviser, rows: Sequence[Row]) -> dict[str, Any]:
    return review_rows(adviser, rows).to_dict()
