"""What a document has said so far. Old facts may confirm a step; only fresh ones may refute it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import pairwise

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import power
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.checker.chains import STEPS, Chain
from symbayes.checker.definitions import CONSTANT, Definition, Definitions, implied
from symbayes.checker.document import Formula
from symbayes.checker.families import conventions
from symbayes.checker.models import Law, Models, is_about_events
from symbayes.checker.sides import (
    FAILURES,
    Language,
    bound_names,
    decimals,
    exactly,
    function_name,
    is_density,
    names,
)
from symbayes.checker.views import Trust, View
from symbayes.notation.names import square_name, squared, written
from symbayes.notation.statements import statements
from symbayes.notation.syntax import Node
from symbayes.settings import Settings

FRESH = 60
"""For how many chains a fact stays fresh, if no heading comes first."""
REMEMBERED = 80
AHEAD = 4
"""How many chains after a step are searched for the meaning of its abbreviations."""

_INTRODUCES = re.compile(r"(?i)\b(?:let|suppose|suppose that|assume|assume that|if|consider|variables?)\W*$")
_TOPICS = {
    "independent": r"(?i)\bindependen|\bi\.?i\.?d|random sample|uncorrelated",
    "binary": r"(?i)binary|bernoulli|\bbern\b|indicator"
    r"|0\s*,\s*1\s*\\?(?:right\\?)?(?:\}|rbrace)|zeros? (?:and|or) ones?",
    "discrete": r"(?i)discrete uniform",
    "disjoint": r"(?i)disjoint|exclusive|partition|cannot both|incompatible|emptyset|varnothing",
    "centred": r"(?i)zero.mean|mean (?:of )?\$?(?:zero|0)|cent[e]?red|symmetr"
    r"|standardi|noise|\berror|residual|epsilon",
    "unit": r"(?i)(?:sums?|adds?|integrates?)(?: up)? to|normali[sz]|weights",
    "posterior": r"(?i)posterior|updat",
}


class Context:
    """`given` is the number of chains at the start that are a problem's statements, which never go stale."""

    def __init__(self, chains: Sequence[Chain], course: Settings, given: int = 0) -> None:
        self.chains, self.course, self.given = chains, course, given
        self.place = {chain: k for k, chain in enumerate(chains)}
        self.at = self.section = 0
        self.definitions = Definitions()
        self.models = Models(course, self.is_fresh, self.is_remembered)
        self.topics: dict[str, int] = {}
        self.samples: dict[str, Expr] = {}
        self.heads: dict[str, Node] = {}
        self.rounded: deque[str] = deque(maxlen=REMEMBERED)
        self.chosen: deque[str] = deque(maxlen=FRESH)
        self.constraints: deque[tuple[Expr, Expr, Chain]] = deque(maxlen=FRESH)
        self.conditions: dict[frozenset[str], tuple[Facts, Chain]] = {}
        self.faulty: set[Chain] = set()
        self._languages: dict[Chain, Language] = {}
        self._ahead = Definitions()
        self._head: Expr | None = None
        self._implied: dict[Chain, list[Definition]] = {}

    def is_fresh(self, chain: Chain) -> bool:
        place = self.place[chain]
        return place < self.given or (chain.formula.section == self.section and self.at - place <= FRESH)

    def is_remembered(self, chain: Chain) -> bool:
        is_near = self.at - self.place[chain] <= REMEMBERED and self.section - chain.formula.section < 4
        return is_near or self.is_fresh(chain)

    def language(self, chain: Chain) -> Language:
        if chain not in self._languages:
            language = self._languages[chain] = Language(chain, self.samples, self.heads, self.course)
            self.samples, self.heads = (
                language.samples,
                dict(list((self.heads | language.defined).items())[-30:]),
            )
        return self._languages[chain]

    def read_prose(self, formula: Formula) -> None:
        """Note the topics of the text before a formula, and forget a variable that it introduces anew."""
        if formula.section != self.section:
            self.section, self.topics = formula.section, {}
            self.samples = dict(list(self.samples.items())[-8:])
        typed = formula.text.characters
        said = f"{formula.before[-2000:]} {formula.sentence} {typed[:2000]}"
        self.topics |= {topic: self.at for topic, pattern in _TOPICS.items() if re.search(pattern, said)}
        law = self.models.law(typed.strip("\\ \n")) if len(typed.strip()) in range(1, 12) else None
        if law and self.place[law.chain] >= self.given and _INTRODUCES.search(formula.before[-40:]):
            law.sure &= not re.match(
                r"\s*(?:be|is|has|have|denote|follow|represent|with|and|[.,:])", formula.after
            )

    def move_to(self, chain: Chain) -> None:
        """Take in what stands beside the chain or just after it."""
        self.at = self.place[chain]
        self._ahead = Definitions()
        self._languages.pop(self.chains[max(self.at - 1, 0)], None)
        for later in self.chains[self.at : self.at + 1 + AHEAD]:
            self.language(later)
        self._head = self._values(chain)[0]
        for later in reversed(self.chains[self.at + 1 : self.at + 1 + AHEAD]):
            if later.formula.section == chain.formula.section:
                found = self._implied[later] = self._implied.get(later) or list(self._definitions_in(later))
                self._ahead.add(d for d in found if not d.subject.has(Quantity) or later.aside)
                if later.formula is chain.formula or (
                    not later.formula.display and len(later.formula.before) < 30
                ):
                    self._note_condition(later)

    # What is known

    def lookup(self, expr: Basic) -> list[Definition]:
        known = [d for d in self.definitions.of(expr) if self.is_remembered(d.chain)]
        fresh = [d for d in known if self.is_fresh(d.chain)]
        ahead = self._ahead.of(expr) if expr != self._head else []
        return [*fresh[:1], *ahead, *fresh[1:], *(d for d in known if d not in fresh)]

    def trust(self, definition: Definition) -> Trust:
        """A letter that has had several meanings here may have yet another."""
        chain, subject = definition.chain, definition.subject
        if not self.is_fresh(chain) or self.place[chain] >= self.at or chain in self.faulty:
            return Trust.NONE
        if function_name(subject) and not is_density(subject):
            return Trust.WEAK if definition.guessed else Trust.FULL
        rivals = {d.chain for d in self.definitions.of(subject) if self.is_fresh(d.chain) and not d.guessed}
        if isinstance(subject, Quantity) and subject.kind in ("E", "Var") and len(rivals) == 1:
            return Trust.NONE if definition.guessed or subject == self._head else Trust.WEAK
        is_value = isinstance(subject, Symbol | Statistic) and not definition.guessed
        is_value &= names(definition.value) <= {
            s.name for t in subject.atoms(Statistic) for s in t.size.free_symbols
        }
        return Trust.FULL if is_value and len(rivals) == 1 else Trust.NONE

    def facts(self) -> Facts:
        fresh = [facts for facts, chain in self.conditions.values() if self.is_fresh(chain)]
        return Facts(
            tuple(c for f in fresh for c in f.conditions), frozenset(s for f in fresh for s in f.integers)
        )

    def constraints_on(self, letters: Set[str]) -> Iterator[Chain]:
        """The equations among just these letters, which a step may be using."""
        for left, right, chain in self.constraints:
            if (held := names(left) | names(right)) and held <= letters and self.is_fresh(chain):
                yield chain

    def solutions(self, unknown: Expr, value: Expr) -> Iterator[View]:
        """The equation just above, with this value for its unknown: θ for θ̂."""
        root, value = (unknown.base, power(value, S.Half)) if unknown.is_Pow else (unknown, value)
        for left, right, chain in list(self.constraints)[:-4:-1]:
            held = names(sympy.Tuple(left, right))
            name = next((n for n in (root.name, root.name.removesuffix("hat")) if n in held), None)
            is_near = (
                self.at - self.place[chain] < 4
                and self.is_fresh(chain)
                and not sympy.Tuple(left, right).has(Quantity)
            )
            if (
                name
                and is_near
                and name
                not in {*names(value), *(s.name for side in (left, right) for s in bound_names(side))}
            ):
                is_claimed = self.chains[self.at].solving or root.name.endswith("hat")
                is_whole = (
                    names(value)
                    and held - {name, "n"} == names(value) - {"n"}
                    and not decimals(left, right, value)
                )
                trust = (
                    Trust.FULL if is_claimed and is_whole and chain is self.constraints[-1][2] else Trust.NONE
                )
                yield View(left, right, self.facts(), solves=True).using({Symbol(name): value}, trust, chain)

    # Taking note

    def note(self, chain: Chain, confirmed: Sequence[bool]) -> None:
        """Remember what a chain says, once each of its links has been judged."""
        self._note_condition(chain)
        self.definitions.add(self._implied.pop(chain, []) or self._definitions_in(chain))
        values = self._values(chain)
        for (left, right), side, holds in zip(pairwise(values), chain.sides[1:], confirmed, strict=True):
            if left is not None and right is not None and side.sign in ("=", "=!") and not holds:
                if (
                    not left.is_Symbol
                    and not function_name(left)
                    and not is_about_events(left)
                    and chain not in self.faulty
                ):
                    self.constraints.append((left, right, chain))
                if len(values) == 2 and right.is_Symbol and (left.is_Symbol or isinstance(left, Quantity)):
                    self.chosen.append(right.name)
        head, last = values[0], values[-1]
        if head is None or last is None or any(side.sign not in (*STEPS, ":=") for side in chain.sides[1:]):
            return
        if (
            is_about_events(head)
            and not names(last)
            and not (all(confirmed) and head not in self.models.events)
        ):
            self._note_probability(head, last, chain)
        elif (
            isinstance(head, Quantity)
            and (is_density(head) or head.kind in ("pdf", "P"))
            and not confirmed[0]
        ):
            self._note_density(chain)
        elif (
            head.is_Symbol
            and head.name[0].isupper()
            and not last.has(Quantity)
            and names(last) & self.models.laws.keys()
        ):
            statement = self._statement(chain, f"{chain.sides[0].text} = {chain.sides[1].text}")
            if vector_of(head) not in names(last) and not index_of(head):
                self._add(Law(head.name, [statement], names(last), chain))
        elif head.is_Symbol and names(last) and (law := self.models.laws.get(vector_of(head))):
            law.sure = False

    def _values(self, chain: Chain) -> list[Expr | None]:
        values: list[Expr | None] = []
        for side in chain.sides:
            values.append(None)
            with suppress(*FAILURES):
                values[-1] = None if self.language(chain).is_matrix else self.language(chain).first(side.text)
        return values

    def _definitions_in(self, chain: Chain) -> Iterator[Definition]:
        """Each side is its neighbour, and the first and the last are each other."""
        values, signs = self._values(chain), [side.sign for side in chain.sides]
        last = len(values) - 1
        pairs = [(k, k + step) for k in range(last, -1, -1) for step in (-1, 1) if 0 <= k + step <= last]
        for k, other in (*pairs[-40:], (last, 0), (0, last)):
            between = set(signs[min(k, other) + 1 : max(k, other) + 1])
            side, value = values[k], values[other]
            if side is None or value is None or not between <= {*STEPS, ":=", "=!"}:
                continue
            if (
                k < other
                or side.is_Symbol
                or isinstance(side, Quantity)
                or (side.is_Pow and side.base.is_Symbol)
            ):
                with suppress(*FAILURES):
                    found = implied(side, CONSTANT * value if "∝" in between else value, chain)
                    yield from (d._replace(guessed=d.guessed or k > other) for d in found)

    def _note_condition(self, chain: Chain) -> None:
        signs = {side.sign for side in chain.sides[1:]}
        if (
            not (signs <= {"<", "<=", ">", ">=", "in"} or re.search(r"dots|\.\.", chain.sides[-1].text))
            or len(chain.text) > 200
        ):
            return
        language, facts = self.language(chain), Facts()
        with suppress(*FAILURES):
            for statement in statements(language.tree(self._typed(chain))):
                event = exactly(language.reader().event(statement.body))
                for part in sympy.And.make_args(event):
                    if part.has(sympy.floor):
                        facts = facts.whole(*(s for s in part.free_symbols))
                    elif part.is_Relational and not part.has(Quantity) and part.rel_op != "==":
                        facts = facts.given(Condition.of(part))
            held = frozenset(vector_of(s) for c in facts.conditions for s in c.expr.free_symbols)
            self.conditions.pop(held, None)
            self.conditions = dict(list(self.conditions.items())[-20:]) | {held: (facts, chain)}

    def _typed(self, chain: Chain) -> str:
        return chain.text.replace(" in ", r" \in " if chain.formula.latex else " in ")

    def _statement(self, chain: Chain, text: str) -> str:
        """The notation knows LaTeX by its backslashes."""
        return f"{text} \\," if chain.formula.latex else text

    def _note_probability(self, asked: Quantity, value: Expr, chain: Chain) -> None:
        events = {p: fact for p, fact in self.models.events.items() if p != asked}
        self.models.events = dict(list(events.items())[-15:]) | {asked: (value, chain)}

    def _note_density(self, chain: Chain) -> None:
        """With its cases, or with the range that follows it."""
        following = self.chains[self.at + 1 : self.at + 3]
        near = [
            c
            for c in following
            if c.formula is chain.formula or (c is following[0] and len(c.formula.before) < 12)
        ]
        ranges = [
            self._typed(c)
            for c in near
            if c.sides[1].sign != "=" or re.search(r"dots|\.\.|,", c.sides[1].text)
        ]
        left, right = chain.sides[0], chain.sides[-1]
        sign = "∝" if any(side.sign == "∝" for side in chain.sides) else "="
        text = ", ".join((f"{left.text} {sign} {right.text}", *ranges))
        with suppress(*FAILURES):
            (statement,) = statements(self.language(chain).tree(text))
            has_range = len(statement.rows) > 1 or statement.rows[0].clauses
            if statement.kind != "fact" and has_range:
                parents = names(self.language(chain).first(right.text))
                for subject in statement.subjects:
                    name, is_sample = self._subject(chain, subject)
                    spelling = self._statement(
                        chain, text + ", i = 1..n" * (is_sample and not statement.plate)
                    )
                    stated = self.models.law(name)
                    if not (
                        stated
                        and stated.sure
                        and stated.chain.sides[1].sign == "~"
                        and self.at - self.place[stated.chain] < 3
                    ):
                        self._add(
                            Law(
                                name,
                                [spelling],
                                parents - {name, name.swapcase()},
                                chain,
                                is_sample=is_sample,
                            )
                        )

    def _subject(self, chain: Chain, node: Node) -> tuple[str, bool]:
        variable = self.language(chain).reader().variable(squared(node) or node)
        return square_name(variable.name) if squared(node) else vector_of(variable), bool(index_of(variable))

    def laws_in(self, chain: Chain, k: int) -> list[tuple[Law, Node, tuple[Node, ...]]]:
        """For `X | Y ~ Family(...)`: the law of each subject, with its node and what it is given."""
        left, right = chain.sides[k - 1 : k + 1]
        language = self.language(chain)
        node = language.tree(f"X ~ {right.text}" if not chain.formula.latex else f"X \\sim {right.text}")
        family = node.children[1].items()[0]
        spellings, sure = conventions(node.source, family, chain.formula.sentence, self.course)
        prefix, subject = node.source[: -len(right.text)], left.text
        parents = {
            written(part) or "" for part in family.walk() if part.kind in ("name", "index", "accent")
        } - {written(family.children[0]) if family.children else "", ""}
        found = []
        for statement in statements(language.tree(f"{subject}{prefix[1:]}{right.text}")):
            (variable,) = statement.subjects
            name, is_sample = (
                self._subject(chain, variable)
                if written(squared(variable) or variable) or variable.kind == "index"
                else ("", False)
            )
            givens = [
                written(g.children[0] if g.kind in ("relation", "sample") else g) or ""
                for g in statement.given
            ]
            is_datum = any(
                name in law.parents or name.replace("2", "", 1) in law.parents
                for g in givens
                if (law := self.models.law(g.rstrip("1")))
            )
            is_posterior = is_datum or (not parents.issuperset(givens) and not is_sample)
            head = variable.typed if is_posterior else subject
            plate = ", i = 1..n" * (is_sample and not statement.plate)
            texts = [self._statement(chain, f"{head}{spelling[1:]}{plate}") for spelling in spellings]
            sure &= not any(g.kind == "relation" and g.children[1].kind == "number" for g in statement.given)
            found.append(
                (
                    Law(name, texts, parents, chain, sure, is_sample),
                    variable,
                    statement.given if is_posterior else (),
                )
            )
        return found

    def note_law(self, law: Law, *, is_posterior: bool) -> None:
        if is_posterior:
            self.models.posteriors[law.name] = law
        else:
            self._add(law)

    def _add(self, law: Law) -> None:
        """A second law for a parameter may be its posterior, written without the bar."""
        laws = self.models.laws
        earlier = laws.pop(law.name, None)
        has_data = any(law.name in other.parents and self.is_fresh(other.chain) for other in laws.values())
        for other in laws.values():
            other.sure &= not (
                earlier and self.is_fresh(earlier.chain) and has_data and law.name in other.parents
            )
        self.models.posteriors.pop(law.name, None)
        self.models.laws = dict(list(laws.items())[-30:]) | {law.name: law}
        self.topics.pop("posterior", None)
