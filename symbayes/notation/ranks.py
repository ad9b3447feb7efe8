"""Order statistics: order(y, k) or y_(k), and the median and range of a sample."""

from __future__ import annotations

from sympy import Expr

from symbayes.algebra.statistics import Greatest, Least, Ranked
from symbayes.notation.syntax import Node

NAMES = ("order", "median", "range")


def ranked(least: Least, rank: Expr, node: Node) -> Expr:
    """The member of this rank, in the sample whose least member is given."""
    if rank.is_number and not (rank.is_Integer and rank > 0 and not (rank - least.size).is_positive):
        raise node.error(f"A rank is a whole number from 1 to {least.size}.")
    if rank == 1:
        return least
    return Greatest(*least.args) if rank == least.size else Ranked(*least.args, rank)


def summary(name: str, least: Least, node: Node) -> Expr:
    """The range, or the median: the middle member, or the mean of the middle two."""
    if name == "range":
        return Greatest(*least.args) - least
    middle = (least.size + 1) / 2
    if not middle.as_coeff_Add()[1].as_coeff_Mul()[0].is_Integer:
        raise node.error("The median depends on whether the size is odd. State a size such as 5, or 2*m + 1.")
    if middle.as_coeff_Add()[0].is_Integer:
        return ranked(least, middle, node)
    return (ranked(least, least.size / 2, node) + ranked(least, least.size / 2 + 1, node)) / 2
