"""A number known only as the solution of an equation, such as a gamma quantile."""

from __future__ import annotations

from sympy import Basic, Expr


class Root(Expr):
    """`Root(f, x, lower, upper)`: the x between the ends at which f, which increases, reaches zero."""

    is_commutative = True

    @property
    def free_symbols(self) -> set[Basic]:
        function, x, *ends = self.args
        return (function.free_symbols - {x}).union(*(end.free_symbols for end in ends))


class WholeRoot(Root):
    """The least whole x between the ends at which f is zero or more."""
