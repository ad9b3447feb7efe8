"""Questions about one distribution. A derivation of a distribution, such as a posterior, stands for it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sympy import Basic, log

from symbayes.algebra.build import NOT_FINITE
from symbayes.api.subjects import Random, Subject, distribution_in, model_of
from symbayes.distributions.family import fresh
from symbayes.distributions.regions import everywhere
from symbayes.errors import InputError
from symbayes.models.model import Factor
from symbayes.questions.derivation import Derivation


def _summary(kind: str, X: Random, check: bool) -> Derivation:
    subject = Subject.of(X)
    return subject.ask(kind, subject.whole(kind), check=check)


def _at(kind: str, X: Random, point: object, check: bool) -> Derivation:
    subject, plain = Subject.of(X).reading(point, f"The second argument of {kind}")
    if plain in NOT_FINITE and kind not in ("cdf", "sf"):
        raise InputError(f"The second argument of {kind} must be finite.")
    return subject.ask(kind, subject.whole(kind), plain, check=check)


def _of_a_function(kind: str, g: object, X: Random, given: object, check: bool) -> Derivation:
    subject, plain = Subject.of(X).function(
        g, "The event" if kind == "P" else "The function", is_event=kind == "P"
    )
    also: tuple[Basic, ...] = ()
    if given is not None:
        subject, condition = subject.function(given, "The condition", is_event=True)
        also = (condition,)
    return subject.ask(kind, plain, check=check, also=also)


def mean(X: Random, *, check: bool = True) -> Derivation:
    """
    >>> from symbayes import Gamma
    >>> mean(Gamma("a", scale="s")).result
    a*s
    """
    return _summary("E", X, check)


def variance(X: Random, *, check: bool = True) -> Derivation:
    return _summary("Var", X, check)


def sd(X: Random, *, check: bool = True) -> Derivation:
    return _summary("SD", X, check)


def skewness(X: Random, *, check: bool = True) -> Derivation:
    return _summary("skewness", X, check)


def kurtosis(X: Random, *, check: bool = True) -> Derivation:
    """The excess kurtosis, which is 0 for a normal distribution."""
    return _summary("kurtosis", X, check)


def mode(X: Random, *, check: bool = True) -> Derivation:
    return _summary("mode", X, check)


def median(X: Random, *, check: bool = True) -> Derivation:
    return _summary("median", X, check)


def entropy(X: Random, *, check: bool = True) -> Derivation:
    """In nats."""
    return _summary("entropy", X, check)


def normalizer(X: Random, *, check: bool = True) -> Derivation:
    """The integral or sum Z of a kernel. The density is the kernel over Z."""
    return _summary("normalizer", distribution_in(X), check)


def pdf(X: Random, x: object = "x", *, check: bool = True) -> Derivation:
    """The density at x, or the mass where X is discrete."""
    return _at("pdf", X, x, check)


def logpdf(X: Random, x: object = "x", *, check: bool = True) -> Derivation:
    return _at("logpdf", X, x, check)


def cdf(X: Random, x: object = "x", *, check: bool = True) -> Derivation:
    return _at("cdf", X, x, check)


def sf(X: Random, x: object = "x", *, check: bool = True) -> Derivation:
    """P(X > x)."""
    return _at("sf", X, x, check)


def quantile(X: Random, q: object = "q", *, check: bool = True) -> Derivation:
    return _at("quantile", X, q, check)


def mgf(X: Random, t: object = "t", *, check: bool = True) -> Derivation:
    return _at("mgf", X, t, check)


def interval(X: Random, level: object = 0.95, *, check: bool = True) -> Derivation:
    """The interval with this probability and equal tails."""
    return _at("interval", X, level, check)


def hdi(X: Random, level: object = 0.95, *, check: bool = True) -> Derivation:
    """The shortest interval with this probability."""
    return _at("hdi", X, level, check)


def expectation(g: object, X: Random, *, given: object = None, check: bool = True) -> Derivation:
    """E[g(X)], perhaps `given` an event. Each is a Python function, or an expression in `X.variable`."""
    return _of_a_function("E", g, X, given, check)


def probability(event: object, X: Random, *, given: object = None, check: bool = True) -> Derivation:
    """P(event), for an event such as `lambda x: x > 2`."""
    return _of_a_function("P", event, X, given, check)


def transform(g: object, X: Random, *, check: bool = True) -> Derivation:
    """The distribution of g(X)."""
    return _of_a_function("p", g, X, None, check)


def kl(X: Random, Y: Random, *, check: bool = True) -> Derivation:
    """The divergence E[log(p(X)/q(X))], where X has the density p and Y the density q."""
    p, q = distribution_in(X), distribution_in(Y)
    x, y = (fresh(letter, p.letters | q.letters) for letter in "XY")
    model = model_of(Factor(p.at(x)), Factor(q.at(y)))
    return replace(Subject.of(p), model=model, symbols=(*p.symbols, *q.symbols)).ask("KL", x, y, check=check)


def sample(X: Random, size: Any = None, *, seed: Any = None) -> Any:
    """Random draws, where every parameter is a number. `size` and `seed` are as for NumPy's generators."""
    from symbayes.export.sampling import sample as draw

    distribution = distribution_in(X)
    if len(distribution.variables) > 1 or distribution.simplex:
        raise InputError("Only a distribution of one variable can be sampled.")
    density = everywhere(distribution.pieces, distribution.variables, distribution.variables)
    supports = [support for _, (support,) in distribution.pieces]
    return draw(log(density, evaluate=False), distribution.variable, supports, size, seed)
