"""The regularised incomplete gamma and beta functions, and Bessel's K, in balls, for shapes of any size.

A series of positive terms serves where it is short. Otherwise the smaller tail is
integrated: in s = log x, or s = logit x, both integrands are log-concave, so they fall steadily away from the
end of the tail, and the work does not grow with the shapes. FLINT's own functions may take a second to fail.
"""

from __future__ import annotations

from collections.abc import Callable

from flint import acb, arb, ctx

HALVINGS = 10


def gamma_tail(a: arb, x: arb, *, upper: bool) -> arb:
    """Q(a, x) if `upper`, else P(a, x)."""
    if x.is_zero():
        return arb(upper)
    if not (a > 0 and x > 0):
        return arb.nan()
    front = (a * x.log() - x - a.lgamma()).exp()
    if x > 4 * a + ctx.prec:
        # Here the asymptotic series of Tricomi's function gives every digit.
        tail = front * x.hypgeom_u(1, 1 + a)
        return tail if upper else 1 - tail
    lower = front / a * _series([arb(1)], a + 1, x)
    return _tail(lower, front, lambda s: a * s - x * s.expm1(), a - x, x, upper)


def beta_share(a: arb, b: arb, x: arb, y: arb) -> arb:
    """I_x(a, b), given y = 1 - x as well."""
    if x.is_zero() or y.is_zero():
        return arb(y.is_zero())
    if not (a > 0 and b > 0 and x > 0 and y > 0):
        return arb.nan()
    if upper := y < x:
        a, b, x, y = b, a, y, x
    front = (a * x.log() + b * (-x).log1p() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp()
    lower = front / a * _series([a + b, arb(1)], a + 1, x)
    slope, curvature = a * y - b * x, (a + b) * x * y
    return _tail(lower, front, lambda s: a * s - (a + b) * (x * s.expm1()).log1p(), slope, curvature, upper)


def bessel_k(order: arb, z: arb) -> arb:
    """For a large order ν, half the integral of exp(νt - z cosh t), taken outwards from its peak."""
    if not (abs(order) > 200 and z > 0):
        return z.bessel_k(order)
    curvature = (order * order + z * z).sqrt()

    def log_height(s: arb) -> arb:
        return order * (s - s.sinh()) - 2 * curvature * (s / 2).sinh() ** 2

    sides = sum(_outwards(log_height, arb(0), curvature, rightwards) for rightwards in (False, True))
    return (order * (order / z).asinh() - curvature).exp() * sides / 2


def _series(above: list[arb], below: arb, x: arb) -> arb:
    """A hypergeometric series, with a wide radius if it is not short."""
    for terms in (ctx.prec // 2, 2 * ctx.prec, 8 * ctx.prec):
        total = acb(x).hypgeom(above, [below], n=terms).real
        if total.rel_accuracy_bits() > 0.8 * ctx.prec:
            break
    return total


def _tail(
    lower: arb, front: arb, log_height: Callable[[arb], arb], slope: arb, curvature: arb, upper: bool
) -> arb:
    """From the series for the lower tail if that keeps its digits, and else from the integral.

    The integrand is front·exp(log_height(s)), with this slope and curvature at s = 0.
    """
    tail = 1 - lower if upper else lower
    sharp = (
        tail.is_finite()
        and tail.rel_accuracy_bits() >= min(front.rel_accuracy_bits(), ctx.prec) - 0.4 * ctx.prec
    )
    # A flat integrand means a tiny shape, for which the series needs only more precision.
    if sharp or abs(slope) + curvature < 0.1:
        return tail
    above = slope < 0
    tail = front * _outwards(log_height, slope, curvature, above)
    return tail if above == upper else 1 - tail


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
