"""Short names, such as a_n, for the parameters of a derived distribution."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sympy import Add, Basic, Expr, Mul, Pow, S, Symbol, Tuple

from symbayes.algebra.build import apart, power, substitute
from symbayes.algebra.conditions import Condition, positive
from symbayes.algebra.contents import atoms, holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import index_of, vector_of
from symbayes.algebra.tidy import size
from symbayes.display.step import Display
from symbayes.display.tree import Equation
from symbayes.distributions.distribution import Argument, Distribution
from symbayes.distributions.family import find
from symbayes.models.samples import sifted
from symbayes.questions.working.scene import Working

LONGEST_ARGUMENT = 11
_LETTERS = {"shape": "a", "rate": "b", "scale": "b", "sd": "s", "var": "v", "loc": "m", "mean": "m"}


@dataclass
class Names:
    """The abbreviations made at one step of the working, and what is known of them."""

    work: Working
    facts: Facts = field(default_factory=Facts)

    def add(self, value: Expr, *wanted: str) -> Symbol:
        """The first of these names that is free, or the old one where this value has one already."""
        work, value = self.work, substitute(value, self.work.names)
        name = next((name for name, old in work.names.items() if old == value), None) or work.fresh(*wanted)
        work.names[name] = value
        return name

    def updated(self, letter: str, value: Expr) -> Symbol:
        """a_n, for what the parameter a has become."""
        return self.add(value, *(f"{letter}_{mark}" for mark in "n123"))

    def assume(self, condition: Condition) -> None:
        self.facts = self.facts.given(condition)


def stacked(definitions: Sequence[Equation]) -> list[Display]:
    *first, last = definitions
    return [*(Display((d,), end=",") for d in first), Display((last,))]


def stem(old: Expr, otherwise: str) -> str:
    """The prior's letter without its subscript: mu for mu0."""
    return re.sub(r"_?0$|_n$", "", old.name) if old.is_Symbol and not index_of(old) else otherwise


def entries(value: Basic) -> tuple[Expr, ...]:
    return value.args if isinstance(value, Tuple) else (value,)


def has_long_arguments(distribution: Distribution, others: Sequence[Symbol] = ()) -> bool:
    """Whether one is long and could be named, being free of the other unknowns."""
    values = (
        value for _, value in distribution.arguments if not holds(value, *others) and not value.is_number
    )
    return any(size(value) > LONGEST_ARGUMENT * len(entries(value)) for value in values)


def abbreviated(
    found: Distribution, prior: Distribution, others: Sequence[Symbol], names: Names, known: Facts
) -> tuple[Distribution, list[Equation]]:
    """The same distribution with a letter for each parameter that is a sum, and their definitions.

    What depends on the `others`, which are still unknown, stays in sight.
    """
    before = dict(prior.arguments) if prior.name == found.name else {}
    definitions: list[Equation] = []

    def shortened(entry: Expr, old: Expr, keyword: str) -> Expr:
        constant, varying = apart(entry, others)
        if constant.is_number or not holds(constant, Add):
            return entry
        letter = stem(old if varying == 1 else S.Zero, _LETTERS.get(keyword, keyword))
        name = names.updated(letter, constant)
        if found.facts.positive(constant):
            names.assume(positive(name))
        if found.facts.is_integer(constant):
            names.facts = names.facts.whole(name)
        definitions.append(definition(name, constant))
        return name * varying

    values = {}
    for keyword, value in found.arguments:
        olds = entries(before[keyword]) if keyword in before else [S.Zero] * len(entries(value))
        short = [shortened(entry, old, keyword) for entry, old in zip(entries(value), olds, strict=True)]
        values[keyword] = Tuple(*short) if isinstance(value, Tuple) else short[0]
    return (rebuilt(found, values, known & names.facts) if definitions else found), definitions


def rebuilt(distribution: Distribution, values: dict[str, Basic], known: Facts) -> Distribution:
    """The distribution of the same family and spelling that has these arguments."""
    family, x = find(distribution.name or ""), distribution.variable
    assert family is not None
    counts = {"counts": distribution.counts} if distribution.counts else {}
    built = family.build((), {**values, **counts}, variable=subject_of(distribution), known=known.without(x))
    return replace(built, facts=known.without(x) & built.facts)


def subject_of(distribution: Distribution) -> Symbol:
    """Its variable; for shares, the whole vector."""
    x = distribution.variable
    return Symbol(vector_of(x)) if distribution.tied or distribution.simplex else x


def definition(name: Symbol, value: Expr) -> Equation:
    """A scale that is a square root is defined by its square."""
    rooted = any(f.is_Pow and f.exp.is_Rational and f.exp.q == 2 for f in Mul.make_args(value))
    return Equation((name**2, value**2) if rooted else (name, value))


def spelled_out(answer: Basic | Distribution, work: Working) -> Basic | Distribution:
    """With each abbreviation, and each constant that was found, replaced by its value."""
    values = {**work.names, **work.constants}
    if not isinstance(answer, Distribution):
        return sifted(substitute(answer, values | _roots(answer, work.names)))
    return with_values(answer, values)


def _roots(expr: Basic, names: dict[Symbol, Expr]) -> dict[Basic, Basic]:
    """√(1/v + n) for 1/√v_n. A name for a power of a sum is always that of a positive one."""
    powers = (p for p in atoms(expr, Pow) if p.base in names and names[p.base].is_Pow)
    return {p: power(names[p.base].base, names[p.base].exp * p.exp) for p in powers if p.exp.is_Rational}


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
        facts=Facts(tuple(c for c in conditions if symbols_of(c.expr)), distribution.facts.integers),
        parts=tuple(with_values(part, values) for part in distribution.parts),
        simplex=distribution.simplex
        and distribution.simplex._replace(density=substitute(distribution.simplex.density, values)),
        tied=tuple((x, substitute(value, values)) for x, value in distribution.tied),
    )
