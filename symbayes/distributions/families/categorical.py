"""The categorical distribution."""

from sympy import KroneckerDelta, Symbol

from symbayes.distributions.distribution import Distribution, Piece
from symbayes.distributions.family import integers
from symbayes.distributions.vectors import Shares, vector_family


@vector_family("Categorical")
def Categorical(x: Symbol, p: Shares) -> Distribution:
    r"""One trial with outcomes 1, ..., K. As a product it multiplies over a sample like any other density.

    .. math:: p(x) = \prod_k p_k^{[x = k]}, \qquad x = 1, \dots, K
    """
    mass = p.product(lambda p, k: p ** KroneckerDelta(k.expr, x, evaluate=False), p.positions)
    return Distribution((x,), (Piece(mass.expr, (integers(1, p.size),)),))
