"""One link of a chain, with both of its sides read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import Expr

from symbayes.algebra.contents import holds
from symbayes.algebra.quantities import Quantity
from symbayes.checker import intent
from symbayes.checker.chains import STEPS, Chain, Side
from symbayes.checker.context import Context
from symbayes.checker.parts import atoms, function_name, is_decimal, names
from symbayes.checker.rounding import Figure, Rounding, figure
from symbayes.checker.sides import FAILURES, Language, Unreadable
from symbayes.checker.views import View
from symbayes.notation.shapes import stem
from symbayes.notation.tokens import tokenize
from symbayes.notation.vocabulary import FUNCTIONS, GREEK, OF_A_VARIABLE, QUESTIONS
from symbayes.remembered import remembered

_ODD = re.compile(r"[,<>=|]|right|infty")
"""What no true subscript holds."""
_BY_A_SQUARE = re.compile(
    r"(?:d|\\partial)\s*(?:/|\}\{)\s*(?:d|\\partial)\s*(?!\\sigma|\\tau|s)\\?[a-zA-Z]+\^\{?2"
)
"""d/dθ² may be a slip of the pen for the second derivative."""


@dataclass(frozen=True)
class Step:
    """The link into side k. A claim made with ~ brings its own `meanings`: a pair for each convention."""

    context: Context
    chain: Chain
    k: int
    left: Expr
    right: Expr
    meanings: tuple[tuple[Expr, Expr], ...] = ()

    @property
    def before(self) -> Side:
        return self.chain.sides[self.k - 1]

    @property
    def side(self) -> Side:
        return self.chain.sides[self.k]

    @property
    def typed(self) -> str:
        return f"{self.before.text}\n{self.side.text}"

    @property
    def language(self) -> Language:
        return self.context.language(self.chain)

    @remembered
    def head(self) -> Expr:
        """What the chain is about."""
        with suppress(Unreadable):
            return self.language.first(self.chain.sides[0].text)
        return self.left

    @remembered
    def functions(self) -> list[str]:
        """The unknown functions in the head: the L of log L(θ)."""
        return [name for name in map(function_name, atoms(self.head, Quantity)) if name]

    @property
    def is_legible(self) -> bool:
        """Whether nothing in it may be a word, √-1, or a function of the author's own, taken otherwise."""
        texts, letters = (self.before.text, self.side.text), names(self.left, self.right)
        runs = {t.text for text in texts for t in tokenize(text, self.language.latex) if t.kind == "run"}
        if any(len(run) > 2 and run not in FUNCTIONS | GREEK and set(run[:-1]) <= letters for run in runs):
            return False
        if "i" in letters or any(_ODD.search(name) for name in letters) or _BY_A_SQUARE.search(self.typed):
            return False
        if self.meanings:
            return True
        calls = (part for text in texts for part in self.language.tree(text).walk() if part.kind == "call")
        heads = {stem(call.children[0]) or "" for call in calls}
        read = {q.kind for side in (self.left, self.right) for q in atoms(side, Quantity)}
        meant = {q.kind for text in texts for m in self.language.meanings(text) for q in atoms(m, Quantity)}
        own = {
            head for head in heads if len(head) == 1 and head not in (*QUESTIONS, *OF_A_VARIABLE, "B", "I")
        }
        return meant <= read and own <= {kind[0] for kind in read}

    @property
    def may_run_on(self) -> bool:
        """Whether its right side may end in the start of a range, as in 2x x > 0."""
        is_bounded = any(side.sign not in STEPS for side in self.chain.sides[self.k + 1 : self.k + 2])
        return is_bounded and bool(re.search(r"[\s~;,](?:\\[A-Za-z]+|[A-Za-z]|[\d.]+)$", self.side.text))

    @property
    def may_hold_a_call(self) -> bool:
        """Whether m(0) or λ(t) was read as a product, which nobody would bracket so."""
        parts = (part for side in (self.before, self.side) for part in self.language.tree(side.text).walk())
        pairs = (pair for part in parts if part.kind == "multiply" for pair in pairwise(part.children))
        brackets = (b.children[0] if b.kind == "power" else b for a, b in pairs if stem(a))
        return any(b.kind == "group" and (b.bare().text == "0" or b.bare().kind == "name") for b in brackets)

    @property
    def is_logarithmic(self) -> bool:
        return holds(self.head, sympy.log) or any(re.match(r"ell|l$|l_|LL", name) for name in self.functions)

    def variables(self, view: View) -> Iterator[tuple[str, ...]]:
        """What may be varied under ∝, in the case of letter that the view uses."""
        for varied in intent.variables(self.head, view.left, view.right):
            yield tuple(dict.fromkeys(name if name in view.letters else name.swapcase() for name in varied))

    def figure(self, side: Side) -> Figure | None:
        with suppress(*FAILURES):
            return figure(self.language.tree(side.text))
        return None

    def rounding(self, view: View) -> Rounding:
        """A value taken from elsewhere may have been worked out from rounded numbers, or read off a table."""
        result = self.figure(self.side) if view.right == self.right and not names(view.left) else None
        shown = {*self.context.rounded, *([self.left.name] if is_decimal(self.left) and self.k == 1 else ())}
        drift = 0.03 if view.basis else 0.01 if "Phi" in self.before.text else 0.005
        return Rounding(shown, set(self.context.chosen), result, self.side.sign == "≈", drift)

    def cited(self, view: View) -> str:
        """The places on which a view rests."""
        here, places = self.chain.formula, []
        for chain in view.basis:
            file, cell = chain.formula.file, chain.formula.cell
            elsewhere = f"{file} " * (file != here.file) + f"cell {cell} " * (cell != here.cell)
            is_given = self.context.place[chain] < self.context.given
            places.append("the problem" if is_given else f"{elsewhere}line {chain.sides[0].line}")
        return ", ".join(list(dict.fromkeys(places))[:4])
