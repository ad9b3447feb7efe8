"""The sentences that say what a kernel was found to be."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sympy import Basic, Symbol

from symbayes.algebra.build import apart, reciprocal
from symbayes.algebra.facts import Facts
from symbayes.display.step import Display, Prose, Step, listed, say
from symbayes.display.tree import Across, Equation
from symbayes.distributions.describe import describe, noun
from symbayes.distributions.distribution import Distribution
from symbayes.questions.bayes.identifying import Identified
from symbayes.questions.working.naming import definition, has_long_arguments, rebuilt, stacked, subject_of
from symbayes.questions.working.scene import Working
from symbayes.questions.working.statements import density_display

_DUMMIES = ("c", "d", "r", "s", "u", "w", "alpha", "beta", "gamma")


def announce(
    found: Identified, prior: Distribution, given: Sequence[Basic], work: Working, *, final: bool
) -> None:
    """State a recognised posterior. One that is the `final` answer is boxed, and spelled out."""
    in_names = found.square is not None or (has_long_arguments(found.full) and bool(found.definitions))
    shown = found.short if in_names else found.full
    named, words = describe(shown, subject_of(shown), given, conditions=False)
    kind = "mass function" if shown.support.discrete else "density"
    work.say(
        "This is the kernel of {} {}{}, so", _with_an_article(noun(shown)), kind, _arguments(shown, words)
    )
    values = found.square.values if found.square and final else ()
    definitions = [*(definition(*pair) for pair in values), *found.definitions]
    if in_names and definitions:
        work.write(Display((named,), boxed=final, end=""), say("where"), *stacked(definitions))
    elif final and not has_long_arguments(shown):
        work.write(
            Display((named,), boxed=True, end=""), say(f"with {kind}"), density_display(shown, work, given)
        )
    else:
        work.write(Display((named,), boxed=final))
    if not in_names:
        work.write(*defined(found))
    elif len(values) == 2 and prior.name == "Normal":
        work.say(
            "The precisions add, and {} is the average of {} and the estimate from the data, "
            "weighted by their precisions.",
            *(values[0][0], prior.arguments[0].value),
        )


def _with_an_article(name: str) -> str:
    return f"{'an' if name[0] in 'aeioF' else 'a'} {name}"


def _arguments(distribution: Distribution, words: Prose) -> Prose | str:
    """The statement of a normal shows its variance, so only a precision needs saying."""
    is_plain = distribution.name == "Normal" and distribution.arguments[-1].keyword != "precision"
    return "" if is_plain or not words.template else say(" {}", words)


def defined(found: Identified) -> tuple[Step, ...]:
    """The definitions of its new names: in a sentence if they are short."""
    if found.square and found.square.definitions:
        return found.square.naming()
    if found.definitions and has_long_arguments(found.full):
        return say("Write"), *stacked(found.definitions)
    return (say("Write {}.", listed(found.definitions)),) if found.definitions else ()


def _general(distribution: Distribution, work: Working) -> Distribution:
    """The family, with a letter that the problem does not use for each parameter."""
    # Beside a differential, d would be a poor name for a factor of the exponent.
    unwanted = work.taken | ({"d"} if distribution.name == "Normal" else set())
    letters = (Symbol(name) for name in _DUMMIES if name not in unwanted)
    return rebuilt(distribution, {keyword: next(letters) for keyword, _ in distribution.arguments}, Facts())


def integral_of(found: Identified) -> str:
    return f"{'Gaussian' if found.square else noun(found.short)} integral"


def identity(found: Identified, work: Working) -> tuple[Step, ...]:
    """The integral of the family's kernel, which is read off its density."""
    short = found.short
    if short.tied or short.simplex:
        return (say("We integrate over all shares that add up to 1, where a Dirichlet density has total 1."),)
    general = _general(replace(short, arguments=_by_precision(short)) if found.square else short, work)
    x = general.variable
    constant, kernel = apart(general.formula, [x])
    statement = Equation((Across(kernel, x, general.support), reciprocal(constant)))
    return say(f"We use the {integral_of(found)},"), Display((statement,), general.facts.conditions)


def _by_precision(normal: Distribution) -> tuple:
    mean, spread = normal.arguments
    return mean, spread._replace(keyword="precision")
