"""A posterior that is of no single family: a table, a mixture, or a kernel divided by its integral."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from sympy import Add, Basic, Expr, Symbol, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Slice
from symbayes.algebra.statistics import Statistic
from symbayes.algebra.tidy import tidy
from symbayes.display.step import Display, Table, say
from symbayes.display.tree import Equation, Over, Rounded, Shown
from symbayes.distributions.describe import describe
from symbayes.distributions.distribution import Argument, Distribution, Piece
from symbayes.distributions.recognise import recognise
from symbayes.errors import NoClosedForm, Undefined
from symbayes.questions.eliminate import Heading, over
from symbayes.questions.normalising import scaled
from symbayes.questions.scene import Scene
from symbayes.questions.statements import density_display

MOST_ROWS_SHOWN = 30


class Unnormalised(NoClosedForm):
    """The posterior is known only as this kernel."""

    def __init__(self, kernel: Distribution) -> None:
        super().__init__(
            f"No closed form was found for the posterior's normalizing constant. It is {kernel!r}."
        )
        self.kernel = kernel


def reweighted(
    stretches: list[Slice],
    x: Symbol,
    prior: Distribution,
    given: Sequence[Basic],
    scene: Scene,
    facts: Facts,
    *,
    final: bool,
) -> Distribution:
    """The stretches divided by their total."""
    work = scene.work
    kernel = Distribution(
        (x,), tuple(Piece(value, (support,)) for value, support, _ in stretches), facts, normalised=False
    )
    if all(s.support.discrete and s.support.lower == s.support.upper for s in stretches):
        return _table(kernel, prior, given, scene, facts, final=final)
    name = work.fresh("Z")
    opaque = any(s.has(x) for stretch in stretches for s in stretch.value.atoms(Statistic, sympy.gamma))
    work.patient &= not opaque
    steps = list(work.steps)
    work.say("Call its {} {}.", "sum" if kernel.support.discrete else "integral", name)
    try:
        totals = [
            part.value
            for part in over(
                [s._replace(conditions=()) for s in stretches],
                x,
                scene,
                facts,
                Heading(name) if len(stretches) == 1 else None,
            )
        ]
    except NoClosedForm:
        work.steps = steps
        raise Unnormalised(kernel) from None
    facts = facts.given(*work.needs)
    if prior.name == "Mixture" and (
        mixture := _mixture(kernel, totals, prior, given, scene, facts, final=final)
    ):
        return mixture
    total = tidy(Add(*totals), facts)
    work.conclude(name, total)
    posterior = scaled(kernel, 1 / total, facts)
    work.say("So")
    work.write(density_display(posterior, work, given, boxed=final))
    return posterior


def _table(
    kernel: Distribution,
    prior: Distribution,
    given: Sequence[Basic],
    scene: Scene,
    facts: Facts,
    *,
    final: bool,
) -> Distribution:
    """The Bayes table."""
    x, work = kernel.variable, scene.work
    priors = {support.lower: mass for mass, (support,) in prior.pieces}
    products = {s.lower: tidy(substitute(value, {x: s.lower}), facts) for value, (s,) in kernel.pieces}
    total = Add(*products.values())
    if total == 0:
        raise Undefined(
            f"The data are impossible: they have no probability for any value of {x} that the prior allows."
        )
    masses = {value: weight / total for value, weight in products.items()}
    if len(masses) <= MOST_ROWS_SHOWN and set(masses) <= set(priors):
        numeric = total.is_number
        rows = [
            (
                v,
                priors[v],
                *(_cell(e) for e in (tidy(products[v] / priors[v], facts), products[v])),
                Rounded(masses[v]) if numeric else Over(products[v], Symbol("Z")),
            )
            for v in masses
        ]
        work.say("The Bayes table, with the likelihood up to a constant factor, is as follows.")
        work.write(
            Table(
                (x, "Prior", "Likelihood", "Product", "Posterior"),
                tuple(rows),
                ("Total", sympy.S.One, "", _cell(total) if numeric else Symbol("Z"), sympy.S.One),
            )
        )
        if not numeric:
            work.write(say("Here"), Display((Equation((Symbol("Z"), total)),)))
    pieces = tuple(Piece(masses[s.lower], (s,)) for _, (s,) in kernel.pieces)
    arguments = (Argument("values", Tuple(*masses)), Argument("probabilities", Tuple(*masses.values())))
    return Distribution((x,), pieces, facts, "Table", arguments)


def _cell(value: Expr) -> Shown:
    return Rounded(value) if value.is_number and not value.is_Integer else value


def _mixture(
    kernel: Distribution,
    totals: list[Expr],
    prior: Distribution,
    given: Sequence[Basic],
    scene: Scene,
    facts: Facts,
    *,
    final: bool,
) -> Distribution | None:
    """Each component is updated by itself, and weighted by its share of the evidence."""
    x, work = kernel.variable, scene.work
    if len(kernel.pieces) != len(prior.parts):
        return None
    parts = [
        recognise(f, x, support, facts, like=part)
        for (f, (support,)), part in zip(kernel.pieces, prior.parts, strict=True)
    ]
    components = [part for part in parts if part is not None]
    if len(components) < len(parts):
        return None
    total = Add(*totals)
    weights = [work.fresh(f"w{j}", f"v{j}") for j in range(1, len(parts) + 1)]
    work.names |= {w: share / total for w, share in zip(weights, totals, strict=True)}
    pieces = tuple(
        Piece(w * f, supports)
        for w, part in zip(weights, components, strict=True)
        for f, supports in part.pieces
    )
    mixture = Distribution(
        (x,),
        pieces,
        facts.given(*map(positive, weights)),
        "Mixture",
        (Argument("weights", Tuple(*weights)),),
        parts=tuple(components),
    )
    work.say("Each component stays in its family, so")
    work.write(Display((describe(mixture, x, given, conditions=False)[0],), boxed=final, end=""))
    work.say("where the weights add up to 1, and")
    work.write(
        *(
            Display((Equation((w, share), "∝"),), end="." if w is weights[-1] else ",")
            for w, share in zip(weights, totals, strict=True)
        )
    )
    return mixture
