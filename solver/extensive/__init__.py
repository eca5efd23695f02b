"""Solvers for any game that fits as a tree: the compiler, CFR, the LP and best responses."""
