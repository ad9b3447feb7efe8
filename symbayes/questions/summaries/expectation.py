"""E[g], by linearity and independence where they help, and otherwise from the definition."""

from __future__ import annotations

from dataclasses import replace

import sympy
from sympy import Add, Expr, Mul, S

from symbayes.algebra.build import call, cases, product, substitute, sum_of
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.parts import Part, settled
from symbayes.algebra.rational import expand, linear_parts, polynomial
from symbayes.algebra.signs import NEGATIVE, POSITIVE
from symbayes.algebra.solve import cases_of
from symbayes.algebra.statistics import Mean, Statistic
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Line, say
from symbayes.display.tree import Plus, dotted, times
from symbayes.distributions.describe import describe
from symbayes.distributions.family import find
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Factor
from symbayes.models.samples import multiplied_out
from symbayes.questions.integration.eliminate import average, gathered
from symbayes.questions.integration.integrals import MOST_INTEGRALS_SHOWN
from symbayes.questions.integration.phrases import lead_in, withdrawn
from symbayes.questions.laws.finite import outcomes
from symbayes.questions.laws.independence import independent_groups
from symbayes.questions.laws.law import alone_if_possible
from symbayes.questions.laws.probability import given_event
from symbayes.questions.laws.totals import Cumulants
from symbayes.questions.working.naming import rebuilt
from symbayes.questions.working.scene import Scene

INFINITIES = (S.Infinity, S.NegativeInfinity)


def expectation(g: Expr, scene: Scene) -> Expr:
    """The value, which may be infinite. Where there is none at all, `Undefined` is raised."""
    if not scene.random(g):
        return scene.written_out(g)
    key = ("E", g, scene.given)
    if key not in scene.work.known:
        scene.work.known[key] = _derived(g, scene.about(g))
    return scene.work.known[key]


def _derived(g: Expr, scene: Scene) -> Expr:
    written, first = scene.written_out(g), scene.work.first
    if scene.event is not S.true:
        cut = cases((g, scene.event), (S.Zero, S.true))
        return given_event(
            scene.label("E", g), "E", cut, lambda there: _absolutely(cut, there.about(cut)), scene
        )
    if any(scene.random(s) for s in atoms(written, Statistic)):
        return _of_totals(g, scene)
    if holds(written, sympy.floor, sympy.ceiling):
        return first(lambda: _by_linearity(g, scene), lambda: _through_a_law(g, scene))
    if len(scene.variables) == 1:
        return first(
            lambda: _by_linearity(g, scene), lambda: _by_components(g, scene), lambda: _averaged(g, scene)
        )
    return first(
        lambda: _by_linearity(g, scene),
        lambda: _through_a_law(g, scene) if _is_finite(g, scene) else None,
        lambda: _averaged(g, scene) if _is_tame(g, scene) else None,
        lambda: _through_a_law(g, scene),
        lambda: _absolutely(g, scene),
    )


def _averaged(g: Expr, scene: Scene) -> Expr:
    """From the definition. With several variables, E[|g|] must be finite or g have one sign."""
    written, work, left = scene.written_out(g), scene.work, scene.label("E", g)
    parts = [Part(written)]
    if isinstance(written, sympy.Piecewise) and len(written.args) == 2 and written.args[1].expr == 0:
        parts = [Part(written.args[0].expr, case) for case in cases_of(written.args[0].cond)]
    try:
        result = gathered(average(parts, scene, "E", g), scene)
    except Divergent as reason:
        if not reason.sign:
            raise Undefined(f"{left} does not exist. {reason}") from None
        work.say("{}.", str(reason).removesuffix("."))
        result = reason.sign * S.Infinity
    work.conclude(left, result)
    return result


def _by_components(g: Expr, scene: Scene) -> Expr | None:
    """Of many components from one family, one is worked in letters, and its mean serves for them all."""
    mixture, work, (x,) = scene.factors[0].distribution, scene.work, scene.variables
    if len(mixture.parts) <= MOST_INTEGRALS_SHOWN:
        return None
    like, spellings = mixture.parts[0], {(p.name, p.counts, *dict(p.arguments)) for p in mixture.parts}
    if len(spellings) > 1 or like.parts or not all(isinstance(v, Expr) for _, v in like.arguments):
        return None
    if like.name is None or find(like.name) is None:
        return None
    if ("component", x) not in work.known:
        letters = {keyword: work.fresh("u", "v", "w", "r") for keyword, _ in like.arguments}
        work.known["component", x] = rebuilt(like, letters, scene.stated)
    general, opening, before = work.known["component", x], withdrawn(work), len(work.needs)
    letters = dict(general.arguments)
    work.say("Take one component, {}.", describe(general, x, conditions=False)[0])
    given = (*letters.values(), *scene.given)
    one = replace(scene, factors=(Factor(general),), stated=scene.stated & general.facts, given=given)
    each = expectation(g, one)
    if each in INFINITIES:
        return None
    values = [{letters[keyword]: value for keyword, value in part.arguments} for part in mixture.parts]
    needs, work.needs[before:] = work.needs[before:], []
    scene.need(*(need.substituted(own) for need in needs for own in values))
    terms = (
        product(w, substitute(each, own)) for w, own in zip(mixture.arguments[0].value, values, strict=True)
    )
    result = settled(sum_of(*terms), scene.facts)
    lead_in(work, say("Weighting the {} components,", S(len(values))), *opening)
    work.chain(scene.label("E", g), Line(result, say("total expectation")))
    return result


def _is_finite(g: Expr, scene: Scene) -> bool:
    """Whether g is a function of several variables with few outcomes, whose values can be tabulated."""
    written = scene.written_out(g)
    return (
        len(scene.random(g)) > 1
        and symbols_of(written) <= set(scene.variables)
        and outcomes(scene) is not None
    )


def _has_one_sign(g: Expr, scene: Scene) -> bool:
    signs = scene.with_supports(scene.factors).signs(scene.written_out(g))
    return not (signs & POSITIVE and signs & NEGATIVE)


def _aside(g: Expr, scene: Scene) -> Expr:
    """E[g], with its working rubbed out."""
    steps = list(scene.work.steps)
    value = _averaged(g, scene)
    scene.work.steps = steps
    return value


def _is_tame(g: Expr, scene: Scene) -> bool:
    """Whether g has one sign, or a finite second moment under no further condition."""
    needs = len(scene.work.needs)
    return _has_one_sign(g, scene) or (
        _aside(g**2, scene) not in INFINITIES and len(scene.work.needs) == needs
    )


def _absolutely(g: Expr, scene: Scene) -> Expr:
    """Iterated integrals, once E[|g|] is seen to be finite. If it is not, the two signs decide."""
    size = call(sympy.Abs, g)
    if len(scene.variables) == 1 or scene.work.first(lambda: _is_tame(g, scene) or None, lambda: False):
        return _averaged(g, scene)
    if _aside(size, scene) not in INFINITIES:
        return _averaged(g, scene)
    finite = [side for side in (1, -1) if _aside(call(sympy.Max, side * g, S.Zero), scene) not in INFINITIES]
    if not finite:
        raise Undefined(
            f"{scene.label('E', g)} does not exist: its positive and negative parts are both infinite."
        )
    withdrawn(scene.work)
    scene.work.say(
        "The {} part of {} has an infinite mean, and the other a finite one.",
        "negative" if finite[0] == 1 else "positive",
        g,
    )
    scene.work.conclude(scene.label("E", g), -finite[0] * S.Infinity)
    return -finite[0] * S.Infinity


def _through_a_law(g: Expr, scene: Scene) -> Expr | None:
    """Find the distribution of the one variable or ⌊·⌋ that g is a function of, or else that of g itself."""
    named = [s for s in (*scene.variables, *scene.definitions) if holds(g, s)]
    candidates = [*sorted(atoms(g, sympy.floor, sympy.ceiling), key=str), *named[:1], g]
    subject = next(s for s in candidates if not scene.random(substitute(g, {s: sympy.Dummy()})))
    if (found := alone_if_possible(subject, scene)) is None:
        return None
    name, there = found
    result = _averaged(substitute(g, {subject: name}), there)
    scene.work.conclude(scene.label("E", g), result)
    return result


def _by_linearity(g: Expr, scene: Scene) -> Expr | None:
    """E[Σ c·f·h] = Σ c·E[f]·E[h], for independent f and h."""
    terms = _terms(scene.written_out(g), scene)
    if terms is None:
        return None
    plain, opening = replace(scene, definitions={}), withdrawn(scene.work)
    try:
        values = {f: expectation(f, plain) for _, factors in terms for f in factors}
    except Undefined:
        if len(terms) == 1:
            raise
        return None
    if any(value in INFINITIES for value in values.values()):
        return None
    result = settled(
        sum_of(*(product(c, *(values[f] for f in factors)) for c, factors in terms)), scene.facts
    )
    apart = any(len(factors) > 1 for _, factors in terms)
    reason = "linearity" if not apart else "independence" if len(terms) == 1 else "linearity, independence"
    named = Plus(tuple(times(c, *(scene.label("E", f) for f in factors)) for c, factors in terms))
    filled = Plus(tuple(dotted(c, *map(values.get, factors)) for c, factors in terms))
    lead_in(scene.work, say("Therefore"), *opening)
    scene.work.chain(
        scene.label("E", g),
        Line(scene.label("E", scene.written_out(g)), say("substitute")),
        Line(named, say(reason)),
        Line(filled, say("substitute"), detail=True),
        Line(result, say("simplify")),
    )
    return result


def _terms(written: Expr, scene: Scene) -> list[tuple[Expr, list[Expr]]] | None:
    """Constants with the independent factors that they multiply, if that is a step forward."""
    variables = scene.random(written)
    if len(scene.variables) == 1 and not _is_worth_expanding(written, scene):
        return None
    terms = [(c, _independent(f, scene)) for f, c in linear_parts(written, *variables).items()]
    functions = [f for _, factors in terms for f in factors]
    if len(terms) == len(functions) == 1 and terms[0][0] == 1:
        return None
    # Over a common denominator, the terms may diverge where their sum does not.
    fractions = (p for f in functions for p in atoms(f, sympy.Pow) if p.base.is_Add and p.exp.is_Integer)
    return None if len(terms) > 1 and any(p.exp.p < 0 for p in fractions) else terms


def _is_worth_expanding(written: Expr, scene: Scene) -> bool:
    """A sum is; and so is a polynomial, once a mean is known."""
    (x,) = scene.variables
    return written.is_Add or (
        ("E", x, scene.given) in scene.work.known and polynomial(written, x) is not None
    )


def _independent(whole: Expr, scene: Scene) -> list[Expr]:
    """The factors of a product, multiplied together into independent ones."""
    factors: list[Expr] = []
    for factor in Mul.make_args(whole) if whole != 1 else ():
        is_exponential = isinstance(factor, sympy.exp)
        factors += map(sympy.exp, Add.make_args(expand(factor.args[0]))) if is_exponential else [factor]
    return [product(*group) for group in independent_groups(factors, scene)]


def _of_totals(g: Expr, scene: Scene) -> Expr:
    """A polynomial in sums over a sample: first given what the members share, and then averaged over that."""
    work, written = scene.work, multiplied_out(scene.written_out(g), scene.facts)
    inside = scene.with_supports(scene.factors)
    for mean in atoms(scene.written_out(g), Mean):
        if scene.random(mean.size) and not inside.positive(mean.size):
            raise Undefined(f"The sample has no mean where {mean.size} is 0, and that can happen.")
    shared = [x for factor in scene.factors if not factor.plate for x in factor.distribution.variables]
    member = replace(scene.holding(*shared) if shared else scene, definitions={})
    opening, cumulants = withdrawn(work), Cumulants(lambda f: expectation(f, member), member.facts)
    terms = linear_parts(written, *member.variables)
    means = {f: cumulants.of(f) for f in terms}
    if None in means.values():
        raise NoClosedForm(f"No rule gives {scene.label('E', g)}, which is not a polynomial in sums.")
    given_shared = settled(
        sum_of(*(c * means[f] for f, c in terms.items())), scene.with_supports(scene.factors)
    )
    named = Plus(tuple(c if f == 1 else times(c, member.label("E", f)) for f, c in terms.items()))
    filled = Plus(tuple(dotted(c, means[f]) for f, c in terms.items()))
    lead_in(work, say("As the members are independent,"), *([] if shared else opening))
    work.chain(
        member.label("E", g),
        Line(named, say("linearity")),
        Line(filled, say("member by member")),
        Line(given_shared, say("simplify")),
    )
    result = expectation(given_shared, scene) if shared else given_shared
    work.conclude(scene.label("E", g), result)
    return result
