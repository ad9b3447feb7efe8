"""What each kind of question means, as a number at one point."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence, Set
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.crosscheck import likelihood
from symbayes.crosscheck.cases import is_continuous
from symbayes.crosscheck.law import Law, Reading, combined, exponential, ratio, reading
from symbayes.crosscheck.locations import highest_density, maximum, quantile
from symbayes.crosscheck.outline import Outline, Statement
from symbayes.crosscheck.sites import components, log_total, release, sites
from symbayes.numeric import nodes
from symbayes.numeric.arithmetic import NOTHING, Number
from symbayes.numeric.evaluate import converted
from symbayes.numeric.integrand import Integrand, total
from symbayes.numeric.nodes import Value, Variable, compared, multiply, subtract
from symbayes.numeric.quadrature import Effort, Estimate
from symbayes.numeric.solving import zero_of_increasing
from symbayes.numeric.tally import distinct
from symbayes.numeric.translate import Translator
from symbayes.numeric.verdict import Point, Unreliable


def quantities(expr: Basic) -> Iterator[Quantity]:
    """The outermost quantities in an expression."""
    if isinstance(expr, Quantity):
        yield expr
    else:
        for argument in expr.args:
            yield from quantities(argument)


def is_event(expr: Basic) -> bool:
    return isinstance(expr, Boolean) and not isinstance(expr, Symbol)


class Definitions:
    """Evaluates questions about one model with one effort, sharing what it can between points.

    `mentioned` are the stems in the answer under test.
    """

    def __init__(
        self, outline: Outline, data: Point, effort: Effort, mentioned: Set[str] = frozenset()
    ) -> None:
        self.outline, self.effort, self.arithmetic, self.mentioned = (
            outline,
            effort,
            effort.arithmetic,
            mentioned,
        )
        self.data = converted(self.arithmetic, data)
        self.grounded: dict[Any, Any] = {}
        self.totals: dict[Any, Any] = {}

    def at(self, point: Point) -> Translator:
        return Translator(self.effort, self.data | converted(self.arithmetic, point))

    def evaluate(self, question: Basic, point: Point, hints: Sequence[Number] = ()) -> list[Reading]:
        """One reading, or one for each end of an interval."""
        translate = self.at(point)
        if isinstance(question, Quantity):
            return self._quantity(question, translate, hints)
        inner = list(dict.fromkeys(quantities(question)))

        def formula(*values: Number) -> Number:
            return Translator(self.effort, translate.values, dict(zip(inner, values, strict=True)))(question)

        return [combined(formula, *(self._quantity(q, translate, ())[0] for q in inner))]

    def density(self, quantity: Quantity, point: Point, values: Sequence[Number]) -> Reading:
        """The joint density of the operands at these values."""
        law = self.law(quantity, self.at(point))
        exprs = self.operands(law, quantity.operands)
        if len(exprs) != len(values):
            raise Unreliable("the answer does not have one variable for each that is asked about")
        return law.density(exprs, list(map(self.arithmetic.number, values)))

    def operands(self, law: Law, operands: Sequence[Basic]) -> list[Value]:
        """With each vector replaced by its components, the tied one apart."""
        found = []
        for operand in operands:
            own = [
                s for s in self.outline.statements if isinstance(operand, Symbol) and operand.name in s.own
            ]
            if not any(index_of(s.distribution.variable) for s in own):
                found.append(law.translate(operand))
                continue
            for s in own:
                found += (
                    law.translate.values[operand.name]
                    if s.plate
                    else components(s.distribution, law.translate)
                )
        return found

    def law(
        self,
        quantity: Quantity,
        translate: Translator,
        also: Sequence[Basic] = (),
        about: Sequence[Basic] | None = None,
    ) -> Law:
        """The law of the variables in the quantity, given what stands after its bar and `also` these."""
        outline, given = self.outline, (*quantity.given, *also)
        fixed = frozenset(self._name(x, translate) for x in given if outline.is_variable(x))
        freed = frozenset(
            self._name(x, translate) for x in quantity.operands if outline.is_variable(x) and not also
        )
        stems = outline.stems((*(quantity.operands if about is None else about), *given))
        statements = outline.ancestry(stems)
        values = translate.values
        held = (
            n
            for s in statements
            for n in (*s.names.scalars, *s.names.lengths)
            if n in values and n not in self.data
        )
        key = (
            fixed,
            freed,
            tuple((n, tuple(distinct(v)) if isinstance(v := values[n], Sequence) else v) for n in held),
        )
        if key not in self.grounded:
            self.grounded[key] = self._ground(statements, translate, fixed, freed - fixed)
        variables, found = self.grounded[key]
        view = translate.given(variables)
        for symbol, expr in outline.defining(stems).items():
            view.define(symbol, expr)
        view.known = {
            q: self._nested(q, translate, view) for x in (*quantity.operands, *given) for q in quantities(x)
        }
        law = Law(view, found, self.totals)
        events = [part for x in given if is_event(x) for part in sympy.And.make_args(x)]
        pins = [law.pin(subtract(*map(view, e.args)), 0) for e in events if isinstance(e, sympy.Eq)]
        for x in (x for x in given if not is_event(x) and not outline.is_variable(x)):
            expr = view(x) if not isinstance(x, Symbol) or x.name in view.values or index_of(x) else 0
            if isinstance(expr, list):
                pins += map(law.pin, expr, translate(x))
            elif isinstance(expr, nodes.Node):
                pins.append(law.pin(expr, translate(outline.model.observed.get(x, x))))
        event = nodes.connect("and", [view(e) for e in events if not isinstance(e, sympy.Eq)])
        return Law(view, found, self.totals, event, pins)

    @staticmethod
    def _name(x: Symbol, translate: Translator) -> str:
        index = index_of(x)
        return f"{vector_of(x)}[{int(translate.values[index])}]" if index in translate.values else x.name

    def _ground(
        self, statements: Sequence[Statement], translate: Translator, fixed: Set[str], freed: Set[str]
    ) -> tuple[dict[str, Any], list[Any]]:
        view, found = translate.given({}), []
        for statement in statements:
            release(statement, view, fixed, freed)
            has_parents = not statement.uses.isdisjoint(self.outline.random)
            found += sites(statement, view, has_parents and not statement.distribution.normalised)
        return {name: v for name, v in view.values.items() if v is not translate.values.get(name)}, found

    def _nested(self, quantity: Quantity, translate: Translator, view: Translator) -> Value:
        """A quantity inside another. Given variables that are still random there, it is a function of them."""
        names = [x.name for x in quantity.given if isinstance(x, Symbol) and isinstance(view(x), nodes.Node)]

        def inner(*values: Number) -> Number:
            self.effort.budget.spend(300)
            found = self._quantity(quantity, translate.given(dict(zip(names, values, strict=True))), ())[0]
            return found.value if found.doubt <= 10 * self.effort.tolerance else math.nan

        return nodes.apply("quantity", inner, *(view(Symbol(name)) for name in names))

    def _quantity(self, quantity: Quantity, translate: Translator, hints: Sequence[Number]) -> list[Reading]:
        kind, operands = quantity.kind, quantity.operands
        if kind in likelihood.KINDS:
            return self._of_likelihood(kind, operands, translate, hints)
        if kind in ("normalizer", "value"):
            return [self._constant(kind, operands[0], translate, hints)]
        if kind == "p":
            return [self._evidence(quantity, translate)]
        law = self.law(quantity, translate)
        hint = hints[0] if hints else None
        match kind:
            case "interval":
                x, level = map(law.translate, operands)
                ends = zip(((1 - level) / 2, (1 + level) / 2), hints or (None, None), strict=True)
                return [quantile(law, x, *end) for end in ends]
            case "hdi":
                return highest_density(law, *map(law.translate, operands))
            case "entropy":
                return [self._cross_entropy(law, operands, ())]
            case "KL":
                return [self._cross_entropy(law, operands[:1], operands[1:])]
            case "mode":
                return self._mode(law, self.operands(law, operands), hints)
            case "pdf" | "logpdf":
                split = len(operands) // 2
                exprs, values = (
                    self.operands(law, operands[:split]),
                    list(map(law.translate, operands[split:])),
                )
                found = self._density(law, exprs, values, hint == (0 if kind == "pdf" else -math.inf))
                if kind == "pdf":
                    return [found]
                log = (
                    getattr(found.value, "context", self.arithmetic.math).log(found.value)
                    if found.value
                    else -math.inf
                )
                return [Reading(log, max(abs(log), 1), found.doubt)]
        return [self._of_expressions(kind, law, list(map(law.translate, operands)), hint)]

    def _of_expressions(self, kind: str, law: Law, values: list[Value], hint: Number) -> Reading:
        x, power = values[0], self.arithmetic.functions["power"]
        match kind:
            case "E":
                return law.expectation(x)
            case "P":
                return law.probability(x)
            case "odds":
                sides = law.probability(x), law.probability(nodes.negate(x))
                return combined(lambda p, q: p * power(q, -1), *sides)
            case "cdf":
                return law.probability(compared(subtract(values[1], x), ">="))
            case "sf":
                return law.probability(compared(subtract(x, values[1]), ">"))
            case "mgf":
                return law.expectation(law.translate.call("exp", multiply(*values)))
            case "quantile" | "median":
                return quantile(
                    law, x, values[1] if kind == "quantile" else self.arithmetic.number(0.5), hint
                )
        means = list(map(law.expectation, values))
        centred = [subtract(value, mean.value) for value, mean in zip(values, means, strict=True)]

        def moment(expr: Value, order: int = 1) -> Reading:
            found = law.expectation(nodes.power(self.arithmetic, expr, order))
            return found._replace(doubt=max(found.doubt, *(mean.doubt for mean in means)))

        x = centred[0]
        match kind:
            case "Var":
                return moment(x, 2)
            case "SD":
                return combined(lambda v: power(v, 0.5), moment(x, 2))
            case "skewness":
                return combined(lambda m, v: m * power(v, -1.5), moment(x, 3), moment(x, 2))
            case "kurtosis":
                return combined(lambda m, v: m * power(v, -2) - 3, moment(x, 4), moment(x, 2))
            case "Cov":
                return moment(multiply(*centred))
            case "Corr":
                parts = moment(multiply(*centred)), moment(x, 2), moment(centred[1], 2)
                return combined(lambda c, v, w: c * power(v * w, -0.5), *parts)
        raise Unreliable(f"{kind} has no numerical definition")

    def _density(self, law: Law, exprs: list[Value], values: list[Value], claimed_zero: bool) -> Reading:
        """At the very end of a support, zero is as good a value as the limit."""
        found = law.density(exprs, values)
        if claimed_zero and found.value and len(exprs) == 1 and is_continuous(self.arithmetic, exprs[0]):
            nudge = 1e-13 * (abs(values[0]) or 1e-100)
            return min(found, *(law.density(exprs, [values[0] + side * nudge]) for side in (1, -1)))
        return found

    def _log_density(self, law: Law, exprs: Sequence[Value]) -> tuple[list[Variable], Value, Sequence[Value]]:
        at = [Variable("x", not is_continuous(self.arithmetic, expr)) for expr in exprs]
        return at, *law.log_density(exprs, at)

    def _cross_entropy(self, law: Law, operands: Sequence[Basic], others: Sequence[Basic]) -> Reading:
        """E[log p - log q] under p, or with no q the entropy E[-log p]."""
        exprs = self.operands(law, operands)
        at, log, edges = self._log_density(law, exprs)
        surprise = multiply(-1, log)
        if others:
            theirs, other, kinks = self._log_density(law, self.operands(law, others))
            same = dict(zip(theirs, at, strict=True))
            surprise = subtract(log, nodes.substitute(other, same))
            edges = (*edges, *(nodes.substitute(kink, same) for kink in kinks))
        if len(at) == 1 and not at[0].whole:
            estimate = total(self.effort, Integrand(log=log, multiplier=surprise, edges=tuple(edges)))
            found = ratio(self.arithmetic, estimate, Estimate(0))
        else:
            values = dict(zip(at, exprs, strict=True))
            found = law.expectation(nodes.substitute(surprise, values), tuple(nodes.substitute(e, values) for e in edges))
        return reading(math.inf) if found.value > -NOTHING else found

    def _mode(self, law: Law, exprs: Sequence[Value], hints: Sequence[Number]) -> list[Reading]:
        """Of several variables, each is maximised with the others at the values claimed."""
        if len(exprs) > max(1, len(hints)):
            raise Unreliable("a joint mode can be checked, but not searched for")
        at, log, edges = self._log_density(law, exprs)
        found = []
        for x, hint in zip(at, hints or [None], strict=False):
            others = {y: value for y, value in zip(at, hints, strict=False) if y is not x}
            kinks = [nodes.substitute(edge, others) for edge in edges]
            found.append(maximum(self.arithmetic, nodes.substitute(log, others), kinks, x, hint))
        return found

    def _evidence(self, quantity: Quantity, translate: Translator) -> Reading:
        """The density of the operands at their own values."""
        stems = self.outline.stems(quantity.operands)
        kernels = (
            s.distribution for s in self.outline.ancestry(stems) if s.uses.isdisjoint(self.outline.random)
        )
        top = self.law(quantity, translate, also=quantity.operands)
        bottom = self.law(quantity, translate, about=[d.variable for d in kernels if not d.normalised])
        return ratio(self.arithmetic, *(law.total(law.weighing(), Integrand()) for law in (top, bottom)))

    def _constant(self, kind: str, x: Symbol, translate: Translator, hints: Sequence[Number]) -> Reading:
        """The integral of a kernel, or the value of a constant that makes the integral of a density 1."""
        field = (lambda s: s.own) if kind == "normalizer" else (lambda s: s.uses)
        statement = next((s for s in self.outline.statements if vector_of(x) in field(s)), None)
        if statement is None:
            raise Unreliable(f"no stated density holds {x}")
        _, row = next(statement.rows(translate))
        if kind == "normalizer":
            return reading(exponential(self.arithmetic, log_total(statement.distribution, row)))
        start = self.arithmetic.number(hints[0] if hints and hints[0] else 1)

        def log_mass(log_factor: Number) -> Number:
            return log_total(
                statement.distribution, row.given({x.name: start * self.arithmetic.math.exp(log_factor)})
            )

        zero = self.arithmetic.number(0)
        slope = log_mass(zero + 1) - log_mass(zero)
        root = zero_of_increasing(
            self.arithmetic, lambda t: log_mass(t) / slope, zero, absolute=1e3 * self.arithmetic.eps
        )
        return reading(start * self.arithmetic.functions["exp"](root))

    def _of_likelihood(
        self, kind: str, parameters: Sequence[Symbol], translate: Translator, hints: Sequence[Number]
    ) -> list[Reading]:
        if kind == "mle":
            if len(parameters) > max(1, len(hints)):
                raise Unreliable("a joint maximum can be checked, but not searched for")
            view = translate.given({x.name: hint for x, hint in zip(parameters, hints, strict=False)})
            pairs = zip(parameters, hints or [None], strict=False)
            return [
                likelihood.Likelihood(self.outline, view, x, self.mentioned).mle(hint) for x, hint in pairs
            ]
        if len(parameters) > 1 and kind in ("score", "fisher", "jeffreys"):
            raise Unreliable(f"{kind} is checked for one parameter at a time")
        function = likelihood.Likelihood(self.outline, translate, parameters[0], self.mentioned)
        match kind:
            case "score":
                return [function.score()]
            case "fisher":
                return [function.information()]
            case "jeffreys":
                return [combined(lambda information: information**0.5, function.information())]
            case "loglikelihood":
                log = function.at_value(function.log()[0])
                return [Reading(log, max(abs(log), 1))]
        return [function.likelihood()]
