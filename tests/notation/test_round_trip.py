"""What SymPy's own printers write, as text or as LaTeX, reads back to the same value."""

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symbayes.notation.parser import parse
from symbayes.notation.reader import Reader
from symbayes.notation.reading import Reading

POINT = dict(zip(sympy.symbols("a x theta mu0"), (0.37, 1.21, 0.83, 1.57), strict=True))
LEAVES = st.sampled_from([*POINT, sympy.pi, sympy.Integer(2), sympy.Integer(13), sympy.Rational(3, 4)])
UNARY = st.sampled_from(
    [
        sympy.sqrt,
        sympy.gamma,
        sympy.atan,
        sympy.factorial,
        lambda u: sympy.exp(-u),
        lambda u: sympy.log(1 + u),
    ]
)
BINARY = st.sampled_from(
    [
        lambda u, v: u + v,
        lambda u, v: u * v,
        lambda u, v: u / v,
        lambda u, v: u**v,
        lambda u, v: 1 + (u - v) ** 2,
    ]
)


@st.composite
def positive_expressions(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 5)) == 0:
        return draw(LEAVES)
    parts = [draw(positive_expressions(depth - 1)) for _ in range(draw(st.sampled_from([1, 2, 2])))]
    assume(all(part.evalf(subs=POINT) < 14 for part in parts))
    return draw(UNARY if len(parts) == 1 else BINARY)(*parts)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(positive_expressions())
def test_printed_expressions_keep_their_value(expr):
    for text, latex in ((str(expr), False), (sympy.latex(expr), True)):
        read = Reader().value(parse(text, Reading(latex=latex, quantities={"a", "x", "theta", "mu", "pi"})))
        assert float(read.evalf(subs=POINT)) == pytest.approx(float(expr.evalf(subs=POINT)), rel=1e-9), text
