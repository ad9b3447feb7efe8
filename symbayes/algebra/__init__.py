"""Expressions, what is known of their symbols, and exact tidying."""
