"""Special functions, constants, sums and integrals in their usual signs, and the words that define them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import sympy
from sympy import Basic, S, Symbol

from symbayes.algebra.contents import atoms
from symbayes.algebra.roots import Root, WholeRoot
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Ranked, Total, index_of, vector_of
from symbayes.display import boxes
from symbayes.display.boxes import (
    ATOM,
    NOTHING,
    ONE,
    OPEN,
    POWER,
    SPACE,
    THIN,
    Accent,
    Atom,
    Box,
    Fence,
    Fraction,
    Row,
    Script,
    bound,
    called,
    listed,
    relation,
    row,
)
from symbayes.display.glyphs import digits, known, operator, words
from symbayes.display.names import name_box

if TYPE_CHECKING:
    from symbayes.display.layout import Layout

SUMMATION, PRODUCT, INTEGRAL = Atom(r"\sum", "∑", 14.45), Atom(r"\prod", "∏", 12.78), Atom(r"\int", "∫", 10)

# SymPy's name: (the sign, the argument that is its subscript, what it is)
_SPECIAL: dict[str, tuple[str, int | None, str]] = {
    "gamma": ("Gamma", None, ""),
    "beta": ("B", None, "the beta function"),
    "Phi": ("Phi", None, "the standard normal distribution function"),
    "erf": ("erf", None, "the error function"),
    "erfc": ("erfc", None, "the complementary error function"),
    "erfi": ("erfi", None, "the imaginary error function"),
    "erfinv": ("erfinv", None, "the inverse of the error function"),
    "digamma": ("psi", None, "the digamma function, the derivative of the log of the gamma function"),
    "lowergamma": ("gamma", None, "the lower incomplete gamma function"),
    "uppergamma": ("Gamma", None, "the upper incomplete gamma function"),
    "betainc": ("B", 2, "the incomplete beta function"),
    "betainc_regularized": ("I", 2, "the regularized incomplete beta function"),
    "besseli": ("I", 0, "the modified Bessel function of the first kind"),
    "besselk": ("K", 0, "the modified Bessel function of the second kind"),
    "besselj": ("J", 0, "the Bessel function of the first kind"),
    "zeta": ("zeta", None, "the Riemann zeta function"),
    "hurwitz": ("zeta", None, "the Hurwitz zeta function"),
    "polylog": ("Li", 0, "the polylogarithm"),
    "lerchphi": ("Lerch", None, "the Lerch transcendent"),
    "expint": ("E", 0, "the generalized exponential integral"),
    "Ei": ("Ei", None, "the exponential integral"),
    "LambertW": ("W", 1, "the Lambert function"),
    "sign": ("sgn", None, ""),
}
# Where the sign alone would be taken for another function's, its definition shows the arguments.
_SAMPLE_ARGUMENTS = {"beta": "ab", "lowergamma": "sx", "uppergamma": "sx", "betainc": "abx", "hurwitz": "sq"}
_SAMPLE_ARGUMENTS |= {"betainc_regularized": "abx", "polylog": "sx", "expint": "sx"}
_SAMPLE_ARGUMENTS |= dict.fromkeys(("besseli", "besselk", "besselj"), "νx")
_PREFIXES = ("log", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "coth", "sec", "csc")
_INVERSES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "acot": "arccot"}
_INVERSES |= {"asinh": "arsinh", "acosh": "arcosh", "atanh": "artanh", "Max": "max", "Min": "min"}
_FENCES = {"Abs": "||", "floor": "⌊⌋", "ceiling": "⌈⌉", "Tuple": "()", "FiniteSet": "{}"}


def function(page: Layout, expr: Basic) -> Box:
    """Whatever is neither arithmetic nor a statement."""
    match expr:
        case Mean():
            return _mean(page, expr)
        case Total() | Prod():
            start = row(page.part(expr.index), relation("="), ONE)
            sign = SUMMATION if isinstance(expr, Total) else PRODUCT
            if page.in_script:
                return ranging(sign, page.part(expr.index), None, page.part(expr.summand))
            return ranging(sign, start, page.inline.part(expr.size), page.part(expr.summand))
        case Ranked():
            sample = (
                page.part(Symbol(vector_of(expr.summand)))
                if expr.summand.is_Symbol
                else Fence(page.part(expr.summand))
            )
            return Script(sample, Fence(page.inline.part(expr.rank)))
        case Greatest() | Least():
            extreme = known("max" if isinstance(expr, Greatest) else "min")
            return ranging(extreme, page.part(expr.index), None, page.part(expr.summand))
        case sympy.Integral() | sympy.Sum() | sympy.Product():
            box = page.part(expr.function)
            sign = {sympy.Sum: SUMMATION, sympy.Product: PRODUCT}.get(type(expr), INTEGRAL)
            for variable, *ends in expr.limits:
                box = across(sign, box, page.part(variable), *map(page.inline.part, ends))
            return box
        case sympy.Derivative():
            box = page.part(expr.expr)
            for variable, order in expr.variable_count:
                box = derivative(page, box, page.part(variable), order)
            return box
        case sympy.Indexed():
            return name_box(f"{expr.base}[{','.join(map(str, expr.indices))}]", page.names)
        case sympy.Interval():
            pair = "[("[bool(expr.left_open)] + "])"[bool(expr.right_open)]
            return Fence(listed([page.part(expr.start), page.part(expr.end)]), pair)
        case sympy.hyper():
            return _hypergeometric(page, expr)
        case Root():
            return _root(page, expr)
    if not expr.args and not isinstance(expr, sympy.Tuple):
        return _constant(page, expr)
    name = type(expr).__name__
    arguments = sorted(expr.args, key=page.arranger.ranks) if name in ("Max", "Min") else expr.args
    inner = page.inline if takes_slashes(name) or all(a.is_Rational for a in arguments) else page
    return applied(page, name, [inner.part(argument) for argument in arguments])


def takes_slashes(name: str) -> bool:
    """Γ(1 + 1/k) keeps to one line, where Φ and log take a full fraction."""
    return name != "Phi" and (name in _SPECIAL or name in ("binomial", "factorial", "loggamma", "polygamma"))


def applied(page: Layout, name: str, arguments: Sequence[Box]) -> Box:
    """The function that SymPy calls `name`, of arguments that are already laid out."""
    if name in _PREFIXES:
        return prefixed(known(name), arguments[0])
    if name in _FENCES:
        return Fence(listed(arguments), _FENCES[name])
    match name, arguments:
        case "factorial", [n]:
            return row(bound(n, ATOM), Atom("!", "!", 2.78), level=POWER)
        case "binomial", [n, k]:
            return Fraction(n, k, bar=False, level=ATOM)
        case "loggamma", [x]:
            return prefixed(known("log"), called(known("Gamma"), x))
        case "Probit", [q]:
            _define(page, "Phi")
            return called(Script(known("Phi"), None, boxes.INVERSE), q)
        case "polygamma", [order, x]:
            _define(page, "digamma")
            marks: dict[Box, Box] = {ONE: boxes.PRIME, digits("2"): row(boxes.PRIME, boxes.PRIME)}
            derived = Script(known("psi"), None, marks.get(order, Fence(order)))
            return called(known("psi") if order == digits("0") else derived, x)
        case "harmonic", [n, *orders]:
            page.met.setdefault("harmonic", (Script(known("H"), known("n")), "the nth harmonic number"))
            return Script(known("H"), listed([n, *orders]))
        case (("betainc" | "betainc_regularized"), [a, b, start, end]):
            upper = applied(page, name, (a, b, end))
            if start == digits("0"):
                return upper
            return boxes.added([(False, upper), (True, applied(page, name, (a, b, start)))])
        case "zeta", [_, _]:
            name = "hurwitz"
    if name not in _SPECIAL:
        return called(known(_INVERSES.get(name, name)), *arguments)
    _define(page, name)
    return _special(name, arguments)


def _special(name: str, arguments: Sequence[Box]) -> Box:
    sign, subscript, _ = _SPECIAL[name]
    if subscript is None or subscript >= len(arguments):
        return called(known(sign), *arguments)
    rest = [argument for i, argument in enumerate(arguments) if i != subscript]
    return called(Script(known(sign), arguments[subscript]), *rest)


def _define(page: Layout, name: str) -> None:
    sign, _, meaning = _SPECIAL[name]
    if meaning and name not in page.met:
        sample = [known(argument) for argument in _SAMPLE_ARGUMENTS.get(name, "")]
        page.met[name] = (_special(name, sample) if sample else known(sign), meaning)


def prefixed(name: Box, argument: Box) -> Box:
    """log x and log Γ(a), but log(2π)."""
    is_call = isinstance(argument, Row) and argument.level == ATOM
    if is_call or (argument.level == ATOM and not isinstance(argument, Fraction)):
        return row(name, SPACE, argument, level=OPEN)
    return called(name, argument, level=POWER)


def ranging(sign: Box, below: Box, above: Box | None, body: Box) -> Box:
    return row(Script(sign, below, above, limits=True), SPACE, bound(body, OPEN), level=OPEN)


def across(sign: Box, body: Box, variable: Box, lower: Box | None = None, upper: Box | None = None) -> Box:
    if sign is not INTEGRAL:
        return ranging(sign, row(variable, relation("="), lower) if lower else variable, upper, body)
    last = boxes.edge(body, -1)
    spaced = isinstance(last, Fence | Row) and boxes.is_tall(last)  # TeX leaves room after \right) itself
    differential = row(SPACE if spaced else THIN, known("d"), variable)
    return row(Script(sign, lower, upper), SPACE, bound(body, OPEN), differential, level=OPEN)


def derivative(page: Layout, body: Box, variable: Box, order: int) -> Box:
    d: Box = known("d")
    if order != 1:
        d, variable = boxes.raised(d, digits(str(order))), boxes.raised(variable, digits(str(order)))
    return row(page.fraction(d, row(known("d"), variable)), SPACE, bound(body, OPEN), level=OPEN)


def _mean(page: Layout, mean: Mean) -> Box:
    elements = [s for s in atoms(mean.summand, Symbol) if index_of(s) == mean.index.name]
    vectors = {element: name_box(vector_of(element), page.names) for element in elements}
    box = page.inline.but(values={**page.values, **vectors}).part(mean.summand)
    if isinstance(box, Atom) and box.kind == "letter":
        return Accent("bar", box)
    page.met.setdefault("mean", (Accent("overline", box), "a mean over the sample"))
    return Accent("overline", box)


def _hypergeometric(page: Layout, expr: sympy.hyper) -> Box:
    p, q = (digits(str(len(parameters))) for parameters in (expr.ap, expr.bq))
    sign = row(Script(Atom("{}", "", 0), p), Script(known("F"), q))
    page.met.setdefault(f"hyper{p.text},{q.text}", (sign, "the hypergeometric function"))
    groups = [listed([*map(page.inline.part, group)] or [boxes.NEGATIVE]) for group in (expr.ap, expr.bq)]
    semicolon = boxes.Joint(r";\, ", "; ", 6.12, closing=Atom(";", ";", 2.78), opening=NOTHING)
    return called(sign, boxes.joined([*groups, page.part(expr.argument)], semicolon))


def _root(page: Layout, root: Root) -> Box:
    """The x that solves an equation, or the least whole x that meets an inequality."""
    function, x = root.args[:2]
    level, rest = function.as_coeff_Add()
    if level is S.Zero and function.is_Add:
        level, rest = function.as_independent(x, as_Add=True)
    whole = isinstance(root, WholeRoot)
    condition = row(page.part(rest), relation("≥" if whole else "="), page.part(-level), level=boxes.RELATION)
    if whole:
        return row(known("min"), Fence(row(page.part(x), Atom(" : ", " : ", 8.4), condition), "{}"))
    return row(words("the "), page.part(x), words(" with "), condition, level=boxes.RELATION)


def _constant(page: Layout, expr: Basic) -> Box:
    if expr is S.EulerGamma:
        sign = Script(known("gamma"), operator("E")) if "gamma" in page.names else known("gamma")
        return page.met.setdefault("EulerGamma", (sign, "Euler's constant"))[0]
    if expr is S.Catalan:
        return page.met.setdefault("Catalan", (operator("G"), "Catalan's constant"))[0]
    if expr is S.Exp1:
        return called(known("exp"), ONE, level=POWER) if "e" in page.names else known("e")
    signs = {S.Pi: known("pi"), S.Infinity: boxes.INFINITY, S.ImaginaryUnit: operator("i")}
    return signs.get(expr) or words("undefined" if expr in (S.NaN, S.ComplexInfinity) else str(expr).lower())
