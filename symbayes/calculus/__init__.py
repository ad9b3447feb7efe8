"""Integrals and sums in closed form, by the moves that a lecturer makes."""
