"""What a strategy for an auction means: advice, bluffs and prices."""
