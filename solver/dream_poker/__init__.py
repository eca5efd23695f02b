"""Solvers that use the structure of dream poker: a stochastic game of small sealed-bid games."""
