"""Games that are played: by bots, by a person, or as a log tells them."""
