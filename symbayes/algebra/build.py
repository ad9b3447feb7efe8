"""Build expressions without SymPy's slow or explosive automatic evaluation."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from functools import cmp_to_key, lru_cache, reduce
from math import comb, factorial, gcd, prod
from typing import Any

import sympy
from flint import fmpz
from sympy import Add, Basic, Expr, Mul, Pow, Rational, S, Symbol, Tuple
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

from symbayes.algebra.contents import holds, is_number, symbols_of
from symbayes.errors import NoClosedForm

# Products of exact numbers must stay below the 4,300 digits that Python will print.
LARGEST_FACTORIAL = 400
LARGEST_POWER_BITS = 2500
# Beyond this, ψ(n) is shorter than the fraction that it works out to.
LARGEST_DIGAMMA = 20

_FACTORIAL_LIKE = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.loggamma, sympy.polygamma)
# At whole numbers SymPy expands the first two into long sums that cancel.
_NEVER_EVALUATED = (sympy.lowergamma, sympy.uppergamma, sympy.beta, sympy.expint)
_EVALUATED_ON_NUMBERS = (
    *_FACTORIAL_LIKE,
    sympy.Abs,
    sympy.Max,
    sympy.Min,
    sympy.floor,
    sympy.ceiling,
    sympy.log,
)
# SymPy turns erfc(-z) into 2 - erfc(z), which cancels, and spends 50 ms on each polylogarithm.
_EVALUATED_AT_THE_ENDS = (sympy.erfc, sympy.polylog, sympy.besseli, sympy.besselk, sympy.Ei, sympy.lerchphi)
_ODD = (sympy.erf, sympy.erfinv, sympy.atan, sympy.asin, sympy.sin, sympy.tan, sympy.sinh, sympy.tanh)
NOT_FINITE = (S.ComplexInfinity, S.Infinity, S.NegativeInfinity, S.NaN)
_CANONICAL_ORDER = cmp_to_key(Basic.compare)


class Held(Expr):
    """A rational number that is kept from taking part in exact arithmetic, as in Γ(3000001) or 0.3^1000000.

    `sympy.N` sees through it, and `doit` releases it.
    """

    is_commutative = True
    is_extended_real = True
    is_finite = True

    def doit(self, **hints: Any) -> Expr:
        return self.args[0]

    def _eval_evalf(self, prec: int) -> Expr:
        return self.args[0]._eval_evalf(prec)

    def _sympystr(self, printer: Any) -> str:
        return printer.parenthesize(self.args[0], 1000, strict=True)

    _latex = _sympystr


@lru_cache(maxsize=1024)
def ratio(top: int, bottom: int = 1) -> Rational:
    """The rational number, for a positive `bottom`."""
    common = gcd(top, bottom)
    return Rational.from_coprime_ints(top // common, bottom // common)


@lru_cache(maxsize=8192)
def unevaluated(kind: Any, *arguments: Basic) -> Expr:
    """`kind(*arguments, evaluate=False)`. Equal results are mostly one object, which compares at once."""
    made = Basic.__new__(kind, *arguments)
    if kind in (Add, Mul, Pow):
        made.is_commutative = True
    elif issubclass(kind, sympy.Function):
        made.nargs = S.Naturals0
    elif not issubclass(kind, Relational):
        return kind(*arguments, evaluate=False)
    return made


def base_and_exponent(expr: Expr) -> tuple[Expr, Expr]:
    if expr.is_Pow:
        base, exponent = expr.args
        return base, exponent.args[0] if type(exponent) is Held else exponent
    return (S.Exp1, expr.args[0]) if type(expr) is sympy.exp else (expr, S.One)


def sum_of(*terms: Expr) -> Expr:
    """The same as `Add`."""
    if len(terms) == 1 and not terms[0].is_Add:
        return terms[0]
    return _sum_of(*terms)


@lru_cache(maxsize=8192)
def _sum_of(*terms: Expr) -> Expr:
    multiples: dict[tuple[Expr, ...], tuple[int, int]] = {}
    for whole in terms:
        for term in whole.args if whole.is_Add else (whole,):
            factors = term.args if term.is_Mul else (term,)
            number = factors[0]
            if number.is_Rational:
                p, q, factors = number.p, number.q, factors[1:]
            elif number.is_Number or number is S.ComplexInfinity:
                return reduce(operator.add, terms) if all(t.is_Number for t in terms) else Add(*terms)
            else:
                p = q = 1
            if earlier := multiples.get(factors):
                p, q = p * earlier[1] + earlier[0] * q, q * earlier[1]
                common = gcd(p, q)
                p, q = p // common, q // common
            multiples[factors] = p, q
    constant = multiples.pop((), (0, 1))
    found = [_joined(Mul, factors, p, q) for factors, (p, q) in multiples.items() if p]
    found.sort(key=_CANONICAL_ORDER)
    return _joined(Add, tuple(found), *constant)


def _joined(kind: Any, parts: tuple[Expr, ...], p: int, q: int) -> Expr:
    """The sum or product of the number p/q and parts that are already in order."""
    if not parts or p != (0 if kind is Add else q):
        parts = (ratio(p, q), *parts)
    return parts[0] if len(parts) == 1 else unevaluated(kind, *parts)


def successor(expr: Expr) -> Expr:
    return sum_of(expr, S.One)


def one_minus(expr: Expr) -> Expr:
    return difference(S.One, expr)


def difference(left: Expr, right: Expr) -> Expr:
    return left if right is S.Zero else sum_of(left, negative(right))


def power(base: Expr, exponent: Expr) -> Expr:
    """The same as `Pow`, which asks SymPy's assumptions about both even where nothing can simplify."""
    if base is S.One or exponent is S.Zero:
        return S.One
    return base if exponent is S.One else _power(base, exponent)


@lru_cache(maxsize=8192)
def _power(base: Expr, exponent: Expr) -> Expr:
    if base is S.Exp1:
        return exponential(exponent)
    if base is S.Zero and not is_number(exponent):
        return unevaluated(Pow, base, exponent)  # SymPy would turn 0^(-w) into zoo^w.
    if base.is_Rational and exponent.is_Rational:
        return _of_numbers(base, exponent)
    if exponent.is_Integer and base.is_Mul:
        return product(*[power(factor, exponent) for factor in base.args])
    inner, times = base_and_exponent(base)
    if times is not S.One and (
        exponent.is_Integer or (base.is_Pow and times.is_Rational and abs(times.p) < times.q)
    ):
        return power(inner, product(times, exponent))
    plain = exponent.is_Rational or not (is_number(exponent) or holds(exponent, sympy.log))
    if exponent.is_Rational and base.is_Mul and (free := [f for f in base.args if _is_plainly_positive(f)]):
        rest = product(*[f for f in base.args if f not in free])
        return product(*[power(factor, exponent) for factor in (*free, rest)])
    modulus = type(base) is sympy.Abs and not exponent.is_Integer and not is_number(base)
    return unevaluated(Pow, base, exponent) if plain and (modulus or _is_inert(base)) else Pow(base, exponent)


def _of_numbers(base: Rational, exponent: Rational) -> Expr:
    p, q, n = base.p, base.q, exponent.p
    huge = max(p.bit_length(), q.bit_length()) * abs(n) > LARGEST_POWER_BITS * exponent.q or exponent.q > 12
    if huge and abs(p) not in (0, q):
        return unevaluated(Pow, base, Held(exponent))
    if not p:
        return S.Zero if n > 0 else S.ComplexInfinity
    if exponent.q > 1:
        return _root(p, q, n, exponent.q)
    p, q = (p, q) if n > 0 else (q, p) if p > 0 else (-q, -p)
    return ratio(p ** abs(n), q ** abs(n))


def _root(p: int, q: int, n: int, order: int) -> Expr:
    """(p/q)^(n/order). A square root is left as a rational times the root of a square-free whole number."""
    if p < 0 or order > 2:
        return ratio(p, q) ** ratio(n, order)
    outside = inside = 1
    for prime, times in fmpz(p * q).factor_smooth(16):
        root, rest = prime.sqrtrem() if times % 2 else (1, 0)
        outside *= int(prime ** (times // 2) * (1 if rest else root))
        inside *= int(prime) if rest else 1
    scale = product(_of_numbers(ratio(p, q), ratio(n // 2)), ratio(outside, q))
    return scale if inside == 1 else product(scale, unevaluated(Pow, ratio(inside), S.Half))


def _is_plainly_positive(factor: Expr) -> bool:
    base, exponent = base_and_exponent(factor)
    return exponent.is_Rational and (base is S.Pi or (base.is_Rational and base.p > 0))


def _is_inert(base: Expr) -> bool:
    """Whether SymPy would leave every power of it alone."""
    if base.is_Rational:
        return base.p > 0
    if base.is_Mul:
        return not any(map(is_number, base.args))
    if base.is_Pow:
        return not is_number(base) and _is_inert(base.base)
    return not is_number(base) if base.is_Add else base is S.Pi or type(base)._eval_power is Expr._eval_power


def product(*factors: Expr) -> Expr:
    """The same as `Mul`, but with all the exponents of equal bases added."""
    if len(factors) == 2:
        a, b = factors
        if a.is_Rational and b.is_Rational:
            return ratio(a.p * b.p, a.q * b.q)
        if a is S.One or b is S.One:
            factors = (b if a is S.One else a,)
    return factors[0] if len(factors) == 1 and not factors[0].is_Mul else _product(*factors)


@lru_cache(maxsize=8192)
def _product(*factors: Expr) -> Expr:
    p = q = 1
    roots: list[Expr] = []
    others: dict[Expr, Expr] = {}
    merged: dict[Expr, list[Expr]] = {}
    for whole in factors:
        for factor in whole.args if whole.is_Mul else (whole,):
            if factor.is_Rational:
                p, q = p * factor.p, q * factor.q
                continue
            if factor.is_Number or factor is S.ComplexInfinity or factor is S.ImaginaryUnit:
                return Mul(*factors)
            base, exponent = (factor, S.One) if factor.is_Symbol else base_and_exponent(factor)
            if base.is_Rational and factor.exp.is_Rational:
                roots.append(factor)
            elif base in others:
                merged.setdefault(base, [base_and_exponent(others[base])[1]]).append(exponent)
            else:
                others[base] = factor
    if merged:
        others |= {base: power(base, sum_of(*exponents)) for base, exponents in merged.items()}
        return product(ratio(p, q), *roots, *others.values())
    if len(roots) > 1:
        square = all(root.exp is S.Half and root.base.is_Integer and root.base.p > 0 for root in roots)
        joined = _root(prod(root.base.p for root in roots), 1, 1, 2) if square else Mul(*roots)
        number, rest = joined.as_coeff_Mul()
        p, q, roots = p * number.p, q * number.q, [] if rest is S.One else list(Mul.make_args(rest))
    found = [*others.values(), *roots]
    if not p:
        return S.NaN if any(holds(factor, *NOT_FINITE) for factor in found) else S.Zero
    if len(found) == 1 and found[0].is_Add and p != q:
        return sum_of(*[product(ratio(p, q), term) for term in found[0].args])
    found.sort(key=_CANONICAL_ORDER)
    return _joined(Mul, tuple(found), p, q)


def apart(term: Expr, symbols: Sequence[Symbol]) -> tuple[Expr, Expr]:
    """The factors free of the symbols, and the others."""
    factors = Mul.make_args(term)
    varying = [f for f in factors if holds(f, *symbols)]
    return product(*(f for f in factors if f not in varying)), product(*varying)


def negative(expr: Expr) -> Expr:
    if expr.is_Mul and (number := expr.args[0]).is_Rational:
        return _joined(Mul, expr.args[1:], -number.p, number.q)
    return product(S.NegativeOne, expr)


def signed(side: int, expr: Expr) -> Expr:
    """`side` × expr, for a side of 1 or -1."""
    return expr if side > 0 else negative(expr)


def reciprocal(expr: Expr) -> Expr:
    return power(expr, S.NegativeOne)


def square(expr: Expr) -> Expr:
    return power(expr, ratio(2))


def square_root(expr: Expr) -> Expr:
    return power(expr, S.Half)


def quotient(top: Expr, bottom: Expr) -> Expr:
    return product(top, power(bottom, S.NegativeOne))


def exponential(exponent: Expr) -> Expr:
    """The same as `exp`: a term c log u of the exponent, for a rational c, comes down as u^c."""
    if exponent.is_Rational:
        return (
            S.One if exponent is S.Zero else S.Exp1 if exponent is S.One else unevaluated(sympy.exp, exponent)
        )
    if is_number(exponent):
        return sympy.exp(exponent)
    terms = (
        {term: term.as_coeff_Mul() for term in Add.make_args(exponent)} if holds(exponent, sympy.log) else {}
    )
    powers = {term: power(f.args[0], c) for term, (c, f) in terms.items() if type(f) is sympy.log}
    if not powers:
        return unevaluated(sympy.exp, exponent)
    return product(*powers.values(), exponential(sum_of(*(term for term in terms if term not in powers))))


def looks_negative(expr: Expr) -> bool:
    """Whether it reads better with a minus taken out: true of exactly one of a - b and b - a."""
    if not expr.is_Add:
        first = expr.args[0] if expr.is_Mul else expr
        return first.p < 0 if first.is_Rational else bool(first.is_Number and first.is_extended_negative)
    if balance := sum(1 if looks_negative(term) else -1 for term in expr.args):
        return balance > 0
    return looks_negative(min(expr.args, key=_precedence))


@lru_cache(maxsize=1024)
def _precedence(term: Expr) -> tuple[Any, ...]:
    """Terms in the order of their letters, the highest powers first and numbers last."""
    factors = Mul.make_args(term.as_coeff_Mul()[1])
    letters = sorted(
        (b.name, -e.p) for b, e in map(base_and_exponent, factors) if b.is_Symbol and e.is_Integer
    )
    names = sorted(symbol.name for symbol in symbols_of(term))
    return [*letters, ("~", 0)], [*names, "~"], term.is_Rational, _CANONICAL_ORDER(product(*factors))


def call(function: Any, *arguments: Basic) -> Basic:
    """`function(*arguments)`, evaluated only where that is quick and leaves it readable."""
    if function is Pow:
        return power(*arguments)
    if function is sympy.exp:
        return exponential(*arguments)
    if function is Add or function is Mul:
        return sum_of(*arguments) if function is Add else product(*arguments)
    if function is sympy.And:
        return all_of(*arguments)
    if function in _EVALUATED_AT_THE_ENDS:
        at_an_end = arguments[-1] in (S.Zero, S.Infinity, S.NegativeInfinity)
        return function(*arguments) if at_an_end else unevaluated(function, *arguments)
    numbers = all(map(is_number, arguments))
    if function is sympy.gamma and (exact := _gamma(arguments[0])) is not None:
        return exact
    if function is sympy.binomial and all(a.is_Integer and 0 <= a.p <= LARGEST_FACTORIAL for a in arguments):
        return ratio(comb(*(a.p for a in arguments)))
    if function in _FACTORIAL_LIKE and numbers:
        most = LARGEST_DIGAMMA if function is sympy.polygamma else LARGEST_FACTORIAL
        held = [Held(a) if a.is_Rational and abs(a.p) > most * a.q else a for a in arguments]
        few = function is sympy.binomial and arguments[1].is_Integer and arguments[1] <= 50
        return (
            function(*arguments) if few else function(*held, evaluate=not any(holds(a, Held) for a in held))
        )
    if function is sympy.log and (arguments[0] is S.Pi or (arguments[0].is_Integer and arguments[0].p > 1)):
        return unevaluated(function, *arguments)
    if function in _NEVER_EVALUATED or (function in _EVALUATED_ON_NUMBERS and not numbers):
        return unevaluated(function, *arguments)
    if (
        function in _ODD
        and not numbers
        and not arguments[0].is_Add
        and not holds(arguments[0], sympy.Function)
    ):
        side = -1 if looks_negative(arguments[0]) else 1
        return signed(side, unevaluated(function, signed(side, arguments[0])))
    if issubclass(function, Relational):
        return _compared(function, *arguments) if numbers else unevaluated(function, *arguments)
    if function is ExprCondPair:
        return Tuple.__new__(ExprCondPair, *arguments)
    if function is sympy.Piecewise:
        return cases(*(pair.args for pair in arguments))
    return function(*arguments)


def all_of(*tests: Basic) -> Basic:
    """The same as `And`, which takes no notice of `evaluate`, and rewrites even a lone test to compare it."""
    return sympy.And(*tests) if len(tests) > 1 else tests[0] if tests else S.true


def _compared(relation: Any, left: Basic, right: Basic) -> Basic:
    if relation is sympy.Eq and left.is_Rational and right.is_Rational:
        return S.true if left == right else S.false
    try:
        return relation(left, right)
    except TypeError:
        raise NoClosedForm(f"{left} and {right} cannot be compared, since one is no real number.") from None


def _gamma(z: Expr) -> Expr | None:
    """Γ(n) = (n - 1)!, and Γ(n + 1/2) = (2n)! √π / (4^n n!)."""
    if not (z.is_Rational and 0 < z.p <= LARGEST_FACTORIAL * z.q):
        return None
    n = z.p // z.q
    if z.q == 2:
        return product(ratio(factorial(2 * n), 4**n * factorial(n)), square_root(S.Pi))
    return ratio(factorial(n - 1)) if z.q == 1 else unevaluated(sympy.gamma, z)


def cases(*branches: tuple[Expr, Basic]) -> Expr:
    """A `Piecewise` of (value, condition) pairs, with the conditions as they are given."""
    kept = []
    for value, condition in branches:
        if condition is not S.false:
            kept.append(Tuple.__new__(ExprCondPair, value, condition))
        if condition is S.true:
            break
    if not kept:
        return S.NaN
    return kept[0].expr if kept[0].cond is S.true else Basic.__new__(sympy.Piecewise, *kept)


def substitute(expr: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """Replace whole subexpressions, all at once. Use this in place of `subs` and `xreplace`."""
    if not values:
        return expr
    if (value := values.get(expr)) is not None:
        return value
    if not (old := expr.args) or type(expr) is Held:
        return expr
    new = [substitute(argument, values) for argument in old]
    return expr if all(map(operator.is_, new, old)) else call(type(expr), *new)
