"""Runs the command line as `python -m bluffsolve`."""

from bluffsolve.cli import main

main()
