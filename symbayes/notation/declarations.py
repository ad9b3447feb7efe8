"""What each name in a problem is, as far as that shows before anything is worked out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from string import digits

from sympy import S, Symbol

from symbayes.algebra.build import power
from symbayes.algebra.contents import symbols_of
from symbayes.distributions import family as families
from symbayes.distributions.spelling import names_an_sd
from symbayes.models.model import Plate
from symbayes.notation.calls import OF_A_PARAMETER
from symbayes.notation.capitals import name_values
from symbayes.notation.items import Items
from symbayes.notation.laws import call_of
from symbayes.notation.names import square_name, squared, unbarred, written
from symbayes.notation.reader import INDEX_LETTERS, Reader
from symbayes.notation.scope import Scope
from symbayes.notation.statements import Statement, is_range, subscript_letters
from symbayes.notation.syntax import Node
from symbayes.notation.vocabulary import QUESTIONS

_OF_A_PROBABILITY = ("Bernoulli", "Binomial", "Geometric", "NegativeBinomial", "Categorical", "Multinomial")


def declare(items: Items, scope: Scope) -> list[Statement]:
    """Fill the scope with the problem's names and samples; give the statements, each with its plate."""
    reader = Reader(scope)
    statements = name_values(items, scope)
    # What was typed in plain text keeps its spelling, whichever item comes first.
    for node in (part for item in items.trees for part in item.walk()):
        if node.kind in ("name", "index") and node.typed == written(node):
            scope.name(node.typed)
    statements = _with_plates(statements)
    _declare_samples(statements, reader)
    statements = [_with_capital(statement, statements, items.asked, reader) for statement in statements]
    subjects = (subject for statement in statements for subject in statement.subjects)
    for root in filter(None, (*map(squared, subjects), *_estimated_squares(items.asked))):
        letter = reader.variable(root)
        square = Symbol(scope.name(square_name(letter.name)))
        scope.values[letter], scope.order[square] = power(square, S.Half), None
    for statement in statements:
        scope.declared.update(filter(None, map(reader.name, _declared_by(statement, reader))))
    return statements


def _estimated_squares(asked: Sequence[Node]) -> list[Node]:
    """The σ of fisher(σ²), unless another question is about σ itself. Other letters might be negative."""
    calls = (part for node in asked for part in node.walk() if part.kind == "call")
    about = (call for call in calls if QUESTIONS.get(call.children[0].text) in OF_A_PARAMETER)
    parameters = [p for call in about for a in call.children[1:] for p in a.items("given")[0].items()]
    roots = [root for root in map(squared, parameters) if root and written(root)]
    spreads = (root for root in roots if names_an_sd(Symbol(written(root) or "")))
    return [root for root in spreads if written(root) not in map(written, parameters)]


def _declared_by(statement: Statement, reader: Reader) -> Iterator[Node]:
    yield from () if statement.plate else statement.subjects
    body = statement.body
    if statement.kind == "fact" and body.kind == "relation":
        first = next((side for side in body.children if any(n.kind == "name" for n in side.walk())), body)
        if first.text in ("e", "pi"):
            yield first
    elif statement.kind == "law" and (parts := call_of(body)) and (family := families.find(parts[1])):
        for argument in (*parts[2], *parts[3].values()):
            is_pi = argument.text == "pi" and family.name in _OF_A_PROBABILITY
            if is_pi or (argument.text == "e" and family.name != "Uniform"):
                yield argument


def _with_plates(statements: list[Statement]) -> list[Statement]:
    """`i = 1..n`, alone or in any statement, serves the statements that use i and give it no range."""
    letters = {letter for statement in statements for letter in subscript_letters(statement.node)}
    alone = [
        s for s in statements if s.kind == "fact" and is_range(s.body) and s.body.children[0].text in letters
    ]
    ranges = [*(s.body for s in alone), *(s.plate for s in statements if s.plate)]
    completed = []
    for statement in (s for s in statements if s not in alone):
        leaders = statement.subjects or (statement.body.children if statement.body.kind == "relation" else ())
        for leader in (node for node in leaders if node.kind == "index" and not statement.plate):
            letter = leader.children[1].text
            fitting = {r.children[1].typed: r for r in ranges if r.children[0].text == letter}
            if len(fitting) == 1:
                statement = statement._replace(plate=fitting.popitem()[1])
            elif statement.subjects and (
                letter in INDEX_LETTERS[:2] or (leader.text == "[" and letter.isalpha())
            ):
                raise leader.error(f"Over what does {letter} run? Add `, {letter} = 1..n` to this statement.")
        completed.append(statement)
    return completed


def _declare_samples(statements: Sequence[Statement], reader: Reader) -> None:
    """Statements of one size that share a sample share an index too, whatever letters they use."""
    plated = [(s, s.plate, _indexed(s, s.plate.children[0].text, reader)) for s in statements if s.plate]
    shared: dict[object, Symbol] = {}
    for statement, clause, names in sorted(plated, key=lambda entry: entry[0].kind == "fact"):
        first, size = reader.ends(clause.children[1].bare())
        if first != 1 or size is S.Infinity:
            raise clause.error(f"An index runs from 1 to a finite size: {clause.children[0].text} = 1..n.")
        index = Symbol(clause.children[0].text)
        if any(other is not statement and not others.keys().isdisjoint(names) for other, _, others in plated):
            index = shared.setdefault(size, index)
        own = {reader.name(subject.children[0]) for subject in statement.subjects if subject.kind == "index"}
        for name in names:
            if name in own or name not in reader.scope.vectors:
                reader.scope.vectors[name] = Plate(index, size)


def _indexed(statement: Statement, letter: str, reader: Reader) -> dict[str, None]:
    """The names that carry this index."""
    nodes = (part for top in (*statement.subjects, statement.node) for part in top.walk())
    holders = (n for n in nodes if (n.kind == "index" or n.text == "[") and n.children[1].text == letter)
    return dict.fromkeys(filter(None, (reader.name(holder.children[0]) for holder in holders)))


def _with_capital(
    statement: Statement, statements: Sequence[Statement], asked: Sequence[Node], reader: Reader
) -> Statement:
    """A density in x is that of X, where the rest of the problem speaks of X and not of x."""
    if statement.kind not in ("density", "kernel") or statement.aliases:
        return statement
    own = mentions(statement.node, reader)
    others = [name for other in statements if other is not statement for name in mentions(other.node, reader)]
    taken = {name for other in statements for name in provides(other, reader)}
    elsewhere = [*others, *(name for node in asked for name in mentions(node, reader))]
    subjects, aliases = [], []
    for subject in statement.subjects:
        small, capital = subject.text, subject.text.upper()
        is_letter = subject.kind == "name" and len(small.rstrip(digits)) == 1
        is_free = is_letter and not (capital in own or capital in taken)
        if (
            is_free
            and small not in others
            and next((n for n in elsewhere if n in (small, capital)), "") == capital
        ):
            aliases.append((subject, subject._replace(text=capital)))
        subjects.append(aliases[-1][1] if aliases and aliases[-1][0] is subject else subject)
    return statement._replace(subjects=tuple(subjects), aliases=tuple(aliases))


def mentions(node: Node, reader: Reader) -> dict[str, Node]:
    """The names in a tree, in order, each with its first place. An element mentions its sample."""
    found: dict[str, Node] = {}
    waiting = [node]
    while waiting:
        part = waiting.pop()
        if name := reader.vector(part) or reader.name(part):
            sample = unbarred(name)
            found.setdefault(sample if sample in reader.scope.vectors else name, part)
        elif part.kind == "call" and reader.name(part.children[0]) not in reader.scope.vectors:
            is_keyword = part.children[0].text not in ("P", "Pr", "p", "odds", "I", "indicator")
            for argument in reversed(part.children[1:]):
                waiting.append(argument.children[-1] if is_keyword and argument.text == "=" else argument)
        else:
            waiting.extend(reversed(part.children))
    return found


def provides(statement: Statement, reader: Reader) -> list[str]:
    """The names to which a statement gives a distribution, a formula or a value."""
    nodes = statement.subjects
    if statement.kind == "fact" and statement.body.kind == "relation" and statement.body.text in ("=", ":="):
        nodes = statement.body.children[:1] if statement.body.children[1].bare().kind != "range" else ()
    names = (reader.vector(node) or reader.name(squared(node) or node) for node in nodes)
    return [name for name in names if name]


def in_order(statements: Sequence[Statement], reader: Reader) -> list[Statement]:
    """Each statement after those that provide what it mentions, the sizes of its samples included."""
    if len(statements) < 2 and all(statement.kind != "fact" for statement in statements):
        return list(statements)
    providers = {name: place for place, s in enumerate(statements) for name in provides(s, reader)}
    providers |= {
        square_name(name): place for name, place in providers.items() if Symbol(name) in reader.scope.values
    }
    graph = TopologicalSorter[int]()
    for place in range(len(statements)):
        graph.add(place)
    for place, statement in enumerate(statements):
        parts = (
            statement.body.children[1:]
            if statement.kind == "fact"
            else [n for row in statement.rows for n in (row.body, *row.clauses)]
        )
        names = [
            name
            for part in (*parts, *(variable for _, variable in statement.aliases))
            for name in mentions(part, reader)
        ]
        plates = [
            reader.scope.vectors[name]
            for name in (*names, *provides(statement, reader))
            if name in reader.scope.vectors
        ]
        names += sorted(symbol.name for plate in plates for symbol in symbols_of(plate.size))
        parents = (providers[name] for name in names if name in providers)
        graph.add(place, *(parent for parent in parents if parent != place or statement.kind == "fact"))
    try:
        return [statements[place] for place in graph.static_order()]
    except CycleError as error:
        circle = [statements[place] for place in error.args[1][1:]]
        names = [name for statement in circle for name in provides(statement, reader)]
        verb = "depends on itself" if len(names) == 1 else "depend on each other in a circle"
        raise circle[-1].node.error(f"{' and '.join(names)} {verb}.") from None


def inside(statement: Statement, reader: Reader) -> tuple[Reader, Plate | None]:
    """A reader for the inside of a statement, and the statement's plate."""
    plate, vectors = None, reader.scope.vectors
    if statement.plate:
        letter, values = statement.plate.children
        names = (*provides(statement, reader), *_indexed(statement, letter.text, reader))
        index = next((vectors[name].index for name in names if name in vectors), Symbol(letter.text))
        plate = Plate(index, reader.ends(values.bare())[1])
        reader = replace(reader.indexing(letter.text, index), across=index)
    for local, variable in statement.aliases:
        reader = reader.binding(reader.name(local) or "", reader.value(variable))
    return reader, plate
