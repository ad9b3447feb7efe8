"""Probability and Bayesian results in closed form, with the working shown and checked."""
