"""Games in progress: who sits where, whose token is which, and the bots' turns."""

import logging
import random
import secrets
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bluffsolve.analysis.arena.bots import make_bot
from bluffsolve.analysis.arena.logs import Row
from bluffsolve.analysis.playouts import draw_chance
from bluffsolve.games.protocol import CHANCE, TERMINAL, Action
from bluffsolve.games.tuples import put
from bluffsolve.server import limits
from bluffsolve.server.limits import RefusalError
from bluffsolve.server.menu import Offer

PERSON = "person"
_log = logging.getLogger(__name__)


def _same(secret: str, given: str) -> bool:
    return secrets.compare_digest(secret.encode(), given.encode(errors="replace"))


class Table:
    """One game in progress, with its people and its bots."""

    def __init__(
        self, offer: Offer, kinds: Sequence[str], rng: random.Random, bots: ThreadPoolExecutor
    ) -> None:
        self.offer, self.invite, self.used = offer, secrets.token_urlsafe(16), time.monotonic()
        self._rng, self._pool, self._lock = rng, bots, threading.RLock()
        self._bots = {s: make_bot(kind, offer) for s, kind in enumerate(kinds) if kind != PERSON}
        self._names = [f"Seat {s}" if k == PERSON else f"Bot {s}" for s, k in enumerate(kinds)]
        self._free, self._tokens = [s for s, k in enumerate(kinds) if k == PERSON], dict[int, str]()
        self._told: dict[int, list[str]] = {seat: [] for seat in self._free}
        self._rows: list[Row] = []
        self._fault: str | None = None
        self._state: Any = offer.game.new_initial_state()

    def join(self, invite: str, name: str) -> tuple[int, str]:
        """Give out the next free seat. Its token goes to nobody else, not even the host."""
        with self._lock:
            if not _same(self.invite, invite):
                raise RefusalError(
                    403, "This invitation is not for this table. Ask for the link again."
                )
            if not self._free:
                raise RefusalError(409, "Every seat is taken. Start a table of your own.")
            seat = self._free.pop(0)
            self._tokens[seat] = secrets.token_urlsafe(24)
            self._names[seat] = name.strip() or self._names[seat]
            if not self._free:
                self._go_on()
            return seat, self._tokens[seat]

    def seat_of(self, token: str) -> int:
        for seat, secret in list(self._tokens.items()):
            if _same(secret, token):
                self.used = time.monotonic()
                return seat
        raise RefusalError(403, "This token has no seat at this table. Join by its invitation.")

    def view(self, seat: int) -> dict[str, Any]:
        with self._lock:
            state, game = self._state, self.offer.game
            acting = None if self._free else state.current_player()
            actions = state.legal_actions() if acting == seat else ()
            return {
                "title": self.offer.title,
                "seat": seat,
                "names": list(self._names),
                "turn": len(self._rows),
                "acting": None if acting == TERMINAL else acting,
                "free_seats": len(self._free),
                "invite": self.invite if self._free else None,
                "solving": acting in self._bots and not self.offer.is_ready,
                "history": "" if self._free else state.information_state_string(seat),
                "actions": [{"action": a, "label": game.label(state, a)} for a in actions],
                "log": list(self._told[seat]),
                "payoffs": [*state.returns()] if acting == TERMINAL else None,
                "fault": self._fault,
                **type(game).view(game, state, seat),
            }

    def history_at_turn(self, seat: int) -> str:
        with self._lock:
            if self._free or self._state.current_player() != seat:
                raise RefusalError(409, "It is not your turn. Wait for it.")
            return str(self._state.information_state_string(seat))

    def move(self, seat: int, action: Action, turn: int) -> None:
        with self._lock:
            self.history_at_turn(seat)
            if turn != len(self._rows):
                raise RefusalError(409, "The game has moved on since you looked. Look again.")
            if action not in self._state.legal_actions():
                raise RefusalError(400, "That move is not legal here. Choose one of the actions.")
            self._apply(action)
            self._go_on()

    def moves_of(self, seat: int) -> list[Row]:
        with self._lock:
            if self._free or self._state.current_player() != TERMINAL:
                raise RefusalError(409, "The review comes after the game. Play on.")
            return [row for row in self._rows if row.seat == seat]

    def _apply(self, action: Action) -> None:
        before, self._state = self._state, self._state.child(action)
        if (mover := before.current_player()) != CHANCE:
            self._rows.append(Row(1, mover, "", before.information_state_string(mover), action))
        for seat, told in self._told.items():
            game, names = self.offer.game, put(tuple(self._names), seat, "You")
            told += type(game).narrate(game, before, self._state, seat, names)

    def _go_on(self) -> None:
        while self._state.current_player() == CHANCE:
            self._apply(draw_chance(self._state, self._rng))
        if self._state.current_player() in self._bots:
            self._pool.submit(self._bot_moves)

    def _bot_moves(self) -> None:
        try:
            action = self._bots[self._state.current_player()](self._state, self._rng)
            with self._lock:
                self._apply(action)
                self._go_on()
        except Exception:  # its message could name the bot's cards, so only the log has it
            _log.exception("A bot could not move.")
            self._fault = "A bot could not move. The server's log says why. Start a new table."


class Tables:
    """The open tables, and the threads in which their bots think."""

    def __init__(self, seed: int | None) -> None:
        self._seed, self._made, self._lock = seed, 0, threading.Lock()
        self._open: dict[str, Table] = {}
        self.bots = ThreadPoolExecutor(4)

    def add(self, offer: Offer, kinds: Sequence[str]) -> tuple[str, Table]:
        if len(kinds) != offer.game.players or PERSON not in kinds:
            raise RefusalError(
                400, f"Name {offer.game.players} seats, with a {PERSON} in at least one."
            )
        with self._lock:
            if len(self._open) >= limits.MAX_TABLES:
                oldest = min(self._open, key=lambda key: self._open[key].used)
                if time.monotonic() - self._open[oldest].used < limits.IDLE_SECONDS:
                    raise RefusalError(
                        429, f"All {limits.MAX_TABLES} tables are in use. Try again later."
                    )
                del self._open[oldest]
            self._made += 1
            rng = (
                random.SystemRandom()
                if self._seed is None
                else random.Random(f"{self._seed} {self._made}")
            )
            key = secrets.token_urlsafe(9)
            self._open[key] = table = Table(offer, kinds, rng, self.bots)
            return key, table

    def find(self, key: str) -> Table:
        if (table := self._open.get(key)) is None:
            raise RefusalError(
                404,
                "There is no such table: it expired, or the server was restarted. Start a new one.",
            )
        return table
