"""Check every step of a document."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sympy import Expr

from symbayes.algebra.build import substitute
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import quantity
from symbayes.checker.chains import STEPS, Chain, chains
from symbayes.checker.context import Context
from symbayes.checker.document import Formula, formulas
from symbayes.checker.judge import finding_at, judge
from symbayes.checker.laws import Law, named_laws
from symbayes.checker.macros import Text
from symbayes.checker.models import POINT
from symbayes.checker.report import Finding, Report
from symbayes.checker.sides import FAILURES
from symbayes.errors import InputError
from symbayes.notation.laws import Laws
from symbayes.notation.syntax import Node
from symbayes.notation.tokens import is_latex
from symbayes.settings import Settings, find_settings


def check(
    source: str | os.PathLike[str],
    format: str | None = None,
    *,
    given: Sequence[str] = (),
    settings: Settings | None = None,
) -> Report:
    """Judge each step of a text, or of the file at a `Path`: correct, wrong, or unchecked with the reason.

    The `format` is tex, md, qmd, Rmd, ipynb or txt; by default a file's suffix, and md for a text. `given`
    holds statements, as for `derive`, that are true throughout.

    >>> print(check("$$2/3 = 0.67$$"))
    1 step: 1 confirmed, 0 wrong, 0 unchecked.
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a text, or the Path of a file, not {type(source).__name__}.")
    document = source if isinstance(source, str) else Path(source)
    settings = settings or find_settings(document.parent if isinstance(document, Path) else None)
    return Report(tuple(finding for _, finding in judged(formulas(document, format), given, settings)))


def judged(
    found: Sequence[Formula], given: Sequence[str] = (), settings: Settings | None = None
) -> Iterator[tuple[Chain, Finding]]:
    """Each step of these formulas, with the chain that it belongs to."""
    stated = [Formula(Text.of(text), False, is_latex(text), "", "", -1) for text in given]
    problem = [chain for formula in stated for chain in chains([formula])]
    context = Context([*problem, *chains(found)], settings or Settings(), len(problem))
    waiting = iter((*stated, *found))
    current = None
    for chain in context.chains:
        while current is not chain.formula:
            context.read_prose(current := next(waiting))
        context.move_to(chain)
        findings = _steps(context, chain)
        if context.at < len(problem):
            continue
        for finding in findings:
            yield chain, _ignored(finding) if finding.line in chain.formula.ignored else finding


def _ignored(finding: Finding) -> Finding:
    cleared = replace(finding, as_read=None, counterexample=None, mistake=None)
    return replace(cleared, verdict="unchecked", reason="it is marked to be ignored")


def _steps(context: Context, chain: Chain) -> list[Finding]:
    findings: list[Finding | None] = []
    for k, side in enumerate(chain.sides[1:], 1):
        finding = judge(context, chain, k) if side.sign in STEPS else None
        if finding and finding.verdict != "correct" and findings[-1:] and _is_wrong(findings[-1]):
            finding = _put_right(context, chain, k) or finding
        if _is_wrong(finding):
            context.faulty.add(chain)
        findings.append(finding)
    context.note(chain, [bool(finding and finding.verdict == "correct") for finding in findings])
    for k in (k for k, side in enumerate(chain.sides) if side.sign == "~"):
        with suppress(*FAILURES):
            for law, subject, given in list(named_laws(context.language(chain), k, context.models.law)):
                findings += _claim_of_law(context, chain, k, law, subject, given)
                if law.name and given:
                    context.models.posteriors[law.name] = law
                elif law.name:
                    context.note_law(law)
    return [finding for finding in findings if finding]


def _is_wrong(finding: Finding | None) -> bool:
    return finding is not None and finding.verdict == "wrong"


def _put_right(context: Context, chain: Chain, k: int) -> Finding | None:
    """A slip that is mended on the next line breaks two steps, and only the first is to blame."""
    shorter = replace(chain, sides=[chain.sides[place] for place in sorted({0, k - 2, k})])
    context.place[shorter] = context.at
    found = judge(context, shorter, len(shorter.sides) - 1)
    reason = f"it follows from the side before the slip at line {chain.sides[k - 1].line}"
    return replace(found, reason=reason) if found and found.verdict == "correct" else None


def _claim_of_law(
    context: Context, chain: Chain, k: int, law: Law, subject: Node, given: Sequence[Node]
) -> list[Finding]:
    """`θ | y ~ Beta(a + y, b + n - y)` claims a density, and so does `X + Y ~ Poisson(a + b)`."""
    language = context.language(chain)
    if not given and law.name and "bar" not in law.name:
        return []
    reader = language.reader()
    if given and law.name:
        point = reader.value(subject)
        asked = quantity("p()", point, given=map(reader.operand, given))
    else:
        point, asked = POINT, quantity("pdf", reader.value(subject), POINT)
    meanings: list[tuple[Expr, Expr]] = []
    for spelling in law.spellings:
        with suppress(*FAILURES):
            family = language.tree(spelling).children[1].items()[0]
            claimed = Laws(reader, Facts()).distribution(family, POINT)
            meanings.append((asked, substitute(claimed.formula, {POINT: point})))
    if not meanings:
        return [finding_at(chain, k, "unchecked", "this family is not known")]
    finding = judge(context, chain, k, meanings)
    if _is_wrong(finding):
        context.faulty.add(chain)
    return [finding] if finding else []
