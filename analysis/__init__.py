"""What a strategy means: solutions, advice and bluffs."""
