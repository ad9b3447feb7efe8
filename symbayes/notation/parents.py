"""What a distribution asks of its random parents, which their supports must grant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from sympy import Expr, Rational, S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition, Support
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import polynomial
from symbayes.algebra.statistics import vector_of
from symbayes.errors import InputError


def on_parameters(needs: Facts, supports: Mapping[Symbol, Sequence[Support]], known: Facts) -> Facts:
    """The constraints without the random symbols, whose `supports` come parents first.

    A constraint that is linear in a parent holds throughout if it holds at the ends of the support, which
    may constrain the ends: Bernoulli(p) with p ~ Uniform(a, b) needs a >= 0 and b <= 1.
    """
    random = {vector_of(x) for x in supports}
    for x in sorted(needs.integers & supports.keys(), key=str):
        if not all(s.discrete and (s.lower.is_Integer or not s.lower.is_Rational) for s in supports[x]):
            raise InputError(f"This needs {x} to be a whole number, but its distribution allows other values")
    own = [c for c in needs.conditions if random.isdisjoint(map(vector_of, symbols_of(c.expr)))]
    kept = Facts(
        tuple(own), frozenset(s for s in needs.integers if vector_of(s) not in random), needs.soft & set(own)
    )
    for condition in needs.conditions:
        if condition not in own and condition.relation in (">", ">="):
            closed = Condition(condition.expr, ">=") if condition in needs.soft else condition
            kept = kept.given(*_at_the_ends(closed, supports, known & kept, condition))
    return kept


def _at_the_ends(
    condition: Condition, supports: Mapping[Symbol, Sequence[Support]], known: Facts, need: Condition
) -> Iterator[Condition]:
    holds = known.decide(condition)
    x = next((x for x in reversed(list(supports)) if x in symbols_of(condition.expr)), None)
    if holds is False:
        raise _refusal(need, supports)
    if holds or x is None:
        yield from () if holds else (condition,)
        return
    line = polynomial(condition.expr, x)
    for lower, upper, discrete in supports[x]:
        if not line or len(line) != 2:
            values = (substitute(condition.expr, {x: point}) for point in _probes(lower, upper, discrete))
            if any(value.is_number and value.n(20).is_negative for value in values):
                raise _refusal(need, supports)
            continue
        if upper is S.Infinity and lower is S.NegativeInfinity:
            raise _refusal(need, supports)
        for end, outward in ((lower, -1), (upper, 1)):
            is_far = abs(end) is S.Infinity if end.is_number else False
            there = outward * line[1] if is_far else line[0] + line[1] * end
            relation = condition.relation if discrete and not is_far else ">="
            yield from _at_the_ends(Condition(there, relation), supports, known, need)


def _probes(lower: Expr, upper: Expr, discrete: bool) -> list[Expr]:
    """Points of a support: near its ends, and spread between them."""
    steps = (
        [S(k) for k in (0, 1, 2, 5, 30)] if discrete else [Rational(3, 7) * S(4) ** k for k in range(-4, 4)]
    )
    if lower is S.NegativeInfinity:
        return (
            [*steps, *(-step for step in steps)] if upper is S.Infinity else [upper - step for step in steps]
        )
    if upper is S.Infinity:
        return [lower + step for step in steps]
    return [lower, upper] if discrete else [lower + (upper - lower) * step / (1 + step) for step in steps]


def _refusal(need: Condition, supports: Mapping[Symbol, Sequence[Support]]) -> InputError:
    parents = " and ".join(str(x) for x in supports if x in symbols_of(need.expr))
    return InputError(
        f"This needs {need.relational()}, but the distribution of {parents} allows values for which that "
        "fails. Choose a prior on the right range, or truncate it with Truncated(..., lower, upper)"
    )
