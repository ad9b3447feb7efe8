"""Probability and Bayesian results in closed form, with the working shown and checked.

The names in __init__.pyi load on first use. Importing the package imports nothing else, so the command starts
at once and is ready for Ctrl-C.
"""


def __getattr__(name: str) -> object:
    import lazy_loader

    find, _, names = lazy_loader.attach_stub(__name__, __file__)
    globals()[name] = value = names if name == "__all__" else find(name)
    return value


def __dir__() -> object:
    return __getattr__("__all__")
