"""One two-player battle of Bidding War at its real size, with its wars as subgames."""
