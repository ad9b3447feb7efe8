"""E[g], by linearity and independence where they help, and otherwise from the definition."""

from __future__ import annotations

from dataclasses import replace
from math import comb

import sympy
from sympy import Add, Expr, Mul, S

from symbayes.algebra.build import call, cases
from symbayes.algebra.parts import Part, settled
from symbayes.algebra.rational import expand, linear_parts, polynomial
from symbayes.algebra.signs import NEGATIVE, POSITIVE
from symbayes.algebra.solve import cases_of
from symbayes.algebra.statistics import Statistic, Total
from symbayes.algebra.tidy import tidy
from symbayes.calculus.integrate import Divergent
from symbayes.display.step import Line, say
from symbayes.display.tree import Plus, dotted, times
from symbayes.errors import NoClosedForm, Undefined
from symbayes.models.model import Plate
from symbayes.models.samples import multiplied_out, total
from symbayes.questions.eliminate import average, gathered
from symbayes.questions.law import alone
from symbayes.questions.probability import given_event
from symbayes.questions.scene import Scene

INFINITIES = (S.Infinity, S.NegativeInfinity)


def expectation(g: Expr, scene: Scene) -> Expr:
    """The value, which may be infinite. Where there is none at all, `Undefined` is raised."""
    if not scene.random(g):
        return scene.written_out(g)
    scene, work = scene.about(g), scene.work
    key = ("E", g, scene.given)
    if key in work.known:
        return work.known[key]
    if scene.event is not S.true:
        cut = cases((g, scene.event), (S.Zero, S.true))
        result = given_event(
            scene.label("E", g), "E", cut, lambda there: _averaged(cut, there.about(cut)), scene
        )
    elif any(scene.random(s) for s in scene.written_out(g).atoms(Statistic)):
        result = _of_totals(g, scene)
    elif len(scene.variables) == 1:
        result = work.first(lambda: _by_linearity(g, scene), lambda: _averaged(g, scene))
    else:
        result = work.first(
            lambda: _by_linearity(g, scene),
            lambda: _in_stages(g, scene, g**2, new_needs=False),
            lambda: _through_a_law(g, scene),
            lambda: _in_stages(g, scene, call(sympy.Abs, g), new_needs=True),
        )
    work.known[key] = result
    return result


def _averaged(g: Expr, scene: Scene) -> Expr:
    written, work, left = scene.written_out(g), scene.work, scene.label("E", g)
    if isinstance(written, sympy.Piecewise) and len(written.args) == 2 and written.args[1].expr == 0:
        parts = [Part(written.args[0].expr, case) for case in cases_of(written.args[0].cond)]
    else:
        parts = [Part(written)]
    try:
        result = gathered(average(parts, scene, "E", g), scene)
    except Divergent as reason:
        if not reason.sign:
            raise Undefined(f"{left} does not exist. {reason}") from None
        work.say("{}.", str(reason).removesuffix("."))
        result = reason.sign * S.Infinity
    work.conclude(left, result)
    return result


def _in_stages(g: Expr, scene: Scene, bound: Expr, *, new_needs: bool) -> Expr:
    """Total expectation. The stages can be trusted only if g has one sign, or E[bound] is finite."""
    work, facts = scene.work, scene.with_supports(scene.factors)
    signs = facts.signs(scene.written_out(g))
    if signs & POSITIVE and signs & NEGATIVE:
        steps, needs = list(work.steps), len(work.needs)
        if _averaged(bound, scene) in INFINITIES:
            if new_needs:
                raise Undefined(
                    f"{scene.label('E', g)} does not exist, since {scene.label('E', bound)} is infinite."
                )
            raise NoClosedForm("The second moment is infinite.")
        if len(work.needs) > needs and not new_needs:
            raise NoClosedForm("The second moment needs more than the first may.")
        work.steps = steps
    return _averaged(g, scene)


def _through_a_law(g: Expr, scene: Scene) -> Expr:
    named = sorted(g.free_symbols & {*scene.variables, *scene.definitions}, key=str)
    subject = named[0] if len(named) == 1 else g
    name, there = alone(subject, scene)
    result = _averaged(g if len(named) == 1 else name, there)
    scene.work.conclude(scene.label("E", g), result)
    return result


def _by_linearity(g: Expr, scene: Scene) -> Expr:
    """E[Σ c·f·h] = Σ c·E[f]·E[h], for independent f and h."""
    written, variables = scene.written_out(g), scene.random(g)
    if len(scene.variables) == 1 and (not written.is_Add or polynomial(written, variables[0])):
        raise NoClosedForm("Linearity does not help.")
    terms = [(c, _independent(f, scene)) for f, c in linear_parts(written, *variables).items()]
    functions = [f for _, group in terms for f in group]
    if (len(terms) == 1 and len(functions) == 1 and terms[0][0] == 1) or any(
        p.base.is_Add and p.exp.is_Integer and p.exp.p < 0 for f in functions for p in f.atoms(sympy.Pow)
    ):
        raise NoClosedForm("Linearity does not help.")
    plain = replace(scene, definitions={})
    try:
        values = {f: expectation(f, plain) for f in functions}
    except Undefined:
        if len(terms) == 1:
            raise
        raise NoClosedForm("The terms have no expectations of their own.") from None
    if any(value in INFINITIES for value in values.values()):
        raise NoClosedForm("The terms have no finite expectations of their own.")
    result = settled(Add(*(Mul(c, *(values[f] for f in group)) for c, group in terms)), scene.facts)
    apart = any(len(group) > 1 for _, group in terms)
    reason = (
        "independence" if len(terms) == 1 and apart else "linearity, independence" if apart else "linearity"
    )
    scene.work.say("Therefore")
    scene.work.chain(
        scene.label("E", g),
        Line(scene.label("E", written), say("substitute")),
        Line(Plus(tuple(times(c, *(scene.label("E", f) for f in group)) for c, group in terms)), say(reason)),
        Line(
            Plus(tuple(dotted(c, *(values[f] for f in group)) for c, group in terms)),
            say("substitute"),
            detail=True,
        ),
        Line(result, say("collect terms")),
    )
    return result


def _of_totals(g: Expr, scene: Scene) -> Expr:
    """A polynomial in sums over a sample. Given what the members share, the cumulants of a sum add."""
    work, written = scene.work, multiplied_out(scene.written_out(g), scene.facts)
    shared = [x for factor in scene.factors if not factor.plate for x in factor.distribution.variables]
    one = replace(scene.holding(*shared) if shared else scene, definitions={})
    terms = []
    for f, c in linear_parts(written, *one.variables).items():
        statistic, order = f.as_base_exp()
        if f != 1 and not (isinstance(statistic, Total) and order.is_Integer and order > 0):
            raise NoClosedForm(f"No rule gives the expectation of {f}.")
        terms.append(c * _moment_of_total(statistic, int(order), one) if f != 1 else c)
    given_shared = tidy(Add(*terms), scene.with_supports(scene.factors))
    work.say("The members are independent, so their cumulants add, and")
    work.chain(
        one.label("E", g),
        Line(one.label("E", written), say("expand")),
        Line(given_shared, say("add over the sample")),
    )
    result = expectation(given_shared, scene) if shared else given_shared
    work.conclude(scene.label("E", g), result)
    return result


def _moment_of_total(statistic: Total, order: int, one: Scene) -> Expr:
    """From m_r = Σ C(r-1, j-1) κ_j m_(r-j): moments to cumulants for one member, and back for the sum."""
    member = [S.One, *(expectation(statistic.summand**r, one) for r in range(1, order + 1))]
    if any(moment in INFINITIES for moment in member):
        raise NoClosedForm("A member of the sample has an infinite moment.")
    cumulants, added, moments = [S.Zero], [S.Zero], [S.One]
    for r in range(1, order + 1):
        cumulants.append(
            member[r] - Add(*(comb(r - 1, j - 1) * cumulants[j] * member[r - j] for j in range(1, r)))
        )
        added.append(
            total(tidy(cumulants[r], one.facts), Plate(statistic.index, statistic.size), (), one.facts)
        )
        moments.append(Add(*(comb(r - 1, j - 1) * added[j] * moments[r - j] for j in range(1, r + 1))))
    return moments[order]


def _independent(product: Expr, scene: Scene) -> list[Expr]:
    """The factors of a product, gathered into groups that share no ancestor."""
    groups: list[tuple[set[sympy.Symbol], Expr]] = []
    for whole in Mul.make_args(product) if product != 1 else ():
        exponential = isinstance(whole, sympy.exp)
        for factor in map(sympy.exp, Add.make_args(expand(whole.args[0]))) if exponential else (whole,):
            ancestors = set(scene.about(factor).variables)
            linked = [group for group in groups if group[0] & ancestors]
            groups = [group for group in groups if group not in linked]
            groups.append((ancestors.union(*(a for a, _ in linked)), Mul(factor, *(f for _, f in linked))))
    return [factor for _, factor in groups]
