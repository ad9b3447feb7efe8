"""What identifies a kernel, whatever its constant and however it is written.

A continuous kernel is known by its logarithm, a sum of weights times features such as log(x + c), x² or
|x - m|. A discrete one is known by its term ratio f(k+1)/f(k) = c ∏(k + α)/∏(k + β). A kernel is positive,
so the logarithm of each factor's magnitude may be taken with no thought for signs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import sympy
from sympy import Add, Expr, S, Symbol

from symbayes.algebra.build import looks_negative, substitute, sum_of
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.gammas import NeighbourRatio, neighbour_ratio
from symbayes.algebra.logs import expand_logs
from symbayes.algebra.rational import expand, factors
from symbayes.algebra.terms import Term, open_gammas, unheld
from symbayes.distributions.formula import Formula

Power = tuple[Expr, Expr]

_ANY_VARIABLE = Symbol("?variable")


class Feature(NamedTuple):
    """`weight` times a function of x, of this `kind` and with these constants inside it."""

    kind: Hashable
    constants: tuple[Expr, ...]
    weight: Expr


def features(kernel: Formula, x: Symbol, facts: Facts) -> list[Feature]:
    """The terms of the log kernel."""
    found: dict[tuple[Hashable, tuple[Expr, ...]], Expr] = {}
    for kind, constants, weight in _log_terms(kernel.powers.items(), x, facts):
        key = (kind, tuple(map(expand, constants)) if kind == "root" else constants)
        found[key] = sum_of(found[key], weight) if key in found else weight
    return [Feature(*key, weight) for key, weight in found.items() if weight != 0]


def ratio(kernel: Formula, k: Symbol) -> NeighbourRatio | None:
    """The term ratio in lowest terms, if it is a rational function with linear factors."""
    constant = Formula({})
    roots: Counter[Expr] = Counter()
    for base, exponent in _opened(kernel.powers.items(), k):
        if not holds(base, k):
            if (line := _line(exponent, k)) is None:
                return None
            constant *= Formula.of(base) ** line[1]
            continue
        line = _line(base.args[0] if isinstance(base, sympy.gamma) else base, k)
        if line is None or (own := neighbour_ratio(base, *line, exponent)) is None:
            return None
        constant *= own.constant
        roots.update(map(expand, own.above))
        roots.subtract(map(expand, own.below))
    return NeighbourRatio(constant.expr, tuple((+roots).elements()), tuple((-roots).elements()))


def parts(expr: Expr, x: Symbol) -> dict[Expr, Expr]:
    """As `linear_parts`, but the coefficients keep their form: 1/τ² + n/σ² is not put over one bar."""
    if not holds(expr, x):
        return {S.One: expr}
    if expr.is_Add:
        return _gathered(pair for term in expr.args for pair in parts(term, x).items())
    squared = expr.is_Pow and expr.base.is_Add and expr.exp == 2
    if not expr.is_Mul and not squared:
        return {expr: S.One}
    found = {S.One: S.One}
    for factor in (expr.base, expr.base) if squared else expr.args:
        pairs = parts(factor, x).items()
        found = _gathered((_times(f, g), _times(c, d)) for f, c in found.items() for g, d in pairs)
    return found


def _times(a: Expr, b: Expr) -> Expr:
    return b if a is S.One else a if b is S.One else (Formula.of(a) * b).expr


def _over(a: Expr, b: Expr) -> Expr:
    return a if b is S.One else (Formula.of(a) / b).expr


def _gathered(pairs: Iterable[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
    groups: dict[Expr, list[Expr]] = {}
    for function, coefficient in pairs:
        groups.setdefault(function, []).append(coefficient)
    return {function: sum_of(*coefficients) for function, coefficients in groups.items()}


def _line(expr: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """Its value at zero and its slope."""
    found = parts(expr, x)
    return (found.get(S.One, S.Zero), found[x]) if found.keys() - {S.One} == {x} else None


def irreducible(powers: Iterable[Power], *variables: Symbol) -> Iterator[Power]:
    """The factors that hold the variables, taken apart as far as they go."""
    for base, exponent in powers:
        exponent = unheld(exponent)
        if not holds(base, *variables):
            if holds(exponent, *variables):
                yield base, exponent
        elif isinstance(base, sympy.Abs):
            yield from irreducible([(base.args[0], exponent)], *variables)
        elif base.is_Mul or base.is_Pow or isinstance(base, sympy.exp):
            inner = Formula.of(base).powers.items()
            yield from irreducible(((b, _times(e, exponent)) for b, e in inner), *variables)
        elif base.is_Add and not all(t in variables or not holds(t, *variables) for t in _bare_terms(base)):
            yield from _factored(base, exponent, variables)
        else:
            yield base, exponent


def _bare_terms(total: Expr) -> Iterator[Expr]:
    return (term.as_coeff_Mul()[1] for term in total.args)


def _factored(total: Expr, exponent: Expr, variables: tuple[Symbol, ...]) -> Iterator[Power]:
    for factor, times in factors(total)[1]:
        if not factor.is_Add:
            yield from irreducible([(factor, times * exponent)], *variables)
        elif holds(factor, *variables):
            yield factor, times * exponent


def _opened(powers: Iterable[Power], k: Symbol) -> Iterator[Power]:
    for base, exponent in irreducible(powers, k):
        if isinstance(base, sympy.factorial | sympy.binomial | sympy.beta) and holds(base, k):
            yield from irreducible([(open_gammas(base), exponent)], k)
        else:
            yield base, exponent


def _log_terms(powers: Iterable[Power], x: Symbol, facts: Facts) -> Iterator[Feature]:
    for base, exponent in irreducible(powers, x):
        if not holds(base, x):
            exponent = expand_logs(exponent, facts) if holds(exponent, sympy.log) else exponent
            scale = S.One if base is S.Exp1 else sympy.log(base)
            for function, coefficient in parts(exponent, x).items():
                if isinstance(function, sympy.log):
                    yield from _log_terms([(function.args[0], _times(scale, coefficient))], x, facts)
                elif function is not S.One:
                    yield _feature(function, _times(scale, coefficient), x, facts)
        elif holds(exponent, x):
            yield _feature(exponent * sympy.log(base), S.One, x, facts)
        elif base.is_Add or base == x:
            yield from _log_of_sum(base, exponent, x, facts)
        else:
            yield Feature(("log", substitute(base, {x: _ANY_VARIABLE})), (), exponent)


def _log_of_sum(total: Expr, weight: Expr, x: Symbol, facts: Facts) -> Iterator[Feature]:
    """log(x + c), log((x - m)² + c), or log(1 + c g(x))."""
    found = parts(total, x)
    constant = found.pop(S.One, S.Zero)
    if found.keys() == {x}:
        yield Feature("root", (_over(constant, found[x]),), weight)
    elif found.keys() <= {x, x**2}:
        yield Feature("quadratic", _vertex(found[x**2], found.get(x, S.Zero), constant), weight)
    elif len(found) == 1 and constant != 0:
        ((function, coefficient),) = found.items()
        kind, inside, c = _feature(function, _over(coefficient, constant), x, facts)
        if kind == "exp" and looks_negative(inside[0]):
            yield Feature("power", (S.One,), weight * inside[0])
            inside, c = (-inside[0],), 1 / c
        yield Feature(("log of one plus", kind), (*inside, c), weight)
    else:
        yield Feature(("log", substitute(total, {x: _ANY_VARIABLE})), (), weight)


def _vertex(a: Expr, b: Expr, c: Expr) -> tuple[Expr, Expr]:
    """The m and r of ax² + bx + c = a[(x - m)² + r].

    The terms of c that take no part in the square stay apart, so that r reads as a sum of squares:
    (S + kn(ȳ - μ)²/(k + n))/(k + n).
    """
    a, b, c = map(expand, (a, b, c))
    centres = _letters(b) - _letters(a)
    apart = sum_of(*(term for term in Add.make_args(c) if not centres & _letters(term)))
    centre, between = _product(-b / (2 * a)), (c - apart - b * b / (4 * a)) / a
    if apart == 0 or _product(between) == 0 or (apart + between).is_number:
        return centre, _product(apart / a + between)
    whole = Formula.of(_product(apart / a))
    common = Formula({f: e for f, e in whole.powers.items() if _letters(f) <= _letters(a)})
    return centre, (common * (whole / common + _product(between / common.expr))).expr


def _letters(expr: Expr) -> set[Expr]:
    """Its symbols and statistics, but not what is inside those."""
    if expr.is_Add or expr.is_Mul or expr.is_Pow:
        return set().union(*map(_letters, expr.args))
    return set() if expr.is_Rational else {expr}


def _product(expr: Expr) -> Expr:
    number, found = factors(expr)
    return (Formula({factor: S(times) for factor, times in found}) * number).expr


def _feature(function: Expr, weight: Expr, x: Symbol, facts: Facts) -> Feature:
    """weight × function, as a multiple of x^c, e^(cx), |x + c|, or of something with no free constant."""
    base, exponent = (function.base, function.exp) if function.is_Pow else (function, S.One)
    if base.is_Mul and not holds(exponent, x):
        constant, varying = Term.of(function, facts).split(x)
        if list(varying.powers) == [x]:
            base, exponent, weight = x, varying.powers[x], weight * constant.expr
    if base == x and not holds(exponent, x):
        return Feature("power", (exponent,), weight)
    if isinstance(function, sympy.exp | sympy.Abs) and (line := _line(function.args[0], x)):
        offset, slope = line
        if isinstance(function, sympy.exp):
            return Feature("exp", (slope,), weight * sympy.exp(offset))
        return Feature("distance", (_over(offset, slope),), weight * Term.of(sympy.Abs(slope), facts).expr)
    return Feature(substitute(function, {x: _ANY_VARIABLE}), (), weight)
