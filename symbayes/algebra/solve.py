"""Equations and inequalities in one unknown, by undoing one function at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Sized
from itertools import permutations
from itertools import product as choices

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.build import (
    base_and_exponent,
    call,
    difference,
    negative,
    power,
    product,
    quotient,
    signed,
    substitute,
    sum_of,
    unevaluated,
)
from symbayes.algebra.conditions import Condition, Relation, nonnegative, positive
from symbayes.algebra.contents import atoms, holds
from symbayes.algebra.facts import Facts
from symbayes.algebra.inverses import Inverse, inverses
from symbayes.algebra.rational import expand, linear_parts
from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic
from symbayes.algebra.terms import Term
from symbayes.algebra.tidy import tidy
from symbayes.errors import NoClosedForm

Case = tuple[Condition, ...]
"""Conditions that hold together. A list of cases is their union, and no two of them overlap."""

MOST_CASES = 400
KINKS = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, sympy.sign)


def isolate(condition: Condition, x: Symbol, facts: Facts) -> list[Case] | None:
    """The condition as cases in which every mention of x reads x - e or e - x, with e free of x."""
    return isolate_all((condition,), x, facts)


def isolate_all(case: Case, x: Symbol, facts: Facts) -> list[Case] | None:
    """`isolate`, for conditions that hold together."""
    found = _all(case, x, facts)
    return found if all(_is_isolated(c, x) for solved in found for c in solved) else None


def _is_isolated(condition: Condition, x: Symbol) -> bool:
    return [term for term in Add.make_args(condition.expr) if holds(term, x)] in ([], [x], [negative(x)])


def solutions(expr: Expr, x: Symbol, facts: Facts) -> list[tuple[Expr, Case]] | None:
    """The real x at which expr is zero, each with the conditions under which it is such a root."""
    found = isolate(Condition(expr, "="), x, facts)
    return None if found is None else [root for case in found if (root := root_of(case, x))]


def root_of(case: Case, x: Symbol) -> tuple[Expr, Case] | None:
    """The value to which an isolated case pins x, and its other conditions at that value."""
    equation = next((c for c in case if c.relation == "=" and holds(c.expr, x)), None)
    if equation is None:
        return None
    root = end_of(equation, x)
    return root, tuple(c.substituted({x: root}) for c in case if c is not equation)


def end_of(isolated: Condition, x: Symbol) -> Expr:
    """The e of x - e or e - x."""
    rest = substitute(isolated.expr, {x: S.Zero})
    return negative(rest) if is_lower_end(isolated, x) else rest


def is_lower_end(isolated: Condition, x: Symbol) -> bool:
    return x in Add.make_args(isolated.expr)


def cases_of(event: Basic) -> list[Case]:
    """A Boolean combination of comparisons, as disjoint cases."""
    if event is S.true or event is S.false:
        return [()] if event is S.true else []
    if isinstance(event, Relational):
        condition = Condition.of(event)
        if condition.expr.is_Rational:
            return [()] if Facts().decide(condition) else []
        return [(condition,)]
    if isinstance(event, sympy.And):
        return [sum(choice, ()) for choice in choices(*map(cases_of, event.args))]
    if isinstance(event, sympy.Not):
        return complement(cases_of(event.args[0]))
    found: list[Case] = []
    for part in event.args:
        outside = complement(found)
        found += [new for case in cases_of(part) for new in _both(case, outside)]
    return found


def complement(cases: list[Case]) -> list[Case]:
    """Where none of the cases holds. To fail a case is to meet some of its conditions and break the next."""
    found: list[Case] = [()]
    for case in cases:
        ways = [(*case[:i], c.negated()) for i, c in enumerate(case)]
        found = [new for old in found for new in (_both(old, ways) if _both(old, [case]) else [old])]
        require_few(found)
    return found


def _both(case: Case, others: list[Case]) -> list[Case]:
    """The case together with each of the others that does not plainly contradict it."""
    compatible = (other for other in others if not any(c.negated() in case for c in other))
    return [tuple(dict.fromkeys(case + other)) for other in compatible]


def require_few(cases: Sized) -> None:
    if len(cases) > MOST_CASES:
        raise NoClosedForm(f"The answer falls into more than {MOST_CASES} cases.")


def branches(
    expr: Expr, *variables: Symbol, kinds: tuple[type, ...] = KINKS
) -> list[tuple[Expr, Case]] | None:
    """Open one |·|, max, min or case distinction that holds the variables; None if there is none."""
    if not holds(expr, *kinds):
        return None
    sealed = atoms(expr, Statistic, Root, sympy.Integral, sympy.Sum)
    kinks = [f for f in atoms(expr, *kinds) if holds(f, *variables) and not any(holds(s, f) for s in sealed)]
    if not kinks:
        return None
    kink = next(sympy.ordered(kinks, lambda f: len(atoms(f, *kinds))))
    return [(substitute(expr, {kink: value}), case) for value, case in _arms(kink)]


def _arms(kink: Expr) -> Iterator[tuple[Expr, Case]]:
    if isinstance(kink, sympy.Piecewise):
        earlier: list[Case] = []
        for value, event in (pair.args for pair in kink.args):
            outside = complement(earlier)
            fresh = [new for case in cases_of(event) for new in _both(case, outside)]
            yield from ((value, case) for case in fresh)
            earlier += cases_of(event)
    elif isinstance(kink, sympy.Abs):
        inner, turned = kink.args[0], negative(kink.args[0])
        yield from ((inner, (nonnegative(inner),)), (turned, (positive(turned),)))
    elif isinstance(kink, sympy.sign):
        yield from ((S(s), (positive(s * kink.args[0]),)) for s in (1, -1))
        yield S.Zero, (Condition(kink.args[0], "="),)
    else:
        yield from contest(kink.func, kink.args)


def contest(which: type, rivals: Sequence[Expr]) -> Iterator[tuple[Expr, Case]]:
    """Each rival, with the case in which it is the `Max` or the `Min`. A tie goes to the first."""
    side = 1 if which is sympy.Max else -1
    for i, winner in enumerate(rivals):
        margins = [(j, signed(side, difference(winner, other))) for j, other in enumerate(rivals) if j != i]
        yield winner, tuple(Condition(margin, ">" if j < i else ">=") for j, margin in margins)


def _all(case: Case, x: Symbol, facts: Facts) -> list[Case]:
    """Isolate each condition in turn, knowing those before it."""
    found: list[Case] = [()]
    for condition in case:
        found = [done + more for done in found for more in _isolate(condition, x, facts.given(*done))]
    return found


def _any(cases: list[Case], x: Symbol, facts: Facts) -> list[Case]:
    return [found for case in cases for found in _all(case, x, facts)]


def _isolate(condition: Condition, x: Symbol, facts: Facts) -> list[Case]:
    """A condition that no rule fits is left as it is."""
    if idle := [f for f in atoms(condition.expr, sympy.floor) if facts.is_integer(f.args[0])]:
        condition = condition.substituted({f: f.args[0] for f in idle})
    expr, relation = condition
    if (known := facts.decide(condition)) is not None:
        return [()] if known else []
    if not holds(expr, x):
        return [(condition,)]
    if relation == "!=":
        return _any([(positive(expr),), (positive(negative(expr)),)], x, facts)
    if _is_isolated(condition, x):
        return [(condition,)]
    if arms := branches(expr, x):
        return _any([(*case, Condition(value, relation)) for value, case in arms], x, facts)
    found = _by_form(condition, x, facts)
    return [(condition,)] if found is None else found


def _by_form(condition: Condition, x: Symbol, facts: Facts) -> list[Case] | None:
    parts = linear_parts(condition.expr, x)
    constant = parts.pop(S.One, S.Zero)
    if not parts:
        return _isolate(Condition(constant, condition.relation), x, facts)
    (f, slope), *others = parts.items()
    if not others and not _is_compound(f, x):
        return _linear(f, slope, constant, condition.relation, x, facts)
    if (logarithm := _as_one_logarithm(parts, slope)) is not None:
        return _linear(logarithm, slope, constant, condition.relation, x, facts)
    found = _by_factors(condition, x, facts)
    return _by_squaring(parts, condition, x, facts) if found is None else found


def _by_squaring(parts: dict[Expr, Expr], condition: Condition, x: Symbol, facts: Facts) -> list[Case] | None:
    """A + B against zero, for a multiple A of a square root. If their signs differ, compare squares."""
    radicals = [f for f in parts if all(base_and_exponent(g)[1] is S.Half for g in Mul.make_args(f))]
    if not 0 < len(radicals) < 3 or not (side := facts.sign(parts[radicals[0]])):
        return None
    a, relation = parts[radicals[0]] * radicals[0], condition.relation
    b = expand(condition.expr - a)
    opposed = (nonnegative(-side * b), Condition(side * expand(a**2 - b**2), relation))
    return _any([opposed, (positive(b),)] if side == 1 and relation != "=" else [opposed], x, facts)


def _is_compound(function: Expr, x: Symbol) -> bool:
    base, exponent = base_and_exponent(function)
    return (
        function.is_Mul or (exponent.is_Integer and exponent.p < 0) or (holds(base, x) and holds(exponent, x))
    )


def _as_one_logarithm(parts: dict[Expr, Expr], unit: Expr) -> Expr | None:
    """(c log u - c log v)/c is log(u/v)."""
    if not all(isinstance(f, sympy.log) and quotient(slope, unit).is_Rational for f, slope in parts.items()):
        return None
    return unevaluated(sympy.log, product(*(power(f.args[0], quotient(c, unit)) for f, c in parts.items())))


def _linear(
    f: Expr, slope: Expr, constant: Expr, relation: Relation, x: Symbol, facts: Facts
) -> list[Case] | None:
    """slope × f + constant against zero."""
    found = _all((Condition(slope, "="), Condition(constant, relation)), x, facts)
    for side in (1, -1):
        for case in _isolate(positive(signed(side, slope)), x, facts):
            there = facts.given(*case)
            undone = _undo(f, tidy(negative(quotient(constant, slope)), there), side, relation, x, there)
            if undone is None:
                return None
            found += [case + more for more in _any(undone, x, there)]
    return found


def _undo(f: Expr, value: Expr, side: int, relation: Relation, x: Symbol, facts: Facts) -> list[Case] | None:
    """side × (f - value) against zero, as conditions on the argument of f."""
    if f == x:
        return [(Condition(signed(side, difference(x, value)), relation),)]
    if isinstance(f, sympy.floor):
        return [_undo_floor(f.args[0], value, side, relation, facts)]
    if isinstance(f, sympy.ceiling):
        return [_undo_floor(-f.args[0], -value, -side, relation, facts)]
    stretches = inverses(f, value, x, facts)
    if stretches is None:
        return None
    found = [(*s.where, *case) for s in stretches for case in _within_range(s, value, side, relation)]
    if f.is_Pow and holds(f.base, x) and stretches[0].low is not None:
        return found + _at_the_foot_of_a_power(f, value, side, relation)
    beyond = stretches[0].low if side == 1 else stretches[0].high
    return (
        found
        if relation == "=" or beyond is None
        else [*found, (nonnegative(signed(side, difference(beyond, value))),)]
    )


def _within_range(inverse: Inverse, value: Expr, side: int, relation: Relation) -> list[Case]:
    ends = ((1, inverse.low), (-1, inverse.high))
    reached = [positive(signed(s, difference(value, end))) for s, end in ends if end is not None]
    gap = signed(side, difference(inverse.inner, inverse.undone))
    return [
        (*reached, positive(signed(s, inverse.direction)), Condition(signed(s, gap), relation))
        for s in (1, -1)
    ]


def _at_the_foot_of_a_power(f: Expr, value: Expr, side: int, relation: Relation) -> list[Case]:
    """The cases with value <= 0. A power, unlike an exponential, reaches that end of its range."""
    if relation == "=" or (side == -1 and relation == ">="):
        return [(Condition(value, "="), positive(f.exp), Condition(f.base, "="))]
    if side == -1:
        return []
    if relation == ">=":
        return [(nonnegative(-value),)]
    return [(positive(-value),), (Condition(value, "="), Condition(f.base, "!="))]


def _undo_floor(inner: Expr, value: Expr, side: int, relation: Relation, facts: Facts) -> Case:
    """⌊u⌋ >= v when u >= ⌈v⌉, and ⌊u⌋ > v when u >= ⌊v⌋ + 1."""
    if relation == "=":
        return (*wholeness(value, facts), nonnegative(inner - value), positive(value + 1 - inner))
    if (side == 1) == (relation == ">"):
        step = tidy(call(sympy.floor, value), facts) + 1
    else:
        step = tidy(call(sympy.ceiling, value), facts)
    return (nonnegative(inner - step) if side == 1 else positive(step - inner),)


def wholeness(expr: Expr, facts: Facts) -> Case:
    """That expr is a whole number, unless that is known."""
    rest = sum_of(*(term for term in Add.make_args(expr) if not facts.is_integer(term)))
    return () if facts.is_integer(expr) else (Condition(rest - call(sympy.floor, rest), "="),)


def _by_factors(condition: Condition, x: Symbol, facts: Facts) -> list[Case] | None:
    """A product is zero where a factor is, and positive where evenly many factors are negative."""
    expr, relation = condition
    constant, kernel = Term.of(expr, facts).split(x)
    factors = {b: e for b, e in kernel.powers.items() if b is not S.Exp1 and not facts.positive(b)}
    if any(holds(e, x) for e in factors.values()):
        return None
    if len(kernel.powers) == 1 and list(factors.values()) == [1]:
        (base,) = factors
        if linear_parts(base, x).keys() == linear_parts(expr, x).keys():
            return _quadratic(condition, x, facts)
    found: list[Case] = []
    if relation != ">":
        zeros = [constant.expr, *(b for b, e in factors.items() if facts.positive(e))]
        found += [(*(Condition(c, "!=") for c in zeros[:i]), Condition(b, "=")) for i, b in enumerate(zeros)]
    if relation != "=":
        for sides in choices(*((1, -1) if e.is_Integer else (1,) for e in factors.values())):
            turns = sum(e.p for s, e in zip(sides, factors.values(), strict=True) if s < 0)
            each = (positive(signed(s, b)) for s, b in zip(sides, factors, strict=True))
            found.append((positive(signed(-1 if turns % 2 else 1, constant.expr)), *each))
    return _any(found, x, facts)


def _quadratic(condition: Condition, x: Symbol, facts: Facts) -> list[Case] | None:
    """a f² + b f + c, by completing the square."""
    parts = linear_parts(condition.expr, x)
    c = parts.pop(S.One, S.Zero)
    for f, square in permutations(parts, 2) if len(parts) == 2 else ():
        a, b = parts[square], parts[f]
        if Term.of(f * f / square, facts).expr == 1 and facts.sign(a) in (1, -1):
            return _linear((f + b / (2 * a)) ** 2, a, c - b * b / (4 * a), condition.relation, x, facts)
    return None
