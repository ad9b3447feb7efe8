"""What users pass from Python, as exact expressions in plain symbols."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from numbers import Rational as Exact
from numbers import Real

import sympy
from sympy import Basic, Expr, Interval, Range, Rational, S, Symbol, Tuple

from symbayes.algebra.conditions import NATURALS, Support
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.publish import adopt
from symbayes.errors import InputError

_NAME = r"[^\W\d]\w*(\[\w+\])?"


@dataclass
class Reader:
    """Reads one call's inputs, and gathers the user's own symbols and what their assumptions say."""

    facts: Facts = field(default_factory=Facts)
    symbols: tuple[Symbol, ...] = ()

    def expression(self, value: object, what: str) -> Expr:
        if isinstance(value, Expr):
            if holds(value, S.NaN, S.ComplexInfinity, S.ImaginaryUnit):
                raise InputError(f"{what} must be real, and {value} is not.")
            plain, assumed = adopt(value)
            if plain is value:
                return value
            own = sorted((s for s in atoms(value, Symbol) if s != Symbol(s.name)), key=str)
            self.facts &= assumed
            self.symbols = tuple(dict.fromkeys((*self.symbols, *own)))
            return plain
        if isinstance(value, str) and re.fullmatch(_NAME, value):
            return Symbol(value)
        if isinstance(value, Exact) and not isinstance(value, bool):
            return Rational(int(value.numerator), int(value.denominator))
        if isinstance(value, Real | Decimal) and not isinstance(value, bool) and not math.isnan(value):
            return S(float(value)) if math.isinf(value) else Rational(Fraction(str(value)))
        raise InputError(f'{what} must be a number, a name such as "a", or a SymPy expression, not {value!r}')

    def vector(self, value: object, what: str) -> Basic:
        """A `Tuple` of components, or the one expression that stands for them."""
        if isinstance(value, Iterable | Tuple) and not isinstance(value, str | Expr):
            return Tuple(*(self.expression(item, f"Each component of {what}") for item in value))
        if isinstance(value, sympy.IndexedBase):
            return Symbol(value.name)
        return self.expression(value, what)

    def variable(self, value: object) -> Symbol:
        """A variable's assumptions are not facts: its support says where it lives."""
        before = self.facts
        variable = self.expression(value, "A variable")
        self.facts = before
        if not variable.is_Symbol:
            raise InputError(f'A variable must be a symbol or a name such as "x", not {value}')
        return variable

    def support(self, value: object) -> Support:
        if value is S.Naturals0:
            return NATURALS
        if value is S.Naturals:
            return Support(S.One, S.Infinity, discrete=True)
        if value is S.Integers:
            return Support(S.NegativeInfinity, S.Infinity, discrete=True)
        if isinstance(value, Interval):
            value = Support(value.start, value.end)
        elif isinstance(value, Range) and value.step == 1:
            value = Support(value.start, value.stop - 1, discrete=True)
        if not isinstance(value, Support):
            raise InputError(
                f"{value} cannot be a support. Give Interval(a, b), Range(a, b + 1) or S.Naturals0"
            )
        lower, upper = (self.expression(end, "An end of the support") for end in value[:2])
        return Support(lower, upper, value.discrete)
