"""Dream poker."""

from bluffsolve.games.dream_poker.game import DreamPoker

__all__ = ["DreamPoker"]
