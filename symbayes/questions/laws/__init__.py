"""Probabilities, and the distributions of functions of random variables."""
