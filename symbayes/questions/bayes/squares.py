"""Complete the square in a Gaussian kernel, naming its two coefficients first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra.build import base_and_exponent, exponential, power, product, reciprocal, sum_of
from symbayes.algebra.collect import compact
from symbayes.algebra.conditions import positive
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import size, tidy
from symbayes.display.step import Display, Line, Step, listed, say
from symbayes.display.tree import Applied, Equation, Minus, Over, Shown, times
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.family import find
from symbayes.distributions.formula import Formula
from symbayes.models.samples import flattened
from symbayes.questions.bayes.kernels import Factored
from symbayes.questions.working.naming import LONGEST_ARGUMENT, Names, stem

# A normal's precision is this power of its second argument.
POWERS = {"sd": S(-2), "var": S.NegativeOne, "precision": S.One}
TWO = S(2)


@dataclass(frozen=True)
class Square:
    """exp(-unit × (weight × x² - 2 × pull × x)/2), whose precision is unit × weight.

    `short_weight` and `centre` are the weight and pull/weight as the working writes them, by name if need be.
    """

    x: Symbol
    unit: Expr
    weight: Expr
    pull: Expr
    short_weight: Expr
    centre: Expr
    definitions: tuple[Equation, ...] = ()
    values: tuple[tuple[Symbol, Expr], ...] = ()

    @staticmethod
    def of(parts: Factored, x: Symbol, facts: Facts) -> Square | None:
        """None unless the kernel is the exponential of a quadratic that can open downwards."""
        if parts.powers.powers or parts.weights.keys() - {x} != {x**2}:
            return None
        precision, pull = -2 * parts.weights[x**2], parts.weights.get(x, S.Zero)
        terms = [term for total in (precision, pull) for term in Add.make_args(total) if term != 0]
        unit = _common_factor(terms, facts)
        weight, pull = (_divided(total, unit) for total in (precision, pull))
        if facts.nonnegative(-weight):
            return None
        centre = tidy(pull / weight, facts) if weight.is_number and pull.is_number else pull / weight
        return Square(x, unit, weight, pull, weight, centre)

    @property
    def precision(self) -> Expr:
        return product(self.unit, self.short_weight)

    @property
    def kernel(self) -> Expr:
        return exponential(product(-S.Half, self.precision, power(self.x - self.centre, TWO)))

    def named(self, prior: Distribution, others: Sequence[Symbol], names: Names, facts: Facts) -> Square:
        """With letters like the prior's for a weight that is a sum, and for a centre that is a fraction."""
        square, arguments = self, prior.arguments if prior.name == "Normal" else ()
        if holds(self.pull, *others) and size(self.weight) <= LONGEST_ARGUMENT:
            return self
        if self.weight.is_Add and not self.weight.is_number and not holds(self.weight, *others):
            letter, degree = self._letter_for_the_weight(prior, facts)
            value = power(self.weight, 1 / degree)
            name = names.updated(letter, value)
            names.assume(positive(name))
            definition = Equation((name**degree, self.weight))
            square = replace(self, short_weight=name**degree, centre=self.pull / name**degree)
            square = replace(square, definitions=(definition,), values=((name, value),))
        if self.centre.is_Atom or self.centre.is_number or self.weight == 1 or holds(self.centre, *others):
            return square
        name = names.updated(stem(arguments[0].value, "m") if arguments else "m", self.centre)
        definition = Equation((name * square.short_weight, self.pull))
        return replace(
            square,
            centre=name,
            definitions=(*square.definitions, definition),
            values=((name, self.centre), *square.values),
        )

    def _letter_for_the_weight(self, prior: Distribution, facts: Facts) -> tuple[str, Expr]:
        """If the prior's share of the weight is 1/τ₀², the whole is 1/τ_n²."""
        if prior.name == "Normal":
            keyword, spread = prior.arguments[-1]
            share = Term.of(spread, facts) ** POWERS[keyword] / Term.of(self.unit, facts)
            base, degree = base_and_exponent(share.expr)
            if base.is_Symbol and degree in POWERS.values():
                return stem(base, "k"), degree
        return ("v", S.NegativeOne) if self.unit == 1 else ("k", S.One)

    def normal(self, like: Distribution, facts: Facts) -> Distribution:
        """The normal distribution with this kernel, spelled as `like` is."""
        keyword = like.arguments[-1].keyword if like.name in ("Normal", "HalfNormal", "LogNormal") else "var"
        spread = (
            self.precision ** (1 / POWERS[keyword]) if keyword != "sd" else _root(1 / self.precision, facts)
        )
        family = find("Normal")
        assert family is not None
        built = family.build((), {"mean": self.centre, keyword: spread}, variable=self.x, known=facts)
        return replace(built, facts=facts.without(self.x))

    def remainder(self, offset: Expr, facts: Facts) -> Expr:
        """What the exponent keeps once the square is taken out: the offset, plus precision × centre²/2.

        Of two squares this is a square again, w(x - a)² + v(x - b)² leaving wv(a - b)²/(w + v).
        """
        term = Term.of(offset + self.unit * self.pull**2 / (2 * self.weight), facts)
        powers = {compact(b, facts) if b.is_Add and abs(e) == 1 else b: e for b, e in term.powers.items()}
        together = Term(term.coefficient, powers, facts).expr
        is_a_square = all(e.is_even or e.is_negative or not b.is_Add for b, e in powers.items())
        in_names = offset + self.precision * self.centre**2 / 2
        return together if (is_a_square and offset != 0) or size(together) < size(in_names) else in_names

    def collected(self) -> Shown:
        return self._exponential(self.weight * self.x**2 - Mul(TWO, self.pull, self.x), self.unit)

    def naming(self) -> tuple[Step, ...]:
        letters = listed([name for name, _ in reversed(self.values)])
        return say("Define {} through", letters), Display(self.definitions)

    def completing(self) -> tuple[Line, ...]:
        """From the collected kernel to the normal one."""
        if self.centre == 0:
            return (Line(self.kernel, say("substitute"), "∝"),) if self.definitions else ()
        x, centre = self.x, self.centre
        opened = Minus(x**2, times(TWO, centre, x))
        closed = Minus((x - centre) ** 2, Applied(sympy.Pow, (centre, TWO)))
        substituted = Line(self._exponential(opened, self.precision), say("substitute"), "∝", detail=True)
        return (
            *([substituted] if self.definitions else []),
            Line(self._exponential(closed, self.precision), say("complete the square")),
            Line(self.kernel, say("drop the factor free of {}", x), "∝"),
        )

    @staticmethod
    def _exponential(quadratic: Shown, factor: Expr) -> Shown:
        """exp(-factor × quadratic/2), as one fraction."""
        above, below = sympy.fraction(factor / 2)
        top = quadratic if above == 1 else times(above, quadratic)
        return Applied(sympy.exp, (times(S.NegativeOne, top if below == 1 else Over(top, below)),))


def _divided(total: Expr, unit: Expr) -> Expr:
    return sum_of(*(product(term, reciprocal(unit)) for term in Add.make_args(total)))


def _common_factor(terms: list[Expr], facts: Facts) -> Expr:
    """The positive powers of letters that all the terms hold."""
    first, *rest = (Formula.of(flattened(term)).powers for term in terms)
    shared = (power(b, e) for b, e in first.items() if all(other.get(b) == e for other in rest))
    return product(*(factor for factor in shared if not factor.is_number and facts.positive(factor)))


def _root(variance: Expr, facts: Facts) -> Expr:
    """σ/√k for σ²/k."""
    factors = Mul.make_args(variance)
    sums = [factor for factor in factors if base_and_exponent(factor)[0].is_Add]
    plain = product(*(factor for factor in factors if factor not in sums))
    return product((Term.of(plain, facts) ** S.Half).expr, *map(_half, sums))


def _half(factor: Expr) -> Expr:
    base, degree = base_and_exponent(factor)
    return power(base, degree / 2)
