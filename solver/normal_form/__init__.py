"""Solvers for small games in which all players move once, at the same time."""
