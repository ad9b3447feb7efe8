"""A normal form as an expression of Python or R."""

from __future__ import annotations

from collections.abc import Mapping

import sympy
from sympy import Basic, Expr, Mul, S, Symbol
from sympy.core.function import AppliedUndef
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from symbayes.algebra.facts import Facts
from symbayes.algebra.roots import Root
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.errors import InputError
from symbayes.export.arguments import identifier
from symbayes.export.exact import constant
from symbayes.export.forms import name_of, op
from symbayes.export.languages import Language
from symbayes.export.logspace import under_log


class Printer(StrPrinter):
    """SymPy lays out the sums and products. `spellings` are the names of the arguments."""

    def __init__(self, language: Language, spellings: Mapping[str, str], facts: Facts) -> None:
        super().__init__()
        self.language, self.spellings, self.facts = language, dict(spellings), facts

    def _print(self, expr: Basic, **kwargs: object) -> str:
        name = type(expr).__name__
        if expr.is_Symbol:
            return self._symbol(expr)
        if _is_long(expr) or (name_of(expr) and any(map(_is_long, expr.args)) and not expr.free_symbols):
            return repr(float(expr) if expr.is_Rational else constant(expr)[0])
        if expr.is_Mul and (product := self._with_logarithm(expr)):
            return product
        if expr.is_Pow:
            return self._power(*expr.args)
        if expr.is_Relational:
            return f"{self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)}"
        if isinstance(expr, sympy.And | sympy.Or):
            return f" {'&' if name == 'And' else '|'} ".join(f"({self._print(c)})" for c in expr.args)
        if expr.is_Add or expr.is_Mul or expr.is_Rational or expr is S.true:
            return super()._print(expr, **kwargs)
        if isinstance(expr, sympy.Piecewise):
            (value, condition), *rest = expr.args
            return self._call(
                name, condition, value, sympy.Piecewise(*rest, evaluate=False) if rest else S.NaN
            )
        if isinstance(expr, Statistic):
            self.spellings.setdefault(expr.index.name, self._call("index", expr.size))
        if isinstance(expr, Root):
            self._bind(expr.args[1].name)
        if name == "hyper":
            return self._call(f"hyper{expr.args[0]}{len(expr.args) - expr.args[0] - 2}", *expr.args[1:])
        return self._call(name, *expr.args)

    def _bind(self, name: str) -> None:
        spelling = identifier(name).lstrip("_") or "x"
        while spelling in self.spellings.values() or spelling in self.language.reserved:
            spelling += "_"
        self.spellings.setdefault(name, spelling)

    def _symbol(self, symbol: Symbol) -> str:
        spelling, index = (
            self.spellings.get(symbol.name) or self.spellings[vector_of(symbol)],
            index_of(symbol),
        )
        fixed = index.isdigit() and symbol.name not in self.spellings
        return f"{spelling}[{int(index) - 1 + self.language.first_index}]" if fixed else spelling

    def _power(self, base: Expr, exponent: Expr) -> str:
        if exponent < 0:
            return f"1/{self.parenthesize(sympy.Pow(base, -exponent), PRECEDENCE['Mul'])}"
        if exponent is S.Half:
            return self._call("sqrt", base)
        return self.language.power.join(self.parenthesize(e, PRECEDENCE["Pow"]) for e in (base, exponent))

    def _with_logarithm(self, product: Expr) -> str | None:
        """c·log u where both may be 0, by the function that makes that 0."""
        call = next((f for f in product.args if name_of(f) in ("log", "log1p") and f.free_symbols), None)
        if call is None or not (weight := Mul(*(f for f in product.args if f != call))).free_symbols:
            return None
        u = under_log(call)
        if u.has(AppliedUndef) or self.facts.positive(u) or self.facts.positive(weight):
            return None
        sign = "-" if weight.as_coeff_Mul()[0].is_negative else ""
        return sign + self._print(op(f"x{name_of(call)}", -weight if sign else weight, *call.args))

    def _call(self, name: str, *arguments: Basic) -> str:
        if (template := self.language.calls.get(name)) is None:
            what = "hypergeometric function of this order" if name.startswith("hyper") else name
            what = f"function for this {name.lower()}" if name in ("Sum", "Integral") else what
            raise InputError(
                f"There is no {what} in {self.language.title}. Use .numeric() in Python instead."
            )
        plain = [self._print(a) for a in arguments]
        bracketed = {f"p{i}": self.parenthesize(a, PRECEDENCE["Pow"]) for i, a in enumerate(arguments)}
        return template.format(*plain, all=", ".join(plain), **bracketed)


def _is_long(expr: Basic) -> bool:
    return bool(expr.is_Rational and max(abs(expr.p), expr.q) > 2**53)
