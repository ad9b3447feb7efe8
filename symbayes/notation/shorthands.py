"""Densities written by name: R's dbinom(y, n, p) and pnorm(x, m, s), and N(x; m, v)."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from sympy import Expr, Integral, S, Sum, Symbol, floor, sqrt

from symbayes.algebra.build import call, substitute
from symbayes.algebra.facts import Facts
from symbayes.distributions import family as families
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Distribution
from symbayes.notation.arithmetic import applied, checked
from symbayes.notation.laws import Laws, call_of
from symbayes.notation.syntax import Node, blaming, tree

if TYPE_CHECKING:
    from symbayes.notation.reader import Reader

# R's name for a family, ours, and R's parameters with their defaults.
_R: dict[str, tuple[str, dict[str, int | None]]] = {
    "binom": ("Binomial", {"size": None, "prob": None}),
    "pois": ("Poisson", {"lambda": None}),
    "geom": ("Geometric", {"prob": None}),
    "nbinom": ("NegativeBinomial", {"size": None, "prob": None}),
    "hyper": ("Hypergeometric", {"m": None, "n": None, "k": None}),
    "norm": ("Normal", {"mean": 0, "sd": 1}),
    "lnorm": ("LogNormal", {"meanlog": 0, "sdlog": 1}),
    "exp": ("Exponential", {"rate": 1}),
    "gamma": ("Gamma", {"shape": None, "rate": 1}),
    "beta": ("Beta", {"shape1": None, "shape2": None}),
    "unif": ("Uniform", {"min": 0, "max": 1}),
    "chisq": ("ChiSquared", {"df": None}),
    "t": ("StudentT", {"df": None}),
    "cauchy": ("Cauchy", {"location": 0, "scale": 1}),
    "logis": ("Logistic", {"location": 0, "scale": 1}),
    "weibull": ("Weibull", {"shape": None, "scale": 1}),
}


def read(reader: Reader, node: Node) -> Expr | None:
    """The value, if the call is one of these. A density at a symbol is its formula within the support."""
    if (parts := call_of(node)) is None:
        return None
    _, name, arguments, keywords = parts
    if arguments and (name == "qnorm" or (name[0] in "dp" and name[1:] in _R)):
        with blaming(node):
            return _of_r(reader, node, name, arguments, keywords)
    if node.children[1].kind == "given" and families.find(name):
        point, law = point_and_law(reader, node)
        is_plain = len(law.pieces) == len(law.variables) == 1
        return _density(law, reader.value(point), node) if is_plain else None
    return None


def point_and_law(reader: Reader, node: Node) -> tuple[Node, Distribution]:
    """Of N(x; m, v)."""
    point, *parameters = (item for side in node.children[1].children for item in side.children)
    return point, Laws(reader, Facts()).distribution(tree("call", node.children[0], *parameters, over=[node]))


def _of_r(reader: Reader, node: Node, name: str, arguments: list[Node], keywords: dict[str, Node]) -> Expr:
    family, defaults = _R[name[1:]]
    point, *positional = map(reader.value, arguments)
    named = {keyword: reader.value(value) for keyword, value in keywords.items()}
    if family == "Gamma" and "scale" in named and "rate" not in named:
        named["rate"] = 1 / named.pop("scale")
    free = [keyword for keyword in defaults if keyword not in named]
    given = defaults | named | dict(zip(free, positional, strict=False))
    if len(positional) > len(free) or len(given) > len(defaults) or None in given.values():
        raise node.error(f"Write {name}(x, {', '.join(defaults)}).")
    values = [S(value) for value in given.values()]
    if family == "Hypergeometric":
        values = [values[0] + values[1], values[0], values[2]]
    if family == "Normal" and reader.scope.dnorm_takes_variance:
        values[1] = sqrt(values[1])
    x = families.fresh("t", [point, *values])
    law = cast(families.Family, families.find(family)).build(
        values, {}, variable=x, readings={"normal": "sd"}
    )
    if name[0] == "d":
        return _density(law, point, node)
    if name == "qnorm":
        return values[0] + values[1] * applied("Phiinverse", [point], node)
    if name == "pnorm":
        return applied("Phi", [(point - values[0]) / values[1]], node)
    return _distribution_function(law, x, point)


def _density(law: Distribution, point: Expr, node: Node) -> Expr:
    lower, upper, discrete = law.support
    outside = any(
        (b - a).is_number and (b - a).is_extended_negative for a, b in ((lower, point), (point, upper))
    )
    if outside or (discrete and point.is_number and not point.is_Integer):
        return S.Zero
    return checked(substitute(law.formula, {law.variable: point}), node)


def _distribution_function(law: Distribution, x: Symbol, point: Expr) -> Expr:
    lower, upper, discrete = law.support
    if point.is_number:
        point = Constraints().lesser(call(floor, point) if discrete else point, upper)
        if (point - lower).is_number and (point - lower).is_extended_negative:
            return S.Zero
    return (Sum if discrete else Integral)(law.formula, (x, lower, point))
