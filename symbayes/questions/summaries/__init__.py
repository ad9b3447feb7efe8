"""Moments, quantiles, modes and other summaries of a distribution."""
