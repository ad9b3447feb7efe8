import pytest
from sympy import Interval, Max, Min, Rational, S, sqrt, symbols

from symbayes.algebra.conditions import Condition
from symbayes.algebra.quantities import Quantity
from symbayes.algebra.tidy import is_zero
from symbayes.display.render import render
from symbayes.display.step import Voice
from symbayes.errors import InputError, NoClosedForm, Undefined
from symbayes.events.answer import solve
from symbayes.events.check import check
from symbayes.events.problem import read
from symbayes.notation.problem import read_problem
from symbayes.numeric.verdict import Status

a, b, c, f, p, s, t, u, v, w = symbols("a b c f p s t u v w")
SCREENING = "P(D) = 0.005; P(T | D) = 0.977; P(not T | not D) = 0.926"
ONE_TEST = "P(D) = 1%; P(T | D) = 95%; P(not T | not D) = 90%"
TWO_TESTS = "P(D) = 1%; P(T1 | D) = 95%; P(T1 | not D) = 10%; P(T2 | D) = 95%; P(T2 | not D) = 10%"


def posed(text):
    model, (question,) = read_problem(text.split(";"))
    return model, question


def answered(text):
    answer = solve(*posed(text))
    assert answer.verdict.status is Status.CONFIRMED
    return answer


def working(text):
    model, question = posed(text)
    answer = solve(model, question)
    return " ".join(
        render(answer.steps, Voice(answer.facts, (), model.order, model.spellings), "text").split()
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{SCREENING}; P(T)", "0.078515"),
        (f"{SCREENING}; P(D | T)", "977/15703"),
        (f"{SCREENING}; P(not D | not T)", "184274/184297"),
        (f"{ONE_TEST}; P(T)", "217/2000"),
        (f"{ONE_TEST}; P(D | T)", "19/217"),
        (f"{ONE_TEST}; P(T | D)/P(T | not D)", "19/2"),
        ("P(D) = 0.1; P(T | D) = 0.9; P(T | not D) = 0.05; P(T)", "27/200"),
        ("P(D) = 0.1; P(T | D) = 0.9; P(T | not D) = 0.05; P(D | T)", "2/3"),
        ("P(R) = 0.1; P(L | R) = 0.1; P(L | not R) = 0.03; P(L)", "37/1000"),
        (f"{TWO_TESTS}; independent(T1, T2 | D); P(D | T1 and T2)", "361/757"),
        (f"{TWO_TESTS}; independent(T1, T2 | D); P(T2 | T1)", "757/4340"),
        (f"{TWO_TESTS}; P(T2 | T1) = 1; P(D | T1 and T2)", "19/217"),
        ("P(D+) = 0.01; P(T+ | D+) = 0.95; P(T- | D-) = 0.9; P(D+ | T+)", "19/217"),
        ("odds(D) = 1:2; P(T | D) = 0.9; P(T | not D) = 0.05; odds(D | T)", "9"),
        ("P(T) = 0.2; P(T | D) = 0.9; P(T | not D) = 0.05; P(D)", "3/17"),
        ("P(D) = 0.1; P(T | D) = 3*P(T | not D); P(D | T)", "1/4"),
        ("P(D) = 1e-12; P(T | D) = 1; P(T | not D) = 1e-12; P(D | T)", f"{10**12}/{2 * 10**12 - 1}"),
        ("P(A) = 0.5; P(B) = 0.4; P(A or B) = 0.7; P(A | not B)", "1/2"),
        ("P(A) = 0; P(B) = 0.3; P(A or B)", "0.3"),
        ("P(A) = 0.6; P(B) = 0.7; P(A and B) + P(A or B)", "1.3"),
        ("P(A) = 2*P(B); P(A or B) = 0.6; P(A and B) = 0; P(A)", "0.4"),
        ("independent(A, B); P(A or B) = 0.7; P(A) = 0.4; P(B)", "1/2"),
        ("independent(A, B); P(A | B) = 0.3; P(A)", "0.3"),
        ("independent(A, B); P(A) = p; P(B) = p; P(A or B) = 0.75; P(A and B)", "1/4"),
        ("independent(A, B, C); P(A) = P(B) = P(C) = 1/2; P(A and not B and not C)", "1/8"),
        ("partition(H1, H2, H3); P(H1) = p; P(H2) = 2*p; P(H3) = 3*p; P(H1 or H2)", "1/2"),
        (
            "partition(A, B, C); P(A) = P(B) = 1/3; P(O | A) = 1/2; P(O | B) = 1; P(O | C) = 0; P(B | O)",
            "2/3",
        ),
    ],
)
def test_exact_numbers(text, expected):
    assert answered(text).result == Rational(expected)


@pytest.mark.parametrize(
    ("text", "expected", "needs"),
    [
        ("P(F) = p; P(H | F) = 1; P(H | not F) = 1/2; P(H)", (1 + p) / 2, ()),
        ("P(F) = p; P(H | F) = 1; P(H | not F) = 1/2; P(F | H)", 2 * p / (1 + p), ()),
        ("P(D) = p; P(T | D) = s; P(not T | not D) = c; odds(D | T)", p * s / ((1 - p) * (1 - c)), ()),
        ("P(A) = a; P(B) = b; independent(A, B); P(A | A or B)", a / (a + b - a * b), ()),
        ("P(A) = 1; P(B) = b; P(A and B)", b, ()),
        ("independent(A, B); P(A) = P(B); P(A or B) = 0.5; P(A)", 1 - 1 / sqrt(2), ()),
        ("P(T) = t; P(T | D) = s; P(T | not D) = f; P(D)", (t - f) / (s - f), (Condition(s - f, "!="),)),
        (
            "partition(A, B, C); P(A)=a; P(B)=b; P(C)=c; P(F|A)=u; P(F|B)=v; P(F|C)=w; P(A | F)",
            a * u / (a * u + b * v + c * w),
            (Condition(a + b + c - 1, "="),),
        ),
    ],
)
def test_exact_formulas(text, expected, needs):
    answer = answered(text)
    assert is_zero(answer.result - expected, answer.facts)
    assert {abs(need.expr) for need in answer.needs} == {abs(need.expr) for need in needs}


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("P(D) = 1%; P(T | D) = 95%; P(D | T)", "19/1999", 1),
        ("P(A) = 0.6; P(B) = 0.7; P(A and B)", "3/10", "3/5"),
        ("P(A) = 0.6; P(B) = 0.3; odds(A | B)", 0, S.Infinity),
        ("P(A) = a; P(B) = b; P(A and B)", Max(0, a + b - 1), Min(a, b)),
        (f"{TWO_TESTS}; P(D | T1 and T2)", "1/12", 1),
        ("P(D) = 1%; P(T1|D) = P(T2|D) = 95%; independent(T1, T2 | D); P(D | T1 and T2)", "361/39961", 1),
        ("P(A) = P(B) = P(C) = 1/2; independent(A, B); independent(A, C); P(A and B and C)", 0, "1/4"),
        ("independent(A, B); P(A or B) = 0.7; P(A and B) = 0.15; P(A)", "1/4", "3/5"),
    ],
)
def test_open_questions_get_their_bounds(text, low, high):
    assert answered(text).result == Interval(S(low), S(high))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("P(D) = 1%; P(T | D) = 95%; P(D | T)", "Giving P(T | Dᶜ) would settle it."),
        (f"{TWO_TESTS}; P(D | T1 and T2)", "if it holds, state independent(T1, T2 | D)."),
        (f"{ONE_TEST}; P(D | T)", "P(T) = P(T | D) P(D) + P(T | Dᶜ) P(Dᶜ) total probability"),
        (f"{ONE_TEST}; P(D | T)", "Of the 1085 with T, 95 have D."),
        (f"{ONE_TEST}; P(D | T)", "from 1% to about 8.8%."),
        ("P(A) = 0.5; P(B) = 0.4; P(A and B) = 0.2; P(A or B)", "P(A) + P(B) − P(A ∩ B) addition rule"),
    ],
)
def test_the_working_says(text, words):
    assert words in working(text)


def test_the_tables_of_a_test():
    tables = answered(f"{SCREENING}; P(D | T)").tables
    assert [row[3] for row in tables["bayes"].rows] == [Rational("0.004885"), Rational("0.07363")]
    assert [row[4].value for row in tables["bayes"].rows] == [Rational(977, 15703), Rational(14726, 15703)]
    tables = answered(f"{ONE_TEST}; P(D | T)").tables
    assert [row[1:] for row in tables["frequencies"].rows] == [(95, 5, 100), (990, 8910, 9900)]
    assert [100 * row[1] for row in tables["rates"].rows] == [95, 10]


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (
            "P(A) = 0.3; P(C) = 0.2; P(A and B) = 0.4; P(C)",
            Undefined,
            r"^P\(A\) = 0.3 and P\(A ∩ B\) = 0.4 can",
        ),
        ("P(T) = 0.02; P(T | D) = 0.9; P(T | not D) = 0.05; P(D | T)", Undefined, "cannot all hold"),
        ("P(A) = P(B) = 0.5; P(A and B) = 0.3; independent(A, B); P(A | B)", Undefined, "independent"),
        ("independent(A, B); P(A or B) = 0.5; P(A and B) = 0.3; P(A)", Undefined, "cannot all hold"),
        ("partition(A, B, C); P(A) = 0.5; P(B) = 0.6; P(C)", Undefined, "add up to 1"),
        ("P(A) = p; P(A or B) = p/2; P(B)", Undefined, "cannot both hold"),
        ("P(A) = 1.2; P(not A)", Undefined, "between 0 and 1"),
        ("P(A) = 0; P(B | A) = 0.3; P(B)", Undefined, "cannot both hold"),
        ("P(A) = 0.4; P(B | A) = 0; P(B | not A) = 0; P(A | B)", Undefined, "conditioned on B"),
        ("P(A) = 0.4; P(B) = 0; P(A)/P(B)", Undefined, "divides by zero"),
        ("P(A) = 0.6; P(B) = 0.7; P(A and B)^2", NoClosedForm, "Ask for it alone"),
        ("P(T | D) = 3*P(T | not D); P(D) = 0.1; P(T)", NoClosedForm, "depends on"),
        ("independent(A, B); P(A or B) = 0.7; P(A and B)", NoClosedForm, "exact bounds"),
        ("P(A)*P(B) = 0.2; P(A)", InputError, "alone on the left"),
    ],
)
def test_what_has_no_answer_says_why(text, error, message):
    with pytest.raises(error, match=message):
        solve(*posed(text))


def repeated(n, independent=True):
    tests = [f"T{i}" for i in range(1, n + 1)]
    facts = [f"P({test} | D) = 0.6; P(not {test} | not D) = 0.55" for test in tests]
    stated = [f"independent({', '.join(tests)} | D)"] * independent
    return "; ".join(["P(D) = 0.01", *facts, *stated, f"P(D | {' and '.join(tests)})"])


@pytest.mark.parametrize("n", [20, 200])
def test_many_repeated_tests(n):
    odds = Rational(1, 99) * Rational(4, 3) ** n
    assert answered(repeated(n)).result == odds / (1 + odds)


def test_many_tests_without_independence_are_refused():
    with pytest.raises(NoClosedForm, match="If they are independent, say so"):
        solve(*posed(repeated(20, independent=False)))


def test_a_large_partition():
    n = 200
    facts = [f"P(H{i}) = 1/{n}; P(F | H{i}) = {i}/{n}" for i in range(1, n + 1)]
    cases = ", ".join(f"H{i}" for i in range(1, n + 1))
    assert answered(f"partition({cases}); {'; '.join(facts)}; P(H7 | F)").result == Rational(14, n * (n + 1))


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        (f"{ONE_TEST}; P(D | T)", Rational(19, 218)),
        ("P(F) = p; P(H | F) = 1; P(H | not F) = 1/2; P(F | H)", p / (1 + p)),
        (f"{TWO_TESTS}; P(D | T1 and T2)", Rational(361, 757)),
        ("P(A) = 0.6; P(B) = 0.7; P(A and B)", Interval(Rational(35, 100), Rational(3, 5))),
        ("P(A) = 0.6; P(B) = 0.7; P(A and B)", Interval(0, Rational(3, 5))),
        (repeated(20), Rational(3, 4)),
    ],
)
def test_the_check_does_not_confirm_a_wrong_answer(text, wrong):
    model, question = posed(text)
    assert isinstance(question, Quantity)
    problem = read(model.events, model.facts)
    assert check(problem, question, wrong, problem.known).status is not Status.CONFIRMED


@pytest.mark.parametrize(("both", "expected"), [("0.2", S.true), ("0.25", S.false)])
def test_whether_events_are_independent(both, expected):
    assert answered(f"P(A) = 0.5; P(B) = 0.4; P(A and B) = {both}; independent(A, B)").result is expected


def test_a_letter_is_solved_for_before_the_facts_are_called_a_conflict():
    assert answered("independent(A, B); P(A) = p; P(A | B) = 0.3; P(not A)").result == Rational(7, 10)


def test_fractions_are_not_left_stacked():
    assert answered("P(F) = p; P(H | F) = 1; P(H | not F) = 1/2; P(F | H)").result == 2 * p / (1 + p)
