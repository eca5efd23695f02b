"""Bots against each other, over deals that are each played from every seat."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bluffsolve.analysis.arena.adaptive import Adaptive
from bluffsolve.analysis.arena.bots import make_bot
from bluffsolve.analysis.arena.logs import Row
from bluffsolve.analysis.playouts import infoset_of, payoff_margin, play_game
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.analysis.text import amount, table
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import Game, span
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Watcher


@dataclass(frozen=True)
class Standings:
    """What each bot won in a match."""

    game: Game
    names: Sequence[str]
    payoffs: Floats  # (deals, names): the mean over a deal's games
    qualities: Sequence[str]  # of the advice that the bots played by
    rows: Sequence[Row]

    def to_dict(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "params": self.game.params,
            "deals": len(self.payoffs),
            "quality": "estimated",
            "advice_quality": list(self.qualities),
            "bots": [
                {
                    "name": name,
                    "payoff": float(column.mean()),
                    "error": payoff_margin(self.game, column),
                }
                for name, column in zip(self.names, self.payoffs.T, strict=True)
            ],
        }

    def __str__(self) -> str:
        width = span(self.game)
        rows = [
            (bot["name"], amount(bot["payoff"], width), amount(bot["error"], width, signed=False))
            for bot in self.to_dict()["bots"]
        ]
        played = f"{len(self.payoffs):,} deals, each played from {self.game.players} seatings"
        parts = [
            f"{self.game!r}: {played}",
            table(("bot", "mean payoff", "95% margin"), rows, (0,)),
        ]
        if any(2 * bot["error"] > width for bot in self.to_dict()["bots"]):
            parts.append("These deals are too few to tell who is better. Play more, with --deals.")
        if self.qualities:
            parts.append(f"The advice that the bots played by is {' or '.join(self.qualities)}.")
        return "\n\n".join(parts)


def play_match(
    adviser: Adviser, names: Sequence[str], deals: int, seed: int, watcher: Watcher, logged: bool
) -> Standings:
    """Seat a bot for each name; the last fills the seats left. Ctrl-C keeps the whole deals."""
    game, seats = adviser.game, adviser.game.players
    if not 1 <= len(names) <= seats:
        raise ParameterError(f"{game!r} has {seats} seats. Name from 1 to {seats} bots.")
    owners = [min(place, len(names) - 1) for place in range(seats)]
    bots = [make_bot(names[owner], adviser) for owner in owners]
    names = [
        f"{name} {names[: at + 1].count(name)}" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]
    payoffs, rows = list[Floats](), list[Row]()
    try:
        for deal in range(deals):
            totals, played = np.zeros(len(names)), list[Row]()
            for turn in range(seats):
                at = [(seat - turn) % seats for seat in range(seats)]
                rngs = random.Random(f"{seed} {deal}"), random.Random(f"{seed} {deal} {turn}")
                for before, action, after in play_game(game, [bots[place] for place in at], *rngs):
                    if (seat := before.current_player()) >= 0:
                        history, name = infoset_of(before)[1], names[owners[at[seat]]]
                        played.append(Row(deal * seats + turn + 1, seat, name, history, action))
                    end = after
                totals += np.bincount([owners[place] for place in at], end.returns())
            payoffs.append(totals / np.bincount(owners) / seats)
            if logged:
                rows += played
            for bot, owner in zip(bots, owners, strict=True):
                if isinstance(bot, Adaptive):
                    bot.learn([row for row in played if row.player != names[owner]])
            watcher.progress("playing", (deal + 1) / deals, None)
    except KeyboardInterrupt:
        if len(payoffs) < 2:
            raise
    return Standings(game, names, np.array(payoffs), sorted(adviser.qualities), rows)
