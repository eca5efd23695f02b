"""The way from a game to its solution or its advice, and from a file to a solution."""
