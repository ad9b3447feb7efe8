"""The layout of the tree's nodes, which keep the order and the brackets that their author gave them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy
from sympy import S

from symbayes.algebra.conditions import Condition
from symbayes.display import boxes, functions, numerals, statements, tree
from symbayes.display.boxes import ONE, Box, Fence, Script, added, called, joined, multiplied, relation, row
from symbayes.display.glyphs import known, operator, words
from symbayes.display.normal import with_phi
from symbayes.display.products import Factor
from symbayes.display.tree import Shown, expression

if TYPE_CHECKING:
    from symbayes.display.layout import Layout, Signed


def plain(page: Layout, shown: Shown) -> Signed:
    """A condition, a word, a Python integer or a vector."""
    if isinstance(shown, Condition):
        return page.signed(shown.relational())
    if isinstance(shown, str):
        return False, words(shown)
    if isinstance(shown, int):
        return page.signed(S(shown))
    return False, Fence(boxes.listed([page(item) for item in shown]))


def node(page: Layout, shown: tree.Node) -> Signed:
    match shown:
        case tree.Times():
            return _times(page, shown)
        case tree.Plus():
            terms = [page.signed(term) for term in shown.terms] or [page.signed(S.Zero)]
            return terms[0] if len(terms) == 1 else (False, added(terms))
        case tree.Minus():
            return False, added([page.signed(shown.left), (True, page(shown.right))])
        case tree.Over():
            if shown.denominator is S.One:
                return page.signed(shown.numerator)
            negative, above = page.inline.signed(shown.numerator)
            return negative, page.fraction(above, page.inline(shown.denominator))
        case tree.Filled():
            return _filled(page, shown)
        case tree.Rounded():
            if shown.value in (S.Infinity, S.NegativeInfinity, S.NaN):
                return page.signed(shown.value)
            if shown.places is not None:
                return numerals.to_places(shown.value, shown.places)
            return numerals.rounded(shown.value, page.style.digits)
        case tree.Applied():
            return _applied(page, shown)
    return False, _unsigned(page, shown)


def _unsigned(page: Layout, shown: tree.Node) -> Box:
    match shown:
        case tree.Across(body, x, support):
            sign = functions.SUMMATION if support.discrete else functions.INTEGRAL
            return functions.across(
                sign, page(body), page(x), page.inline(support.lower), page.inline(support.upper)
            )
        case tree.Between(body, _, support):
            ends = page.inline(support.lower), page.inline(support.upper)
            return Script(Fence(page(body), "[]"), *ends, level=boxes.POWER)
        case tree.Derivative(body, x, order):
            return functions.derivative(page, page(body), page(x), order)
        case tree.Differential(x):
            return row(known("d"), page(x), level=boxes.POWER)
        case tree.Equation(sides, sign):
            items = [page(sides[0])]
            for side in sides[1:]:
                if (box := page(side)) != items[-1] or len(sides) == 2:
                    items += (relation(honest(page, sign, side)), box)
            return row(*items, level=boxes.RELATION)
        case tree.Within(x, support):
            return statements.within(page.inline, page(x), support)
        case tree.Named(family, arguments, subject, given):
            if len(arguments) == 1 and isinstance(arguments[0], sympy.Tuple):
                arguments = arguments[0].args
            inner = [(page.inline if expression(a).is_Rational else page)(a) for a in arguments]
            law = called(operator(family), *inner) if arguments else operator(family)
            if subject is None:
                return law
            return joined([statements.conditioned(page(subject), [*map(page, given)]), law], relation("~"))
    return page(shown.expr)


def honest(page: Layout, sign: str, right: Shown) -> str:
    """≈ before a number that rounding changed, and = before one that it did not."""
    if not isinstance(right, tree.Rounded) or sign not in ("=", "≈"):
        return sign
    return "=" if right.value.is_Rational and numerals.as_decimal(right.value, page.style.digits) else "≈"


def _times(page: Layout, times: tree.Times) -> Signed:
    factors = [factor for factor in times.factors if factor is not S.One]
    if not factors:
        return False, ONE
    negative, first = page.signed(factors[0])
    rest = [box for box in map(page, factors[1:]) if box != ONE]
    return negative, multiplied(rest if first == ONE else [first, *rest], times.apart)


def _filled(page: Layout, filled: tree.Filled) -> Signed:
    """Fractions among the values take a slash, unless the formula is a plain sum or product of them."""
    formula = with_phi(filled.formula, page.arranger)
    keys = {old for old, _ in filled.values}
    parts = [factor for term in sympy.Add.make_args(formula) for factor in sympy.Mul.make_args(term)]
    parts = [part.base if part.is_Pow and part.exp.is_Integer and part.exp > 0 else part for part in parts]
    inner = page if all(part in keys or part.is_Integer for part in parts) else page.inline
    return page.but(values={old: inner(new) for old, new in filled.values}).signed(formula)


def _applied(page: Layout, applied: tree.Applied) -> Signed:
    function, arguments = applied.function, applied.arguments
    if function is sympy.Add or function is sympy.Mul:
        return node(page, (tree.Plus if function is sympy.Add else tree.Times)(arguments))
    if function is sympy.sqrt or (function is sympy.Pow and arguments[1] is S.Half):
        return False, page.root(page(arguments[0]))
    if function is sympy.Pow:
        base, exponent = page(arguments[0]), page.script(arguments[1])
        return False, base if exponent == ONE else page.raised(base, exponent)
    if function is sympy.exp:
        if isinstance(arguments[0], sympy.Expr):
            return False, page.power(Factor(S.Exp1, arguments[0]))
        return False, called(known("exp"), page(arguments[0]), level=boxes.POWER)
    inner = page.inline if functions.takes_slashes(function.__name__) else page
    return False, functions.applied(page, function.__name__, [inner(argument) for argument in arguments])
