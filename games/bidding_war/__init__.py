"""Bidding War: guess the sum of the top cards, and settle a tie by bidding."""

from bluffsolve.games.bidding_war.game import BiddingWar

__all__ = ["BiddingWar"]
