"""The distributions of order statistics, from the cdf F of one member of a sample of size n."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, Mul, S, Symbol

from symbayes.algebra.build import call, difference, substitute, sum_of
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import holds
from symbayes.algebra.parts import Part, opened
from symbayes.algebra.tidy import tidy
from symbayes.calculus.derivative import derivative
from symbayes.display.step import Chain, Line, say
from symbayes.display.tree import Applied, Minus, Over, Shown, times
from symbayes.distributions.distribution import Distribution, Piece
from symbayes.errors import NoClosedForm
from symbayes.questions.integration.phrases import lead_in, where
from symbayes.questions.laws.assembly import assembled, named, renamed
from symbayes.questions.laws.chance import over_the_region
from symbayes.questions.laws.finite import as_a_table, tally
from symbayes.questions.working.scene import Scene
from symbayes.questions.working.statements import density_display


def of_one_rank(member: Scene, n: Expr, k: Expr, name: Symbol) -> Distribution:
    """The k-th smallest. `member` is the scene of one member alone."""
    if member.factors[0].distribution.support.discrete:
        return _of_counts(member, n, k, name)
    work, t = member.work, member.work.letter(name)
    stretches = _cdf(member, t)
    if k == 1 or k == n:
        side, all_of = ("maximum", "at most") if k == n else ("minimum", "above")
        work.say(
            "The {} is {} {} when all {} members are. Differentiate the probability of that.",
            side,
            all_of,
            t,
            n,
        )
    else:
        words = "For {} to be at {}, one member must be there, with {} below it and {} above."
        work.say(words, name, t, k - 1, n - k)
    parts = []
    for cdf, case in stretches:
        facts = member.facts.given(*case)
        slope = tidy(derivative(cdf, t), facts)
        formula = _density(
            [k],
            n,
            [member.label("cdf", member.variables[0], t)],
            [member.label("pdf", member.variables[0], t)],
        )
        filled = _density([k], n, [cdf], [slope])
        parts.append(Part(tidy(filled.expr, facts), case))
        lead_in(work, where(case, member.stated, work))
        lines = (
            Line(formula, say("independence")),
            Line(filled, say("substitute")),
            Line(parts[-1].value, say("simplify")),
        )
        work.write(Chain(member.label("p", t), lines))
    return named(assembled(parts, t, member, discrete=False), name, member)


def of_two_ranks(member: Scene, n: Expr, ranks: Sequence[Expr], names: Sequence[Symbol]) -> Distribution:
    """The joint density of two order statistics, the lower first."""
    work, support = member.work, member.factors[0].distribution.support
    u, v = map(work.letter, names)
    stretches = [] if support.discrete else _cdf(member, u)
    if len(stretches) != 1:
        raise NoClosedForm("Two order statistics are joined only for a continuous density in one piece.")
    supports = support, Support(u, support.upper)
    facts = member.facts.within(u, supports[0]).within(v, supports[1])
    cdfs = [stretches[0].value, substitute(stretches[0].value, {u: v})]
    density = _density(
        ranks, n, cdfs, [tidy(derivative(cdf, t), facts) for cdf, t in zip(cdfs, (u, v), strict=True)]
    )
    joint = Distribution((u, v), (Piece(tidy(density.expr, facts), supports),), member.facts)
    counts = (after - before - 1 for before, after in pairwise((0, *ranks, n + 1)))
    work.say(
        "One member lies at {} and one at {}, with {} below them, {} between and {} above. So", u, v, *counts
    )
    work.write(density_display(joint, work, member.given))
    return renamed(renamed(joint, names[0], u), names[1], v)


def _cdf(member: Scene, t: Symbol) -> list[Part]:
    """F(t) on each stretch of the support."""
    (x,), support = member.variables, member.factors[0].distribution.support
    inside = replace(member, stated=member.stated.within(t, support))
    cdf = over_the_region(call(sympy.Le, x, t), inside)
    return [
        Part(value, (*support.conditions(t), *case)) for value, case in opened(Part(cdf), [t], inside.facts)
    ]


def _density(ranks: Sequence[Expr], n: Expr, cdfs: Sequence[Expr], densities: Sequence[Expr]) -> Shown:
    """The members fall into the gaps between the given ones as a multinomial count."""
    counts = [after - before - 1 for before, after in pairwise((S.Zero, *ranks, n + 1))]
    widths = [cdfs[0], *(Minus(after, before) for before, after in pairwise((*cdfs, S.One)))]
    gaps = [(width, count) for width, count in zip(widths, counts, strict=True) if count != 0]
    ways: Shown = Mul(*(n - j for j in range(len(ranks))))
    if len(gaps) > 1:
        ways = Over(Applied(sympy.factorial, (n,)), times(*(Applied(sympy.factorial, (c,)) for _, c in gaps)))
    return times(ways, *(Applied(sympy.Pow, gap) for gap in gaps), *densities)


def _of_counts(member: Scene, n: Expr, k: Expr, name: Symbol) -> Distribution:
    """The k-th smallest is at most t when at least k members are. Its mass is the jump in that chance."""
    work, (x,), t = member.work, member.variables, member.work.letter(name)
    words = (
        "Now {} is at most {} when at least {} of the {} members are. Its mass is the jump in that chance."
    )
    if (masses := tally(x, member)) is not None:
        values = sorted(masses)
        reached = [_at_least(k, n, sum_of(*(masses[v] for v in values[:i]))) for i in range(1, len(values))]
        work.say(words, name, t, k, n)
        jumps = (after - before for before, after in pairwise((S.Zero, *reached, S.One)))
        return as_a_table(dict(zip(values, jumps, strict=True)), name, member)
    support = member.factors[0].distribution.support
    cdf, *others = (part.value for part in _cdf(member, t))
    facts = member.facts.within(t, support)
    # The last value of a finite support may be a case of its own, which the formula covers too.
    if others and others != [tidy(substitute(cdf, {t: support.upper}), facts)]:
        raise NoClosedForm("No rule gives the order statistics of a mass function in pieces.")
    before = tidy(substitute(cdf, {t: t - 1}), facts)
    if holds(cdf, sympy.uppergamma, sympy.betainc_regularized):
        # These have no value one step below the support.
        before = difference(cdf, substitute(member.factors[0].distribution.formula, {x: t}))
    work.say(words, name, t, k, n)
    mass = tidy(_at_least(k, n, cdf) - _at_least(k, n, before), facts)
    return named(Distribution((t,), (Piece(mass, (support,)),), member.facts), name, member)


def _at_least(k: Expr, n: Expr, p: Expr) -> Expr:
    """The chance of k or more successes in n trials."""

    def exactly(j: Expr) -> Expr:
        ways = call(sympy.binomial, n, j if j.is_Integer else n - j)
        return ways * p**j * (1 - p) ** (n - j)

    if (n - k).is_Integer and not (k.is_Integer and k <= n - k):
        return sum_of(*(exactly(k + i) for i in range(n - k + 1)))
    if k.is_Integer:
        return 1 - sum_of(*(exactly(S(j)) for j in range(k)))
    return call(sympy.betainc_regularized, k, n - k + 1, S.Zero, p)
