"""A product split into a constant and a kernel, with no square multiplied out that need not be."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra.build import (
    apart,
    base_and_exponent,
    exponential,
    looks_negative,
    negative,
    power,
    product,
    sum_of,
)
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.statistics import Prod, Statistic
from symbayes.algebra.terms import Term, multiplied
from symbayes.algebra.tidy import size, tidy
from symbayes.models.samples import flattened


class Factored(NamedTuple):
    """constant × powers × exp(offset + Σ weight × function), where the powers and functions hold a variable.

    The offset is what the terms that held the variable leave behind: -m²/2, of -(x - m)²/2.
    """

    constant: Expr
    powers: Term
    weights: Mapping[Expr, Expr]
    offset: Expr

    @property
    def kernel(self) -> Expr:
        exponent = sum_of(*(_weighted(f, weight) for f, weight in self.weights.items()))
        return product(self.powers.expr, exponential(exponent))

    @property
    def rest(self) -> Expr:
        """Everything but the kernel."""
        return product(self.constant, exponential(self.offset))

    def is_like(self, other: Factored) -> bool:
        """Whether the two kernels are built from the same bases and functions."""
        return self.powers.powers.keys() == other.powers.powers.keys() and (
            self.weights.keys() == other.weights.keys()
        )


def factored(value: Expr, x: Symbol, facts: Facts) -> Factored:
    """The value as a function of x."""
    constant, kernel = _split(value, [x], facts)
    exponent = kernel.powers.get(S.Exp1, S.Zero)
    if exponent != 0 and x not in facts.integers:
        # Beside an exponential, c^x is e^(x log c).
        bases = [b for b in kernel.powers if b is not S.Exp1 and not holds(b, x)]
        exponent += sum_of(*(kernel.powers[b] * log_of(b, facts) for b in bases))
        kernel = kernel.without(*bases)
    gathered: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for function, coefficient in _terms(exponent, x, facts):
        gathered[function] = sum_of(gathered[function], coefficient)
    offset = gathered.pop(S.One, S.Zero)
    return Factored(constant, kernel.without(S.Exp1), {f: c for f, c in gathered.items() if c != 0}, offset)


def kernel_of(value: Expr, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    """The factors that depend on the unknowns, with exponents added. Squares stay as they are."""
    kernel = _split(value, unknowns, facts)[1]
    return product(
        kernel.without(S.Exp1).expr, exponential(grouped(kernel.powers.get(S.Exp1, S.Zero), unknowns))
    )


def grouped(exponent: Expr, unknowns: Sequence[Symbol]) -> Expr:
    """With one term for each function of the unknowns."""
    weights: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for term in Add.make_args(exponent):
        coefficient, function = apart(flattened(term), unknowns)
        weights[function] += coefficient
    return sum_of(*(_weighted(function, weight) for function, weight in weights.items()))


def neat(value: Expr, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    """Tidy, except for the exponential, products over a sample, and powers of sums, such as b_n^(-a_n)."""
    plain: list[Expr] = []
    kept: list[Expr] = []
    exponent = S.Zero
    for factor in Mul.make_args(value):
        base, degree = base_and_exponent(factor)
        is_whole = isinstance(base, Prod) or (base.is_Add and not degree.is_Rational)
        if base is S.Exp1:
            exponent += degree
        else:
            (kept if is_whole or (is_long(base) and not degree.is_Integer) else plain).append(factor)
    return product(_constant(product(*plain), facts), *kept, exponential(grouped(exponent, unknowns)))


def _constant(value: Expr, facts: Facts) -> Expr:
    """Tidy, with (2π)^(-n/2) in one piece, and with beta functions left alone unless they cancel."""
    term = Term.of(value, facts)
    degree = term.powers.get(S.Pi, S.Zero)
    if not degree.is_Rational and (term.powers.get(S(2), S.Zero) - degree).is_Rational:
        rest = term / Term(S.One, {S(2): degree, S.Pi: degree}, facts)
        return product(tidy(rest.expr, facts), sympy.Pow(2 * S.Pi, degree, evaluate=False))
    tidied = tidy(value, facts)
    betas = [f for f in atoms(value, sympy.beta) if not f.is_number]
    return value if len(betas) > 1 and 4 * size(tidied) > 3 * size(value) else tidied


def is_long(total: Expr) -> bool:
    """Whether it is a sum with further sums inside its terms, as b + k(ȳ - m)² is."""
    return total.is_Add and any(holds(term, Add) for term in total.args)


def _split(value: Expr, unknowns: Sequence[Symbol], facts: Facts) -> tuple[Expr, Term]:
    """The factors free of the unknowns are handed back untouched, and so is a long sum."""
    fixed, terms = [], []
    for factor in Mul.make_args(value):
        base, degree = base_and_exponent(factor)
        if not holds(factor, *unknowns):
            fixed.append(factor)
        elif is_long(base) and not degree.is_Integer and _has_a_square(base, unknowns):
            terms.append(Term(S.One, {base: degree}, facts))
        else:
            terms.append(Term.of(factor, facts))
    constant, kernel = multiplied(terms).split(*unknowns)
    for base, degree in kernel.powers.items():
        if isinstance(base, sympy.log) and not degree.is_Integer and facts.sign(base) == -1:
            kernel = kernel.without(base) * Term(S.One, {-base: degree}, facts)
            fixed.append(power(S.NegativeOne, degree))
    return product(*fixed, constant.expr), kernel


def _has_a_square(total: Expr, unknowns: Sequence[Symbol]) -> bool:
    return any(p.exp == 2 and p.base.is_Add and holds(p, *unknowns) for p in atoms(total, sympy.Pow))


def _terms(exponent: Expr, x: Symbol, facts: Facts) -> Iterator[tuple[Expr, Expr]]:
    """Each function of x with a coefficient, term by term, so that a sum of precisions stays a sum."""
    for term in Add.make_args(exponent):
        coefficient, function = apart(flattened(term), [x])
        if isinstance(function, Statistic) or not holds(function, Add):
            yield function, coefficient
            continue
        for inner, multiple in linear_parts(function, x).items():
            content, rest = multiple.primitive()
            yield (
                inner,
                product(content, coefficient, tidy(rest, facts) if inner != 1 and rest.is_Add else rest),
            )


def _weighted(function: Expr, weight: Expr) -> Expr:
    """-(b + n)x, and not (-b - n)x."""
    if function is S.One:
        return weight
    if weight.is_Add and all(looks_negative(term) for term in weight.args):
        return Mul(S.NegativeOne, negative(weight), function)
    return weight * function


def is_tangled(value: Expr, x: Symbol) -> bool:
    """Whether x stands inside a statistic, where no rule of calculus reaches it."""
    return any(holds(statistic, x) for statistic in atoms(value, Statistic))
