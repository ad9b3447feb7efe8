"""One side of a chain against the key: as a formula, with its range, as a family or as an interval."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy
from sympy import Basic, Expr, S, Tuple

from symbayes.algebra.build import all_of, cases, power, substitute
from symbayes.algebra.contents import outermost
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, Total
from symbayes.checker.chains import Side
from symbayes.checker.formats import CODE
from symbayes.checker.intent import CONSTANTS
from symbayes.checker.models import POINT
from symbayes.checker.parts import decimals, exactly, function_name, is_decimal, names, renamed
from symbayes.checker.respelling import EITHER_SIGN, EITHER_SIGN_AS_READ
from symbayes.checker.rounding import Rounding, figure
from symbayes.checker.sides import FAILURES
from symbayes.checker.trial import Result
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import Error
from symbayes.grading.doubts import excuses
from symbayes.grading.equality import Outcome, Pair, by_regions, outcome
from symbayes.grading.key import Question
from symbayes.grading.letters import Letters, respelt
from symbayes.grading.marks import Verdict
from symbayes.grading.offers import Offer
from symbayes.grading.ranges import are_apart, completed, conditions, ends_of, off_its_range
from symbayes.numeric.equivalence import compare
from symbayes.numeric.verdict import Status
from symbayes.questions.working.naming import with_values

_UP_TO_A_CONSTANT = ("likelihood", "loglikelihood", "jeffreys")
_EQUAL, _DIFFERENT = "it equals the key", "it differs from the key"


@dataclass(frozen=True)
class Judgement:
    """Of side `k` of the offer's chain. It is `unfinished` if it only restates or sets up the question.

    `meaning` is the answer in the problem's letters, and `law` its distribution if it names one.
    A wrong answer has the pair that `failed`, perhaps in one `part` only.
    It `is_rough` if the side before may say more.
    """

    verdict: Verdict
    reason: str
    offer: Offer
    k: int
    read_as: str | None = None
    unfinished: bool = False
    failed: Pair | None = None
    part: str = ""
    mistake: str = ""
    meaning: Basic = S.Zero
    is_rough: bool = False
    law: Distribution | None = None

    @property
    def side(self) -> Side:
        """With the sign that joins it to the head of its chain: ∝ or ~ if one stands on the way."""
        sides = self.offer.chain.sides[: self.k + 1]
        loose = (side.sign for side in reversed(sides) if side.sign in ("∝", "~"))
        return sides[-1]._replace(sign=next(loose, sides[-1].sign))

    def doubted(self, reason: str) -> Judgement:
        return replace(self, verdict="unchecked", reason=reason)


@dataclass
class Comparison:
    """`guessed` gathers the student's letters that were taken for the problem's with nothing to say so."""

    offer: Offer
    k: int
    question: Question
    letters: Letters
    guessed: dict[str, Basic] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.chain, self.text = self.offer.chain, self.offer.chain.sides[self.k].text
        self.language = self.letters.language(self.chain)

    def judgement(self) -> Judgement:
        if CODE in self.text:
            return self._found("unchecked", "it is left to code, which is never run", is_rough=True)
        try:
            has_point = any(node.kind == "given" for node in self.language.tree(self.text).walk())
            laws = self.letters.laws(self.chain, self.text) if self.question.variables else []
            if laws and not has_point:
                return self._family(laws)
            if isinstance(self.question.value, Tuple):
                return self._components(self.question.value, self._ends())
            return self._formula()
        except FAILURES as failure:
            why = f": {failure}".partition("\n")[0] if isinstance(failure, Error) else ""
            return self._found("unchecked", f"the answer could not be read{why}".rstrip("."))

    def _found(self, verdict: Verdict, reason: str, **more: Any) -> Judgement:
        return Judgement(verdict, reason, self.offer, self.k, **more)

    def _own(self, expr: Basic, offer: Offer | None = None) -> Basic:
        """In the problem's letters, with its data."""
        offer, letters = offer or self.offer, self.letters
        known = renamed(letters.translated(expr, offer.chain, offer.letters), offer.letters)
        known = letters.with_estimates(known, self.question)
        self.guessed |= letters.guesses(known)
        return letters.observed(substitute(renamed(known, self.guessed), letters.key.model.values))

    # A formula

    def _formula(self) -> Judgement:
        """Where the reach of a sum is in doubt, only the likeliest reading can confirm."""
        first = self.language.first(self.text)
        found = self._expression(first)
        if found.verdict == "correct" or not all(map(function_name, first.atoms(Quantity))):
            return found
        for other, is_as_typed in self._other_readings(first):
            again = self._expression(other)
            if is_as_typed and (found.unfinished or again.verdict == "correct"):
                found = again
            elif again.verdict == "correct" and found.verdict != "correct":
                return again.doubted("it is right under one reading only")
        return found

    def _other_readings(self, first: Expr) -> Iterator[tuple[Expr, bool]]:
        """Each with whether the text may fairly mean it. Without brackets, a/a+1 does not mean a/(a + 1)."""
        is_power_of_a_sum = any(isinstance(part.base, Total) for part in first.atoms(sympy.Pow))
        for other in self.language.meanings(self.text):
            if other != first and not other.has(Quantity):
                yield other, is_power_of_a_sum or other.atoms(Statistic) == first.atoms(Statistic)
        above, _, below = self.text.partition("/")
        for spelling in (f"({above})/({below})", f"{above}/({below})") if below else ():
            with suppress(*FAILURES):
                yield self.language.first(spelling), False

    def _expression(self, typed: Expr) -> Judgement:
        question, claimed = self.question, self._own(typed)
        is_kernel = any(side.sign == "∝" for side in self.chain.sides[: self.k + 1])
        is_free = question.kind in _UP_TO_A_CONSTANT or (bool(question.given) and bool(question.variables))
        if is_free and (constants := set(self.letters.unknown(claimed)) & CONSTANTS):
            claimed, is_kernel = renamed(claimed, dict.fromkeys(constants, S.One)), True
        if claimed.has(Quantity) or (_is_undone(claimed) and not _is_undone(question.value)):
            return self._found("unchecked", "the working stops before an answer", unfinished=True)
        x, stated = question.point, self._range(self.offer)
        is_constant = x is not None and question.value.has(x) and not claimed.has(x)
        if is_constant and (claimed in question.idle or not (stated or question.is_flat)):
            # A number is most likely the value outside the support.
            return self._found("unchecked", f"it is not a function of {x}", unfinished=not names(claimed))
        if is_kernel and not is_free:
            return self._found("unchecked", "it is given only up to a constant", unfinished=True)
        varied = tuple(x.name for x in question.variables or question.asked.operands) if is_free else ()
        is_proportional = is_kernel or question.kind in _UP_TO_A_CONSTANT
        found = self._compared(question.value, claimed, self.text, varied * is_proportional)
        if found.verdict == "wrong" and varied and not is_proportional:
            found = self._unnormalised(found, claimed, varied)
        if stated and (found.verdict == "correct" or len(question.pieces) > 1):
            claimed = cases(*self._pieces(claimed, stated))
            found = self._on_its_range(claimed, stated, varied * is_proportional)
        elif found.verdict == "wrong" and len(question.pieces) > 1 and self._is_one_piece(found.failed):
            found = found.doubted("it is the key on part of the range, and no range was found beside it")
        elif found.verdict == "correct" and question.is_bounded_by_data and not claimed.has(sympy.Piecewise):
            found = found.doubted(
                "the formula is right, but its range, which depends on the data, is not stated"
            )
        prefix = "∝ " * (is_proportional and bool(varied))
        return replace(found, read_as=prefix + question.shown(claimed), meaning=claimed)

    def _unnormalised(self, found: Judgement, claimed: Expr, varied: tuple[str, ...]) -> Judgement:
        """Students write = for ∝, but a constant that is written out must be the right one."""
        if self._compared(self.question.value, claimed, "", varied).verdict != "correct":
            return found
        formula = found.failed.claimed if found.failed else claimed
        if formula.as_independent(*self.question.variables, as_Add=False)[0] == 1:
            return self._found("unchecked", "the kernel is right, but its constant is missing")
        return replace(found, mistake="the kernel is right, and the constant is not")

    # A formula with its range

    def _range(self, offer: Offer) -> list[Basic]:
        """What is stated beside the formula about the point of a density or a distribution function."""
        if (x := self.question.point) is None or not self.question.idle:
            return []
        stated = (c for chain in offer.ranges for c in conditions(chain, self.letters.language(chain), x))
        own = (self._own(part, offer) for condition in stated for part in sympy.And.make_args(condition))
        return [c for c in own if c.has(x) and (x in c.args or not c.is_Relational)]

    def _pieces(self, claimed: Expr, stated: Sequence[Basic]) -> Iterator[tuple[Expr, Basic]]:
        """This formula on its range, and each earlier one whose range is apart from all the later."""
        taken = [stated]
        yield claimed, all_of(*stated)
        for offer in reversed(self.offer.earlier):
            value, other = self.letters.side(offer.chain, -1), self._range(offer)
            if value is not None and other and all(are_apart(other, each, self.question) for each in taken):
                taken.append(other)
                yield self._own(value, offer), all_of(*other)

    def _is_one_piece(self, failed: Pair | None) -> bool:
        if failed is None or self.language.first(self.text).has(sympy.Piecewise):
            return False
        return any(failed._replace(key=piece).holds() for piece in self.question.pieces)

    def _on_its_range(self, claimed: Expr, stated: Sequence[Basic], varied: tuple[str, ...]) -> Judgement:
        question = self.question
        found = self._compared(question.value, claimed, "", varied)
        if found.verdict != "wrong":
            return found
        if len(question.pieces) > 1:
            if (
                self._compared(question.value, completed(claimed, question.value), "", varied).verdict
                == "correct"
            ):
                return self._found("unchecked", "it covers only part of the range", unfinished=True)
            return found
        if sum(not c.has(S.Infinity, S.NegativeInfinity) for c in stated) < ends_of(question):
            return self._found("unchecked", "the formula is right, but an end of its range is not stated")
        return replace(found, mistake="the formula is right, and its range is not")

    # A family, or an interval

    def _family(self, laws: Sequence[Distribution]) -> Judgement:
        """The problem's convention and the usual one can confirm. Another can only raise a doubt."""
        alike = (law for law, _ in self.letters.key.model.factors if law.name == laws[0].name)
        stated = {argument.keyword for law in alike for argument in law.arguments[-1:]}
        judged = []
        for k, law in enumerate(laws):
            if (found := self._law(law)).verdict == "correct":
                if not k or law.arguments[-1].keyword in stated:
                    return found
                found = found.doubted("it is right only in a parameterisation that is not stated")
            judged.append(found)
        return next((found for found in judged if found.verdict != "wrong"), judged[0])

    def _law(self, law: Distribution) -> Judgement:
        question, key, (x,) = self.question, self.question.law, self.question.variables
        typed = Tuple(*(value for _, value in law.arguments))
        density, values = self._own(Tuple(everywhere(law.pieces, law.variables), typed))
        density = substitute(density, {POINT: x})
        if key and (expected := respelt(key, law)):
            found = self._components(expected, typed, [keyword for keyword, _ in law.arguments])
        else:
            found = self._compared(
                question.value, density, "", (x.name,) * (question.kind in _UP_TO_A_CONSTANT)
            )
            if key and found.verdict == "correct" and law.support.discrete != key.support.discrete:
                found = found.doubted("the density is right, but perhaps not the support")
        letters = {s: exactly(self._own(s)) for s in (*law.letters, *outermost(Statistic, typed))}
        pairs = zip(law.arguments, values, strict=True)
        arguments = ", ".join(f"{keyword} = {question.shown(value)}" for (keyword, _), value in pairs)
        own = with_values(law, {POINT: x, **letters})
        return replace(found, read_as=f"{law.name}({arguments})", meaning=density, law=own)

    def _ends(self) -> list[Expr]:
        """Of an interval, written (l, u) or m ± h."""
        if EITHER_SIGN in self.text:
            return [self.language.first(self.text.replace(EITHER_SIGN_AS_READ, sign)) for sign in "-+"]
        ends = self.language.tree(self.text)
        if ends.kind not in ("group", "list") or len(ends.children) != 2:
            raise ends.error("An interval has two ends.")
        return [self.language.first(end.typed) for end in ends.children]

    def _components(
        self, expected: Sequence[Expr], typed: Sequence[Expr], called: Sequence[str] = ()
    ) -> Judgement:
        """The arguments of a family, or the ends of an interval."""
        claimed = self._own(Tuple(*typed))
        found = [self._component(*pair) for pair in zip(expected, claimed, strict=True)]
        worst = max(
            range(len(found)), key=lambda k: ("correct", "unchecked", "wrong").index(found[k].verdict)
        )
        crossed = (self._component(*pair).verdict for pair in zip(expected, claimed[::-1], strict=True))
        return replace(
            found[worst],
            part=f"the argument {called[worst]}" if called else f"the {('lower', 'upper')[worst]} end",
            mistake="the two are swapped" * (bool(found[worst].failed) and set(crossed) == {"correct"}),
            read_as=self.question.shown(claimed),
            meaning=claimed,
            is_rough=False,
        )

    def _component(self, expected: Expr, claimed: Expr) -> Judgement:
        """A variance that is written 2.25² was rounded as its root."""
        if claimed.is_Pow and claimed.exp == 2 and is_decimal(claimed.base):
            expected, claimed = power(expected, S.Half), claimed.base
        text = str(claimed) * (claimed.is_Integer or is_decimal(claimed))
        in_per_cent = f"{100 * claimed}%" * is_decimal(100 * claimed)
        return self._compared(expected, claimed, text or in_per_cent, ())

    # The comparison itself

    def _compared(self, expected: Expr, claimed: Expr, text: str, varied: tuple[str, ...]) -> Judgement:
        """The `text` shows to how many digits a number is given."""
        question, key = self.question, self.letters.key
        if strange := self.letters.unknown(claimed) and sorted(
            names(claimed) - names(expected) - key.letters
        ):
            return self._found("unchecked", f"nothing says what {', '.join(strange[:4])} stands for")
        allowed = names(Tuple(question.value, *question.given, *question.variables))
        if left_in := sorted((names(claimed) & key.random) - allowed):
            return self._found("unchecked", f"it still depends on {', '.join(left_in)}", unfinished=True)
        if {expected, claimed} & {S.Infinity, S.NegativeInfinity}:
            is_equal = expected == claimed
            return self._found("correct", _EQUAL) if is_equal else self._found("wrong", _DIFFERENT)
        if names(expected) and not names(claimed) and decimals(claimed) and not question.is_flat:
            return self._found(
                "unchecked", "it is a number where a formula is asked for", is_rough=True, unfinished=True
            )
        shown = figure(self.language.tree(text)) if text else None
        # 628 is 628.16 rounded, whereas 24 for 24.5 is a slip.
        is_endless = claimed.is_Integer and abs(claimed) > 99 and not (1000 * expected).is_Integer
        is_rounded = self.chain.sides[self.k].sign == "≈" or bool(is_endless)
        rounding = Rounding(result=shown, approximate=is_rounded, drift=0.01)
        pair = Pair(expected, claimed, question.facts, varied, question.kind == "loglikelihood", rounding)
        if expected != question.value or not question.idle:
            return self._verdict(outcome(pair))
        if not any(part.has(question.point) for part in claimed.atoms(sympy.Piecewise)):
            return self._verdict(by_regions(pair, question.point, question.idle))
        pair = pair._replace(claimed=completed(claimed, off_its_range(question)), facts=question.anywhere)
        found = self._verdict(by_regions(pair, question.point, ()))
        is_outside = found.failed and {found.failed.key, found.failed.claimed} & set(question.idle)
        return replace(found, mistake="a range is wrong") if is_outside else found

    def _verdict(self, found: Outcome) -> Judgement:
        result, pair, rounded = found
        expected, claimed, shown = pair.key, pair.claimed, pair.rounding.result
        if result is Result.HOLDS and rounded is None:
            # A trial takes letters to be positive, as people do.
            is_signed = claimed.has(sympy.Abs) != expected.has(sympy.Abs) and not pair.varied
            if is_signed and compare(expected, exactly(claimed), pair.facts).status is Status.REFUTED:
                return self._found("unchecked", "it equals the key only where its letters are positive")
            return self._found("correct", "it is proportional to the key" if pair.varied else _EQUAL)
        if result is Result.HOLDS and rounded is not None:
            if shown and abs(rounded) < 9.99 * shown.unit:
                return self._found("unchecked", "it agrees with the key to one digit only", is_rough=True)
            if shown or not names(claimed) or all(len(d.name.lstrip("0.")) > 2 for d in decimals(claimed)):
                return self._found("correct", "it is the key, rounded")
        if result in (Result.HOLDS, Result.NEARLY):
            return self._found(
                "unchecked", "it is close to the key; digits may have been lost", is_rough=True
            )
        if result is not Result.FAILS:
            return self._found("unchecked", "it could not be compared with the key")
        guessed = (*self.guessed.values(), *self.letters.restated.values())
        if excuse := next(excuses(pair, self.question, self.letters.key, self.chain.formula, guessed), None):
            return self._found("unchecked", excuse, is_rough=not names(claimed) or pair.rounding.approximate)
        return self._found(
            "wrong", _DIFFERENT, failed=pair, is_rough=bool(names(expected)) > bool(names(claimed))
        )


def _is_undone(expr: Expr) -> bool:
    """Whether it holds calculus that is still to be done. A sum of so many terms is as good as done."""
    has_sum = any(not all(end.is_Integer for end in s.limits[0][1:]) for s in expr.atoms(sympy.Sum))
    return has_sum or expr.has(sympy.Integral, sympy.Derivative, sympy.Limit, sympy.Subs)
