"""The distributions and probabilities that a document has stated, and what we derive from them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import power, substitute
from symbayes.algebra.conditions import Support
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import element, index_of, vector_of
from symbayes.checker.chains import Chain
from symbayes.checker.sides import FAILURES, exactly, function_name, is_density, names
from symbayes.checker.views import Trust, View
from symbayes.checker.worlds import events_in, ordered
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.regions import everywhere
from symbayes.errors import Error
from symbayes.models.model import Model
from symbayes.notation.events import opposites
from symbayes.notation.names import square_name
from symbayes.notation.problem import read_problem
from symbayes.notation.vocabulary import words
from symbayes.questions.answer import answer
from symbayes.settings import Settings

MOST_EVENTS = 6
POINT = Symbol("x′")
"""Where two densities are compared, if the text names no point."""

_Test = Callable[[Chain], bool]
_BY_LETTER = {"H": "entropy", "h": "entropy", "L": "likelihood", "ell": "loglikelihood", "I": "fisher"}
_REFUTABLE = words("E Var SD Cov P pdf cdf mgf p mle mode")


@dataclass(eq=False)
class Law:
    """A statement about the variable `name`, in a `spelling` for each convention that is still open."""

    name: str
    spellings: list[str]
    parents: Set[str]
    chain: Chain
    sure: bool = True
    is_sample: bool = False


class Models:
    """`laws` are by variable, `posteriors` those stated given data, and `events` known probabilities."""

    def __init__(self, course: Settings, is_fresh: _Test, is_remembered: _Test) -> None:
        self.course, self.is_fresh, self.is_remembered = course, is_fresh, is_remembered
        self.laws: dict[str, Law] = {}
        self.posteriors: dict[str, Law] = {}
        self.events: dict[Quantity, tuple[Expr, Chain]] = {}
        self._models: dict[tuple[str, ...], Model | None] = {}
        self._answers: dict[tuple[object, Basic], tuple[Basic | Distribution, Facts] | None] = {}

    def law(self, name: str, laws: Mapping[str, Law] | None = None) -> Law | None:
        """Authors write x for X, and σ for the root of the variable σ²."""
        laws = self.laws if laws is None else laws
        other = name.swapcase() if len(name) == 1 else name
        found = [
            laws[key]
            for key in (name, other, name and square_name(name))
            if key in laws and self.is_remembered(laws[key].chain)
        ]
        return next((law for law in found if self.is_fresh(law.chain)), found[0] if found else None)

    def views(self, view: View, *, independent: bool) -> Iterator[View]:
        """With what can be derived in the place of each E[...], P(...) and density, under each convention."""
        asked = sorted(view.left.atoms(Quantity) | view.right.atoms(Quantity), key=str)
        if not asked and not open_integrals(view):
            return
        yield from self._about_events(view, asked)
        mentioned = [
            vector_of(s)
            for part in (*asked, *(i.variables[0] for i in open_integrals(view)))
            for s in ordered(part)
        ]
        direct = list(dict.fromkeys(filter(None, map(self.law, mentioned))))
        subjects = list(
            dict.fromkeys(
                filter(None, (self.law(vector_of(s)) for q in asked for s in ordered(q.operands[0])))
            )
        )
        if any(q.kind == "mle" or function_name(q) in ("L", "ell", "I") for q in asked):
            direct = subjects = [law for law in self.laws.values() if law.parents & set(mentioned)][-1:]
        whole = self._with_parents(direct)
        related = all(a is b or self._related(a, b) for a in subjects for b in subjects)
        trust = Trust.FULL if related or independent else Trust.NONE
        updated = list(dict.fromkeys(filter(None, (self.law(name, self.posteriors) for name in mentioned))))
        choices = [(whole, trust, False), (subjects, Trust.NONE, False)] if whole else []
        choices += [(updated[:1], Trust.FULL if all(q.given for q in asked) else Trust.NONE, True)] * bool(
            updated
        )
        for k, (laws, trust, is_posterior) in enumerate(choices):
            if laws and (k != 1 or is_posterior or laws != whole):
                sure = all(law.sure and self.is_fresh(law.chain) for law in laws)
                for spellings in islice(product(*(law.spellings for law in laws)), 9):
                    start = view.resting_on(trust if sure else Trust.NONE, *(law.chain for law in laws))
                    yield from self._derived(replace(start, readings=spellings), laws, is_posterior)

    def settle(self, readings: Sequence[str]) -> None:
        """A stated density shows which convention the document uses."""
        for law in self.laws.values():
            if len(readings) == 1 and readings[0] in law.spellings:
                law.spellings, law.sure = [readings[0]], True

    def distrust(self, chains: Sequence[Chain]) -> None:
        """A density that fits no convention shows that the family's name means something else here."""
        for law in self.laws.values():
            law.sure &= law.chain not in chains

    def _with_parents(self, laws: Sequence[Law]) -> list[Law]:
        found = list(laws)
        for law in found:
            parents = (
                self.laws.get(name) or self.laws.get(square_name(name)) for name in sorted(law.parents - {""})
            )
            found += [
                p
                for p in parents
                if p and p not in found and p.chain.formula.section >= law.chain.formula.section - 1
            ]
        return found[:6]

    def _related(self, one: Law, other: Law) -> bool:
        return one in self._with_parents([other]) or other in self._with_parents([one])

    def _model(self, statements: tuple[str, ...]) -> Model | None:
        if statements not in self._models:
            self._models[statements] = None
            with suppress(*FAILURES):
                self._models[statements] = read_problem(statements, settings=self.course)[0]
        return self._models[statements]

    def _answer(
        self, key: object, model: Model, question: Basic
    ) -> tuple[Basic | Distribution, Facts] | None:
        if (key, question) not in self._answers:
            self._answers[key, question] = None
            with suppress(*FAILURES):
                derived = answer(model, exactly(question), check=False, fallback=False)
                self._answers[key, question] = derived.answer, derived.facts.given(*derived.needs)
        return self._answers[key, question]

    def is_confirmed(self, view: View) -> bool:
        """Whether the cross-check bears out every answer that this view's model has given."""
        model = self._models.get(view.readings)
        try:
            asked = (q for (key, q), found in self._answers.items() if found and key == view.readings)
            return model is None or all(answer(model, exactly(q), fallback=False).verified for q in asked)
        except Error:
            return False

    def _derived(self, view: View, laws: Sequence[Law], is_posterior: bool) -> Iterator[View]:
        if (model := self._model(view.readings)) is None:
            return
        asker = _Asker(self, view, model, laws, is_posterior)
        with suppress(*FAILURES):
            left, right = asker.resolved(view.left), asker.resolved(view.right)
            if (left, right) != (view.left, view.right):
                capitals = {
                    n: n.lower()
                    for n in names(left) - names(right)
                    if n.lower() in names(right) - names(left)
                }
                left = _renamed(left, capitals)
                facts = view.facts & _with_symbols(asker.facts, lambda e: _renamed(e, capitals))
                yield replace(view, left=left, right=right, facts=facts, derived=True).resting_on(asker.trust)

    def _about_events(self, view: View, asked: Sequence[Quantity]) -> Iterator[View]:
        values: dict[Basic, Basic] = {}
        basis: list[Chain] = []
        for q in filter(is_about_events, asked):
            if q in self.events:
                values[q], chain = self.events[q]
                basis.append(chain)
                continue
            wanted = {name.replace("-", "+") for name in names(q)}
            known = {p: fact for p, fact in self.events.items() if self.is_fresh(fact[1])}
            known = {
                p: fact for p, fact in known.items() if wanted & {n.replace("-", "+") for n in names(p)}
            } and known
            symbols = list(dict.fromkeys(s for p in (*known, q) for s in ordered(p)))
            if (
                known
                and len(symbols) <= MOST_EVENTS
                and wanted <= {n.replace("-", "+") for p in known for n in names(p)}
            ):
                facts = tuple(sympy.Eq(p, exactly(value), evaluate=False) for p, (value, _) in known.items())
                found = self._answer(
                    facts, Model(events=(*facts, *opposites(symbols)), order=tuple(symbols)), q
                )
                if found and isinstance(found[0], Expr):
                    values[q] = found[0]
                    basis += [chain for _, chain in known.values()]
        if values:
            trust = Trust.FULL if all(map(self.is_fresh, basis)) else Trust.NONE
            yield replace(view.using(values, trust, *basis), derived=True)


def is_about_events(expr: Basic) -> bool:
    if not isinstance(expr, Quantity) or expr.kind not in ("P", "odds"):
        return False
    return not expr.has(sympy.core.relational.Relational) and all(
        any(events_in(p)) for p in (*expr.operands, *expr.given)
    )


def open_integrals(view: View) -> list[sympy.Integral]:
    """The integrals, and sums, that have no limits."""
    found = view.left.atoms(sympy.Integral) | view.right.atoms(sympy.Integral)
    return sorted((part for part in found if len(part.limits) == len(part.limits[0]) == 1), key=str)


def _renamed(expr: Basic, new: Mapping[str, str]) -> Basic:
    symbols = (s for s in expr.atoms(Symbol) if vector_of(s) in new)
    return substitute(
        expr,
        {s: element(new[vector_of(s)], index_of(s)) if index_of(s) else Symbol(new[s.name]) for s in symbols},
    )


def _with_symbols(facts: Facts, change: Callable[[Basic], Basic]) -> Facts:
    conditions = (c._replace(expr=exactly(change(c.expr))) for c in facts.conditions)
    integers = (change(s) for s in facts.integers)
    return Facts(
        tuple(c for c in conditions if not c.expr.has(Quantity)),
        frozenset(s for s in integers if s.is_Symbol),
    )


class _Asker:
    """Puts a document's quantities as questions to one model, and gathers what the answers assume."""

    def __init__(
        self, models: Models, view: View, model: Model, laws: Sequence[Law], is_posterior: bool
    ) -> None:
        self.models, self.key, self.model, self.is_posterior = models, view.readings, model, is_posterior
        self.laws = {law.name: law for law in laws}
        self.free = view.left.free_symbols | view.right.free_symbols
        self.facts, self.trust = Facts(), Trust.FULL

    def resolved(self, expr: Basic) -> Basic:
        if not expr.args or not expr.has(Quantity, sympy.Integral):
            return expr
        expr = substitute(expr, {part: new for part in expr.args if (new := self.resolved(part)) != part})
        if isinstance(expr, sympy.Integral) and len(expr.limits) == len(expr.limits[0]) == 1:
            if support := self._support(expr.limits[0][0]):
                return (sympy.Sum if support.discrete else sympy.Integral)(
                    expr.function, (*expr.limits[0], *support[:2])
                )
        elif isinstance(expr, Quantity) and (value := self._value(expr)) is not None:
            return value
        return expr

    def _support(self, x: Symbol) -> Support | None:
        law = self.models.law(x.name, self.laws)
        found = (d for d, _ in self.model.factors if law and vector_of(d.variable) == law.name and d.pieces)
        return next((distribution.support for distribution in found), None)

    def _value(self, asked: Quantity) -> Basic | None:
        kind = "p" if is_density(asked) else _BY_LETTER.get(function_name(asked) or "", asked.kind)
        is_intricate = kind not in _REFUTABLE and not all(
            part.is_Symbol or part.is_Pow for part in asked.operands
        )
        if kind.endswith("()") or is_about_events(asked) or is_intricate or (kind == "KL" and asked.given):
            return None
        # The question is put in the model's letters, and the answer is put `back` into the document's.
        swap, back = dict[str, str](), dict[Basic, Basic]()
        own = {vector_of(s) for s in ordered(asked)}
        for name in sorted(own - self.laws.keys()):
            law = self.models.law(name, self.laws)
            if law and law.name == name.swapcase() and (law.name not in own or name.isupper()):
                swap |= {name: law.name, law.name: name}
        roots = [
            Symbol(n)
            for n in sorted({*own, *(vector_of(s) for s in self.free)})
            if square_name(n) in self.laws
        ]
        question = substitute(
            _renamed(asked, swap), {s: power(Symbol(square_name(s.name)), S.Half) for s in roots}
        )
        given = []
        parameters = {name for law in self.laws.values() for name in law.parents}
        for part in () if self.is_posterior else question.given:
            variable, value = part.args if isinstance(part, sympy.Eq) else (part, part)
            is_random = not names(variable).isdisjoint(self.laws)
            if (
                variable.is_Symbol
                and variable != value
                and not (is_random and question.operands[0].has(variable))
            ):
                is_column = is_random and self.laws[vector_of(variable)].is_sample and not index_of(variable)
                swap |= {variable.name: str(value)} if is_column and value.is_Symbol else {}
                back |= {} if is_column else {variable: value}
                part = variable
            if is_random:
                given.append(part)
            elif not names(variable) <= parameters:
                return None
        operands, point = question.operands, None
        if kind in ("pdf", "p") or (
            kind == "P" and isinstance(operands[0], sympy.Eq) and operands[0].lhs.is_Symbol
        ):
            subject, point = (
                operands[0].args if kind == "P" else (operands[0], operands[-1] if kind == "pdf" else None)
            )
            operands = operands if kind == "p" else (subject,)
        is_of_parameter = kind in ("mle", "likelihood", "loglikelihood", "fisher")
        subjects = [names(operand) for operand in (operands if kind == "p" else operands[:1])]
        is_whole_sample = kind != "p" and any(
            s.name in self.laws and self.laws[s.name].is_sample for s in ordered(operands[0])
        )
        is_joint = (
            len(operands) > 1 and kind == "p" and (bool(given) or not all(x.is_Symbol for x in operands))
        )
        if (
            is_whole_sample
            or is_joint
            or not (is_of_parameter or all(not s.isdisjoint(self.laws) for s in subjects))
        ):
            return None
        wanted = quantity(
            "p" if point is not None else kind, *operands, given=() if is_of_parameter else given
        )
        if not (found := self.models._answer(self.key, self.model, wanted)):
            return None
        value, facts = found
        if isinstance(value, Distribution):
            if not value.pieces or not value.normalised or (kind == "P" and not value.support.discrete):
                return None
            places = dict(zip(value.variables, operands if point is None else (point,), strict=True))
            for x, support in zip(value.variables, value.pieces[0].supports, strict=True):
                facts = facts.within(x, value.support if x == value.variable else support)
            is_inside = len(value.pieces) == 1 and all(
                at.is_Symbol and _renamed(at, swap) in self.free and names(at) for at in places.values()
            )
            formula = value.formula if is_inside else everywhere(value.pieces, value.variables)
            value, facts = (
                substitute(formula, places),
                _with_symbols(facts, lambda e: substitute(e, places)) if is_inside else found[1],
            )
        elif kind in ("cdf", "P") and (where := self._support(ordered(operands[0])[0])):
            ends = (
                *operands[1:],
                *(end for part in operands[0].atoms(sympy.core.relational.Relational) for end in part.args),
            )
            points = list(
                {s for s in ends if s.is_Symbol and s.name not in self.laws and names(s) - parameters}
            )
            facts = facts.within(points[0], where) if len(points) == 1 else facts
        if not isinstance(value, Expr) or (
            value.has(S.Infinity, S.NaN, Quantity) and not value.has(sympy.Integral, sympy.Sum)
        ):
            return None
        squares = {
            Symbol(name): Symbol(name.replace("2", "", 1)) ** 2
            for name in self.laws
            if name[:1].isalpha() and "2" in name and name not in own
        }

        def restored(expr: Basic) -> Basic:
            return _renamed(substitute(substitute(expr, back), squares), swap)

        self.facts &= _with_symbols(facts, restored)
        is_stated_afresh = kind == "p" and not given
        self.trust = min(
            self.trust,
            Trust.NONE if kind not in _REFUTABLE else Trust.WEAK if is_stated_afresh else Trust.FULL,
        )
        return restored(value)
