"""Name a kernel, by matching it against the families' own densities and solving for their parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from itertools import product as pairs

from sympy import Add, Expr, S, Symbol

from symbayes.algebra.build import looks_negative, product, substitute
from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.gammas import NeighbourRatio
from symbayes.algebra.statistics import Statistic
from symbayes.algebra.tidy import tidy
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.equations import Equation, Solution, equal, solve
from symbayes.distributions.families import CATALOGUE
from symbayes.distributions.family import Family, find, names
from symbayes.distributions.formula import Formula
from symbayes.distributions.signature import Feature, features, ratio
from symbayes.distributions.spelling import Spelling
from symbayes.errors import InputError

Signature = list[Feature] | NeighbourRatio | None
_X = Symbol("?x")

# A kernel may be of any family, so their files are read together, here, and not in the middle of a match.
for _name in CATALOGUE:
    find(_name)


def recognise(
    kernel: Expr, x: Symbol, support: Support, facts: Facts, like: Distribution | None = None
) -> Distribution | None:
    """The named distribution of x that is proportional to the kernel on this support.

    It is of `like`'s family and spelling where that fits, and otherwise of the most specific family. Its
    facts are those given, with any of the family's constraints that they leave open.
    """
    own = _signature(Formula.of(kernel), x, support, facts)
    if own is None:
        return None
    about_others = tuple(c for c in facts.conditions if not holds(c.expr, x))
    facts = Facts(about_others, facts.integers - {x}, facts.soft.intersection(about_others))
    matches = (
        match
        for family, spelling in _candidates(support, like)
        for match in _matches(family, spelling, own, x, support, facts)
    )
    first = next(matches, None)
    if first is not None and support.discrete and first.facts != facts:
        # A hypergeometric kernel is also a beta-binomial one with negative shapes.
        return next((match for match in matches if match.facts == facts), first)
    if first is not None and like is None and _is_chi_squared(first):
        return recognise(kernel, x, support, facts, _named("ChiSquared")(1))
    return first


def kind(support: Support) -> str:
    ends = (support.lower is not S.NegativeInfinity) + (support.upper is not S.Infinity)
    return (
        ("integers", "counts", "finite")[ends] if support.discrete else ("line", "half-line", "bounded")[ends]
    )


def _named(name: str) -> Family:
    family = find(name)
    assert family is not None
    return family


def _is_chi_squared(match: Distribution) -> bool:
    """Gamma(k/2, 1/2) goes by that name, but Gamma(a, 1/2) is not called ChiSquared(2a)."""
    values = dict(match.arguments)
    if match.name != "Gamma" or values.get("rate") != S.Half:
        return False
    return all(term.is_Integer or term.is_Symbol for term in Add.make_args(2 * values["shape"]))


def _candidates(support: Support, like: Distribution | None) -> Iterator[tuple[Family, Spelling]]:
    """Users' families come before ours only when they are asked for."""
    preferred = find(like.name) if like and like.name else None
    if like and preferred and (like.name not in CATALOGUE or CATALOGUE[like.name].kind != "vector"):
        yield preferred, preferred.spelling_of(like)
    for name in names():
        if name in CATALOGUE and CATALOGUE[name].kind != kind(support):
            continue
        family = _named(name)
        related = like and preferred and family.reading and family.reading == preferred.reading
        wanted = like.arguments[-1].keyword if like and related else "var"
        for counts in dict.fromkeys(spelling.counts for spelling in family.spellings):
            alike = [spelling for spelling in family.spellings if spelling.counts == counts]
            yield family, next((s for s in alike if wanted in s.keywords), alike[0])


def _signature(kernel: Formula, x: Symbol, support: Support, facts: Facts) -> Signature:
    if not support.discrete:
        return features(kernel, x, facts.within(x, support))
    if support.upper - support.lower != 1:
        return ratio(kernel, x)
    first, second = (substitute(kernel.expr, {x: end}) for end in (support.lower, support.upper))
    return None if first == 0 else NeighbourRatio(tidy(second / first, facts), (), ())


@lru_cache(maxsize=256)
def _template(spelling: Spelling) -> Signature:
    unknowns = _unknowns(spelling)
    constraints = Constraints()
    for parameter, unknown in zip(spelling.parameters, unknowns, strict=True):
        parameter.domain.impose(unknown, parameter.keyword, constraints)
    density = Formula.of(spelling.density(*map(Formula.of, (_X, *unknowns))))
    support = spelling.support(*unknowns)
    if support.discrete:
        return ratio(density, _X)
    return features(density, _X, constraints.facts.within(_X, support))


def _unknowns(spelling: Spelling) -> list[Symbol]:
    return [Symbol(f"?{keyword}") for keyword in spelling.keywords]


def _matches(
    family: Family, spelling: Spelling, own: Signature, x: Symbol, support: Support, facts: Facts
) -> Iterator[Distribution]:
    unknowns = _unknowns(spelling)
    general = spelling.support(*unknowns)
    if kind(general) != kind(support):
        return
    bounds = list(zip(general[:2], support[:2], strict=True))
    ends = [(end, value) for end, value in bounds if not end.is_number]
    # A hypergeometric's lower end is 0 only until its arguments are numbers.
    if not (ends and support.discrete) and not all(
        equal(*pair, facts) for pair in bounds if pair not in ends
    ):
        return
    for equations, cancelled in _pairings(_template(spelling), own):
        solution = solve([*ends, *equations], [*cancelled, *unknowns], facts)
        match = solution and _member(family, spelling, solution, own, x, support, facts)
        if match and all(equal(*pair, facts) for pair in zip(match.support[:2], support[:2], strict=True)):
            yield match


def _pairings(template: Signature, own: Signature) -> Iterator[tuple[list[Equation], list[Symbol]]]:
    """Each way to pair the template's parts with the kernel's, as equations; and the roots that cancelled."""
    if isinstance(template, NeighbourRatio) and isinstance(own, NeighbourRatio):
        missing = len(template.above) - len(own.above)
        if missing >= 0 and missing == len(template.below) - len(own.below):
            roots = [Symbol(f"?root{i}") for i in range(missing)]
            for above, below in pairs(permutations((*own.above, *roots)), permutations((*own.below, *roots))):
                sides = zip((*template.above, *template.below), (*above, *below), strict=True)
                yield [*sides, (template.constant, own.constant)], roots
    elif isinstance(template, list) and isinstance(own, list):
        yield from ((equations, []) for equations in _feature_pairings(template, own))


def _feature_pairings(template: Sequence[Feature], own: Sequence[Feature]) -> Iterator[list[Equation]]:
    """A feature of the template that the kernel lacks has weight zero."""
    if not own:
        yield [(feature.weight, S.Zero) for feature in template]
        return
    first, *others = own
    for feature in template:
        if feature.kind == first.kind:
            equations = list(zip(feature.constants, first.constants, strict=True))
            if not any(a.is_Rational and b.is_Rational and a != b for a, b in equations):
                for rest in _feature_pairings([f for f in template if f is not feature], others):
                    yield [*equations, (feature.weight, first.weight), *rest]


def _member(
    family: Family,
    spelling: Spelling,
    solution: Solution,
    own: Signature,
    x: Symbol,
    support: Support,
    facts: Facts,
) -> Distribution | None:
    """The distribution with the solved arguments, unless they are known to break the family's constraints."""
    constraints = Constraints(facts, stated=False)
    raw = [solution.values[unknown] for unknown in _unknowns(spelling)]
    values = _by_precisions(own, spelling.keywords[-1]) if family.name == "Normal" else None
    try:
        if values is None:
            values = []
            for parameter, value in zip(spelling.parameters, raw, strict=True):
                value = value if _is_finished(value) else tidy(value, constraints.known)
                if parameter.domain.whole and not (facts.is_integer(value) or value in support[:2]):
                    return None
                parameter.domain.impose(value, parameter.keyword, constraints)
                constraints.known &= constraints.facts
                values.append(value)
        if not all(constraints.positive(value) for value in solution.positives):
            return None
        match = family.spelled(spelling, values, x, constraints)
    except InputError:
        return None
    return replace(match, facts=facts & match.facts)


def _is_finished(value: Expr) -> bool:
    """A plain sum such as a + nȳ, or a completed square, which tidying could only slow down or spoil."""
    powers = [pair for term in Add.make_args(value) for pair in Formula.of(term).powers.items()]
    if all(
        (base.is_Atom or isinstance(base, Statistic)) and exponent.is_Integer for base, exponent in powers
    ):
        return True
    sums = [term for total in atoms(value, Add) for term in total.args if holds(term, Statistic)]
    return value.is_Pow and any(
        b.is_Add and e == 2 for term in sums for b, e in Formula.of(term).powers.items()
    )


def _by_precisions(own: Signature, keyword: str) -> list[Expr] | None:
    """A normal's arguments where its precision is a sum: precisions add, and they weigh the means."""
    weights = {feature.constants: feature.weight for feature in own} if isinstance(own, list) else {}
    precision, pull = product(S(-2), weights[S(2),]), weights.get((S.One,), S.Zero)
    terms = Add.make_args(precision)
    factors = [f for term in (*terms, *Add.make_args(pull)) for f in Formula.of(term).powers]
    if len(terms) < 2 or any(f.is_Add for f in factors) or any(looks_negative(t) for t in terms):
        return None
    power = {"sd": -S.Half, "var": S.NegativeOne, "precision": S.One}[keyword]
    return [(Formula.of(pull) / precision).expr, (Formula.of(precision) ** power).expr]
