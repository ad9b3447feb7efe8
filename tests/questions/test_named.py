"""The named families against the textbook, with every line of the working checked against the one before."""

import shutil
import subprocess
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
import sympy
from sympy.core.relational import Relational

import symbayes as sb
from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import Condition
from symbayes.algebra.quantities import Quantity
from symbayes.crosscheck.check import check
from symbayes.display.render import standalone
from symbayes.display.step import Chain, Prose
from symbayes.display.tree import Equation, Within, expression
from symbayes.numeric.equivalence import compare

ROWS = [row.split(" ;; ") for row in Path(__file__).with_name("named.txt").read_text().splitlines()[1:]]
CLAIMS = [(f"X ~ {family}", claim) for family, *claims in ROWS for claim in claims]


@cache
def derived(statement, claim):
    return sb.derive(statement, claim.partition(" = ")[0])


@pytest.mark.parametrize(("statement", "claim"), CLAIMS)
def test_the_textbook_formula_is_derived_by_our_own_rules(statement, claim, monkeypatch):
    derivation = derived(statement, claim)
    assert derivation.verified
    assert derivation.by_rules
    # The claim is judged against the answer in hand, which is not derived a second time.
    monkeypatch.setattr("symbayes.questions.claims.answer", lambda *_: derivation)
    assert sb.derive(statement, claim).result is True


@pytest.mark.parametrize("family", [row[0] for row in ROWS])
def test_each_density_adds_up_to_one(family):
    total = sb.derive(f"X ~ {family}", "normalizer(X)")
    assert (total.result, total.conditions, total.by_rules) == (1, (), True)


def assumed_by(step, facts):
    """What a lead-in such as "For x > 0," adds to the facts."""
    for part in step.parts() if isinstance(step, Prose) and step.template.startswith("For") else ():
        if isinstance(part, Within):
            facts = facts.within(part.variable, part.support)
        elif isinstance(part, Condition | Relational):
            facts = facts.given(part if isinstance(part, Condition) else Condition.of(part))
    return facts


def defined_by(step):
    """What a lead-in such as "Put Z = (X - μ)/σ" defines."""
    equations = (
        (part for part in step.parts() if isinstance(part, Equation)) if isinstance(step, Prose) else ()
    )
    return {e.sides[0]: expression(e.sides[1]) for e in equations if e.sides[0] == sympy.Symbol("Z")}


def with_the_density(side, model):
    """p(x), and p(X) under a logarithm, written out."""
    law = model.factors[0].distribution
    densities = (q for q in side.atoms(Quantity) if q.kind == "p")
    return substitute(side, {q: substitute(law.formula, {law.variable: q.operands[0]}) for q in densities})


@pytest.mark.parametrize(("statement", "claim"), CLAIMS)
def test_each_line_equals_the_one_before(statement, claim):
    derivation = derived(statement, claim)
    model, compared = derivation.model, 0
    law = model.factors[0].distribution
    names = {z: value for step in derivation.steps for z, value in defined_by(step).items()}
    for before, chain in pairwise((None, *derivation.steps)):
        if not isinstance(chain, Chain):
            continue
        facts = assumed_by(before, derivation.facts).within(law.variable, law.support)
        sides = [
            with_the_density(substitute(expression(s), names), model)
            for s in (chain.left, *(line.right for line in chain.lines))
        ]
        for upper, lower in pairwise(sides):
            if upper.has(Quantity) or lower.has(Quantity):
                stated = [c for c in facts.conditions if not c.expr.has(law.variable)]
                verdicts = [check(model, s, sides[-1], stated) for s in (upper, lower) if s.has(Quantity)]
            else:
                verdicts = [compare(upper, lower, facts)]
            assert all(v.status is sb.Status.CONFIRMED for v in verdicts), (upper, lower, verdicts)
            compared += 1
    assert compared


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_and_no_line_is_wider_than_the_page(tmp_path):
    body = "\n\n".join(derived(*pair).latex() for pair in CLAIMS)
    (tmp_path / "all.tex").write_text(standalone(body), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
    assert run.returncode == 0, run.stdout[-1000:]
    assert "Overfull" not in run.stdout


@pytest.mark.parametrize(
    ("statement", "question", "conditions"),
    [
        ("X ~ InverseGamma(a, scale=b)", "Var[X]", ["a > 2"]),
        ("X ~ StudentT(nu)", "E[X]", ["nu > 1"]),
        ("X ~ Gamma(a, rate=b)", "mgf(X, t)", ["t < b"]),
        ("X ~ Geometric(p)", "mgf(X, t)", ["t < log(1/(1 - p))"]),
        ("X ~ Gamma(a, rate=b)", "mode(X)", ["a >= 1"]),
        ("X ~ Gamma(a, rate=b)", "Var[X]", []),
    ],
)
def test_conditions_come_with_the_answer(statement, question, conditions):
    assert list(map(str, sb.derive(statement, question).conditions)) == conditions


def test_what_does_not_exist_is_infinite_or_undefined_with_the_reason():
    assert sb.derive("X ~ StudentT(2)", "Var[X]").result == sympy.oo
    assert [sb.derive("X ~ Cauchy(0, 1)", "mgf(X, t)").result.subs("t", t) for t in (0, 1)] == [1, sympy.oo]
    with pytest.raises(sb.Undefined, match="does not converge absolutely"):
        sb.derive("X ~ Cauchy(m, s)", "E[X]")
    with pytest.raises(sb.Undefined, match="no single maximum"):
        sb.derive("X ~ Uniform(0, 1)", "mode(X)")


@pytest.mark.parametrize(
    ("statement", "question", "values"),
    [
        ("X ~ Exponential(rate=2)", "pdf(X, x)", {-1: 0, 0: 2}),
        ("X ~ LogNormal(0, sd=1)", "pdf(X, x)", {-1: 0, 0: 0}),
        ("X ~ Binomial(2, 1/2)", "pdf(X, x)", {-1: 0, "1/2": 0, 1: "1/2", 3: 0}),
        ("X ~ Binomial(2, 1/2)", "cdf(X, x)", {-1: 0, "1/2": "1/4", 2: 1, 7: 1}),
        ("X ~ Beta(2, 1)", "cdf(X, x)", {-1: 0, "1/2": "1/4", 2: 1}),
    ],
)
def test_functions_are_right_off_the_support(statement, question, values):
    result = sb.derive(statement, question).result
    for x, value in values.items():
        assert sympy.N(result.subs("x", sympy.Rational(x))) == pytest.approx(float(sympy.Rational(value)))


def test_a_quantile_without_a_formula_is_a_number_or_a_function():
    assert float(sb.derive("X ~ ChiSquared(1)", "quantile(X, 0.95)").result) == pytest.approx(
        3.841458820694124
    )
    assert sb.derive("X ~ Poisson(3)", "quantile(X, 0.8)").result == 4
    assert sb.derive("X ~ ChiSquared(k)", "quantile(X, q)").numeric()(0.95, k=1) == pytest.approx(
        3.841458820694124
    )


def test_divergences():
    assert sb.derive("X ~ Poisson(a)", "Y ~ Poisson(b)", "KL(X, Y) = a*log(a/b) + b - a").result is True
    assert sb.derive("X ~ Uniform(0, 2)", "Y ~ Uniform(0, 1)", "KL(X, Y)").result == sympy.oo


@pytest.mark.parametrize("question", ["p(sqrt(X))", "P(log(X) < 0)", "E[sqrt(X)]", "cdf(log(X + 3), t)"])
def test_a_root_of_what_can_be_negative_is_refused(question):
    with pytest.raises(sb.Undefined, match="not real"):
        sb.derive("X ~ Normal(0, 1)", question)


def test_a_root_is_taken_where_the_condition_makes_it_real():
    assert sb.derive("X ~ Uniform(-1, 1)", "E[sqrt(X) | X > 0]").result == sympy.Rational(2, 3)
