"""Runs the command line as `python -m bluffsolve`."""

from bluffsolve.cli.app import main

main()
