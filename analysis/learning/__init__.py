"""Strategies that are learned by self-play, and the exploiters that measure any strategy."""
