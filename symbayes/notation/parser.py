"""One Pratt parser for plain text, Unicode and LaTeX.

From loosest to tightest: arrows, `~`, `;`, the bar, commas, `or`, `and`, `not`, relations, `..` and `:`,
sums, products, signs, then powers and the other postfixes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from symbayes.notation import atoms, shapes
from symbayes.notation.cursor import STARTS_FACTOR, Cursor
from symbayes.notation.dots import in_a_list
from symbayes.notation.misreadings import NO_REMAINDER
from symbayes.notation.reading import AMBIGUITIES, Reading
from symbayes.notation.runs import resolve
from symbayes.notation.syntax import DEEPEST_NESTING, Node, NotationError, tree
from symbayes.notation.tokens import is_latex, tokenize
from symbayes.notation.vocabulary import (
    ALSO_QUANTITIES,
    AND,
    BRACKETLESS,
    FUNCTIONS,
    GREEK,
    NOT,
    OF_A_VARIABLE,
    OR,
    RANGE,
    RELATION,
    RELATIONS,
    SUM,
)

_BINDING = {"or": OR, "and": AND, "..": RANGE, ":": RANGE, "+": SUM, "-": SUM} | dict.fromkeys(
    RELATIONS, RELATION
)


def parse(text: str, reading: Reading | None = None) -> Node:
    """The tree of an expression, a statement or a chain of relations."""
    return Parser.of(text, reading or Reading()).whole()


def readings(text: str, reading: Reading | None = None) -> Iterator[Node]:
    """Every distinct tree that the text may mean, the likeliest first."""
    reading = reading or Reading()
    first = Parser.of(text, reading)
    found = [first.whole()]
    yield found[0]
    doubts = [doubt for doubt in AMBIGUITIES if doubt in first.doubts and doubt not in reading.choices]
    for answers in product(*((None, *AMBIGUITIES[doubt]) for doubt in doubts)):
        choices = {doubt: answer for doubt, answer in zip(doubts, answers, strict=True) if answer}
        try:
            other = parse(text, replace(reading, choices={**reading.choices, **choices}))
        except NotationError:
            continue
        if other not in found:
            found.append(other)
            yield other


class Parser(Cursor):
    def __init__(self, text: str, tokens: Sequence[Node], latex: bool, reading: Reading) -> None:
        super().__init__(resolve(tokens, latex, reading.quantities | reading.functions), text)
        self.latex, self.reading = latex, reading
        self.doubts: set[str] = set()
        self.depth = 0
        self.in_bars = self.in_integral = False
        self.summed: str | None = None

    @staticmethod
    def of(text: str, reading: Reading) -> Parser:
        latex = is_latex(text) if reading.latex is None else reading.latex
        return Parser(text, tokenize(text, latex), latex, reading)

    def choice(self, doubt: str, likeliest: str) -> str:
        self.doubts.add(doubt)
        return self.reading.choices.get(doubt, likeliest)

    def unexpected(self) -> NotationError:
        if self.next.kind == "finish":
            return self.next.error(
                "Something is missing at the end." if self.at else "There is nothing here."
            )
        return self.next.error(f"{self.next.typed} was not expected here.")

    def deepen(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise self.next.error(f"This is nested deeper than the limit of {DEEPEST_NESTING} levels.")

    # Statements and lists

    def whole(self) -> Node:
        self.accept("implies")
        statements = [self.statement()]
        while self.accept("implies"):
            statements.append(self.statement())
        if self.next.kind != "finish":
            raise self.unexpected()
        return shapes.joined("implies", statements)

    def statement(self) -> Node:
        pieces = [self.conditional("given", "|")]
        if self.next.kind == "~":
            return self.laws(pieces[0])
        while self.accept(";"):
            pieces.append(self.conditional("given", "|"))
        return shapes.independence(shapes.joined("pieces", pieces))

    def laws(self, subject: Node) -> Node:
        """In `X ~ A, Y ~ B`, the item before the second ~, or before its bar, belongs to it."""
        laws = []
        while self.accept("~"):
            items, following = self.listing(",", ";"), subject
            if len(items) > 1 and self.next.kind in ("~", "|", "given"):
                following = items.pop()
                if self.accept("|", "given"):
                    following = tree("given", tree("list", following), tree("list", *self.listing(",")))
            laws.append(tree("~", subject, shapes.joined("list", items)))
            if following is subject:
                return shapes.joined("laws", laws)
            subject = following
        raise self.unexpected()

    def conditional(self, *bars: str) -> Node:
        items = self.listing(",")
        if not self.accept(*bars):
            return shapes.joined("list", items)
        return tree("given", tree("list", *items), tree("list", *self.listing(",", ";", *bars[2:])))

    def listing(self, *separators: str) -> list[Node]:
        items = [self.expression()]
        while self.accept(*separators) or self.next.kind == "otherwise":
            if self.next.kind in ("row", "end"):
                break
            if self.next.kind not in separators:
                items.append(self.accept("otherwise") or self.expression())
        return in_a_list(items)

    # Operators

    def expression(self, weakest: int = OR) -> Node:
        if weakest <= NOT and (sign := self.accept("not", "!", "~")):
            self.deepen()
            left = tree("not", self.expression(NOT), over=[sign])
            self.depth -= 1
        else:
            left = self.term()
        while (binding := _BINDING.get(self.next.kind, 0)) >= weakest:
            operands, signs = [left], []
            while _BINDING.get(self.next.kind) == binding:
                sign = self.take()
                signs.append(sign.kind)
                operand = self.expression(binding + 1)
                operands.append(tree("negate", operand, over=[sign]) if sign.kind == "-" else operand)
            left = shapes.operation(signs, operands)
        return left

    def term(self) -> Node:
        if self.next.kind in ("+", "-") and self.starts_operand(1):
            return self.signed(self.term)
        factors = [self.factor()]
        while True:
            if self.next.kind in ("*", "/") and not self.ends_body(1):
                divides = self.take().kind == "/"
                factors.append(tree("reciprocal", self.divisor(factors[-1])) if divides else self.factor())
            elif self.juxtaposed():
                if self.next.kind == "number" == factors[-1].kind and self.last.kind == "number":
                    raise self.next.error("Two numbers stand side by side. Put * or a comma between them.")
                factors.append(self.factor())
            elif self.next.kind == "|" and self.peek().kind in ("_", "^") and not self.in_bars:
                self.take()
                factors = [self.evaluated(shapes.joined("multiply", factors))]
            else:
                return shapes.joined("multiply", factors)

    def signed(self, operand: Callable[[], Node]) -> Node:
        sign = self.take()
        self.deepen()
        node = operand()
        self.depth -= 1
        return tree("negate", node, over=[sign]) if sign.kind == "-" else node

    def starts_operand(self, ahead: int) -> bool:
        kind = self.peek(ahead).kind
        return kind in STARTS_FACTOR or kind in ("+", "-") or (kind == "|" and self.bar_opens(ahead))

    def juxtaposed(self) -> bool:
        if self.next.kind == "|":
            return not self.in_bars and self.bar_opens()
        return self.next.kind in STARTS_FACTOR and not self.ends_body(0)

    def ends_body(self, ahead: int) -> bool:
        """An integrand stops at its differential, and a summand at the next sum over the same index."""
        token = self.peek(ahead)
        if token.kind in ("sum", "product") and self.summed is not None:
            script = self.tokens[self.at + ahead + 1 : self.at + ahead + 4]
            index = next((t.text for t in script if t.kind == "name"), "") if script[0].kind == "_" else ""
            return index == self.summed
        following = self.peek(ahead + 1).kind
        return (
            self.in_integral
            and token.text == "d"
            and (following == "name" or (following == "(" and token.typed != "d"))
        )

    def divisor(self, dividend: Node) -> Node:
        factors = [self.factor()]
        if self.juxtaposed():
            idiom = factors[0].kind == "number" != dividend.kind and self.next.kind == "name"
            idiom = idiom and self.next.text != "e" and self.next.text not in FUNCTIONS
            if self.reading.strict and not idiom and not self.spaced():
                raise self.next.error("Is this under the slash or beside it? Write a/(b*c) or (a/b)*c.")
            if self.choice("slash", "long" if idiom and not self.spaced() else "short") == "long":
                while self.juxtaposed() and ("slash" in self.reading.choices or not self.spaced()):
                    factors.append(self.factor())
        return shapes.joined("multiply", factors)

    def factor(self) -> Node:
        """An atom with its postfixes."""
        if self.next.kind in ("+", "-") and self.starts_operand(1):
            return self.signed(self.factor)
        outer = self.depth
        self.deepen()
        node = atoms.atom(self)
        while (longer := self.postfix(node)) is not None:
            node = longer
            self.deepen()
        self.depth = outer
        return node

    def postfix(self, node: Node) -> Node | None:
        kind = self.next.kind
        if kind == "_" and node.kind == "group" and node.text != "{}":
            return self.evaluated(node.bare())
        if kind == "_":
            return self.subscripted(node)
        if kind == "^":
            return self.raised(node)
        if kind in ("!", "%"):
            if kind == "!" == self.peek().kind:
                raise self.next.error("The double factorial is not read. Write it with gamma(...).")
            if (
                kind == "%"
                and self.reading.strict
                and (node.kind != "number" or self.peek().kind == "number")
            ):
                raise self.next.error(f"% is a percent sign, and follows a number. {NO_REMAINDER}")
            return tree("factorial" if kind == "!" else "percent", node, over=[self.take()])
        if kind == "'":
            return tree("accent", node, text="prime", over=[self.take()])
        if kind in ("+", "-") and node.kind in ("name", "index") and self.is_event_sign():
            return tree("accent", node, text=kind, over=[self.take()])
        if kind == "[" and self.is_element(node):
            items = atoms.group(self)
            return tree("index", node, *items.children, text="[", over=[items])
        if kind in ("(", "[", "{") and self.is_applied(node):
            return self.call(node)
        if node.kind in ("name", "index") and self.is_bracketless(node):
            return self.call(node)
        return None

    def is_event_sign(self) -> bool:
        """The sign in D+ has nothing to add."""
        return not self.starts_operand(1) and self.peek().kind != "finish" and not self.spaced()

    # Scripts

    def script(self) -> Node:
        """What follows `_`, or `^` in LaTeX: one token, or braces."""
        if self.next.kind == "number" and self.latex and len(self.next.text) > 1:
            return self.take_digit() if self.choice("digits", "all") == "one" else self.take()
        if self.next.kind in ("+", "-") and self.starts_operand(1):
            return self.signed(self.script)
        self.deepen()
        node = atoms.atom(self)
        self.depth -= 1
        return node

    def subscripted(self, base: Node) -> Node:
        self.take()
        plain = not self.latex and base.typed.isascii() and self.last.typed == "_" and self.next.kind != "{"
        below = self.script()
        subscripts = below.children if below.kind == "group" and below.text == "{}" else (below,)
        if base.kind == "power":
            inner = tree("index", base.children[0], *subscripts, text="_{")
            return tree("power", inner, base.children[1], over=[self.last])
        return tree("index", base, *subscripts, text="_" if plain else "_{", over=[self.last])

    def raised(self, base: Node) -> Node:
        self.take()
        if mark := self.mark():
            if mark in "+-" and base.kind == "group" and len(base.children) == 1:
                part = base.children[0] if mark == "+" else tree("negate", base)
                name, zero = self.last.become("name", "max"), self.last.become("number", "0")
                return tree("call", name, part, zero, text="(", over=[base])
            return tree("accent", base, text=mark, over=[self.last])
        exponent = self.script() if self.latex or self.next.kind == "{" else self.plain_exponent()
        runs_on = self.next.kind == "name" and not self.spaced() and self.last.kind in ("name", "number")
        if self.reading.strict and base.text == "e" and runs_on and not self.latex:
            raise self.next.error("Is this in the exponent or beside it? Write exp(a*x) or exp(a)*x.")
        if base.kind == "group" and base.text == "[]" and self.accept("_"):
            return shapes.bounded("evaluated", base.bare(), self.script(), exponent, self.last)
        functions = {*(FUNCTIONS - ALSO_QUANTITIES - {"gamma"}), "Phi", *self.reading.functions}
        if shapes.stem(base) in functions and self.takes_argument(base):
            if repr(exponent) == "(negate 1)":
                return self.call(tree("accent", base, text="inverse", over=[self.last]))
            return tree("power", self.call(base), exponent)
        if base.kind == "multiply" and self.choice("power", "outside") == "inside":
            # The braces of {2e}^x do not show.
            return tree("multiply", *base.children[:-1], tree("power", base.children[-1], exponent))
        is_open = base.kind == "call" and len(base.children) == 2 and base.children[1].kind != "given"
        if is_open and self.choice("power", "outside") == "inside":
            head, argument = base.children
            return tree("call", head, tree("power", argument, exponent), text=base.text, over=[self.last])
        return tree("power", base, exponent, over=[self.last])

    def plain_exponent(self) -> Node:
        """In x^a(1 - x) the bracket is a factor, while x^y[i] and x^log(2) keep theirs."""
        if self.next.kind == "name" and self.peek().kind == "(" and self.next.text not in FUNCTIONS:
            return self.take()
        return self.factor()

    def mark(self) -> str | None:
        """A raised star, prime or sign, which belongs to the name."""
        braced = self.next.kind == "{" and self.peek(2).kind == "}"
        kind = self.peek(braced).kind
        if kind in ("*", "star", "'") or (kind in ("+", "-") and (braced or not self.starts_operand(1))):
            self.at += 3 if braced else 1
            return {"*": "star", "'": "prime"}.get(kind, kind)
        return None

    def limits(self) -> tuple[Node, Node]:
        found = dict.fromkeys("_^", self.last.become("absent"))
        while self.next.kind in found and found[self.next.kind].kind == "absent":
            sign = self.take().kind
            found[sign] = self.script()
        return found["_"], found["^"]

    def evaluated(self, body: Node) -> Node:
        self.deepen()
        return shapes.bounded("evaluated", body, *self.limits(), self.last)

    # Functions

    def is_element(self, node: Node) -> bool:
        name = shapes.stem(node)
        if name is None or self.spaced() or (name in FUNCTIONS and name not in GREEK):
            return False
        return not self.latex or self.bracket_is_lone()

    def is_applied(self, head: Node) -> bool:
        """Whether the bracket after a name holds its arguments, or is a factor as in p(1 - p)."""
        name = shapes.stem(head)
        if name is None:
            return False
        declared = name in self.reading.quantities
        if self.bracket_is_separated() or name in self.reading.functions:
            return self.next.kind != "{" or self.next.typed != "{" or name in ("P", "Pr", "I", "indicator")
        if name == "gamma" and head.typed != name:
            return False
        if name in FUNCTIONS:
            return (
                not (declared and name in ALSO_QUANTITIES and self.next.kind != "[") or self.bracket_is_lone()
            )
        if self.next.kind != "(":
            return False
        is_of_a_variable = head.kind == "index" and name in OF_A_VARIABLE and head.children[1].text.isupper()
        if is_of_a_variable or self.tokens[self.at - 2].kind == "~":
            return True
        if declared:
            return name == "p" and self.bracket_is_lone() and self.peek().kind != "number"
        if len(name.rstrip("0123456789")) > 1 and name not in GREEK:
            return True
        return self.choice("bracket", "call" if self.bracket_is_lone() else "product") == "call"

    def is_bracketless(self, head: Node) -> bool:
        name = shapes.stem(head)
        is_operator = name in ("E", "Var", "max", "min") and head.typed.startswith("\\")
        return (name in BRACKETLESS or is_operator) and self.juxtaposed()

    def takes_argument(self, head: Node) -> bool:
        return self.next.kind in ("(", "[") or self.is_bracketless(head)

    def call(self, head: Node) -> Node:
        if self.next.kind in ("(", "[", "{"):
            arguments = atoms.group(self)
            return tree("call", head, *arguments.children, text=arguments.text[0], over=[arguments])
        factors = [self.factor()]
        if (
            factors[0].kind == "power"
            and shapes.stem(head) == "E"
            and self.choice("power", "inside") == "outside"
        ):
            base, exponent = factors[0].children
            return tree("power", tree("call", head, base), exponent)
        while self.juxtaposed():
            simple = self.next.kind in ("name", "accent") and self.next.text not in FUNCTIONS
            if self.reading.strict and simple and self.spaced():
                raise self.next.error(f"Is this in the argument of {head.text}, or beside it? Put brackets.")
            if self.choice("function", "long" if simple and not self.spaced() else "short") == "short":
                break
            factors.append(self.factor())
        return tree("call", head, shapes.joined("multiply", factors))
