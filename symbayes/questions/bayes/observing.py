"""The joint density of one observed statement: multiplied over the sample, reduced, and filled in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from symbayes.algebra.build import apart, product, substitute, sum_of
from symbayes.algebra.conditions import nonnegative
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Mean, Prod, Statistic, Total, index_of, vector_of
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Line, Prose, listed, say
from symbayes.display.tree import Equation
from symbayes.errors import NoClosedForm
from symbayes.models.model import Plate
from symbayes.models.samples import collapse, for_all, numbering, separated
from symbayes.questions.bayes.joint import Sheet, names_of, with_data
from symbayes.questions.bayes.kernels import kernel_of, neat
from symbayes.questions.integration.eliminate import is_degenerate
from symbayes.questions.working.naming import Names, stacked
from symbayes.questions.working.scene import Scene

MOST_FACTORS_WRITTEN_OUT = 6


@dataclass(frozen=True)
class Observing:
    """Writes likelihoods of the unknowns. Unless they are to be `exact`, only their kernels are kept.

    With `names`, the sums of squares and products of a regression are abbreviated.
    """

    unknowns: Sequence[Symbol]
    scene: Scene
    facts: Facts
    exact: bool = False
    names: Names | None = None

    def likelihood(self, member: list[Sheet], plate: Plate | None, left: Quantity) -> list[Sheet]:
        """The density of all the members, called `left`."""
        work = self.scene.work
        if len({sheet.conditions for sheet in member}) > 1:
            if plate:
                raise NoClosedForm("The likelihood of a sample from a density in pieces does not collapse.")
            return [with_data(sheet, work) for sheet in member]
        density, conditions = sum_of(*(sheet.value for sheet in member)), member[0].conditions
        density = self._reduced(density)
        if not self.exact and is_degenerate(density):
            # A factor 0^y is no constant to drop.
            return replace(self, exact=True).likelihood(member, plate, left)
        if plate:
            conditions = tuple(
                c for each in conditions for c in for_all(each, plate, self.unknowns, self.facts)
            )
        inside = replace(self, facts=self.facts.given(*member[0].conditions, *conditions))
        lines = inside._of_a_sample(density, plate, left) if plate else inside._of_one(density)
        sheet = with_data(Sheet(lines[-1].right, conditions), work)
        if sheet.value != lines[-1].right:
            filled = self._line(sheet.value, say("put in the data"))
            lines.append(replace(filled, relation="=") if filled.right == sheet.value else filled)
        if self.exact and len(lines) == 1 and self.unknowns:
            return [sheet]
        work.write(self._lead(left, sheet))
        work.chain(left, *lines)
        return [sheet._replace(value=self._abbreviated(sheet.value))]

    def _lead(self, left: Quantity, sheet: Sheet) -> Prose:
        if not self.unknowns:
            return say("The joint density is")
        is_partial = len(left.given) > len(names_of(self.unknowns, self.scene))
        subject = say("As a function of {}, the", self._named()) if is_partial else "The"
        if sheet.conditions:
            return say("{} likelihood is zero unless {}, and there", subject, listed(sheet.conditions))
        return say("{} likelihood is", subject)

    def _abbreviated(self, value: Expr) -> Expr:
        """S_uy for Σ(u - ū)(y - ȳ), where there are such cross products."""
        spreads = {s: _centred_on(s) for s in sorted(atoms(value, Total), key=sympy.default_sort_key)}
        if not (self.names and self.scene.work.abbreviate) or not any(
            len(set(pair)) == 2 for pair in spreads.values()
        ):
            return value
        letters = {s: self.names.add(s, f"S_{''.join(pair)}") for s, pair in spreads.items() if pair}
        for s, name in letters.items():
            if self.facts.nonnegative(s):
                self.names.assume(nonnegative(name))
        self.scene.work.write(say("Write"), *stacked([Equation((name, s)) for s, name in letters.items()]))
        return substitute(value, letters)

    def _reduced(self, density: Expr) -> Expr:
        """With θ in place of 1/B(θ, 1)."""
        betas = (f for f in atoms(density, sympy.beta) if holds(f, *self.unknowns))
        return substitute(density, {f: tidy(f, self.facts) for f in betas})

    def _of_one(self, density: Expr) -> list[Line]:
        lines = [Line(density, say("the model"))]
        if not self.exact:
            lines.append(Line(apart(density, self.unknowns)[1], self._dropping(), "∝"))
        return lines

    def _of_a_sample(self, density: Expr, plate: Plate, left: Quantity) -> list[Line]:
        given = say(" given {}", listed(left.given)) if left.given else ""
        collapsed = self._written_out(collapse(density, plate, self.unknowns, self.facts), plate)
        lines = [
            Line(Prod(density, *plate), say("independence{}", given)),
            self._line(collapsed, self._dropping()),
        ]
        value = lines[-1].right
        if (opened := separated(value, self.unknowns, self.facts)) != value:
            means = sorted(atoms(opened, Mean), key=str)
            reason = say("centre on {}", listed(means)) if means else say("expand the square")
            lines.append(self._line(opened, reason))
        elif mean := self._as_a_mean(value):
            lines.append(Line(substitute(value, dict([mean])), say("{}", Equation(mean))))
        return lines

    def _line(self, value: Expr, reason: Prose) -> Line:
        if not self.exact:
            return Line(kernel_of(value, self.unknowns, self.facts), reason, "∝")
        return Line(value if value.is_number else neat(value, self.unknowns, self.facts), reason)

    def _named(self) -> Prose:
        return listed(names_of(self.unknowns, self.scene))

    def _dropping(self) -> Prose:
        return say("collect factors") if self.exact else say("drop factors free of {}", self._named())

    def _written_out(self, value: Expr, plate: Plate) -> Expr:
        """A short product that keeps hold of an unknown is written factor by factor."""
        if not (plate.size.is_Integer and plate.size <= MOST_FACTORS_WRITTEN_OUT):
            return value
        members = range(1, plate.size + 1)
        products = {
            p: product(*(substitute(p.summand, numbering(p.summand, plate, j)) for j in members))
            for p in atoms(value, Prod)
            if holds(p, *self.unknowns) and p.index == plate.index
        }
        return substitute(value, products)

    def _as_a_mean(self, value: Expr) -> tuple[Expr, Expr] | None:
        """Σy and nȳ, unless the user gave the sum or the data, or other statistics stand beside it."""
        model, statistics = self.scene.work.model, atoms(value, Statistic) - atoms(value, Prod)
        if len(statistics) != 1 or any(isinstance(s, Total) for s in model.observed):
            return None
        (statistic,) = statistics
        element = statistic.summand
        if not (isinstance(statistic, Total) and element.is_Symbol and index_of(element)):
            return None
        return (
            None if vector_of(element) in model.data else (statistic, statistic.size * Mean(*statistic.args))
        )


def _centred_on(statistic: Total) -> tuple[str, ...]:
    """("u", "y") for Σ(u - ū)(y - ȳ), and nothing for a sum that is not centred."""
    means = atoms(statistic.summand, Mean)
    names = sorted({vector_of(x) for mean in means for x in symbols_of(mean.summand)})
    return (names[0], names[-1]) if means and len(names) == len(means) else ()
