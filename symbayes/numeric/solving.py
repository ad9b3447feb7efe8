"""Derivatives and zeros of nodes: what it takes to find the places at which an integrand is not smooth."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations, pairwise, zip_longest

from symbayes.numeric.arithmetic import Arithmetic, Number
from symbayes.numeric.nodes import (
    RELATIONS,
    Node,
    Value,
    Variable,
    add,
    apply,
    call,
    choose,
    combine,
    compared,
    connect,
    divide,
    holds,
    is_a,
    multiply,
    power,
    subtract,
    terms_of,
    walk,
)

Polynomial = list[Value]
"""Coefficients, from the constant up."""

_INVERSES = {"exp": "log", "log": "exp", "atan": "tan", "sinh": "asinh", "asinh": "sinh", "tanh": "atanh"}
_INVERSES |= {"atanh": "tanh", "asin": "sin", "acos": "cos", "erf": "erfinv", "erfinv": "erf"}
ORDERS = ("Max", "Min", "rank")
STEPS = range(-40, 41)
"""The jumps of a floor or ceiling that count as edges."""


def derivative(arithmetic: Arithmetic, value: Value, x: Variable) -> Value:
    """The derivative, piece by piece: jumps add nothing."""
    if not holds(value, x) or value.name in ("floor", "ceiling", "sign"):
        return 0
    if value is x:
        return 1
    d = partial(derivative, arithmetic, x=x)
    args = value.args
    match value.name:
        case "+":
            return combine((c, d(node)) for c, node in terms_of(value)[1])
        case "if":
            return choose(args[0], d(args[1]), d(args[2]))
    return add(*(multiply(_partial(arithmetic, value, k), d(a)) for k, a in enumerate(args) if holds(a, x)))


def _partial(arithmetic: Arithmetic, node: Node, k: int) -> Value:
    """The derivative with respect to the argument at position k."""
    args, f = node.args, partial(call, arithmetic)
    u = args[k]
    match node.name, k:
        case "*", _:
            return multiply(*args[:k], *args[k + 1 :])
        case "power", 0:
            return multiply(args[1], power(arithmetic, u, subtract(args[1], 1)))
        case "power", 1:
            return multiply(node, f("ln", args[0]))
        case "exp", _:
            return node
        case "log" | "ln", _:
            return power(arithmetic, u, -1)
        case "loggamma", _:
            return f("polygamma", 0, u)
        case "gamma", _:
            return multiply(node, f("polygamma", 0, u))
        case "rgamma", _:
            return multiply(-1, node, f("polygamma", 0, u))
        case "polygamma", 1:
            return f("polygamma", add(args[0], 1), u)
        case "log_sum", _:
            return f("exp", subtract(u, node))
        case "Abs", _:
            return f("sign", u)
        case "Max" | "Min", _:
            return choose(attains(node, k), 1, 0)
    return apply("slope", partial(_slope, node.data, k, arithmetic.eps ** (1 / 6) / 4), *args)


def _slope(function: Callable[..., Number], k: int, step: Number, *args: Number) -> Number:
    """A central difference of order six."""
    h = step * (min(abs(args[k]), 1 + abs(args[k]) / 100) or 1)

    def rise(j: int) -> Number:
        ahead, behind = (function(*args[:k], args[k] + side * j * h, *args[k + 1 :]) for side in (1, -1))
        return ahead - behind

    return (45 * rise(1) - 9 * rise(2) + rise(3)) / (60 * h)


def attains(extreme: Node, k: int) -> Value:
    """That the argument at position k is the first to give this `Max` or `Min` its value."""
    side, args = 1 if extreme.name == "Max" else -1, extreme.args
    leads = ((j, combine(((side, args[k]), (-side, a)))) for j, a in enumerate(args) if j != k)
    return connect("and", (compared(lead, ">" if j < k else ">=") for j, lead in leads))


def ranking(order: Node) -> tuple[tuple[Value, ...], Value]:
    """What an order statistic chooses among, and its rank from the least."""
    if order.name == "rank":
        return order.args[:-1], order.args[-1]
    return order.args, len(order.args) if order.name == "Max" else 1


def edges_of(value: Value, steps: Sequence[int] = STEPS) -> Iterator[Node]:
    """Expressions at whose zeros the value, or the truth of a condition, may jump or kink."""
    for node in walk(value):
        if node.name in RELATIONS or node.name in ("Abs", "sign"):
            yield from _crossings(node.args[0])
            # 1/x changes sign without a zero.
            yield from (n.args[0] for n in walk(node) if n.name == "power" and _is_odd_pole(n.args[1]))
        elif node.name in ORDERS:
            gaps = (subtract(a, b) for a, b in combinations(ranking(node)[0], 2))
            yield from (gap for gap in gaps if isinstance(gap, Node))
        elif node.name in ("floor", "ceiling") and not all(x.whole for x in node.variables):
            yield from (subtract(node.args[0], k) for k in steps)


def _crossings(value: Node) -> list[Node]:
    """⌊u⌋ - k is zero on a whole interval, and changes sign only at the jumps next to k."""
    constant, terms = terms_of(value)
    (slope, step), *others = terms
    if others or step.name not in ("floor", "ceiling") or all(x.whole for x in step.variables):
        return [value]
    level = -constant / slope
    return [subtract(step.args[0], level - level % 1 + k) for k in (-1, 0, 1)]


def _is_odd_pole(exponent: Value) -> bool:
    return not isinstance(exponent, Node) and exponent < 0 and exponent % 2 == 1


def poles_of(value: Value) -> Iterator[Node]:
    """Expressions at whose zeros the value may be singular."""
    for node in walk(value):
        singular_power = node.name == "power" and not is_small_whole(node.args[1])
        if (singular_power or node.name in ("ln", "log")) and isinstance(node.args[0], Node):
            yield node.args[0]


def is_small_whole(exponent: Value) -> bool:
    return not isinstance(exponent, Node) and exponent in (1, 2, 3, 4, 5, 6)


def solve(arithmetic: Arithmetic, value: Value, x: Variable, target: Value = 0) -> list[Value] | None:
    """Every x at which value = target, or None where there is no formula. A root that is not real is nan."""
    if value is x:
        return [target]
    if not holds(value, x):
        return []
    if (peeled := _peel(arithmetic, value, x, target)) is not None:
        inner, targets = peeled
        solved = [solve(arithmetic, inner, x, t) for t in targets if t == t]
        return None if None in solved else [root for roots in solved for root in roots or ()]
    if value.name == "*" and target == 0:
        solved = [solve(arithmetic, factor, x) for factor in value.args]
        return None if None in solved else [root for roots in solved for root in roots or ()]
    fraction = _fraction(subtract(value, target), x)
    return None if fraction is None else _polynomial_roots(arithmetic, fraction[0])


def _peel(arithmetic: Arithmetic, node: Node, x: Variable, target: Value) -> tuple[Node, list[Value]] | None:
    """Where one argument alone holds x: that argument, and the values of it that meet the target."""
    places = [k for k, a in enumerate(node.args) if holds(a, x)]
    if len(places) > 1:
        return None
    k, f = places[0], partial(call, arithmetic)
    inner, others = node.args[k], node.args[:k] + node.args[k + 1 :]
    match node.name, k:
        case "+", _:
            scale = -1 / arithmetic.number(node.data[k + 1])
            weights = (scale * c for c in node.data[: k + 1] + node.data[k + 2 :])
            return inner, [combine([*zip(weights, (1, *others), strict=True), (-scale, target)])]
        case "*", _:
            return inner, [divide(arithmetic, target, multiply(*others)) if target != 0 else 0]
        case "power", 0:
            exponent = others[0]
            if target == 0:
                return inner, [0]
            if exponent == -1:
                return inner, [power(arithmetic, target, -1)]
            whole = not isinstance(exponent, Node) and exponent % 1 == 0
            size = power(arithmetic, f("Abs", target), power(arithmetic, exponent, -1))
            if whole and exponent % 2:
                return inner, [multiply(f("sign", target), size)]
            root = choose(compared(target, ">="), size)
            return inner, [root, multiply(-1, root)] if whole else [root]
        case "power", 1 if isinstance(others[0], Node) or others[0] > 0:
            return inner, [divide(arithmetic, f("log", target), f("log", others[0]))]
        case "Abs", _:
            size = choose(compared(target, ">="), target)
            return inner, [size, multiply(-1, size)] if target != 0 else [0]
        case "atan" | "asin" | "acos", _:
            middle = math.pi / 2 if node.name == "acos" else 0
            reached = compared(subtract(math.pi / 2, f("Abs", subtract(target, middle))), ">=")
            return inner, [choose(reached, f(_INVERSES[node.name], target))]
        case name, _ if name in _INVERSES:
            return inner, [f(_INVERSES[name], target)]
    return None


def _sum(p: Polynomial, q: Polynomial) -> Polynomial:
    return [add(a, b) for a, b in zip_longest(p, q, fillvalue=0)]


def _product(p: Polynomial, q: Polynomial) -> Polynomial:
    return [
        add(*(multiply(a, q[k - j]) for j, a in enumerate(p) if 0 <= k - j < len(q)))
        for k in range(len(p) + len(q) - 1)
    ]


def _fraction(value: Value, x: Variable) -> tuple[Polynomial, Polynomial] | None:
    """The value as a ratio of polynomials in x, of degree two at most."""
    if not holds(value, x):
        return [value], [1]
    if value is x:
        return [0, 1], [1]
    if value.name == "+":
        parts = [value.data[0], *value.args]
    elif value.name == "*":
        parts = list(value.args)
    elif is_a(value, "power") and value.args[1] in (-2, -1, 2):
        parts = [value.args[0]] * abs(int(value.args[1]))
    else:
        return None
    top: Polynomial = [0 if value.name == "+" else 1]
    bottom: Polynomial = [1]
    for k, part in enumerate(parts):
        if (fraction := _fraction(part, x)) is None:
            return None
        p, q = fraction
        if value.name == "+":
            top = _sum(_product(top, q), _product(_product(p, [value.data[k] if k else 1]), bottom))
        else:
            top = _product(top, p)
        bottom = _product(bottom, q)
        if max(len(top), len(bottom)) > 3:
            return None
    return (bottom, top) if value.name == "power" and value.args[1] < 0 else (top, bottom)


def _polynomial_roots(arithmetic: Arithmetic, coefficients: Polynomial) -> list[Value]:
    c, b, a = (*coefficients, 0, 0)[:3]
    if a == 0:
        return [] if b == 0 else [divide(arithmetic, multiply(-1, c), b)]
    root = power(arithmetic, subtract(multiply(b, b), multiply(4, a, c)), 0.5)
    return [divide(arithmetic, combine(((-0.5, b), (side, root))), a) for side in (-0.5, 0.5)]


def find_zero(
    f: Callable[[Number], Number], a: Number, b: Number, tolerance: Number, absolute: Number = 0
) -> Number:
    """Where f changes sign between a and b, at a zero or a jump, by Chandrupatla's method."""
    fa, fb, t = f(a), f(b), 0.5
    absolute = absolute or tolerance**19
    for _ in range(4000):
        x = a + t * (b - a)
        fx = f(x)
        if (fx < 0) == (fa < 0):
            c, fc = a, fa
        else:
            c, fc, b, fb = b, fb, a, fa
        a, fa = x, fx
        best = a if abs(fa) < abs(fb) else b
        least = (tolerance * abs(best) + absolute) / abs(b - a) if a != b else 1
        if least > 0.5 or not fa:
            return best
        t = 0.5
        if abs(fa) + abs(fb) + abs(fc) < math.inf and fc not in (fa, fb):
            xi, phi = (a - b) / (c - b), (fa - fb) / (fc - fb)
            if phi * phi < xi and (1 - phi) * (1 - phi) < 1 - xi:
                t = fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
        t = min(1 - least, max(least, t))
    return math.nan


@lru_cache(maxsize=8)
def _spacings(arithmetic: Arithmetic) -> list[Number]:
    return [arithmetic.number(math.exp(2 * math.sinh((k + 0.137) / 14))) for k in range(-48, 48)]


def grid(arithmetic: Arithmetic, lower: Number, upper: Number) -> list[Number]:
    """Points across an interval, in order, that crowd towards finite ends and reach far towards others."""
    es = _spacings(arithmetic)
    if lower > -math.inf and upper < math.inf:
        return [lower + (upper - lower) / (1 + 1 / e) for e in es]
    if lower > -math.inf:
        return [lower + e for e in es]
    return [upper - 1 / e for e in es] if upper < math.inf else [e - 1 / e for e in es]


def scan(arithmetic: Arithmetic, f: Callable[[Number], Number], lower: Number, upper: Number) -> list[Number]:
    """The changes of sign that a grid over the interval shows."""
    signs = [(x, y < 0) for x in grid(arithmetic, lower, upper) if (y := f(x)) == y]
    crossings = ((a, b) for (a, before), (b, after) in pairwise(signs) if before != after)
    return [find_zero(f, a, b, 2 * arithmetic.eps) for a, b in crossings]


def zero_of_increasing(
    arithmetic: Arithmetic,
    f: Callable[[Number], Number],
    start: Number,
    lower: Number = -math.inf,
    upper: Number = math.inf,
    *,
    whole: bool = False,
    step: Number = 1,
    absolute: Number = 0,
) -> Number:
    """The least x between the ends, or the least whole one, at which f is zero or more."""
    floor = arithmetic.functions["floor"]
    near = far = floor(start) if whole else start
    level = f(near)
    side, end = (1, upper) if level < 0 else (-1, lower)
    for _ in range(1100):
        if level != level:
            return math.nan
        if (level < 0) != (side > 0):
            break
        if far == end:
            return end
        near, far, step = far, far + side * step, step * 8
        if side * (far - end) >= 0:
            far = end if whole or abs(end - near) < arithmetic.eps**20 else end + (near - end) / 16
        level = f(far)
    else:
        return end
    if not whole:
        return find_zero(f, near, far, 2 * arithmetic.eps, absolute)
    below, above = sorted((near, far))
    while below < (middle := floor((below + above) / 2)) < above:
        below, above = (middle, above) if f(middle) < 0 else (below, middle)
    return above
