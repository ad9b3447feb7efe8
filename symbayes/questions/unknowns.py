"""Which unknowns the data bear on, and how one of them is integrated out of a joint density."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sympy import Expr, Symbol

from symbayes.algebra.build import product
from symbayes.algebra.conditions import REALS, Condition, Support
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, Slice, slices
from symbayes.algebra.statistics import vector_of
from symbayes.algebra.tidy import size
from symbayes.display.step import Line, Prose, say
from symbayes.display.tree import Across, Shown, dotted, times
from symbayes.distributions.distribution import Distribution
from symbayes.errors import NoClosedForm
from symbayes.models.model import Factor
from symbayes.questions.announcing import identity, integral_of
from symbayes.questions.eliminate import Heading, over
from symbayes.questions.identifying import Identified, Identifier
from symbayes.questions.joint import Sheet, loosened, ranges
from symbayes.questions.kernels import factored, kernel_of, neat
from symbayes.questions.naming import subject_of
from symbayes.questions.scene import Scene
from symbayes.questions.squares import Square

LONGEST_SHOWN_APART = 40


def is_given(x: Symbol, given: Sequence[Symbol]) -> bool:
    return x in given or Symbol(vector_of(x)) in given


def mentioned(factor: Factor, scene: Scene) -> list[Symbol]:
    """Its variables and their parents."""
    return [*factor.distribution.variables, *scene.parents(factor)]


def reached(scene: Scene, start: Iterable[Symbol], given: Sequence[Symbol]) -> list[Symbol]:
    """These variables and their ancestors, as far back as the given ones."""
    found = {x for x in start if not is_given(x, given)}
    for factor in reversed(scene.factors):
        if found.intersection(factor.distribution.variables):
            found.update(x for x in mentioned(factor, scene) if not is_given(x, given))
    return [x for x in scene.variables if x in found]


def linked(scene: Scene, unknowns: list[Symbol], given: Sequence[Symbol]) -> list[list[Symbol]]:
    """The unknowns in groups that are independent of each other, given the data."""
    groups: list[set[Symbol]] = []
    for factor in scene.factors:
        if any(x in unknowns or is_given(x, given) for x in factor.distribution.variables):
            touched = set(mentioned(factor, scene)).intersection(unknowns)
            merged = touched.union(*(group for group in groups if group & touched))
            groups = [*(group for group in groups if not group & touched), merged]
    ordered = ([x for x in unknowns if x in group] for group in groups if group)
    return sorted(ordered, key=lambda group: unknowns.index(group[0]))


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

    def learn(self, facts: Facts) -> None:
        self.scene = replace(self.scene, stated=self.scene.stated & facts)

    def names(self, variables: Iterable[Symbol]) -> list[Symbol]:
        """As they stand beside a bar. A member of a plate keeps its index."""
        return list(dict.fromkeys(subject_of(self.priors[x]) if self._is_share(x) else x for x in variables))

    def _is_share(self, x: Symbol) -> bool:
        return bool(self.priors[x].tied or self.priors[x].simplex)

    def is_location(self, x: Symbol, joint: list[Sheet]) -> bool:
        """Whether the joint density is Gaussian in x, with other unknowns only as factors of the precision."""
        if self.priors[x].support != REALS or len(joint) > 1 or joint[0].conditions:
            return False
        square = Square.of(factored(joint[0].value, x, self.facts), x, self.facts)
        return square is not None and not square.weight.has(*self.left)

    def cut(self, x: Symbol, joint: list[Sheet]) -> list[tuple[Sheet, list[Slice]]]:
        """Remove x from those left, and find the stretches of x on which each sheet counts."""
        self.left.remove(x)
        facts = self.facts
        return [
            (sheet, slices(Part(sheet.value, sheet.conditions), x, sheet.supports[x], facts, split=False))
            for sheet in joint
        ]

    def identifier(self, x: Symbol, facts: Facts) -> Identifier:
        return Identifier(self.priors[x], x, self.varying, self.work, facts)

    def identify(self, x: Symbol, stretch: Slice, *, wants_names: bool) -> Identified | None:
        identifier = self.identifier(x, self.facts.given(*stretch.conditions))
        return self._accepted(identifier.identified(stretch.value, stretch.support, wants_names=wants_names))

    def identify_shares(self, x: Symbol, joint: list[Sheet], *, wants_names: bool) -> Identified | None:
        """The whole vector that x belongs to. If it is Dirichlet, none of it is left."""
        prior = self.priors[x]
        if not self._is_share(x) or len(joint) > 1 or joint[0].conditions:
            return None
        others = [v for v in self.varying if v not in prior.variables]
        found = Identifier(prior, x, others, self.work, self.facts).shares(
            joint[0].value, wants_names=wants_names
        )
        if found:
            self.left = [v for v in self.left if v not in prior.variables]
        elif prior.simplex:
            raise NoClosedForm(
                f"With a symbolic length, the posterior of {subject_of(prior)} must be Dirichlet."
            )
        return self._accepted(found)

    def _accepted(self, found: Identified | None) -> Identified | None:
        if found:
            self.require(found.needs)
            self.learn(found.learned)
        return found

    def require(self, needs: Sequence[Condition]) -> None:
        """Under a proper prior the integrals converge, so what they need holds by itself."""
        for need in needs:
            if self.is_proper:
                self.learn(Facts((need,)))
            elif not need.expr.has(*self.varying):
                self.scene.need(need)
            elif not self.facts.nonnegative(need.expr):
                raise NoClosedForm(f"An inner integral converges only where {need.relational()}.")

    def by_the_engine(self, x: Symbol, cut: list[tuple[Sheet, list[Slice]]], heading: Heading) -> list[Sheet]:
        """Integrate stretch by stretch, those of sheets with the same supports together."""
        groups: dict[tuple[tuple[Symbol, Support], ...], list[Slice]] = {}
        for sheet, stretches in cut:
            groups.setdefault(tuple(_without(sheet, x).items()), []).extend(stretches)
        scene, before = replace(self.scene, factors=()), len(self.work.needs)
        found = [
            Sheet(value, conditions, dict(supports))
            for supports, stretches in groups.items()
            for value, conditions in over(
                stretches, x, scene, self.facts, heading if len(groups) == 1 else None
            )
        ]
        self.reconsider(before)
        return found

    def reconsider(self, before: int) -> None:
        """Pass the needs that the engine has added since through `require`."""
        needs = self.work.needs[before:]
        del self.work.needs[before:]
        self.require(needs)

    def by_the_family(self, found: Identified, sheet: Sheet, heading: Heading, lead: Prose) -> Sheet:
        """Integrate a recognised kernel, whose names have been defined."""
        assert found.total is not None
        constant, total = self._shown(found.constant, heading), neat(found.total, (), self.facts)
        value, by = self._shown(product(constant, total), heading), say(integral_of(found))
        moved = say("complete the square" if found.square else "add exponents")
        lines = [
            *heading.before,
            Line(times(constant, self.across(found.kernel, found.short)), moved, heading.relation),
        ]
        if size(value) + 2 < size(constant) + size(total) < LONGEST_SHOWN_APART:
            lines += [Line(dotted(constant, total), by), Line(value, say("simplify"), heading.relation)]
        else:
            lines.append(Line(value, by, heading.relation))
        self.work.write(*identity(found, self.work), lead)
        self.work.chain(heading.left, *lines)
        return Sheet(value, sheet.conditions, _without(sheet, *found.short.variables))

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
