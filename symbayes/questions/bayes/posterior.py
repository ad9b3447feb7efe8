"""Bayes' rule: the scene as it stands once some of its variables are given.

The unknowns that the data depend on get new distributions, each given those before it. Every other variable
keeps its own. So any later question is answered as if there had been no data.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, Symbol

from symbayes.algebra.build import apart
from symbayes.algebra.conditions import REALS
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Slice
from symbayes.algebra.quantities import quantity
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Line, listed, say
from symbayes.display.tree import Shown, Within, dotted, times
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor, Plate
from symbayes.questions.bayes.ancestry import is_given, linked, mentioned, reached
from symbayes.questions.bayes.announcing import announce, defined
from symbayes.questions.bayes.joint import (
    Density,
    Sheet,
    given_facts,
    label,
    multiplied,
    sheets,
    taken_as_possible,
    with_data,
)
from symbayes.questions.bayes.kernels import factored, kernel_of
from symbayes.questions.bayes.squares import Square
from symbayes.questions.bayes.unknowns import Stage, Unknowns
from symbayes.questions.bayes.weights import Reweighting, impossible, improper
from symbayes.questions.integration.integrals import Heading
from symbayes.questions.integration.normalising import proper
from symbayes.questions.working.scene import Scene

_BAYES = ("posterior", "Bayes' rule", "likelihood and prior kernels")
_CONDITIONING = ("conditional distribution", "the rest is held fixed", "drop constant factors")


def conditioned(
    scene: Scene, given: Sequence[Symbol], wanted: Sequence[Symbol], *, final: bool, used: bool
) -> Scene:
    """The scene given these variables, as far as the `wanted` ones need it.

    A `final` posterior is the answer, and is boxed. One that is `used` further gets short parameters.
    """
    needed = reached(scene, wanted, given)
    observed = [f for f in scene.factors if any(is_given(x, given) for x in f.distribution.variables)]
    unknowns = reached(scene, (x for factor in observed for x in mentioned(factor, scene)), given)
    scene = replace(scene, stated=given_facts(observed, unknowns, scene))
    updated: list[Factor] = []
    for group in linked(scene, unknowns, given):
        if set(group).intersection(needed):
            update = Update(scene, given, group, [x for x in group if x in needed], final=final, used=used)
            updated += update.posterior()
            scene = update.scene
    unaffected = set(needed) - set(unknowns)
    untouched = [f for f in scene.factors if unaffected.issuperset(f.distribution.variables)]
    return replace(scene, factors=(*updated, *untouched))


class Update(Unknowns):
    """The posterior of one group of unknowns. Those that are not `needed` are only integrated out."""

    def __init__(
        self,
        scene: Scene,
        given: Sequence[Symbol],
        unknowns: list[Symbol],
        needed: list[Symbol],
        *,
        final: bool,
        used: bool,
    ) -> None:
        super().__init__(scene, given, unknowns)
        self.needed, self.final, self.used = needed, final, used
        self.chain: list[Factor] = []

    @property
    def wants_integrals(self) -> bool:
        """The last unknown is not integrated out."""
        return bool(self.left)

    def posterior(self) -> list[Factor]:
        """The distribution of each needed unknown given those before it."""
        self.factors = [self._normalised(factor) for factor in self.factors]
        likelihoods = [d for plate in dict.fromkeys(f.plate for f in self.factors) for d in self._data(plate)]
        priors = [f for f in self.factors if set(f.distribution.variables).intersection(self.left)]
        if self.left:
            self._take_out(list(self.left), [*likelihoods, *map(self._density, priors)], None)
        return self.chain

    def _normalised(self, factor: Factor) -> Factor:
        """A prior's constant matters only where it depends on another unknown."""
        distribution, unknowns = factor.distribution, set(self.unknowns)
        parents = self.scene.parents(factor)
        is_a_root = unknowns.issuperset(distribution.variables) and unknowns.isdisjoint(parents)
        return factor if is_a_root and not distribution.normalised else proper(factor, self.scene)

    def _density(self, factor: Factor) -> Density:
        found = sheets(factor, self.left)
        if not factor.plate:
            found = [with_data(sheet, self.work) for sheet in found]
        return Density(label(factor, self.scene, member=bool(factor.plate)), found)

    def _data(self, plate: Plate | None) -> list[Density]:
        """The likelihoods from one plate. Unknowns on it are first taken out member by member."""
        factors = [f for f in self.factors if f.plate == plate]
        inner = [x for f in factors for x in f.distribution.variables if plate and x in self.left]
        if inner:
            member = self._take_out(inner, [self._density(f) for f in reversed(factors)], plate)
            members = [Density(quantity("p", *self.given, given=self.left), member)] if self.left else []
        else:
            observed = (f for f in factors if set(f.distribution.variables).isdisjoint(self.left))
            members = [Density(label(f, self.scene), sheets(f, self.left)) for f in observed]
        return [self.observing(member, plate, exact=self._is_for_a_table()) for member in members]

    def _is_for_a_table(self) -> bool:
        """A Bayes table shows the real probability of observed counts, so that it totals the evidence."""
        data = [f for f in self.factors if f.distribution.variable not in self.unknowns]
        counts = all(
            not plate and d.support.discrete and d.variable in self.work.observed for d, plate in data
        )
        return counts and all(prior.name == "Table" for prior in self.priors.values())

    def _label(self, variables: Sequence[Symbol]) -> Expr:
        """p(these | the other unknowns that are left, and the data)."""
        others = [x for x in self.left if x not in variables]
        return self.scene.label("p", *self.names(variables), also=self.names(others))

    def _take_out(
        self, variables: list[Symbol], densities: list[Density], plate: Plate | None
    ) -> list[Sheet]:
        """Apply Bayes' rule to the variables, and return what is left when they are integrated out."""
        joint = multiplied(density.sheets for density in densities)
        if all(sheet.value == 0 for sheet in joint):
            raise impossible(variables[0])
        self._show_bayes_rule(variables, densities, joint)
        while variables := [x for x in variables if x in self.left]:
            x = self._next(variables, joint)
            try:
                joint = self._one(x, joint, plate, is_alone=len(self.names(variables)) == 1)
            except Divergent as reason:
                raise improper(x, reason) from None
        return joint

    def _next(self, variables: list[Symbol], joint: list[Sheet]) -> Symbol:
        """Locations go first, then nuisances, and otherwise children before parents."""
        if len(self.names(variables)) == 1:
            return variables[-1]
        return min(reversed(variables), key=lambda x: (self.awkwardness(x, joint), x in self.needed))

    def _show_bayes_rule(self, variables: list[Symbol], densities: list[Density], joint: list[Sheet]) -> None:
        """With a stated joint density, there is no prior and no likelihood to speak of."""
        what, rule, parts = _CONDITIONING if len(densities) == 1 else _BAYES
        lines = [Line(times(*(density.label for density in densities)), say(rule), "∝")]
        where: list[Shown] = []
        if len(joint) == 1:
            kernels = [kernel_of(sheet.value, variables, self.facts) for _, (sheet,) in densities]
            lines.append(Line(dotted(*kernels), say(parts), "∝"))
            _, conditions, supports = joint[0]
            where = [Within(x, supports[x]) for x in self.names(variables) if supports.get(x, REALS) != REALS]
            where += [c for c in conditions if holds(c.expr, *variables) and not self.facts.decide(c)]
        self.work.say("{} {} is", say("For {} the", listed(where)) if where else "The", what)
        self.work.chain(self._label(variables), *lines)

    def _one(self, x: Symbol, joint: list[Sheet], plate: Plate | None, *, is_alone: bool) -> list[Sheet]:
        """Record the distribution of x given the other unknowns, if it is needed. Then integrate it out."""
        is_needed, whole = x in self.needed, self._label(self.left)
        stage = self.take(x, joint, wants_names=is_needed and (self.used or len(self.names(self.left)) > 1))
        if not (stage.found or stage.stretches):
            raise impossible(x)
        if is_needed:
            self.needed += [parent for parent in self.left if parent not in self.needed]
            if not is_alone:
                self.work.say("As a function of {},", x)
            self.chain.insert(0, Factor(self._recorded(stage, is_member=bool(plate)), plate))
        return self._marginal(stage, whole, is_new=not is_needed) if self.left else []

    def _marginal(self, stage: Stage, whole: Expr, *, is_new: bool) -> list[Sheet]:
        x, _, found = stage
        self.work.say("Next, {} out {}.", "sum" if self.priors[x].support.discrete else "integrate", x)
        heading = Heading(self._label(self.left), say("marginalise"), "∝")
        if found is None or found.integral is None:
            return self.by_the_engine(stage, heading)
        self.work.write(*(defined(found) if is_new else ()))
        heading = heading._replace(before=heading.leading_to(self.across(whole, found.short)))
        return self.by_the_family(stage, heading, say("Then"))

    def _recorded(self, stage: Stage, *, is_member: bool) -> Distribution:
        """The distribution of the stage's variable, given the unknowns that are left."""
        x, _, found = stage
        if len({stretch.conditions for stretch in stage.stretches}) > 1:
            raise NoClosedForm(
                f"The posterior of {x} takes different forms for different data. Give the data."
            )
        for condition in stage.conditions:
            if not holds(condition.expr, x, *self.left):
                self.learn(taken_as_possible(condition, Facts(), self.work))
        given = (*self.names(self.left), *self.scene.given)
        final = self.final and len(self.names(self.needed)) == 1 and not is_member
        stretches = self._show_the_kernel(stage, quantity("p", *self.names([x]), given=given))
        if found:
            announce(found, self.priors[x], given, self.work, final=final)
            return found.short
        before, scene = len(self.work.needs), replace(self.scene, factors=())
        reweighting = Reweighting(self.priors[x], x, given, scene, self.facts.given(*stage.conditions), final)
        posterior = reweighting.normalised(stretches, exact=self._is_for_a_table())
        self.reconsider(before, stage)
        return posterior

    def _show_the_kernel(self, stage: Stage, left: Expr) -> list[Slice]:
        """The stretches come back as they were last written."""
        x, _, found = stage
        if found and found.square:
            self._complete(found.square, left)
        elif found and not stage.stretches:
            kernel = apart(found.full.formula, found.full.variables)[1]
            self.work.chain(left, Line(kernel, say("add exponents"), "∝"))
        elif len(stage.stretches) == 1:
            return [self._collected(x, stage.stretches[0], left, self.facts.given(*stage.conditions))]
        return stage.stretches

    def _collected(self, x: Symbol, stretch: Slice, left: Expr, facts: Facts) -> Slice:
        """Write the kernel with its exponents added. A truncated Gaussian has its square completed too."""
        parts = factored(stretch.value, x, facts.within(x, stretch.support))
        if not stretch.support.discrete and (square := Square.of(parts, x, facts)):
            square, learned = self.identifier(x, facts).named_square(square)
            self.learn(learned)
            self._complete(square, left)
            return Slice(square.kernel, stretch.support)
        is_exact = len(self.unknowns) == 1 and parts.offset == 0
        self.work.chain(left, Line(parts.kernel, say("add exponents"), "=" if is_exact else "∝"))
        return Slice(parts.kernel, stretch.support)

    def _complete(self, square: Square, left: Expr) -> None:
        self.work.chain(left, Line(square.collected(), say("collect in {}", square.x), "∝"))
        if square.definitions:
            self.work.write(*square.naming(), say("Then"))
        self.work.chain(left, *square.completing())
