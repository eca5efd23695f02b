"""Games that are written out node by node: Gambit's .efg files, and payoff matrices."""
