"""What each real-size game adds to the generic code, and the one registry of these games."""
