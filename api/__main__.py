"""Runs the command line as `python -m bluffsolve`."""

from bluffsolve.cli.main import main

main()
