"""Writes files whole or not at all, and holds the container of a saved solution."""
