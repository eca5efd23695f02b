"""Estimates for the two auctions at sizes where no tree fits: training, and search."""
