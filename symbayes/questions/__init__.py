"""The derivations."""
