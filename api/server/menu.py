"""The games that a server offers. A request picks one, and can name no file or parameter."""

import threading
from collections.abc import Mapping

from bluffsolve.analysis.advice import Advice
from bluffsolve.analysis.arena.adviser import Adviser
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.catalogue import load_game
from bluffsolve.games.protocol import Game
from bluffsolve.solver.runtime.budget import Watcher


def usual_games() -> dict[str, tuple[str, Game]]:
    games = {
        "bidding_war": ("Bidding War", load_game("bidding_war")),
        "bidding_war_short": ("Bidding War, 13 cards each", load_game("bidding_war", stack=13)),
        "bidding_war_battle": ("Bidding War, one battle", load_game("bidding_war", battles=1)),
    }
    titles = {
        "bidding_war": "Bidding War",
        "dream_poker": "Dream poker",
        "cabernet": "Schrödinger's Cabernet",
        "felix": "Felix",
    }
    for name, title in titles.items():
        for seats in range(2 + (name == "bidding_war"), 6):
            key = name if seats == load_game(name).players else f"{name}_{seats}"
            games[key] = f"{title}, {seats} players", load_game(name, players=seats)
    return games


class Offer(Adviser):
    """An adviser that several threads may ask. Its game is solved when that is first needed."""

    def __init__(
        self, title: str, subject: Game | Solution, move: Request, solve_seconds: float
    ) -> None:
        super().__init__(subject, move, Watcher(), solve_seconds)
        self.title, self._lock = title, threading.Lock()

    @property
    def is_ready(self) -> bool:
        return isinstance(self._subject, Solution) or self._search is not None

    def ask(self, situation: Mapping[str, object], request: Request, threshold: float) -> Advice:
        self.game.check_situation(situation)
        with self._lock:
            return super().ask(situation, request, threshold)
