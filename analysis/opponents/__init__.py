"""Strategies that are not the equilibrium: locked, scored, fitted and answered."""
