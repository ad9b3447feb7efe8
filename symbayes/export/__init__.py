"""Derived results as numeric functions, as source code and as random draws."""
