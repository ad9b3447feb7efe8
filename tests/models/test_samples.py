"""A collapsed product, with data put into its statistics, equals the product written out."""

import math
from fractions import Fraction

import pytest
import sympy
from sympy import Symbol

import symbayes as sb
from symbayes.algebra.build import substitute
from symbayes.algebra.conditions import nonnegative
from symbayes.algebra.contents import outermost
from symbayes.algebra.facts import Facts
from symbayes.algebra.statistics import Greatest, Least, Mean, Prod, Statistic, Total
from symbayes.models.data import known_values
from symbayes.models.model import Model, Plate
from symbayes.models.samples import collapse, for_all, separated
from symbayes.notation.problem import read_problem

y, u, i, a, b, v = map(Symbol, ("y[i]", "u[i]", "i", "a", "b", "v"))
DATA = {"y": [3, 1, 4], "u": [Fraction(1, 2), 2, 5]}
THREE = Plate(i, sympy.Integer(3))


@pytest.mark.parametrize(
    "family",
    [
        "Poisson(a*u[i])",
        "Gamma(a, rate=b)",
        "Pareto(a, scale=1/2)",
        "NegativeBinomial(5, a/(a + b))",
        "LogNormal(a, var=v)",
        "Normal(a + b*u[i], var=v)",
        "Normal(a, var=v/u[i])",
    ],
)
def test_the_collapse_frees_the_unknowns_and_keeps_the_value(family):
    model, _ = read_problem([f"y[i] ~ {family}, i = 1..3"], None, sb.Settings())
    density, unknowns = model.factors[0].distribution, [a, b, v]
    facts = model.facts.within(y, density.support)
    collapsed = separated(collapse(density.formula, THREE, unknowns, facts), unknowns, facts)
    assert not any(statistic.has(*unknowns) for statistic in outermost(Statistic, collapsed))
    point = {a: sympy.Rational(7, 5), b: sympy.Rational(2, 3), v: sympy.Rational(9, 4)}
    filled = substitute(collapsed, known_values(collapsed, Model(data=DATA)))
    members = (density.formula.subs({y: p, u: q, **point}) for p, q in zip(*DATA.values(), strict=True))
    assert float(filled.subs(point)) == pytest.approx(math.prod(map(float, members)), rel=1e-12)


def test_a_bound_on_every_member_is_a_bound_on_an_extreme():
    assert for_all(nonnegative(a - y), THREE, [a], Facts()) == [nonnegative(a - Greatest(y, *THREE))]
    assert for_all(nonnegative(y - a), THREE, [a], Facts()) == [nonnegative(Least(y, *THREE) - a)]


def test_summaries_fix_the_statistics_that_follow_from_them():
    spread = Total((y - Mean(y, *THREE)) ** 2, *THREE)
    model = Model(observed={Total(y, *THREE): sympy.Integer(8), Total(y**2, *THREE): sympy.Integer(26)})
    assert known_values(spread, model) == {spread: sympy.Rational(14, 3)}
    assert known_values(Total(y**3, *THREE), model) == {}


def test_many_different_values_are_combined_in_floating_point():
    values, plate = [k + 0.5 for k in range(3000)], Plate(i, sympy.Integer(3000))
    logs, product = Total(sympy.log(y), *plate), Prod(sympy.gamma(y), *plate)
    found = known_values(logs + product, Model(data={"y": values}))
    assert float(found[logs]) == pytest.approx(math.fsum(map(math.log, values)), rel=1e-15)
    assert float(found[product].args[0]) == pytest.approx(math.fsum(map(math.lgamma, values)), rel=1e-14)
