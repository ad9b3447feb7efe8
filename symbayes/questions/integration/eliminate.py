"""Integrate or sum random variables out of a function defined by cases."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import difference, product, substitute
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.parts import FLAT_IN_PLACES, Part, Slice, by_cases, cells, opened, slices
from symbayes.algebra.solve import KINKS, Case, isolate_all
from symbayes.algebra.statistics import Statistic
from symbayes.display.step import Line, Prose, listed, say
from symbayes.display.tree import Across, Over, Shown, dotted
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import NoClosedForm, Undefined
from symbayes.questions.integration.convergence import Integrator
from symbayes.questions.integration.integrals import Heading, Integral, written
from symbayes.questions.integration.phrases import lead_in, withdrawn
from symbayes.questions.working.boundaries import poles
from symbayes.questions.working.scene import Scene

CORNERS = (sympy.Max, sympy.Min, sympy.Piecewise)


def average(
    parts: list[Part],
    scene: Scene,
    kind: str,
    subject: Basic,
    keep: Collection[Symbol] = (),
    first: Heading | None = None,
) -> list[Part]:
    """Average the parts over every variable of the scene but those to `keep`, children first.

    The result is the quantity `kind` of `subject`. Each stage is that quantity given the variables left.
    The `first` stage may be given a heading of its own, whose left side is ignored.
    """
    work, opening, staged = scene.work, withdrawn(scene.work), False
    tests = (c.expr for part in parts for c in part.conditions if kind != "p")
    work.may_jump |= any(holds(u, *FLAT_IN_PLACES) or not scene.random(u) for u in tests)
    for i, factor in reversed(list(enumerate(scene.factors))):
        distribution, earlier = factor.distribution, replace(scene, factors=scene.factors[:i])
        mentioned = [expr for part in parts for expr in part.expressions()]
        if distribution.normalised and {*scene.random(*mentioned), *keep}.isdisjoint(distribution.variables):
            continue
        if any(scene.random(s) for expr in mentioned for s in atoms(expr, Statistic)):
            raise NoClosedForm("No rule gives the distribution of this function of a sample.")
        left = [x for x in earlier.random(*mentioned, *scene.parents(factor)) if x not in keep]
        heading = first or Heading(None, _reason(kind, staged))
        waiting = [x for x in keep if x in earlier.variables]
        heading = heading._replace(
            left=_weight(scene, [*waiting, *left]) if waiting else scene.label(kind, subject, also=left)
        )
        if gone := [x for x in distribution.variables if x not in keep]:
            if left:
                work.say("With {} held fixed,", listed(left))
            elif staged or opening:
                lead_in(work, say("Averaging over {},", listed(gone)) if staged else None, *opening)
                opening = []
            staged, first = True, None
        elif staged and scene.event is not S.true:
            work.say("We multiply this by the density of {}.", listed(distribution.variables))
        parts = integrate_out(parts, distribution, scene, scene.with_supports(earlier.factors), heading, keep)
    work.write(*opening)
    return parts


def _weight(scene: Scene, fixed: Sequence[Symbol]) -> Shown:
    """What a kept variable's own density, which is still to come, is multiplied by on the scene's event."""
    plain = scene.without_event()
    return Over(plain.label("P", scene.event, also=fixed), plain.label("P", scene.event))


def _reason(kind: str, staged: bool) -> Prose:
    if kind == "E":
        return say("total expectation" if staged else "definition")
    return say("total probability" if staged or kind == "p" else "definition")


def integrate_out(
    parts: list[Part],
    distribution: Distribution,
    scene: Scene,
    facts: Facts,
    heading: Heading,
    keep: Collection[Symbol] = (),
) -> list[Part]:
    """Σ parts × density, integrated over the distribution's variables other than those to `keep`."""
    letters = {x: scene.work.letter(x) for x in distribution.variables if x not in keep}
    variables = [letters.get(x, x) for x in distribution.variables]
    pieces = [piece.substituted(letters) for piece in point_by_point(distribution, 2 if letters else 0)]
    parts = [part.substituted(letters) for part in parts]
    if len(variables) > 1 or not letters:
        return _iterated(parts, pieces, variables, scene, facts, heading, keep)
    (x,) = variables
    alone = distribution.normalised and len(pieces) == 1
    label = scene.label("p", x, also=[p for p in scene.variables if p in distribution.letters])
    integrals = [
        integral
        for piece in pieces
        for part in parts
        for integral in _integrals(part, piece, x, facts, label if alone else None)
    ]
    return written(integrals, Integrator(x, scene, facts, keep), heading)


def _integrals(part: Part, piece: Piece, x: Symbol, facts: Facts, label: Expr | None) -> Iterator[Integral]:
    """The part times the piece. Only a piece that is a whole density has a label."""
    density, (support,) = piece
    if _is_guarded(density, x):
        # Where the guard fails, the piece's ends may have crossed.
        for value, case in opened(Part(density), symbols_of(density), facts, (sympy.Piecewise,)):
            guarded = Part(part.value, (*case, *part.conditions))
            yield from _integrals(guarded, Piece(value, (support,)), x, facts, None)
        return
    weighed = Part(product(part.value, density), part.conditions)
    for stretch in stretches_of(weighed, x, support, facts):
        if stretch.value != weighed.value:
            yield Integral(stretch)
        else:
            whole = label is not None and stretch.support == support and not holds(part.value, x)
            yield Integral(stretch, part.value, density, label, whole)


def _is_guarded(density: Expr, x: Symbol) -> bool:
    """Whether it is zero for some values of the parameters."""
    arms = [pair.args for pair in density.args] if isinstance(density, sympy.Piecewise) else []
    return bool(arms) and arms[-1][0] == 0 and not any(holds(test, x) for _, test in arms)


def _iterated(
    parts: list[Part],
    pieces: list[Piece],
    variables: Sequence[Symbol],
    scene: Scene,
    facts: Facts,
    heading: Heading,
    keep: Collection[Symbol],
) -> list[Part]:
    """The inner integrals of each piece, and then the outermost one of them all."""
    places = [i for i, x in enumerate(variables) if x not in keep]
    facts = facts.whole(
        *(x for x, s in zip(variables, pieces[0].supports, strict=True) if x in keep and s.discrete)
    )
    weighed = [_weighed(parts, piece, variables, keep) for piece in pieces]
    if not places:
        return [part for group in weighed for part in group]
    outermost, opening = places[0], withdrawn(scene.work)
    x, integrals = variables[outermost], []
    for group, (_, supports) in zip(weighed, pieces, strict=True):
        ranges = [(variables[i], supports[i]) for i in places]
        inner = _inner(group, ranges, scene, facts, keep)
        integrals += [
            Integral(s) for part in inner for s in stretches_of(part, x, supports[outermost], facts)
        ]
    if len(places) > 1:
        heading = _with_the_definition(heading, parts, pieces, variables, places)
    scene.work.write(*opening)
    return written(integrals, Integrator(x, scene, facts, keep), heading)


def _weighed(
    parts: list[Part], piece: Piece, variables: Sequence[Symbol], keep: Collection[Symbol]
) -> list[Part]:
    """The parts times the density, where the kept variables lie in their supports."""
    ranges = zip(variables, piece.supports, strict=True)
    inside = tuple(c for x, support in ranges if x in keep for c in support.conditions(x))
    return [Part(product(value, piece.density), (*inside, *conditions)) for value, conditions in parts]


def _inner(
    parts: list[Part],
    ranges: list[tuple[Symbol, Support]],
    scene: Scene,
    facts: Facts,
    keep: Collection[Symbol],
) -> list[Part]:
    """Integrate over every range but the first, from the inside out."""
    *outer, (x, support) = ranges
    if not outer:
        return parts
    inside = facts
    for earlier, where in outer:
        inside = inside.within(earlier, where)
    integrals = [Integral(s) for part in parts for s in stretches_of(part, x, support, inside)]
    scene.work.say("Summing over {} first," if support.discrete else "Integrating over {} first,", x)
    found = written(integrals, Integrator(x, scene, inside, (*keep, *(v for v, _ in outer))), None)
    return _inner(found, outer, scene, facts, keep)


def _with_the_definition(
    heading: Heading, parts: list[Part], pieces: list[Piece], variables: Sequence[Symbol], places: list[int]
) -> Heading:
    """Open with the whole iterated integral, where there is only one."""
    outer = heading._replace(reason=say("the inner part, from above"))
    if len(parts) != 1 or len(pieces) > 1 or parts[0].conditions:
        return outer
    shown: Shown = dotted(parts[0].value, pieces[0].density)
    for i in reversed(places):
        shown = Across(shown, variables[i], pieces[0].supports[i])
    return outer._replace(before=(*heading.before, Line(shown, heading.reason, heading.relation)))


def point_by_point(distribution: Distribution, most: int = 2) -> list[Piece]:
    """Write out a mass function that is a list of cases, or has at `most` so many values."""
    pieces = []
    for density, supports in distribution.pieces:
        lower, upper, discrete = supports[0]
        finite = discrete and len(supports) == 1 and lower != upper and difference(upper, lower).is_Integer
        is_short = finite and lower.is_Integer and upper - lower < most
        if is_short or (finite and (holds(density, sympy.KroneckerDelta) or is_degenerate(density))):
            for point in (lower + k for k in range(upper - lower + 1)):
                mass = substitute(density, {distribution.variable: point})
                pieces.append(Piece(mass, (Support(point, point, discrete=True),)))
        else:
            pieces.append(Piece(density, supports))
    return pieces


def is_degenerate(density: Expr) -> bool:
    """Whether it holds a power of zero, as a binomial mass does for p = 0."""
    return any(p.base is S.Zero for p in atoms(density, sympy.Pow))


def stretches_of(part: Part, x: Symbol, support: Support, facts: Facts) -> list[Slice]:
    """The engine splits at |x - m| by itself, and does it better where the whole support is wanted."""
    if not part.conditions and not holds(part.value, *CORNERS):
        return [Slice(part.value, support)] if part.value != 0 else []
    cut = any(holds(c.expr, x) for c in part.conditions)
    smooth = opened(part, [x], facts.within(x, support), KINKS if cut else CORNERS)
    found = [stretch for piece in smooth for stretch in slices(piece, x, support, facts)]
    found = [s._replace(conditions=case) for s in found for case in _everywhere_defined(s.conditions, facts)]
    return sorted(found, key=lambda stretch: stretch.support.lower != support.lower)


def _everywhere_defined(case: Case, facts: Facts) -> list[Case]:
    """r > 0 and log r < s as 0 < r < e^s, so that each condition can be tested by itself at any r."""
    for condition in case:
        if holds(condition.expr, S.NaN, S.ComplexInfinity):
            raise Undefined("What is asked about has no value at a point that has positive probability.")
        roots = (p.base for p in atoms(condition.expr, sympy.Pow) if p.exp.is_Rational and p.exp.q > 1)
        risky = (*poles(condition.expr, facts), *(u for u in roots if not facts.nonnegative(u)))
        for x in sorted({x for u in risky for x in symbols_of(u)}, key=lambda s: s.name):
            if (solved := isolate_all(case, x, facts)) is not None:
                return solved
    return [case]


def gathered(parts: list[Part], scene: Scene) -> Expr:
    """The parts as one expression, by cases if need be."""
    last = scene.work.known.get("tidied")
    if parts == [Part(last)] and not holds(last, sympy.Piecewise):
        return last
    facts = scene.facts
    smooth = [s for part in parts for s in opened(part, symbols_of(part.value), facts, (sympy.Piecewise,))]
    smooth = [Part(value, solved) for value, case in smooth for solved in _everywhere_defined(case, facts)]
    return by_cases(cells(smooth, facts, continuous=not scene.work.may_jump))
