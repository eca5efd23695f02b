"""Runs the command line, and turns what can go wrong into a message and an exit status."""

import io
import sys

from bluffsolve.cli.app import app
from bluffsolve.games.errors import BluffsolveError


def main() -> None:
    # A user's text may not fit the terminal's encoding.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="bluffsolve")
    except BluffsolveError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
