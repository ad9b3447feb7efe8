"""Say which family a posterior kernel belongs to, and give its parameters short names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from sympy import Add, Basic, Expr, Mul, S, Symbol, Tuple

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.algebra.tidy import size
from symbayes.display.step import Display, say
from symbayes.display.tree import Equation
from symbayes.distributions.describe import describe, noun
from symbayes.distributions.distribution import Argument, Distribution
from symbayes.distributions.family import find
from symbayes.questions.scene import Scene, Working
from symbayes.questions.statements import density_display, listed

LONGEST_ARGUMENT = 11
_LETTERS = {
    "shape": "a",
    "rate": "b",
    "scale": "s",
    "sd": "s",
    "var": "v",
    "precision": "tau",
    "loc": "m",
    "mean": "m",
}


def announce(
    posterior: Distribution,
    prior: Distribution,
    given: Sequence[Basic],
    unknowns: Sequence[Symbol],
    scene: Scene,
    *,
    final: bool,
    used: bool,
) -> Distribution:
    """State a recognised posterior. Where it is long, or is `used` further, it comes back abbreviated."""
    work = scene.work
    subject = Symbol(vector_of(posterior.variable)) if posterior.tied else posterior.variable
    long = any(size(value) > LONGEST_ARGUMENT * len(_entries(value)) for _, value in posterior.arguments)
    short, names = (
        abbreviated(posterior, prior, unknowns, scene)
        if (long or used) and work.abbreviate
        else (posterior, {})
    )
    shown = short if long else posterior
    named, words = describe(shown, subject, given, conditions=False)
    kind = "mass function" if posterior.support.discrete else "density"
    article = "an" if noun(posterior)[0] in "aeioF" else "a"
    work.say(
        "This is the kernel of {} {} {}{}, so",
        article,
        noun(posterior),
        kind,
        say(" {}", words) if words.template else "",
    )
    definitions = [_definition(name, value) for name, value in names.items()]
    if long and names:
        work.write(Display((named,), boxed=final, end=""), say("where"))
        work.write(*(Display((d,), end="." if d is definitions[-1] else ",") for d in definitions))
    else:
        work.write(Display((named,), boxed=final, end="" if final and not long else "."))
        if final and not long:
            work.write(say(f"with {kind}"), density_display(posterior, work, given))
        if names:
            work.say("Write {}.", listed(definitions))
    return short


def _entries(value: Basic) -> tuple[Expr, ...]:
    return value.args if isinstance(value, Tuple) else (value,)


def _definition(name: Symbol, value: Expr) -> Equation:
    """A scale that is a square root is defined by its square."""
    rooted = any(f.is_Pow and f.exp.is_Rational and f.exp.q == 2 for f in Mul.make_args(value))
    return Equation((name**2, value**2) if rooted else (name, value))


def abbreviated(
    posterior: Distribution, prior: Distribution, unknowns: Sequence[Symbol], scene: Scene
) -> tuple[Distribution, dict[Symbol, Expr]]:
    """The same distribution with a letter, such as a_n, for each parameter that is a sum."""
    work, names = scene.work, {}
    before = dict(prior.arguments) if prior.name == posterior.name else {}
    values = []
    for keyword, value in posterior.arguments:
        entries = []
        olds = _entries(before[keyword]) if keyword in before else [S.Zero] * len(_entries(value))
        for entry, old in zip(_entries(value), olds, strict=True):
            constant, rest = entry.as_independent(*unknowns, as_Add=False)
            if (
                constant.has(Add)
                and not constant.is_number
                and not index_of(posterior.variable).isidentifier()
            ):
                stem = _stem(old.as_independent(*unknowns, as_Add=False)[0] if rest == 1 else S.Zero, keyword)
                name = work.fresh(f"{stem}_n", f"{stem}_1", f"{stem}_2")
                names[name], entry = constant, name * rest
            entries.append(entry)
        values.append(Tuple(*entries) if isinstance(value, Tuple) else entries[0])
    if not names:
        return posterior, {}
    known = scene.with_supports(()).given(
        *(positive(n) for n, v in names.items() if posterior.facts.positive(v))
    )
    known = known.whole(*(n for n, v in names.items() if posterior.facts.is_integer(v)))
    known = known.given(*(positive(u) for u in unknowns if posterior.facts.positive(u)))
    family = find(posterior.name or "")
    assert family is not None
    keywords = {keyword: value for (keyword, _), value in zip(posterior.arguments, values, strict=True)}
    keywords |= {"counts": posterior.counts} if posterior.counts else {}
    variable = Symbol(vector_of(posterior.variable)) if posterior.tied else posterior.variable
    work.names |= names
    short = family.build((), keywords, variable=variable, known=known)
    return replace(short, facts=known & short.facts), names


def _stem(old: Expr, keyword: str) -> str:
    """The prior's letter without its subscript: mu for mu0."""
    if old.is_Symbol and not index_of(old):
        return re.sub(r"_?0$", "", old.name)
    return _LETTERS.get(keyword, keyword)


def spelled_out(answer: Basic | Distribution, work: Working) -> Basic | Distribution:
    """With each abbreviation, and each constant that was found, replaced by its value."""
    values = {**work.names, **work.constants}
    if not isinstance(answer, Distribution):
        return substitute(answer, values)
    return with_values(answer, values)


def with_values(distribution: Distribution, values: dict[Basic, Basic]) -> Distribution:
    if not values:
        return distribution
    conditions = tuple(c.substituted(values) for c in distribution.facts.conditions)
    return replace(
        distribution,
        variables=tuple(values.get(x, x) for x in distribution.variables),
        pieces=tuple(piece.substituted(values) for piece in distribution.pieces),
        arguments=tuple(
            Argument(keyword, substitute(value, values)) for keyword, value in distribution.arguments
        ),
        facts=Facts(tuple(c for c in conditions if c.expr.free_symbols), distribution.facts.integers),
        parts=tuple(with_values(part, values) for part in distribution.parts),
        tied=tuple((x, substitute(value, values)) for x, value in distribution.tied),
    )
