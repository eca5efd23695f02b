"""The one list of the games that have a name."""

from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.cabernet import Cabernet
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.felix import Felix
from bluffsolve.games.protocol import Game

GAMES: dict[str, type[Game]] = {
    game.name: game for game in (BiddingWar, DreamPoker, Cabernet, Felix)
}
