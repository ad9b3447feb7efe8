"""A distribution is a density, a support and constraints."""
