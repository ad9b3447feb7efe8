"""Whether two expressions are equal."""

from __future__ import annotations

from dataclasses import replace

from sympy import Basic, Expr
from sympy.core.relational import Relational

from symbayes.algebra.conditions import Condition
from symbayes.algebra.publish import adopt
from symbayes.api.subjects import handed_back
from symbayes.distributions.distribution import Distribution
from symbayes.distributions.inputs import Reader
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.questions.claims import claim
from symbayes.questions.derivation import Derivation

_RELATIONS = ("=", "!=", "<", "<=", ">", ">=")


def verify(lhs: object, rhs: object, *assumptions: Basic, relation: str = "=") -> Derivation:
    """Test a claim. Its `result` is True, False with a `counterexample`, or None if it cannot be decided.

    Either side may be a derivation, whose model then applies. Symbols are real, and satisfy their own SymPy
    assumptions and any inequalities given after the two sides.
    """
    if relation not in _RELATIONS:
        raise InputError(f"The relation is one of {', '.join(_RELATIONS)}, not {relation!r}.")
    derived = next((side for side in (lhs, rhs) if isinstance(side, Derivation)), None)
    if derived is rhs and isinstance(lhs, Distribution):
        lhs, rhs = rhs, lhs
    model = derived.model if derived else Model()
    reader = Reader(model.facts, tuple(derived.symbols.values()) if derived else ())
    left, right = (_side(side, derived, reader) for side in (lhs, rhs))
    if isinstance(left, Distribution) or (
        isinstance(right, Distribution) and not (derived and isinstance(derived.answer, Distribution))
    ):
        raise InputError("A distribution can be compared with a derivation of one, such as a posterior.")
    for assumption in assumptions:
        if not isinstance(assumption, Relational):
            raise InputError(
                f"An assumption is an inequality in plain symbols, such as a > 2, not {assumption}."
            )
        reader.facts = reader.facts.given(Condition.of(adopt(assumption)[0]))
    random = [x for factor in model.factors for x in factor.distribution.variables]
    model = replace(model, facts=model.facts & reader.facts.without(*random))
    relation = "~" if isinstance(right, Distribution) else relation
    return handed_back(claim(model, left, right, relation), reader.symbols)


def _side(side: object, derived: Derivation | None, reader: Reader) -> Expr | Distribution:
    if isinstance(side, Derivation):
        if side is derived:
            return side.question
        reader.facts &= side.facts
        return side.answer
    return side if isinstance(side, Distribution) else reader.expression(side, "Each side")
