"""Answers to the inventors' questions. Work is counted, never timed, so a seed repeats it."""
