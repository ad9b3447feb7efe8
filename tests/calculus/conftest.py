"""The table of kernels, read into problems for the engine."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from sympy import S, Symbol

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition, Support, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.logs import log_of
from symbayes.calculus.integrate import integrate

x, t, w = sympy.symbols("x t w")
POSITIVE = {"a": "47/10", "b": "13/10", "c": "17/10", "r": "53/10", "s": "9/10", "j": "7/10"}
UNIT = {"p": "3/10", "q": "3/5"}
WHOLE = {"n": "6", "K": "7", "N": "11"}
VALUES = {**POSITIVE, **UNIT, **WHOLE, "m": "2/5", "w": "1/5"}


def read(text):
    return sympy.sympify(text, locals={name: Symbol(name) for name in (*VALUES, "x", "t")})


def facts_for(expr, *stated):
    """a, b, c, j, r, s are positive; p and q lie in (0, 1); n, K, N are 1, 2, ...; the rest are real."""
    symbols = sorted(expr.free_symbols, key=str)
    conditions = [positive(s) for s in symbols if s.name in POSITIVE | UNIT | WHOLE]
    conditions += [positive(1 - s) for s in symbols if s.name in UNIT]
    conditions += [Condition.of(read(text)) for text in stated]
    return Facts(tuple(conditions), frozenset(s for s in symbols if s.name in WHOLE))


def problem(body, span, *stated):
    """The arguments of `integrate`, from text such as ("x**a", "0,1", "a>2")."""
    discrete = ".." in span
    lower, upper = map(read, span.split("..")) if discrete else read(span)
    body = read(body)
    return body, x, Support(lower, upper, discrete), facts_for(sympy.Tuple(body, lower, upper), *stated)


@dataclass(frozen=True)
class Row:
    name: str
    kernel: str
    span: str
    task: str
    notes: tuple[str, ...]

    def __str__(self):
        return f"{self.name}-{self.task}"

    def posed(self):
        """The arguments of `integrate`, and a point at which to test its answer."""
        stated = [note for note in self.notes if ">" in note]
        values = VALUES | dict(note.split("=") for note in self.notes if note not in stated)
        body, _, support, facts = problem(self.kernel, self.span, *stated)
        factor, part = (self.task[:-2] or "1", self.task[-1]) if self.task[-1] in "FS" else (self.task, "")
        if factor == "H":
            body *= -log_of(body, facts.within(x, support))
        else:
            body *= {"M": sympy.exp(w * x), "L": sympy.log(x)}.get(factor) or read(factor)
        facts &= facts_for(body)
        if part:
            numbers = {Symbol(name): S(value) for name, value in values.items()}
            lower, upper = (substitute(end, numbers) for end in support[:2])
            inner = lower + 2 if support.discrete else lower + S(7) / 10 * min(1, upper - lower)
            values.setdefault("t", "1" if lower.is_infinite else str(inner.n(3)))
            facts = facts.within(t, support).whole(*([t] * support.discrete))
            support = support._replace(**{"upper" if part == "F" else "lower": t})
        return (body, x, support, facts), {name: Fraction(value) for name, value in values.items()}


def rows():
    for line in Path(__file__).with_name("kernels.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            name, kernel, span, tasks, *notes = line.split(" | ")
            yield from (
                Row(name, kernel, span, task, tuple("".join(notes).split())) for task in tasks.split()
            )


def pytest_generate_tests(metafunc):
    if "row" in metafunc.fixturenames:
        metafunc.parametrize("row", list(rows()), ids=str)


@pytest.fixture(scope="session")
def work():
    """Integrate or sum by the rules alone: work("x**a", "0,1", "a>2")."""
    return lambda *texts: integrate(*problem(*texts), fallback=False)


@pytest.fixture(scope="session")
def formula():
    return read
