"""A solution as plots, and as one HTML page."""
