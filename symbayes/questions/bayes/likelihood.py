"""The likelihood of some parameters: its kernel, logarithm, score and sufficient statistics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy
from sympy import Add, Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.build import cases, sum_of
from symbayes.algebra.conditions import Condition, Support, conjunction
from symbayes.algebra.contents import holds, outermost, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.parts import Part, Slice, slices, undecided
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Statistic, vector_of
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, listed, say
from symbayes.display.tree import Derivative
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.questions.bayes.joint import given_facts, label, multiplied, ordered_extremes, sheets
from symbayes.questions.bayes.kernels import grouped, kernel_of
from symbayes.questions.bayes.observing import Observing
from symbayes.questions.integration.normalising import proper
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import introduce


class Kernel(NamedTuple):
    """The likelihood up to a constant. It is zero unless the conditions hold. The scene knows the data."""

    value: Expr
    conditions: tuple[Condition, ...]
    scene: Scene

    @property
    def facts(self) -> Facts:
        return self.scene.facts.given(*self.conditions)

    def along(self, theta: Symbol) -> Slice:
        """The stretch of one parameter on which it is not zero."""
        facts = self.scene.facts
        bounds = (*(c for c in facts.conditions if holds(c.expr, theta)), *self.conditions)
        line = Support(S.NegativeInfinity, S.Infinity, theta in facts.integers)
        found = slices(Part(self.value, bounds), theta, line, facts.without(theta), split=False)
        if not found:
            raise Undefined(f"The data are impossible for every value of {theta}.")
        if len(found) > 1:
            raise NoClosedForm(f"The values that {theta} may take are not one interval. State its range.")
        return found[0]


@dataclass(frozen=True)
class Likelihood:
    """The scene holds just the statements that name the parameters."""

    parameters: tuple[Symbol, ...]
    scene: Scene

    @staticmethod
    def of(parameters: Sequence[Symbol], scene: Scene) -> Likelihood:
        work = scene.work
        for theta in parameters:
            if not theta.is_Symbol or all(theta not in d.letters for d, _ in scene.factors):
                raise InputError(
                    f"No distribution has the parameter {theta}. State one, as in y ~ Poisson({theta})."
                )
        factors = tuple(f for f in scene.factors if f.distribution.letters.intersection(parameters))
        factors = tuple(f for f in factors if set(f.distribution.variables).isdisjoint(parameters))
        others = [f for f in scene.factors if f not in factors]
        own = [x for f in factors for x in f.distribution.variables]
        seen = {*work.model.data, *(vector_of(s) for key in work.model.observed for s in symbols_of(key))}
        if any(x in own and vector_of(x) not in seen for f in others for x in scene.parents(f)):
            raise NoClosedForm(
                f"The likelihood of {parameters[0]} runs through variables that are not observed."
            )
        factors = tuple(f for f in factors if vector_of(f.distribution.variable) in seen) or factors
        scene = replace(scene, factors=factors, stated=scene.with_supports(others))
        introduce(scene)
        work.observed |= {x: value for x, value in work.model.observed.items() if x in own}
        factors = tuple(proper(f, scene) for f in factors)
        if c := next((theta for theta in parameters if theta in work.constants), None):
            raise InputError(f"{c} is no parameter, since the density needs it to be {work.constants[c]}.")
        return Likelihood(tuple(parameters), replace(scene, factors=factors))

    @property
    def theta(self) -> Symbol:
        """The parameter, for a question that takes only one."""
        if len(self.parameters) > 1:
            raise InputError("Ask this of one parameter at a time; the others are then taken as known.")
        return self.parameters[0]

    def name(self, kind: str = "likelihood") -> Quantity:
        return quantity(kind, *self.parameters)

    def kernel(self) -> Kernel:
        factors, parameters, work = self.scene.factors, self.parameters, self.scene.work
        scene = replace(self.scene, stated=given_facts(factors, parameters, self.scene), factors=())
        observing = Observing(parameters, scene, scene.facts)
        names = [label(f, self.scene) for f in factors] if len(factors) > 1 else [self.name()]
        joint = multiplied(
            observing.likelihood(sheets(f, parameters), f.plate, name)
            for f, name in zip(factors, names, strict=True)
        )
        possible = [
            (s.value, left) for s in joint if (left := undecided(s.conditions, scene.facts)) is not None
        ]
        if not possible or possible[0][0] == 0:
            raise Undefined(f"The data are impossible for every value of {parameters[0]}.")
        if len(possible) > 1:
            raise NoClosedForm("The likelihood is in pieces that depend on the data.")
        ((value, conditions),) = possible
        scene = replace(scene, stated=scene.stated.given(*ordered_extremes(conditions)))
        kernel = Kernel(kernel_of(value, parameters, scene.facts.given(*conditions)), conditions, scene)
        work.shown_facts &= kernel.facts
        work.facts = scene.stated & work.facts
        if len(factors) > 1:
            work.say("Their product is")
            work.chain(self.name(), Line(kernel.value, say("independence"), "∝"))
        return kernel

    def function(self) -> Expr:
        kernel = self.kernel()
        return cases((kernel.value, conjunction(kernel.conditions)), (S.Zero, S.true))

    def logarithm(self) -> Expr:
        """Up to an added constant."""
        kernel = self.kernel()
        result = self._logarithm(kernel)
        return cases((result, conjunction(kernel.conditions)), (S.NegativeInfinity, S.true))

    def _logarithm(self, kernel: Kernel) -> Expr:
        terms = (t for t in Add.make_args(log_of(kernel.value, kernel.facts)) if holds(t, *self.parameters))
        result = grouped(sum_of(*terms), self.parameters)
        self.scene.work.say("Up to an added constant,")
        self.scene.work.chain(self.name("loglikelihood"), Line(result, say("take logarithms")))
        return result

    def score(self) -> Expr:
        theta, kernel, work = self.theta, self.kernel(), self.scene.work
        if theta in kernel.facts.integers:
            raise Undefined(f"{theta} is a whole number, so the likelihood has no slope in it.")
        result = sum_of(
            *(tidy(term.diff(theta), kernel.facts) for term in Add.make_args(self._logarithm(kernel)))
        )
        self.scene.need(*kernel.conditions)
        definition = Line(Derivative(self.name("loglikelihood"), theta), say("definition"))
        work.say("The score is")
        work.chain(self.name("score"), definition, Line(result, say("differentiate")))
        return result

    def sufficient(self) -> Basic:
        """The statistics of the data that the kernel holds."""
        kernel = self.kernel()
        everything = Tuple(kernel.value, *(c.expr for c in kernel.conditions))
        data = [x for d, _ in self.scene.factors for x in d.variables]
        statistics = [s for s in outermost(Statistic, everything) if holds(s, *data)]
        if any(holds(s, *self.parameters) for s in statistics):
            raise NoClosedForm(
                "The likelihood does not factor: a parameter cannot be taken out of the product."
            )
        single = [
            x for d, plate in self.scene.factors if not plate for x in d.variables if holds(everything, x)
        ]
        found = [*sorted(statistics, key=sympy.default_sort_key), *single]
        if not found:
            raise InputError("With the data put in there is no statistic left. Ask without the data.")
        self.scene.work.say(
            "The data enter only through {}, so the factorisation theorem applies.", listed(found)
        )
        return found[0] if len(found) == 1 else Tuple(*found)
