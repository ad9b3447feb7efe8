"""From an expression or a tree node to boxes. Terms are reordered and regrouped, and never evaluated."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from math import gcd, inf, lcm

import sympy
from sympy import Basic, Expr, Rational, S, Symbol

from symbayes.algebra.build import Held
from symbayes.algebra.statistics import Mean, Statistic
from symbayes.display import boxes, functions, nodes, numerals, statements
from symbayes.display.arrange import Arranger, Monomial, collected, has_bar, monomial, monomials
from symbayes.display.boxes import Accent, Box, Fence, Fraction, added, called, multiplied, negated, raised
from symbayes.display.glyphs import digits, known
from symbayes.display.names import name_box
from symbayes.display.normal import with_phi
from symbayes.display.products import Factor, product
from symbayes.display.step import Voice
from symbayes.display.style import Style
from symbayes.display.tree import Node, Shown
from symbayes.display.widths import SCRIPT, width
from symbayes.remembered import remembered

Signed = tuple[bool, Box]


class Layout:
    """Lays out formulas in one voice.

    flat: fractions take a slash, as they do in a sentence, a script or another fraction.
    room: a fraction, radical or exponent wider than this takes a form that a line can break in.
    in_script, in_question: whether this is an exponent, or lies between the brackets of E[..] or P(..).
    values: what is written in place of some subexpressions.
    met: the sign and meaning of each special function used so far.
    """

    def __init__(self, voice: Voice, style: Style, flat: bool = False) -> None:
        self.voice, self.style, self.flat = voice, style, flat
        self.arranger = Arranger(voice)
        self.names = frozenset(self.arranger.mentions)
        self.decimals = any("." in typed or "%" in typed for typed in voice.spellings.values())
        self.room = inf
        self.in_script = self.in_question = False
        self.values: Mapping[Basic, Box] = {}
        self.met: dict[str, tuple[Box, str]] = {}
        self._laid: dict[tuple[Basic, bool], Signed] = {}

    def but(self, **changes: object) -> Layout:
        other = copy(self)
        for derived in ("inline", "script", "question"):
            vars(other).pop(derived, None)
        vars(other).update(changes, _laid={})
        return other

    @remembered
    def inline(self) -> Layout:
        return self if self.flat else self.but(flat=True)

    @remembered
    def script(self) -> Layout:
        return self if self.in_script else self.but(flat=True, in_script=True)

    @remembered
    def question(self) -> Layout:
        return self.but(flat=True, in_question=True)

    def __call__(self, shown: Shown) -> Box:
        negative, box = self.signed(shown)
        return negated(box) if negative else box

    def signed(self, shown: Shown) -> Signed:
        """Whether a whole formula opens with a minus sign that covers it, and the rest."""
        if isinstance(shown, Node):
            return nodes.node(self, shown)
        if isinstance(shown, tuple | str | int):
            return nodes.plain(self, shown)
        expr = shown if isinstance(shown, Basic) else shown.expr
        if expr.is_Integer and (typed := numerals.as_typed(self.voice.spellings.get(expr, ""))):
            return expr.p < 0, typed
        return self._signed(expr, whole=True)

    def part(self, expr: Basic) -> Box:
        """A subexpression."""
        negative, box = self._signed(expr)
        return negated(box) if negative else box

    def _signed(self, expr: Basic, whole: bool = False) -> Signed:
        if (laid := self._laid.get((expr, whole))) is None:
            rewritten = with_phi(expr, self.arranger) if whole and not self.values else expr
            laid = self._laid[expr, whole] = self._lay(rewritten, whole)
        return laid

    def _lay(self, expr: Basic, whole: bool) -> Signed:
        if expr in self.values:
            return False, self.values[expr]
        if isinstance(expr, Symbol):
            return False, name_box(expr.name, self.names)
        if isinstance(expr, Held):
            return self._signed(expr.args[0])
        if expr.is_Rational:
            return expr.p < 0, self.magnitude(expr)
        if expr.is_Float:
            return numerals.rounded(expr, self.style.digits)
        if expr.is_Add:
            return self.sum(monomials(expr, self.values), whole=whole)
        if expr.is_Mul or expr.is_Pow or isinstance(expr, sympy.exp) or expr is S.NegativeInfinity:
            return product(self, monomial(expr, self.values))
        return False, statements.statement(self, expr) or functions.function(self, expr)

    def magnitude(self, number: Rational) -> Box:
        if numerals.is_huge(number):
            return numerals.leading_digits(number)
        if number.q == 1:
            return digits(str(abs(number.p)))
        return self._decimal(number) or self.fraction(digits(str(abs(number.p))), digits(str(number.q)))

    def _decimal(self, number: Rational) -> Box | None:
        spellings = self.voice.spellings
        if spellings and (typed := spellings.get(number) or spellings.get(-number)):
            return numerals.as_typed(typed)
        return numerals.as_decimal(number) if self.decimals else None

    def coefficient(self, number: Rational, divided: bool = False) -> Box | None:
        """A factor as one numeral, or None where it is shared across a fraction bar, as the 2 of σ²/2 is."""
        if numerals.is_huge(number):
            return self.magnitude(number)
        typed = self.voice.spellings.get(abs(number), "")
        if number.q == 1 or (abs(number.p) == 1 and (divided or not typed)):
            return None
        return self._decimal(number)

    def is_fraction(self, term: Monomial) -> bool:
        if term.number.q == 1 or has_bar(term):
            return has_bar(term)
        return (self.coefficient if term.powers else self._decimal)(term.number) is None

    def common_number(self, terms: Sequence[Monomial], whole: bool, in_fraction: bool = False) -> Rational:
        """What SymPy spread over a sum: the half of (a + b)/2 and, if `whole`, the 2 of 2(a + b)."""
        denominators = [term.number.q for term in terms]
        below = lcm(*denominators)
        above = gcd(*(term.number.p for term in terms)) if whole or below > 1 else 1
        shared = 1 not in denominators and below in denominators
        if above == below or (below > 1 and not (shared or in_fraction)) or below > 1000:
            return S.One
        if any(has_bar(term) or (term.powers and self.coefficient(term.number)) for term in terms):
            return S.One
        if below > 1 and any(self._is_open(base) for term in terms for base, _ in term.powers):
            return S.One
        return Rational(above, below)

    @staticmethod
    def _is_open(base: Expr) -> bool:
        return isinstance(base, sympy.log | sympy.Integral | sympy.Sum | sympy.Piecewise)

    def sum(self, terms: Sequence[Monomial], whole: bool = False, exponent: bool = False) -> Signed:
        """Terms in order, over their common denominator. An `exponent` has one minus sign, in front."""
        common = self.common_number(terms, whole)
        falls = all(term.number.p < 0 for term in terms)
        if falls and (common is not S.One or (exponent and not any(map(has_bar, terms)))):
            common = -common
        if common is S.One:
            return False, self._added(terms, exponent)
        inner = self.inline if common.q > 1 else self
        box = inner._added([term.scaled(1 / common) for term in terms], exponent)
        if abs(common.p) > 1:
            box = multiplied([self.magnitude(S(common.p)), box])
        return common.p < 0, self.fraction(box, self.magnitude(S(common.q))) if common.q > 1 else box

    def _added(self, terms: Sequence[Monomial], exponent: bool) -> Box:
        """A term is placed by the sign that it has once its differences are turned round."""
        laid = [product(self, term, exponent) for term in terms]
        turned = [
            term if negative == (term.number.p < 0) else term.scaled(S.NegativeOne)
            for term, (negative, _) in zip(terms, laid, strict=True)
        ]
        return added([laid[i] for i in self.arranger.places(turned, exponent)])

    def exponent(self, expr: Expr, of_e: bool = False) -> Box:
        terms = monomials(expr, self.values)
        terms = collected(terms) if of_e and not self.values else terms
        negative, box = self.sum(terms, exponent=True) if len(terms) > 1 else product(self, terms[0], True)
        return negated(box) if negative else box

    def needs_exp(self, exponent: Expr) -> bool:
        """exp(...) takes over from e^... once the exponent holds a fraction or a summation sign."""
        if exponent.is_Rational or exponent in self.values:
            return False
        for term in monomials(exponent, self.values):
            if self.is_fraction(term):
                return True
            for base, _ in term.powers:
                if base is S.Exp1 or (isinstance(base, Statistic | sympy.Sum) and not isinstance(base, Mean)):
                    return True
                if (base.is_Add or base.is_Mul) and self.needs_exp(base):
                    return True
        return False

    def power(self, factor: Factor) -> Box:
        base, exponent, scale, under = factor
        if base is S.Exp1 and exponent is not S.One:
            if "e" not in self.names and not self.needs_exp(exponent):
                script = self.script.exponent(exponent, of_e=True)
                if self._fits(script, SCRIPT):
                    return raised(known("e"), script)
            return called(known("exp"), self.exponent(exponent, of_e=True), level=boxes.POWER)
        if under is not None:
            box = self.fraction(self.inline.part(base), self.inline.part(under))
        elif base.is_Add and base not in self.values:
            terms = monomials(base, self.values)
            negative, box = self.sum(terms if scale is S.One else [term.scaled(scale) for term in terms])
            box = negated(box) if negative else box
        else:
            box = self.part(base)
        if exponent is S.One:
            return box
        return self.root(box) if exponent is S.Half else self.raised(box, self.script.exponent(exponent))

    def raised(self, base: Box, exponent: Box) -> Box:
        if self._fits(exponent, SCRIPT):
            return raised(base, exponent)
        logarithm = functions.prefixed(known("log"), base)
        return called(known("exp"), multiplied([exponent, logarithm]), level=boxes.POWER)

    def root(self, radicand: Box) -> Box:
        if self._fits(radicand):
            return Accent("sqrt", radicand, boxes.POWER)
        return raised(Fence(radicand), boxes.HALF)

    def fraction(self, above: Box, below: Box) -> Box:
        if self.flat or not self._fits(below):
            return boxes.slashed(above, below)
        if self._fits(above):
            return Fraction(above, below)
        return multiplied([Fraction(boxes.ONE, below), above])

    def _fits(self, box: Box, size: int = 1) -> bool:
        return self.room == inf or width(box, size) <= self.room * (0.75 if size == SCRIPT else 1)
