"""What a document has said so far. Old facts may confirm a step; only fresh ones may refute it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import power
from symbayes.algebra.conditions import Condition
from symbayes.algebra.contents import holds, symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.statistics import Statistic, index_of, vector_of
from symbayes.checker import prose
from symbayes.checker.chains import STEPS, Chain
from symbayes.checker.chance import is_about_events
from symbayes.checker.definitions import CONSTANT, Definition, Definitions, definitions_in, summaries
from symbayes.checker.document import Formula
from symbayes.checker.intent import CONSTANTS, is_name
from symbayes.checker.laws import Law, as_statement, written_laws
from symbayes.checker.models import Models, latest
from symbayes.checker.parts import (
    atoms,
    bound_names,
    decimals,
    exactly,
    function_name,
    is_decimal,
    is_density,
    is_of_a_point,
    names,
)
from symbayes.checker.samples import NUMERICAL
from symbayes.checker.sides import FAILURES, Language
from symbayes.checker.views import Trust, View
from symbayes.notation.statements import statements
from symbayes.notation.syntax import Node
from symbayes.settings import Settings

FRESH = 60
"""For how many chains a fact stays fresh, if no heading comes first."""
REMEMBERED = 80
AHEAD = 4
"""How many chains after a step are searched for the meaning of its abbreviations."""

_OPEN_SLASH = re.compile(r"/\s*\d+\s+(?:\\(?!right|cdot|times|log|ln)[a-z]|[a-zA-Z])")
"""Of a/2 b only one reading is kept as a definition, and it may be the wrong one."""


class Equation(NamedTuple):
    """A link that was not confirmed, and so may be a condition on its letters."""

    left: Expr
    right: Expr
    chain: Chain


class Context:
    """`given` is the number of chains at the start that are a problem's statements, which never go stale.

    rounded, chosen: the decimals that were shown to be rounded, and those that were given as values.
    conditions: the latest inequality on each set of letters.
    faulty: the chains that hold a wrong step, or follow from one.
    """

    def __init__(self, chains: Sequence[Chain], course: Settings, given: int = 0) -> None:
        self.chains, self.course, self.given = chains, course, given
        self.place = {chain: k for k, chain in enumerate(chains)}
        self.at = self.section = 0
        self.definitions = Definitions()
        self.models = Models(course, self.is_fresh, self.is_remembered)
        self.topics = prose.Topics()
        self.rounded: deque[str] = deque(maxlen=REMEMBERED)
        self.chosen: deque[str] = deque(maxlen=FRESH)
        self.equations: deque[Equation] = deque(maxlen=FRESH)
        self.conditions: dict[frozenset[str], tuple[Facts, Chain]] = {}
        self.faulty: set[Chain] = set()
        self._samples: dict[str, Expr] = {}
        self._heads: dict[str, Node] = {}
        self._languages: dict[Chain, Language] = {}
        self._implied: dict[Chain, list[Definition]] = {}
        self._ahead = Definitions()
        self._head: Expr | None = None
        self._reused: dict[Basic, int] = {}

    def is_fresh(self, chain: Chain) -> bool:
        place = self.place[chain]
        return place < self.given or (chain.section == self.section and self.at - place <= FRESH)

    def is_remembered(self, chain: Chain) -> bool:
        is_near = self.at - self.place[chain] <= REMEMBERED and self.section - chain.section < 4
        return is_near or self.is_fresh(chain)

    def language(self, chain: Chain) -> Language:
        if chain not in self._languages:
            language = self._languages[chain] = Language(chain, self._samples, self._heads, self.course)
            self._samples, self._heads = language.samples, latest(self._heads | language.defined, 30)
        return self._languages[chain]

    # Moving through the document

    def read_prose(self, formula: Formula) -> None:
        """Note the text before a formula, and forget a variable that it introduces anew."""
        if formula.section != self.section:
            self.section, self.topics, self._samples = (
                formula.section,
                prose.Topics(),
                latest(self._samples, 8),
            )
        self.topics.read(formula)
        law = self.models.law(formula.text.characters[:40].strip("\\ \n"))
        if law and self.place[law.chain] >= self.given and prose.is_introduced(formula):
            law.sure = False

    def move_to(self, chain: Chain) -> None:
        """Take in what stands beside the chain or just after it."""
        self.at = self.place[chain]
        self._ahead = Definitions()
        self._languages.pop(self.chains[max(self.at - 1, 0)], None)
        self._head = self.language(chain).values[0]
        following = [self.language(later).chain for later in self.chains[self.at + 1 : self.at + 1 + AHEAD]]
        for later in reversed([c for c in following if c.section == chain.section]):
            self._ahead.add(
                d for d in self._defined_by(later) if later.aside or not holds(d.subject, Quantity)
            )
            if later.formula is chain.formula or (
                not later.formula.display and len(later.formula.before) < 30
            ):
                self._note_condition(later)

    def _defined_by(self, chain: Chain) -> list[Definition]:
        if chain not in self._implied:
            language = self.language(chain)
            self._implied[chain] = list(definitions_in(chain, language.values))
            if data := language.data():
                self._implied[chain] += summaries(*data, language.samples.get(data[0], Symbol("n")), chain)
        return self._implied[chain]

    # What is known

    def lookup(self, expr: Basic) -> list[Definition]:
        known = [d for d in self.definitions.of(expr) if self.is_remembered(d.chain)]
        fresh = [d for d in known if self.is_fresh(d.chain)]
        ahead = self._ahead.of(expr) if expr != self._head else []
        stale = (d for d in known if not self.is_fresh(d.chain))
        return [*fresh[:1], *ahead, *fresh[1:], *self._by_custom(expr), *stale]

    def _by_custom(self, expr: Basic) -> Iterator[Definition]:
        """Beside p, q is 1 - p."""
        if expr.is_Symbol and re.fullmatch(r"q(?:\d|_\w+)?", expr.name):
            p, chain = Symbol(f"p{expr.name[1:]}"), self.chains[self.at]
            if any(value is not None and p in symbols_of(value) for value in self.language(chain).values):
                yield Definition(expr, 1 - p, chain)

    def answers_to(self, asked: Basic) -> Iterator[Definition]:
        """The closed forms that earlier chains of this section have given it, and that were not wrong."""
        for found in self.definitions.of(asked) if isinstance(asked, Quantity) else ():
            is_closed = not holds(found.value, Quantity, CONSTANT, *NUMERICAL) and not found.guessed
            if (
                found.subject == asked
                and is_closed
                and self.is_fresh(found.chain)
                and found.chain not in self.faulty
            ):
                yield found

    def trust(self, definition: Definition) -> Trust:
        """A letter that has had several meanings here may have yet another."""
        subject, value, chain, guessed = definition
        if not self.is_fresh(chain) or self.place[chain] >= self.at or chain in self.faulty:
            return Trust.NONE
        if _OPEN_SLASH.search(chain.text) or self._reused.get(subject, -1) > self.place[chain]:
            return Trust.NONE
        if self.at - self.place[chain] > 1 and prose.is_a_case(chain.formula):
            return Trust.NONE
        if (name := function_name(subject)) and not is_density(subject):
            # F and g change their meaning within a section more often than a likelihood does.
            if self.at - self.place[chain] > 2 * AHEAD and not re.match(r"ell|[lL]", name):
                return Trust.NONE
            return Trust.WEAK if guessed else Trust.FULL
        rivals = {d.chain for d in self.definitions.of(subject) if self.is_fresh(d.chain) and not d.guessed}
        if guessed or len(rivals) != 1:
            return Trust.NONE
        if isinstance(subject, Quantity):
            return Trust.WEAK if subject.kind in ("E", "Var") and subject != self._head else Trust.NONE
        sizes = {s.name for statistic in atoms(subject, Statistic) for s in symbols_of(statistic.size)}
        if not isinstance(subject, Symbol | Statistic) or holds(value, CONSTANT):
            return Trust.NONE
        return Trust.FULL if names(value) <= sizes else Trust.WEAK

    def facts(self) -> Facts:
        fresh = [facts for facts, chain in self.conditions.values() if self.is_fresh(chain)]
        conditions = tuple(c for facts in fresh for c in facts.conditions)
        return Facts(conditions, frozenset(s for facts in fresh for s in facts.integers))

    def equations_among(self, letters: Set[str]) -> Iterator[Chain]:
        """Those in just these letters, which a step may be using."""
        for left, right, chain in self.equations:
            if (held := names(left) | names(right)) and held <= letters and self.is_fresh(chain):
                yield chain

    def solutions(self, unknown: Expr, value: Expr) -> Iterator[View]:
        """The equations just above, with this value for their unknown: θ for θ̂."""
        root, value = (unknown.base, power(value, S.Half)) if unknown.is_Pow else (unknown, value)
        is_premise = any(earlier.value == value for earlier in self.definitions.of(root))
        is_claimed = (self.chains[self.at].solving or root.name.endswith("hat")) and not is_premise
        for left, right, chain in list(self.equations)[:-4:-1]:
            held, bound = names(left, right), bound_names(left) | bound_names(right)
            name = next((n for n in (root.name, root.name.removesuffix("hat")) if n in held), None)
            is_near = self.at - self.place[chain] < 4 and self.is_fresh(chain)
            if not name or not is_near or holds(left, Quantity) or holds(right, Quantity):
                continue
            if name in names(value) or Symbol(name) in bound:
                continue
            is_whole = names(value) and held - {name, "n"} == names(value) - {"n"}
            is_sure = is_claimed and is_whole and chain is self.equations[-1].chain
            trust = Trust.FULL if is_sure and not decimals(left, right, value) else Trust.NONE
            yield View(left, right, self.facts(), solves=True).using({Symbol(name): value}, trust, chain)

    # Taking note

    def note(self, chain: Chain, confirmed: Sequence[bool]) -> None:
        """Remember what a chain says, once each of its links has been judged."""
        self._note_condition(chain)
        self.definitions.add(self._defined_by(chain))
        del self._implied[chain]
        values = self.language(chain).values
        for (left, right), side, is_confirmed in zip(
            pairwise(values), chain.sides[1:], confirmed, strict=True
        ):
            if left is not None and right is not None and side.sign in ("=", "=!") and not is_confirmed:
                self._note_equation(left, right, chain)
        head, last = values[0], values[-1]
        if head is None or last is None or any(side.sign not in (*STEPS, ":=") for side in chain.sides[1:]):
            return
        if is_about_events(head):
            if not names(last) and (head in self.models.events or not all(confirmed)):
                self.models.add_probability(head, last, chain)
        elif is_of_a_point(head) and not confirmed[0]:
            # The c of one density is not that of the next.
            self._reused |= {Symbol(name): self.at for name in names(last) & CONSTANTS}
            with suppress(*FAILURES):
                self._note_density(chain)
        elif head.is_Symbol and names(last):
            self._note_variable(head, last, chain)

    def note_law(self, law: Law) -> None:
        self.models.add(law)
        self.topics.forget("posterior")

    def _note_equation(self, left: Expr, right: Expr, chain: Chain) -> None:
        if not (is_name(left) or function_name(left) or is_about_events(left) or chain in self.faulty):
            self.equations.append(Equation(left, right, chain))
        if len(chain.sides) == 2 and is_decimal(right) and isinstance(left, Symbol | Quantity):
            self.chosen.append(right.name)

    def _note_variable(self, x: Symbol, value: Expr, chain: Chain) -> None:
        """Y = 2X + 1 defines a random variable. Any other formula for one puts its law in doubt."""
        name = vector_of(x)
        if name[0].isupper() and not holds(value, Quantity) and names(value) & self.models.laws.keys():
            if name not in names(value) and not index_of(x):
                statement = as_statement(chain, f"{chain.sides[0].text} = {chain.sides[1].text}")
                self.note_law(Law(name, [statement], names(value), chain))
        elif name in self.models.laws:
            self.models.laws[name].sure = False

    def _note_density(self, chain: Chain) -> None:
        """One that only spells out the family named just above adds nothing to it."""
        for law in written_laws(self.language(chain), self.chains[self.at + 1 : self.at + 3]):
            named = self.models.law(law.name)
            is_just_above = named and self.at - self.place[named.chain] < 3
            if not (named and named.sure and is_just_above and named.chain.sides[1].sign == "~"):
                self.note_law(law)

    def _note_condition(self, chain: Chain) -> None:
        is_bound = {side.sign for side in chain.sides[1:]} <= {"<", "<=", ">", ">=", "in"}
        if len(chain.text) > 200 or not (is_bound or re.search(r"dots|\.\.", chain.sides[-1].text)):
            return
        language, facts = self.language(chain), Facts()
        with suppress(*FAILURES):
            for statement in statements(language.tree(chain.typed)):
                for part in sympy.And.make_args(exactly(language.reader().event(statement.body))):
                    if holds(part, sympy.floor):
                        facts = facts.whole(*symbols_of(part))
                    elif part.is_Relational and not holds(part, Quantity) and part.rel_op != "==":
                        facts = facts.given(Condition.of(part))
            held = frozenset(vector_of(s) for c in facts.conditions for s in symbols_of(c.expr))
            self.conditions.pop(held, None)
            self.conditions = latest(self.conditions, 20) | {held: (facts, chain)}
