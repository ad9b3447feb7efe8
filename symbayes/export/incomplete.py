"""The regularised incomplete gamma and beta functions in ball arithmetic, for shapes of any size.

FLINT's series serve small shapes and far tails. Otherwise the smaller tail is integrated: in s = log x, or s = logit x,
both integrands are log-concave, so they fall steadily away from the end of the tail, and the work does not
grow with the shapes.
"""

from __future__ import annotations

from collections.abc import Callable

from flint import acb, arb, ctx

LARGEST_SERIES = 1000
HALVINGS = 10


def gamma_tail(a: arb, x: arb, *, upper: bool) -> arb:
    """Q(a, x) if `upper`, else P(a, x)."""
    if x.is_zero():
        return arb(upper)
    if not (a > 0 and x > 0):
        return arb.nan()
    above = x > a
    front, tail = (a * x.log() - x - a.lgamma()).exp(), arb.nan()
    if a < LARGEST_SERIES or not a / 2 < x < 2 * a:
        # The real versions of these may spend a second on an integral of their own.
        z = acb(x)
        tail = (z.gamma_upper(a, regularized=1) if above else front / a * z.hypgeom_1f1(1, a + 1)).real
    if not _is_sharp(tail, front.rel_accuracy_bits()):
        tail = front * _outwards(lambda s: a * s - x * s.expm1(), a - x, x, above)
    return tail if above == upper else 1 - tail


def beta_share(a: arb, b: arb, x: arb, y: arb) -> arb:
    """I_x(a, b), given y = 1 - x as well."""
    if x.is_zero() or y.is_zero():
        return arb(y.is_zero())
    if not (a > 0 and b > 0 and x > 0 and y > 0):
        return arb.nan()
    if y < x:
        return _beta_tail(b, a, y, x, upper=True)
    return _beta_tail(a, b, x, y, upper=False)


def _beta_tail(a: arb, b: arb, x: arb, y: arb, *, upper: bool) -> arb:
    """The share above or below x, which is at most about a half."""
    if b * x < LARGEST_SERIES:
        lower = x.beta_lower(a, b, regularized=1)
        if _is_sharp(tail := 1 - lower if upper else lower, ctx.prec):
            return tail
    above = b * x > a * y
    front = (a * x.log() + b * (-x).log1p() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp()
    slope, curvature = a * y - b * x, (a + b) * x * y
    tail = front * _outwards(lambda s: a * s - (a + b) * (x * s.expm1()).log1p(), slope, curvature, above)
    return tail if above == upper else 1 - tail


def _is_sharp(value: arb, possible: int) -> bool:
    """Whether it has most of the bits that are to be had."""
    return value.is_finite() and value.rel_accuracy_bits() >= min(possible, ctx.prec) - 0.4 * ctx.prec


def _outwards(log_height: Callable[[arb], arb], slope: arb, curvature: arb, rightwards: bool) -> arb:
    """∫ exp(log_height(s)) ds from 0 to ±∞, by the double-exponential rule s = width·exp(t - exp(-t)).

    The slope and curvature at 0 give the width. The step is halved until two sums agree, and their
    difference joins the radius. Far out, the slope alone decides.
    """
    width = (1 / (1 + abs(slope) + curvature.sqrt())).mid()
    wanted = arb(2) ** -int(0.55 * ctx.prec)
    if abs(slope) > 2 and 2 * curvature < wanted * slope * slope:
        return arb(1, wanted) / abs(slope)

    def term(t: arb) -> arb:
        fall = (-t).exp()
        s = width * (t - fall).exp()
        return log_height(s if rightwards else -s).exp() * s * (1 + fall)

    def nodes(t: arb, stride: arb) -> arb:
        total = arb(0)
        while (value := term(t)) > wanted * width / 1024:
            total, t = total + value, t + stride
        return total + value + arb(0, value.abs_upper())

    step = arb(0.25)
    total = step * (nodes(arb(0), step) + nodes(-step, -step))
    for _ in range(HALVINGS):
        coarse, total = total, (total + step * (nodes(step / 2, step) + nodes(-step / 2, -step))) / 2
        step /= 2
        change = abs(total.mid() - coarse.mid())
        if not change > wanted * total + 4 * total.rad():
            break
    return total + arb(0, change.abs_upper())
