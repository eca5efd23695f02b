"""The command line."""

from bluffsolve.cli.main import main

__all__ = ["main"]
