"""Many solves or questions, on any executor, into one table."""
