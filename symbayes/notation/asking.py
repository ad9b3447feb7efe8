"""Questions and claims, read against the model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.build import NOT_FINITE, substitute
from symbayes.algebra.contents import atoms, symbols_of
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.algebra.statistics import vector_of
from symbayes.distributions.distribution import Distribution
from symbayes.models.model import Model
from symbayes.notation.declarations import inside, mentions
from symbayes.notation.densities import density
from symbayes.notation.items import is_assertion
from symbayes.notation.laws import Laws
from symbayes.notation.names import squared
from symbayes.notation.reader import Reader
from symbayes.notation.scope import Scope, names_in
from symbayes.notation.statements import Statement, statements
from symbayes.notation.subjects import Declared
from symbayes.notation.syntax import Node, tree
from symbayes.notation.vocabulary import BY_LETTER, QUESTIONS

_WITH_A_CONSTANT = ("p", "likelihood", "loglikelihood", "jeffreys")
_CLAIMED = {"=", "!=", "<", "<=", ">", ">=", "≈", "∝"}


class Claim(NamedTuple):
    """`relation` is a comparison, `≈` or `∝`; or `~`, where the right side is a distribution."""

    lhs: Expr
    rhs: Expr | Distribution
    relation: str
    text: str | None = None


Question: TypeAlias = Expr | Claim


@dataclass(frozen=True, kw_only=True)
class _Asking(Reader):
    """A reader that checks each question as it meets it."""

    declared: Declared

    def value(self, node: Node) -> Expr:
        if self._is_of_variables(node):
            head, *arguments = node.children
            return self.value(node._replace(children=(head.become("name", "p"), *arguments)))
        found = super().value(node)
        if node.kind != "call" or not isinstance(found, Quantity):
            return found
        self.declared.check(found, node, mentions(node, self))
        given = [part for part in found.given if not self.declared.is_parameter(part)]
        return found if len(given) == len(found.given) else quantity(found.kind, *found.operands, given=given)

    def formula(self, node: Node) -> Expr:
        """A whole question, or one side of a claim."""
        found = self.value(node)
        self.declared.sorts(node, mentions(node, self)).check_formula(found)
        return found

    def comparison(self, sign: str, left: Node, right: Node) -> Basic:
        """A variable is finite, so X < ∞ is as true as 0 < ∞."""
        found = super().comparison(sign, left, right)
        if found.is_Relational and any(side in NOT_FINITE for side in found.args):
            return found.func(*(side if side in NOT_FINITE else S.Zero for side in found.args))
        return found

    def _is_of_variables(self, node: Node) -> bool:
        """P(θ | y) asks for a distribution, since θ is no event."""
        if node.kind != "call" or QUESTIONS.get(node.children[0].text) != "P":
            return False
        first, *others = node.children[1:]
        subjects = first.children[0].children if first.kind == "given" else (first, *others)
        are_names = all((squared(s) or s).kind in ("name", "index", "accent", "sample") for s in subjects)
        return are_names and all(self.declared.random & mentions(s, self).keys() for s in subjects)

    def unknown_call(self, node: Node) -> Expr:
        head, *arguments = node.children
        if head.text not in BY_LETTER:
            return super().unknown_call(node)
        return self.value(node._replace(children=(head._replace(text=BY_LETTER[head.text]), *arguments)))


def read_questions(node: Node, model: Model, scope: Scope, declared: Declared) -> list[Question]:
    """One item may ask several things: a chain of relations, or the full conditionals."""
    reader = _Asking(scope, declared=declared)
    if node.kind == "gibbs":
        return _full_conditionals(node, model)
    if is_assertion(node):
        claims = [claim for statement in statements(node) for claim in _claims(statement, model, reader)]
        return [_in_known_letters(claim, node, reader) for claim in claims]
    if node.kind == "given" or reader.name(node) in declared.random - _seen(model):
        node = _distribution_of(node)
    question = reader.formula(node)
    if question.is_Symbol:
        raise node.error("This is neither a statement such as X ~ Poisson(lam) nor a question such as E[X].")
    asked = atoms(question, Quantity)
    outside = names_in(substitute(question, dict.fromkeys(asked, Symbol(""))))
    if loose := outside & declared.random - _seen(model) - names_in(*(g for q in asked for g in q.given)):
        if _is_p_times_a_bracket(node):
            return [reader.value(_distribution_of(node.children[1].bare()))]
        name = min(loose)
        raise node.error(f"{name} is random. Ask about it, as in E[{name}], P({name} > 0) or p({name}).")
    if not asked and (new := names_in(question) - declared.stated) and declared.random:
        raise node.error(f"No statement has {min(new)}. A question has brackets, as in E[X^2] or Var[X].")
    return [question]


def _is_p_times_a_bracket(node: Node) -> bool:
    """p(X + Y) has the shape of a product, but as a whole question it can only mean a distribution."""
    return node.kind == "multiply" and [(c.kind, c.text) for c in node.children] == [
        ("name", "p"),
        ("group", "()"),
    ]


def _seen(model: Model) -> set[str]:
    return {*model.data, *names_in(*model.observed)}


def _full_conditionals(node: Node, model: Model) -> list[Question]:
    """p(v | all the others), for each variable that has children, or partners, and is not observed."""
    laws = [factor.distribution for factor in model.factors]
    parents = names_in(*(letter for law in laws for letter in law.letters))
    joint = names_in(*(x for law in laws if len(law.variables) > 1 and not law.tied for x in law.variables))
    variables = {
        vector_of(x): x if plate else Symbol(vector_of(x))
        for law, plate in model.factors
        for x in law.variables
    }
    unknown = [name for name in variables if name in (parents | joint) - _seen(model)]
    if not unknown:
        raise node.error("There are no full conditionals: no unobserved variable is a parameter of another.")
    return [
        quantity("p", variables[name], given=[Symbol(other) for other in variables if other != name])
        for name in unknown
    ]


def _claims(statement: Statement, model: Model, reader: _Asking) -> Iterator[Claim]:
    node = statement.node
    if statement.kind == "law" or (statement.kind != "fact" and statement.rows[0].clauses):
        yield _claim_of_distribution(statement, model, reader)
    elif node.kind == "relation" and _CLAIMED.issuperset(node.text.split()):
        sides = pairwise(map(reader.formula, node.children))
        yield from (Claim(lhs, rhs, sign) for sign, (lhs, rhs) in zip(node.text.split(), sides, strict=True))
    else:
        raise node.error("A claim is one relation, such as Var[X] = a/b^2. State its conditions before it.")


def _in_known_letters(claim: Claim, node: Node, reader: _Asking) -> Claim:
    """Var[X] = npq is not wrong: nothing says what q is."""
    lhs, rhs, relation, _ = claim
    declared, places = reader.declared, mentions(node, reader)
    if isinstance(rhs, Distribution):
        for argument in (value for _, value in rhs.arguments if not rhs.simplex and len(rhs.variables) == 1):
            declared.sorts(node, places).check_formula(argument)
    elif relation == "=" and isinstance(lhs, Quantity) and lhs.kind not in _WITH_A_CONSTANT:
        known = {*declared.stated, *declared.random, *declared.events, *names_in(lhs)}
        bound = {vector_of(x) for x in symbols_of(rhs) - rhs.free_symbols}
        if name := min((names_in(rhs) - known - bound) & places.keys(), default=None):
            raise places[name].error(f"No statement has {name}. Say what it is first, as in q = 1 - p.")
    return claim._replace(text=node.typed)


def _claim_of_distribution(statement: Statement, model: Model, reader: Reader) -> Claim:
    about = tree("list", *statement.subjects)
    if statement.given:
        about = tree("given", about, tree("list", *statement.given))
    reader, _ = inside(statement._replace(aliases=()), reader)
    lhs = reader.value(_distribution_of(about))
    variables = [x for x in lhs.operands if x.is_Symbol]
    if statement.kind == "law":
        x = variables[0] if len(lhs.operands) == len(variables) == 1 else None
        return Claim(lhs, Laws(reader, model.facts).distribution(statement.body, x), "~")
    own = tuple(alias for alias in statement.aliases if alias[1] in statement.subjects)
    reader, _ = inside(statement._replace(aliases=own), reader)
    return Claim(lhs, density(reader, statement, variables, model.facts), "~")


def _distribution_of(node: Node) -> Node:
    return tree("call", node.become("name", "p"), *node.items(), text="(")
