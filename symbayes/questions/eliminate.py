"""Integrate or sum random variables out of a function defined by cases, writing down each integral."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Literal, NamedTuple

import sympy
from sympy import Add, Expr, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Support
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import Part, Slice, by_cases, cells, fewest, opened, slices
from symbayes.algebra.solve import KINKS
from symbayes.algebra.statistics import Statistic
from symbayes.algebra.tidy import tidy
from symbayes.calculus.integrate import Divergent, Unsolved, Worked, integrate
from symbayes.display.step import Chain, Line, Prose, say
from symbayes.display.tree import Across, Filled, Plus, Shown
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import NoClosedForm
from symbayes.questions.scene import Scene

MOST_TERMS_SHOWN = 12
_CORNERS = (sympy.Max, sympy.Min, sympy.Piecewise)


class Heading(NamedTuple):
    """What an integral is equal to, and why."""

    left: Shown
    reason: Prose = say("definition")
    relation: Literal["=", "∝"] = "="


def integrate_out(
    parts: list[Part],
    distribution: Distribution,
    scene: Scene,
    facts: Facts,
    heading: Heading,
    keep: Collection[Symbol] = (),
) -> list[Part]:
    """Σ parts × density, integrated over the distribution's variables other than those to `keep`."""
    variables = distribution.variables
    pieces = point_by_point(distribution)
    if len(variables) == 1 and not keep:
        x = distribution.variable
        stretches = [
            stretch
            for density, (support,) in pieces
            for part in parts
            for stretch in stretches_of(Part(part.value * density, part.conditions), x, support, facts)
        ]
        # In the case that takes in the whole support, a density needs no integrating.
        alone = len(parts) == len(pieces) == 1 and len(stretches) > 1 and not parts[0].value.has(x)
        whole = [s for s in stretches if alone and s.support == pieces[0].supports[0] and s.conditions]
        rest = over([s for s in stretches if s not in whole], x, scene, facts, heading)
        return rest + [Part(parts[0].value, s.conditions) for s in whole]
    found = []
    for density, supports in pieces:
        current = [Part(part.value * density, part.conditions) for part in parts]
        for i, x in reversed(list(enumerate(variables))):
            outer = facts
            for earlier, support in zip(variables[:i], supports, strict=False):
                outer = outer.within(earlier, support)
            if x in keep:
                current = [Part(v, (*supports[i].conditions(x), *case)) for v, case in current]
                facts = facts.whole(x) if supports[i].discrete else facts
            else:
                stretches = [s for part in current for s in stretches_of(part, x, supports[i], outer)]
                last = len(pieces) == 1 and all(v in keep for v in variables[:i])
                current = over(stretches, x, scene, outer, heading if last else None)
        found += current
    return found


def point_by_point(distribution: Distribution) -> list[Piece]:
    """A mass function that is a list of cases, as a categorical one is, is taken point by point."""
    pieces = []
    for density, supports in distribution.pieces:
        lower, upper, _ = supports[0]
        if density.has(sympy.KroneckerDelta) and len(supports) == 1 and (upper - lower).is_Integer:
            points = (lower + k for k in range(upper - lower + 1))
            pieces += [
                Piece(substitute(density, {distribution.variable: k}), (Support(k, k, True),)) for k in points
            ]
        else:
            pieces.append(Piece(density, supports))
    return pieces


def stretches_of(part: Part, x: Symbol, support: Support, facts: Facts) -> list[Slice]:
    """The engine splits at |x - m| by itself, and does it better where the whole support is wanted."""
    cut = any(c.expr.has(x) for c in part.conditions)
    smooth = opened(part, [x], facts.within(x, support), KINKS if cut else _CORNERS)
    return [stretch for piece in smooth for stretch in slices(piece, x, support, facts)]


def over(
    stretches: list[Slice], x: Symbol, scene: Scene, facts: Facts, heading: Heading | None
) -> list[Part]:
    """The integral or sum on each stretch, and their total under the heading."""
    work = scene.work
    letter = work.letter(x)
    stretches = [Slice(substitute(value, {x: letter}), *rest) for value, *rest in stretches]
    work.summed |= any(s.support.discrete for s in stretches)
    shown = [_shown(stretch, letter) for stretch in stretches]
    if heading and len(stretches) == 1:
        worked = _worked(stretches[0], letter, scene, facts, heading, shown[0])
        _lead_in(stretches[0], scene, facts, worked)
        work.chain(heading.left, Line(shown[0], heading.reason, heading.relation), *worked.lines)
        return [Part(worked.value, stretches[0].conditions)]
    found = []
    for stretch, integral in zip(stretches, shown, strict=True):
        worked = _worked(stretch, letter, scene, facts, None, integral)
        if isinstance(integral, Across):
            _lead_in(stretch, scene, facts, worked)
            work.write(Chain(integral, worked.lines))
        found.append(Part(worked.value, stretch.conditions))
    if heading and not any(part.conditions for part in found):
        result = tidy(Add(*(part.value for part in found)), facts.given(*work.needs))
        terms = (
            [Line(Plus(tuple(shown)), heading.reason, heading.relation)]
            if 0 < len(shown) <= MOST_TERMS_SHOWN
            else []
        )
        if terms and any(isinstance(term, Across) for term in shown):
            terms.append(Line(Plus(tuple(part.value for part in found)), say("the integrals above")))
        work.chain(heading.left, *terms, Line(result, say("add" if found else "nothing is left")))
        return [Part(result)]
    return found


def _shown(stretch: Slice, x: Symbol) -> Shown:
    value, (lower, upper, discrete), _ = stretch
    return Filled(value, ((x, lower),)) if discrete and lower == upper else Across(value, x, stretch.support)


def _lead_in(stretch: Slice, scene: Scene, facts: Facts, worked: Worked) -> None:
    scene.work.write(*worked.preamble)
    if conditions := fewest(stretch.conditions, facts):
        scene.work.say(f"For {' and '.join(['{}'] * len(conditions))},", *conditions)


def _worked(
    stretch: Slice, x: Symbol, scene: Scene, facts: Facts, heading: Heading | None, shown: Shown
) -> Worked:
    work, (value, support, conditions) = scene.work, stretch
    facts = facts.given(*work.needs, *conditions)
    work.shown_facts &= facts.without(x).within(x, support) if not conditions else Facts()
    if support.discrete and support.lower == support.upper:
        result = tidy(substitute(value, {x: support.lower}), facts)
        if result.has(S.NaN, S.ComplexInfinity):
            raise Divergent(
                f"The quantity has no value at {x} = {support.lower}, which has positive probability.", 0
            )
        return Worked(result, (), (Line(result, say("work it out")),), (), True)
    try:
        worked = integrate(value, x, support, facts, fallback=work.fallback)
    except Unsolved:
        work.stuck = True
        raise
    except Divergent as error:
        if any(not scene.random(c.expr) for c in conditions):
            raise NoClosedForm(f"{error} This happens for some values of the parameters only.") from None
        if heading:
            work.chain(heading.left, Line(shown, heading.reason, heading.relation))
        raise
    if varying := [c for c in worked.needs if scene.random(c.expr)]:
        raise NoClosedForm(f"An inner integral converges only where {varying[0].relational()}.")
    work.by_rules &= worked.by_rules
    scene.need(*worked.needs)
    return worked


def gathered(parts: list[Part], scene: Scene) -> Expr:
    """The parts as one expression, by cases if need be."""
    facts = scene.facts
    parts = [smooth for p in parts for smooth in opened(p, p.value.free_symbols, facts, (sympy.Piecewise,))]
    return by_cases(cells(parts, facts, continuous=not scene.work.summed))


def average(
    parts: list[Part], scene: Scene, kind: str, subject: sympy.Basic, keep: Collection[Symbol] = ()
) -> list[Part]:
    """Average the parts over every variable of the scene, children first.

    The result is the quantity `kind` of `subject`. Each stage is that quantity given the variables still left.
    """
    for i, factor in reversed(list(enumerate(scene.factors))):
        earlier = replace(scene, factors=scene.factors[:i])
        mentioned = [p.value for p in parts] + [c.expr for p in parts for c in p.conditions]
        if factor.distribution.normalised and not set(factor.distribution.variables) & {
            *scene.random(*mentioned),
            *keep,
        }:
            continue
        if any(scene.random(s) for expr in mentioned for s in expr.atoms(Statistic)):
            raise NoClosedForm("No rule gives the distribution of this function of a sample.")
        left = earlier.random(*mentioned, *scene.parents(factor))
        first = i == len(scene.factors) - 1 and kind != "p"
        reason = "definition" if first else "total expectation" if kind == "E" else "total probability"
        heading = Heading(scene.label(kind, subject, also=[x for x in left if x not in keep]), say(reason))
        kept = [x for x in factor.distribution.variables if x in keep]
        parts = integrate_out(
            parts, factor.distribution, scene, scene.with_supports(earlier.factors), heading, kept
        )
    return parts
