"""What the author meant by an equals sign: an identity, or a definition, a condition or a supposition."""

from __future__ import annotations

import re
from collections.abc import Iterator

import sympy
from sympy import Basic, Expr

from symbayes.algebra.contents import holds
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Prod, vector_of
from symbayes.checker.chains import Chain
from symbayes.checker.chance import MOMENTS
from symbayes.checker.parts import atoms, function_name, is_decimal, is_density, names, ordered, size
from symbayes.checker.prose import is_cut_short, is_spliced, is_supposed
from symbayes.checker.views import Trust
from symbayes.notation.vocabulary import GREEK, words

CONSTANTS = words("c C K k Z const constant Const cst c0 c1 c2 C0 C1 C2 c' C'")
"""Names that may absorb whatever is free of the variable."""

_EVALUATED = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Derivative, sympy.Limit, sympy.Subs)


def is_name(expr: Basic) -> bool:
    """θ or σ², which an equation defines or gives a value."""
    base = expr.base if expr.is_Pow and expr.exp == 2 else expr
    return base.is_Symbol and not is_decimal(base)


def claimed(chain: Chain, k: int, left: Expr, right: Expr, is_figure: bool) -> Trust:
    """How surely the link into side k is offered as true for all values, by its place and its form.

    ≈ is held to account only where the right side `is_figure`, whose digits say how near it means to be.
    """
    if chain.resumed or is_spliced(chain.formula) or (chain.sides[k].sign == "≈" and not is_figure):
        return Trust.NONE
    if not names(left) | names(right):
        return Trust.NONE if k == 1 and is_cut_short(chain.formula) else Trust.FULL
    if chain.sides[k].cited:
        return Trust.WEAK
    if k > 1:
        return Trust.FULL
    if is_supposed(chain.formula) and len(chain.sides) == 2:
        return Trust.NONE
    if {*atoms(left, Quantity)} != {*atoms(right, Quantity)} or any(
        q.kind in MOMENTS for q in atoms(left, Quantity)
    ):
        return Trust.FULL
    if (holds(left, *_EVALUATED) and not holds(right, *_EVALUATED)) or holds(left, Prod):
        return Trust.FULL
    if len(chain.sides) > 2 or chain.sides[k].sign == "∝":
        return Trust.WEAK if chain.solving or is_supposed(chain.formula) else Trust.FULL
    is_rich = min(size(left), size(right)) > 3
    return Trust.WEAK if is_rich and not chain.solving and names(left) == names(right) else Trust.NONE


def variables(head: Expr, left: Expr, right: Expr) -> Iterator[tuple[str, ...]]:
    """The sets of names in which a chain with this first side may be proportional, the likeliest first."""
    first = next(iter(atoms(head, Quantity)), None)
    if first is None or not (function_name(first) or first.kind in ("P", "pdf")):
        letters = [n for n in dict.fromkeys(map(vector_of, ordered(right))) if n in names(left)]
        yield from ((name,) for name in sorted(letters, key=_unlikeliness))
        return
    before, after = (
        _letters(parts)
        for parts in (first.operands[-1:] if first.kind == "pdf" else first.operands, first.given)
    )
    # A sampling density is also read as a likelihood, and θ is often left out of its arguments.
    is_of_data = all(re.fullmatch(r"(?i)[xyzkd]|[xyz][_\d].*|data|.*bar", name) for name in before)
    if is_of_data and after and min(map(_unlikeliness, after)) < 3:
        yield tuple(name for name in after if _unlikeliness(name) < 3)
    yield before
    if is_of_data or min(map(_unlikeliness, before), default=9) > 2 > min(
        map(_unlikeliness, after), default=9
    ):
        parameters = after or [
            name for name in dict.fromkeys(map(vector_of, ordered(right))) if name not in before
        ]
        yield from ((name,) for name in sorted(parameters, key=_unlikeliness) if name[0].isalpha())
    if not is_density(first) and len(before) > 1:
        yield from ((name,) for name in before)


def _letters(parts: tuple[Basic, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(vector_of(s) for part in parts for s in ordered(part) if not is_decimal(s)))


def _unlikeliness(name: str) -> int:
    """As the parameter of a model."""
    stem = re.sub(r"[^A-Za-z].*", "", name)
    if name in ("theta", "lambda", "lam", "mu", "p", "pi"):
        return 0
    if stem in GREEK:
        return 2 if stem in ("alpha", "beta") else 1
    return 3 if name in ("x", "y", "z") else 4
