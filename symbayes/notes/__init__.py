"""Derivations that live inside the user's own documents."""
