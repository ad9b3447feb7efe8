"""A claimed identity or inequality, as an assertion."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from sympy import Basic, Expr, S
from sympy.core.relational import Relational

from symbayes.algebra.publish import adopt
from symbayes.algebra.quantities import Quantity
from symbayes.api.verify import verify
from symbayes.checker.diagnose import mistake
from symbayes.errors import Error, InputError
from symbayes.notation.asking import Claim
from symbayes.notation.derive import read_asked, respond
from symbayes.questions.answer import answer
from symbayes.questions.derivation import Derivation
from symbayes.settings import find_settings
from symbayes.testing.diagnosis import written


def assert_holds(*items: str | Basic | Derivation) -> None:
    """Raise an `AssertionError` unless the claim, which comes last, is confirmed.

    The items are statements and claims in the notation; or SymPy inequalities to assume and then a SymPy
    relation; or the result of `symbayes.verify`.

    >>> assert_holds("X ~ Beta(a, b)", "m = a/(a + b)", "Var[X] = m*(1 - m)/(a + b + 1)")
    """
    __tracebackhide__ = True
    texts = [item for item in items if isinstance(item, str)]
    if len(texts) == len(items):
        settings = find_settings()
        model, claims = read_asked(texts, None, settings)
        for claim in claims:
            if not isinstance(claim, Claim):
                raise InputError(f"{claim} is a question. Claim its answer, as in {claim} = ...")
            _require(respond(model, claim, settings), claim)
    elif isinstance(last := items[-1], Derivation) and isinstance(last.result, bool | None):
        _require(last, None)
    elif isinstance(last, Relational):
        relation = last.rel_op.replace("==", "=")
        derived = verify(last.lhs, last.rhs, *(a for a in items[:-1] if a is not S.true), relation=relation)
        _require(derived, Claim(adopt(last.lhs)[0], adopt(last.rhs)[0], relation))
    elif last is S.false:
        raise AssertionError("The claim is false: SymPy decided so as it was written.")
    elif last is not S.true:
        raise InputError(f"Give a claim in the notation, or a SymPy relation such as Eq(x, y); not {last!r}.")


def _require(derived: Derivation, claim: Claim | None) -> None:
    __tracebackhide__ = True
    if derived.result:
        return
    lines = [
        f"The claim {'is false' if derived.result is False else 'was not decided'}: {derived.verdict.reason}."
    ]
    if example := derived.counterexample:
        at = f"At {example.where} the" if example.where else "The"
        lines.append(
            f"{at} left side is {example.expected:.12g}, and the right side is {example.claimed:.12g}."
        )
        with suppress(Error):
            lines += _lessons(derived, claim) if claim else ()
    raise AssertionError("\n  ".join(lines))


def _lessons(derived: Derivation, claim: Claim) -> Iterator[str]:
    """The derived left side, and the one edit that would make the right side equal to it."""
    right = claim.lhs
    if right.has(Quantity):
        right = answer(derived.model, right, check=False).answer
        yield f"The derived {claim.lhs} is {written(right) if isinstance(right, Basic) else repr(right)}."
    formulas = isinstance(right, Expr) and isinstance(claim.rhs, Expr) and not claim.rhs.has(Quantity)
    if claim.relation == "=" and formulas and (edit := mistake(claim.rhs, right, derived.facts)):
        yield f"On the right, {edit}."
