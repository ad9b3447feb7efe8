"""Import SymPy and the engine quickly, in a process that is ours."""

from __future__ import annotations

import gc
import os
import sys
from importlib import import_module
from types import ModuleType


def load(module: str) -> ModuleType:
    """Import with the collector paused: what an import allocates stays, so searching it is waste."""
    if "sympy" in sys.modules:
        return import_module(module)
    os.environ.setdefault("SYMPY_GROUND_TYPES", "python")
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()
