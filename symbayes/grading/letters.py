"""A student's expressions, put into the problem's letters."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from itertools import zip_longest

from sympy import Basic, Eq, Expr, S, Symbol, Tuple

from symbayes.algebra.build import power, substitute
from symbayes.algebra.facts import Facts
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import Statistic, Total, element, index_of, vector_of
from symbayes.checker.chains import Chain
from symbayes.checker.definitions import implied
from symbayes.checker.families import conventions
from symbayes.checker.models import POINT
from symbayes.checker.parts import exactly, names, ordered, renamed
from symbayes.checker.sides import FAILURES, Language
from symbayes.distributions.distribution import Distribution
from symbayes.grading.key import Key, Question
from symbayes.grading.prose import lead_in, plain, spread_named, spread_stated
from symbayes.models.data import known_values
from symbayes.notation.laws import Laws
from symbayes.notation.names import folded, square_name

# Letters that courses exchange, and the power of the variance or the rate that each keyword is.
_KIN = ("a alpha", "b beta", "m mu", "s sigma", "s2 sigma2", "p theta pi", "lambda theta", "n N", "x y X Y")
_POWERS = {"var": S.One, "sd": S.Half, "precision": -S.One, "rate": S.One, "scale": -S.One}
_ESTIMATE = re.compile(r"(?i)(.+?)(?=_?hat|_m)_?(?:hat)?(?:_(n|mle?|map))?")
_INVERSE_CDF = re.compile(r"^F((?:_\{?\\?\w+\}?)?)(?:\^[{(]?-1[})]?|⁻¹)")
_HAT_ON_A_SQUARE = re.compile(r"\\(?:wide)?hat\s*\{\s*(\\?\w+)\s*\^\s*(?:2|\{2\})\s*\}")
_SLASH_FOR_BAR = re.compile(r"^(P\([^()/|]+)/(?=[^()/|]+\)$)")
_TOTAL = re.compile(
    r"(?:is|be|denotes?|for) the (?:sum|total)\b(?! of (?:the )?(?:squar|log))"
    r"|(?:(?:is|be|denotes?|for) the number of )?(?:successes|heads)\b"
)


def _is_a_spoken_sum(chain: Chain) -> bool:
    """As in `T = sum of the observations`."""
    return len(chain.sides) == 2 and chain.sides[1].text.strip() == "sum"


def respelt(law: Distribution, like: Distribution) -> list[Expr] | None:
    """The arguments of a distribution, under the keywords of another of its family."""
    if not law.name or (law.name, law.counts, len(law.arguments)) != (
        like.name,
        like.counts,
        len(like.arguments),
    ):
        return None
    pairs = list(zip(law.arguments, (keyword for keyword, _ in like.arguments), strict=True))
    if not all(old == new or {old, new} <= _POWERS.keys() for (old, _), new in pairs):
        return None
    return [value if old == new else power(value, _POWERS[new] / _POWERS[old]) for (old, value), new in pairs]


def estimate(head: Basic) -> Basic:
    """θ̂ and σ̂² are the MLEs of θ and σ²."""
    letter = head.base if head.is_Pow else head
    if not letter.is_Symbol or not (found := _ESTIMATE.fullmatch(letter.name)):
        return head
    parameter = substitute(head, {letter: Symbol(found[1])})
    is_map = (found[2] or "").lower() == "map"
    return quantity("mode", parameter, given=[Symbol("data")]) if is_map else quantity("mle", parameter)


def _letters_of(expr: Basic) -> set[Symbol]:
    """After `i = 1`, the index of a sum is still its index."""
    return expr.free_symbols - {statistic.index for statistic in expr.atoms(Statistic)}


class Letters:
    """What a submission's own letters mean, by its definitions and by the way it restates the problem."""

    def __init__(self, key: Key, chains: Sequence[Chain]) -> None:
        self.key = key
        self._places = {id(side): k for k, chain in enumerate(chains) for side in chain.sides}
        self._spellings = {folded(name): name for name in sorted(key.letters)}
        self._languages: dict[Chain, Language] = {}
        self.definitions: dict[Basic, list[tuple[Chain, Expr]]] = {}
        self.restated: dict[str, Basic] = {}
        self.updates: dict[Basic, Basic] = {}
        self._is_updated = False
        self._laws: dict[tuple[Chain, str], list[Distribution]] = {}
        for chain, following in zip_longest(chains, chains[1:]):
            with suppress(*FAILURES):
                if len(chain.sides) == 1 or _is_a_spoken_sum(chain):
                    self._note_words(chain, following)
                else:
                    (self._note_law if chain.sides[-1].sign == "~" else self._note_equation)(chain)

    def place(self, chain: Chain) -> int:
        """Among the chains. One that was cut from another has that one's place."""
        return self._places.get(id(chain.sides[0]), len(self._places))

    def updated(self) -> Letters:
        """With each letter of the prior standing for what the submission has made of it, as by a = a + y."""
        later = copy(self)
        later._is_updated = True
        return later

    def language(self, chain: Chain) -> Language:
        if chain not in self._languages:
            sizes = {
                name: Symbol("n") for name in "xyXY" if self.key.samples and name not in self.key.letters
            }
            sizes |= {
                n: size for name, size in self.key.samples.items() for n in (name, self._other_case(name))
            }
            sizes |= {n: sizes[own.name] for n, own in self.restated.items() if str(own) in self.key.samples}
            vectors = (x for law, plate in self.key.model.factors for x in law.variables if index_of(x))
            sizes = {vector_of(x): Symbol("K") for x in vectors} | sizes
            self._languages[chain] = Language(chain, sizes, {}, self.key.settings)
            self._languages[chain].declared |= self.key.letters & {"e", "pi"}
        return self._languages[chain]

    def _other_case(self, name: str) -> str:
        return name if name.swapcase() in self.key.letters else name.swapcase()

    def side(self, chain: Chain, k: int) -> Expr | None:
        with suppress(*FAILURES):
            text = _HAT_ON_A_SQUARE.sub(r"\\hat{\1}^2", _INVERSE_CDF.sub(r"Q\1", chain.sides[k].text))
            return self.language(chain).first(
                _SLASH_FOR_BAR.sub(r"\1|", text) if self.key.model.events else text
            )
        return None

    def laws(self, chain: Chain, text: str) -> list[Distribution]:
        """A family as typed, under each convention that it leaves open, the most usual first."""
        if (chain, text) not in self._laws:
            self._laws[chain, text] = self._read_laws(chain, self._in_full(chain, text))
        return self._laws[chain, text]

    def _in_full(self, chain: Chain, text: str) -> str:
        """After `θ | y ~`, the initial B or G is the family of the posterior, if that starts so."""
        name = re.match(r"(.*?)(?=(?:\\left)?\()|", text)
        short = re.sub(r"\\(?:math|text)\w*|\W", "", name[0]) if name else ""
        is_posterior = chain.sides[-1].sign == "~" and re.search(r"\||\\mid", chain.sides[0].text)
        known = (q.law.name for q in self.key.questions if q.law and q.law.name and short and is_posterior)
        if not name or not (whole := next((family for family in known if family.startswith(short)), None)):
            return text
        return (rf"\text{{{whole}}}" if chain.formula.latex else whole) + text[name.end() :]

    def _read_laws(self, chain: Chain, text: str) -> list[Distribution]:
        language, sentence = self.language(chain), chain.formula.sentence
        if chain.sides[-1].sign != "~" and re.match(r"(?:\\\w+\{|\\)?exp\b", text):
            return []
        with suppress(*FAILURES):
            prefix = r"X \sim " if chain.formula.latex else "X ~ "
            node = language.tree(prefix + text)
            spellings = conventions(node.source, node.children[1].items()[0], sentence, self.key.settings)[0]
            nodes = (language.tree(spelling).children[1].items()[0] for spelling in spellings)
            laws = [Laws(language.reader(), Facts()).distribution(node, POINT) for node in nodes]
            said = spread_named(chain.formula.text.characters) or spread_stated(sentence)
            return [law for law in laws if law.arguments[-1].keyword == said] or laws
        return []

    def _note_law(self, chain: Chain) -> None:
        """`Y ~ Gamma(α, β)` renames the problem's one gamma variable and its arguments."""
        laws, language = self.laws(chain, chain.sides[-1].text), self.language(chain)
        head = language.tree(chain.sides[0].text)
        subject = language.reader().variable(head.children[0].children[0] if head.kind == "given" else head)
        alike = [d for d, _ in self.key.model.factors if laws and d.name == laws[0].name]
        named = [d for d in alike if folded(vector_of(d.variable)).lower() == vector_of(subject).lower()]
        if len(named or alike) != 1:
            return
        (stated,) = named or alike
        is_prior = self.key.random.isdisjoint(map(vector_of, stated.letters))
        if is_prior and (head.kind == "given" or "posterior" in lead_in(chain.formula)):
            return
        law = next((d for d in laws if d.arguments[-1].keyword == stated.arguments[-1].keyword), laws[0])
        pairs = [*zip((value for _, value in law.arguments), respelt(stated, law) or (), strict=False)]
        if all(self.unknown(own) or self.translated(own, chain) == value for own, value in pairs):
            for own, value in (*pairs, (subject, Symbol(vector_of(stated.variable)))):
                own, value = (own.base, power(value, S.Half)) if own.is_Pow and own.exp == 2 else (own, value)
                if own.is_Symbol and self.unknown(own):
                    self.restated.setdefault(vector_of(own), value)

    def contradicts(self, chain: Chain, otherwise: bool) -> bool:
        """Whether `X ~ ...` gives a variable of the problem another family, as the next exercise may."""
        subject, laws = self.side(chain, 0), self.laws(chain, chain.sides[-1].text)
        own = self.translated(subject, None) if subject is not None else None
        stated = (d.name for d, _ in self.key.model.factors if d.variable == own and d.name and laws)
        return next((name != laws[0].name for name in stated), otherwise)

    def _note_equation(self, chain: Chain) -> None:
        """`S = Σy` defines a letter, and `P(+ | D) = 0.9` renames an event if the problem has that fact."""
        head, last = self.side(chain, 0), self.side(chain, -1)
        if head is None or last is None:
            return
        is_equation = all(side.sign in ("=", ":=", "≈") for side in chain.sides[1:])
        if head.is_Symbol and not last.has(Quantity) and head != last:
            is_reused = (
                not self.unknown(head)
                and head.name not in self.key.random - self.key.samples.keys()
                and is_equation
            )
            if is_reused or last.has(head) or head.name in self.restated:
                self.updates[head] = last
        if not is_equation:
            return
        for side, other in ((head, last), (last, head)) if not Tuple(head, last).has(Quantity) else ():
            fresh = [
                name
                for name in self.unknown(side)
                if Symbol(name) not in self.definitions and name not in self.restated
            ]
            for letter, value, _, is_solved in implied(side, other, chain):
                if letter.is_Symbol and self.unknown(letter) and (not is_solved or fresh == [letter.name]):
                    self.definitions.setdefault(letter, []).append((chain, value))
                    return
        if isinstance(head, Quantity) and self.unknown(head):
            for fact in (f for f in self.key.model.events if isinstance(f, Eq) and f.rhs == exactly(last)):
                new = dict(zip((s.name for s in ordered(head)), ordered(fact.lhs), strict=False))
                if renamed(head, new) == fact.lhs:
                    self.restated = {n: new[n] for n in self.unknown(head)} | self.restated

    def _note_words(self, chain: Chain, following: Chain | None) -> None:
        """`Write $t$ for $Σy$`, or `let $t$ be the sum of the observations`."""
        letter, said = self.side(chain, 0), plain(chain.formula.after[:60])
        said = f"is the sum {said}" if _is_a_spoken_sum(chain) else said
        if letter is None or not letter.is_Symbol or not names(letter) or not self.unknown(letter):
            return
        if (
            following
            and said in ("for", "be", "denote", "denotes", "stand for")
            and len(following.sides) == 1
        ):
            if (value := self.side(following, 0)) is not None:
                self.definitions.setdefault(letter, []).append((chain, value))
        elif _TOTAL.match(said) and len(self.key.samples) == 1:
            ((name, size),) = self.key.samples.items()
            self.definitions.setdefault(letter, []).append(
                (chain, Total(element(name, "i"), Symbol("i"), size))
            )

    def unknown(self, expr: Basic) -> list[str]:
        return sorted(name for name in names(expr) if folded(name) not in self._spellings)

    def _meaning(self, name: str) -> Basic | None:
        if name in self.restated:
            return self.restated[name]
        if name == "gamma" and any(q.value.has(S.EulerGamma) for q in self.key.questions):
            return S.EulerGamma
        if square := self._spellings.get(folded(square_name(name))):
            return power(Symbol(square), S.Half)
        is_variable = name.swapcase() in self.key.random
        return Symbol(name.swapcase()) if is_variable else None

    def translated(
        self, expr: Basic, chain: Chain | None, guesses: Mapping[str, Basic] | None = None
    ) -> Basic:
        """With the definitions nearest above the chain written out, then the problem's letters and values."""
        if self._is_updated:
            expr = substitute(expr, {s: self.updates[s] for s in _letters_of(expr) if s in self.updates})
        for _ in range(6 if chain else 0):
            defined = {s: self._definition(s, chain) for s in _letters_of(expr) if s in self.definitions}
            expr = substitute(expr, defined)
        everything = {vector_of(s) for s in expr.atoms(Symbol)}
        new: dict[str, Basic] = {
            n: Symbol(own) for n in everything if (own := self._spellings.get(folded(n)))
        }
        new |= {n: value for n in everything - new.keys() if (value := self._meaning(n)) is not None}
        expr = renamed(expr, {**new, **(guesses or {})})
        return substitute(substitute(expr, self._sizes(expr)), self.key.model.values)

    def _sizes(self, expr: Basic) -> dict[Basic, Basic]:
        """A sum over a whole sample ends at its size, whatever letter is used for that."""
        return {
            statistic.size: self.key.samples[name]
            for statistic in expr.atoms(Statistic)
            for name in sorted(names(statistic) & self.key.samples.keys())
            if statistic.size.is_Symbol and self.unknown(statistic.size)
        }

    def with_variables(self, head: Basic) -> Basic:
        """With the random variables that the submission defines written out: Y, after Y = 3X + 2."""
        defined = {s: self.definitions[s][0][1] for s in head.free_symbols if s in self.definitions}
        functions = {
            s: value for s, value in defined.items() if s.name.isupper() and names(value) & self.key.random
        }
        return substitute(head, functions) if isinstance(head, Quantity) and not head.given else head

    def with_estimates(self, expr: Basic, question: Question) -> Basic:
        """In the estimate of one parameter, μ̂ is the key to the question about another."""
        others = {q.asked: q.value for q in self.key.questions if q is not question and q.kind == "mle"}
        asked = {s: self.translated(estimate(s), None) for s in expr.free_symbols if others}
        return substitute(expr, {s: others[q] for s, q in asked.items() if q in others})

    def _definition(self, letter: Symbol, chain: Chain | None) -> Expr:
        """A `where` straight after the formula counts as above it."""
        found = self.definitions[letter]
        here = self.place(chain) if chain else -1
        near = [value for c, value in found if self.place(c) <= here + 2 * c.aside]
        return near[-1] if near else found[0][1]

    def observed(self, expr: Basic) -> Basic:
        """With the values of the data."""
        model = self.key.model
        index = next((plate.index for _, plate in model.factors if plate), Symbol("i"))
        for own in {statistic.index for statistic in expr.atoms(Statistic)} - {index}:
            elements = (s for s in expr.atoms(Symbol) if index_of(s) == own.name)
            expr = substitute(expr, {own: index} | {s: element(vector_of(s), index) for s in elements})
        return substitute(
            expr, known_values(expr, model) | {x: v for x, v in model.observed.items() if x.is_Symbol}
        )

    def guesses(self, expr: Basic) -> Iterator[tuple[str, Symbol]]:
        """For a letter that nothing explains, the one letter of its kin that the expression lacks."""
        spare = {short: own for short, own in self._spellings.items() if own not in names(expr)}
        for name in self.unknown(expr):
            kin = {k for group in _KIN if folded(name) in group.split() for k in group.split()} & spare.keys()
            if len(kin) == 1:
                yield name, Symbol(spare[kin.pop()])
