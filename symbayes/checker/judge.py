"""Decide one step. It is confirmed under any reading, and wrong only under all of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations, product
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational

from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import nonnegative, positive
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.checker import intent
from symbayes.checker.chains import Chain
from symbayes.checker.context import Context
from symbayes.checker.definitions import CONSTANT, rewritten
from symbayes.checker.diagnose import Edit, mending, shown
from symbayes.checker.models import AGREED, is_about_events
from symbayes.checker.report import Counterexample, Finding, Judgement
from symbayes.checker.rounding import Agreement, Rounding, figure
from symbayes.checker.sides import FAILURES, Unreadable, decimals, function_name, is_density, names
from symbayes.checker.trial import Result, Trial, Values
from symbayes.checker.views import Trust, View
from symbayes.checker.worlds import MOMENTS, Dependence, chance_in, is_of_chance
from symbayes.distributions import family as families
from symbayes.notation.vocabulary import GREEK
from symbayes.numeric.quadrature import Budget

WORK_ON_A_STEP = 100_000
_STALE = "it needs a fact or a convention that is not stated close by"
_MLE = re.compile(r"(?i)\bMLE|maximum.likelihood")


class Step:
    """The link into side k of a chain. `meanings` stand in for the sides' own, as for a claim with ~."""

    def __init__(
        self, context: Context, chain: Chain, k: int, meanings: list[tuple[Expr, Expr]] | None = None
    ):
        self.context, self.chain, self.k, self.meanings = context, chain, k, meanings
        self.language = context.language(chain)
        self.before, self.side = chain.sides[k - 1], chain.sides[k]
        self.tried: list[tuple[View, Trial, Result]] = []
        self.likeliest = 0
        self.proviso = self.partly = ""
        self.budget = Budget(WORK_ON_A_STEP)

    def finding(self, verdict: Judgement, reason: str, **more: Any) -> Finding:
        formula, side = self.chain.formula, self.side
        return Finding(
            side.line,
            verdict,
            reason,
            self.before.text,
            side.sign,
            side.text,
            formula.file,
            formula.cell,
            **more,
        )

    def judged(self) -> Finding | None:
        """None for a definition or a value, which claims nothing."""
        if self.language.is_matrix:
            return self.finding("unchecked", "matrix algebra is not checked")
        try:
            sides = (self.language.first(side.text) for side in (self.before, self.side))
            self.left, self.right = self.meanings[0] if self.meanings else sides
        except Unreadable as problem:
            is_value = self.k == 1 and re.fullmatch(r"\\?\w+(?:_\w|_\{\w+\})?", self.before.text)
            return None if is_value else self.finding("unchecked", f"not read: {problem}")
        for pair in self._pairs():
            for view in self._views(View(*pair, self.context.facts())):
                if found := self._confirmed(view):
                    return found
                if self.budget.left < 0:
                    return None if self._defines() else self.finding("unchecked", "it needs more work than is allowed")
            self.likeliest = self.likeliest or len(self.tried)
        found = self._refuted()
        if found.verdict == "unchecked" and self._defines():
            return None
        return found

    def _defines(self) -> bool:
        if self.meanings or self.k > 1:
            return False
        is_given = isinstance(self.left, Quantity) and not names(self.right) and len(self.chain.sides) == 2
        is_function = (
            bool(function_name(self.left)) and not self.right.has(Quantity) and "'" not in self.left.kind
        )
        return (
            intent.is_name(self.left)
            or (is_given and is_about_events(self.left))
            or (is_function and all(v.left.has(Quantity) or not v.derived for v, *_ in self.tried))
        )

    # Confirming

    def _pairs(self) -> Iterator[tuple[Expr, Expr]]:
        if self.meanings:
            yield from self.meanings
            return
        first = self.left, self.right
        yield first
        if isinstance(self.left, Quantity) and isinstance(event := self.left.operands[0], sympy.Eq):
            small = Symbol(str(event.lhs).lower())
            if event.rhs.is_Symbol and small != event.rhs and self.right.has(small):
                self.proviso = f"only if {small} stands for {event.rhs}"
                yield self.left, substitute(self.right, {small: event.rhs})
                self.proviso = ""
        if self._defines() and not self.context.lookup(self.left) and not any(v.trust for v, *_ in self.tried[1:]):
            return
        lefts, rights = (self.language.meanings(side.text) for side in (self.before, self.side))
        yield from (pair for pair in islice(product(lefts, rights), 24) if pair != first)
        if "log" in self.before.text + self.side.text and not names(self.right):
            for base in (2, 10):
                left, right = (
                    substitute(side, {g: g / sympy.log(base) for g in side.atoms(sympy.log)})
                    for side in first
                )
                yield left, right

    def _views(self, plain: View) -> Iterator[View]:
        context = self.context
        yield plain
        estimate = plain.left.base if plain.left.is_Pow else plain.left
        asked = plain
        if estimate.is_Symbol and estimate.name.endswith("hat") and self.k == 1:
            parameter = substitute(plain.left, {estimate: Symbol(estimate.name.removesuffix("hat"))})
            trust = Trust.FULL if _MLE.search(self.chain.formula.sentence) else Trust.NONE
            asked = replace(plain, left=quantity("mle", parameter), trust=trust)
        if intent.is_name(plain.left) and self.k == 1 and self.side.sign == "=":
            with suppress(*FAILURES):
                yield from context.solutions(plain.left, plain.right)
        derived = []
        for view in context.models.views(asked, independent="independent" in context.topics):
            derived.append(view)
            yield view
        for view in derived[:3]:
            yield from rewritten(view, context.lookup, context.trust)
        # What a model settles is not taken on the document's word, unless it follows from an earlier slip.
        is_settled = (
            any(view.trust for view in derived)
            and isinstance(plain.left, Quantity)
            and not is_about_events(plain.left)
        )
        for view in rewritten(plain, context.lookup, context.trust):
            if not is_settled or not context.faulty.isdisjoint(view.basis):
                yield view.resting_on(Trust.NONE) if is_settled else view
                if view.left.has(Quantity) or view.right.has(Quantity):
                    yield from islice(context.models.views(view.resting_on(Trust.NONE), independent=True), 2)

    def _confirmed(self, view: View) -> Finding | None:
        is_stated = any(d.value == b for a, b in permutations((self.left, self.right)) for d in self.context.lookup(a) if d.chain in view.basis)
        if view.left == view.right and is_stated and not view.derived:
            is_settled = any(v.derived and v.trust for v, *_ in self.tried)
            return (
                None
                if is_settled or self._defines()
                else self.finding("unchecked", f"it repeats {self._lines(view)}")
            )
        if self.tried and not view.derived and not view.solves and not _might_hold(view):
            return None
        for trial, manner in self._trials(view):
            result = trial.run(patience=2 if view.trust and not _new_names(view) else 1)
            self.tried.append((view, trial, result))
            if result is not Result.HOLDS:
                continue
            if not trial.seen and (0 not in (self.left, self.right, *(view.right,) * view.solves) or trial.left.has(Relational)) and view.left != view.right:
                continue
            self._settle(view)
            if self.proviso or manner.startswith("only"):
                self.partly = self.partly or f"it holds {self.proviso or manner}"
                continue
            if self._defines() and not (view.derived or view.solves or names(self.right)):
                return None
            is_rounded = any(values.agreement is Agreement.ROUNDED for values in trial.seen)
            if is_rounded:
                self.context.rounded += [d.name for d in decimals(self.right) if not self.left.has(d)]
            words = (manner, "up to rounding" * is_rounded, f"given {self._lines(view)}" * bool(view.basis))
            return self.finding("correct", " ".join(filter(None, ("it holds", *words))))
        return None

    def _settle(self, view: View) -> None:
        """A stated density shows which convention the document uses, where only one fits."""
        left = self.left
        if (
            isinstance(left, Quantity)
            and (is_density(left) or left.kind in ("pdf", "P"))
            and names(self.right)
        ):
            for law in self.context.models.laws.values():
                if (used := [s for s in law.spellings if s in view.readings]) and len(view.readings) == 1:
                    law.spellings, law.sure = used, True

    def _trials(self, view: View) -> Iterator[tuple[Trial, str]]:
        """Each way to test a view, with the words for a success. Those that start with `only` confirm nothing."""
        letters = names(view.left) | names(view.right)
        trial = Trial(view.left, view.right, view.facts, rounding=self._rounding(view), budget=self.budget)
        absorbs = letters & intent.CONSTANTS - names(view.left) or letters & {"const", "constant"}
        ways = [(trial, "")] if self.side.sign != "∝" else []
        if self.side.sign == "∝" or (absorbs and self._head().has(Quantity)):
            is_headed = self._head().has(Quantity)
            for rank, varied in enumerate(islice(intent.variables(self._head(), view.left, view.right), 4)):
                varied = tuple(dict.fromkeys(n if n in letters else n.swapcase() for n in varied))
                manner = f"{'only ' * (rank > 0 and not is_headed)}as a function of {', '.join(varied)}"
                ways.append((replace(trial, varied=varied, seen=[]), manner))
                if absorbs or view.left.has(sympy.log) or self._is_logarithmic():
                    ways.append(
                        (
                            replace(trial, varied=varied, shifted=True, seen=[]),
                            f"{manner}, up to an added constant",
                        )
                    )
            ways = ways or [(trial, "")]
        yield from ways
        if open_ended := [i for side in (view.left, view.right) for i in side.atoms(sympy.Integral) if len(i.limits) == len(i.limits[0]) == 1]:
            x = open_ended[0].limits[0][0]
            upto = view.using({i: sympy.Integral(i.function, (x, sympy.S.Half, x)) for i in open_ended}, Trust.NONE)
            if not upto.left.has(Quantity):
                yield replace(trial, left=upto.left, right=upto.right, varied=(x.name,), shifted=True, seen=[]), "up to an added constant"
        if self.side.sign == "=" and any(side.sign == "∝" for side in self.chain.sides):
            for varied in islice(intent.variables(self._head(), view.left, view.right), 1):
                yield replace(trial, varied=varied, seen=[]), "only up to a constant factor"
        new = _new_names(view)
        if _is_abstract(view) and not (view.basis and new):
            first, manner = ways[0]
            yield replace(first, dependence=Dependence.ANY, seen=[]), manner or "for every distribution tried"
            random = chance_in((view.left, view.right))
            has_covariance = any(q.kind == "Cov" for q in view.right.atoms(Quantity)) and "independent" not in self.context.topics
            if not new and not has_covariance and (len(random) > 1 or any(index_of(s) for s in view.left.free_symbols)):
                said = "only " * ("independent" not in self.context.topics)
                for dependence in (Dependence.INDEPENDENT, Dependence.ALIKE)[
                    : 1 + (not any(random.values()))
                ]:
                    yield (
                        replace(first, dependence=dependence, seen=[]),
                        f"{said}if they are {dependence.value}",
                    )

    def _head(self) -> Expr:
        with suppress(Unreadable):
            return self.language.first(self.chain.sides[0].text)
        return self.left

    def _is_logarithmic(self) -> bool:
        head = self._head()
        return head.has(sympy.log) or any(
            re.match(r"ell|l$|l_|LL", function_name(q) or "") for q in head.atoms(Quantity)
        )

    def _rounding(self, view: View) -> Rounding:
        result = None
        with suppress(*FAILURES):
            result = figure(self.language.tree(self.side.text)) if view.right == self.right and not names(view.left) else None
        shown_rounded = {
            *self.context.rounded,
            *(d.name for d in decimals(self.left) if self.left == d and self.k == 1),
        }
        drift = 0.03 if view.basis else 0.005
        return Rounding(shown_rounded, set(self.context.chosen), result, self.side.sign == "≈", drift)

    def _lines(self, view: View) -> str:
        places = (
            (c.formula.cell, c.formula.file, c.sides[0].line)
            for c in view.basis
            if self.context.place[c] >= self.context.given
        )
        here = self.chain.formula
        found = [
            f"{f'{file} ' * (file != here.file)}{f'cell {cell} ' * (cell != here.cell)}line {line}"
            for cell, file, line in places
        ]
        return ", ".join(list(dict.fromkeys(found))[:4]) or "the problem"

    # Refuting

    def _refuted(self) -> Finding:
        if self.partly:
            return self.finding("unchecked", self.partly)
        for view, _, result in self.tried:
            if result is Result.NEARLY or (result is Result.SOMETIMES and view.trust):
                how = (
                    "only if digits were lost on the way"
                    if result is Result.NEARLY
                    else "for some values only"
                )
                return self.finding("unchecked", f"it holds {how}")
        claimed = Trust.FULL if self.meanings else intent.claimed(self.chain, self.k, self.left, self.right)
        reason = ""
        ranked = sorted(
            self.tried[: self.likeliest],
            key=lambda t: (not t[0].derived, t[1].dependence is not Dependence.ANY),
        )
        for view, trial, result in ranked:
            if trial.shifted or (bool(trial.varied) != (self.side.sign == "∝")) or trial.dependence not in (None, Dependence.ANY):
                continue
            trust, why = (
                (Trust.NONE, trial.obstacle) if result is Result.UNKNOWN else self._comparable(view, trial)
            )
            reason = reason or why or ("" if view.trust else _STALE)
            if trust := min(trust, view.trust, Trust.FULL if self._is_estimate(view) else claimed):
                return self._accused(view, trial, trust)
        return self.finding(
            "unchecked", reason or "it may be a condition or an approximation"
        )

    def _is_estimate(self, view: View) -> bool:
        is_derived = view.derived and intent.is_name(self.left) and names(view.left) == names(view.right)
        return view.solves or is_derived

    def _comparable(self, view: View, trial: Trial) -> tuple[Trust, str]:
        """Whether a mismatch could be anything but a mistake, and if so what."""
        if view.solves:
            return Trust.FULL, ""
        sizes = names(view.left) | names(view.right)
        sizes -= names(sympy.Tuple(view.left, view.right))
        left, right = names(view.left) | sizes, names(view.right) | sizes
        asked = view.left.atoms(Quantity), view.right.atoms(Quantity)
        if self.side.sign == "∝" or view.left.has(sympy.Derivative):
            left, right = left - {CONSTANT.name}, right - {CONSTANT.name}
        if new := sorted(right - left) if not (view.derived and not left) or right else []:
            return Trust.NONE, f"nothing ties {', '.join(new[:4])} to the left side"
        if CONSTANT.name in left or any(
            len(limit) == 1
            for s in (view.left, view.right)
            for i in s.atoms(sympy.Integral)
            for limit in i.limits
        ):
            return Trust.NONE, "a range or a constant is left open"
        points = names(sympy.Tuple(*self.left.operands)) if is_density(self.left) else set(trial.varied)
        if points and {n.lower() for n in points}.isdisjoint(n.lower() for n in right):
            return Trust.NONE, f"the right side does not hold {', '.join(sorted(points))}"
        if view.derived and not trial.varied and (unexplained := (left - right) & names(self.left) - points):
            return Trust.NONE, f"it may use a value of {', '.join(sorted(unexplained))}"
        trust = Trust.FULL
        if not all(map(names, asked[0] | asked[1])):
            return Trust.NONE, "it needs a function that is not stated close by"
        if asked[0] != asked[1] or (any(map(is_of_chance, asked[0])) and trial.dependence is None):
            abstract = all(q.kind in MOMENTS or is_about_events(q) for q in asked[0] | asked[1]) and all(
                asked
            )
            is_described = any(
                law and self.context.is_fresh(law.chain) for law in map(self.context.models.law, left)
            )
            if trial.dependence is None or (asked[0] != asked[1] and (not abstract or is_described or view.basis)):
                return Trust.NONE, "it needs a distribution or a function that is not stated close by"
            trust = (
                Trust.FULL
                if asked[0] == asked[1] or (self.k > 1 and not any(map(is_about_events, asked[0])))
                else Trust.WEAK
            )
        is_call = "'" not in (function_name(self.left) or "'") and names(self.left) and view.trust is Trust.FULL
        is_restated = self.left in self.context.models.events and self.k == 1 and not self.right.has(Quantity)
        if view.basis and (is_restated or (not view.derived and (intent.is_name(self.left) or is_call))):
            return Trust.NONE, "it may be a new definition"
        if not trial.is_closed and not names(view.right):
            if trial.varied or trial.depends_on(left):
                return Trust.NONE, "it is a condition, or uses values that are not stated close by"
        elif (lost := left - right) and not trial.varied and not view.derived and trial.depends_on(lost):
            numbers = [
                {abs(n) for n in side.atoms(sympy.Rational)} | set(decimals(side))
                for side in (view.left, view.right)
            ]
            has_meaning = any(name not in GREEK and len(name) > 1 or self.context.lookup(Symbol(name)) for name in lost)
            if has_meaning or numbers[1] - numbers[0] - {1, 2, sympy.S.Half}:
                return Trust.NONE, f"it may use a value of {', '.join(sorted(lost)[:4])}"
            trust = Trust.WEAK
        if (
            trial.is_closed
            and not view.basis
            and self._rounding(view).result
            and figure(self.language.tree(self.before.text))
        ):
            return Trust.NONE, "it equates two plain numbers, perhaps in different units"
        return trust, ""

    def _accused(self, view: View, trial: Trial, trust: Trust) -> Finding:
        is_independent = trial.dependence and "independent" in self.context.topics
        dependence = Dependence.INDEPENDENT if is_independent else trial.dependence
        trial = replace(trial, seen=[], budget=Budget(10 * WORK_ON_A_STEP), dependence=dependence)
        if trial.run(patience=5) is not Result.FAILS:
            return self.finding("unchecked", "it holds for some values only")
        is_even = names(view.left) == names(view.right) and not view.basis and not trial.is_closed
        edit = mending(trial) or (mending(trial, of_left=True) if is_even else None)
        if excuse := next(self._excuses(view, trial, edit), None):
            return self.finding("unchecked", excuse)
        if trust is Trust.WEAK and not edit:
            self._unsettle(view)
            return self.finding(
                "unchecked", "it is no identity, but may be a condition or use a fact from elsewhere"
            )
        if not (values := trial.counterexample()) or (
            view.derived and not self.context.models.is_confirmed(view)
        ):
            return self.finding("unchecked", "the numerical evaluation was not reliable")
        reason = (
            "the two sides differ"
            if not trial.varied
            else f"the sides are not proportional in {', '.join(trial.varied)}"
        )
        hint = str(edit) if edit else None
        if (
            trial.varied
            and not edit
            and len(sympy.Mul.make_args(view.right)) <= len(sympy.Mul.make_args(view.left))
        ):
            hint = f"a factor that was dropped or changed depends on {', '.join(shown(Symbol(n)) for n in trial.varied)}"
        return self.finding(
            "wrong",
            f"it contradicts {self._lines(view)}" if view.basis else reason,
            as_read=(shown(view.left), shown(view.right)),
            counterexample=counterexample(values, trial),
            mistake=hint,
        )

    def _unsettle(self, view: View) -> None:
        """A density that fits no convention shows that the family's name means something else here."""
        for law in self.context.models.laws.values():
            law.sure &= not (view.derived and law.chain in view.basis)

    def _excuses(self, view: View, trial: Trial, edit: Edit | None) -> Iterator[str]:
        context, letters = self.context, names(view.left) | names(view.right)

        def holds(**changes: Any) -> bool:
            return replace(trial, seen=[], **changes).run(patience=2) in (Result.HOLDS, Result.NEARLY)

        if "plus or minus" in letters:
            yield "the signs may be meant the other way round"
        if intent.is_denied(self.chain):
            yield "the text presents it as a mistake"
        densities = re.findall(r"([A-Za-z]+)\W*\([^()]*[;|]", self.before.text + self.side.text)
        named = {family.name for family in map(families.find, densities) if family and not view.derived}
        is_of_a_density = any(map(is_density, self._head().atoms(Quantity)))
        if is_of_a_density and not self.meanings and re.search(r"(?<!\\)\b(?:Beta|Gamma)\b.*[)\]].*[^\s)\]]|[)\]].*(?<!\\)\b(?:Beta|Gamma)\b", f"{self.before.text} = {self.side.text}".replace(" = ", "\n")):
            yield "a family's name may stand for its density"
        if named - AGREED - {"F"} or ("discrete" in context.topics and (named or view.derived)):
            yield "authors define this family in different ways"
        for constraint in context.constraints_on(names(self.left) | names(self.right)):
            if constraint not in view.basis and not view.solves:
                yield f"it may rest on the equation at line {constraint.sides[0].line}"
        if "unit" in context.topics and edit and edit.name.startswith("the factor") and edit.parts[0].has(Statistic, sympy.Sum, Quantity):
            yield f"it holds only if {shown(edit.parts[0])} = 1"
        if view.derived and not any(q.given for q in self.left.atoms(Quantity)) and not self.meanings:
            stated = (context.models.law(name, context.models.posteriors) for name in names(self.left))
            is_parameter = any(name[0].islower() and context.models.law(name) for name in names(self.left))
            if any(stated) or ("posterior" in context.topics and is_parameter and not (edit and names(self.right))):
                yield "it may be about the posterior"
        if (
            view.derived
            and not names(self.right)
            and re.search(
                r"(?i)approx|central limit|CLT|simulat|estimat",
                self.chain.formula.before[-400:] + self.chain.formula.sentence.replace(r"\approx", ""),
            )
        ):
            yield "it may be an approximation"
        if trial.is_closed:
            if "%" in self.side.text + self.before.text and (
                holds(left=view.left / 100) or holds(left=view.left * 100)
            ):
                yield "it mixes percentages and proportions"
            return
        symbols = [s for s in view.left.free_symbols | view.right.free_symbols if vector_of(s) in letters]
        symbols = sorted((s for s in symbols if vector_of(s) in names(sympy.Tuple(view.left, view.right))), key=str)
        data = [s for s in symbols if index_of(s) or s.name in ("x", "y", "z", "X", "Y")]
        if (
            "binary" in context.topics
            and data
            and holds(facts=Facts(tuple(nonnegative(e) for s in data for e in (s, 1 - s)), frozenset(data)))
        ):
            yield "it holds only for values of 0 and 1"
        if not view.derived and (
            holds(facts=view.facts.whole(*symbols))
            or holds(facts=Facts(tuple(positive(1 - s) for s in symbols)))
        ):
            yield "it holds for some values only"
        for dependence in (Dependence.CENTRED, Dependence.DISJOINT, Dependence.BINARY) if trial.dependence else ():
            if dependence.name.lower() in context.topics and holds(dependence=dependence):
                yield f"it holds only if they are {dependence.value}"
        head = self._head()
        is_kernel = any(side.sign == "∝" for side in self.chain.sides) or (
            letters & intent.CONSTANTS and any(map(function_name, head.atoms(Quantity)))
        )
        functions = [function_name(q) or "'" for q in head.atoms(Quantity)]
        is_likelihood = any("'" not in name for name in functions) and not head.has(sympy.Derivative)
        is_likelihood &= not edit or bool(view.basis) or "does not belong" in edit.name
        if not trial.varied and (is_kernel or is_likelihood):
            for varied in islice(intent.variables(head, view.left, view.right), 2):
                if holds(varied=varied, shifted=self._is_logarithmic()) or (
                    is_kernel and holds(varied=varied, shifted=True)
                ):
                    yield f"it holds only up to a constant, as a function of {', '.join(varied)}"


def _new_names(view: View) -> set[str]:
    """Those on the right only, whatever their case."""
    both, left = ({name.lower() for name in names(side)} for side in (sympy.Tuple(view.left, view.right), view.left))
    return both - left


def _might_hold(view: View) -> bool:
    """A letter or an unknown function on one side only will not cancel, but for rare exceptions."""
    left, right = ({q.kind for q in side.atoms(Quantity) if not is_of_chance(q)} for side in (view.left, view.right))
    return left == right and (view.right.has(Quantity) or _new_names(view) <= {*intent.CONSTANTS, "n"})


def _is_abstract(view: View) -> bool:
    """Whether a small random distribution could give both sides a meaning."""
    return any(map(is_of_chance, view.left.atoms(Quantity))) or (not names(view.left) and any(map(is_of_chance, view.right.atoms(Quantity))))


def counterexample(values: Values, trial: Trial) -> Counterexample:
    def plain(value: Any) -> Any:
        return (
            [*map(plain, value)]
            if isinstance(value, list)
            else int(value)
            if value % 1 == 0
            else float(value)
        )

    sample, sides = values.sample, sympy.Tuple(trial.left, trial.right)
    used = {part for s in sides.free_symbols for part in (vector_of(s), s.name)} - {CONSTANT.name}
    used -= {s.index.name for s in sides.atoms(Basic) if hasattr(s, "summand")}
    random = sample.chance.outcomes[0][1] if sample.chance else {}
    point = {
        _shown(name): plain(value)
        for name, value in sample.point.items()
        if name in used and name not in random
    }
    if sample.chance:
        point[", ".join(map(_shown, random))] = f"a distribution on {len(sample.chance.outcomes)} outcomes"
    moved = sample.moved and {
        _shown(name): plain(sample.moved[name]) for name in trial.varied if name in sample.moved
    }
    return Counterexample(point, values.left, values.right, moved)


def _shown(name: str) -> str:
    return shown(Symbol(name))
