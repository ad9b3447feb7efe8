"""An expression as it would be typed in the notation, for messages."""

from __future__ import annotations

from sympy import Basic, Piecewise, S
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter


def typed(expr: Basic) -> str:
    return _Typist().doprint(expr).replace("**", "^")


class _Typist(StrPrinter):
    def _print_Relational(self, expr: Basic) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op.replace('==', '=')} {self._print(expr.rhs)}"

    def _print_And(self, expr: Basic) -> str:
        return self.stringify(expr.args, " and ", PRECEDENCE["Or"])

    def _print_Or(self, expr: Basic) -> str:
        return self.stringify(expr.args, " or ")

    def _print_Not(self, expr: Basic) -> str:
        return f"not {self.parenthesize(expr.args[0], PRECEDENCE['Relational'])}"

    def _print_MinMaxBase(self, expr: Basic) -> str:
        return f"{type(expr).__name__.lower()}({self.stringify(expr.args, ', ')})"

    def _print_Abs(self, expr: Basic) -> str:
        return f"abs({self._print(expr.args[0])})"

    def _print_Piecewise(self, expr: Piecewise) -> str:
        (first, test), *others = (pair.args for pair in expr.args)
        is_an_indicator = first is S.One and others == [(S.Zero, S.true)]
        return f"I({self._print(test)})" if is_an_indicator else self._print_Function(expr)
