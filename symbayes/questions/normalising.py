"""A kernel's constant, and the test that a stated density is one."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, fewest
from symbayes.algebra.rational import polynomial
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Chain, Line, say
from symbayes.display.tree import Equation, Over
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.numeric.equivalence import compare
from symbayes.questions.eliminate import Heading, gathered, integrate_out
from symbayes.questions.scene import Scene
from symbayes.questions.statements import density_display


def mass(distribution: Distribution, scene: Scene, facts: Facts, name: Symbol) -> Expr:
    """The integral or sum of all the pieces, written under `name`."""
    kernel = replace(distribution, normalised=False)
    total = gathered(integrate_out([Part(S.One)], kernel, scene, facts, Heading(name)), scene)
    scene.work.chain(name, Line(total, say("add")))
    return total


def scaled(distribution: Distribution, factor: Expr, facts: Facts) -> Distribution:
    """Each piece times a factor, with its constant tidied and its kernel left as it was written."""
    pieces = []
    for density, supports in distribution.pieces:
        constant, kernel = density.as_independent(*distribution.variables, as_Add=False)
        pieces.append(Piece(tidy(constant * factor, facts) * kernel, supports))
    return replace(distribution, pieces=tuple(pieces), normalised=True)


def proper(factor: Factor, scene: Scene) -> Factor:
    """The factor with a density that adds up to 1."""
    distribution, work = factor.distribution, scene.work
    if distribution.name is not None and distribution.normalised:
        return factor
    facts = scene.with_supports(scene.about(*scene.parents(factor)).factors)
    if distribution.normalised:
        return factor._replace(distribution=_as_stated(distribution, scene, facts))
    name = work.fresh("Z")
    work.say("The density is the kernel divided by its {} {}.", _operation(distribution), name)
    try:
        total = mass(distribution, scene, facts, name)
    except Divergent as reason:
        raise Undefined(f"The kernel of {distribution.variable} cannot be normalised. {reason}") from None
    if distribution.name is None:
        require_nonnegative(distribution, scene, facts)
    return factor._replace(distribution=shown_normalised(distribution, total, scene, facts))


def shown_normalised(distribution: Distribution, total: Expr, scene: Scene, facts: Facts) -> Distribution:
    if total == 0:
        raise Undefined(f"The kernel of {distribution.variable} adds up to 0, so it cannot be normalised.")
    normalised = scaled(distribution, 1 / total, facts.given(*scene.work.needs))
    scene.work.say("So")
    scene.work.write(density_display(normalised, scene.work, scene.parents(Factor(distribution))))
    return normalised


def _operation(distribution: Distribution) -> str:
    return "sum" if distribution.support.discrete else "integral"


def unknown_constant(distribution: Distribution, facts: Facts, wanted: Symbol | None = None) -> Symbol | None:
    """A symbol that is only an overall factor of every piece."""
    for c in [wanted] if wanted else sorted(distribution.letters, key=lambda s: s.name):
        in_ends = any(end.has(c) for _, supports in distribution.pieces for s in supports for end in s[:2])
        shapes = {
            tuple(coefficients[0:1])
            if (coefficients := polynomial(f, c)) and len(coefficients) == 2
            else None
            for f, _ in distribution.pieces
        }
        if not in_ends and shapes == {(S.Zero,)}:
            return c
    return None


def _as_stated(distribution: Distribution, scene: Scene, facts: Facts) -> Distribution:
    """The density, once it is seen to add up to 1. An unknown constant in it is found."""
    work = scene.work
    start = len(work.steps)
    name = work.fresh("Z")
    work.say("Its {} must be 1. Call that {} {}.", *[_operation(distribution)] * 2, name)
    what = f"The stated density of {', '.join(map(str, distribution.variables))}"
    try:
        total = mass(distribution, scene, facts, name)
    except Divergent as reason:
        raise InputError(
            f"{what} has no finite total. {reason} For an improper prior, write ∝ for =."
        ) from None
    except NoClosedForm:
        total = distribution.unevaluated_total()
    facts = facts.given(*work.needs)
    if is_zero(total - 1, facts) or compare(total, S.One, facts).counterexample is None:
        del work.steps[start:]
        work.taken.remove(name.name)
    elif (
        (c := unknown_constant(distribution, facts))
        and c not in scene.variables
        and not total.has(*scene.variables)
    ):
        value = work.constants[c] = tidy(c / total, facts)
        work.say("Setting {} gives", Equation((name, S.One)))
        work.write(Chain(c, (Line(Over(S.One, tidy(total / c, facts))), Line(value))))
        distribution = replace(
            distribution, pieces=tuple(p.substituted({c: value}) for p in distribution.pieces)
        )
    else:
        raise InputError(
            f"{what} adds up to {total}, not 1. Mend its constant, or write ∝ for = to have the constant found."
        )
    require_nonnegative(distribution, scene, facts)
    return distribution


def require_nonnegative(distribution: Distribution, scene: Scene, facts: Facts) -> None:
    """Refuse a density that dips below zero. Where that is up to its parameters, it becomes a condition."""
    for density, supports in distribution.pieces:
        inside = facts.given(*scene.work.needs)
        for x, support in zip(distribution.variables, supports, strict=True):
            inside = inside.within(x, support)
        if inside.nonnegative(density):
            continue
        constant, kernel = Term.of(density, inside).split(*distribution.variables)
        x, (lower, upper, _) = distribution.variable, supports[0]
        if inside.nonnegative(kernel.expr):
            wanted = [positive(constant.expr)]
        elif (
            len(supports) == 1
            and len(polynomial(density, x) or ()) == 2
            and (upper - lower).is_finite is not False
        ):
            wanted = [nonnegative(substitute(density, {x: end})) for end in (lower, upper)]
        else:
            wanted = []
        if (
            wanted
            and False not in map(facts.decide, wanted)
            and not any(scene.random(c.expr) for c in wanted)
        ):
            scene.need(*fewest(wanted, facts))
        elif found := compare(density, S.Zero, inside, ">=").counterexample:
            at = ", ".join(f"{name} = {value}" for name, value in found.point.items())
            raise InputError(
                f"The density {density} is negative at {at}. Narrow its range, or state what its parameters satisfy."
            )
