"""The likelihood of one parameter, and what follows from it alone."""

from __future__ import annotations

from dataclasses import dataclass, replace

import sympy
from sympy import Add, Expr, Mul, S, Symbol, Tuple

from symbayes.algebra.build import cases, substitute
from symbayes.algebra.conditions import Support, conjunction, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.algebra.parts import Part, slices
from symbayes.algebra.quantities import quantity
from symbayes.algebra.rational import linear_parts
from symbayes.algebra.statistics import Statistic, vector_of
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Display, Line, say
from symbayes.display.tree import Derivative, Equation, Within, times
from symbayes.distributions.describe import describe, noun
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.distributions.recognise import recognise
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.models.samples import total
from symbayes.questions.expectation import expectation
from symbayes.questions.extrema import maximiser
from symbayes.questions.joint import data_for, given_facts, kernel_of, label, likelihood, multiplied, sheets
from symbayes.questions.normalising import proper
from symbayes.questions.scene import Scene
from symbayes.questions.statements import introduce, listed


@dataclass(frozen=True)
class Likelihood:
    """The factors that name the parameter θ, and the range of θ."""

    theta: Symbol
    factors: tuple[Factor, ...]
    domain: Support
    scene: Scene

    @staticmethod
    def of(theta: Symbol, scene: Scene) -> Likelihood:
        factors = tuple(f for f in scene.factors if theta in f.distribution.letters)
        if not factors:
            raise InputError(
                f"No distribution has the parameter {theta}. State one, as in y ~ Poisson({theta})."
            )
        work, own = scene.work, [x for f in factors for x in f.distribution.variables]
        if any(x in own for f in scene.factors if f not in factors for x in scene.parents(f)) and not any(
            x in work.model.observed or vector_of(x) in work.model.data for x in own
        ):
            raise NoClosedForm(f"The likelihood of {theta} runs through variables that are not observed.")
        introduce(replace(scene, factors=factors), densities=False)
        others = [f for f in scene.factors if f not in factors]
        facts = scene.with_supports(others)
        work.observed |= {x: value for x, value in work.model.observed.items() if x in own}
        bounds = tuple(c for c in facts.conditions if c.expr.has(theta))
        line = Support(-S.Infinity, S.Infinity, theta in facts.integers)
        stretches = slices(Part(S.One, bounds), theta, line, facts.without(theta), split=False)
        if len(stretches) != 1:
            raise NoClosedForm(f"The values that {theta} may take are not one interval. State its range.")
        scene = replace(scene, factors=factors, stated=facts)
        factors = tuple(proper(f, scene) for f in factors)
        return Likelihood(theta, factors, stretches[0].support, replace(scene, factors=factors))

    def kernel(self) -> tuple[Expr, Support, Scene]:
        """The likelihood up to a constant, where it is not zero, and the scene with the data given."""
        theta, left = self.theta, quantity("likelihood", self.theta)
        scene = replace(self.scene, stated=given_facts(self.factors, [theta], self.scene), factors=())
        one = len(self.factors) == 1
        joints = [
            likelihood(
                sheets(f, [theta]),
                f.plate,
                left if one else label(f, self.scene),
                [theta],
                scene,
                scene.facts,
                exact=False,
            )
            for f in self.factors
        ]
        outside = scene.facts.without(theta)
        found = [
            s
            for sheet in multiplied(joints)
            for s in slices(Part(*sheet[:2]), theta, self.domain, outside, split=False)
        ]
        if not found:
            raise Undefined(f"The data are impossible for every value of {theta}.")
        if len(found) > 1:
            raise NoClosedForm("The likelihood is in pieces that depend on the data.")
        ((value, support, conditions),) = found
        scene = replace(scene, stated=outside.given(*conditions))
        kernel = kernel_of(value, [theta], scene.facts.within(theta, support))
        scene.work.shown_facts &= scene.facts.within(theta, support)
        if not one:
            scene.work.say("Their product is")
            scene.work.chain(left, Line(kernel, say("independence"), "∝"))
        return kernel, support, scene

    def function(self) -> Expr:
        kernel, support, _ = self.kernel()
        narrower = [
            c
            for c in support.conditions(self.theta, closed=True)
            if c not in self.domain.conditions(self.theta, closed=True)
        ]
        return cases((kernel, conjunction(narrower)), (S.Zero, S.true))

    def logarithm(self) -> Expr:
        """Up to an added constant."""
        kernel, support, scene = self.kernel()
        facts = scene.facts.within(self.theta, support)
        result = Add(
            *(
                tidy(c, facts) * f
                for f, c in linear_parts(log_of(kernel, facts), self.theta).items()
                if f != 1
            )
        )
        scene.work.say("Up to an added constant,")
        scene.work.chain(quantity("loglikelihood", self.theta), Line(result, say("take logarithms")))
        return result

    def score(self) -> Expr:
        logarithm = self.logarithm()
        result = Add(*(tidy(term.diff(self.theta), self.scene.facts) for term in Add.make_args(logarithm)))
        self.scene.work.say("The score is")
        derivative = Derivative(quantity("loglikelihood", self.theta), self.theta)
        self.scene.work.chain(
            quantity("score", self.theta),
            Line(derivative, say("definition")),
            Line(result, say("differentiate")),
        )
        return result

    def sufficient(self) -> Expr:
        kernel, support, scene = self.kernel()
        everything = Tuple(kernel, *support[:2])
        data = [x for f in self.factors for x in f.distribution.variables]
        outer = [
            s
            for s in everything.atoms(Statistic)
            if s.has(*data)
            and not any(
                s != t and t.has(s) and not substitute(everything, {t: S.Zero}).has(s)
                for t in everything.atoms(Statistic)
            )
        ]
        if any(s.has(self.theta) for s in outer):
            raise NoClosedForm(
                f"The likelihood does not factor: {self.theta} cannot be taken out of the product."
            )
        found = sorted(outer, key=sympy.default_sort_key) + [
            f.distribution.variable for f in self.factors if not f.plate
        ]
        if not found:
            raise InputError("With the data put in there is no statistic left. Ask without the data.")
        scene.work.say(
            "The data enter only through {}, which by the factorisation theorem is sufficient.", listed(found)
        )
        return found[0] if len(found) == 1 else Tuple(*found)

    def estimate(self) -> Expr:
        kernel, support, scene = self.kernel()
        scene.work.say("Then")
        return maximiser([Piece(kernel, (support,))], self.theta, scene, quantity("likelihood", self.theta))

    def information(self) -> Expr:
        """Σ -E[∂² log p / ∂θ²] over the observations."""
        theta, scene, work = self.theta, self.scene, self.scene.work
        if self.domain.discrete:
            raise Undefined(f"{theta} is a whole number, so there is no Fisher information about it.")
        shares = []
        for factor in self.factors:
            distribution = factor.distribution
            if any(end.has(theta) for _, supports in distribution.pieces for s in supports for end in s[:2]):
                raise Undefined(
                    f"The support of {distribution.variable} moves with {theta}, so there is no Fisher information."
                )
            one = replace(scene, factors=(Factor(distribution),))
            inside = one.with_supports(one.factors)
            logarithm = log_of(distribution.formula, inside)
            logarithm = Add(*(t for t in Add.make_args(logarithm) if t.has(theta)))
            name = sympy.log(quantity("p", *distribution.variables, given=[theta]), evaluate=False)
            if any(f.has(theta) for f in logarithm.atoms(sympy.Abs)):
                raise NoClosedForm(f"The log density has a kink in {theta}.")
            curvature = Add(
                *(
                    tidy(c, inside) * f
                    for f, c in linear_parts(-logarithm.diff(theta, 2), *distribution.variables).items()
                )
            )
            work.say("For one observation,")
            work.chain(
                times(S.NegativeOne, Derivative(name, theta, 2)),
                Line(times(S.NegativeOne, Derivative(logarithm, theta, 2)), say("take logarithms")),
                Line(curvature, say("differentiate twice")),
            )
            each = tidy(expectation(curvature, one), scene.facts)
            shares.append(total(each, factor.plate, [theta], scene.facts) if factor.plate else each)
        result = tidy(Add(*shares), scene.facts)
        work.hidden |= {vector_of(x) for f in self.factors for x in f.distribution.variables}
        result = tidy(substitute(result, data_for([result], work)), scene.facts)
        work.say("The information is the expectation of this, added over the observations:")
        work.chain(quantity("fisher", theta), Line(result))
        return result

    def jeffreys(self) -> Expr:
        information, theta = self.information(), self.theta
        root = (Term.of(information, self.scene.facts) ** S.Half).split(theta)[1].expr
        self.scene.work.say("So")
        self.scene.work.chain(
            quantity("jeffreys", theta),
            Line(sympy.sqrt(quantity("fisher", theta)), say("definition"), "∝"),
            Line(root, say("drop factors free of {}", theta), "∝"),
        )
        return root

    def conjugate(self) -> Distribution:
        """The likelihood's own form, with a free parameter in place of each statistic."""
        kernel, support, scene = self.kernel()
        theta, work = self.theta, scene.work
        facts = scene.facts.within(theta, support)
        if any(s.has(theta) for s in kernel.atoms(Statistic)):
            raise NoClosedForm(
                f"The data do not reduce to statistics free of {theta}, so no family is conjugate."
            )
        powers, free = [], Facts()
        for f, c in linear_parts(log_of(kernel, facts), theta).items():
            if f != 1:
                h = work.fresh("alpha", "beta", "gamma", "delta")
                if isinstance(f, sympy.log):
                    turned = facts.sign(c) == -1
                    powers.append(f.args[0] ** (-h - 1 if turned else h - 1))
                    free = free.given(positive(h))
                else:
                    powers.append(sympy.exp(-h * f if facts.nonnegative(-c) else h * f))
                    free = free.given(positive(h)) if facts.nonnegative(-c) else free
        ends = [
            work.fresh("c") if end != own else end
            for end, own in zip(support[:2], self.domain[:2], strict=True)
        ]
        support = Support(*ends, support.discrete)
        free = free.given(*(c for end in ends if end.is_Symbol for c in self.domain.conditions(end)))
        prior = Mul(*powers)
        work.say("Multiplying by this leaves the form of a prior unchanged if")
        work.write(Display((Equation((quantity("p", theta), prior), "∝"),), (Within(theta, support),)))
        found = recognise(prior, theta, support, scene.facts & free)
        if found is None:
            work.steps[-1] = replace(work.steps[-1], boxed=True)
            return Distribution((theta,), (Piece(prior, (support,)),), scene.facts & free, normalised=False)
        named, words = describe(found, theta, conditions=False)
        work.say("This is the {} family{}:", noun(found), say(", {}", words) if words.template else "")
        work.write(Display((named,), boxed=True))
        return found
