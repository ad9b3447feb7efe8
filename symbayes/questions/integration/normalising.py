"""A kernel's constant, and the test that a stated density is one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sympy import Basic, Expr, Mul, S, Symbol

from symbayes.algebra.build import apart, base_and_exponent, difference, product, reciprocal, substitute
from symbayes.algebra.conditions import Condition, Support, nonnegative, positive
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, fewest, opened
from symbayes.algebra.rational import polynomial
from symbayes.algebra.ring import is_linear
from symbayes.algebra.solve import solutions
from symbayes.algebra.statistics import index_of
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import is_zero, tidy
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Chain, Line
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.numeric.equivalence import compare
from symbayes.questions.integration.eliminate import gathered, integrate_out
from symbayes.questions.integration.integrals import Heading
from symbayes.questions.working.naming import with_values
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import density_display


def proper(factor: Factor, scene: Scene) -> Factor:
    """The factor with a density that adds up to 1."""
    distribution = factor.distribution
    if constants := of_a_table(distribution, scene):
        return factor._replace(distribution=with_values(distribution, constants))
    if distribution.name is not None and distribution.normalised:
        return factor
    facts = given_its_parents(factor, scene)
    made = _as_stated if distribution.normalised else _normalised
    return factor._replace(distribution=made(distribution, scene, facts))


def of_a_table(table: Distribution, scene: Scene) -> dict[Basic, Basic]:
    """The value of a table's one unknown, if the total of its probabilities settles it."""
    totals = (c.expr for c in table.facts.conditions if c.relation == "=" and table.name == "Table")
    for gap in (gap for gap in totals if len(symbols_of(gap)) == 1):
        (c,) = symbols_of(gap)
        others = _but_for(gap, table.facts)
        roots = [root for root, _ in solutions(gap, c, others) or () if _keeps_to(others, c, root)]
        if len(roots) == 1:
            _settle(c, roots[0], scene)
            scene.work.say("The probabilities add up to 1, so {}.", Equation((c, roots[0])))
            return {c: roots[0]}
    return {}


def _settle(c: Symbol, value: Expr, scene: Scene) -> None:
    if (earlier := scene.work.constants.setdefault(c, value)) != value:
        raise InputError(f"One distribution needs {c} = {earlier}, and another {value}. Use two letters.")


def _keeps_to(facts: Facts, c: Symbol, value: Expr) -> bool:
    return all(Facts().decide(fact.substituted({c: value})) is not False for fact in facts.conditions)


def _but_for(gap: Expr, facts: Facts) -> Facts:
    return Facts(tuple(c for c in facts.conditions if c.expr != gap), facts.integers)


def given_its_parents(factor: Factor, scene: Scene) -> Facts:
    return scene.with_supports(replace(scene, event=S.true).about(*scene.parents(factor)).factors)


def mass(distribution: Distribution, scene: Scene, facts: Facts, name: Symbol) -> Expr:
    """The integral or sum of all the pieces, written under `name`."""
    kernel = replace(distribution, normalised=False)
    total = gathered(integrate_out([Part(S.One)], kernel, scene, facts, Heading(name)), scene)
    scene.work.conclude(name, total)
    return total


def operation(distribution: Distribution) -> str:
    return "sum" if distribution.support.discrete else "integral"


def _normalised(kernel: Distribution, scene: Scene, facts: Facts) -> Distribution:
    name = scene.work.fresh("Z")
    scene.work.say("The density is the kernel divided by its {} {}.", operation(kernel), name)
    try:
        total = mass(kernel, scene, facts, name)
    except Divergent as reason:
        raise Undefined(f"The kernel of {kernel.variable} cannot be normalised. {reason}") from None
    scene.work.say("So")
    return divided(kernel, total, scene, facts)


def divided(kernel: Distribution, total: Expr, scene: Scene, facts: Facts) -> Distribution:
    """The kernel over its total, displayed."""
    if kernel.name is None:
        require_nonnegative(kernel, scene, facts)
    if total == 0:
        raise Undefined(f"The kernel of {kernel.variable} adds up to 0, so it cannot be normalised.")
    density = scaled(kernel, reciprocal(total), facts.given(*scene.work.needs))
    scene.work.write(density_display(density, scene.work, scene.parents(Factor(kernel))))
    return density


def scaled(distribution: Distribution, factor: Expr, facts: Facts) -> Distribution:
    """Each piece times a factor, with its constant tidied and its kernel left as it was written."""
    pieces = []
    for density, supports in distribution.pieces:
        constant, kernel = apart(density, distribution.variables)
        pieces.append(Piece(product(tidy(product(constant, factor), facts), kernel), supports))
    return replace(distribution, pieces=tuple(pieces), normalised=True)


def _as_stated(distribution: Distribution, scene: Scene, facts: Facts) -> Distribution:
    """The density, once it is seen to add up to 1. An unknown constant in it is found."""
    scene.need(*(signs := _usual_signs(distribution, scene, facts)))
    work, start, facts = scene.work, len(scene.work.steps), facts.given(*signs)
    name = work.fresh("Z")
    work.say("Its {} {} must be 1.", operation(distribution), name)
    what = f"The stated density of {', '.join(x.name for x in distribution.variables)}"
    try:
        total = _total_by_rules(distribution, scene, facts, name)
    except Divergent as reason:
        raise InputError(
            f"{what} has no finite total. {reason} For an improper prior, write ∝ for =."
        ) from None
    facts = facts.given(*work.needs)
    if _may_be_one(total, facts):
        del work.steps[start:]
        work.taken.remove(name.name)
        work.known.pop("pattern", None)
    elif (c := _unknown_constant(distribution, total, scene)) is not None:
        _settle(c, tidy(c / total, facts), scene)
        work.say("Setting {} gives", Equation((name, S.One)))
        work.write(Chain(c, (Line(work.constants[c]),)))
        distribution = with_constant(distribution, c, work.constants[c])
    else:
        mend = "Mend its constant, or write ∝ for = to have the constant found."
        raise InputError(f"{what} adds up to {total}, not 1. {mend}")
    require_nonnegative(distribution, scene, facts)
    return distribution


def _usual_signs(distribution: Distribution, scene: Scene, facts: Facts) -> list[Condition]:
    """That σ or 1 - q is positive, where nothing is said of it and that makes the density positive."""
    known = {x for condition in facts.conditions for x in symbols_of(condition.expr)}
    free = {x for x in distribution.letters - known if not scene.random(x) and not index_of(x)}
    if not free or len(distribution.pieces) > 1:
        return []
    ((density, supports),) = distribution.pieces
    for x, support in zip(distribution.variables, supports, strict=True):
        facts = facts.within(x, support)
    if facts.nonnegative(density):
        return []
    bases = (base for base in dict.fromkeys(_signed_bases(density)) if is_linear(base))
    signs = [positive(base) for base in bases if symbols_of(base) and symbols_of(base) <= free]
    there = facts.given(*signs)
    return signs if there.consistent() and there.nonnegative(density) else []


def _signed_bases(expr: Expr) -> Iterator[Expr]:
    """The factors whose sign matters, under their powers."""
    for base, exponent in map(base_and_exponent, Mul.make_args(expr)):
        if not (exponent.is_Integer and exponent.p % 2 == 0):
            yield from _signed_bases(base) if base.is_Mul else (base,)


def _may_be_one(total: Expr, facts: Facts) -> bool:
    """A total that the algebra does not reduce to 1 passes unless numbers refute it."""
    if is_zero(difference(total, S.One), facts):
        return True
    cases = opened(Part(total), symbols_of(total), facts) or [Part(total)]
    return not any(compare(value, S.One, facts.given(*case)).counterexample for value, case in cases)


def _total_by_rules(distribution: Distribution, scene: Scene, facts: Facts, name: Symbol) -> Expr:
    """A total that is only to be compared with 1 is not worth a wait for SymPy's integrator."""
    work = scene.work
    fallback, stuck, work.fallback = work.fallback, work.stuck, False
    try:
        return mass(distribution, scene, facts, name)
    except NoClosedForm:
        return distribution.unevaluated_total()
    finally:
        work.fallback, work.stuck = fallback, stuck


def _unknown_constant(distribution: Distribution, total: Expr, scene: Scene) -> Symbol | None:
    """A letter that is only an overall factor. Among other letters, nothing must constrain it."""
    ends = {
        x for _, supports in distribution.pieces for s in supports for end in s[:2] for x in symbols_of(end)
    }
    for c in sorted(distribution.letters - ends, key=lambda s: s.name) if not scene.random(total) else ():
        is_free = symbols_of(total) == {c} or not any(holds(fact.expr, c) for fact in scene.stated.conditions)
        lines = (polynomial(density, c) or [] for density, _ in distribution.pieces)
        if is_free and all(len(line) == 2 and line[0] == 0 for line in lines):
            return c
    return None


def with_constant(distribution: Distribution, c: Symbol, value: Expr) -> Distribution:
    return replace(distribution, pieces=tuple(piece.substituted({c: value}) for piece in distribution.pieces))


def require_nonnegative(distribution: Distribution, scene: Scene, facts: Facts) -> None:
    """Refuse a density that dips below zero. Where that is up to its parameters, it becomes a condition."""
    for density, supports in distribution.pieces:
        inside = facts.given(*scene.work.needs)
        for x, support in zip(distribution.variables, supports, strict=True):
            inside = inside.within(x, support)
        if inside.nonnegative(density):
            continue
        wanted = _nonnegative_if(density, dict(zip(distribution.variables, supports, strict=True)), inside)
        if wanted and not any(facts.decide(c) is False or scene.random(c.expr) for c in wanted):
            scene.need(*fewest(wanted, facts))
        elif found := compare(density, S.Zero, inside, ">=").counterexample:
            mend = "Narrow its range, or state what its parameters satisfy."
            raise InputError(f"The density {density} is negative at {found.where}. {mend}")


def _nonnegative_if(density: Expr, supports: dict[Symbol, Support], inside: Facts) -> list[Condition]:
    """That its constant is positive; or for a straight line, that it is not negative at the ends."""
    constant, kernel = Term.of(density, inside).split(*supports)
    if inside.nonnegative(kernel.expr):
        return [positive(constant.expr)]
    (x, (lower, upper, _)), *others = supports.items()
    if others or lower.is_infinite or upper.is_infinite or len(polynomial(density, x) or ()) != 2:
        return []
    return [nonnegative(substitute(density, {x: end})) for end in (lower, upper)]
