"""How Python and R spell each operation, and a whole function."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

Cases = Sequence[tuple[str, str]]
"""(condition, value) pairs, of which the last applies where no other does."""

_SAME = ("log", "log1p", "exp", "expm1", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "floor", "sign")
_INVERSE = ("asin", "acos", "atan", "asinh", "acosh", "atanh")
# {0} is an argument as it stands, and {p0} the same in brackets if need be. None: the language lacks it.
_CALLS: dict[str, tuple[str | None, str | None]] = {
    **{name: (f"np.{name}({{0}})", f"{name}({{0}})") for name in _SAME},
    **{name: (f"np.arc{name[1:]}({{0}})", f"{name}({{0}})") for name in _INVERSE},
    "arccot": ("np.arctan2(1, {0})", "atan2(1, {0})"),
    "Abs": ("np.abs({0})", "abs({0})"),
    "ceiling": ("np.ceil({0})", "ceiling({0})"),
    "Max": ("np.maximum({0}, {1})", "pmax({0}, {1})"),
    "Min": ("np.minimum({0}, {1})", "pmin({0}, {1})"),
    "pow": ("np.power({0}, {1})", "({p0}^{p1})"),
    "xlog": ("special.xlogy({0}, {1})", "xlogy({0}, {1})"),
    "xlog1p": ("special.xlog1py({0}, {1})", "xlog1py({0}, {1})"),
    "gamma": ("special.gamma({0})", "gamma({0})"),
    "loggamma": ("special.gammaln({0})", "lgamma({0})"),
    "digamma": ("special.digamma({0})", "digamma({0})"),
    "polygamma": ("special.polygamma({0}, {1})", "psigamma({1}, {0})"),
    "erf": ("special.erf({0})", "(sign({0})*pgamma({p0}^2, 1/2))"),
    "erfc": ("special.erfc({0})", "(2*pnorm(-sqrt(2)*{p0}))"),
    "erfinv": ("special.erfinv({0})", "(sign({0})*sqrt(qgamma(abs({0}), 1/2)))"),
    "erfcinv": ("special.erfcinv({0})", "(-qnorm({p0}/2)/sqrt(2))"),
    "erfi": ("special.erfi({0})", None),
    "gamma_p": ("special.gammainc({0}, {1})", "pgamma({1}, {0})"),
    "gamma_q": ("special.gammaincc({0}, {1})", "pgamma({1}, {0}, lower.tail = FALSE)"),
    "beta_i": ("special.betainc({0}, {1}, {2})", "pbeta({2}, {0}, {1})"),
    "besseli": ("special.iv({0}, {1})", "besselI({1}, {0})"),
    "besselj": ("special.jv({0}, {1})", "besselJ({1}, {0})"),
    "besselk": ("special.kv({0}, {1})", "besselK({1}, {0})"),
    "zeta": ("special.zeta({all})", None),
    "Ei": ("special.expi({0})", None),
    "expint": ("special.expn({0}, {1})", None),
    "LambertW": ("special.lambertw({all}).real", None),
    "hyper01": ("special.hyp0f1({all})", None),
    "hyper11": ("special.hyp1f1({all})", None),
    "hyper21": ("special.hyp2f1({all})", None),
    "Total": ("np.sum({0})", "sum({0})"),
    "Mean": ("np.mean({0})", "mean({0})"),
    "Prod": ("np.prod({0})", "prod({0})"),
    "Greatest": ("np.max({0})", "max({0})"),
    "Least": ("np.min({0})", "min({0})"),
    "Root": ("root(lambda {1}: {0}, {2}, {3})", "root(function({1}) {0}, {2}, {3})"),
    "WholeRoot": (
        "root(lambda {1}: {0}, {2} - 1, {3}, np.floor)",
        "root(function({1}) {0}, {2} - 1, {3}, floor)",
    ),
    "Piecewise": ("np.where({0}, {1}, {2})", "ifelse({0}, {1}, {2})"),
    "index": ("np.arange(1, {0} + 1)", "seq_len({0})"),
    "Pi": ("np.pi", "pi"),
    "Exp1": ("np.e", "exp(1)"),
    "EulerGamma": ("np.euler_gamma", "0.5772156649015329"),
    "Catalan": ("0.915965594177219", "0.915965594177219"),
    "Infinity": ("np.inf", "Inf"),
    "NegativeInfinity": ("-np.inf", "-Inf"),
    "NaN": ("np.nan", "NaN"),
    "Not": ("~({0})", "!({0})"),
}


class Function(NamedTuple):
    """A function's pieces, already in the language.

    `lengths` names the data vector that gives each size, and `scalars` are the arguments that are no data.
    """

    name: str
    arguments: Sequence[str]
    lengths: Mapping[str, str]
    needs: Sequence[str]
    parts: Sequence[Cases]
    scalars: Sequence[str]


class Language(NamedTuple):
    """`preamble` gives the lines to put first, by a pattern that shows that the function needs them."""

    title: str
    calls: Mapping[str, str | None]
    power: str
    first_index: int
    reserved: frozenset[str]
    preamble: Mapping[str, str]
    gap: int
    indent: str
    is_single: str
    lines: Callable[[Function], list[str]]


def _python(function: Function) -> list[str]:
    name, arguments, lengths, needs, parts, _ = function

    def chosen(cases: Cases) -> str:
        (condition, value), *rest = cases
        return f"np.where({condition}, {value}, {chosen(rest)})" if rest else value

    listed, body = ", ".join(arguments), []
    if len(listed) < 20 and len(arguments) > 1:
        body.append(f"{listed} = (np.asarray(v, dtype=float) for v in ({listed}))")
    else:
        body += [f"{argument} = np.asarray({argument}, dtype=float)" for argument in arguments]
    body += [f"{size} = len({vector})" for size, vector in lengths.items()]
    if needs:
        body += [
            f"if not ({' and '.join(f'np.all({need})' for need in needs)}):",
            f'    raise ValueError("needs {", ".join(needs).replace("np.", "")}")',
        ]
    results = ", ".join(chosen(cases) + "[()]" * (len(cases) > 1) for cases in parts)
    bracketed = len(results) > 80 and (len(parts) > 1 or len(parts[0]) == 1)
    body += [
        'with np.errstate(all="ignore"):',
        f"    return ({results})" if bracketed else f"    return {results}",
    ]
    return [f"def {name}({listed}):", *(f"    {line}" for line in body)]


def _r(function: Function) -> list[str]:
    name, arguments, lengths, needs, parts, scalars = function

    def chosen(cases: Cases) -> str:
        (condition, value), *rest = cases
        return f"ifelse(rep_len({condition}, size), {value}, {chosen(rest)})" if rest else value

    body = [f"{size} <- length({vector})" for size, vector in lengths.items()]
    body += [f"stopifnot({', '.join(needs)})"] if needs else []
    results = [chosen(cases) for cases in parts]
    if any(len(cases) > 1 for cases in parts):
        whole = [s for s in scalars if not any(f"{s}[" in result for result in results)]
        body.append(f"size <- max({', '.join(f'length({s})' for s in whole) or 1})")
        results = [f"suppressWarnings({result})" for result in results]
    body.append(results[0] if len(results) == 1 else f"cbind({', '.join(results)})")
    return [f"{name} <- function({', '.join(arguments)}) {{", *(f"  {line}" for line in body), "}"]


_PYTHON_ROOT = '''

def root(f, low, high, snap=lambda x: x):
    """The least x at which the increasing f reaches 0, by bisection."""
    low, high = np.maximum(low, -1e150), np.minimum(high, 1e150)
    for _ in range(1600):
        middle = snap((low + high) / 2)
        below = (middle <= low) | (f(middle) < 0)
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return high[()]'''
_R_ROOT = """# The least x at which the increasing f reaches 0, by bisection.
root <- function(f, low, high, snap = identity) {
  low <- pmax(low, -1e150); high <- pmin(high, 1e150)
  for (step in 1:1600) {
    middle <- snap((low + high) / 2)
    below <- middle <= low | (suppressWarnings(f(middle)) < 0) %in% TRUE
    low <- ifelse(below, middle, low); high <- ifelse(below, high, middle)
  }
  high
}"""

PYTHON = Language(
    title="NumPy or SciPy",
    calls={name: pair[0] for name, pair in _CALLS.items()},
    power="**",
    first_index=0,
    reserved=frozenset({"np", "special", "root", "len", "float", "ValueError"}),
    preamble={
        r"np\.": "import numpy as np",
        r"special\.": "from scipy import special",
        r"\broot\(": _PYTHON_ROOT,
    },
    gap=2,
    indent="    ",
    is_single="{}.size == 1",
    lines=_python,
)
_R_WORDS = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA pi size floor root"
R = Language(
    title="base R",
    calls={name: pair[1] for name, pair in _CALLS.items()},
    power="^",
    first_index=1,
    reserved=frozenset(_R_WORDS.split()),
    preamble={
        r"xlogy\(": "xlogy <- function(x, y) replace(x * log(y), x == 0 & y == 0, 0)",
        r"xlog1py\(": "xlog1py <- function(x, y) replace(x * log1p(y), x == 0 & y == -1, 0)",
        r"\broot\(": _R_ROOT,
    },
    gap=1,
    indent="  ",
    is_single="length({}) == 1",
    lines=_r,
)
LANGUAGES = {"python": PYTHON, "r": R}
