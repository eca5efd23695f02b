"""What a solved battle of Bidding War means to a player."""
