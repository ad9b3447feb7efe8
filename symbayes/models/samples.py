"""The product of a density over a sample, collapsed into statistics."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol

from symbayes.algebra.build import apart, power, product, substitute, sum_of
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.rational import expand, linear_parts
from symbayes.algebra.solve import end_of, is_lower_end, isolate
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Total, element, index_of, vector_of
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.errors import NoClosedForm
from symbayes.models.model import Plate


def running(expr: Expr, plate: Plate) -> list[Symbol]:
    """The symbols in expr that change from one member of the plate to the next."""
    found = (s for s in symbols_of(expr) if s == plate.index or index_of(s) == plate.index.name)
    return sorted(found, key=lambda s: s.name)


def flattened(term: Expr) -> Expr:
    """k/v for 1/(v/k)."""
    factors = Mul.make_args(term)
    nested = [f.is_Pow and f.exp.is_Integer and (f.base.is_Mul or f.base.is_Pow) for f in factors]
    if not any(nested):
        return term
    return product(
        *(flattened(f.base) ** f.exp if deep else f for f, deep in zip(factors, nested, strict=True))
    )


def numbering(expr: Basic, plate: Plate, j: int) -> dict[Basic, Basic]:
    """What turns an expression in the i-th member into one in the j-th."""
    return {s: S(j) if s == plate.index else element(vector_of(s), j) for s in running(expr, plate)}


def collapse(density: Expr, plate: Plate, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    """∏ density over the plate, with the unknowns taken out of the product wherever they can be.

    A sum of squares about an unknown is left for `separated`.
    """
    term, varying = Term.of(density, facts), running(density, plate)
    # y^θ is e^(θ log y), and a constant raised to the same θ joins it, so that one statistic comes out.
    logged = any(holds(b, *varying) and holds(e, *unknowns) for b, e in term.powers.items())
    exponent = term.powers.get(S.Exp1, S.Zero)
    outside = [(Term(term.coefficient, {}, facts) ** plate.size).expr]
    known: list[Expr] = []
    tangled: list[Expr] = []
    for base, degree in term.without(S.Exp1).powers.items():
        if logged and not holds(base, *unknowns) and holds(degree, *unknowns):
            degree, unknown = degree.as_independent(*unknowns, as_Add=True)
            exponent += unknown * log_of(base, facts)
        if not holds(base, *varying):
            outside.append(power(base, total(degree, plate, unknowns, facts)))
        elif isinstance(base, Prod) and base.index != plate.index and degree == 1:
            outside.append(Prod(collapse(base.summand, plate, unknowns, facts), base.index, base.size))
        else:
            (tangled if holds(base, *unknowns) or holds(degree, *unknowns) else known).append(
                power(base, degree)
            )
    products = (_product(product(*group), plate) for group in (known, tangled))
    return product(*outside, *products, power(S.Exp1, _summed_exponent(exponent, plate, unknowns, facts)))


def _product(factor: Expr, plate: Plate) -> Expr:
    if factor == 1:
        return factor
    base, degree = factor.as_base_exp()
    return Prod(factor, *plate) if running(degree, plate) else Prod(base, *plate) ** degree


def _summed_exponent(exponent: Expr, plate: Plate, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    squares, others = [], []
    for term in map(flattened, Add.make_args(exponent)):
        constant, varying = apart(term, running(term, plate))
        if any(_is_a_square(f) and holds(f, *unknowns) for f in Mul.make_args(varying)):
            squares.append(constant * Total(varying, *plate))
        else:
            others.append(term)
    return sum_of(*squares, total(sum_of(*others), plate, unknowns, facts))


def _is_a_square(factor: Expr) -> bool:
    return factor.is_Pow and factor.exp == 2 and factor.base.is_Add


def separated(value: Expr, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    """With the unknowns taken out of the sums of squares in an exponent."""

    def opened(term: Expr) -> Expr:
        constant, sums = apart(term, [s for s in atoms(term, Total) if holds(s, *unknowns)])
        if not isinstance(sums, Total):
            return term
        plate = Plate(sums.index, sums.size)
        found = _centred(sums.summand, plate, unknowns) or total(sums.summand, plate, unknowns, facts)
        return sum_of(*(constant * part for part in Add.make_args(found)))

    exponentials = [f for f in Mul.make_args(value) if isinstance(f, sympy.exp)]
    return substitute(
        value, {f: power(S.Exp1, sum_of(*map(opened, Add.make_args(f.args[0])))) for f in exponentials}
    )


def _centred(square: Expr, plate: Plate, unknowns: Sequence[Symbol]) -> Expr | None:
    """Σ(y - μ)² = n(ȳ - μ)² + Σ(y - ȳ)², and likewise with covariates beside an unknown intercept."""
    if not _is_a_square(square):
        return None
    slopes = linear_parts(square.base, *running(square, plate))
    intercept = slopes.pop(S.One, S.Zero)
    if not holds(intercept, *unknowns) or any(holds(f, *unknowns) for f in slopes):
        return None
    means = {f: Mean(f, *plate) for f in slopes}
    spread = (
        slopes[f] * slopes[g] * Total((f - means[f]) * (g - means[g]), *plate) for f in slopes for g in slopes
    )
    return sum_of(plate.size * sum_of(intercept, *(c * means[f] for f, c in slopes.items())) ** 2, *spread)


def total(summand: Expr, plate: Plate, unknowns: Sequence[Symbol], facts: Facts) -> Expr:
    """Σ summand over the plate, as a sum of statistic × function of the unknowns."""
    if not running(summand, plate):
        return plate.size * summand
    parts = linear_parts(summand, *unknowns) if unknowns else {S.One: summand}
    tangled = sum_of(*(c * f for f, c in parts.items() if running(f, plate)))
    outside = sum_of(*(_statistic(c, plate, facts) * f for f, c in parts.items() if not running(f, plate)))
    return outside + (Total(tidy(tangled, facts), *plate) if tangled != 0 else S.Zero)


def _statistic(summand: Expr, plate: Plate, facts: Facts) -> Expr:
    """Constants come out. A linear summand is split, Σ(1 - y) = n - Σy; any other is kept whole."""
    varying = running(summand, plate)
    if not varying:
        return plate.size * summand
    parts = linear_parts(summand, *varying)
    if all(f.is_Atom or isinstance(f, sympy.KroneckerDelta) for f in parts):
        return summed(parts, plate)
    constant, kernel = Term.of(summand, facts).split(*varying)
    return constant.expr * Total(tidy(kernel.expr, facts), *plate)


def summed(parts: Mapping[Expr, Expr], plate: Plate) -> Expr:
    """Σ over the plate of a linear combination, given as {function: coefficient}."""
    return sum_of(*(c * (plate.size if f is S.One else Total(f, *plate)) for f, c in parts.items()))


def multiplied_out(expr: Expr, facts: Facts) -> Expr:
    """With means written as sums, and sums of polynomials split: Σ(y - ȳ)² is Σy² - (Σy)²/n."""
    if not isinstance(expr, Total | Mean):
        return substitute(
            expr, {arg: multiplied_out(arg, facts) for arg in expr.args if holds(arg, Total, Mean)}
        )
    plate, summand = Plate(expr.index, expr.size), multiplied_out(expr.summand, facts)
    sealed = {inner: sympy.Dummy() for inner in atoms(summand, Total)}
    summand = substitute(summand, sealed)
    split = summed(linear_parts(summand, *running(summand, plate)), plate)
    result = substitute(split, {dummy: inner for inner, dummy in sealed.items()})
    return result / plate.size if isinstance(expr, Mean) else result


def sifted(expr: Basic) -> Basic:
    """∏ f(k)^[k = j] is f(j), for a number j within the product's range."""
    values = {}
    for whole in atoms(expr, Prod):
        base, degree = whole.summand.as_base_exp()
        if isinstance(degree, sympy.KroneckerDelta) and whole.index in degree.args:
            j = sum_of(*degree.args) - whole.index
            if j.is_Integer:
                values[whole] = substitute(base, numbering(base, Plate(whole.index, whole.size), int(j)))
    return substitute(expr, values)


def for_all(condition: Condition, plate: Plate, unknowns: Sequence[Symbol], facts: Facts) -> list[Condition]:
    """What a condition on every member says of an unknown: θ > y[i] for all i is θ > max(y)."""
    varying = running(condition.expr, plate)
    if not varying:
        return [condition]
    x = next(u for u in unknowns if holds(condition.expr, u))
    found = isolate(condition, x, facts)
    if (
        found is None
        or len(found) > 1
        or any(running(c.expr, plate) and not holds(c.expr, x) for f in found for c in f)
    ):
        raise NoClosedForm(f"No rule says what {condition.relational()} for the whole sample means for {x}.")
    if not found:
        return [Condition(S.NegativeOne, ">")]
    return [_for_the_extreme(c, x, plate, varying) if holds(c.expr, *varying) else c for c in found[0]]


def _for_the_extreme(bound: Condition, x: Symbol, plate: Plate, varying: list[Symbol]) -> Condition:
    constant, changing = expand(end_of(bound, x)).as_independent(*varying, as_Add=True)
    if is_lower_end(bound, x):
        return Condition(x - constant - Greatest(changing, *plate), bound.relation)
    return Condition(constant + Least(changing, *plate) - x, bound.relation)
