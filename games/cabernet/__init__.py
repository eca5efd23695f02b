"""Schrödinger's Cabernet."""

from bluffsolve.games.cabernet.game import Cabernet

__all__ = ["Cabernet"]
