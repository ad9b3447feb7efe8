"""Bayes' rule as tables: prior, likelihood, product and posterior; natural frequencies; a test's rates."""

from __future__ import annotations

from math import lcm
from typing import NamedTuple

from sympy import Add, Basic, Expr, Rational, S

from symbayes.display.step import Prose, Step, Table, say
from symbayes.display.tree import Rounded
from symbayes.events.logic import SURE
from symbayes.events.problem import Chance
from symbayes.events.rules import Textbook
from symbayes.events.wording import Wording

MOST_ROWS = 30
POPULATIONS = (100, 1000, 10**4, 10**5, 10**6)


class Row(NamedTuple):
    hypothesis: Basic
    prior: Expr
    likelihood: Expr

    @property
    def product(self) -> Expr:
        return self.prior * self.likelihood


def tabulated(chance: Chance, textbook: Textbook, wording: Wording) -> tuple[dict[str, Table], list[Step]]:
    """The tables that fit a hypothesis given some evidence, and the steps that present them."""
    event, evidence = chance
    cases = textbook.cases(event.name) if event.name and evidence != SURE else ()
    if not 0 < len(cases) <= MOST_ROWS or event not in cases:
        return {}, []
    rows = []
    for case in cases:
        prior, likelihood = textbook.prove(Chance(case)), textbook.prove(Chance(evidence, case))
        if prior is None or likelihood is None:
            return {}, []
        rows.append(Row(wording.event(case), prior.value, likelihood.value))
    own, seen = rows[cases.index(event)], wording.event(evidence)
    tables = {"bayes": _bayes(rows, seen)}
    if not all(row.prior.is_Rational and row.likelihood.is_Rational for row in rows):
        return tables, []
    steps: list[Step] = [
        say("The same calculation as a Bayes table, with the posterior rounded:"),
        tables["bayes"],
    ]
    if evidence.name:
        header = ("", seen, wording.event(~evidence), "Total")
        tables["rates"] = Table(header, tuple((h, likely, 1 - likely, S.One) for h, _, likely in rows))
        unit = lcm(*(value.q for row in rows for value in (row.prior, row.product)))
        if size := next((n for n in (*POPULATIONS, unit) if n % unit == 0 and n <= POPULATIONS[-1]), None):
            counts = [
                (size * row.product, size * (row.prior - row.product), size * row.prior) for row in rows
            ]
            totals = [Add(*column) for column in zip(*counts, strict=True)]
            body = tuple((row.hypothesis, *cells) for row, cells in zip(rows, counts, strict=True))
            tables["frequencies"] = Table(header, body, ("Total", *totals))
            steps += [
                say("In natural frequencies, these are the expected counts out of {}:", S(size)),
                tables["frequencies"],
                say("Of the {} with {}, {} have {}.", totals[0], seen, size * own.product, own.hypothesis),
            ]
    posterior = own.product / Add(*(row.product for row in rows))
    if posterior != own.prior:
        change = "raises" if posterior > own.prior else "lowers"
        words = f"Observing {{}} {change} the probability of {{}} from {{}} to {{}}."
        steps.append(say(words, seen, own.hypothesis, _percent(own.prior), _percent(posterior)))
    return tables, steps


def _percent(p: Rational) -> Prose:
    """To two figures, or as many more as keep it from reading 100%."""
    texts = (f"{float(100 * p):.{figures}g}" for figures in range(2, 7))
    text = str(100 * p) if (100 * p).is_Integer else next((t for t in texts if float(t) < 100), "e")
    if "e" in text:
        return say("almost {}", "0" if 2 * p < 1 else "100%")
    return say("{}" if Rational(text) == 100 * p else "about {}", f"{text}%")


def _bayes(rows: list[Row], evidence: Basic) -> Table:
    total = Add(*(row.product for row in rows))
    posteriors = [Rounded(p) if (p := row.product / total).is_number else p for row in rows]
    return Table(
        ("Hypothesis", "Prior", say("Likelihood of {}", evidence), "Product", "Posterior"),
        tuple((*row, row.product, posterior) for row, posterior in zip(rows, posteriors, strict=True)),
        ("Total", S.One, "", total, S.One),
    )
