"""What the two auctions share. Each round, all players put a hidden card into a lot and bid."""
