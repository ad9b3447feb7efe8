"""Facts are read off a random joint distribution, which is then the oracle for the answer and every step."""

from itertools import product
from random import Random

import pytest
from scipy.optimize import linprog
from sympy import And, Eq, Interval, Not, Or, Rational, S, Symbol, symbols

from symbayes.algebra.build import substitute
from symbayes.algebra.quantities import Quantity, quantity
from symbayes.display.render import render
from symbayes.display.step import Chain, Voice
from symbayes.display.tree import expression
from symbayes.errors import NoClosedForm
from symbayes.events.answer import solve
from symbayes.models.model import Model
from symbayes.numeric.verdict import Status

NAMES = A, B, C = symbols("A B C")
ATOMS = [dict(zip(NAMES, map(S, truth), strict=True)) for truth in product((True, False), repeat=3)]


def indicator(event):
    return [int(bool(S(event).xreplace(atom))) for atom in ATOMS]


class World:
    def __init__(self, seed):
        self.random = random = Random(seed)
        self.structure = random.choice([[], [], ["independent"], ["given"], ["partition"]])
        if "partition" in self.structure:
            self.weights = [random.randint(1, 9) * (sum(map(bool, atom.values())) == 1) for atom in ATOMS]
            self.statements = [quantity("partition", A, B, C)]
        elif self.structure:
            given = "given" in self.structure
            odds = {(name, side): random.randint(1, 5) for name in NAMES for side in (True, False)}
            self.weights = []
            for atom in ATOMS:
                chances = [Rational(odds[name, given and name != C and bool(atom[C])], 6) for name in NAMES]
                factors = [q if atom[name] else 1 - q for name, q in zip(NAMES, chances, strict=True)]
                self.weights.append(factors[0] * factors[1] * factors[2])
            self.statements = [quantity("independent", *NAMES[: 3 - given], given=[C] * given)]
        else:
            self.weights = [random.choice([0, 1, 2, 3, 5, 8]) + (i == 0) for i in range(8)]
            self.statements = []
        self.stated = [self.question() for _ in range(random.randint(2, 8))]
        self.statements += [Eq(q, self.value(q), evaluate=False) for q in self.stated]

    def mass(self, event):
        return sum(w * i for w, i in zip(self.weights, indicator(event), strict=True))

    def value(self, asked):
        return S(self.mass(And(*asked.operands, *asked.given))) / self.mass(And(*asked.given))

    def event(self):
        literals = [self.random.choice([name, name, Not(name)]) for name in self.random.sample(NAMES, 2)]
        return self.random.choice([literals[0], literals[0], And(*literals), Or(*literals)])

    def question(self):
        given = self.event()
        return quantity(
            "P", self.event(), given=[given] * bool(self.random.random() < 0.5 and self.mass(given))
        )

    def bounds(self, asked):
        """Charnes and Cooper's scaling makes the conditional probability linear."""
        rows = [indicator(And(*asked.given))]
        for q in self.stated:
            both, given = indicator(And(*q.operands, *q.given)), indicator(And(*q.given))
            rows.append([float(x - self.value(q) * y) for x, y in zip(both, given, strict=True)])
        goal = indicator(And(*asked.operands, *asked.given))
        sides = [1] + [0] * len(self.stated)
        return [s * linprog([s * g for g in goal], A_eq=rows, b_eq=sides).fun for s in (1, -1)]


def examine(seed):
    world = World(seed)
    asked = world.question()
    try:
        answer = solve(Model(events=tuple(world.statements)), asked)
    except NoClosedForm:
        assert world.statements[0].kind == "independent"
        return None
    open_ = isinstance(answer.result, Interval)
    low, high = answer.result.args[:2] if open_ else (answer.result,) * 2
    assert low <= world.value(asked) <= high
    assert answer.verdict.status is not Status.REFUTED
    if not world.structure:
        assert [float(low), float(high)] == pytest.approx(world.bounds(asked), abs=1e-7)
    for step in answer.steps:
        for side in (step.left, *(line.right for line in step.lines)) if isinstance(step, Chain) else ():
            shown = expression(side)
            value = substitute(shown, {q: world.value(q) for q in shown.atoms(Quantity)})
            assert not value.is_Rational or value == world.value(step.left)
    assert render(answer.steps, Voice(), "latex")
    return answer.verdict.status


@pytest.mark.parametrize("seed", range(36))
def test_answers_bounds_and_steps_are_true(seed):
    examine(seed)


def examine_with_letters(seed):
    world = World(seed)
    asked, truth, statements = world.question(), {}, []
    for statement in world.statements:
        if isinstance(statement, Eq) and 0 < statement.rhs < 1 and len(truth) < 3:
            truth[letter := Symbol("pqr"[len(truth)])] = statement.rhs
            statement = Eq(statement.lhs, letter, evaluate=False)
        statements.append(statement)
    try:
        answer = solve(Model(events=tuple(statements)), asked)
    except NoClosedForm:
        return None
    if all(need.relational().subs(truth) for need in answer.needs):
        ends = answer.result.args[:2] if isinstance(answer.result, Interval) else (answer.result,) * 2
        assert ends[0].subs(truth) <= world.value(asked) <= ends[1].subs(truth)
    assert answer.verdict.status is not Status.REFUTED
    return answer.verdict.status


@pytest.mark.parametrize("seed", range(18))
def test_formulas_are_true_wherever_their_conditions_hold(seed):
    examine_with_letters(seed)
