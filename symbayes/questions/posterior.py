"""Bayes' rule: the scene as it stands once some of its variables are given.

The unknowns that the data depend on get new distributions, each given those before it. Every other variable
keeps its own. So any later question is answered as if there had been no data.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sympy import Expr, S, Symbol

from symbayes.algebra.conditions import REALS, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, Slice, slices
from symbayes.algebra.quantities import quantity
from symbayes.algebra.rational import expand
from symbayes.algebra.statistics import vector_of
from symbayes.algebra.terms import Term
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Line, say
from symbayes.display.tree import Within, dotted, times
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.recognise import recognise
from symbayes.distributions.shares import recognise_dirichlet
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Factor, Plate
from symbayes.questions.eliminate import Heading, gathered, over
from symbayes.questions.joint import (
    Sheet,
    as_written,
    given_facts,
    kernel_of,
    label,
    likelihood,
    loosened,
    multiplied,
    sheets,
    with_data,
)
from symbayes.questions.naming import announce
from symbayes.questions.normalising import proper
from symbayes.questions.scene import Scene, hulls
from symbayes.questions.statements import listed
from symbayes.questions.weights import reweighted


def is_given(x: Symbol, given: Sequence[Symbol]) -> bool:
    return x in given or Symbol(vector_of(x)) in given


def conditioned(
    scene: Scene, given: Sequence[Symbol], wanted: Sequence[Symbol], *, final: bool, used: bool
) -> Scene:
    """The scene given these variables, as far as the `wanted` ones need it. A `final` posterior is boxed."""
    needed = reached(scene, wanted, given)
    observed = [f for f in scene.factors if any(is_given(x, given) for x in f.distribution.variables)]
    unknowns = reached(
        scene, [x for f in observed for x in (*f.distribution.variables, *scene.parents(f))], given
    )
    scene = replace(scene, stated=given_facts(observed, unknowns, scene))
    updated: list[Factor] = []
    for group in linked(scene, unknowns, given):
        if set(group) & set(needed):
            update = Update(scene, given, group, [x for x in group if x in needed], final, used=used)
            updated += update.posterior()
            scene = update.scene
    untouched = [
        f for f in scene.factors if f not in observed and not set(f.distribution.variables) & set(unknowns)
    ]
    untouched = [f for f in untouched if set(f.distribution.variables) & set(needed)]
    return replace(scene, factors=(*updated, *untouched))


def reached(scene: Scene, start: Sequence[Symbol], given: Sequence[Symbol]) -> list[Symbol]:
    """These variables and their ancestors, as far back as the given ones."""
    found = {x for x in start if not is_given(x, given)}
    for factor in reversed(scene.factors):
        if found.intersection(factor.distribution.variables):
            found.update(
                x for x in (*factor.distribution.variables, *scene.parents(factor)) if not is_given(x, given)
            )
    return [x for x in scene.variables if x in found]


def linked(scene: Scene, unknowns: list[Symbol], given: Sequence[Symbol]) -> list[list[Symbol]]:
    """The unknowns in groups that are independent of each other, given the data."""
    groups: list[set[Symbol]] = []
    for factor in scene.factors:
        if any(x in unknowns or is_given(x, given) for x in factor.distribution.variables):
            touched = {x for x in (*factor.distribution.variables, *scene.parents(factor)) if x in unknowns}
            groups = [g for g in groups if not g & touched] + [
                touched.union(*(g for g in groups if g & touched))
            ]
    return sorted(([x for x in unknowns if x in g] for g in groups if g), key=lambda g: unknowns.index(g[0]))


def _same(a: Expr, b: Expr, facts: Facts) -> bool:
    ratio = Term.of(a, facts) / Term.of(b, facts)
    return ratio.without(S.Exp1).expr == 1 and expand(ratio.powers.get(S.Exp1, S.Zero)) == 0


@dataclass
class Update:
    """The update of one linked group of unknowns. Those that are not `needed` are only integrated out."""

    scene: Scene
    given: Sequence[Symbol]
    unknowns: list[Symbol]
    needed: list[Symbol]
    final: bool = False
    used: bool = False
    exact: bool = False

    def __post_init__(self) -> None:
        scene = self.scene
        touching = (
            f for f in scene.factors if set(self.unknowns) & {*f.distribution.variables, *scene.parents(f)}
        )
        self.factors = [
            f
            for f in touching
            if any(x in self.unknowns or is_given(x, self.given) for x in f.distribution.variables)
        ]
        self.priors = {x: f for f in self.factors for x in f.distribution.variables if x in self.unknowns}
        self.proper = all(f.distribution.normalised or f.distribution.name for f in self.priors.values())
        self.left = list(self.unknowns)
        self.chain: list[Factor] = []

    @property
    def facts(self) -> Facts:
        facts = self.scene.facts
        for x in self.left:
            support = dict(hulls(self.priors[x].distribution, facts))[x]
            keep = self.priors[x].distribution.variables if self.priors[x].distribution.tied else ()
            facts = facts.within(x, loosened(support, self.left, keep))
        return facts

    def posterior(self) -> list[Factor]:
        joint = self._joint()
        while self.left:
            joint = self._take_out(self._next(self.left), joint, None)
        return self.chain

    def evidence(self, left: Expr) -> Expr:
        joint = self._joint()
        while self.left:
            joint = self._take_out(self._next(self.left), joint, None, left)
        result = gathered([Part(sheet.value, sheet.conditions) for sheet in joint], self.scene)
        self.scene.work.conclude(left, result)
        return result

    def _next(self, candidates: list[Symbol]) -> Symbol:
        """Nuisances go first. A location goes before a scale, since its integral is Gaussian."""

        def turn(x: Symbol) -> tuple[bool, bool, int]:
            return x in self.needed, self.priors[x].distribution.support != REALS, -self.unknowns.index(x)

        return min(candidates, key=turn)

    def _joint(self) -> list[Sheet]:
        """Likelihood times prior. Unknowns on a plate are taken out member by member, before the collapse."""
        likelihoods, labels, priors = [], [], []
        self.factors = [self._normalised(f) for f in self.factors]
        for plate in dict.fromkeys(f.plate for f in self.factors):
            members = [f for f in self.factors if f.plate == plate]
            inner = [x for f in members for x in f.distribution.variables if plate and x in self.unknowns]
            if inner:
                joint = self._show_product(
                    [sheets(f, self.left) for f in members],
                    [label(f, self.scene) for f in members],
                    inner,
                    plate,
                )
                while inner := [x for x in inner if x in self.left]:
                    joint = self._take_out(self._next(inner), joint, plate)
                groups = [(joint, quantity("p", *self._data(), given=self.left))] if self.left else []
            else:
                groups = [
                    (sheets(f, self.left), label(f, self.scene))
                    for f in members
                    if not set(f.distribution.variables) & set(self.left)
                ]
                priors += [f for f in members if set(f.distribution.variables) & set(self.left)]
            for member, name in groups:
                likelihoods.append(
                    likelihood(member, plate, name, self.left, self.scene, self.facts, exact=self.exact)
                )
                labels.append(name)
        if not self.left:
            return []
        prior_sheets = [[with_data(sheet, self.scene.work) for sheet in sheets(f, self.left)] for f in priors]
        return self._show_product(
            likelihoods + prior_sheets, labels + [label(f, self.scene) for f in priors], self.left, None
        )

    def _normalised(self, factor: Factor) -> Factor:
        """A prior's constant matters only to the evidence, or where it depends on another unknown."""
        is_prior = set(factor.distribution.variables) <= set(self.unknowns)
        if (
            is_prior
            and not factor.distribution.normalised
            and not self.exact
            and not set(self.scene.parents(factor)) & set(self.unknowns)
        ):
            return factor
        return proper(factor, self.scene)

    def _data(self) -> list[Symbol]:
        return list(self.given)

    def _subjects(self, variables: Sequence[Symbol]) -> list[Symbol]:
        return list(
            dict.fromkeys(Symbol(vector_of(x)) if self.priors[x].distribution.tied else x for x in variables)
        )

    def _label(self, variables: Sequence[Symbol], also: Sequence[Symbol] = ()) -> Expr:
        return self.scene.label("p", *self._subjects(variables), also=self._subjects(also))

    def _show_product(
        self, joints: list[list[Sheet]], labels: list[Expr], variables: list[Symbol], plate: Plate | None
    ) -> list[Sheet]:
        joint, work, facts = multiplied(joints), self.scene.work, self.facts
        if self.exact:
            return joint
        if plate:
            labels = [
                quantity(
                    "p",
                    *(Symbol(f"{s}[{plate.index}]") for s in name.operands),
                    given=[
                        next((x for x in self.scene.variables if vector_of(x) == g.name), g)
                        for g in name.given
                    ],
                )
                for name in labels
            ]
        others = [x for x in self.left if x not in variables]
        lines = [Line(times(*labels), say("Bayes' rule"), "∝")]
        if len(joint) == 1:
            kernels = [as_written(sheet.value, variables) for (sheet,) in joints]
            combined = kernel_of(joint[0].value, variables, facts)
            lines += [
                Line(dotted(*kernels), say("likelihood and prior kernels"), "∝"),
                Line(
                    combined,
                    say("collect in {}", listed(self._subjects(variables))),
                    "=" if _same(dotted(*kernels).expr, combined, facts) else "∝",
                ),
            ]
            if not others:
                joint = [joint[0]._replace(value=combined)]
        where = [
            Within(x, joint[0].supports[x])
            for x in variables
            if len(joint) == 1 and joint[0].supports[x] != REALS and not joint[0].conditions
        ]
        work.say("For {} the posterior is", listed(where)) if where else work.say("The posterior is")
        work.chain(self._label(variables, others), *lines)
        return joint

    def _take_out(
        self, x: Symbol, joint: list[Sheet], plate: Plate | None, evidence: Expr | None = None
    ) -> list[Sheet]:
        """Record the distribution of x given the unknowns that are left, if it is needed; then integrate over x."""
        prior, facts = self.priors[x].distribution, self.facts
        if prior.tied and x in self.needed and (found := self._shares(prior, joint)):
            return found
        self.left.remove(x)
        rest = self.facts
        cut = [
            (sheet, slices(Part(sheet.value, sheet.conditions), x, sheet.supports[x], rest, split=False))
            for sheet in joint
        ]
        stretches = [stretch for _, found in cut for stretch in found]
        if not stretches and evidence is None:
            raise Undefined(
                f"The data are impossible: they have no probability for any value of {x} that the prior allows."
            )
        before = len(self.scene.work.needs)
        try:
            if x in self.needed:
                self._record(x, stretches, plate, facts)
            if not self.left and evidence is None:
                return []
            return list(self._integrated(x, cut, rest, evidence))
        except Divergent as reason:
            raise Undefined(f"The posterior is improper: it cannot be normalised in {x}. {reason}") from None
        finally:
            if self.proper:
                # A proper prior has a proper posterior, so these conditions hold by themselves.
                needs = self.scene.work.needs
                self.scene = replace(self.scene, stated=self.scene.stated.given(*needs[before:]))
                del needs[before:]

    def _integrated(
        self, x: Symbol, cut: list[tuple[Sheet, list[Slice]]], facts: Facts, evidence: Expr | None
    ) -> Iterator[Sheet]:
        work, scene = self.scene.work, replace(self.scene, factors=())
        if evidence is not None:
            left = (
                quantity("p", *evidence.operands, *self._subjects(self.left), given=evidence.given)
                if self.left
                else evidence
            )
            heading = Heading(left, say("total probability"))
        else:
            work.say("Integrating over {},", x)
            heading = Heading(self._label(self.left), say("marginalise"), relation="∝")
        groups: dict[tuple, list[Slice]] = {}
        for sheet, found in cut:
            groups.setdefault(tuple((v, s) for v, s in sheet.supports.items() if v != x), []).extend(found)
        for supports, stretches in groups.items():
            for value, conditions in over(stretches, x, scene, facts, heading if len(groups) == 1 else None):
                yield Sheet(value, conditions, dict(supports))

    def _record(self, x: Symbol, stretches: list[Slice], plate: Plate | None, facts: Facts) -> None:
        work, prior = self.scene.work, self.priors[x].distribution
        given = (*self._subjects(self.left), *self.scene.given)
        if len({s.conditions for s in stretches}) > 1:
            raise NoClosedForm(
                f"The posterior of {x} takes different forms for different data. Give the data."
            )
        self.scene = replace(
            self.scene,
            stated=self.scene.stated.given(
                *(c for c in stretches[0].conditions if not c.expr.has(*self.left, x))
            ),
        )
        facts = facts.given(*stretches[0].conditions, *self.scene.facts.conditions)
        final = self.final and len(self.needed) == 1 and not plate
        if len(stretches) == 1:
            value, support, _ = stretches[0]
            kernel = kernel_of(value, [x], facts.within(x, support))
            if len(self.unknowns) > 1 and not plate:
                work.say("As a function of {},", x)
                work.chain(self._label([x], self.left), Line(kernel, say("drop factors free of {}", x), "∝"))
            found = recognise(
                kernel,
                x,
                support,
                facts,
                like=prior.parts[0] if prior.parts else prior if prior.name else None,
            )
            if found is not None:
                self.scene.need(
                    *(
                        c
                        for c in found.facts.conditions
                        if c not in facts.conditions and not c.expr.has(*self.left, x)
                    )
                )
                self._adopt(
                    announce(
                        found,
                        prior,
                        given,
                        self.left,
                        self.scene,
                        final=final,
                        used=self.used or len(self.needed) > 1,
                    ),
                    plate,
                )
                return
            stretches = [Slice(kernel, support)]
        self._adopt(
            reweighted(
                stretches, x, prior, given, replace(self.scene, factors=()), facts.without(x), final=final
            ),
            plate,
        )

    def _adopt(self, distribution: Distribution, plate: Plate | None) -> None:
        learned = distribution.facts.without(*self.unknowns)
        named = (
            Facts(
                tuple(c for c in learned.conditions if c.expr.has(*self.scene.work.names)), learned.integers
            )
            if self.scene.work.names
            else Facts()
        )
        self.scene = replace(self.scene, stated=self.scene.stated & named)
        self.chain.insert(0, Factor(distribution, plate))

    def _shares(self, prior: Distribution, joint: list[Sheet]) -> list[Sheet] | None:
        """A vector of shares is recognised whole."""
        if len(joint) > 1 or joint[0].conditions or set(self.left) != set(prior.variables):
            return None
        found = recognise_dirichlet(joint[0].value, prior, self.facts)
        if found is None:
            return None
        tied = {
            value: x for f in self.factors for x, value in f.distribution.tied if x not in dict(prior.tied)
        }
        shapes = (
            found.arguments[0].value.subs(tied)
            if not set(tied.values()) & set(self.scene.work.observed)
            else found.arguments[0].value
        )
        found = replace(
            found,
            arguments=(found.arguments[0]._replace(value=shapes),),
            facts=found.facts.given(*(positive(s) for s in shapes)),
        )
        self.left = []
        self._adopt(
            announce(found, prior, self.scene.given, (), self.scene, final=self.final, used=self.used), None
        )
        return [Sheet(S.One)]
