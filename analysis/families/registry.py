"""The one place that knows which games exist, and which family serves each.

A family is imported when it is first needed, so that making a game loads no solver.
"""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from bluffsolve.games.auction.game import Auction
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.cabernet import Cabernet
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.efg.game import EfgGame
from bluffsolve.games.felix import Felix
from bluffsolve.games.protocol import Game

if TYPE_CHECKING:
    from bluffsolve.analysis.family import Family

GAMES: dict[str, type[Game]] = {
    game.name: game for game in (BiddingWar, DreamPoker, Cabernet, Felix)
}
FAMILIES: dict[type, "Family | str"] = {
    BiddingWar: f"{__package__}.bidding_war.family:BiddingWarFamily",
    DreamPoker: f"{__package__}.dream_poker.family:DreamPokerFamily",
    Auction: f"{__package__}.auction.family:AuctionFamily",
    EfgGame: f"{__package__}.efg.family:EfgFamily",
    Game: "bluffsolve.analysis.family:Family",
}


def register(kind: type[Game], family: "Family") -> None:
    """Add a game, so that its name is known wherever a game is named."""
    GAMES[kind.name], FAMILIES[kind] = kind, family


def family_of(kind: type[Game]) -> "Family":
    family = next(FAMILIES[base] for base in kind.__mro__ if base in FAMILIES)
    return _imported(family) if isinstance(family, str) else family


@cache
def _imported(name: str) -> "Family":
    family: Family = resolve_name(name)()
    return family


def game_in_arrays(arrays: dict[str, Any], source: str) -> Game | None:
    """Return the game that a saved file holds whole, if it does. `source` names it in errors."""
    return EfgGame(arrays["game"].tobytes().decode(), source) if "game" in arrays else None
