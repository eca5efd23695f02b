"""The games that a server offers. A request picks one, and can name no file or parameter."""

import threading

from bluffsolve.analysis.advice import Advice
from bluffsolve.analysis.families.registry import GAMES, family_of
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.games.protocol import Game, Situation


def usual_games() -> dict[str, tuple[str, Game]]:
    return {
        key: made for kind in GAMES.values() for key, made in family_of(kind).menu(kind).items()
    }


class Offer(Adviser):
    """An adviser that several threads may ask. Its game is solved when that is first needed."""

    def __init__(
        self, title: str, subject: Game | Solution, move: Request, solving: Request
    ) -> None:
        super().__init__(subject, move, solving=solving)
        self.title, self._lock = title, threading.Lock()

    def answer(self, situation: Situation, request: Request, threshold: float) -> Advice:
        with self._lock:
            return super().answer(situation, request, threshold)
