"""The product of a density over a sample, collapsed into statistics."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.rational import expand, linear_parts
from symbayes.algebra.ring import raised
from symbayes.algebra.solve import end_of, is_lower_end, isolate
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Total, index_of
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.errors import NoClosedForm
from symbayes.models.model import Plate


def running(expr: Expr, plate: Plate) -> list[Symbol]:
    """The symbols in expr that change from one member of the plate to the next."""
    found = (s for s in expr.free_symbols if s == plate.index or index_of(s) == plate.index.name)
    return sorted(found, key=lambda s: s.name)


def collapse(density: Expr, plate: Plate, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    """∏ density over the plate, with the unknowns taken out of the product wherever they can be."""
    term = Term.of(density, facts)
    varying = running(density, plate)
    # y^θ is e^(θ log y), and a constant raised to the same θ joins it, so that one statistic comes out.
    logged = any(b.has(*varying) and e.has(*unknowns) for b, e in term.powers.items())
    exponent, outside, inside, opaque = (
        S.Zero,
        [(Term(term.coefficient, {}, facts) ** plate.size).expr],
        [],
        [],
    )
    for base, power in term.powers.items():
        if base is S.Exp1:
            exponent += power
            continue
        if logged and not base.has(*unknowns) and power.has(*unknowns):
            power, unknown = power.as_independent(*unknowns, as_Add=True)
            exponent += unknown * log_of(base, facts)
        if not base.has(*varying):
            outside.append(raised(base, total(power, plate, unknowns, facts)))
        else:
            (opaque if base.has(*unknowns) or power.has(*unknowns) else inside).append(raised(base, power))
    products = (_product(Mul(*group), plate) for group in (inside, opaque))
    return Mul(*outside, *products, sympy.exp(total(exponent, plate, unknowns, facts)))


def _product(factor: Expr, plate: Plate) -> Expr:
    if factor == 1:
        return factor
    base, power = factor.as_base_exp()
    return Prod(factor, *plate) if running(power, plate) else Prod(base, *plate) ** power


def total(summand: Expr, plate: Plate, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    """Σ summand over the plate, as a sum of statistic × function of the unknowns."""
    if not running(summand, plate):
        return plate.size * summand
    parts = linear_parts(summand, *unknowns) if unknowns else {S.One: summand}
    tangled = Add(*(c * f for f, c in parts.items() if running(f, plate)))
    apart = Add(*(_statistic(c, plate, facts) * f for f, c in parts.items() if not running(f, plate)))
    return _centred(apart) + (Total(tidy(tangled, facts), *plate) if tangled != 0 else S.Zero)


def _statistic(summand: Expr, plate: Plate, facts: Facts) -> Expr:
    """Constants come out. A linear summand is split, Σ(1 - y) = n - Σy; any other is kept whole."""
    varying = running(summand, plate)
    if not varying:
        return plate.size * summand
    parts = linear_parts(summand, *varying)
    if all(f.is_Atom or isinstance(f, sympy.KroneckerDelta) for f in parts):
        return Add(*(c * (plate.size if f is S.One else Total(f, *plate)) for f, c in parts.items()))
    constant, kernel = Term.of(summand, facts).split(*varying)
    return constant.expr * Total(tidy(kernel.expr, facts), *plate)


def _centred(expr: Expr) -> Expr:
    """Where Σf and Σf² both appear, write Σf² = Σ(f - f̄)² + n f̄²."""
    totals = expr.atoms(Total)
    values = {}
    for first in totals:
        second = Total(first.summand**2, first.index, first.size)
        if second in totals:
            mean = Mean(*first.args)
            values[first] = first.size * mean
            values[second] = (
                Total((first.summand - mean) ** 2, first.index, first.size) + first.size * mean**2
            )
    return substitute(expr, values)


def multiplied_out(expr: Expr, facts: Facts) -> Expr:
    """With means written as sums, and sums of polynomials split: Σ(y - ȳ)² is Σy² - (Σy)²/n."""
    if not isinstance(expr, Total | Mean):
        return substitute(
            expr, {arg: multiplied_out(arg, facts) for arg in expr.args if arg.has(Total, Mean)}
        )
    plate, summand = Plate(expr.index, expr.size), multiplied_out(expr.summand, facts)
    sealed = {inner: sympy.Dummy() for inner in summand.atoms(Total)}
    summand = substitute(summand, sealed)
    parts = linear_parts(summand, *running(summand, plate))
    summed = Add(*(c * (plate.size if f is S.One else Total(f, *plate)) for f, c in parts.items()))
    return substitute(summed, {d: inner for inner, d in sealed.items()}) / (
        plate.size if isinstance(expr, Mean) else 1
    )


def for_all(condition: Condition, plate: Plate, unknowns: Sequence[Symbol], facts: Facts) -> list[Condition]:
    """What a condition on every member says of an unknown: θ > y[i] for all i is θ > max(y)."""
    varying = running(condition.expr, plate)
    if not varying:
        return [condition]
    x = next(u for u in unknowns if condition.expr.has(u))
    found = isolate(condition, x, facts)
    if (
        found is None
        or len(found) > 1
        or any(running(c.expr, plate) and not c.expr.has(x) for f in found for c in f)
    ):
        raise NoClosedForm(f"No rule says what {condition.relational()} for the whole sample means for {x}.")
    if not found:
        return [Condition(S.NegativeOne, ">")]
    return [_for_the_extreme(c, x, plate, varying) if c.expr.has(*varying) else c for c in found[0]]


def _for_the_extreme(bound: Condition, x: Symbol, plate: Plate, varying: list[Symbol]) -> Condition:
    constant, changing = expand(end_of(bound, x)).as_independent(*varying, as_Add=True)
    if is_lower_end(bound, x):
        return Condition(x - constant - Greatest(changing, *plate), bound.relation)
    return Condition(constant + Least(changing, *plate) - x, bound.relation)
