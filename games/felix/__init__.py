"""Felix, the Cat in the Sack."""

from bluffsolve.games.felix.game import Felix

__all__ = ["Felix"]
