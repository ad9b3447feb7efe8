"""What earlier equations allow to be written in the place of a name, a function or any other expression."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain as joined
from itertools import islice
from typing import NamedTuple

import sympy
from sympy import Add, Basic, Expr, S, Symbol

from symbayes.algebra.build import power, product, substitute
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Mean, Total, element
from symbayes.checker.chains import STEPS, Chain
from symbayes.checker.parts import bound_names, function_name, is_decimal, names, parts, size
from symbayes.checker.sides import FAILURES
from symbayes.checker.views import Trust, View

MOST_VIEWS = 10
LARGEST_VIEW = 600
CONSTANT = Symbol("constant")
"""The factor that ∝ leaves open."""


class Definition(NamedTuple):
    """`subject` equals `value`. It is `guessed` where the equation was turned round to make it so."""

    subject: Expr
    value: Expr
    chain: Chain
    guessed: bool = False


def implied(side: Expr, other: Expr, chain: Chain) -> Iterator[Definition]:
    """From side = other: σ from σ² = ..., L from log L = ..., and p from p + q = 1."""
    if not names(side) or holds(other, side):
        return
    yield Definition(side, other, chain)
    if side.is_Pow and side.base.is_Symbol and side.exp.is_Rational:
        yield Definition(side.base, power(other, 1 / side.exp), chain)
    elif isinstance(side, Total | Mean) and side.summand.is_Symbol:
        twin, value = (Mean, other / side.size) if isinstance(side, Total) else (Total, other * side.size)
        yield Definition(twin(*side.args), value, chain)
    elif isinstance(side, sympy.log):
        yield Definition(side.args[0], sympy.exp(other, evaluate=False), chain)
    elif function_name(side) == "L":
        for name in ("ell()", "l()"):
            logarithm = sympy.log(other, evaluate=False)
            yield Definition(quantity(name, *side.operands, given=side.given), logarithm, chain, guessed=True)
    elif side.is_Add or side.is_Mul:
        for part in side.args[:4]:
            rest = side.func(*(a for a in side.args if a is not part))
            if _is_atom(part) and not holds(rest, part) and not holds(other, part):
                yield Definition(part, other - rest if side.is_Add else other / rest, chain, guessed=True)


def definitions_in(chain: Chain, values: Sequence[Expr | None]) -> Iterator[Definition]:
    """Each side is its neighbour, and the first and the last are each other."""
    last = len(values) - 1
    neighbours = [(k, k + step) for k in range(last, -1, -1) for step in (-1, 1) if 0 <= k + step <= last]
    for k, other in dict.fromkeys([*neighbours[-40:], (last, 0), (0, last)]):
        signs = {side.sign for side in chain.sides[min(k, other) + 1 : max(k, other) + 1]}
        side, value, is_turned = values[k], values[other], k > other
        if side is None or value is None or not signs <= {*STEPS, ":=", "=!"}:
            continue
        if not is_turned or isinstance(side, Symbol | Quantity) or (side.is_Pow and side.base.is_Symbol):
            with suppress(*FAILURES):
                for found in implied(side, product(CONSTANT, value) if "∝" in signs else value, chain):
                    yield found._replace(guessed=found.guessed or is_turned)


def summaries(name: str, data: Sequence[Expr], size: Expr, chain: Chain) -> Iterator[Definition]:
    """What a list of values says of its sample's size, total and mean."""
    yield from implied(Total(element(name, "i"), Symbol("i"), size), Add(*data), chain)
    yield from implied(size, S(len(data)), chain)


def _is_atom(expr: Basic) -> bool:
    return isinstance(expr, Quantity) or (expr.is_Symbol and not is_decimal(expr))


def _signature(expr: Basic) -> tuple[Hashable, tuple[Basic, ...]]:
    """What names a function, and its arguments: f(x), F_X(x) and P(X = k) hold for other values too."""
    if isinstance(expr, Quantity):
        first = expr.operands[0]
        if name := function_name(expr):
            return (name.rstrip("'"), len(expr.operands)), expr.operands
        if expr.kind in ("pdf", "cdf", "mgf"):
            return (expr.kind, first), expr.operands[1:]
        if expr.kind == "P" and first.is_Relational and first.lhs.is_Symbol:
            return (first.rel_op, first.lhs, expr.given), (first.rhs,)
    return expr, ()


@lru_cache(maxsize=1024)
def _applied(subject: Expr, value: Expr, use: Basic) -> Expr | None:
    """From f(x) = value, what f(2) or f'(y) is."""
    if subject == use:
        return value
    name, defined = function_name(use) or "", function_name(subject) or ""
    parameters, arguments = _signature(subject)[1], _signature(use)[1]
    order = name.count("'") - defined.count("'")
    # One letter p names many densities, told apart by their arguments.
    is_other_density = name in ("p", "pi") and any(map(names, arguments))
    if (
        order < 0
        or is_other_density
        or (name == "f" and subject.given != use.given and subject.given and use.given)
    ):
        return None
    values: dict[Basic, Basic] = {}
    for parameter, argument in zip(parameters, arguments, strict=True):
        if parameter.is_Pow and parameter.base.is_Symbol and parameter.exp == 2 and not order:
            values[parameter.base] = parameter.base if parameter == argument else power(argument, S.Half)
        elif (
            parameter.is_Symbol
            and not is_decimal(parameter)
            and (holds(value, parameter) or parameter == argument)
        ):
            values[parameter] = argument
        else:
            return None
    values = {old: new for old, new in values.items() if old != new}
    if order:
        value = sympy.Derivative(value, (parameters[0], order), evaluate=False)
    if values and not set(bound_names(value)).isdisjoint(
        {*values, *(s for v in values.values() for s in symbols_of(v))}
    ):
        return sympy.Subs(value, tuple(values), tuple(values.values()))
    return substitute(value, values)


class Definitions:
    """The last few for each subject, the latest first."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, list[Definition]] = {}

    def add(self, definitions: Iterable[Definition]) -> None:
        for definition in definitions:
            kept = self._by_key.setdefault(_signature(definition.subject)[0], [])
            kept[:] = [definition, *(d for d in kept if d[:2] != definition[:2])][:8]

    def of(self, expr: Basic) -> list[Definition]:
        return self._by_key.get(_signature(expr)[0], [])


_Lookup = Callable[[Basic], list[Definition]]
_Trusting = Callable[[Definition], Trust]


def rewritten(view: View, lookup: _Lookup, trust: _Trusting) -> Iterator[View]:
    """First with what stands on one side only written out, then with everything, then one thing at a time."""
    seen = {(view.left, view.right)}
    options = _options(view, lookup)
    singles = (
        _rounds(_with(view, {part: choice}, trust), lookup, trust, one_sided=True)
        for rank in range(3)
        for part, choices in options.items()
        for choice in choices[rank : rank + 1]
        if not (choice[0].guessed and holds(view.left, part) and holds(view.right, part))
    )
    ways = (_rounds(view, lookup, trust, one_sided=True), _rounds(view, lookup, trust, one_sided=False))
    with suppress(*FAILURES):
        for found in islice(joined(*ways, joined.from_iterable(singles)), 4 * MOST_VIEWS) if options else ():
            if (found.left, found.right) not in seen and len(seen) <= MOST_VIEWS:
                seen.add((found.left, found.right))
                yield found


def _rounds(view: View, lookup: _Lookup, trust: _Trusting, *, one_sided: bool) -> Iterator[View]:
    done: set[Basic] = set()
    for _ in range(4):
        if size(view.left) + size(view.right) > LARGEST_VIEW:
            return
        yield view
        options = {
            part: choices[0]
            for part, choices in _options(view, lookup).items()
            if (part not in done or not names(choices[0][1]))
            and _is_wanted(part, choices[0][0], view, one_sided)
        }
        if not options:
            return
        done |= options.keys()
        view = _with(view, options, trust)


def _is_wanted(part: Basic, definition: Definition, view: View, one_sided: bool) -> bool:
    """An equation is turned round only to explain a letter that is new on the right."""
    if definition.guessed and not function_name(part):
        return part.is_Symbol and not holds(view.left, part)
    return not (one_sided and holds(view.left, part) and holds(view.right, part))


def _options(view: View, lookup: _Lookup) -> dict[Basic, list[tuple[Definition, Expr]]]:
    options = {}
    bound = {*bound_names(view.left), *bound_names(view.right)}
    for part in {**parts(view.left), **parts(view.right)}:
        if part not in bound and isinstance(part, Expr) and not part.is_Number:
            applied = ((d, _applied(d.subject, d.value, part)) for d in lookup(part))
            if found := [(d, value) for d, value in applied if value is not None]:
                options[part] = found
    return options


def _with(view: View, chosen: dict[Basic, tuple[Definition, Expr]], trust: _Trusting) -> View:
    values: dict[Basic, Basic] = {part: value for part, (_, value) in chosen.items()}
    used = [definition for definition, _ in chosen.values()]
    changed = view.using(values, min(map(trust, used)), *(definition.chain for definition in used))
    conditions = (c.substituted(values) for c in view.facts.conditions)
    kept = tuple(
        c for c in conditions if not any(map(is_decimal, symbols_of(c.expr))) and not holds(c.expr, Quantity)
    )
    return replace(changed, facts=replace(view.facts, conditions=(*view.facts.conditions, *kept)))
