"""The child process that runs SymPy's integrator."""

from __future__ import annotations

import sympy
from sympy import Expr

from symbayes.children import ending_after


def work(body: Expr, limits: tuple[Expr, Expr, Expr], discrete: bool, seconds: float) -> Expr:
    with ending_after(seconds):
        return sympy.summation(body, limits) if discrete else sympy.integrate(body, limits)
