"""Solvers that see only arrays. A subpackage may use the structure of one game."""
