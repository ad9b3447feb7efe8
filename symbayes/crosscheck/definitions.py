"""What each kind of question means, as a number at one point."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence, Set

from sympy import Add, Basic, Symbol

from symbayes.algebra.contents import outermost
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import vector_of
from symbayes.crosscheck import likelihood
from symbayes.crosscheck.cases import is_continuous
from symbayes.crosscheck.conditioning import Laws
from symbayes.crosscheck.law import Law, Reading, combined, exponential, ratio, reading
from symbayes.crosscheck.locations import highest_density, mode, quantile
from symbayes.crosscheck.moments import divergence, expected
from symbayes.crosscheck.outline import Outline
from symbayes.crosscheck.sites import log_total
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import Number
from symbayes.numeric.equivalence import relative_error
from symbayes.numeric.evaluate import converted
from symbayes.numeric.integrand import Integrand
from symbayes.numeric.nodes import Value
from symbayes.numeric.quadrature import Effort
from symbayes.numeric.solving import zero_of_increasing
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Point, Unreliable

# Given a variable, each of these averages to the same thing without it.
_AVERAGES = ("E", "mgf", "P", "cdf", "sf", "pdf", "p")


class Definitions:
    """Evaluates questions about one model. `mentioned` are the stems in the answer under test."""

    def __init__(
        self, outline: Outline, data: Point, effort: Effort, mentioned: Set[str] = frozenset()
    ) -> None:
        self.outline, self.mentioned = outline, mentioned
        self.effort, self.arithmetic = effort, effort.arithmetic
        self.data = converted(self.arithmetic, data)
        self.laws = Laws(outline, self._nested)

    def at(self, point: Point) -> Translator:
        return Translator(self.effort, self.data | converted(self.arithmetic, point))

    def evaluate(self, question: Basic, point: Point, hints: Sequence[Number] = ()) -> list[Reading]:
        """One reading, or one for each end of an interval."""
        translate = self.at(point)
        if isinstance(question, Quantity):
            return self._quantity(question, translate, hints)
        inner = outermost(Quantity, question)

        def formula(*values: Number) -> Number:
            return Translator(self.effort, translate.values, dict(zip(inner, values, strict=True)))(question)

        return [combined(formula, *(self._quantity(q, translate, ())[0] for q in inner))]

    def density(self, asked: Quantity, point: Point, values: Sequence[Number]) -> Reading:
        """The joint density of the operands at these values."""

        def at(asked: Quantity, translate: Translator) -> Reading:
            if (size := self._random_size(asked)) is not None:
                return self._over_the_size(size, asked, at, translate)
            law = self.laws.law(asked.operands, asked.given, translate)
            exprs = self.laws.operands(law, asked.operands)
            return law.density(exprs, list(map(self.arithmetic.number, values)))

        return at(asked, self.at(point))

    def _random_size(self, asked: Quantity) -> Symbol | None:
        """The N of a sample i = 1..N that is asked about, if N is a variable and nothing is given."""
        if asked.given or not self.outline.random_sizes:
            return None
        plates = (s.plate for s in self.outline.ancestry(self.outline.stems(asked.operands)))
        return next((p.size for p in plates if p and p.size in self.outline.random_sizes), None)

    def _over_the_size(
        self, size: Symbol, asked: Quantity, read: Callable[[Quantity, Translator], Reading], at: Translator
    ) -> Reading:
        """The quantity given the size, averaged over the size. A variance is taken about the overall mean."""
        if asked.kind in ("Var", "SD"):
            (x,), mean = asked.operands, self._over_the_size(size, quantity("E", *asked.operands), read, at)
            centre = Symbol("?mean")
            found = self._over_the_size(
                size, quantity("E", (x - centre) ** 2), read, at.given({centre.name: mean.value})
            )
            return found if asked.kind == "Var" else combined(lambda v: v**0.5, found)
        if asked.kind not in _AVERAGES:
            raise Unreliable("the size of the sample is random")

        def given(n: Number) -> Number:
            found = read(quantity(asked.kind, *asked.operands, given=[size]), at.given({size.name: n}))
            return found.value if self.effort.trusts(found.doubt) else math.nan

        law = self.laws.law([size], (), at)
        return law.expectation(nodes.apply("given the size", given, law.translate(size)))

    def _nested(self, asked: Quantity, translate: Translator, view: Translator) -> Value:
        """A quantity inside another is a function of those given variables that are still random there."""
        names = [x.name for x in asked.given if isinstance(x, Symbol) and isinstance(view(x), nodes.Node)]

        def inner(*values: Number) -> Number:
            self.effort.budget.spend(300)
            found = self._quantity(asked, translate.given(dict(zip(names, values, strict=True))), ())[0]
            return found.value if self.effort.trusts(found.doubt) else math.nan

        return nodes.apply("quantity", inner, *(view(Symbol(name)) for name in names))

    def _quantity(self, asked: Quantity, translate: Translator, hints: Sequence[Number]) -> list[Reading]:
        kind, operands = asked.kind, asked.operands
        hint = hints[0] if hints else None
        if kind == "mle" and len(operands) > 1:
            return self._joint_maximum(operands, translate, hints)
        if kind in likelihood.KINDS:
            return [
                likelihood.Likelihood(self.outline, translate, operands[0], self.mentioned).answer(kind, hint)
            ]
        if kind in ("normalizer", "value"):
            return [self._constant(kind, operands[0], translate, hint)]
        if kind == "p":
            return [self._evidence(asked, translate)]
        if (size := self._random_size(asked)) is not None:
            return [self._over_the_size(size, asked, lambda q, at: self._quantity(q, at, ())[0], translate)]
        law = self.laws.law(operands, asked.given, translate)
        first, rest = (self.laws.operands(law, part) for part in (operands[:1], operands[1:]))
        match kind:
            case "entropy":
                return [divergence(law, first + rest)]
            case "KL":
                return [divergence(law, first, rest)]
            case "mode":
                return mode(law, first + rest, hints)
            case "pdf" | "logpdf":
                return [self._density(law, first, rest, kind == "logpdf", hint)]
        if len(first) > 1:
            raise Unreliable(f"{kind} of a whole vector is not checked")
        match kind:
            case "median":
                return [quantile(law, first[0], self.arithmetic.number(0.5), hint)]
            case "quantile":
                return [quantile(law, first[0], rest[0], hint)]
            case "interval":
                ends = zip(((1 - rest[0]) / 2, (1 + rest[0]) / 2), hints or (None, None), strict=False)
                return [quantile(law, first[0], *end) for end in ends]
            case "hdi":
                return highest_density(law, first[0], rest[0])
        return [expected(kind, law, first + rest)]

    def _joint_maximum(
        self, parameters: Sequence[Symbol], translate: Translator, hints: Sequence[Number]
    ) -> list[Reading]:
        """The best value of each parameter, with the others where the answer puts them."""
        if len(hints) != len(parameters):
            raise Unreliable("a maximum over several parameters is checked, but not searched for")
        there = translate.given({x.name: hint for x, hint in zip(parameters, hints, strict=True)})
        return [
            likelihood.Likelihood(self.outline, there, x, self.mentioned).answer("mle", hint)
            for x, hint in zip(parameters, hints, strict=True)
        ]

    def _density(self, law: Law, exprs: list[Value], values: list[Value], log: bool, hint: Number) -> Reading:
        """Where a density jumps, or its Jacobian vanishes, its limit from either side is as good a value."""
        found = law.density(exprs, values)
        if hint is not None and is_continuous(self.arithmetic, exprs[0]):
            claimed = self.arithmetic.functions["exp"](hint) if log else hint

            def miss(candidate: Reading) -> Number:
                return relative_error(candidate.value, claimed)

            if miss(found) > 1e-6:
                nudge = 1e-13 * (abs(values[0]) or 1e-100)
                beside = (law.density(exprs, [values[0] + side * nudge, *values[1:]]) for side in (1, -1))
                found = min(found, *beside, key=miss)
        if not log:
            return found
        value = getattr(found.value, "context", math).log(found.value) if found.value else -math.inf
        return Reading(value, max(abs(value), 1), found.doubt)

    def _evidence(self, asked: Quantity, translate: Translator) -> Reading:
        """The density of the operands at their own values. A prior kernel is divided by its integral."""
        outline = self.outline
        priors = (
            s for s in outline.ancestry(outline.stems(asked.operands)) if s.uses.isdisjoint(outline.random)
        )
        kernels = [
            s.distribution.variable for s in priors if not (s.distribution.normalised and s.distribution.name)
        ]
        top = self.laws.law((), (*asked.given, *asked.operands), translate)
        bottom = self.laws.law([Symbol(vector_of(x)) for x in kernels], asked.given, translate)
        return ratio(self.arithmetic, *(law.total(law.weighing(), Integrand()) for law in (top, bottom)))

    def _constant(self, kind: str, x: Symbol, translate: Translator, hint: Number) -> Reading:
        """The integral of a kernel, or the value of a constant that makes the integral of a density 1."""
        arithmetic = self.arithmetic
        holders = (
            s for s in self.outline.statements if vector_of(x) in (s.uses if kind == "value" else s.own)
        )
        if (statement := next(holders, None)) is None:
            raise Unreliable(f"no stated density holds {x}")
        _, row = next(statement.rows(translate))
        if kind == "normalizer":
            return reading(exponential(arithmetic, log_total(statement.distribution, row)))
        start, zero, exp = arithmetic.number(hint or 1), arithmetic.number(0), arithmetic.functions["exp"]

        def log_mass(t: Number) -> Number:
            density, view = statement.distribution, row.given({x.name: start * exp(t)})
            if density.name == "Table":  # Its last piece is what the others leave, whatever was stated.
                return view.log(Add(*density.parameters["probabilities"].args))
            return log_total(density, view)

        side = 1 if log_mass(zero + 1) > log_mass(zero) else -1
        root = zero_of_increasing(
            arithmetic, lambda t: side * log_mass(t), zero, absolute=1e3 * arithmetic.eps
        )
        return reading(start * exp(root))
