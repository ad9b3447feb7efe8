"""A product as a lecturer sets it: one radical, one fraction bar, the constant and then the kernel."""

from __future__ import annotations

from math import gcd
from typing import TYPE_CHECKING, NamedTuple

import sympy
from sympy import Expr, Rational, S

from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.statistics import Total
from symbayes.display.arrange import GAMMA_LIKE, Monomial, Power, has_bar, is_negative, monomial, monomials
from symbayes.display.boxes import ONE, OPEN, SMALL_HALF, Box, is_tall, multiplied, slashed
from symbayes.display.glyphs import digits

if TYPE_CHECKING:
    from symbayes.display.layout import Layout


class Factor(NamedTuple):
    """`base`, times `scale` where it is a sum that was turned round or gave up a number, to a power.

    A base that is divided by `under` is a merged quotient, as in (x/s)^k.
    """

    base: Expr
    exponent: Expr
    scale: Rational = S.One
    under: Expr | None = None

    @property
    def power(self) -> Power:
        return Power(self.base, self.exponent)

    def inverted(self) -> Factor:
        return self._replace(exponent=-self.exponent)


def product(page: Layout, term: Monomial, keep_minus: bool = False) -> tuple[bool, Box]:
    """Whether the product is negative, and its magnitude. An exponent will `keep_minus` in front."""
    if not term.powers:
        return term.number.p < 0, page.magnitude(term.number)
    number, factors = _oriented(page, term, keep_minus)
    negative, number = number.p < 0, abs(number)
    if len(factors) == 1 and number is S.One and not (factors[0].exponent.is_Rational and has_bar(term)):
        return negative, page.power(factors[0])
    number, root_above, root_below, factors = _radical(page, number, _merged(_ordered(page, factors)))
    below = [f.inverted() for f in factors if _divides(page, f)]
    rest = [f for f in factors if not _divides(page, f)]
    decimal = None if root_above or root_below else page.coefficient(number, divided=bool(below))
    top = [decimal] if decimal else [page.magnitude(S(number.p))] if number.p != 1 else []
    bottom = [page.magnitude(S(number.q))] if number.q != 1 and not decimal else []

    if not (bottom or below or (root_below and not root_above)):
        return negative, multiplied(top + _boxes(page, rest, root_above, root_below))
    before, above, after = _placed(page, rest, below, bare=not top and not root_above)
    leading = _boxes(page, before, [], [])
    if root_above and root_below:
        leading += _boxes(page, [], root_above, root_below)
        root_above = root_below = []
    if page.flat:
        top, leading = top + leading, []
    fraction = page.fraction(
        multiplied(top + _boxes(page.inline, above, root_above, [])),
        multiplied(bottom + _boxes(page.inline, below, root_below, [])),
    )
    if page.flat and after and fraction == slashed(ONE, digits("2")):
        fraction = SMALL_HALF
    return negative, multiplied([*leading, fraction, *_boxes(page, after, [], [])])


def _oriented(page: Layout, term: Monomial, keep_minus: bool) -> tuple[Rational, list[Factor]]:
    """Turn each sum with a whole exponent the right way round, and take its common number out."""
    factors: list[Factor] = []
    number, free = term.number, None
    for base, exponent in term.powers:
        scale = S.One
        if base.is_Add and exponent.is_Integer and abs(exponent.p) < 20 and base not in page.values:
            # A normal density keeps its (x - 70)², even where x is known to be less.
            is_bell = (
                exponent == 2 and term.number.p < 0 and page.arranger.varies(base) and S.One not in base.args
            )
            direction = None if is_bell else page.arranger.sign(base)
            if direction is None and exponent.p % 2 == 0:
                direction = page.arranger.centred(base) or page.arranger.latest_sign(base)
            elif direction is None:
                direction = page.arranger.centred(base) if keep_minus else None
                free = len(factors)
            terms = monomials(base, page.values)
            common = page.common_number(terms, whole=True, in_fraction=has_bar(term)) * (direction or 1)
            if common is not S.One:
                number, scale = number * common**exponent, 1 / common
        factors.append(Factor(base, exponent, scale))
    if number.p < 0 and free is not None and not keep_minus:
        number, factors[free] = -number, factors[free]._replace(scale=-factors[free].scale)
    return number, factors


def _ordered(page: Layout, factors: list[Factor]) -> list[Factor]:
    """A sum in one letter follows that letter, n(n - 1)p², and a weight precedes its mass, x C(n, x)."""
    if len(factors) < 2:
        return factors
    arranger = page.arranger
    letters = {arranger.ranks(f.base): f.power for f in factors if f.base.is_Symbol and f.exponent is S.One}

    counted = any(isinstance(f.base, sympy.binomial) and arranger.varies(f.base) for f in factors)

    def key(factor: Factor) -> tuple[object, ...]:
        own = arranger.factor_key(factor.power)
        weight = factor.exponent.is_Integer and (factor.base.is_Symbol or factor.base.is_Add)
        if counted and weight and symbols_of(factor.base) <= arranger.variables:
            return 0, 0, own
        follows = factor.base.is_Add and factor.exponent.is_Integer and arranger.ranks(factor.base) in letters
        return (*arranger.factor_key(letters[arranger.ranks(factor.base)]), own) if follows else own

    return sorted(factors, key=key)


def _merged(factors: list[Factor]) -> list[Factor]:
    """x^k s^(-k) as (x/s)^k."""
    symbolic = [f for f in factors if not f.exponent.is_Number and f.base is not S.Exp1]
    for low in [f for f in symbolic if is_negative(f.exponent)] if len(symbolic) > 1 else ():
        opposite = -low.exponent
        highs = [f for f in factors if f.exponent == opposite and f.under is None and f.base is not S.Exp1]
        if len(highs) == 1:
            factors = [f._replace(under=low.base) if f is highs[0] else f for f in factors if f is not low]
    return factors


def _radical(
    page: Layout, number: Rational, factors: list[Factor]
) -> tuple[Rational, list[Factor], list[Factor], list[Factor]]:
    """The number, the radicand's numerator and denominator, and the other factors. √2/2 becomes 1/√2."""
    under_root, radicand, rest = S.One, [], []
    for factor in factors:
        base, exponent = factor.power
        if not exponent.is_Rational or exponent.q == 1:
            rest.append(factor)
        elif exponent.q == 2 and abs(exponent.p) == 1:
            inside = monomial(base, page.values)
            if inside.number.p <= 0 or page.coefficient(inside.number):
                inside = Monomial(S.One, (Power(base, S.One),))
            under_root *= inside.number**exponent.p
            radicand += [Factor(b, e * exponent.p) for b, e in inside.powers]
        elif base.is_Integer and base.p > 1 and exponent.p > 0 and number.q % base.p == 0:
            number *= base
            rest.append(Factor(base, exponent - 1))
        else:
            rest.append(factor)
    if (shared := gcd(under_root.p, number.q)) > 1:
        number, under_root = number * shared, under_root / shared**2
    if under_root is not S.One:
        radicand[:0] = [Factor(S(n), e) for n, e in ((under_root.p, S.One), (under_root.q, -S.One)) if n > 1]
    radicand = _ordered(page, radicand)
    below = [factor.inverted() for factor in radicand if _divides(page, factor)]
    return number, [factor for factor in radicand if not _divides(page, factor)], below, rest


def _divides(page: Layout, factor: Factor) -> bool:
    """A negative power goes under the bar, unless it is an exponential or a kernel's own power."""
    base, exponent = factor.power
    if base is S.Exp1 or not is_negative(exponent):
        return False
    return exponent.is_Integer or not (page.arranger.varies(base) or _holds_fraction(page, factor))


def _holds_fraction(page: Layout, factor: Factor) -> bool:
    return factor.under is not None or any(map(page.is_fraction, monomials(factor.base, page.values)))


def _placed(
    page: Layout, factors: list[Factor], below: list[Factor], bare: bool
) -> tuple[list[Factor], list[Factor], list[Factor]]:
    """What stands before the fraction, on its bar, and after it."""
    arranger = page.arranger
    before = [f for f in factors if isinstance(f.base, sympy.binomial)]
    if any(isinstance(f.base, sympy.binomial) for f in below):
        before = []
    factors = [f for f in factors if f not in before]
    kernel = [f for f in factors if arranger.in_kernel(f.power) and not isinstance(f.base, GAMMA_LIKE)]
    tall = [f for f in factors if _stands_apart(page, f, only_numbers=not below)]
    if any(holds(f.base, Total) for f in below):
        tall = [f for f in tall if not isinstance(f.base, Total)]
    constants = [f for f in factors if f not in kernel and f.base is not S.Exp1]
    customary = any(arranger.in_kernel(f.power) or isinstance(f.base, sympy.factorial) for f in below)
    if all(f.exponent.is_Integer for f in kernel) or (customary and bare and not tall and not constants):
        kernel = []  # 2x/c² and λ^k e^(-λ)/k! stay whole
    after = [f for f in factors if f in kernel or f in tall]
    return before, [f for f in factors if f not in after], after


def _stands_apart(page: Layout, factor: Factor, only_numbers: bool) -> bool:
    """Whether the factor is too tall for a numerator, or is a logarithm that a number multiplies."""
    base, exponent = factor.power
    if base is S.Exp1:
        return page.needs_exp(exponent)
    if not exponent.is_Integer:
        return _holds_fraction(page, factor)
    if base.is_Atom or isinstance(base, GAMMA_LIKE) or base in page.values:
        return False
    if base.is_Add:
        return only_numbers and any(map(has_bar, monomials(base)))
    if isinstance(base, sympy.log):
        return only_numbers and exponent is S.One
    box = page.power(factor)
    return box.level == OPEN and is_tall(box)


def _boxes(
    page: Layout, factors: list[Factor], root_above: list[Factor], root_below: list[Factor]
) -> list[Box]:
    """The factors with the radical among them: √(2π) σ and 2σ√n, and a radical with a fraction first."""
    boxes = [page.power(factor) for factor in factors]
    if root_above:
        inner = page.inline if root_below else page
        radicand = multiplied([inner.power(factor) for factor in root_above])
        if root_below:
            radicand = page.fraction(radicand, multiplied([inner.power(factor) for factor in root_below]))
        last = max(page.arranger.factor_key(factor.power) for factor in root_above)
        numeric = any(not page.arranger.ranks(factor.base) for factor in root_above + root_below)
        limit = (0, 1) if numeric and last[:2] != (1, True) else (1, last[:2] == (1, True), 6)
        place = sum(page.arranger.factor_key(factor.power) < limit for factor in factors)
        boxes.insert(place, page.root(radicand))
    return boxes
