"""Rules only: the games, the protocol that they share, and the errors."""
