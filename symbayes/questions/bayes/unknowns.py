"""What a posterior and an evidence have in common: unknowns are taken out of a joint density one by one."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sympy import Add, Expr, Symbol

from symbayes.algebra.build import product
from symbayes.algebra.conditions import REALS, Condition, Support
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, Slice, slices
from symbayes.algebra.solve import Case
from symbayes.algebra.tidy import size
from symbayes.calculus.integrate import Unsolved
from symbayes.display.step import Line, Prose, say
from symbayes.display.tree import Across, Shown, dotted, times
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm
from symbayes.models.model import Plate
from symbayes.questions.bayes.ancestry import is_given, mentioned
from symbayes.questions.bayes.announcing import identity, integral_of
from symbayes.questions.bayes.identifying import Identified, Identifier
from symbayes.questions.bayes.joint import Density, Sheet, loosened, ordered_extremes, ranges
from symbayes.questions.bayes.kernels import factored, is_tangled, kernel_of, neat
from symbayes.questions.bayes.observing import Observing
from symbayes.questions.bayes.squares import Square
from symbayes.questions.integration.integrals import Heading, over
from symbayes.questions.summaries.intervals import Implicit
from symbayes.questions.working.naming import Names, subject_of
from symbayes.questions.working.scene import Scene

LONGEST_SHOWN_APART = 40


class Stage(NamedTuple):
    """A joint density as a function of x: the stretches on which each sheet counts, and any family found."""

    x: Symbol
    cut: list[tuple[Sheet, list[Slice]]]
    found: Identified | None = None

    @property
    def stretches(self) -> list[Slice]:
        return [stretch for _, stretches in self.cut for stretch in stretches]

    @property
    def conditions(self) -> Case:
        return self.stretches[0].conditions if self.stretches else ()


class Unknowns:
    """One linked group of unknowns, of which those that are `left` are still to be taken out.

    The `factors` are their priors, and the statements about `given` variables that depend on them.
    """

    def __init__(self, scene: Scene, given: Sequence[Symbol], unknowns: list[Symbol]) -> None:
        self.scene, self.work, self.given, self.unknowns = scene, scene.work, given, unknowns
        self.left = list(unknowns)
        self.factors = [
            factor
            for factor in scene.factors
            if set(mentioned(factor, scene)).intersection(unknowns)
            and any(x in unknowns or is_given(x, given) for x in factor.distribution.variables)
        ]
        self.priors = {x: d for d, _ in self.factors for x in d.variables if x in unknowns}
        self.is_proper = all(prior.normalised or prior.name for prior in self.priors.values())

    @property
    def facts(self) -> Facts:
        """With each unknown that is left inside its prior's support."""
        facts = self.scene.facts
        for x in self.left:
            prior = self.priors[x]
            facts = facts.within(x, loosened(ranges(prior, facts)[x], self.left, prior))
        return facts

    @property
    def varying(self) -> list[Symbol]:
        """What a name must not hide, and a condition of the answer cannot restrict."""
        return self.left

    @property
    def wants_integrals(self) -> bool:
        return True

    def learn(self, facts: Facts) -> None:
        self.scene = replace(self.scene, stated=self.scene.stated & facts)

    def names(self, variables: Iterable[Symbol]) -> list[Symbol]:
        """As they stand beside a bar. A member of a plate keeps its index."""
        return list(dict.fromkeys(subject_of(self.priors[x]) if self._is_share(x) else x for x in variables))

    def _is_share(self, x: Symbol) -> bool:
        return bool(self.priors[x].tied or self.priors[x].simplex)

    def awkwardness(self, x: Symbol, joint: list[Sheet]) -> float:
        """The length of the precision of a location, in which the joint density is Gaussian. Else infinity.

        Locations are best integrated out first, and an intercept before a slope.
        """
        if self.priors[x].support != REALS or len(joint) > 1 or joint[0].conditions:
            return math.inf
        square = Square.of(factored(joint[0].value, x, self.facts), x, self.facts)
        return math.inf if square is None or holds(square.weight, *self.left) else size(square.weight)

    def observing(self, density: Density, plate: Plate | None, *, exact: bool) -> Density:
        """The density of a whole sample, from that of one member."""
        names = Names(self.work)
        observing = Observing(self.left, self.scene, self.facts, exact, names)
        found = observing.likelihood(density.sheets, plate, density.label)
        self.learn(names.facts.given(*(c for sheet in found for c in ordered_extremes(sheet.conditions))))
        return Density(density.label, found)

    def take(self, x: Symbol, joint: list[Sheet], *, wants_names: bool = False) -> Stage:
        """Remove x from those left, and see the joint density as a function of it."""
        if self._is_share(x) and (found := self._shares(x, joint, wants_names)):
            return Stage(x, [(joint[0], [])], found)
        self.left.remove(x)
        facts = self.facts
        parts = ((sheet, Part(sheet.value, sheet.conditions)) for sheet in joint)
        stage = Stage(x, [(s, slices(part, x, s.supports[x], facts, split=False)) for s, part in parts])
        if len(stage.stretches) != 1:
            return stage
        ((value, support, conditions),) = stage.stretches
        identifier = self.identifier(x, facts.given(*conditions), wants_names=wants_names)
        return stage._replace(found=self._accepted(identifier.identified(value, support)))

    def identifier(self, x: Symbol, facts: Facts, *, wants_names: bool = False) -> Identifier:
        prior = self.priors[x]
        others = [v for v in self.varying if not (self._is_share(x) and v in prior.variables)]
        return Identifier(prior, x, others, self.work, facts, wants_names, self.wants_integrals)

    def _shares(self, x: Symbol, joint: list[Sheet], wants_names: bool) -> Identified | None:
        """The whole vector that x belongs to. If it is Dirichlet, none of it is left."""
        prior, is_plain = self.priors[x], len(joint) == 1 and not joint[0].conditions
        identifier = self.identifier(x, self.facts, wants_names=wants_names)
        is_whole = prior.simplex or all(v in self.left for v in prior.variables)
        found = identifier.shares(joint[0].value) if is_plain and is_whole else None
        if found:
            self.left = [v for v in self.left if v not in prior.variables]
        elif prior.simplex:
            raise NoClosedForm(f"With a symbolic length, {subject_of(prior)} must stay Dirichlet.")
        return self._accepted(found)

    def _accepted(self, found: Identified | None) -> Identified | None:
        if found:
            self.require(found.needs)
            self.learn(found.learned)
        return found

    def require(self, needs: Sequence[Condition], where: Case = ()) -> None:
        """Under a proper prior the integrals converge, so what they need holds by itself.

        That fails for data at a pole of their density, so a plain bound on a parameter is still a condition.
        A need of the unknowns that are left may fail only on a boundary, which has probability zero.
        """
        for need in needs:
            is_plain = all(term.as_coeff_Mul()[1].is_Atom for term in Add.make_args(need.expr))
            if self.is_proper and not (is_plain and self.work.is_of_parameters(need.expr)):
                self.learn(Facts((need,)))
            elif not holds(need.expr, *self.varying):
                self.scene.need(need)
            elif not self.facts.given(*where).nonnegative(need.expr):
                raise NoClosedForm(f"An inner integral converges only where {need.relational()}.")

    def by_the_engine(self, stage: Stage, heading: Heading) -> list[Sheet]:
        """Integrate stretch by stretch, those of sheets with the same supports together."""
        groups: dict[tuple[tuple[Symbol, Support], ...], list[Slice]] = {}
        for sheet, stretches in stage.cut:
            groups.setdefault(tuple(_without(sheet, stage.x).items()), []).extend(stretches)
        if any(is_tangled(stretch.value, stage.x) for stretch in stage.stretches):
            raise Implicit(
                f"The data do not reduce to statistics free of {stage.x}, so it cannot be integrated out."
            )
        scene, before = replace(self.scene, factors=()), len(self.work.needs)
        shown = heading if len(groups) == 1 else None
        try:
            found = [
                Sheet(value, conditions, dict(supports))
                for supports, stretches in groups.items()
                for value, conditions in over(stretches, stage.x, scene, self.facts, shown)
            ]
        except Unsolved as failure:
            raise Implicit(str(failure)) from None
        self.reconsider(before, stage)
        return found

    def reconsider(self, before: int, stage: Stage) -> None:
        """Pass the needs that the engine has added since through `require`."""
        needs = self.work.needs[before:]
        del self.work.needs[before:]
        self.require(needs, stage.conditions)

    def by_the_family(self, stage: Stage, heading: Heading, lead: Prose) -> list[Sheet]:
        """Integrate a recognised kernel, whose names have been defined."""
        found = stage.found
        assert found is not None and found.integral is not None
        constant, total = (
            self._shown(found.integral.constant, heading),
            neat(found.integral.total, (), self.facts),
        )
        value, by = product(constant, total), say(integral_of(found))
        # Tidying would turn the many gamma functions of a Dirichlet integral into binomial coefficients.
        value = value if self._is_share(stage.x) else self._shown(value, heading)
        moved = say("complete the square" if found.square else "add exponents")
        lines = [
            *heading.before,
            Line(times(constant, self.across(found.integral.kernel, found.short)), moved, heading.relation),
        ]
        if size(value) + 2 < size(constant) + size(total) < LONGEST_SHOWN_APART:
            lines += [Line(dotted(constant, total), by), Line(value, say("simplify"), heading.relation)]
        else:
            lines.append(Line(value, by, heading.relation))
        self.work.write(*identity(found, self.work), lead)
        self.work.chain(heading.left, *lines)
        sheet = next((sheet for sheet, stretches in stage.cut if stretches), stage.cut[0][0])
        return [Sheet(value, stage.conditions, _without(sheet, *found.short.variables))]

    def _shown(self, value: Expr, heading: Heading) -> Expr:
        if heading.relation == "∝":
            return kernel_of(value, self.left, self.facts)
        return neat(value, self.varying, self.facts)

    @staticmethod
    def across(body: Shown, distribution: Distribution) -> Across:
        """The integral over all the values of the distribution's variable."""
        return Across(body, subject_of(distribution), distribution.support)


def _without(sheet: Sheet, *variables: Symbol) -> dict[Symbol, Support]:
    return {x: support for x, support in sheet.supports.items() if x not in variables}
