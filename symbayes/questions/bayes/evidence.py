"""Total probability: the density of some variables, with the unknowns that they depend on integrated out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, Symbol, Tuple

from symbayes.algebra.build import product
from symbayes.algebra.conditions import REALS, Support
from symbayes.algebra.contents import holds
from symbayes.algebra.parts import Part
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.display.step import Line, Prose, listed, say
from symbayes.display.tree import Within, dotted, times
from symbayes.distributions.distribution import Distribution
from symbayes.models.model import Factor, Plate
from symbayes.questions.bayes.ancestry import informed, linked, mentioned, reached
from symbayes.questions.bayes.announcing import defined
from symbayes.questions.bayes.joint import (
    Density,
    Sheet,
    given_facts,
    label,
    multiplied,
    ranges,
    sheets,
    with_data,
)
from symbayes.questions.bayes.observing import Observing
from symbayes.questions.bayes.unknowns import Stage, Unknowns
from symbayes.questions.integration.eliminate import gathered
from symbayes.questions.integration.integrals import Heading
from symbayes.questions.integration.normalising import proper
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import whole

_TOTAL = say("total probability")


def evidence(subjects: Sequence[Symbol], left: Quantity, scene: Scene) -> tuple[Expr, Scene]:
    """The joint density of the subjects, called `left`, and the scene with what was learned of them."""
    data = [f for f in scene.factors if set(f.distribution.variables).intersection(subjects)]
    unknowns = reached(scene, (x for factor in data for x in mentioned(factor, scene)), subjects)
    scene = replace(scene, stated=given_facts(data, unknowns, scene))
    shares: list[Density] = []
    for group in linked(scene, unknowns, subjects):
        total = TotalProbability(scene, subjects, group)
        shares.append(total.density())
        scene = total.scene
    for factor in data:
        if set(mentioned(factor, scene)).isdisjoint(unknowns):
            name, observing = label(factor, scene), Observing((), scene, scene.facts, exact=True)
            shares.append(
                Density(name, observing.likelihood(sheets(proper(factor, scene), ()), factor.plate, name))
            )
    values = [_value(share.sheets, scene) for share in shares]
    if len(shares) == 1:
        scene.work.conclude(shares[0].label, values[0])
        return values[0], scene
    result = product(*values)
    scene.work.say("Together,")
    independent = Line(times(*(share.label for share in shares)), say("independence"))
    scene.work.chain(left, independent, Line(result, say("substitute")))
    return result, scene


def _value(joint: list[Sheet], scene: Scene) -> Expr:
    if len(joint) == 1 and not joint[0].conditions:
        return joint[0].value
    return gathered([Part(sheet.value, sheet.conditions) for sheet in joint], scene)


class TotalProbability(Unknowns):
    """Each unknown is integrated out of just those densities that hold it."""

    @property
    def varying(self) -> list[Symbol]:
        single = (d.variables for d, plate in self.factors if not plate)
        unobserved = (x for variables in single for x in variables if x not in self.work.observed)
        return [*self.left, *(x for x in unobserved if x in self.given)]

    def density(self) -> Density:
        self.factors = [proper(factor, self.scene) for factor in self.factors]
        plates = dict.fromkeys(factor.plate for factor in reversed(self.factors))
        densities = [density for plate in plates for density in self._on(plate)]
        (result,) = self._without(list(self.left), densities)
        return result

    def _on(self, plate: Plate | None) -> list[Density]:
        """The densities of one plate, children first, each multiplied over its members."""
        factors = [factor for factor in reversed(self.factors) if factor.plate == plate]
        inner = [x for factor in factors for x in factor.distribution.variables if plate and x in self.left]
        members = [self._member(factor, alone=bool(inner)) for factor in factors]
        densities = self._without(inner, members)
        return [self._in_full(_of_the_sample(d) if inner else d, plate) for d in densities]

    def _in_full(self, density: Density, plate: Plate | None) -> Density:
        if plate or not any(sheet.supports for sheet in density.sheets):
            return self.observing(density, plate, exact=True)
        return density._replace(sheets=[with_data(sheet, self.work) for sheet in density.sheets])

    def _member(self, factor: Factor, *, alone: bool) -> Density:
        """What the scene gives has had its say in the distributions of its ancestors."""
        name = label(factor, self.scene, member=alone)
        if factor.distribution.variable in informed(self.scene.given, self.work):
            name = self.scene.label("p", *name.operands, also=name.given)
        return Density(name, sheets(factor, self.left))

    def _without(self, variables: list[Symbol], densities: list[Density]) -> list[Density]:
        while variables := [x for x in variables if x in self.left]:
            x = self._next(variables, densities)
            holding = [d for d in densities if any(sheet.involves(x) for sheet in d.sheets)]
            densities = [self._integrated(x, holding), *(d for d in densities if d not in holding)]
        return densities

    def _next(self, variables: list[Symbol], densities: list[Density]) -> Symbol:
        """Children go before their parents, except that locations are taken first."""
        ordered = sorted(variables, key=self.unknowns.index, reverse=True)
        if len(self.names(ordered)) == 1:
            return ordered[0]
        joint = multiplied(density.sheets for density in densities)
        return min(ordered, key=lambda x: self.awkwardness(x, joint))

    def _integrated(self, x: Symbol, densities: list[Density]) -> Density:
        joint = multiplied(density.sheets for density in densities)
        stage = self.take(x, joint)
        name, opening, found = (
            self._label(x, densities),
            self._opening(densities, self.priors[x]),
            stage.found,
        )
        if found is None or found.integral is None:
            is_plain = len(self.priors[x].variables) == len(joint) == 1
            heading = Heading(name, say("substitute"), before=opening)
            return Density(name, self.by_the_engine(stage, heading if is_plain else Heading(name, _TOTAL)))
        values = (
            dotted(*(sheet.value for _, (sheet,) in densities))
            if len(joint) == 1
            else stage.stretches[0].value
        )
        filled = Line(self.across(values, found.full), say("substitute"), detail=True)
        self.work.write(*defined(found))
        return Density(
            name, self.by_the_family(stage, Heading(name, before=(*opening, filled)), self._lead(stage))
        )

    def _opening(self, densities: list[Density], prior: Distribution) -> tuple[Line, ...]:
        """∫ p(z | θ, y) p(θ | y) dθ, and then the same without the y that z does not depend on."""
        labels, given = [density.label for density in densities], self.scene.given
        in_full = [quantity("p", *p.operands, given=dict.fromkeys((*p.given, *given))) for p in labels]
        first = Line(self.across(times(*in_full), prior), _TOTAL)
        if in_full == labels:
            return (first,)
        return first, Line(self.across(times(*labels), prior), say("conditional independence"))

    def _lead(self, stage: Stage) -> Prose:
        """The words before the chain. At the last stage they say where the density holds."""
        if self.left:
            return say("Then")
        kept = [
            (x, s) for d, _ in self.factors for x, s in ranges(d, self.facts).items() if x in self.varying
        ]
        where = [Within(x, s) for x, s in kept if s != REALS and not holds(Tuple(*s[:2]), *self.unknowns)]
        limits = [*where, *stage.conditions]
        what = self._what(kept) if self.scene.given else "evidence"
        return say(f"{{}} {what} is", say("For {} the", listed(limits)) if limits else "The")

    def _what(self, kept: list[tuple[Symbol, Support]]) -> str:
        is_marginal = any(x in informed(self.scene.given, self.work) for x, _ in kept)
        noun = "probability" if any(support.discrete for _, support in kept) else "density"
        return f"{'marginal posterior' if is_marginal else 'predictive'} {noun}"

    def _label(self, x: Symbol, densities: list[Density]) -> Quantity:
        """p(y | v), from p(y | x, v) p(x | v). A vector keeps its name until its last share has gone."""
        gone = set(self.names([x])) - set(self.names(self.left))
        subjects = [s for density in densities for s in density.label.operands if s not in gone]
        given = (g for density in densities for g in density.label.given if g not in (*gone, *subjects))
        return quantity("p", *sorted(subjects, key=lambda s: s.name), given=dict.fromkeys(given))


def _of_the_sample(member: Density) -> Density:
    """Renamed from p(y[i] | θ) to p(y | θ)."""
    name = member.label
    return member._replace(label=quantity("p", *map(whole, name.operands), given=map(whole, name.given)))
