"""Probability and Bayesian results in closed form, with the working shown and checked.

The names in __init__.pyi load on first use, so that importing the package does not import SymPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
