"""Claims in which a decimal was typed for a rounded number."""

from __future__ import annotations

from sympy import Basic, Expr, Rational, S

from symbayes.distributions.distribution import Distribution
from symbayes.models.model import Model
from symbayes.numeric.evaluate import evaluate
from symbayes.numeric.verdict import Comparison, Status, Verdict


def as_rounded(exact: Expr, claimed: Rational, typed: str) -> Verdict:
    """A decimal is right if it is the exact value, rounded to the last place that was typed."""
    digits, _, exponent = typed.lower().removesuffix("%").partition("e")
    places = len(digits.partition(".")[2]) - int(exponent or 0) + 2 * typed.endswith("%")
    value = Rational(str(evaluate(exact, {}, 30)))
    agrees = bool(abs(value - claimed) * 2 * S(10) ** places <= 1)
    point = Comparison(
        {}, float(value), float(claimed), float(abs(value - claimed) / (abs(value) or 1)), agrees
    )
    return Verdict(
        Status.CONFIRMED if agrees else Status.REFUTED, f"compared to {places} decimal places", (point,)
    )


def within_rounding(left: Expr, right: Expr, model: Model) -> bool:
    """As 1 - 0.8413 is, of P(Z > 1). Fewer than three decimal places are taken as exact."""
    decimals = (typed.partition(".")[2] for typed in model.spellings.values())
    places = min((len(digits) for digits in decimals if digits.isdigit() and len(digits) > 2), default=0)
    return bool(places and left != right and 1e-20 < abs(evaluate(left - right, {}, 30)) < 10.0**-places)


def _is_long(argument: Basic, model: Model) -> bool:
    """With fewer than three significant digits, it is taken as exact."""
    return len(model.spellings.get(argument, "").replace(".", "").lstrip("-0")) > 2


def rounded_arguments(found: Distribution, claimed: Distribution, model: Model) -> Verdict | None:
    """N(4.988, var=0.249) is right if each decimal is the exact argument, rounded."""
    ours, theirs = found.parameters, claimed.parameters
    pairs = [(ours[key], theirs[key]) for key in ours if ours[key] != theirs.get(key, ours[key])]
    are_decimals = all(exact.is_number and _is_long(typed, model) for exact, typed in pairs)
    if not (found.name and found.name == claimed.name and are_decimals):
        return None
    verdicts = [as_rounded(exact, typed, model.spellings[typed]) for exact, typed in pairs]
    if wrong := next((v for v in verdicts if v.status is Status.REFUTED), None):
        return wrong
    if respelled := [theirs[key] for key in theirs if key not in ours]:
        reason = f"a rounded argument can be judged as one of {', '.join(ours)}"
        return Verdict(Status.UNCHECKED, reason) if all(_is_long(x, model) for x in respelled) else None
    return next(iter(verdicts), None)
