"""Self-play and the learned best response, for games of any size."""
