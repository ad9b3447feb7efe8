"""The hypergeometric distribution."""

from sympy import Expr

from symbayes.algebra.build import difference
from symbayes.algebra.conditions import Support, nonnegative
from symbayes.distributions.domains import Count
from symbayes.distributions.family import family, integers
from symbayes.distributions.formula import Formula, binomial


def _possible(N: Expr, K: Expr, n: Expr) -> Support:
    """With letters the support is written 0..n, as in textbooks: impossible counts have mass zero."""
    if N.is_Integer and K.is_Integer and n.is_Integer:
        return integers(max(0, n + K - N), min(n, K))
    return integers(0, n)


@family(
    "Hypergeometric",
    support=_possible,
    requires=lambda N, K, n: [nonnegative(difference(N, K)), nonnegative(difference(N, n))],
    says="{N} items, {K} successes among them and {n} draws",
)
def Hypergeometric(x: Formula, N: Count, K: Count, n: Count) -> Formula:
    r"""The successes in n draws, without replacement, from N items of which K are successes.

    .. math:: p(x) = \binom{K}{x} \binom{N-K}{n-x} \Big/ \binom{N}{n}
    """
    return binomial(K, x) * binomial(N - K, n - x) / binomial(N, n)
