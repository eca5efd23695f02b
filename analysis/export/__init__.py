"""Strategies and games in forms that other tools read. docs/formats.md gives each."""
