"""Powers and functions of what users type, within limits that keep exact arithmetic quick."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from sympy import Expr, Mul, S

from symbayes.algebra.build import Held, call, power, product, unevaluated
from symbayes.algebra.contents import atoms, holds
from symbayes.notation.syntax import DEEPEST_NESTING, Node
from symbayes.notation.vocabulary import spelled, words

LARGEST_ARGUMENT = 10**15
LARGEST_BITS = 14_000
MOST_PARTS = 10_000

_SYMPY_NAMES = spelled(
    {
        **{
            name: name
            for name in words("sin cos tan cot sec csc sinh cosh tanh coth sech erf erfc erfinv Ei")
        },
        **{f"a{name}": f"a{name} arc{name}" for name in ("sin", "cos", "tan")},
        "log": "log ln Log Ln",
        "Abs": "abs",
        "sign": "sign sgn",
        "floor": "floor",
        "ceiling": "ceil ceiling",
        "gamma": "gamma Gamma",
        "loggamma": "lgamma loggamma",
        "factorial": "factorial",
        "zeta": "zeta",
    }
)
_SYMPY_NAMES_OF_TWO = spelled(
    {
        **{name: name for name in ("polygamma", "besseli", "besselk", "besselj", "polylog", "zeta")},
        "beta": "beta B Beta",
        "binomial": "binomial choose C",
        "lowergamma": "lowergamma gamma",
        "uppergamma": "uppergamma Gamma",
    }
)
_OF_ANY_SIZE = ("log", "ln", "Log", "Ln", "abs", "sign", "sgn", "sqrt", "log2", "log10")


def _log(x: Expr, base: Expr) -> Expr:
    return sympy.log(x, base) if x.is_Rational and base.is_Rational else sympy.log(x) / sympy.log(base)


def _normal_cdf(z: Expr) -> Expr:
    return (1 + sympy.erf(z / sympy.sqrt(2))) / 2


_FORMULAS: dict[tuple[str, int], Callable[..., Expr]] = {
    ("sqrt", 1): lambda x: power(x, S.Half),
    ("log", 2): _log,
    ("log2", 1): lambda x: _log(x, S(2)),
    ("log10", 1): lambda x: _log(x, S(10)),
    ("logit", 1): lambda x: sympy.log(x / (1 - x)),
    ("digamma", 1): lambda x: call(sympy.polygamma, S.Zero, x),
    ("psi", 1): lambda x: call(sympy.polygamma, S.Zero, x),
    ("psi'", 1): lambda x: call(sympy.polygamma, S.One, x),
    ("psi''", 1): lambda x: call(sympy.polygamma, S(2), x),
    ("trigamma", 1): lambda x: call(sympy.polygamma, S.One, x),
    ("Phi", 1): _normal_cdf,
    ("Phiinverse", 1): lambda q: sympy.sqrt(2) * sympy.erfinv(2 * q - 1),
    ("erfinverse", 1): sympy.erfinv,
    ("sininverse", 1): sympy.asin,
    ("cosinverse", 1): sympy.acos,
    ("taninverse", 1): sympy.atan,
}


def is_function(name: str, count: int) -> bool:
    if count == 1 and name in ("exp", "expit", "logitinverse"):
        return True
    return (name, count) in _FORMULAS or name in {1: _SYMPY_NAMES, 2: _SYMPY_NAMES_OF_TWO}.get(count, ())


def applied(name: str, arguments: list[Expr], node: Node) -> Expr:
    """A function for which `is_function` holds."""
    if name not in _OF_ANY_SIZE:
        for argument in arguments:
            _refuse_huge(argument, node)
    if name == "exp":
        return raised(S.Exp1, arguments[0], node)
    if name in ("expit", "logitinverse"):
        return 1 / (1 + raised(S.Exp1, -arguments[0], node))
    if formula := _FORMULAS.get((name, len(arguments))):
        return checked(formula(*arguments), node)
    function = getattr(sympy, (_SYMPY_NAMES if len(arguments) == 1 else _SYMPY_NAMES_OF_TWO)[name])
    if function in (sympy.zeta, sympy.polylog):
        return function(*arguments, evaluate=False)
    return checked(call(function, *arguments), node)


def raised(base: Expr, exponent: Expr, node: Node) -> Expr:
    _refuse_huge(exponent, node)
    if base is S.Exp1:
        # SymPy would turn exp(c log 2) into 2^c, however great c is.
        simplifies = holds(exponent, sympy.log) and all(
            abs(c.p) <= 100 * c.q for c in atoms(exponent, sympy.Rational)
        )
        is_evaluated = simplifies or exponent.is_Number
        return checked(sympy.exp(exponent) if is_evaluated else unevaluated(sympy.exp, exponent), node)
    if exponent.is_Rational and abs(exponent.p) > 2 * exponent.q and not base.is_Atom:
        # It would also carry the power onto the numbers within the base, as in (2x)^c and √2^c.
        factors = [factor.as_base_exp() for factor in Mul.make_args(base)]
        numbers = [(b, e) for b, e in factors if b.is_Rational and e.is_Rational]
        if numbers:
            rest = Mul(
                *(b**e for b, e in factors if (b, e) not in numbers),
                *(sympy.sign(b) ** e for b, e in numbers),
            )
            return checked(
                Mul(*(power(abs(b), e * exponent) for b, e in numbers), power(rest, exponent)), node
            )
    return checked(power(base, exponent), node)


def checked(value: Expr, node: Node) -> Expr:
    """The value, if it is a real number of a size that can be worked with."""
    for part in Mul.make_args(value):
        if part is S.ComplexInfinity or part is S.NaN:
            raise node.error("This has no value: it divides by zero, or meets a pole.")
        if holds(part, S.ImaginaryUnit) and part.is_number:
            raise node.error("This is not a real number.")
        if part.is_Rational and max(part.p.bit_length(), part.q.bit_length()) > LARGEST_BITS:
            raise node.error("This number has more than 4,000 digits, which is the limit for exact work.")
    return value


def manageable(formula: Expr, node: Node) -> Expr:
    """A formula that will be written into others. A chain of them could double in size at each link."""
    level, parts = [formula], 0
    for _ in range(3 * DEEPEST_NESTING):
        parts += len(level)
        level = [argument for part in level for argument in part.args]
        if not level or parts > MOST_PARTS:
            break
    if level:
        raise node.error("Written out, this formula passes the limit on size or depth.")
    return formula


def _refuse_huge(argument: Expr, node: Node) -> None:
    """Exponents and the arguments of functions are kept small enough that no tower of them can grow."""
    if argument.is_Symbol or argument is S.Infinity or argument is S.NegativeInfinity:
        return
    for part in (*sympy.Add.make_args(argument), argument):
        number = product(*filter(_is_plain_number, Mul.make_args(part)))
        magnitude = abs(number.p) // number.q if number.is_Rational else abs(number.evalf(3))
        if magnitude > LARGEST_ARGUMENT:
            raise node.error("This is too large: an exponent or a function's argument may be at most 10^15.")


def _is_plain_number(expr: Expr) -> bool:
    if expr.is_Atom or isinstance(expr, Held):
        return expr.is_Rational or expr.is_NumberSymbol or not expr.is_Atom
    return (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function) and all(
        map(_is_plain_number, expr.args)
    )
