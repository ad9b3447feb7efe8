"""A posterior that is of no single family: a table, a mixture, or a kernel divided by its integral."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sympy import Basic, Expr, S, Symbol, Tuple

from symbayes.algebra.build import product, reciprocal, substitute, sum_of
from symbayes.algebra.conditions import Condition, positive
from symbayes.algebra.contents import holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Slice
from symbayes.algebra.statistics import Statistic
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import size, tidy
from symbayes.display.step import Display, Line, Table, listed, say
from symbayes.display.tree import Across, Equation, Over, Rounded, Shown, times
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Argument, Distribution, Piece
from symbayes.errors import NoClosedForm, Undefined
from symbayes.questions.bayes.announcing import defined, identity, integral_of
from symbayes.questions.bayes.identifying import Identified, Identifier
from symbayes.questions.bayes.kernels import is_tangled, neat
from symbayes.questions.integration.integrals import Heading, over
from symbayes.questions.integration.normalising import scaled
from symbayes.questions.laws.finite import MOST_ROWS_SHOWN
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import density_display


class Unnormalised(NoClosedForm):
    """The posterior is known only as this kernel."""

    def __init__(self, kernel: Distribution) -> None:
        super().__init__(
            f"No closed form was found for the posterior's normalizing constant. It is {kernel!r}."
        )
        self.kernel = kernel


def impossible(x: Symbol) -> Undefined:
    return Undefined(f"The data are impossible: they have no probability for any {x} that the prior allows.")


def improper(x: Symbol, reason: Exception) -> Undefined:
    return Undefined(f"The posterior is improper: it cannot be normalised in {x}. {reason}")


@dataclass(frozen=True)
class Reweighting:
    """Turns likelihood × prior into the distribution of x. A `final` one is boxed."""

    prior: Distribution
    x: Symbol
    given: Sequence[Basic]
    scene: Scene
    facts: Facts
    final: bool

    def normalised(self, stretches: list[Slice], *, exact: bool) -> Distribution:
        """The stretches over their total. They are `exact` if the likelihood has kept its constant."""
        pieces = tuple(Piece(value, (support,)) for value, support, _ in stretches)
        kernel = Distribution((self.x,), pieces, self.facts, normalised=False)
        if all(support.discrete and support.lower == support.upper for _, support, _ in stretches):
            return self._table(kernel, exact)
        return self._mixture(kernel) or self._divided(kernel)

    def _divided(self, kernel: Distribution) -> Distribution:
        work, x = self.scene.work, self.x
        stretches = [Slice(value, support) for value, (support,) in kernel.pieces]
        if any(is_tangled(value, x) for value, _ in kernel.pieces):
            raise Unnormalised(kernel)
        name, steps = work.fresh("Z"), list(work.steps)
        work.say("Call its {} {}.", "sum" if kernel.support.discrete else "integral", name)
        try:
            parts = over(stretches, x, self.scene, self.facts, Heading(name))
        except NoClosedForm:
            work.steps = steps
            raise Unnormalised(kernel) from None
        facts = self.facts.given(*work.needs)
        total = sum_of(*(part.value for part in parts))
        if total == 0:
            raise impossible(x)
        self.scene.need(*_finite(total, facts))
        posterior = scaled(kernel, reciprocal(total), facts)
        if kernel.support.discrete:
            # Factorials in the constant may cancel with those in the kernel.
            pieces = (
                Piece(min(f, tidy(f, facts.within(x, s)), key=size), (s,)) for f, (s,) in posterior.pieces
            )
            posterior = replace(posterior, pieces=tuple(pieces))
        work.write(
            say("Dividing by {},", name), density_display(posterior, work, self.given, boxed=self.final)
        )
        return posterior

    def _table(self, kernel: Distribution, exact: bool) -> Distribution:
        x = self.x
        products: dict[Expr, Expr] = {}
        for value, ((point, _, _),) in kernel.pieces:
            products[point] = products.get(point, S.Zero) + tidy(substitute(value, {x: point}), self.facts)
        total = sum_of(*products.values())
        if total == 0:
            raise impossible(x)
        masses = {point: weight / total for point, weight in products.items()}
        priors = {support.lower: mass for mass, (support,) in self.prior.pieces if not holds(mass, x)}
        if len(masses) <= MOST_ROWS_SHOWN and masses.keys() <= priors.keys():
            scale = "" if exact else ", with the likelihood up to a constant factor,"
            self.scene.work.say(f"The Bayes table{scale} is as follows.")
            self._show_the_table(priors, products, total)
        pieces = tuple(Piece(masses[s.lower], (s,)) for s in dict.fromkeys(s for _, (s,) in kernel.pieces))
        arguments = (Argument("values", Tuple(*masses)), Argument("probabilities", Tuple(*masses.values())))
        return Distribution((x,), pieces, self.facts, "Table", arguments)

    def _show_the_table(self, priors: dict[Expr, Expr], products: dict[Expr, Expr], total: Expr) -> None:
        work = self.scene.work
        name = total if total.is_number else work.fresh("Z")
        rows = tuple(
            (
                point,
                priors[point],
                _cell(tidy(weight / priors[point], self.facts)) if priors[point] != 0 else "",
                _cell(weight),
                Rounded(weight / total) if total.is_number else Over(weight, name),
            )
            for point, weight in products.items()
        )
        header = (self.x, "Prior", "Likelihood", "Product", "Posterior")
        work.write(Table(header, rows, ("Total", S.One, "", _cell(name), S.One)))
        if name != total:
            work.write(say("Here"), Display((Equation((name, total)),)))

    def _mixture(self, kernel: Distribution) -> Distribution | None:
        """Each component is updated by itself, and weighted by its share of the evidence."""
        work, prior, facts = self.scene.work, self.prior, self.facts
        if prior.name != "Mixture" or len(kernel.pieces) != len(prior.parts):
            return None
        found = []
        for (value, (support,)), part in zip(kernel.pieces, prior.parts, strict=True):
            component = Identifier(part, self.x, (), work, facts).identified(value, support)
            if component is None or component.integral is None:
                return None
            found.append(component)
            facts = (facts & component.learned).given(*component.needs)
        work.say("Each component of the prior is updated by itself, and its integral is its new weight.")
        weights = [work.fresh(f"w{j}", f"v{j}") for j in range(1, len(found) + 1)]
        shares = [
            self._share(w, piece, c, facts) for w, piece, c in zip(weights, kernel.pieces, found, strict=True)
        ]
        total = substitute(sum_of(*shares), work.names)
        work.names |= {
            w: substitute(share, work.names) / total for w, share in zip(weights, shares, strict=True)
        }
        parts = tuple(component.short for component in found)
        pieces = tuple(
            Piece(w * f, where) for w, part in zip(weights, parts, strict=True) for f, where in part.pieces
        )
        facts = facts.given(*map(positive, weights))
        arguments = (Argument("weights", Tuple(*weights)),)
        mixture = Distribution((self.x,), pieces, facts, "Mixture", arguments, parts=parts)
        named, _ = describe(mixture, self.x, self.given, conditions=False)
        work.write(say("So"), Display((named,), boxed=self.final, end=","))
        work.say("with weights {} scaled to add up to 1.", listed(weights))
        if total.is_number:
            work.write(
                say("They are"), Display(tuple(Equation((w, Rounded(work.names[w])), "≈") for w in weights))
            )
        return mixture

    def _share(self, weight: Symbol, piece: Piece, component: Identified, facts: Facts) -> Expr:
        assert component.integral is not None
        constant, kernel, total = component.integral
        work, support = self.scene.work, piece.supports[0]
        share = neat(product(constant, total), (), facts)
        work.write(*defined(component), *identity(component, work), say("Then"))
        moved = say("complete the square" if component.square else "add exponents")
        work.chain(
            weight,
            Line(Across(piece.density, self.x, support), say("likelihood times component"), "∝"),
            Line(times(neat(constant, (), facts), Across(kernel, self.x, support)), moved),
            Line(share, say(integral_of(component))),
        )
        return share


def _finite(total: Expr, facts: Facts) -> list[Condition]:
    """That nothing below the bar is zero, as max(y) - min(y) is for one observation."""
    below = (base for base, power in Term.of(total, facts).powers.items() if facts.sign(power) == -1)
    return [positive(base) for base in below if holds(base, Statistic) and facts.nonnegative(base)]


def _cell(value: Expr) -> Shown:
    return Rounded(value) if value.is_number and not value.is_Integer else value
