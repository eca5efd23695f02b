"""The command line."""

from bluffsolve.cli.app import main

__all__ = ["main"]
