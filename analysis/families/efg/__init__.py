"""Games that are written out in files, and payoff matrices."""
