"""Evaluation, quadrature and summation in mpmath."""
