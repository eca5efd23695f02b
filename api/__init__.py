"""Equilibrium strategies, with certified bounds, for bidding and bluffing card games.

Only the names in `__all__` are public. They load on first use, so that importing is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
