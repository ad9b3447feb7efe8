"""The distributions and definitions of a problem, parents first, and the facts that they bring."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sympy import Basic, Expr, S, Symbol

from symbayes.algebra.conditions import Support
from symbayes.algebra.contents import symbols_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import element, index_of, vector_of
from symbayes.distributions.constraints import Constraints
from symbayes.distributions.distribution import Distribution
from symbayes.models.model import Factor, Plate
from symbayes.notation.declarations import inside
from symbayes.notation.densities import density
from symbayes.notation.laws import Laws
from symbayes.notation.names import squared
from symbayes.notation.parents import on_parameters
from symbayes.notation.reader import Reader
from symbayes.notation.regions import regions
from symbayes.notation.scope import loose_elements
from symbayes.notation.statements import Statement
from symbayes.notation.syntax import Node, blaming
from symbayes.notation.values import assignment


@dataclass
class Factors:
    """`facts` are about the parameters, and `ranges` about the variables.

    Definitions, and the tied components of vectors, go into the scope's values, so that later statements
    are written in the factors' own variables.
    """

    reader: Reader
    facts: Facts
    ranges: Facts = field(default_factory=Facts)
    factors: list[Factor] = field(default_factory=list)
    definitions: dict[Symbol, Expr] = field(default_factory=dict)
    supports: dict[Symbol, list[Support]] = field(default_factory=dict)

    def define(self, statement: Statement) -> None:
        reader, plate = inside(statement, self.reader)
        left, right = statement.body.children
        symbol, formula = assignment(left, right, reader)
        self._check_elements([formula], plate, right)
        self.definitions[symbol] = reader.scope.values[symbol] = formula
        reader.scope.order[symbol] = None

    def add(self, statement: Statement) -> None:
        reader, plate = inside(statement, self.reader)
        variables = [self._variable(subject, reader, plate) for subject in statement.subjects]
        if len(set(variables)) < len(variables):
            raise statement.subjects[-1].error("This variable is named twice.")
        known = self.facts & self.ranges
        if statement.kind == "law":
            built = law(statement, variables, reader, known)
        else:
            built = density(reader, statement, variables, known)
        needs = built.facts
        if plate:
            if built.simplex or built.tied:
                raise statement.node.error("A sample of vectors is not read. State one vector of totals.")
            stem = vector_of(variables[0])
            others = (*symbols_of(plate.size), *(x for x in built.letters if x not in variables))
            if stem in map(vector_of, others):
                raise statement.node.error(f"The sample {stem} depends on itself. Rename one of the two.")
            count = Constraints(known)
            if not (count.whole(plate.size) and count.positive(plate.size, soft=True)):
                raise (statement.plate or statement.node).error(f"A sample cannot have size {plate.size}.")
            needs &= count.facts
        self._note_vectors(built, variables[0].name, statement.body)
        if not built.simplex:
            held = [
                e
                for formula, supports in built.pieces
                for e in (formula, *(x for s in supports for x in s[:2]))
            ]
            self._check_elements(held, plate, statement.body)
        with blaming(statement.body):
            needs = on_parameters(needs, self.supports, known)
        self.facts &= needs
        self.factors.append(Factor(replace(built, facts=needs), plate))
        self._note_supports(built)

    def _variable(self, node: Node, reader: Reader, plate: Plate | None) -> Symbol:
        root = squared(node)
        if not root and node.bare().kind not in ("name", "index", "accent"):
            raise node.error("Only a name can have a distribution. For log(X), write Z ~ ... and X = exp(Z).")
        x = reader.scope.values[reader.variable(root)].base if root else reader.variable(node)
        if plate and index_of(x) != plate.index.name:
            raise node.error(f"The variable needs the statement's index: {vector_of(x)}[{plate.index}].")
        if not plate and index_of(x) and not index_of(x).isdigit():
            raise node.error(f"Give this variable a name of its own, such as {vector_of(x)}_new.")
        for other in (*self.supports, *reader.scope.values):
            apart = other != x and index_of(x).isdigit() and index_of(other).isdigit()
            if vector_of(other) == vector_of(x) and not apart:
                raise node.error(
                    f"{vector_of(x)} is declared already. To test a claim, put it last or after check."
                )
        reader.scope.order[x] = None
        return x

    def _note_vectors(self, built: Distribution, name: str, place: Node) -> None:
        """A random vector is a vector for the statements after it, and so is an argument with elements."""
        scope = self.reader.scope
        if built.simplex:
            plate = Plate(built.simplex.index, built.simplex.size)
        elif built.tied:
            plate = Plate(Symbol("k"), S(len(built.variables) + 1))
            scope.values |= dict(built.tied)
        else:
            if name in scope.vectors:
                raise place.error(
                    f"{name} has an index elsewhere, so it needs one here: {name}[i] ~ ..., i = 1..n."
                )
            return
        if built.variable != element(name, index_of(built.variable)):
            return
        scope.vectors[name] = plate
        if built.simplex:
            scope.vectors |= {vector_of(s): plate for s in built.letters if index_of(s) == plate.index.name}

    def _note_supports(self, built: Distribution) -> None:
        for place, x in enumerate(built.variables):
            self.supports[x] = [piece.supports[place] for piece in built.pieces] or [built.support]
            if len(self.supports[x]) == 1:
                self.ranges = self.ranges.within(x, self.supports[x][0])

    def _check_elements(self, formulas: Sequence[Basic], plate: Plate | None, place: Node) -> None:
        if self.reader.scope.vectors:
            letters = {symbol.name for formula in formulas for symbol in symbols_of(formula)}
            for name in sorted(letters & self.reader.scope.vectors.keys()):
                raise place.error(
                    f"{name} has several values. Pick one, as in {name}[1], or take sum({name})."
                )
        for symbol in sorted({s for formula in formulas for s in loose_elements(formula)}, key=str):
            if plate is None or index_of(symbol) != plate.index.name:
                raise place.error(f"{symbol} has an index that this statement does not run over.")
            size = self.reader.scope.vectors.get(vector_of(symbol), plate).size
            if size != plate.size:
                raise place.error(
                    f"{vector_of(symbol)} has size {size}, but this statement runs to {plate.size}."
                )


def law(statement: Statement, variables: list[Symbol], reader: Reader, known: Facts) -> Distribution:
    """The distribution after a `~`. A range written after it must be the family's own."""
    for item in statement.given:
        if item.kind == "relation" and not any(
            item.children[0] is variable for _, variable in statement.aliases
        ):
            raise item.error("Give one distribution for every value, as in Y | X ~ Bernoulli(0.1 + 0.8*X).")
    built = Laws(reader, known).distribution(statement.body, variables[0] if len(variables) == 1 else None)
    if len(variables) > 1:
        if len(variables) != len(built.variables) + len(built.tied):
            raise statement.body.error(f"This is not a distribution of {len(variables)} components.")
        with blaming(statement.body):
            built = built.at(*variables[:-1])
        built = replace(built, tied=((variables[-1], built.tied[0][1]),))
    if clauses := statement.rows[0].clauses:
        granted = (known & built.facts).within(built.variable, built.support)
        found = regions(reader, clauses)
        if len(found) > 1 or not all(granted.decide(condition) for condition in found[0].conditions):
            raise clauses[0].error(
                "This is not the family's own range. To restrict it, use Truncated(..., a, b)."
            )
    return built
