"""The auctions' rules and features in JAX, for a GPU. A test holds them to the kernels."""
